//! A play is within the error bound of the same seed simulated afresh. A `Pair` checks that at every tick.

use std::sync::Arc;

use emberline_effects::Library;
use emberline_proto::v1::{Event, Kill, Move, Spawn, Stop, Wind};
use emberline_sim::Accuracy;
use glam::{DVec3, Quat};

use super::fixture::{self, assert_same_particles, library, show, shown, spawn_variant_zero, with_variants};
use crate::harness::{Pair, View, apply_or_panic, coasting, emitter_library, rotation_about_y, set_parameter, yawed};
use crate::random::every_feature;

fn playing(effect: &str) -> Pair {
    let mut pair = Pair::new(library(), with_variants(1));
    let spawn =
        Spawn { rotation: rotation_about_y(0.7), scale: Some(1.3), ..Spawn::new(1, effect, [100.0, 2.0, -7.0]) };
    spawn_variant_zero(&mut pair, spawn);
    pair
}

/// Asserts that particles have been compared, and that the stage has simulated none of them for the instance.
#[track_caller]
fn assert_was_played(pair: &Pair) {
    let counters = pair.encoder_counters();
    assert!(pair.accuracy.particle_ticks > 500, "{:?}", pair.accuracy);
    assert_eq!((counters.variant_misses, counters.emitters_resumed, counters.births), (1, 0, 0));
}

#[test]
fn a_still_play_is_within_the_bound_and_ends_when_its_simulation_does() {
    let mut pair = playing("spray");
    for _ in 0..130 {
        pair.run(1);
        assert_eq!(pair.encoder_counters().instances, pair.counters().instances);
    }
    assert_eq!(pair.counters().instances, 0);
    assert_was_played(&pair);
}

#[test]
fn a_moving_play_leaves_its_particles_behind_within_the_bound() {
    for effect in ["spray", "flame"] {
        let mut pair = playing(effect);
        pair.run(5);
        pair.send(coasting(1, [4.0, 1.0, -2.0]));
        pair.run(30);
        pair.send(Move { teleport: true, ..Move::to(1, [101.0, 2.0, -6.0]) });
        pair.run(60);
        assert_was_played(&pair);
    }
}

#[test]
fn a_turning_play_is_within_the_bound() {
    let mut pair = playing("spray");
    for tick in 0..90_u8 {
        pair.send(Move {
            position: Some(DVec3::new(100.0, 2.0, f64::from(tick) * 0.05 - 7.0).into()),
            ..yawed(1, f32::from(tick) * 0.1)
        });
        pair.run(1);
    }
    assert_was_played(&pair);
}

#[test]
fn a_play_that_is_stopped_early_releases_no_more() {
    for effect in ["spray", "flame"] {
        let mut pair = playing(effect);
        pair.run(40);
        pair.send(Stop { id: 1 });
        pair.run(70);
        assert_eq!(pair.encoder_counters().instances, 0);
        assert_was_played(&pair);
    }
}

#[test]
fn a_viewer_that_joins_a_moving_play_midway_is_within_the_bound() {
    let mut pair = playing("spray");
    pair.send(coasting(1, [5.0, 0.0, 1.0]));
    pair.run(20);
    pair.send(yawed(1, 2.0));
    pair.run(25);

    let mut late = View::of_everything();
    let mut accuracy = Accuracy::default();
    for _ in 0..40 {
        pair.run(1);
        show(&pair.stream.stage, &mut late);
        accuracy.measure(&late.replica, &pair.reference).unwrap();
    }
    assert!(accuracy.is_within_bounds() && accuracy.particle_ticks > 500, "{accuracy:?}");
}

#[test]
fn a_play_goes_on_live_with_the_same_particles_when_what_it_depends_on_changes() {
    let tilt = Move { id: 1, rotation: Some(Quat::from_rotation_x(0.5).into()), ..Move::default() };
    let changes: [(_, Event); 3] = [
        ("flame", Wind::new([3.0, 0.0, 0.0]).into()),
        ("flame", set_parameter("density", 0.5).into()),
        ("spray", tilt.into()),
    ];
    for (effect, change) in changes {
        let mut pair = playing(effect);
        pair.run(45);
        pair.send(change);
        pair.run(60);
        assert_eq!(pair.encoder_counters().emitters_resumed, 1, "{effect}");
    }
}

