//! An emitter with a `prewarm` starts as if it had already run.

use emberline_proto::v1::{Move, Spawn};
use glam::DVec3;

use crate::harness::{Pair, assert_close, spawn};

const FOUNTAIN: &str = "emit.rate = 20
    birth = { life = [0.5, 1], speed = [1, 3] }
    motion = { gravity = 4, drag = 0.5 }
    [[emitter.child]]
    emit = { when = 'death', burst = 2 }
    birth = { life = 0.3, speed = 1 }";

#[test]
fn a_prewarmed_emitter_shows_what_a_cold_one_does_that_much_later() {
    let seeded = || Spawn { seed: Some(7), ..spawn(1) };
    let mut cold = Pair::spawning(FOUNTAIN, seeded());
    cold.run(90);
    let mut warm = Pair::spawning(&format!("emit.prewarm = 1.5\n{FOUNTAIN}"), seeded());
    for _ in 0..30 {
        let places =
            |pair: &mut Pair| -> Vec<_> { pair.particles_after(1).iter().map(|shown| shown.position).collect() };
        let expected = places(&mut cold);
        assert!(expected.len() > 15);
        assert_eq!(places(&mut warm), expected);
    }
}

#[test]
fn a_prewarm_happens_where_the_instance_is_in_its_first_tick() {
    let mut pair = Pair::playing("emit = { rate = 10, prewarm = 1 }\nbirth.life = 9");
    pair.send(Move { id: 1, position: Some(DVec3::new(3.0, 0.0, 0.0).into()), ..Move::default() });
    let particles = pair.particles_after(1);
    assert_eq!(particles.len(), 10);
    for particle in particles {
        assert_close(particle.position, [3.0, 0.0, 0.0], 1e-6);
    }
}

#[test]
fn a_prewarm_uses_up_the_delay_and_the_duration() {
    // The births are at 0.6, 0.7, 0.8, 0.9 and 1 s, of which three are within the prewarm.
    let mut pair = Pair::playing("emit = { rate = 10, delay = 0.5, duration = 0.5, prewarm = 0.85 }\nbirth.life = 9");
    assert_eq!(pair.counts_over(1), [3]);
    assert_eq!(pair.particles_after(60).len(), 5);

    let mut over = Pair::playing("emit = { burst = 5, prewarm = 2 }");
    over.run(2);
    assert_eq!(over.counters().instances, 0);
}

#[test]
fn a_prewarm_ends_early_once_it_has_stepped_four_million_particles() {
    // 50,000 particles reach the limit after 80 ticks, which is within a life of 90 ticks and past one of 60.
    let count_after_prewarm = |life: f64| {
        Pair::playing(&format!("emit = {{ burst = 50000, prewarm = 30 }}\nbirth.life = {life}")).counts_over(1)
    };
    assert_eq!(count_after_prewarm(1.5), [50_000]);
    assert_eq!(count_after_prewarm(1.0), [0]);
}
