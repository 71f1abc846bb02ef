//! What the events about instances do, and what is refused.

use emberline_proto::v1::{Event, Ground, Kill, Move, Rotation, Spawn, Stop, Wind, refusal::Reason};
use emberline_sim::{Options, Stage};
use glam::{DVec3, Vec3};

use crate::harness::{Pair, assert_refusal, emitter_library, set_parameter, spawn};

/// An emitter of one particle a tick, which holds 30.
const ENDLESS: &str = "emit.rate = 60\nbirth.life = 0.5";

#[test]
fn a_stop_lets_particles_finish_and_a_kill_does_not() {
    let mut pair = Pair::playing(ENDLESS);
    pair.run(60);
    pair.send(Stop { id: 1 });
    let draining: Vec<_> = (0..30).rev().chain([0]).collect();
    assert_eq!(pair.counts_over(31), draining);
    assert_eq!(pair.encoder_counters().instances, 0);

    pair.send(spawn(1));
    pair.run(60);
    pair.send(Kill { id: 1 });
    assert_eq!(pair.particles_after(1).len(), 0);
    assert_eq!(pair.encoder_counters().instances, 0);
}

#[test]
fn an_emitter_may_vanish_when_stopped() {
    let mut pair = Pair::playing(&format!("vanish_on_stop = true\n{ENDLESS}"));
    pair.run(20);
    pair.send(Stop { id: 1 });
    assert_eq!(pair.counts_over(1), [0]);
}

#[test]
fn a_one_shot_that_is_fired_again_before_it_ends_plays_twice() {
    for id in [0, 1] {
        let mut pair = Pair::spawning("emit = { rate = 60, duration = 0.5 }\nbirth.life = 2", spawn(id));
        pair.run(10);
        pair.send(spawn(id));
        assert_eq!(pair.particles_after(60).len(), 60);
    }
}

#[test]
fn an_endless_instance_that_loses_its_id_drains() {
    let mut pair = Pair::playing(ENDLESS);
    pair.run(10);
    pair.send(Spawn::new(1, "test", [9.0, 0.0, 0.0]));
    assert!(pair.particles_after(60).iter().all(|particle| particle.position.x == 9.0));
    pair.send(Kill { id: 1 });
    assert_eq!(pair.counts_over(1), [0]);
}

#[test]
fn ids_are_private_to_a_senders_name() {
    let mut stage = Stage::new(emitter_library(ENDLESS), Options::default());
    let stop = Event::from(Stop { id: 1 });
    stage.apply(&"one".into(), &spawn(1).into()).unwrap();
    assert_eq!(stage.apply(&"two".into(), &stop).unwrap_err().reason, Reason::UnknownId);
    stage.apply(&"one".into(), &stop).unwrap();
}

#[test]
fn a_seed_decides_an_instance_whatever_else_the_stage_holds() {
    let velocities = |earlier_spawns: u64, seed| {
        let mut pair = Pair::new(emitter_library("emit.burst = 5\nbirth.speed = 1"), Options::default());
        for _ in 0..earlier_spawns {
            pair.send(spawn(0));
        }
        pair.send(Spawn { seed, ..spawn(1) });
        let particles = pair.particles_after(1);
        let of_last_instance = &particles[particles.len() - 5..];
        of_last_instance.iter().map(|particle| particle.velocity).collect::<Vec<_>>()
    };
    assert_eq!(velocities(0, Some(7)), velocities(3, Some(7)));
    assert_ne!(velocities(0, Some(7)), velocities(0, Some(8)));
    assert_ne!(velocities(0, None), velocities(1, None));
}