#[test]
fn opacity_applies_to_a_play_as_it_is_drawn() {
    let mut pair = playing("flame");
    pair.run(30);
    pair.send(set_parameter("opacity", 0.25));
    pair.run(30);
    assert_was_played(&pair);
}

#[test]
fn a_given_seed_is_played_exactly_and_is_cached_from_its_second_spawn() {
    let mut pair = Pair::new(library(), with_variants(8));
    for (id, plays) in [(1, 0), (2, 1), (3, 2)] {
        pair.send(Spawn { seed: Some(12_345), ..Spawn::new(id, "blast", [id as f64, 1.0, 0.0]) });
        pair.run(20);
        assert_eq!(pair.encoder_counters().plays, plays);
    }
    pair.run(120);
}

/// Plays an emitter from a variant for a second, beside its simulation. Returns false if it is never cached.
fn play_beside_simulation(emitter: &str, moves: bool) -> bool {
    let library = emitter_library(emitter);
    let spawn = Spawn { rotation: rotation_about_y(1.0), scale: Some(0.7), ..Spawn::new(1, "test", [3.0, 1.0, 0.0]) };
    let mut pair = Pair::new(library, with_variants(1));
    spawn_variant_zero(&mut pair, spawn.clone());
    pair.stream.stage.step();
    let is_played_at_once = pair.encoder_counters().plays > 0;

    let mut pair = Pair::new(emitter_library(emitter), with_variants(1));
    if is_played_at_once {
        spawn_variant_zero(&mut pair, spawn);
    } else {
        // A variant that is made for one rotation is made only when that comes again.
        for id in [2, 1] {
            pair.send(Spawn { id, seed: Some(0), ..spawn.clone() });
        }
    }
    for tick in 0..60_u8 {
        if moves && tick > 10 {
            // Some features end the instance early.
            let _ = pair
                .try_send(Move { rotation: rotation_about_y(f32::from(tick) * 0.05), ..coasting(1, [3.0, 0.0, 1.0]) });
        }
        pair.run(1);
    }
    pair.encoder_counters().variant_misses > 0
}

#[test]
fn each_feature_is_within_the_bound_in_a_play_that_is_still_or_moves_and_turns() {
    let parent = "emit.initial = 2
        animate = { position.x.speed = [1, 3], rotation.y.speed = 2, size.end = 2 }
        [[emitter.child]]";
    let settings = ["", "space = 'local'", "space = 'anchored'", parent, &format!("space = 'local'\n{parent}")];
    let mut played_count = 0;
    for feature in every_feature() {
        for setting in settings {
            for moves in [false, true] {
                let emitter = format!("{setting}\nemit.rate = 30\ndraw.grid = [2, 2]\n{feature}");
                println!("moves: {moves}\n{emitter}");
                played_count += usize::from(play_beside_simulation(&emitter, moves));
            }
        }
    }
    assert!(played_count > 600, "only {played_count} cases were played");
}

#[test]
fn every_starter_effect_is_within_the_bound_when_its_seed_comes_again() {
    let library = Arc::new(Library::starter());
    let mut hits = 0;
    for name in Library::starter_names().filter(|&name| name != "plaza") {
        println!("{name}");
        let mut pair = Pair::new(library.clone(), with_variants(8));
        for _ in 0..3 {
            pair.send(Spawn { seed: Some(3), rotation: rotation_about_y(2.0), ..Spawn::new(1, name, [5.0, 0.0, 0.0]) });
            pair.run(90);
            let _ = pair.try_send(Kill { id: 1 });
        }
        hits += pair.encoder_counters().variant_hits;
    }
    assert!(hits >= 3);
}

#[test]
fn spawns_take_the_variants_in_turn_and_then_repeat_them() {
    let mut stage = fixture::stage(3);
    let mut view = View::of_everything();
    for id in 1..=4 {
        apply_or_panic(&mut stage, Spawn::new(id, "spray", [0.0; 3]));
    }
    fixture::run(&mut stage, &mut view, 30);

    let all = shown(&view.replica);
    let of = |owner| all.iter().filter(|particle| particle.owner == owner).copied().collect::<Vec<_>>();
    assert_same_particles(&of(4), &of(1), 0.0);
    for (first, second) in [(1, 2), (2, 3), (1, 3)] {
        assert!(of(first)[0].position.distance(of(second)[0].position) > 0.01);
    }
    assert_eq!((stage.counters().variant_misses, stage.counters().variant_hits), (3, 1));
}
