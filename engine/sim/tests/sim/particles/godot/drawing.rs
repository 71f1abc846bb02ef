//! The sizes, angles, frames and trails of particles.

use emberline_effects::format::{Facing, Order};
use glam::Mat3;

use super::{MANY, ONE, Scene, WEIGHTLESS, cpu_2d, cpu_3d, gpu_2d, gpu_3d};
use crate::harness::{assert_close, assert_fills, assert_near};

const PARTICLE_BILLBOARD: &str = "billboard_mode = 3; billboard_keep_scale = true";

fn billboard<'a>(node: &'a str, process: &'a str) -> Scene<'a> {
    Scene { material: PARTICLE_BILLBOARD, ..gpu_3d(node, process) }
}

fn degrees_after_a_second(scene: Scene<'_>) -> f32 {
    scene.first_after(60).sample.rotation.z.to_degrees()
}

/// Returns the directions of the first particle's own axes after a second.
fn axes_after_a_second(scene: Scene<'_>) -> Mat3 {
    let axes = scene.first_after(60).contour.unwrap().axes.unwrap();
    Mat3::from_cols(axes.x_axis.normalize(), axes.y_axis.normalize(), axes.z_axis.normalize())
}

#[test]
fn a_size_is_a_random_scale_times_a_bezier_curve() {
    // At a quarter of the life, level slopes give 3 × 0.25² − 2 × 0.25³ = 0.15625. The quad's half is 0.5 m.
    let process = r#"scale_min = 2.0; scale_max = 4.0; scale_curve = SubResource("smooth_texture")"#;
    let sizes = gpu_3d(MANY, process).particles_after(15);
    let scales = sizes.iter().map(|particle| (particle.sample.scale.x / (0.5 * 0.15625) * 10.0).round());
    assert_fills(scales, 20.0, 40.0);
}

