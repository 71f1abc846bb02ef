//! The forces and velocities of `motion.over_life`.
//!
//! A burst is born at the end of its tick, so after `1 + n` ticks its particles have taken `n` steps.

use std::f32::consts::FRAC_PI_2;

use emberline_proto::v1::{Ground, Move, Spawn};
use emberline_sim::ExactParticle;
use glam::{DVec3, Quat, Vec3};

use crate::harness::{Pair, TICK_SECONDS, assert_close, assert_fills, assert_near, spawn};

/// A birthplace 2 m along X from the emitter.
const BORN_AT_X: &str = "shape.scatter = [2, 0, 0]";

/// Returns an emitter of one particle that lives for 4 s, with more `lines` and the keys of its `over_life`.
fn lone_emitter(lines: &str, over_life: &str) -> String {
    format!("emit.burst = 1\nbirth.life = 4\n{lines}\n[emitter.motion.over_life]\n{over_life}")
}

/// Returns the particle of [`lone_emitter`] after some steps.
fn after_steps(steps: usize, lines: &str, over_life: &str) -> ExactParticle {
    Pair::playing(&lone_emitter(lines, over_life)).particles_after(1 + steps)[0]
}

#[test]
fn a_step_accelerates_and_then_moves_at_the_new_velocity() {
    let particle = after_steps(60, "motion.gravity = 3", "acceleration.x = 6");
    assert_close(particle.velocity.as_dvec3(), [6.0, -3.0, 0.0], 1e-4);
    // The distance is a·dt²·(1 + 2 + … + 60), which is a·61/120.
    assert_close(particle.position, [3.05, -1.525, 0.0], 1e-4);
}

#[test]
fn each_particle_draws_its_own_force_and_a_curve_multiplies_it() {
    let particles = Pair::playing(
        "emit.burst = 100
        birth.life = 1
        motion.over_life.acceleration.y = { start = [2, 4], times = [[0, 1], [0.26, 1], [0.26, 0]] }",
    )
    .particles_after(41);
    // The force acts in the first 15 steps, which are a quarter of a second.
    assert_fills(particles.iter().map(|particle| particle.velocity.y), 0.5, 1.0);
}

#[test]
fn the_tables_axes_turn_with_the_instance_and_the_worlds_do_not_in_any_space() {
    for space in ["world", "anchored", "local"] {
        let emitter = lone_emitter(
            &format!("space = '{space}'"),
            "acceleration.x = 1\nvelocity.x = 2\nworld_acceleration.x = 4\nworld_velocity.x = 8",
        );
        // A quarter turn about Z takes the instance's X to the world's Y.
        let rotation = Some(Quat::from_rotation_z(FRAC_PI_2).into());
        let particle = Pair::spawning(&emitter, Spawn { rotation, ..spawn(1) }).particles_after(61)[0];
        assert_close(particle.velocity.as_dvec3(), [12.0, 3.0, 0.0], 1e-3);
    }
}

#[test]
fn the_tables_rotation_turns_its_axes_and_its_centre() {
    // Y goes to Z, so the centre is at z = 1 and the particle leaves it towards −Z at 3 − 2 m/s.
    let particle = after_steps(30, "", "rotation = ['90deg', 0, 0]\ncentre = [0, 1, 0]\nvelocity.y = 2\nradial = 3");
    assert_close(particle.position, [0.0, 0.0, -0.5], 1e-4);
}

#[test]
fn a_carrying_velocity_is_gone_as_soon_as_its_channel_is() {
    let over_life = "velocity.x.curve = [[0, 3], [0.251, 3], [0.251, 0]]";
    assert_near(after_steps(0, "birth.velocity = [1, 0, 0]", over_life).velocity.x, 4.0, 1e-6);
    // It is carried for the first of its 4 s.
    let particle = after_steps(120, "birth.velocity = [1, 0, 0]", over_life);
    assert_near(particle.velocity.x, 1.0, 1e-5);
    assert_near(particle.position.x, 2.0 + 3.0, 1e-4);
}

