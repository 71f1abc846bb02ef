//! The colours of particles, by `process_display_param` of Godot's shader and by its `Gradient`.

use glam::Vec4;

use super::{MANY, ONE, Scene, cpu_2d, cpu_3d, gpu_2d, gpu_3d};
use crate::harness::{assert_close, assert_fills, assert_near};

const GREY: &str = "color = Color(0.5, 0.5, 0.5, 0.5)";
const RAMP: &str = r#"color_ramp = SubResource("ramp")"#;

/// Returns a gradient with these properties as `gradient`, and a texture of it as `ramp`.
fn ramp(properties: &str) -> String {
    format!(
        r#"[sub_resource type="Gradient" id="gradient"]; {properties}
        [sub_resource type="GradientTexture1D" id="ramp"]; gradient = SubResource("gradient")"#
    )
}

/// Returns the colour halfway through a life of 2 seconds.
fn color_halfway(scene: Scene<'_>) -> Vec4 {
    scene.first_after(60).sample.color
}

#[test]
fn a_gpu_node_decodes_its_colour_and_a_3d_material_encodes_what_it_is_given() {
    // 0.5 decodes to 0.214, and encodes to 0.735. Alpha is never converted.
    let on_cpu = format!("{ONE}; {GREY}");
    let stated_as_encoded = Scene { material: "vertex_color_is_srgb = true", ..cpu_3d(&on_cpu) };
    let cases = [
        (gpu_3d(ONE, GREY), 0.5),
        (gpu_2d(ONE, GREY), 0.214),
        (cpu_3d(&on_cpu), 0.735),
        (cpu_2d(&on_cpu), 0.5),
        (stated_as_encoded, 0.5),
    ];
    for (scene, expected) in cases {
        let color = color_halfway(scene);
        assert_near(color.x, expected, 0.003);
        assert_near(color.w, 0.5, 0.001);
    }
}

#[test]
fn a_ramp_is_black_to_white_by_default_and_is_never_decoded() {
    let resources = &ramp("");
    assert_near(color_halfway(Scene { resources, ..gpu_2d(ONE, RAMP) }).x, 0.5, 0.005);
    assert_near(color_halfway(Scene { resources, ..gpu_3d(ONE, RAMP) }).x, 0.735, 0.005);
}

#[test]
fn a_gradient_mixes_by_its_mode_and_in_its_colour_space() {
    let red_at_a_quarter =
        |properties: &str| Scene { resources: &ramp(properties), ..gpu_2d(ONE, RAMP) }.first_after(30).sample.color.x;
    assert_near(red_at_a_quarter("interpolation_mode = 1"), 0.0, 0.005);
    // Catmull-Rom through 0, 0, 1, 1 is (t + 3t² − 2t³) / 2.
    assert_near(red_at_a_quarter("interpolation_mode = 2"), 0.203, 0.005);
    // A quarter of the light encodes to 0.537. A quarter of Oklab's lightness is 1/64 of the light, or 0.131.
    assert_near(red_at_a_quarter("interpolation_color_space = 1"), 0.537, 0.005);
    assert_near(red_at_a_quarter("interpolation_color_space = 2"), 0.131, 0.005);
}

#[test]
fn alpha_is_the_product_of_the_colour_the_curve_and_the_nodes_modulation() {
    let node = format!("{ONE}; modulate = Color(1, 1, 1, 0.8)");
    let process = format!(r#"{GREY}; alpha_curve = SubResource("rise_texture")"#);
    assert_near(color_halfway(gpu_2d(&node, &process)).w, 0.5 * 0.5 * 0.8, 0.002);
}

#[test]
fn each_particle_takes_a_random_colour_of_the_initial_ramp() {
    let resources = &ramp("colors = PackedColorArray(1, 0, 0, 1, 0, 0, 1, 1)");
    let particles =
        Scene { resources, ..gpu_2d(MANY, r#"color_initial_ramp = SubResource("ramp")"#) }.particles_after(1);
    assert_fills(particles.iter().map(|particle| particle.sample.color.x), 0.0, 1.0);
    for particle in particles {
        assert_near(particle.sample.color.x + particle.sample.color.z, 1.0, 0.01);
    }
}

#[test]
fn a_hue_turns_by_godots_matrix_but_on_a_cpu_node_only_with_a_curve() {
    // A quarter turn takes red to the first columns' sum: (0.299 + 0.168, 0.587 + 0.330, 0.114 − 0.497).
    let turned = "color = Color(1, 0, 0, 1); hue_variation_min = 0.25";
    assert_close(color_halfway(gpu_2d(ONE, turned)).truncate(), [0.467, 0.917, 0.0], 0.005);
    let on_cpu = format!("{ONE}; {turned}");
    assert_close(color_halfway(cpu_2d(&on_cpu)).truncate(), [1.0, 0.0, 0.0], 0.005);
    let with_curve = format!(r#"{on_cpu}; hue_variation_curve = SubResource("one")"#);
    assert_close(color_halfway(cpu_2d(&with_curve)).truncate(), [0.467, 0.917, 0.0], 0.005);
}

#[test]
fn each_particle_draws_its_own_turn_of_the_hue() {
    // Green is 0.587 × (1 − cos) + 0.330 × sin, which rises from 0 to 0.917 over a quarter turn.
    let particles = gpu_2d(MANY, "color = Color(1, 0, 0, 1); hue_variation_max = 0.25").particles_after(1);
    assert_fills(particles.iter().map(|particle| particle.sample.color.y), 0.0, 0.918);
}

#[test]
fn what_the_emission_curve_takes_past_white_becomes_emissive() {
    // The light is 1 + 1, which encodes to 1.353.
    let effect = gpu_3d(ONE, r#"emission_curve = SubResource("rise_texture")"#).effect();
    let [least, most] = effect.file().emitters[0].draw.material.emissive.bounds();
    assert_near(least, 1.0, 0.001);
    assert_near(most, 1.353, 0.001);
}