#[test]
fn each_axis_may_have_a_curve_of_its_own() {
    let node = format!(r#"{ONE}; scale_amount_min = 4.0; split_scale = true; scale_curve_y = SubResource("rise")"#);
    let split = cpu_3d(&node).first_after(60).sample.scale;
    assert_close([split.x, split.y, 0.0].map(f64::from), [2.0, 1.0, 0.0], 0.01);
    let upright = gpu_3d(ONE, r#"scale_curve = SubResource("y_texture")"#).first_after(60).sample.scale;
    assert_close([upright.x, upright.y, 0.0].map(f64::from), [0.0, 0.5, 0.0], 0.01);
}

#[test]
fn a_billboard_that_does_not_keep_the_scale_has_its_meshs_size() {
    let scene = Scene { material: "billboard_mode = 1", ..gpu_3d(ONE, "scale_min = 4.0") };
    assert_near(scene.first_after(1).sample.scale.x, 0.5, 0.001);
}

#[test]
fn scale_over_velocity_divides_the_speed_by_the_width_of_its_range() {
    // The curve is read at 2 / (10 − 2).
    let process = format!(
        r#"{WEIGHTLESS}; initial_velocity_min = 2.0; scale_over_velocity_min = 2.0; scale_over_velocity_max = 10.0
        scale_over_velocity_curve = SubResource("rise_texture")"#
    );
    assert_near(gpu_3d(ONE, &process).first_after(10).sample.scale.x, 0.5 * 0.25, 0.002);
}

#[test]
fn a_2d_particle_without_a_texture_is_one_pixel_and_a_speck_gets_a_note() {
    let node = format!("{ONE}; scale_amount_min = 6.0");
    assert_near(cpu_2d(&node).first_after(1).sample.scale.x, 0.03, 0.0001);
    assert!(!cpu_2d(&node).has_note("--pixels-per-metre"));
    assert!(cpu_2d("scale_amount_max = 0.5").has_note("--pixels-per-metre"));
    assert!(!gpu_3d("", "scale_max = 0.001").has_note("--pixels-per-metre"));
}

#[test]
fn an_angle_is_clockwise_on_a_billboard_and_anticlockwise_in_2d() {
    // The particle's X is (cos, −sin), and in 2D +Y is down.
    let turning = "angle_min = 10.0; angular_velocity_min = 30.0";
    assert_near(degrees_after_a_second(billboard(ONE, turning)), -40.0, 0.1);
    assert_near(degrees_after_a_second(gpu_2d(ONE, turning)), 40.0, 0.1);
}

#[test]
fn the_curves_multiply_the_angle_and_all_that_has_been_turned_so_far() {
    // Halfway through the life it is 20 × 0.5 + 1 s × 100 × 0.5. Adding the speed up would give 25 for the second part.
    let process = r#"angle_min = 20.0; angle_curve = SubResource("rise_texture")
        angular_velocity_min = 100.0; angular_velocity_curve = SubResource("rise_texture")"#;
    assert_near(degrees_after_a_second(billboard(ONE, process)), -60.0, 0.3);
}

#[test]
fn a_plain_quad_keeps_the_nodes_axes_unless_a_flag_turns_it() {
    // The node has its X along +Y.
    let node = format!("{ONE}; transform = Transform3D(0, -1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0)");
    let x_axis = |process: &str| axes_after_a_second(gpu_3d(&node, &format!("angle_min = 90.0; {process}"))).x_axis;
    assert_close(x_axis(""), [0.0, 1.0, 0.0], 0.001);
    // These replace the axes by (cos, 0, −sin), and by (cos, −sin, 0).
    assert_close(x_axis("particle_flag_rotate_y = true"), [0.0, 0.0, -1.0], 0.001);
    assert_close(x_axis("particle_flag_disable_z = true"), [0.0, -1.0, 0.0], 0.001);
}

#[test]
fn aligning_y_leads_with_the_top_in_3d_and_with_the_bottom_in_2d() {
    let aligned = format!("{WEIGHTLESS}; particle_flag_align_y = true; spread = 0.0; initial_velocity_min = 50.0");
    assert_close(axes_after_a_second(gpu_3d(ONE, &aligned)).y_axis, [1.0, 0.0, 0.0], 0.001);
    let in_2d = axes_after_a_second(gpu_2d(ONE, &format!("{aligned}; particle_flag_disable_z = true")));
    assert_close(in_2d.y_axis, [-1.0, 0.0, 0.0], 0.001);
    assert_close(in_2d.z_axis, [0.0, 0.0, 1.0], 0.001);
}

#[test]
fn the_transform_alignment_and_the_draw_order_choose_the_head_and_the_order() {
    let draw = |node: &str| gpu_3d(node, "").effect().file().emitters[0].draw.clone();
    let heads = [0, 1, 2, 3].map(|mode| draw(&format!("transform_align = {mode}")).head);
    assert_eq!(heads, [Facing::Fixed, Facing::Camera, Facing::Velocity, Facing::Travel]);
    let orders = [1, 2, 3].map(|mode| draw(&format!("draw_order = {mode}")).order);
    assert_eq!(orders, [Some(Order::OldestFirst), Some(Order::NewestFirst), None]);
}

#[test]
fn the_frame_is_the_offset_plus_the_speed_times_the_life_fraction() {
    let frame = |loops: bool, process: &str| {
        let material = format!(
            "{PARTICLE_BILLBOARD}; particles_anim_h_frames = 4; particles_anim_v_frames = 4; particles_anim_loop = {loops}"
        );
        Scene { material: &material, ..gpu_3d(ONE, process) }.first_after(66).sample.head_cell
    };
    // At 0.55 of the life, 16 × (0.25 + 0.55 × 0.5) is 8.4, and 16 × (0.25 + 0.55 × 2) is 21.6.
    assert_eq!(frame(false, "anim_offset_min = 0.25; anim_speed_min = 0.5"), 8);
    assert_eq!(frame(false, "anim_offset_min = 0.25; anim_speed_min = 2.0"), 15);
    assert_eq!(frame(true, "anim_offset_min = 0.25; anim_speed_min = 2.0"), 5);
    // 16 × −0.55 is −8.8, which is frame 7 of the lap before.
    assert_eq!(frame(true, "anim_speed_min = -1.0; anim_speed_max = -1.0"), 7);
    // The speed's curve multiplies, as 16 × 0.55 × 0.55, and the offset's is added, as 16 × 0.55.
    assert_eq!(frame(false, r#"anim_speed_min = 1.0; anim_speed_curve = SubResource("rise_texture")"#), 4);
    assert_eq!(frame(false, r#"anim_offset_curve = SubResource("rise_texture")"#), 8);
}

#[test]
fn a_trail_reaches_back_its_lifetime_with_the_size_that_the_particle_had_there() {
    let resources = r#"[sub_resource type="StandardMaterial3D" id="bending"]; use_particle_trails = true
        [sub_resource type="RibbonTrailMesh" id="ribbon"]; material = SubResource("bending"); size = 0.4"#;
    let node = format!(r#"{ONE}; trail_enabled = true; trail_lifetime = 0.5; draw_pass_1 = SubResource("ribbon")"#);
    let process =
        format!(r#"{WEIGHTLESS}; spread = 0.0; initial_velocity_min = 2.0; scale_curve = SubResource("rise_texture")"#);
    let points = Scene { resources, ..gpu_3d(&node, &process) }.particles_after(60);
    // Points are a 30th of a second apart, which is 0.067 m.
    assert_near(points[0].position.x, 1.0, 0.07);
    assert_near(points.last().unwrap().position.x, 2.0, 0.07);
    for point in points {
        // The particle was at x after x / 4 of its life.
        assert_near(point.sample.scale.x, 0.2 * point.position.x / 4.0, 0.003);
    }
}

#[test]
fn a_2d_trail_has_the_top_of_its_texture_at_its_newest_end() {
    // The texture is 64 pixels a side. A strip reads from its oldest end, so its window starts at the bottom.
    let resources = r#"[sub_resource type="Gradient" id="gradient"]
        [sub_resource type="GradientTexture2D" id="picture"]; gradient = SubResource("gradient")"#;
    let node = format!(r#"{ONE}; trail_enabled = true; texture = SubResource("picture")"#);
    let points = Scene { resources, ..gpu_2d(&node, "") }.particles_after(60);
    assert_eq!(points[0].contour.unwrap().window.to_array(), [0.0, 1.0, 1.0, -1.0]);
    assert_near(points[0].sample.scale.x, 0.32, 0.001);
    // The oldest point stays where the particle was 0.3 s ago, which is 0.98 × 0.7² / 2 m down.
    assert_near(points[0].position.y, -0.24, 0.03);
}

#[test]
fn each_draw_pass_is_an_emitter_with_a_note() {
    let scene = gpu_3d(r#"draw_passes = 2; draw_pass_2 = SubResource("quad")"#, "");
    assert_eq!(scene.effect().file().emitters.len(), 2);
    assert!(scene.has_note("each draw pass has particles of its own"));
}

#[test]
fn a_mirrored_2d_node_with_local_coords_mirrors_its_particles_and_their_angles() {
    let node = format!("{ONE}; local_coords = true; scale = Vector2(-1, 1); angle_min = 30.0");
    assert_near(degrees_after_a_second(cpu_2d(&node)), -30.0, 0.1);
    let effect = cpu_2d(&node).effect();
    assert_eq!(effect.file().emitters[0].draw.flip, [1.0, 0.0, 0.0]);
}