#[test]
fn thrust_acts_along_the_particles_own_velocity() {
    // It goes from 5 m/s to 10, and the flow along Z does not turn that.
    let particle = after_steps(60, "birth.velocity = [3, 4, 0]", "thrust = 5\nvelocity.z = 7");
    assert_close(particle.velocity.as_dvec3(), [6.0, 8.0, 7.0], 1e-3);
}

#[test]
fn outward_and_around_accelerate_from_the_centre_and_anticlockwise_about_the_axis() {
    let gained = |over_life: &str| after_steps(1, BORN_AT_X, over_life).velocity.as_dvec3() / TICK_SECONDS;
    assert_close(gained("outward = 3"), [3.0, 0.0, 0.0], 1e-4);
    assert_close(gained("around = 3"), [0.0, 0.0, -3.0], 1e-4);
    assert_close(gained("around = 3\naxis = [0, 0, 5]"), [0.0, 3.0, 0.0], 1e-4);
}

#[test]
fn braking_takes_a_steady_speed_until_the_particle_rests_still_facing_its_way() {
    let lines = "birth.velocity = [0, 0, 3]\ndraw.tail = { time = 0, length = 5 }";
    assert_near(after_steps(15, lines, "braking = 6").velocity.z, 1.5, 1e-4);
    // It rests after 30 steps, having gone dt·(2.9 + 2.8 + … + 0.1), which is 43.5/60 m.
    let resting = after_steps(90, lines, "braking = 6");
    assert_near(resting.position.z, 0.725, 1e-3);
    assert_close(resting.tail.as_dvec3(), [0.0, 0.0, -0.5], 1e-5);
}

#[test]
fn square_drag_takes_the_square_of_the_speed() {
    let mut speed = 10.0;
    for _ in 0..30 {
        speed -= 0.5 * speed * speed * TICK_SECONDS;
    }
    assert_near(after_steps(30, "birth.velocity = [10, 0, 0]", "square_drag = 0.5").velocity.x, speed, 1e-4);
}

#[test]
fn the_speed_above_a_limit_halves_in_its_half_life() {
    // Two half-lives leave a quarter of the excess of 8 m/s.
    let particle = after_steps(30, "birth.velocity = [6, 8, 0]", "limit = { speed = 2, half_life = 0.25 }");
    assert_close(particle.velocity.as_dvec3(), [2.4, 3.2, 0.0], 1e-4);
}

#[test]
fn a_limit_with_no_half_life_holds_from_the_birth_and_counts_the_flow() {
    let particle = after_steps(30, "birth.velocity = [50, 0, 0]", "limit.speed = 1\nvelocity.x = 5");
    assert_near(particle.position.x, 0.5, 1e-4);
}

#[test]
fn a_limit_on_one_axis_leaves_the_others() {
    let particle = after_steps(1, "birth.velocity = [-6, 8, 0]", "limit.axes.x = 2");
    assert_close(particle.velocity.as_dvec3(), [-2.0, 8.0, 0.0], 1e-5);
}

#[test]
fn an_orbit_keeps_its_radius_however_fast_it_is() {
    // Ten and a quarter turns about Y take +X to −Z.
    let particle = after_steps(60, BORN_AT_X, "orbit.y = '3690deg'");
    assert_close(particle.position, [0.0, 0.0, -2.0], 1e-3);
}

#[test]
fn an_inward_radial_speed_stops_at_the_centre() {
    assert_near(after_steps(10, BORN_AT_X, "radial = -7").position.x, 2.0 - 7.0 / 6.0, 1e-4);
    assert_close(after_steps(41, BORN_AT_X, "radial = -7").position, [0.0; 3], 1e-4);
}

#[test]
fn the_centre_stays_where_the_emitter_was_at_the_birth() {
    let mut pair = Pair::playing(&lone_emitter(BORN_AT_X, "radial = 1"));
    pair.run(1);
    pair.send(Move::to(1, [9.0, 0.0, 0.0]));
    assert_close(pair.particles_after(60)[0].position, [3.0, 0.0, 0.0], 1e-4);
}

