//! What a stage does when its effects ask for more than it has.

use emberline_proto::v1::{Budget, Kill, Spawn, Stop, refusal::Reason};
use emberline_sim::{CompileError, Options, Stage};

use crate::harness::{Pair, apply_or_panic, assert_refusal, emitter_library, library_of, spawn};

const LINGERING: &str = "emit.initial = 600\nbirth.life = 1\nanimate.linger = inf";

/// Returns the file of a tree in which each particle has four children at once. Only the last level is drawn.
fn multiplying_tree(levels: usize) -> String {
    let mut text = String::new();
    for depth in 0..levels {
        text += &format!("[[emitter{}]]\n", ".child".repeat(depth));
        text += "emit.initial = 4\nbirth.life = 5\nanimate = { rotation.z.speed = 1, position.x = [-1, 1] }\n";
        if depth + 1 < levels {
            text += "draw.head = 'none'\n";
        }
    }
    text
}

#[test]
fn shedding_frees_particles_that_linger_for_ever_and_no_tick_ends_over_the_budget() {
    let mut pair = Pair::new(emitter_library(LINGERING), Options { particles_max: 2000, ..Options::default() });
    for id in 1..=10 {
        pair.send(spawn(id));
    }
    assert_eq!(pair.counts_over(70), [1800; 70]);
    assert_eq!(pair.encoder_counters().particles_shed, 4200);
    assert_eq!(pair.encoder_counters().notices, 0);
    assert_eq!(pair.stream.stage.emitters_shed(), 7);

    for id in 1..=10 {
        pair.send(Stop { id });
    }
    pair.run(1);
    pair.send(spawn(11));
    assert_eq!(pair.particles_after(1).len(), 600);
    assert_eq!(pair.encoder_counters().instances, 1);
}

#[test]
fn a_stage_that_has_just_shed_refuses_spawns_of_no_higher_priority_for_half_a_second() {
    let library = emitter_library("emit.burst = 60\nbirth.life = 9");
    let mut pair = Pair::new(library, Options { particles_max: 100, ..Options::default() });
    let with_priority = |id, priority| Spawn { priority: Some(priority), ..spawn(id) };
    pair.send(with_priority(1, 0));
    pair.send(with_priority(2, 0));
    assert_eq!(pair.particles_after(1).len(), 60);
    assert_refusal(&pair.refusal_of(with_priority(3, 0)), Reason::Limit, "100 particles");

    pair.send(with_priority(4, 1));
    pair.run(1);
    assert_eq!(pair.source_owners("particles"), [4]);

    pair.send(Kill { id: 4 });
    pair.run(30);
    pair.send(with_priority(5, 0));
    assert_eq!(pair.particles_after(1).len(), 60);
}

#[test]
fn the_accounted_memory_covers_what_particles_really_take_and_an_event_can_lower_its_budget() {
    let tracked = "emit.burst = 600\nbirth = { life = 9, speed = 2 }\nmotion = { wind = 1, collision = {} }";
    for emitter in [LINGERING, tracked] {
        let mut pair = Pair::new(emitter_library(emitter), Options::default());
        for id in 1..=20 {
            pair.send(spawn(id));
        }
        pair.run(2);
        let accounted = pair.encoder_counters().bytes;
        let real = pair.stream.stage.heap_bytes();
        assert!(real <= accounted * 3 / 2 && accounted <= real * 2, "{real} bytes are accounted at {accounted}");

        pair.send(Budget { bytes_max: Some(accounted as u64 / 2) });
        assert_eq!(pair.particles_after(1).len(), 6000);
        assert!(pair.stream.stage.heap_bytes() <= real * 6 / 10);
    }
}

#[test]
fn a_tree_that_multiplies_at_every_level_is_named_by_check_and_cannot_overfill_one_tick() {
    let library = library_of(&[("shallow", &multiplying_tree(6)), ("test", &multiplying_tree(24))]);
    assert_eq!(emberline_sim::check(library.get("shallow").unwrap()), Ok(()));
    assert!(matches!(emberline_sim::check(library.get("test").unwrap()), Err(CompileError::TooLarge { .. })));

    let mut stage = Stage::new(library, Options::default());
    for id in 1..=3 {
        apply_or_panic(&mut stage, spawn(id));
    }
    stage.step();
    assert!(stage.heap_bytes() <= 100 << 20, "{:?}", stage.counters());
    assert!(stage.counters().births_over_budget > 0, "{:?}", stage.counters());
}

#[test]
fn one_large_burst_in_a_crowded_stage_loses_nothing() {
    let drip = "[[emitter]]\nemit.initial = 1";
    let blast = "[[emitter]]\nemit.burst = 100000\nbirth.speed = 2";
    let mut stage = Stage::new(library_of(&[("drip", drip), ("blast", blast)]), Options::default());
    for _ in 0..5000 {
        apply_or_panic(&mut stage, Spawn::new(0, "drip", [0.0; 3]));
    }
    apply_or_panic(&mut stage, Spawn::new(0, "blast", [0.0; 3]));
    stage.step();
    assert_eq!(stage.counters().particles, 105_000);
    assert_eq!(stage.counters().births_over_budget, 0);
}
