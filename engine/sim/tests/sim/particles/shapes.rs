//! Where particles are born, and how they leave.

use std::f32::consts::FRAC_PI_2;
use std::f64::consts::PI;

use emberline_proto::v1::Spawn;
use glam::{DVec3, Quat, Vec3};

use crate::harness::{Pair, assert_fills, assert_near, rotation_about_y};

/// Where one particle is born, and how fast it leaves.
#[derive(Clone, Copy)]
struct Birth {
    position: DVec3,
    velocity: Vec3,
}

/// Returns a thousand births, with a speed of 1 unless `lines` gives another.
fn births_of(lines: &str) -> Vec<Birth> {
    let speed = if lines.contains("birth.speed =") { "" } else { "birth.speed = 1" };
    let particles = Pair::playing(&format!("emit.burst = 1000\n{speed}\n{lines}")).particles_after(1);
    particles.iter().map(|particle| Birth { position: particle.position, velocity: particle.velocity }).collect()
}

/// Returns a vector's angle from +X, anticlockwise from above.
fn heading(vector: Vec3) -> f32 {
    (-vector.z).atan2(vector.x)
}

#[test]
fn a_plane_fills_its_rectangle_and_tilts_within_its_ranges() {
    let births = births_of("shape.plane = { length = 4, width = 2, v_range = 0.5, h_range = 0.25 }");
    assert_fills(births.iter().map(|birth| birth.position.x), -2.0, 2.0);
    assert_fills(births.iter().map(|birth| birth.position.y), 0.0, 0.0);
    assert_fills(births.iter().map(|birth| birth.position.z), -1.0, 1.0);

    // A negative tilt goes towards −X, which turns the heading round.
    let tilt = |velocity: Vec3| (velocity.x.signum() * velocity.with_y(0.0).length()).atan2(velocity.y);
    assert_fills(births.iter().map(|birth| tilt(birth.velocity)), -0.5, 0.5);
    assert_fills(births.iter().map(|birth| heading(birth.velocity * birth.velocity.x.signum())), -0.25, 0.25);
}

#[test]
fn a_sphere_sends_particles_along_its_normal_even_at_radius_zero() {
    let shell = births_of("shape.sphere = { radius = [1, 3], v_range = 0.5, h_range = 1 }");
    assert_fills(shell.iter().map(|birth| birth.position.length()), 1.0, 3.0);
    assert_fills(shell.iter().map(|birth| birth.velocity.y.asin()), -0.5, 0.5);
    assert_fills(shell.iter().map(|birth| heading(birth.velocity)), -1.0, 1.0);
    assert!(shell.iter().all(|birth| birth.position.normalize().as_vec3().distance(birth.velocity) < 1e-3));

    assert_fills(births_of("shape.sphere.radius = 0").iter().map(|birth| birth.velocity.length()), 1.0, 1.0);
    assert!(births_of("shape.sphere = { radius = 1, up = true }").iter().all(|birth| birth.velocity == Vec3::Y));
}

#[test]
fn a_spline_spawns_along_its_path_and_turns_up_about_its_tangent() {
    let arch = births_of("shape.spline = { points = [[0, 0, 0], [1, 3, 0], [2, 3, 0], [3, 0, 0]], along = [0.25, 1] }");
    assert_fills(arch.iter().map(|birth| birth.position.x), 0.75, 3.0);
    for birth in &arch {
        let along = birth.position.x / 3.0;
        assert_near(birth.position.y, 9.0 * along * (1.0 - along), 1e-4);
        assert_eq!(birth.velocity, Vec3::ZERO);
    }

    let straight = "points = [[0, 0, 0], [1, 0, 0], [2, 0, 0], [3, 0, 0]]";
    let rail = births_of(&format!("shape.spline = {{ {straight}, v_range = 1, scatter = 0.5 }}"));
    assert_fills(rail.iter().map(|birth| birth.velocity.z.atan2(birth.velocity.y)), -1.0, 1.0);
    assert_fills(rail.iter().map(|birth| birth.position.with_x(0.0).dot(birth.velocity.as_dvec3())), 0.0, 0.5);
}

