//! An endless emitter repeats one lap, with no seam, and each instance has a phase of its own.

use emberline_proto::v1::{Spawn, Wind};
use emberline_sim::Stage;

use super::fixture::{assert_same_particles, run, shown, stage, step, with_variants};
use crate::harness::{View, apply_or_panic, emitter_library};

/// The flame's 30 births a second fit the shortest lap, of 8 s.
const LAP_TICKS: usize = 480;

#[test]
fn a_loop_repeats_after_eight_seconds_and_then_costs_only_heartbeats() {
    let mut stage = stage(8);
    let mut view = View::of_everything();
    apply_or_panic(&mut stage, Spawn::new(1, "flame", [0.0; 3]));
    run(&mut stage, &mut view, 100);
    let first_lap = shown(&view.replica);
    run(&mut stage, &mut view, LAP_TICKS);
    assert_same_particles(&shown(&view.replica), &first_lap, 0.0);

    let frames = (0..600).filter_map(|_| step(&mut stage, &mut view)).count();
    assert_eq!(frames, 10);
    assert!(stage.snapshot().sources.is_empty(), "the play is still visited");
    assert!(view.replica.particles() > 15);
}

#[test]
fn a_view_gets_a_loops_last_page_whichever_tick_the_loop_began_in() {
    // What is still falls asleep in every 32nd tick, which for one of these is the tick of the last page.
    for delay_ticks in 0..32 {
        let mut stage = stage(1);
        let mut view = View::of_everything();
        run(&mut stage, &mut view, delay_ticks);
        apply_or_panic(&mut stage, Spawn::new(1, "flame", [0.0; 3]));
        run(&mut stage, &mut view, 2 * LAP_TICKS);

        let play = view.replica.streamed().find_map(|source| source.play()).unwrap();
        assert!(!play.lacks_pages(stage.tick()), "after a delay of {delay_ticks} ticks");
    }
}

#[test]
fn births_keep_their_rhythm_across_the_seam() {
    for rate in [30.0, 7.3, 1.7] {
        let library = emitter_library(&format!("emit.rate = {rate}\nbirth.life = 3"));
        let mut stage = Stage::new(library, with_variants(1));
        let mut view = View::of_everything();
        apply_or_panic(&mut stage, Spawn::new(1, "test", [0.0; 3]));
        // The longest lap is 32 s.
        for tick in 0..40 * 60 {
            step(&mut stage, &mut view);
            let mut ages: Vec<_> = shown(&view.replica).iter().map(|particle| particle.age).collect();
            ages.sort_by(f32::total_cmp);
            for [younger, older] in ages.array_windows() {
                assert!(
                    (older - younger - 1.0 / rate).abs() <= 1.1 / 60.0,
                    "{rate} a second, at tick {tick}: {ages:?}"
                );
            }
            assert!(tick < 200 || (ages.len() as f32 - 3.0 * rate).abs() < 2.0);
        }
        assert_eq!((stage.counters().plays, stage.counters().births), (1, 0));
    }
}

#[test]
fn instances_of_one_variant_are_out_of_step_and_each_starts_from_nothing() {
    let mut stage = stage(1);
    let mut view = View::of_everything();
    for id in 1..=10 {
        apply_or_panic(&mut stage, Spawn::new(id, "flame", [0.0; 3]));
    }
    run(&mut stage, &mut view, 6);
    // A tenth of a second brings each three births, give or take one.
    assert!((20..=40).contains(&view.replica.particles()), "{}", view.replica.particles());

    run(&mut stage, &mut view, 200);
    let all = shown(&view.replica);
    let twins = all.iter().flat_map(|first| {
        all.iter().filter(|second| first.owner < second.owner && first.position == second.position && first.age > 0.0)
    });
    assert_eq!(twins.count(), 0);
}

#[test]
fn a_flame_is_live_while_the_wind_shifts_and_returns_to_the_cache_once_it_is_steady() {
    let mut stage = stage(8);
    let mut view = View::of_everything();
    apply_or_panic(&mut stage, Spawn::new(1, "flame", [0.0; 3]));
    run(&mut stage, &mut view, 700);
    apply_or_panic(&mut stage, Wind::new([2.0, 0.0, 0.0]));
    run(&mut stage, &mut view, 1);
    assert_eq!(stage.counters().plays, 0);

    for tick in 0..2 * LAP_TICKS {
        step(&mut stage, &mut view);
        // Lives of 0.6 to 1 s, at 30 births a second, leave from 18 to 30.
        assert!((18..=31).contains(&view.replica.particles()), "{} at tick {tick}", view.replica.particles());
    }
    assert_eq!((stage.counters().plays, stage.counters().sources), (1, 1));
    let drift: f64 = shown(&view.replica).iter().map(|particle| particle.position.x).sum();
    assert!(drift > 2.0, "the variant is not of this wind");
}
