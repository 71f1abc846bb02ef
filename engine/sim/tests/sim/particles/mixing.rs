//! Keys of `motion` and `birth` on emitters that importers write, which are animated and in local space.

use std::f32::consts::FRAC_PI_2;

use emberline_proto::v1::{Collider, Move, Spawn, Wind, collider};
use glam::{DVec3, Quat, Vec3};

use crate::harness::{Pair, TICK_SECONDS, assert_close, assert_fills, assert_near, set_parameter, spawn};

/// A spark as an importer writes it: a hidden parent, and a child that falls from 1 m under 8 m/s².
const SPARK: &str = "space = 'local'
    emit.initial = 1
    birth.life = 4
    animate = {}
    draw.head = 'none'
    [[emitter.child]]
    emit.initial = 1
    birth.life = 4
    animate.position = { x.speed = 1, y = { start = 1, acceleration = -8 } }";

/// Returns the height of the first particle after each of some ticks.
fn heights_over(mut pair: Pair, ticks: usize) -> Vec<f64> {
    (0..ticks).map(|_| pair.particles_after(1)[0].position.y).collect()
}

fn highest(heights: &[f64]) -> f64 {
    heights.iter().copied().fold(0.0, f64::max)
}

#[test]
fn one_line_makes_an_animated_spark_bounce_as_high_as_its_speed_allows() {
    assert!(heights_over(Pair::playing(SPARK), 60)[59] < -2.0);

    // It lands at 4 m/s after half a second, and 2 m/s takes it up 25 cm.
    let heights = heights_over(Pair::playing(&format!("{SPARK}\nmotion.collision.bounce = 0.5")), 200);
    assert!(heights.iter().all(|&height| height > -1e-4), "{heights:?}");
    assert_near(highest(&heights[33..60]), 0.25, 0.03);
    assert_near(heights[199], 0.0, 1e-3);
}

#[test]
fn the_same_spark_bounces_off_a_collider_and_falls_from_its_edge() {
    let mut pair = Pair::playing(&format!("{SPARK}\nmotion.collision = {{ bounce = 0.5, slide = 1 }}"));
    let shape = Some(collider::Shape::BoxSize(Vec3::new(2.0, 1.0, 2.0).into()));
    pair.send(Collider { id: 1, position: Some(DVec3::ZERO.into()), shape, ..Collider::default() });

    // It falls half a metre onto the box, and rises a quarter of that. After a second it is past the edge.
    let heights = heights_over(pair, 200);
    assert!(heights[..58].iter().all(|&height| height > 0.499), "{heights:?}");
    assert_near(highest(&heights[25..42]), 0.625, 0.02);
    assert_near(heights[199], 0.0, 1e-3);
}

#[test]
fn the_ground_is_the_worlds_even_for_an_instance_that_lies_on_its_side() {
    // Rotated so, the spark's own X points down, and its own Y along the world's +X.
    let rotation = Some(Quat::from_rotation_z(-FRAC_PI_2).into());
    let spawn = Spawn { rotation, ..Spawn::new(1, "test", [0.0, 0.5, 0.0]) };
    let heights = heights_over(Pair::spawning(&format!("{SPARK}\nmotion.collision.bounce = 0.5"), spawn), 61);
    assert_near(heights[15], 0.25, 1e-3);
    assert_near(heights[60], 0.25, 0.03);
}

#[test]
fn one_line_makes_animated_smoke_drift_with_the_wind() {
    let smoke = "space = 'local'\nemit.initial = 1\nbirth.life = 4\nanimate.position.y.speed = 1";
    for (line, drift) in [("", 0.0), ("motion.wind = 0.5", 1.0)] {
        let mut pair = Pair::playing(&format!("{smoke}\n{line}"));
        pair.send(Wind::new([0.0, 0.0, 4.0]));
        assert_close(pair.particles_after(61)[0].position, [0.0, 1.0, drift], 1e-3);
    }
}

#[test]
fn a_plain_child_bursts_where_an_animated_parent_dies_and_an_animated_child_rides_a_plain_parent() {
    let mut rocket = Pair::playing(
        "emit.initial = 1
        birth.life = 1
        animate.position.y.speed = 6
        [[emitter.child]]
        emit = { when = 'death', burst = 5 }",
    );
    let burst = rocket.particles_after(62);
    assert_eq!(burst.len(), 5);
    assert_close(burst[0].position, [0.0, 6.0, 0.0], 1e-4);

    let mut stone = Pair::playing(
        "emit.initial = 1
        birth = { life = 2, velocity = [2, 0, 0] }
        draw.head = 'none'
        [[emitter.child]]
        emit.initial = 1
        birth.life = 2
        animate.orbit = { radius = 1, angle.speed = '90deg' }",
    );
    assert_close(stone.particles_after(61)[0].position, [2.0, 1.0, 0.0], 1e-3);
}

#[test]
fn density_scales_every_way_of_emitting_and_keeps_a_lone_particle_until_it_is_zero() {
    let count = |emit: &str, density: f32| {
        let mut pair = Pair::playing(&format!("emit = {{ {emit} }}\nbirth.life = 9\nanimate = {{}}"));
        pair.send(set_parameter("density", density));
        pair.particles_after(120).len()
    };
    for emit in [
        "initial = 40",
        "burst = 40",
        "steps.every = 0.025, total = 40",
        "interval = 0.01, total = 40",
        "rate = 40, duration = 1",
    ] {
        assert_eq!(count(emit, 1.0), 40, "{emit}");
        assert_eq!(count(emit, 0.5), 20, "{emit}");
        assert_eq!(count(emit, 0.0), 0, "{emit}");
    }
    for emit in ["initial = 1", "steps.every = 1, total = 1"] {
        assert_eq!(count(emit, 1.0), 1, "{emit}");
        assert_eq!(count(emit, 0.01), 1, "{emit}");
        assert_eq!(count(emit, 0.0), 0, "{emit}");
    }
}

#[test]
fn a_rate_of_2000_with_a_life_of_two_seconds_holds_4000() {
    let particles = Pair::playing("emit.rate = 2000\nbirth.life = 2").particles_after(130);
    assert_near(particles.len() as f64, 4000.0, 2.0);
}

/// Returns the speeds of the particles of an instance that goes at 6 m/s, and whose moves state `velocity`.
fn inherited_speeds(moves_per_second: f64, velocity: Option<Vec3>) -> Vec<f32> {
    let velocity = velocity.map(Into::into);
    let emitter = "emit.rate = 60\nbirth = { life = 0.5, inherit_velocity.scale = 1 }";
    let mut pair = Pair::spawning(emitter, Spawn { velocity, ..spawn(1) });
    let mut moves = 0.0;
    for tick in 1..=90 {
        let next_move_seconds = (moves + 1.0) / moves_per_second;
        if f64::from(tick) * TICK_SECONDS + 1e-9 >= next_move_seconds {
            moves += 1.0;
            pair.send(Move { velocity, ..Move::to(1, [6.0 * moves / moves_per_second, 0.0, 0.0]) });
        }
        pair.run(1);
    }
    pair.particles().iter().map(|particle| particle.velocity.x).collect()
}

#[test]
fn births_inherit_the_velocity_that_moves_state_and_otherwise_a_smoothed_one() {
    assert_fills(inherited_speeds(25.0, Some(Vec3::X * 6.0)), 6.0, 6.0);
    assert_fills(inherited_speeds(20.0, None), 6.0, 6.0);
    assert!(inherited_speeds(25.0, None).iter().all(|speed| (5.7..6.5).contains(speed)));
}
