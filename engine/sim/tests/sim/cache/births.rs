//! Repeating bursts and prewarmed emitters are cached like any other.

use emberline_proto::v1::{Move, Spawn, Stop, Wind};
use emberline_sim::Stage;
use glam::DVec3;

use super::fixture::{FLAME, run, shown, spawn_variant_zero, step, with_variants};
use crate::harness::{Pair, View, apply_or_panic, emitter_library, library_of, spawn};

fn warm_flame() -> String {
    FLAME.replace("emit.rate = 30", "emit = { rate = 30, prewarm = 2 }")
}

#[test]
fn a_repeating_burst_is_cached_from_its_start_and_comes_once_at_the_seam() {
    // A period of 0.71 s is 42.6 ticks, and the rate's births would hide a burst that came twice.
    for emit in
        ["emit.bursts = [{ count = 9, period = 0.5 }]", "emit = { rate = 60, bursts = [{ count = 9, period = 0.71 }] }"]
    {
        let mut stage = Stage::new(emitter_library(&format!("{emit}\nbirth.life = 0.05")), with_variants(1));
        let mut view = View::of_everything();
        apply_or_panic(&mut stage, spawn(1));
        // A burst lives for three ticks, as do up to four births of the rate.
        let mut burst_ticks = 0;
        for _ in 0..700 {
            step(&mut stage, &mut view);
            assert!(view.replica.particles() <= 9 + 4);
            burst_ticks += usize::from(view.replica.particles() >= 9);
        }
        assert!(burst_ticks >= 16 * 2, "{burst_ticks}");
        assert_eq!((stage.counters().plays, stage.counters().births), (1, 0));
    }
}

#[test]
fn a_prewarmed_play_is_full_in_its_first_tick_at_any_phase_and_where_it_was_moved_to() {
    let mut stage = Stage::new(library_of(&[("test", &warm_flame())]), with_variants(1));
    let mut view = View::of_everything();
    for id in 1..=4 {
        apply_or_panic(&mut stage, spawn(id));
        apply_or_panic(&mut stage, Move { id, position: Some(DVec3::new(3.0, 0.0, 0.0).into()), ..Move::default() });
    }
    run(&mut stage, &mut view, 1);
    assert_eq!((stage.counters().plays, stage.counters().births), (4, 0));
    // Lives of 0.6 to 1 s, at 30 births a second, leave from 18 to 30 in each. None flies as far as 1 m.
    let particles = shown(&view.replica);
    assert!((4 * 18..=4 * 30).contains(&particles.len()), "{}", particles.len());
    assert!(particles.iter().all(|particle| particle.position.distance(DVec3::X * 3.0) < 1.0));
}

#[test]
fn a_prewarmed_play_is_its_simulation_and_turns_live_with_the_same_particles() {
    for calm_ticks in [0, 1, 20, 100] {
        let library = library_of(&[("test", &warm_flame())]);
        let mut cached = Stage::new(library.clone(), with_variants(1));
        let mut live = Stage::new(library, with_variants(0));
        let mut views = [View::of_everything(), View::of_everything()];
        apply_or_panic(&mut cached, spawn(1));
        apply_or_panic(&mut live, Spawn { seed: Some(0), ..spawn(1) });
        for tick in 0..calm_ticks + 10 {
            let mut places = Vec::new();
            for (stage, view) in [&mut cached, &mut live].into_iter().zip(&mut views) {
                if tick == calm_ticks {
                    apply_or_panic(stage, Wind::new([2.0, 0.0, 0.0]));
                }
                step(stage, view);
                places.push(shown(&view.replica));
            }
            assert!(places[0].len() >= 18 && places[0].len() == places[1].len(), "at tick {tick} of {calm_ticks}");
            for (played, simulated) in places[0].iter().zip(&places[1]) {
                // Each is within 8 mm of the truth on each axis.
                assert!(played.position.abs_diff_eq(simulated.position, 0.016), "at tick {tick} of {calm_ticks}");
            }
        }
        assert_eq!(cached.counters().plays, 0);
    }
}

#[test]
fn a_prewarmed_play_that_is_stopped_runs_out_as_its_simulation_does() {
    let mut pair = Pair::new(library_of(&[("test", &warm_flame())]), with_variants(1));
    spawn_variant_zero(&mut pair, spawn(1));
    assert!(pair.particles_after(3).len() >= 18);
    pair.send(Stop { id: 1 });
    assert!(pair.particles_after(61).is_empty());
}
