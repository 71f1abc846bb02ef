//! The channels that a viewer draws from.

use emberline_proto::v1::Spawn;
use glam::{Vec3, Vec4};

use crate::harness::{Pair, TICK_SECONDS, assert_near, emitter_library, set_parameter, spawn};

#[test]
fn size_colour_and_alpha_follow_their_curves_and_opacity_scales_alpha_only() {
    let mut pair = Pair::playing(
        "emit.burst = 1
        birth = { size = 0.2, shade = 0.8, alpha = 0.5 }
        [emitter.draw]
        size = [[0, 1, 'in'], [0.5, 3], [1, 0]]
        aspect = 2
        color = ['#000', '#f00', '#00f']
        alpha = [1, 0]",
    );
    pair.send(set_parameter("opacity", 0.5));
    // This is a quarter of the way through its life.
    let sample = pair.particles_after(16)[0].sample;
    assert!(sample.scale.distance(Vec3::new(0.3, 0.6, 0.3)) < 1e-5, "{sample:?}");
    assert!(sample.color.distance(Vec4::new(0.4, 0.0, 0.0, 0.75 * 0.5 * 0.5)) < 1e-5, "{sample:?}");
}

#[test]
fn a_head_turns_by_spin_times_age_and_a_negative_spin_is_reversed_for_half() {
    let particles = Pair::playing("emit.burst = 1\nbirth = { angle = 1, spin = 3 }").particles_after(31);
    assert_near(particles[0].sample.rotation.z, 2.5, 1e-5);

    let particles = Pair::playing("emit.burst = 1000\nbirth.spin = -2").particles_after(31);
    let count_at =
        |angle: f32| particles.iter().filter(|particle| (particle.sample.rotation.z - angle).abs() < 1e-5).count();
    assert_eq!(count_at(1.0) + count_at(-1.0), 1000);
    assert!(count_at(1.0).abs_diff(500) < 60);
}

#[test]
fn the_instances_scale_affects_size_only_when_flagged() {
    for (scale_size, size) in [(false, 0.1), (true, 0.3)] {
        let emitter = format!("emit.burst = 1\ndraw.scale_size = {scale_size}");
        let mut pair = Pair::spawning(&emitter, Spawn { scale: Some(3.0), ..spawn(1) });
        assert_near(pair.particles_after(1)[0].sample.scale.x, size, 1e-6);
    }
}

#[test]
fn a_tail_reaches_back_along_the_velocity_for_its_time_or_the_particles_age() {
    for (cap_by_age, early_seconds) in [(false, 0.2), (true, 3.0 * TICK_SECONDS)] {
        let mut pair = Pair::playing(&format!(
            "emit.burst = 1
            birth.velocity = [5, 0, 0]
            draw.tail = {{ time = 0.2, cap_by_age = {cap_by_age} }}"
        ));
        assert_near(pair.particles_after(4)[0].tail.x, -5.0 * early_seconds, 1e-5);
        assert_near(pair.particles_after(30)[0].tail.x, -1.0, 1e-5);
    }
}

#[test]
fn head_and_tail_play_their_own_cells_from_the_births() {
    let mut pair = Pair::playing(
        "emit.burst = 1
        birth.cell = 10
        [emitter.draw]
        grid = [5, 5]
        flipbook = [{ cells = [0, 3] }]
        tail = { time = 1, flipbook = [{ cells = [9, 6] }] }",
    );
    let sample = pair.particles_after(20)[0].sample;
    assert_eq!(sample.head_cell, 11);
    assert_eq!(sample.tail_cell, 18);
}

#[test]
fn speed_drives_size_colour_and_alpha_between_its_two_points() {
    let mut pair = Pair::playing(
        "emit.burst = 1
        birth.life = 9
        motion.gravity = 6
        draw.by_speed = { speeds = [2, 6], size = [1, 3], color = ['#f00', '#00f'], alpha = [0, 1] }",
    );
    // After half a second it falls at 3 m/s, which is a quarter of the way.
    let sample = pair.particles_after(31)[0].sample;
    assert!((sample.scale.x - 0.15).abs() < 1e-4);
    assert!(sample.color.distance(Vec4::new(0.75, 0.0, 0.25, 0.25)) < 1e-4);
    assert_near(pair.particles_after(120)[0].sample.scale.x, 0.3, 1e-5);
}

#[test]
fn the_default_tolerance_is_eight_millimetres_and_tighter_under_five_centimetres() {
    for (size, tolerance) in [(0.5, 0.008), (0.05, 0.008), (0.025, 0.004), (0.001, 0.002)] {
        let mut pair = Pair::playing(&format!("emit.burst = 1\nbirth.size = {size}"));
        assert_near(pair.particles_after(1)[0].tolerance, tolerance, 1e-7);
    }
}

#[test]
fn an_effect_that_cannot_meet_its_tolerance_is_refused_by_name() {
    let library = emitter_library("emit.burst = 1\nbirth = { life = 3600, size = 100, spin = [-100, 100] }");
    let error = emberline_sim::check(library.get("test").unwrap()).unwrap_err().to_string();
    assert!(error.starts_with("emitter 0: birth.spin"), "{error}");
}
