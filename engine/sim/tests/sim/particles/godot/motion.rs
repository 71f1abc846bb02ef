//! How particles move, by the `process` function of Godot's shader and by its CPU nodes.
//!
//! Steps of a 60th of a second add `acceleration × time / 120` to a distance, which the slack allows for.

use emberline_proto::v1::Ground;
use glam::DVec3;

use super::{MANY, ONE, Scene, WEIGHTLESS, cpu_2d, cpu_3d, gpu_2d, gpu_3d};
use crate::harness::{assert_close, assert_fills, assert_near, coasting};

/// A particle leaves along +X at 4 m/s.
const THROWN: &str = "spread = 0.0; initial_velocity_min = 4.0";
/// A particle starts at rest, 2 m along +X.
const ASIDE: &str = "emission_shape_offset = Vector3(2, 0, 0)";

/// Returns where a particle without weight is after a second.
fn place_after_a_second(process: &str) -> DVec3 {
    gpu_3d(ONE, &format!("{WEIGHTLESS}; {process}")).first_after(60).position
}

#[test]
fn each_kind_of_node_has_its_own_default_gravity() {
    // The fall is g / 2, for 9.8 m/s², 980 px/s², and the 98 px/s² that a 2D node gives an untouched material.
    for (scene, fall) in [(gpu_3d(ONE, ""), 4.9), (cpu_3d(ONE), 4.9), (cpu_2d(ONE), 4.9), (gpu_2d(ONE, ""), 0.49)] {
        assert_close(scene.first_after(60).position, [0.0, -fall, 0.0], 0.01);
    }
}