#[test]
fn a_point_and_a_cone_send_particles_evenly_through_their_solid_angle() {
    for (shape, lowest) in [("shape = 'point'", -1.0), ("shape.cone.angle = '60deg'", 0.5)] {
        let births = births_of(shape);
        assert_fills(births.iter().map(|birth| birth.velocity.y), lowest, 1.0);
        assert_fills(births.iter().map(|birth| heading(birth.velocity)), -PI, PI);
        // Directions that are even over a cap of a sphere are even in height.
        let mean_y = births.iter().map(|birth| birth.velocity.y).sum::<f32>() / 1000.0;
        assert_near(mean_y, (lowest + 1.0) / 2.0, (1.0 - lowest) * 0.03);
    }
}

#[test]
fn a_circle_takes_its_places_in_order() {
    let births = births_of("shape.circle = { radius = 2, places = 4, direction = 'around' }");
    for (birth, quarters) in births.iter().zip(0..8) {
        let rotation = Quat::from_rotation_y(quarters as f32 * FRAC_PI_2);
        assert!(birth.position.as_vec3().distance(rotation * Vec3::X * 2.0) < 1e-3);
        assert!(birth.velocity.distance(rotation * Vec3::NEG_Z) < 1e-3);
    }
}

#[test]
fn a_line_and_a_box_are_filled() {
    assert_fills(births_of("shape.line.length = 6").iter().map(|birth| birth.position.x), -3.0, 3.0);

    let births = births_of("shape.box.size = [2, 4, 6]");
    assert_fills(births.iter().map(|birth| birth.position.x), -1.0, 1.0);
    assert_fills(births.iter().map(|birth| birth.position.y), -2.0, 2.0);
    assert_fills(births.iter().map(|birth| birth.position.z), -3.0, 3.0);
}

#[test]
fn speed_varies_by_its_fraction_and_a_pivot_redirects_it() {
    let births = births_of("shape.line.length = 6\nbirth.speed = 4\nbirth.speed_variation = 0.25\nbirth.pivot = -2");
    assert_fills(births.iter().map(|birth| birth.velocity.length()), 3.0, 5.0);
    for birth in births {
        let from_pivot = birth.position.as_vec3() + Vec3::Y * 2.0;
        assert!(birth.velocity.normalize().distance(from_pivot.normalize()) < 1e-4);
    }
}

#[test]
fn the_instances_pose_and_scale_apply_after_the_emitters() {
    let spawn =
        Spawn { rotation: rotation_about_y(FRAC_PI_2), scale: Some(2.0), ..Spawn::new(1, "test", [10.0, 0.0, 0.0]) };
    let emitter = "position = [1, 0, 0]
        copies = [[0, 0, 0], [0, 1, 0]]
        rotation = [0, 0, '-90deg']
        emit.burst = 1
        birth.velocity = [0, 3, 0]";
    let particles = Pair::spawning(emitter, spawn).particles_after(1);
    assert!(particles[0].position.distance(DVec3::new(10.0, 0.0, -2.0)) < 1e-4);
    assert!(particles[1].position.distance(DVec3::new(10.0, 2.0, -2.0)) < 1e-4);
    assert!(particles[0].velocity.distance(Vec3::new(0.0, 0.0, -6.0)) < 1e-3);
    assert_ne!(particles[0].source, particles[1].source);
}

#[test]
fn ground_snap_puts_a_birth_one_size_above_ground_that_is_near_enough() {
    let emitter = "emit.burst = 1\nbirth = { size = 0.25, ground_snap = true }";
    for (height, expected) in [(18.0, 0.25), (18.5, 18.5), (-1.0, -1.0)] {
        let mut pair = Pair::spawning(emitter, Spawn::new(1, "test", [0.0, height, 0.0]));
        assert_near(pair.particles_after(1)[0].position.y, expected, 1e-5);
    }
}
