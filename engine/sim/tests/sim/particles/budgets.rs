//! What a stage does when its effects ask for more than it has.

use emberline_proto::v1::{Budget, Kill, Stop, refusal::Reason};
use emberline_sim::CompileError;

use super::*;

const LINGERING: &str = "emit.initial = 600\nbirth.life = 1\nanimate.linger = inf";

/// A tree in which each particle has four children at once.
fn multiplying(levels: usize) -> Effect {
    let level = "emit.initial = 4\nbirth.life = 5\nanimate = { rotation.z.speed = 1, position.x = [-1, 1] }\ndraw.head = 'none'\n";
    let tables: String = (0..levels).map(|depth| format!("[[emitter{}]]\n{level}", ".child".repeat(depth))).collect();
    Effect::from_toml("test", &format!("version = 1\n{}", tables.trim_end_matches("draw.head = 'none'\n"))).unwrap()
}

#[test]
fn shedding_frees_particles_that_linger_for_ever_and_no_tick_ends_over_the_budget() {
    let mut pair = Pair::new(library(LINGERING), Options { particles_max: 2000, ..Options::default() });
    for id in 1..=10 {
        pair.send(Spawn::new(id, "test", [0.0; 3]));
    }
    assert_eq!(pair.counts(70), [1800; 70]);
    let counters = pair.stream.stage.counters();
    assert_eq!((counters.particles_shed, counters.notices, pair.stream.stage.emitters_shed()), (4200, 0, 7));

    for id in 1..=10 {
        pair.send(Stop { id });
    }
    pair.run(1);
    pair.send(Spawn::new(11, "test", [0.0; 3]));
    assert_eq!(pair.after(1).len(), 600);
    assert_eq!(pair.stream.stage.counters().instances, 1);
}

#[test]
fn a_stage_that_has_just_shed_refuses_spawns_of_no_higher_priority_for_half_a_second() {
    let mut pair =
        Pair::new(library("emit.burst = 60\nbirth.life = 9"), Options { particles_max: 100, ..Options::default() });
    let spawn = |id, priority| Spawn { priority: Some(priority), ..Spawn::new(id, "test", [0.0; 3]) };
    pair.send(spawn(1, 0));
    pair.send(spawn(2, 0));
    assert_eq!(pair.after(1).len(), 60);
    let refused = pair.try_send(spawn(3, 0)).unwrap_err();
    assert!(refused.reason == Reason::Limit && refused.message.contains("100 particles"), "{refused}");

    pair.send(spawn(4, 1));
    pair.run(1);
    assert_eq!(pair.sources("particles").iter().map(|source| source.header().owner).collect::<Vec<_>>(), [4]);
    pair.send(Kill { id: 4 });
    pair.run(30);
    pair.send(spawn(5, 0));
    assert_eq!(pair.after(1).len(), 60);
}

#[test]
fn the_accounted_memory_covers_what_particles_really_take_and_an_event_can_lower_its_budget() {
    for emitter in
        [LINGERING, "emit.burst = 600\nbirth = { life = 9, speed = 2 }\nmotion = { wind = 1, collision = {} }"]
    {
        let mut pair = Pair::new(library(emitter), Options::default());
        for id in 1..=20 {
            pair.send(Spawn::new(id, "test", [0.0; 3]));
        }
        pair.run(2);
        let accounted = pair.stream.stage.counters().bytes;
        let real = pair.stream.stage.heap_bytes();
        assert!(real <= accounted * 3 / 2 && accounted <= real * 2, "{real} bytes are accounted at {accounted}");

        pair.send(Budget { bytes_max: Some(accounted as u64 / 2) });
        assert_eq!(pair.after(1).len(), 6000);
        assert!(pair.stream.stage.heap_bytes() <= real * 6 / 10);
    }
}

#[test]
fn a_tree_that_multiplies_at_every_level_is_named_by_check_and_cannot_overfill_one_tick() {
    assert_eq!(emberline_sim::check(&multiplying(6)), Ok(()));
    let effect = multiplying(24);
    assert!(matches!(emberline_sim::check(&effect), Err(CompileError::TooLarge { .. })));

    let mut library = Library::default();
    library.insert(effect);
    let mut stage = Stage::new(Arc::new(library), Options::default());
    for id in 1..=3 {
        stage.apply(&Sender::default(), &Spawn::new(id, "test", [0.0; 3]).into()).unwrap();
    }
    stage.step();
    assert!(stage.heap_bytes() <= 100 << 20 && stage.counters().births_over_budget > 0, "{:?}", stage.counters());
}

#[test]
fn one_large_burst_in_a_crowded_stage_loses_nothing() {
    let effects =
        [("drip", "[[emitter]]\nemit.initial = 1"), ("blast", "[[emitter]]\nemit.burst = 100000\nbirth.speed = 2")];
    let mut stage = Pair::with(&effects).stream.stage;
    for name in ["drip"; 5000].into_iter().chain(["blast"]) {
        stage.apply(&Sender::default(), &Spawn::new(0, name, [0.0; 3]).into()).unwrap();
    }
    stage.step();
    assert_eq!((stage.counters().particles, stage.counters().births_over_budget), (105_000, 0));
}
