//! What a view is sent of variants: each page once, when it is needed, and nothing of other layers.

use emberline_codec::{BandwidthBudget, HeldVariants, Replica, VariantStore};
use emberline_proto::v1::{self, Preload, Spawn};
use emberline_sim::{Stage, VariantCache};
use prost::Message;

use super::fixture::{SPRAY, assert_same_particles, library, page_bytes, run, shown, stage, step, with_variants};
use crate::harness::{View, apply_or_panic, library_of};

fn cast(stage: &mut Stage, effect: &str) {
    apply_or_panic(stage, Spawn::new(0, effect, [1.0, 2.0, 3.0]));
}

#[test]
fn a_first_play_shows_in_the_next_tick_with_only_its_first_page() {
    let mut stage = stage(1);
    let mut view = View::of_everything();
    cast(&mut stage, "spray");
    let frame = step(&mut stage, &mut view).unwrap();
    assert_eq!(frame.variants[0].pages.len(), 1);
    assert!(view.replica.particles() >= 10);
}

#[test]
fn a_later_play_costs_one_short_keyframe() {
    let mut stage = stage(1);
    let mut view = View::of_everything();
    cast(&mut stage, "spray");
    assert!(run(&mut stage, &mut view, 150) > 500);

    cast(&mut stage, "spray");
    let frame = step(&mut stage, &mut view).unwrap();
    assert!(frame.encoded_len() < 100, "{frame:?}");
    assert_eq!(run(&mut stage, &mut view, 30), 0);
    assert!(view.replica.particles() > 20);
    assert!(stage.counters().variant_bytes_saved > 0);
}

#[test]
fn stages_share_one_cache() {
    let cache = VariantCache::default();
    for expected in [(1, 0), (0, 1)] {
        let mut stage = Stage::with_cache(library(), with_variants(1), cache.clone());
        cast(&mut stage, "spray");
        stage.step();
        assert_eq!((stage.counters().variant_misses, stage.counters().variant_hits), expected);
    }
}

#[test]
fn an_effect_is_part_cached_and_part_live_and_says_why() {
    let mut stage = stage(8);
    cast(&mut stage, "blast");
    stage.step();
    assert_eq!((stage.counters().plays, stage.counters().births), (1, 5));

    let report = emberline_sim::caching_of(library().get("blast").unwrap());
    assert_eq!(report[0].to_string(), "emitter 0 is cached: it ends by itself, and is live while it tilts");
    assert_eq!(report[1].to_string(), "emitter 1 is live: it collides");
}

#[test]
fn a_files_own_count_of_variants_wins_unless_the_stage_has_none() {
    for (of_stage, of_file, misses) in [(8, 2, 2), (2, 0, 0), (0, 2, 0)] {
        let library = library_of(&[("spray", &format!("variants = {of_file}\n{SPRAY}"))]);
        let mut stage = Stage::new(library, with_variants(of_stage));
        for _ in 0..5 {
            cast(&mut stage, "spray");
        }
        stage.step();
        assert_eq!(stage.counters().variant_misses, misses);
    }
}

#[test]
fn a_reloaded_effect_gets_new_variants_and_its_plays_finish_as_they_were() {
    let mut stage = stage(1);
    let mut view = View::of_everything();
    cast(&mut stage, "spray");
    run(&mut stage, &mut view, 5);
    stage.set_library(library_of(&[("spray", &SPRAY.replace("burst = 10", "burst = 200"))]));
    cast(&mut stage, "spray");
    run(&mut stage, &mut view, 20);
    let counts: Vec<_> = view.replica.sources().map(|source| source.live()).collect();
    assert!(counts[0] < 40 && counts[1] > 200, "{counts:?}");
}

