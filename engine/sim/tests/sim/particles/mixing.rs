//! Keys of `motion` and `birth` on emitters that importers write, which are animated and in local space.

use emberline_proto::v1::{Collider, SetParameter, Wind, collider};
use glam::Quat;

use super::*;

/// As an importer writes it: a hidden parent, and a child that falls from 1 m under 8 m/s².
const SPARK: &str = "space = 'local'\nemit.initial = 1\nbirth.life = 4\nanimate = {}\ndraw.head = 'none'\n[[emitter.child]]\n\
    emit.initial = 1\nbirth.life = 4\nanimate.position = { x.speed = 1, y = { start = 1, acceleration = -8 } }";

fn heights(pair: &mut Pair, ticks: usize) -> Vec<f64> {
    (0..ticks).map(|_| pair.after(1)[0].position.y).collect()
}

#[test]
fn one_line_makes_an_animated_spark_bounce_as_high_as_its_speed_allows() {
    assert!(heights(&mut Pair::playing(SPARK), 60)[59] < -2.0);

    // It lands at 4 m/s after half a second, and 2 m/s takes it up 25 cm.
    let heights = heights(&mut Pair::playing(&format!("{SPARK}\nmotion.collision.bounce = 0.5")), 200);
    assert!(heights.iter().all(|&height| height > -1e-4), "{heights:?}");
    assert_near(heights[33..60].iter().copied().fold(0.0, f64::max), 0.25, 0.03);
    assert_near(heights[199], 0.0, 1e-3);
}

#[test]
fn the_same_spark_bounces_off_a_collider_and_falls_from_its_edge() {
    let mut pair = Pair::playing(&format!("{SPARK}\nmotion.collision = {{ bounce = 0.5, slide = 1 }}"));
    let shape = Some(collider::Shape::BoxSize(Vec3::new(2.0, 1.0, 2.0).into()));
    pair.send(Collider { id: 1, position: Some(DVec3::ZERO.into()), shape, ..Collider::default() });

    // It falls half a metre onto the box, and rises a quarter of that. After a second it is past the edge.
    let heights = heights(&mut pair, 200);
    assert!(heights[..58].iter().all(|&height| height > 0.499), "{heights:?}");
    assert_near(heights[25..42].iter().copied().fold(0.0, f64::max), 0.625, 0.02);
    assert_near(heights[199], 0.0, 1e-3);
}

#[test]
fn the_ground_is_the_worlds_even_for_an_instance_that_lies_on_its_side() {
    // Turned so, the spark's own X points down, and its own Y along the world's +X.
    let rotation = Some(Quat::from_rotation_z(-std::f32::consts::FRAC_PI_2).into());
    let spawn = Spawn { rotation, ..Spawn::new(1, "test", [0.0, 0.5, 0.0]) };
    let heights = heights(&mut Pair::spawning(&format!("{SPARK}\nmotion.collision.bounce = 0.5"), spawn), 61);
    assert_near(heights[15], 0.25, 1e-3);
    assert_near(heights[60], 0.25, 0.03);
}

#[test]
fn one_line_makes_animated_smoke_drift_with_the_wind() {
    let smoke = "space = 'local'\nemit.initial = 1\nbirth.life = 4\nanimate.position.y.speed = 1";
    for (line, drift) in [("", 0.0), ("motion.wind = 0.5", 1.0)] {
        let mut pair = Pair::playing(&format!("{smoke}\n{line}"));
        pair.send(Wind::new([0.0, 0.0, 4.0]));
        assert_close(pair.after(61)[0].position, [0.0, 1.0, drift], 1e-3);
    }
}

#[test]
fn a_plain_child_bursts_where_an_animated_parent_dies_and_an_animated_child_rides_a_plain_parent() {
    let rocket = "emit.initial = 1\nbirth.life = 1\nanimate.position.y.speed = 6\n[[emitter.child]]\nemit = { when = 'death', burst = 5 }";
    let burst = Pair::playing(rocket).after(62);
    assert_eq!(burst.len(), 5);
    assert_close(burst[0].position, [0.0, 6.0, 0.0], 1e-4);

    let stone = "emit.initial = 1\nbirth = { life = 2, velocity = [2, 0, 0] }\ndraw.head = 'none'\n[[emitter.child]]\n\
        emit.initial = 1\nbirth.life = 2\nanimate.orbit = { radius = 1, angle.speed = '90deg' }";
    assert_close(Pair::playing(stone).after(61)[0].position, [2.0, 1.0, 0.0], 1e-3);
}

#[test]
fn density_scales_every_way_of_emitting_and_keeps_a_lone_particle_until_it_is_zero() {
    let count = |emit: &str, density: f32| {
        let mut pair = Pair::playing(&format!("emit = {{ {emit} }}\nbirth.life = 9\nanimate = {{}}"));
        pair.send(SetParameter { id: 1, name: "density".into(), value: density });
        pair.after(120).len()
    };
    for emit in [
        "initial = 40",
        "burst = 40",
        "steps.every = 0.025, total = 40",
        "interval = 0.01, total = 40",
        "rate = 40, duration = 1",
    ] {
        assert_eq!([1.0, 0.5, 0.0].map(|density| count(emit, density)), [40, 20, 0], "{emit}");
    }
    for emit in ["initial = 1", "steps.every = 1, total = 1"] {
        assert_eq!([1.0, 0.01, 0.0].map(|density| count(emit, density)), [1, 1, 0], "{emit}");
    }
}

#[test]
fn a_rate_of_2000_with_a_life_of_two_seconds_holds_4000() {
    assert_near(Pair::playing("emit.rate = 2000\nbirth.life = 2").after(130).len() as f64, 4000.0, 2.0);
}

/// The speeds of the particles of an instance that goes at 6 m/s and is moved `moves_per_second` times a second.
fn inherited_speeds(moves_per_second: f64, velocity: Option<Vec3>) -> Vec<f32> {
    let velocity = velocity.map(Into::into);
    let spawn = Spawn { velocity, ..Spawn::new(1, "test", [0.0; 3]) };
    let mut pair = Pair::spawning("emit.rate = 60\nbirth = { life = 0.5, inherit_velocity.scale = 1 }", spawn);
    let mut moves = 0.0;
    for tick in 1..=90 {
        if f64::from(tick) * DT + 1e-9 >= (moves + 1.0) / moves_per_second {
            moves += 1.0;
            pair.send(Move { velocity, ..Move::to(1, [6.0 * moves / moves_per_second, 0.0, 0.0]) });
        }
        pair.run(1);
    }
    pair.after(0).iter().map(|particle| particle.velocity.x).collect()
}

#[test]
fn births_inherit_the_velocity_that_moves_state_and_otherwise_a_smoothed_one() {
    assert_fills(inherited_speeds(25.0, Some(Vec3::X * 6.0)), 6.0, 6.0);
    assert_fills(inherited_speeds(20.0, None), 6.0, 6.0);
    assert!(inherited_speeds(25.0, None).iter().all(|speed| (5.7..6.5).contains(speed)));
}
