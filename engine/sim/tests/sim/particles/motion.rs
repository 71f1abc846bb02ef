//! How particles move, and what they follow.

use std::f64::consts::TAU;

use emberline_proto::v1::{Ground, Move, Spawn, Wind};
use glam::{DVec3, Vec3};

use crate::harness::{Pair, TICK_SECONDS, assert_fills, assert_near, coasting, rotation_about_y};

/// Plays one particle up to the end of the tick that it is born in. It lives for a minute, unless `lines` says otherwise.
fn newborn(lines: &str) -> Pair {
    let life = if lines.contains("birth.life") { "" } else { "birth.life = 60" };
    let mut pair = Pair::playing(&format!("emit.burst = 1\n{life}\n{lines}"));
    pair.run(1);
    pair
}

#[test]
fn a_step_moves_then_accelerates_then_drags() {
    for drag in [0.0, 1.5, 500.0] {
        let mut pair = newborn(&format!("birth.velocity = [0, 5, 0]\nmotion = {{ gravity = 9, drag = {drag} }}"));
        let mut height = 0.0;
        let mut speed = 5.0;
        for _ in 0..40 {
            height += speed * TICK_SECONDS - 0.5 * 9.0 * TICK_SECONDS * TICK_SECONDS;
            speed -= 9.0 * TICK_SECONDS;
            speed -= (drag * TICK_SECONDS).min(1.0) * speed;
            let particle = pair.particles_after(1)[0];
            assert_near(particle.position.y, height, 1e-4);
            assert_near(particle.velocity.y, speed, 1e-4);
        }
    }
}

#[test]
fn a_particle_dies_when_its_age_reaches_its_life() {
    assert_eq!(newborn("birth.life = 0.05").counts_over(4), [1, 1, 0, 0]);
    assert_eq!(newborn("birth.life = 0.052").counts_over(4), [1, 1, 1, 0]);
}

#[test]
fn an_inward_stream_dies_as_it_passes_the_emitter() {
    let mut pair = newborn(
        "shape.circle = { radius = 1.05, places = 1 }
        birth.speed = -6
        motion.die_past_emitter = true",
    );
    assert_eq!(pair.particles_after(10).len(), 1);
    assert_eq!(pair.particles_after(1).len(), 0);
}

#[test]
fn with_equal_wind_and_drag_a_particle_ends_at_the_winds_speed() {
    let mut pair = newborn("motion = { wind = 3, drag = 3 }");
    pair.send(Wind::new([4.0, 0.0, 0.0]));
    // Drag is the last part of a step, so the speed is read with one tick's drag taken off.
    assert_near(pair.particles_after(240)[0].velocity.x, 4.0 * (1.0 - 3.0 * TICK_SECONDS), 1e-3);
}

#[test]
fn attraction_is_steady_and_a_spring_grows_with_distance() {
    let speed_after_a_tick = |motion: &str| {
        let mut pair = newborn(&format!("shape.circle = {{ radius = 3, places = 1 }}\nmotion.{motion}"));
        pair.particles_after(1)[0].velocity.x
    };
    assert_near(speed_after_a_tick("attraction = 6"), -6.0 * TICK_SECONDS, 1e-5);
    assert_near(speed_after_a_tick("spring = [6, 0, 0]"), -18.0 * TICK_SECONDS, 1e-5);

    let mut pair = newborn("motion.spring = [6, 0, 0]");
    pair.send(Move::to(1, [2.0, 0.0, 0.0]));
    assert_near(pair.particles_after(1)[0].velocity.x, 12.0 * TICK_SECONDS, 1e-5);
}