#[test]
fn a_viewer_that_holds_a_variant_gets_none_of_it_and_shows_the_same() {
    let store = VariantStore::default();
    let mut visits = Vec::new();
    for _ in 0..2 {
        let mut stage = stage(1);
        let mut view = View::of_everything();
        view.replica = Replica::with_store(store.clone());
        let held = HeldVariants::default();
        held.update(&v1::HeldVariants { added: store.names().iter().map(|name| name.0).collect(), removed: vec![] });
        view.encoder.trust(held);
        cast(&mut stage, "spray");
        let early_bytes = run(&mut stage, &mut view, 40);
        let particles = shown(&view.replica);
        visits.push((early_bytes + run(&mut stage, &mut view, 100), particles));
    }
    assert!(visits[0].0 > 0);
    assert_eq!(visits[1].0, 0);
    assert_same_particles(&visits[1].1, &visits[0].1, 0.0);
}

#[test]
fn a_variant_that_a_viewer_let_go_just_before_its_play_comes_again_on_a_link_that_is_never_idle() {
    let mut stage = stage(1);
    let mut witness = View::of_everything();
    cast(&mut stage, "flame");
    let name = step(&mut stage, &mut witness).unwrap().variants[0].name;

    let held = HeldVariants::default();
    held.update(&v1::HeldVariants { added: vec![name], removed: vec![] });
    let mut view = View::of_everything();
    view.encoder.trust(held.clone());
    view.encoder.allow(BandwidthBudget { spare_bytes: 0, ..BandwidthBudget::UNLIMITED });
    // An endless play falls asleep, and then asks for no page by itself.
    run(&mut stage, &mut view, 1000);
    assert!(shown(&view.replica).is_empty());

    held.update(&v1::HeldVariants { added: vec![], removed: vec![name] });
    run(&mut stage, &mut view, 1);
    assert!(!shown(&view.replica).is_empty());
}

#[test]
fn a_preload_brings_every_variant_and_texture_before_the_first_cast() {
    let mut stage = stage(3);
    let mut view = View::of_everything();
    apply_or_panic(&mut stage, Preload { effects: vec!["spray".into(), "flame".into()], ..Preload::default() });
    assert!(run(&mut stage, &mut view, 120) > 0);
    assert_eq!(view.replica.sources().count(), 0);
    assert!(view.replica.preloaded_assets().count() > 0);

    for effect in ["spray", "flame"].repeat(3) {
        cast(&mut stage, effect);
    }
    assert_eq!(run(&mut stage, &mut view, 600), 0);
    assert_eq!(stage.counters().variant_misses, 0);
}

#[test]
fn a_views_bytes_are_the_same_whatever_other_layers_do() {
    let frames_of_public_view = |has_secrets: bool| {
        let mut stage = stage(3);
        let mut view = View::of_everything();
        view.settings.layers = 0;
        let mut frames = Vec::new();
        for tick in 0..400 {
            if has_secrets && tick % 7 == 0 {
                let effect = ["spray", "flame", "blast"][tick % 3];
                apply_or_panic(&mut stage, Spawn { layer: Some(5), ..Spawn::new(0, effect, [0.0; 3]) });
                apply_or_panic(&mut stage, Preload { effects: vec![effect.into()], layer: Some(5), scale: None });
            }
            if tick % 50 == 20 {
                cast(&mut stage, ["blast", "flame"][tick / 50 % 2]);
            }
            frames.push(step(&mut stage, &mut view));
        }
        frames
    };
    let alone = frames_of_public_view(false);
    assert!(alone.iter().flatten().map(page_bytes).sum::<usize>() > 0);
    assert!(frames_of_public_view(true) == alone);
}

#[test]
fn a_view_that_joins_a_loop_on_a_thin_link_gets_a_page_in_each_frame_and_then_the_same_picture() {
    let mut stage = stage(1);
    let mut witness = View::of_everything();
    cast(&mut stage, "flame");
    run(&mut stage, &mut witness, 1000);

    let mut view = View::of_everything();
    view.encoder.allow(BandwidthBudget { keyframe_bytes: 1, ..BandwidthBudget::UNLIMITED });
    let mut frame_count = 0;
    while view.replica.sources().count() == 0 {
        step(&mut stage, &mut witness);
        let frame = view.follow(&stage).unwrap();
        assert_eq!(frame.variants.iter().map(|variant| variant.pages.len()).sum::<usize>(), 1);
        frame_count += 1;
    }
    assert!(frame_count > 30);
    assert_same_particles(&shown(&view.replica), &shown(&witness.replica), 0.0);
}
