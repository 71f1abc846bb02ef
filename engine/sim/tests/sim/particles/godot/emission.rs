//! When particles are born, by the `restart_phase` of Godot's `particles.glsl`.

use super::{MANY, ONE, Scene, WEIGHTLESS, cpu_2d, gpu_3d};
use crate::harness::{assert_close, assert_fills, assert_near};

/// Returns the seconds at which the particles that are alive after some ticks were born.
fn birth_seconds(scene: Scene<'_>, ticks: usize) -> Vec<f64> {
    let particles = scene.particles_after(ticks);
    particles.iter().map(|particle| ticks as f64 / 60.0 - f64::from(particle.sample.age)).collect()
}

#[track_caller]
fn assert_births(actual: &[f64], expected: &[f64]) {
    assert_eq!(actual.len(), expected.len(), "{actual:?}");
    for (&actual, &expected) in actual.iter().zip(expected) {
        assert_near(actual, expected, 0.002);
    }
}

#[test]
fn by_default_eight_particles_restart_evenly_in_each_second() {
    // Number i restarts at i / 8. At 1.2 s the first two have restarted.
    for scene in [gpu_3d("", ""), cpu_2d("")] {
        assert_births(&birth_seconds(scene, 72), &[0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1.0, 1.125]);
    }
}

#[test]
fn explosiveness_crowds_the_births_into_the_start_of_each_cycle() {
    // i / 4 × (1 − 0.6) × 0.5 s, in the second cycle.
    let scene = gpu_3d("amount = 4; lifetime = 0.5; explosiveness = 0.6", "");
    assert_births(&birth_seconds(scene, 48), &[0.5, 0.55, 0.6, 0.65]);
}

#[test]
fn randomness_delays_each_birth_within_its_own_slot() {
    // Number i restarts at (i + 0.5 × random) / 20 of 1 s.
    let mut births = birth_seconds(gpu_3d("amount = 20; randomness = 0.5; one_shot = true", ""), 59);
    births.sort_by(f64::total_cmp);
    let delays: Vec<_> = births.iter().enumerate().map(|(index, birth)| birth * 20.0 - index as f64).collect();
    assert_eq!(delays.len(), 20);
    assert!(delays.iter().all(|delay| (-0.03..0.53).contains(delay)), "{delays:?}");
    assert!(delays.iter().any(|&delay| delay > 0.25), "{delays:?}");
}

#[test]
fn a_one_shot_that_waits_for_a_script_plays_one_cycle_when_it_is_spawned() {
    let scene = gpu_3d("emitting = false; one_shot = true; explosiveness = 1.0; lifetime = 0.25", "");
    let counts = scene.playing().counts_over(40);
    assert_eq!([counts[0], counts[12], counts[17], counts[39]], [8, 8, 0, 0]);
}

#[test]
fn the_amount_ratio_leaves_that_share_of_the_particles() {
    assert_eq!(gpu_3d(&format!("{MANY}; amount_ratio = 0.1"), "").particles_after(1).len(), 40);
}

#[test]
fn lifetime_randomness_only_shortens_a_life() {
    // A life is lifetime × (1 − 0.5 × random), so a scale that rises over it is 0.25 / life at 0.25 s.
    let process = r#"lifetime_randomness = 0.5; scale_curve = SubResource("rise_texture")"#;
    let particles = gpu_3d(MANY, process).particles_after(15);
    let lives = particles.iter().map(|particle| particle.sample.age / (2.0 * particle.sample.scale.x));
    assert_fills(lives, 0.5, 1.0);
}

#[test]
fn preprocess_starts_the_node_that_far_into_its_own_time() {
    // 10.6 s are 0.6 s into a cycle, and a tick is 2 / 60 s more. The oldest restarted at 0.75 of the cycle before.
    let process = format!("{WEIGHTLESS}; spread = 0.0; initial_velocity_min = 1.0");
    let particles = gpu_3d("amount = 4; preprocess = 10.6; speed_scale = 2.0", &process).particles_after(1);
    assert_eq!(particles.len(), 4);
    assert_near(particles[0].position.x, 0.25 + 0.6 + 2.0 / 60.0, 0.035);
}

#[test]
fn the_speed_scale_runs_the_nodes_whole_clock_faster() {
    // After 0.5 s the node's clock shows 1 s: x = 3 × 1, y = −9.8 × 1² / 2. Its 2 s of life are over after 1 s.
    let node = format!("{ONE}; speed_scale = 2.0");
    let mut pair = gpu_3d(&node, "spread = 0.0; initial_velocity_min = 3.0").playing();
    assert_close(pair.particles_after(30)[0].position, [3.0, -4.9, 0.0], 0.03);
    assert_eq!(pair.particles_after(32).len(), 0);
}

#[test]
fn absurd_numbers_still_give_a_valid_effect() {
    let keys = [
        "initial_velocity",
        "angle",
        "angular_velocity",
        "orbit_velocity",
        "radial_velocity",
        "linear_accel",
        "radial_accel",
        "tangential_accel",
        "damping",
        "hue_variation",
        "anim_speed",
        "turbulence_influence",
    ];
    for number in ["1e300", "-1e300", "0"] {
        let ranges: String = keys.iter().map(|key| format!("{key}_min = {number};")).collect();
        let vector = format!("Vector3({number}, {number}, {number})");
        let process = format!(
            "{ranges} gravity = {vector}; direction = {vector}; spread = {number}; emission_shape = 6
            emission_ring_axis = {vector}; emission_ring_radius = {number}; emission_shape_scale = {vector}
            color = Color({number}, 1, 1, {number}); turbulence_enabled = true; turbulence_noise_scale = {number}"
        );
        let node = format!("lifetime = {number}; preprocess = {number}; speed_scale = {number}; amount = {number}");
        assert_eq!(gpu_3d(&node, &process).effect().file().emitters.len(), 1, "{number}");
    }
}

#[test]
fn a_node_that_a_script_must_speed_up_or_fill_plays_with_a_note() {
    for (key, note) in [("speed_scale", "it is paused"), ("amount_ratio", "its amount_ratio is 0")] {
        let node = format!("{key} = 0.0; explosiveness = 1.0");
        assert!(gpu_3d(&node, "").has_note(note), "{key}");
        assert_eq!(gpu_3d(&node, "").particles_after(1).len(), 8, "{key}");
    }
}

#[test]
fn a_node_emits_only_while_an_animation_has_it_switched_on() {
    let resources = r#"[sub_resource type="Animation" id="clip"]; length = 2.0
        tracks/0/type = "value"; tracks/0/path = NodePath("Particles:emitting")
        tracks/0/keys = {"times": PackedFloat32Array(0, 0.25, 0.55), "values": [false, true, false]}
        [sub_resource type="AnimationLibrary" id="clips"]; _data = {"play": SubResource("clip")}"#;
    let nodes = r#"[node name="Player" type="AnimationPlayer" parent="."]
        libraries = {"": SubResource("clips")}; autoplay = "play""#;
    let scene = Scene { resources, nodes, ..gpu_3d("emitting = false", "") };
    assert_births(&birth_seconds(scene, 60), &[0.25, 0.375, 0.5]);
}