#[test]
fn turbulence_is_a_smooth_field_that_peaks_at_its_strength() {
    let field = "shape.box.size = [9, 9, 9]\nemit.burst = 1000\nmotion.turbulence = { strength = 4, wavelength = 3 }";
    let particles = Pair::playing(field).particles_after(2);
    for axis in 0..3 {
        let accelerations = particles.iter().map(|particle| f64::from(particle.velocity[axis]) / TICK_SECONDS);
        assert_fills(accelerations, -4.0, 4.0);
    }
    // No wave is more than 1.2 times as short as the wavelength.
    let steepest_slope = 4.0 * TAU / 3.0 * 1.2;
    for [particle, other] in particles.array_windows() {
        let difference = f64::from((particle.velocity - other.velocity).abs().max_element()) / TICK_SECONDS;
        assert!(difference <= steepest_slope * particle.position.distance(other.position));
    }
}

#[test]
fn the_ground_keeps_the_stated_fractions_of_speed() {
    let falling = |collision: &str| {
        newborn(&format!("position = [0, 0.05, 0]\nbirth.velocity = [2, -6, 0]\nmotion.collision = {collision}"))
    };
    let bounced = falling("{ bounce = 0.5, slide = 0.8 }").particles_after(1)[0];
    assert!(bounced.position.y.abs() < 1e-6);
    assert!(bounced.velocity.distance(Vec3::new(1.6, 3.0, 0.0)) < 1e-5);

    assert_eq!(falling("{ die = true }").particles_after(1).len(), 0);

    let mut groundless = falling("{}");
    groundless.send(Ground::at(None));
    assert_near(groundless.particles_after(10)[0].position.y, -0.95, 1e-5);
}

#[test]
fn local_particles_follow_the_whole_transform_anchored_ones_its_position_and_world_ones_nothing() {
    for (space, expected) in [("local", [5.0, 0.0, -1.0]), ("anchored", [6.0, 0.0, 0.0]), ("world", [1.0, 0.0, 0.0])] {
        let mut pair = newborn(&format!("space = '{space}'\nshape.circle = {{ radius = 1, places = 1 }}"));
        pair.send(Move { rotation: rotation_about_y(90_f32.to_radians()), ..Move::to(1, [5.0, 0.0, 0.0]) });
        assert!(pair.particles_after(1)[0].position.distance(expected.into()) < 1e-4, "{space}");
    }
}

#[test]
fn the_followed_fraction_rises_with_the_emitters_speed_and_saturates() {
    for (speed, fraction) in [(1.0, 0.0), (6.0, 0.5), (30.0, 1.0)] {
        let mut pair = newborn("motion.follow = { speeds = [4, 8], fractions = [0.25, 0.75] }");
        pair.send(coasting(1, Vec3::X * speed));
        assert_near(pair.particles_after(30)[0].position.x, f64::from(speed) * 0.5 * fraction, 1e-3);
    }
}

#[test]
fn a_hundred_kilometres_out_particles_move_exactly_as_at_the_origin() {
    let far = DVec3::new(100_000.0, 0.0, -100_000.0);
    let emitter = "emit.rate = 100\nbirth = { speed = 0.01, size = 0.001 }\nmotion.turbulence.strength = 0.01";
    let here = Pair::playing(emitter).particles_after(50);
    let there = Pair::spawning(emitter, Spawn::new(1, "test", far)).particles_after(50);
    assert!(here.len() > 50);
    for (particle, far_particle) in here.iter().zip(&there) {
        assert!(particle.position.distance(far_particle.position - far) < 1e-9);
    }
}

#[test]
fn an_emitter_that_travels_a_hundred_kilometres_keeps_the_error_bound() {
    let mut pair = Pair::playing("emit.rate = 120\nbirth = { life = 0.1, speed = 1 }");
    pair.send(coasting(1, Vec3::X * 10_000.0));
    assert!(pair.particles_after(601).iter().all(|particle| particle.position.x > 98_000.0));
    assert_eq!(pair.encoder_counters().births, 1202);
    assert_eq!(pair.encoder_counters().out_of_reach, 0);
}

#[test]
fn a_particle_that_flies_out_of_reach_is_removed_and_counted() {
    let mut pair = newborn("birth.velocity = [1000, 0, 0]");
    assert_eq!(pair.particles_after(60).len(), 1);
    assert_eq!(pair.particles_after(60).len(), 0);
    assert_eq!(pair.encoder_counters().out_of_reach, 1);
}