#[test]
fn a_childs_centre_is_at_its_parent_particle() {
    for space in ["world", "anchored"] {
        let mut pair = Pair::playing(&format!(
            "emit.burst = 1
            birth.life = 4
            shape.scatter = [0, 5, 0]
            draw.head = 'none'
            [[emitter.child]]
            space = '{space}'
            emit.burst = 1
            birth.life = 4
            {BORN_AT_X}
            motion.over_life.orbit.z = 3"
        ));
        let position = pair.particles_after(30)[0].position;
        assert_near(position.distance(DVec3::new(0.0, 5.0, 0.0)), 2.0, 1e-4);
        assert!(position.y > 6.9, "{position}");
    }
}

#[test]
fn pace_multiplies_the_distance_and_not_the_velocity() {
    let particle = after_steps(60, "birth.velocity = [2, 0, 0]", "pace = 0.25\nvelocity.y = 4");
    assert_close(particle.position, [0.5, 1.0, 0.0], 1e-4);
    assert_close(particle.velocity.as_dvec3(), [2.0, 4.0, 0.0], 1e-5);
}

#[test]
fn the_ground_stops_a_particle_that_is_carried_into_it() {
    let mut pair = Pair::playing(&lone_emitter("motion.collision = { bounce = 0, slide = 1 }", "velocity.y = -3"));
    pair.send(Ground { height: Some(-1.0), soft: false });
    assert_close(pair.particles_after(60)[0].position, [0.0, -1.0, 0.0], 1e-4);
}

#[test]
fn an_animated_particle_is_braked_with_the_speed_of_its_birth() {
    let particle = after_steps(90, "birth.velocity = [0, 0, 3]\nanimate = {}", "braking = 6");
    assert_near(particle.position.z, 0.725, 2e-3);
}

#[test]
fn noise_carries_particles_in_proportion_to_its_speed_and_along_its_axes() {
    let lines = "shape.scatter = [0.3, 0.4, 0.2]";
    let whole = after_steps(0, lines, "noise.speed = 1").velocity;
    assert!(whole.abs().min_element() > 1e-3, "{whole}");
    let flat = after_steps(0, lines, "noise = { speed = 3, axes = [1, 1, 0] }").velocity;
    assert_close(flat.as_dvec3(), (whole * Vec3::new(3.0, 3.0, 0.0)).as_dvec3(), 1e-5);
    // Twice the wavelength has the same swirl twice as far out.
    let wider = after_steps(0, "shape.scatter = [0.6, 0.8, 0.4]", "noise = { speed = 1, wavelength = 2 }").velocity;
    assert_close(wider.as_dvec3(), whole.as_dvec3(), 1e-5);
}

#[test]
fn noise_scrolls_with_the_emitters_time_whenever_a_particle_was_born() {
    // With no pace the particles stay at one place, and show the swirl there as their velocity.
    let mut pair = Pair::playing(
        "emit.rate = 10
        birth.life = 4
        shape.scatter = [0.3, 0.4, 0.2]
        motion.over_life = { pace = 0, noise = { speed = 1, scroll = [0.5, 0, 0] } }",
    );
    let particles = pair.particles_after(60);
    assert!(particles.len() >= 9);
    let half_a_wavelength_back = after_steps(0, "shape.scatter = [-0.2, 0.4, 0.2]", "noise.speed = 1").velocity;
    for particle in particles {
        assert_close(particle.velocity.as_dvec3(), half_a_wavelength_back.as_dvec3(), 0.01);
    }
}

#[test]
fn steering_turns_a_velocity_towards_the_swirl_and_keeps_its_speed() {
    let place = "shape.scatter = [0.3, 0.4, 0.2]";
    let swirl = after_steps(0, place, "noise.speed = 1").velocity.normalize();
    let steered = after_steps(1, &format!("{place}\nbirth.velocity = [0, 4, 0]"), "noise.steering = 0.5").velocity;
    assert_close(steered.as_dvec3(), ((swirl + Vec3::Y).normalize() * 4.0).as_dvec3(), 1e-4);
}