#[test]
fn linear_acceleration_acts_along_the_velocity_times_its_curve() {
    assert_close(place_after_a_second(&format!("{THROWN}; linear_accel_min = 2.0")), [5.0, 0.0, 0.0], 0.03);
    // Over a life of 2 s the acceleration is 12 × t / 2, which adds t³.
    let curved = format!(r#"{THROWN}; linear_accel_min = 12.0; linear_accel_curve = SubResource("rise_texture")"#);
    assert_close(place_after_a_second(&curved), [5.0, 0.0, 0.0], 0.06);
}

#[test]
fn radial_acceleration_is_away_from_the_node() {
    assert_close(place_after_a_second(&format!("{ASIDE}; radial_accel_min = 2.0")), [3.0, 0.0, 0.0], 0.03);
}

#[test]
fn tangential_acceleration_is_across_gravity_in_3d_and_clockwise_in_2d() {
    // cross(+X, −Y) is −Z, and 0.2 × 1² / 2 is 0.1.
    assert_close(place_after_a_second(&format!("{ASIDE}; tangential_accel_min = 0.2")), [2.0, 0.0, -0.1], 0.01);
    // (−y, x) at +X is +Y, which is down.
    let process = format!(
        "{WEIGHTLESS}; particle_flag_disable_z = true; emission_shape_offset = Vector3(200, 0, 0)
        tangential_accel_min = 20.0"
    );
    assert_close(gpu_2d(ONE, &process).first_after(60).position, [2.0, -0.1, 0.0], 0.01);
}

#[test]
fn damping_brakes_to_rest_and_as_friction_goes_with_the_square_of_the_speed() {
    // It rests after 4² / (2 × 8) m.
    assert_close(place_after_a_second(&format!("{THROWN}; damping_min = 8.0")), [1.0, 0.0, 0.0], 0.04);
    // With k = 0.05 × 10, it goes ln(1 + k × 4 × 1) / k.
    let friction = format!("{THROWN}; damping_min = 10.0; particle_flag_damping_as_friction = true");
    assert_close(place_after_a_second(&friction), [2.197, 0.0, 0.0], 0.05);
}

#[test]
fn orbit_velocity_is_in_turns_a_second_and_in_3d_needs_a_curve() {
    let orbit = format!("{ASIDE}; orbit_velocity_min = 0.25");
    assert_close(place_after_a_second(&orbit), [2.0, 0.0, 0.0], 0.01);
    // The matrix about Y takes +X to −Z.
    let about_y = format!(r#"{orbit}; orbit_velocity_curve = SubResource("y_texture")"#);
    assert_close(place_after_a_second(&about_y), [0.0, 0.0, -2.0], 0.02);
    // In a plane it takes +X to −Y, which in 2D is up.
    assert_close(place_after_a_second(&format!("{orbit}; particle_flag_disable_z = true")), [0.0, -2.0, 0.0], 0.02);
    let in_2d = format!(
        "{ONE}; gravity = Vector2(0, 0); emission_shape = 4; emission_points = PackedVector2Array(200, 0)
        orbit_velocity_min = 0.25"
    );
    assert_close(cpu_2d(&in_2d).first_after(60).position, [0.0, 2.0, 0.0], 0.02);
}

#[test]
fn radial_velocity_is_away_from_the_pivot_and_from_a_point_goes_any_way() {
    let from_pivot = format!("{ASIDE}; radial_velocity_min = 3.0; velocity_pivot = Vector3(2, -1, 0)");
    assert_close(place_after_a_second(&from_pivot), [2.0, 3.0, 0.0], 0.01);
    assert_near(place_after_a_second("radial_velocity_min = 3.0").length(), 3.0, 0.01);
}

#[test]
fn directional_velocity_follows_its_three_curves_whatever_the_nodes_rotation() {
    let node = format!("{ONE}; transform = Transform3D(0, -1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0)");
    let process = format!(
        r#"{WEIGHTLESS}; directional_velocity_min = 3.0; directional_velocity_curve = SubResource("y_texture")"#
    );
    assert_close(gpu_3d(&node, &process).first_after(60).position, [0.0, 3.0, 0.0], 0.01);
}

#[test]
fn the_velocity_limit_caps_the_speed() {
    let limited = format!(r#"{THROWN}; velocity_limit_curve = SubResource("one_texture")"#);
    assert_close(place_after_a_second(&limited), [1.0, 0.0, 0.0], 0.01);
}

#[test]
fn a_particle_takes_its_share_of_the_emitters_velocity() {
    let mut pair = gpu_3d("", &format!("{WEIGHTLESS}; inherit_velocity_ratio = 0.5")).playing();
    pair.send(coasting(1, [0.0, 0.0, 6.0]));
    assert_close(pair.particles_after(30).last().unwrap().velocity, [0.0, 0.0, 3.0], 0.01);
}

#[test]
fn turbulence_steers_a_moving_particle_and_leaves_a_resting_one() {
    let turbulence = "turbulence_enabled = true; turbulence_noise_scale = 4.0";
    assert_close(place_after_a_second(turbulence), [0.0; 3], 0.001);
    let process = format!("{WEIGHTLESS}; {THROWN}; {turbulence}");
    let velocity = gpu_3d(ONE, &process).first_after(60).velocity;
    assert!(velocity.normalize().x < 0.99 && velocity.length() <= 4.01, "{velocity}");

    // The frequency is 4 × (4^¼ / 10^¼ − 1) = −0.819, and 0.1 in each 30th of a second is 1 − √0.9 in each 60th.
    let effect = gpu_3d(ONE, &process).effect();
    let noise = effect.file().emitters[0].motion.over_life.as_ref().unwrap().noise.as_ref().unwrap();
    assert_near(noise.wavelength, 1.221, 0.001);
    assert_near(noise.steering.0.start.unwrap().low, 0.0513, 0.0001);
}

#[test]
fn a_rigid_particle_keeps_its_bounce_and_loses_its_friction_and_a_hiding_one_goes() {
    let thrown_down = format!("{WEIGHTLESS}; direction = Vector3(3, -4, 0); spread = 0.0; initial_velocity_min = 5.0");
    let after_hit = |collision: &str| {
        let mut pair = gpu_3d(ONE, &format!("{thrown_down}; {collision}")).playing();
        pair.send(Ground { height: Some(-1.0), soft: false });
        pair.particles_after(30)
    };
    let bounced = after_hit("collision_mode = 1; collision_bounce = 0.5; collision_friction = 0.25");
    assert_close(bounced[0].velocity, [2.25, 2.0, 0.0], 0.01);
    assert_eq!(after_hit("collision_mode = 2").len(), 0);
}

#[test]
fn only_particles_with_local_coords_follow_their_node() {
    for (local_coords, expected) in [(false, 0.0), (true, 3.0)] {
        let mut pair = gpu_3d(&format!("{ONE}; local_coords = {local_coords}"), WEIGHTLESS).playing();
        pair.run(1);
        pair.send(coasting(1, [6.0, 0.0, 0.0]));
        assert_near(pair.particles_after(30)[0].position.x, expected, 0.11);
    }
}

#[test]
fn a_custom_process_shader_plays_by_the_uniforms_of_a_converted_material() {
    let resources = r#"[sub_resource type="ShaderMaterial" id="custom"]
        shader_parameter/spread = 0.0; shader_parameter/direction = Vector3(0, 1, 0)
        shader_parameter/initial_linear_velocity_min = 2.0; shader_parameter/initial_linear_velocity_max = 4.0
        shader_parameter/wobble = 3.0"#;
    let node = format!(r#"{MANY}; process_material = SubResource("custom")"#);
    let scene = Scene { resources, ..gpu_3d(&node, "") };
    assert!(scene.has_note("its process shader is not run"));
    assert_fills(scene.particles_after(1).iter().map(|particle| particle.velocity.y), 2.0, 4.0);
}

#[test]
fn a_property_that_is_not_known_gets_a_note() {
    assert!(gpu_3d(ONE, "wobble_min = 2.0").has_note(r#""process_material/wobble_min" is ignored"#));
}
