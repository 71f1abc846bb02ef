//! How particles move, and what they follow.

use emberline_proto::v1::{Ground, Move, Spawn, Wind};
use glam::{DVec3, Quat, Vec3};

use crate::{DT, Pair, assert_near};

/// One particle, just born.
fn one(lines: &str) -> Pair {
    let life = if lines.contains("birth.life") { "" } else { "birth.life = 60" };
    let mut pair = Pair::playing(&format!("emit.burst = 1\n{life}\n{lines}"));
    pair.run(1);
    pair
}

#[test]
fn a_step_moves_then_accelerates_then_drags() {
    for drag in [0.0, 1.5, 500.0] {
        let mut pair = one(&format!("birth.velocity = [0, 5, 0]\nmotion = {{ gravity = 9, drag = {drag} }}"));
        let (mut height, mut speed) = (0.0, 5.0);
        for _ in 0..40 {
            height += speed * DT - 0.5 * 9.0 * DT * DT;
            speed -= 9.0 * DT;
            speed -= (drag * DT).min(1.0) * speed;
            let particle = pair.after(1)[0];
            assert_near(particle.position.y, height, 1e-4);
            assert_near(particle.velocity.y, speed, 1e-4);
        }
    }
}

#[test]
fn a_particle_dies_when_its_age_reaches_its_life() {
    assert_eq!(one("birth.life = 0.05").counts(4), [1, 1, 0, 0]);
    assert_eq!(one("birth.life = 0.052").counts(4), [1, 1, 1, 0]);
}

#[test]
fn an_inward_stream_dies_as_it_passes_the_emitter() {
    let mut pair =
        one("shape.circle = { radius = 1.05, places = 1 }\nbirth.speed = -6\nmotion.die_past_emitter = true");
    assert_eq!((pair.after(10).len(), pair.after(1).len()), (1, 0));
}

#[test]
fn with_equal_wind_and_drag_a_particle_ends_at_the_winds_speed() {
    let mut pair = one("motion = { wind = 3, drag = 3 }");
    pair.send(Wind::new([4.0, 0.0, 0.0]));
    assert_near(pair.after(240)[0].velocity.x, 4.0 * (1.0 - 3.0 * DT), 1e-3);
}

#[test]
fn attraction_is_steady_and_a_spring_grows_with_distance() {
    let pulled = |motion: &str| {
        one(&format!("shape.circle = {{ radius = 3, places = 1 }}\nmotion.{motion}")).after(1)[0].velocity.x
    };
    assert_near(pulled("attraction = 6"), -6.0 * DT, 1e-5);
    assert_near(pulled("spring = [6, 0, 0]"), -18.0 * DT, 1e-5);

    let mut pair = one("motion.spring = [6, 0, 0]");
    pair.send(Move::to(1, [2.0, 0.0, 0.0]));
    assert_near(pair.after(1)[0].velocity.x, 12.0 * DT, 1e-5);
}

#[test]
fn turbulence_is_a_smooth_field_that_peaks_at_its_strength() {
    let field = "shape.box.size = [9, 9, 9]\nemit.burst = 1000\nmotion.turbulence = { strength = 4, wavelength = 3 }";
    let particles = Pair::playing(field).after(2);
    for axis in 0..3 {
        crate::assert_fills(particles.iter().map(|p| f64::from(p.velocity[axis]) / DT), -4.0, 4.0);
    }
    for (a, b) in particles.iter().zip(&particles[1..]) {
        let steepest = 4.0 * std::f64::consts::TAU / 3.0 * 1.2;
        assert!(
            f64::from((a.velocity - b.velocity).abs().max_element()) / DT <= steepest * a.position.distance(b.position)
        );
    }
}

#[test]
fn the_ground_keeps_the_stated_fractions_of_speed() {
    let falling = "position = [0, 0.05, 0]\nbirth.velocity = [2, -6, 0]\nmotion.collision = ";
    let particle = one(&format!("{falling}{{ bounce = 0.5, slide = 0.8 }}")).after(1)[0];
    assert!(particle.position.y.abs() < 1e-6 && particle.velocity.distance(Vec3::new(1.6, 3.0, 0.0)) < 1e-5);
    assert_eq!(one(&format!("{falling}{{ die = true }}")).after(1).len(), 0);

    let mut pair = one(&format!("{falling}{{}}"));
    pair.send(Ground::at(None));
    assert_near(pair.after(10)[0].position.y, -0.95, 1e-5);
}

#[test]
fn local_particles_follow_the_whole_transform_anchored_ones_its_position_and_world_ones_nothing() {
    for (space, expected) in [("local", [5.0, 0.0, -1.0]), ("anchored", [6.0, 0.0, 0.0]), ("world", [1.0, 0.0, 0.0])] {
        let mut pair = one(&format!("space = '{space}'\nshape.circle = {{ radius = 1, places = 1 }}"));
        pair.send(Move {
            rotation: Some(Quat::from_rotation_y(90_f32.to_radians()).into()),
            ..Move::to(1, [5.0, 0.0, 0.0])
        });
        assert!(pair.after(1)[0].position.distance(expected.into()) < 1e-4, "{space}");
    }
}

#[test]
fn the_followed_fraction_rises_with_the_emitters_speed_and_saturates() {
    for (speed, fraction) in [(1.0, 0.0), (6.0, 0.5), (30.0, 1.0)] {
        let mut pair = one("motion.follow = { speeds = [4, 8], fractions = [0.25, 0.75] }");
        pair.send(Move { id: 1, velocity: Some((Vec3::X * speed).into()), ..Move::default() });
        assert_near(pair.after(30)[0].position.x, f64::from(speed) * 0.5 * fraction, 1e-3);
    }
}

#[test]
fn a_hundred_kilometres_out_particles_move_exactly_as_at_the_origin() {
    let far = DVec3::new(100_000.0, 0.0, -100_000.0);
    let emitter = "emit.rate = 100\nbirth = { speed = 0.01, size = 0.001 }\nmotion.turbulence.strength = 0.01";
    let [here, there] = [DVec3::ZERO, far].map(|at| Pair::spawning(emitter, Spawn::new(1, "test", at)).after(50));
    assert!(here.len() > 50 && here.iter().zip(&there).all(|(a, b)| a.position.distance(b.position - far) < 1e-9));
}

#[test]
fn an_emitter_that_travels_a_hundred_kilometres_keeps_the_error_bound() {
    let mut pair = Pair::playing("emit.rate = 120\nbirth = { life = 0.1, speed = 1 }");
    pair.send(Move { id: 1, velocity: Some((Vec3::X * 10_000.0).into()), ..Move::default() });
    assert!(pair.after(601).iter().all(|particle| particle.position.x > 98_000.0));
    let counters = pair.stream.stage.counters();
    assert_eq!((counters.births, counters.out_of_reach), (1202, 0));
}

#[test]
fn a_particle_that_flies_out_of_reach_is_removed_and_counted() {
    let mut pair = one("birth.velocity = [1000, 0, 0]");
    assert_eq!((pair.after(60).len(), pair.after(60).len(), pair.stream.stage.counters().out_of_reach), (1, 0, 1));
}
