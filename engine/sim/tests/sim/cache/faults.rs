//! A variant that is damaged or too large spoils only its own plays.

use bytes::Bytes;
use emberline_codec::{Replica, Variant, VariantStore};
use emberline_proto::limits;
use emberline_proto::v1::{Spawn, VariantPage};
use emberline_sim::Stage;
use prost::Message;

use super::fixture::{run, shown, stage, with_variants};
use crate::harness::{View, apply_or_panic, emitter_library};

fn with_noise_for_blocks(page: &Bytes) -> Bytes {
    let mut page = VariantPage::decode(page.clone()).unwrap();
    page.strands[0].blocks = vec![0xff; 9].into();
    page.encode_to_vec().into()
}

#[test]
fn a_damaged_or_oversized_variant_is_reported_once_and_the_rest_draws() {
    let spoilers: [fn(&Bytes) -> Bytes; 3] =
        [|page| page.slice(..page.len() - 3), with_noise_for_blocks, |_| vec![0; limits::VARIANT_BYTES_MAX + 1].into()];
    for spoil in spoilers {
        let mut stage = stage(1);
        let mut view = View::of_everything();
        let mut faults = Vec::new();
        for tick in 0..50 {
            if tick % 20 == 0 {
                apply_or_panic(&mut stage, Spawn::new(10 + tick, "spray", [0.0; 3]));
            }
            if tick == 1 {
                apply_or_panic(&mut stage, Spawn::new(1, "flame", [0.0; 3]));
            }
            stage.step();
            let Some(mut frame) = view.encode(&stage.snapshot()) else { continue };
            if tick == 0 {
                let page = &mut frame.variants[0].pages[0];
                *page = spoil(page);
            }
            view.replica.apply(frame).unwrap();
            view.replica.play_to(0.0);
            faults.extend(view.replica.take_variant_faults());
        }
        assert_eq!(faults.len(), 1, "{faults:?}");
        assert_eq!(faults[0].producer, "spray/0");
        let particles = shown(&view.replica);
        assert!(particles.len() > 10 && particles.iter().all(|particle| particle.owner == 1));
    }
}

#[test]
fn an_effect_whose_variant_would_be_too_large_is_simulated_instead() {
    let library = emitter_library(
        "emit = { rate = 40000, duration = 25, max_live = 60000 }\nbirth = { life = 1, speed = [1, 3] }",
    );
    let report = emberline_sim::caching_of(library.get("test").unwrap());
    assert_eq!(report[0].why, "its variants would be too large");

    let mut stage = Stage::new(library, with_variants(1));
    let mut view = View::of_everything();
    apply_or_panic(&mut stage, Spawn::new(1, "test", [0.0; 3]));
    run(&mut stage, &mut view, 70);
    while stage.counters().plays > 0 {
        run(&mut stage, &mut view, 1);
        assert!(view.replica.particles().abs_diff(40_000) < 1000, "{}", view.replica.particles());
    }
    assert_eq!(stage.counters().emitters_resumed, 1);
}

#[test]
fn a_variants_file_opens_only_while_every_bit_is_intact() {
    let store = VariantStore::default();
    let mut stage = stage(1);
    let mut view = View::of_everything();
    view.replica = Replica::with_store(store.clone());
    apply_or_panic(&mut stage, Spawn::new(1, "spray", [0.0; 3]));
    run(&mut stage, &mut view, 150);

    let file = store.get(store.names()[0]).unwrap().to_file();
    assert_eq!(Variant::from_file(&file).unwrap().to_file(), file);
    for index in 0..file.len() {
        let mut changed = file.clone();
        changed[index] ^= 1;
        assert!(Variant::from_file(&changed).is_err() && Variant::from_file(&file[..index]).is_err());
    }
}
