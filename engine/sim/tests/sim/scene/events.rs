//! What each event does, and what is refused.

use emberline_proto::v1::{refusal::Reason, *};
use emberline_sim::{Options, Stage};
use glam::{DVec3, Vec3};

use crate::{Pair, library};

const ENDLESS: &str = "emit.rate = 60\nbirth.life = 0.5";

fn spawn(id: u64) -> Spawn {
    Spawn::new(id, "test", [0.0; 3])
}

#[test]
fn a_stop_lets_particles_finish_and_a_kill_does_not() {
    let mut pair = Pair::playing(ENDLESS);
    pair.run(60);
    pair.send(Stop { id: 1 });
    assert_eq!(pair.counts(31), (0..30).rev().chain([0]).collect::<Vec<_>>());
    assert_eq!(pair.stream.stage.counters().instances, 0);

    pair.send(spawn(1));
    pair.run(60);
    pair.send(Kill { id: 1 });
    assert_eq!((pair.after(1).len(), pair.stream.stage.counters().instances), (0, 0));
}

#[test]
fn an_emitter_may_vanish_when_stopped() {
    let mut pair = Pair::playing(&format!("vanish_on_stop = true\n{ENDLESS}"));
    pair.run(20);
    pair.send(Stop { id: 1 });
    assert_eq!(pair.counts(1), [0]);
}

#[test]
fn a_one_shot_that_is_fired_again_before_it_ends_plays_twice() {
    for id in [0, 1] {
        let mut pair = Pair::spawning("emit = { rate = 60, duration = 0.5 }\nbirth.life = 2", spawn(id));
        pair.run(10);
        pair.send(spawn(id));
        assert_eq!(pair.after(60).len(), 60);
    }
}

#[test]
fn an_endless_instance_that_loses_its_id_drains() {
    let mut pair = Pair::playing(ENDLESS);
    pair.run(10);
    pair.send(Spawn::new(1, "test", [9.0, 0.0, 0.0]));
    assert!(pair.after(60).iter().all(|particle| particle.position.x == 9.0));
    pair.send(Kill { id: 1 });
    assert_eq!(pair.counts(1), [0]);
}

#[test]
fn ids_are_private_to_a_senders_name() {
    let mut stage = Stage::new(library(ENDLESS), Options::default());
    stage.apply(&"one".into(), &spawn(1).into()).unwrap();
    assert_eq!(stage.apply(&"two".into(), &Stop { id: 1 }.into()).unwrap_err().reason, Reason::UnknownId);
    stage.apply(&"one".into(), &Stop { id: 1 }.into()).unwrap();
}

#[test]
fn a_seed_decides_an_instance_whatever_else_the_stage_holds() {
    let velocities = |others: u64, seed| {
        let mut pair = Pair::new(library("emit.burst = 5\nbirth.speed = 1"), Options::default());
        (0..others).for_each(|_| pair.send(spawn(0)));
        pair.send(Spawn { seed, ..spawn(1) });
        pair.after(1).iter().rev().take(5).map(|particle| particle.velocity).collect::<Vec<_>>()
    };
    assert_eq!(velocities(0, Some(7)), velocities(3, Some(7)));
    assert_ne!(velocities(0, Some(7)), velocities(0, Some(8)));
    assert_ne!(velocities(0, None), velocities(1, None));
}

