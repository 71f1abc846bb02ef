//! Where particles are born and which way they leave, by `calculate_initial_position` and the spread of Godot's shader.

use glam::{DVec3, Vec3};

use super::{MANY, ONE, Scene, WEIGHTLESS, cpu_2d, cpu_3d, gpu_2d, gpu_3d};
use crate::harness::{assert_close, assert_fills, assert_near};

fn places(scene: Scene<'_>) -> Vec<DVec3> {
    scene.particles_after(1).iter().map(|particle| particle.position).collect()
}

fn places_of_process(process: &str) -> Vec<DVec3> {
    places(gpu_3d(MANY, &format!("{WEIGHTLESS}; {process}")))
}

fn velocities(scene: Scene<'_>) -> Vec<Vec3> {
    scene.particles_after(1).iter().map(|particle| particle.velocity).collect()
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

#[test]
fn a_sphere_has_each_distance_equally_often_and_its_surface_only_the_radius() {
    // The place is mix(0, surface, random), so the mean distance is half the radius, and not three quarters.
    let inside = places_of_process("emission_shape = 1; emission_sphere_radius = 2.0");
    assert_near(mean(inside.iter().map(|place| place.length())), 1.0, 0.1);
    let surface = places_of_process("emission_shape = 2; emission_sphere_radius = 2.0");
    assert_fills(surface.iter().map(|place| place.length()), 2.0, 2.0);
}

#[test]
fn a_box_reaches_its_extents_times_the_shapes_scale_from_the_shapes_offset() {
    let places = places_of_process(
        "emission_shape = 3; emission_box_extents = Vector3(1, 2, 3)
        emission_shape_scale = Vector3(2, 1, 1); emission_shape_offset = Vector3(0, 10, 0)",
    );
    assert_fills(places.iter().map(|place| place.x), -2.0, 2.0);
    assert_fills(places.iter().map(|place| place.y), 8.0, 12.0);
    assert_fills(places.iter().map(|place| place.z), -3.0, 3.0);
}

#[test]
fn a_ring_lies_about_z_between_its_radii_and_a_cone_angle_narrows_its_top() {
    let ring = places_of_process("emission_shape = 6; emission_ring_radius = 2.0; emission_ring_inner_radius = 1.0");
    assert_fills(ring.iter().map(|place| place.truncate().length()), 1.0, 2.0);
    assert_fills(ring.iter().map(|place| place.z), -0.5, 0.5);

    // The top radius is 2 − tan(90° − 45°) × 1, so the rim is at 1.5 − y.
    let cone = places_of_process(
        "emission_shape = 6; emission_ring_radius = 2.0; emission_ring_inner_radius = 2.0
        emission_ring_axis = Vector3(0, 1, 0); emission_ring_cone_angle = 45.0",
    );
    assert_fills(cone.iter().map(|place| place.with_y(0.0).length() + place.y), 1.5, 1.5);
}

#[test]
fn a_2d_cpu_nodes_shapes_are_flat_and_in_pixels() {
    let of_shape = |shape: &str| places(cpu_2d(&format!("{MANY}; gravity = Vector2(0, 0); {shape}")));
    let disc = of_shape("emission_shape = 1; emission_sphere_radius = 200.0");
    assert_near(mean(disc.iter().map(|place| place.length())), 1.0, 0.1);
    // The radius is 200 × √(1 − random²), whose mean is 200 × π / 4.
    let surface = of_shape("emission_shape = 2; emission_sphere_radius = 200.0");
    assert_near(mean(surface.iter().map(|place| place.length())), 1.571, 0.08);
    let rectangle = of_shape("emission_shape = 3; emission_rect_extents = Vector2(100, 50)");
    assert_fills(rectangle.iter().map(|place| place.y), -0.5, 0.5);
    assert_fills([disc, surface, rectangle].concat().iter().map(|place| place.z), 0.0, 0.0);
}

#[test]
fn a_directed_point_turns_the_direction_to_its_normal() {
    // About the normal +X, Godot's tangent is Z × X = +Y, and its bitangent Y × X = −Z. So (0, 3, 4) becomes (4, 0, −3).
    let node = format!(
        "{ONE}; {WEIGHTLESS}; emission_shape = 5; emission_points = PackedVector3Array(1, 2, 3)
        emission_normals = PackedVector3Array(1, 0, 0); direction = Vector3(0, 3, 4); spread = 0.0
        initial_velocity_min = 5.0"
    );
    assert_close(cpu_3d(&node).first_after(60).position, [5.0, 2.0, 0.0], 0.01);

    // In 2D the direction's X goes along the normal (0, 1), and its Y along (1, 0). So (3, 4) becomes (4, 3), downwards.
    let node = format!(
        "{ONE}; gravity = Vector2(0, 0); emission_shape = 5; emission_points = PackedVector2Array(100, 200)
        emission_normals = PackedVector2Array(0, 1); direction = Vector2(3, 4); spread = 0.0
        initial_velocity_min = 500.0"
    );
    assert_close(cpu_2d(&node).first_after(60).position, [5.0, -5.0, 0.0], 0.01);
}

#[test]
fn a_gpu_nodes_points_are_the_floats_of_its_texture() {
    // The floats are 1, 2 and 3, and then a texel of padding.
    let resources = r#"[sub_resource type="Image" id="image"]
        data = {"data": PackedByteArray(0,0,128,63, 0,0,0,64, 0,0,64,64, 0,0,0,0, 0,0,0,0, 0,0,0,0), "format": "RGBFloat"}
        [sub_resource type="ImageTexture" id="points"]; image = SubResource("image")"#;
    let process = format!(
        r#"{WEIGHTLESS}; emission_shape = 4; emission_point_texture = SubResource("points"); emission_point_count = 1"#
    );
    for place in places(Scene { resources, ..gpu_3d(MANY, &process) }) {
        assert_close(place, [1.0, 2.0, 3.0], 0.001);
    }
}

#[test]
fn by_default_directions_swing_45_degrees_about_x_and_flatness_presses_them_level() {
    let process = format!("{WEIGHTLESS}; initial_velocity_min = 1.0; initial_velocity_max = 3.0");
    let round = velocities(gpu_3d(MANY, &process));
    assert_fills(round.iter().map(|velocity| velocity.length()), 1.0, 3.0);
    assert_fills(round.iter().map(|velocity| velocity.z.atan2(velocity.x).to_degrees()), -45.0, 45.0);
    // A tilt of 45° is (0, sin, √cos), normalised: 0.7071 / √(0.5 + 0.7071) = 0.6436.
    assert_fills(round.iter().map(|velocity| velocity.normalize().y), -0.6436, 0.6436);

    let flat = velocities(gpu_3d(MANY, &format!("{process}; flatness = 1.0")));
    assert_fills(flat.iter().map(|velocity| velocity.y), 0.0, 0.0);
}

#[test]
fn in_2d_directions_are_a_fan_and_negative_y_is_up() {
    let process = format!(
        "{WEIGHTLESS}; particle_flag_disable_z = true; direction = Vector3(0, -1, 0); spread = 30.0
        initial_velocity_min = 200.0"
    );
    let fan = velocities(gpu_2d(MANY, &process));
    assert_fills(fan.iter().map(|velocity| velocity.y.atan2(velocity.x).to_degrees()), 60.0, 120.0);
    assert_fills(fan.iter().map(|velocity| velocity.truncate().length()), 2.0, 2.0);
}

#[test]
fn a_nodes_transform_acts_on_births_and_with_local_coords_on_gravity_and_size_too() {
    // The node is at (0, 0, 5), is twice as large, and has its X along +Y and its Y along −X.
    let node = format!("{ONE}; transform = Transform3D(0, -2, 0, 2, 0, 0, 0, 0, 2, 0, 0, 5)");
    let process = "spread = 0.0; initial_velocity_min = 3.0; gravity = Vector3(0, -2, 0)";
    let global = gpu_3d(&node, process).first_after(60);
    assert_close(global.position, [0.0, 6.0 - 1.0, 5.0], 0.01);
    assert_near(global.sample.scale.x, 0.5, 0.001);

    let local = gpu_3d(&format!("{node}; local_coords = true"), process).first_after(60);
    assert_close(local.position, [2.0, 6.0, 5.0], 0.01);
    assert_near(local.sample.scale.x, 1.0, 0.001);
}

#[test]
fn a_2d_nodes_rotation_is_clockwise_and_a_negative_scale_mirrors_it() {
    let node = format!("{ONE}; gravity = Vector2(0, 0); spread = 0.0; initial_velocity_min = 100.0");
    let place = |more: &str| cpu_2d(&format!("{node}; {more}")).first_after(60).position;
    for space in ["local_coords = false", "local_coords = true"] {
        assert_close(
            place(&format!("{space}; rotation = 1.5707964; position = Vector2(0, 50)")),
            [0.0, -1.5, 0.0],
            0.01,
        );
        assert_close(place(&format!("{space}; scale = Vector2(-2, 2)")), [-2.0, 0.0, 0.0], 0.01);
    }
}
