//! What emitters do in a stage that sleeps out of view, and what the dump says of them.

use emberline_proto::v1::{Rules, Stop, Watchers, watchers::Watcher};
use emberline_sim::EmitterDump;
use glam::DVec3;

use crate::harness::Pair;

const FIRE: &str = "[[emitter]]\nemit.rate = 60\nbirth = { life = 1, speed = 1 }\nmotion.turbulence.frequency = 0.7";

fn watched_from(eye: DVec3) -> Watchers {
    Watchers { watchers: vec![Watcher { eye: Some(eye.into()), range_scale: 1.0, layers: 0 }] }
}

fn unwatched() -> Watchers {
    Watchers::default()
}

/// Plays a file in a stage that sleeps out of view, with one watcher just within the default range of 100 m.
fn sleeping_stage(text: &str) -> Pair {
    let mut pair = Pair::playing_file(text, DVec3::ZERO);
    pair.send(Rules { sleep_out_of_view: Some(true), sky_scripts: None });
    pair.send(watched_from(DVec3::X * 99.0));
    pair
}

#[test]
fn without_the_option_who_watches_changes_nothing() {
    let mut pair = Pair::playing_file(FIRE, DVec3::ZERO);
    pair.send(unwatched());
    assert_eq!(pair.particles_after(20).len(), 20);
}

#[test]
fn an_endless_emitter_freezes_out_of_view_and_resumes_from_the_same_state() {
    for out_of_view in [unwatched(), watched_from(DVec3::X * 101.0)] {
        let mut pair = sleeping_stage(FIRE);
        pair.run(45);
        pair.send(out_of_view);
        assert!(pair.particles_after(307).is_empty());
        assert_eq!(pair.counters().births, 45);
        assert_eq!(pair.reference.dump_emitters().next().unwrap().gate, "frozen");

        pair.send(watched_from(DVec3::ZERO));
        let mut always_watched = sleeping_stage(FIRE);
        assert_eq!(pair.particles_after(40), always_watched.particles_after(45 + 40));
    }
}

#[test]
fn a_finite_emitter_keeps_time_out_of_view_and_ends_on_schedule() {
    let finite = "[[emitter]]\nemit = { rate = 60, total = 60 }\nbirth.life = 0.5";
    let mut pair = sleeping_stage(finite);
    pair.run(10);
    pair.send(unwatched());
    assert!(pair.particles_after(45).is_empty());
    assert_eq!(pair.counters().particles, 0);
    pair.send(watched_from(DVec3::ZERO));
    assert_eq!(pair.particles_after(20).len(), 5);
    assert_eq!(pair.counters().births, 15);

    let mut never_watched = sleeping_stage(finite);
    never_watched.send(unwatched());
    never_watched.run(59);
    assert_eq!(never_watched.counters().instances, 1);
    never_watched.run(1);
    assert_eq!(never_watched.counters().instances, 0);
}

#[test]
fn draining_is_never_frozen_and_a_bypass_never_sleeps() {
    let mut pair = sleeping_stage(FIRE);
    pair.run(10);
    pair.send(unwatched());
    pair.run(10);
    pair.send(Stop { id: 1 });
    pair.run(61);
    assert_eq!(pair.counters().instances, 0);

    let mut bypassing = sleeping_stage(&format!("always_in_view = true\n{FIRE}"));
    bypassing.send(unwatched());
    assert_eq!(bypassing.particles_after(10).len(), 10);
}

#[test]
fn the_emitter_dump_gives_each_emitters_clock_rate_gate_and_live_count() {
    let text = format!(
        "{FIRE}
        {FIRE}
        emit.delay = 5
        {FIRE}
        emit.enabled = {{ over_time = [[0.1, 0], [9, 0], [10, 1]] }}"
    );
    let mut pair = Pair::playing_file(&text, DVec3::ZERO);
    pair.run(30);
    let dump: Vec<_> = pair.stream.stage.dump_emitters().collect();
    let row = |emitter: &str, gate, live| EmitterDump {
        emitter: emitter.into(),
        owner: 1,
        clock: 0.5,
        rate: 60.0,
        gate,
        live,
    };
    assert_eq!(dump, [row("test/0", "open", 30), row("test/1", "delayed", 0), row("test/2", "disabled", 0)]);
}