#[test]
fn a_bad_event_is_refused_with_its_reason_and_changes_nothing() {
    let set = |id, name: &str, value| Event::from(SetParameter { id, name: name.into(), value });
    let table: [(Event, Reason, &str); 13] = [
        (Spawn::new(1, "test", DVec3::NAN).into(), Reason::InvalidValue, "position [NaN, NaN, NaN]"),
        (Spawn { scale: Some(0.0), ..spawn(1) }.into(), Reason::InvalidValue, "scale is 0"),
        (
            Spawn { rotation: Some(Rotation { x: 0.0, y: 90.0, z: 0.0, w: 1.0 }), ..spawn(1) }.into(),
            Reason::InvalidValue,
            "rotation",
        ),
        (Spawn::new(1, "tset", [0.0; 3]).into(), Reason::UnknownEffect, "did you mean \"test\"?"),
        (Spawn::new(1, &"x".repeat(9999), [0.0; 3]).into(), Reason::Limit, "the limit is 128"),
        (
            Move { velocity: Some(Vec3::INFINITY.into()), ..Move::to(1, [5.0; 3]) }.into(),
            Reason::InvalidValue,
            "velocity",
        ),
        (Move::to(2, [0.0; 3]).into(), Reason::UnknownId, "id 2"),
        (Stop { id: 0 }.into(), Reason::UnknownId, "id 0"),
        (set(1, "opacity", f32::NAN), Reason::InvalidValue, "from 0 to 1"),
        (set(1, "heat", 1.0), Reason::UnknownParameter, "opacity, density"),
        (Wind::new(Vec3::NAN).into(), Reason::InvalidValue, "velocity"),
        (Ground::at(Some(f64::NAN)).into(), Reason::InvalidValue, "ground height"),
        (Event::default(), Reason::UnknownEvent, "no kind"),
    ];
    let (mut pair, mut untouched) = (Pair::playing(ENDLESS), Pair::playing(ENDLESS));
    for (event, reason, text) in table {
        let refused = pair.try_send(event).unwrap_err();
        assert!(refused.reason == reason && refused.message.contains(text), "{refused:?}");
        assert_eq!(pair.stream.step().unwrap(), untouched.stream.step().unwrap());
    }
}

#[test]
fn an_id_is_dead_once_its_instance_has_ended() {
    let mut pair = Pair::playing("emit.burst = 1\nbirth.life = 0.1");
    pair.run(6);
    pair.send(Move::to(1, [1.0; 3]));
    pair.run(1);
    assert_eq!(pair.try_send(Move::to(1, [1.0; 3])).unwrap_err().reason, Reason::UnknownId);
}

#[test]
fn a_stage_at_a_limit_refuses_spawns_until_there_is_room() {
    let mut pair = Pair::new(library(ENDLESS), Options { emitters_max: 1, ..Options::default() });
    pair.send(spawn(1));
    pair.run(1);
    assert_eq!(pair.try_send(spawn(2)).unwrap_err().reason, Reason::Limit);
    pair.send(Kill { id: 1 });
    pair.run(1);
    pair.send(spawn(2));
}

#[test]
fn a_stage_over_its_particle_budget_sheds_the_lowest_priority_and_newest_and_brings_them_back() {
    let mut pair =
        Pair::new(library("emit.rate = 100\nbirth.life = 1"), Options { particles_max: 250, ..Options::default() });
    for (id, priority) in [(1, 0), (2, 0), (3, -1), (4, 5)] {
        pair.send(Spawn { priority: Some(priority), ..spawn(id) });
    }
    let shown = |pair: &mut Pair| {
        pair.run(150);
        assert!(pair.stream.stage.counters().particles <= 250);
        (
            pair.sources("particles").iter().map(|source| source.header().owner).collect::<Vec<_>>(),
            pair.stream.stage.emitters_shed(),
        )
    };
    assert_eq!(shown(&mut pair), (vec![1, 4], 2));
    assert_eq!(pair.notices(), ["particle-budget test"]);
    pair.send(Kill { id: 4 });
    assert_eq!(shown(&mut pair), (vec![1, 2], 1));
}

#[test]
fn a_late_spawn_is_refused_only_if_its_effect_would_have_ended() {
    let effects = [("smoke", "[[emitter]]\nemit.burst = 1\nbirth.life = 20"), ("fire", "[[emitter]]\nemit.rate = 1")];
    let mut pair = Pair::with(&effects);
    let late = |effect, late_seconds| Spawn { late_seconds, ..Spawn::new(1, effect, [0.0; 3]) };
    assert_eq!(pair.try_send(late("smoke", 30.0)).unwrap_err().reason, Reason::Late);
    pair.send(late("smoke", 10.0));
    pair.send(late("fire", 3600.0));
}