#[test]
fn a_bad_event_is_refused_with_its_reason_and_changes_nothing() {
    let in_degrees = Spawn { rotation: Some(Rotation { x: 0.0, y: 90.0, z: 0.0, w: 1.0 }), ..spawn(1) };
    let infinitely_fast = Move { velocity: Some(Vec3::INFINITY.into()), ..Move::to(1, [5.0; 3]) };
    let mut pair = Pair::playing(ENDLESS);
    let mut untouched = Pair::playing(ENDLESS);
    for (event, reason, text) in [
        (Spawn::new(1, "test", DVec3::NAN).into(), Reason::InvalidValue, "position [NaN, NaN, NaN]"),
        (Spawn { scale: Some(0.0), ..spawn(1) }.into(), Reason::InvalidValue, "scale is 0"),
        (in_degrees.into(), Reason::InvalidValue, "rotation"),
        (Spawn::new(1, "tset", [0.0; 3]).into(), Reason::UnknownEffect, "did you mean \"test\"?"),
        (Spawn::new(1, &"x".repeat(9999), [0.0; 3]).into(), Reason::Limit, "the limit is 384"),
        (infinitely_fast.into(), Reason::InvalidValue, "velocity"),
        (Move::to(2, [0.0; 3]).into(), Reason::UnknownId, "id 2"),
        (Stop { id: 0 }.into(), Reason::UnknownId, "id 0"),
        (set_parameter("opacity", f32::NAN).into(), Reason::InvalidValue, "from 0 to 1"),
        (set_parameter("heat", 1.0).into(), Reason::UnknownParameter, "opacity, density"),
        (Wind::new(Vec3::NAN).into(), Reason::InvalidValue, "velocity"),
        (Ground::at(Some(f64::NAN)).into(), Reason::InvalidValue, "ground height"),
        (Event::default(), Reason::UnknownEvent, "no kind"),
    ] {
        assert_refusal(&pair.refusal_of(event), reason, text);
        assert_eq!(pair.stream.step().unwrap(), untouched.stream.step().unwrap());
    }
}

#[test]
fn an_id_is_dead_once_its_instance_has_ended() {
    let mut pair = Pair::playing("emit.burst = 1\nbirth.life = 0.1");
    pair.run(6);
    pair.send(Move::to(1, [1.0; 3]));
    pair.run(1);
    assert_eq!(pair.refusal_of(Move::to(1, [1.0; 3])).reason, Reason::UnknownId);
}

#[test]
fn a_stage_at_a_limit_refuses_spawns_until_there_is_room() {
    let mut pair = Pair::new(emitter_library(ENDLESS), Options { emitters_max: 1, ..Options::default() });
    pair.send(spawn(1));
    pair.run(1);
    assert_eq!(pair.refusal_of(spawn(2)).reason, Reason::Limit);
    pair.send(Kill { id: 1 });
    pair.run(1);
    pair.send(spawn(2));
}

#[test]
fn a_stage_over_its_particle_budget_sheds_the_lowest_priority_and_newest_and_brings_them_back() {
    // The budget holds two and a half of these.
    let library = emitter_library("emit.rate = 100\nbirth.life = 1");
    let mut pair = Pair::new(library, Options { particles_max: 250, ..Options::default() });
    for (id, priority) in [(1, 0), (2, 0), (3, -1), (4, 5)] {
        pair.send(Spawn { priority: Some(priority), ..spawn(id) });
    }
    pair.run(150);
    assert!(pair.encoder_counters().particles <= 250);
    assert_eq!(pair.source_owners("particles"), [1, 4]);
    assert_eq!(pair.stream.stage.emitters_shed(), 2);
    assert_eq!(pair.take_notices(), ["particle-budget test"]);

    pair.send(Kill { id: 4 });
    pair.run(150);
    assert!(pair.encoder_counters().particles <= 250);
    assert_eq!(pair.source_owners("particles"), [1, 2]);
    assert_eq!(pair.stream.stage.emitters_shed(), 1);
}

#[test]
fn a_late_spawn_is_refused_only_if_its_effect_would_have_ended() {
    let smoke = "[[emitter]]\nemit.burst = 1\nbirth.life = 20";
    let fire = "[[emitter]]\nemit.rate = 1";
    let mut pair = Pair::with_effects(&[("smoke", smoke), ("fire", fire)]);
    let late = |effect, late_seconds| Spawn { late_seconds, ..Spawn::new(1, effect, [0.0; 3]) };
    assert_eq!(pair.refusal_of(late("smoke", 30.0)).reason, Reason::Late);
    pair.send(late("smoke", 10.0));
    pair.send(late("fire", 3600.0));
}
