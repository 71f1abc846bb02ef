//! The modules of size, rotation, colour, texture sheets and lights.

use std::collections::BTreeSet;

use emberline_effects::format::Color;

use super::prefab::{System, assert_color, between, color, constant, gradient, import_with, line, play, width};
use crate::harness::{assert_close, assert_near};

#[test]
fn size_over_lifetime_multiplies_the_start_size_on_each_axis() {
    let start = format!("size3D: 1; startSize: {}; startSizeY: {}", constant(2.0), constant(4.0));
    let growth = format!("separateAxes: 1; curve: {}; y: {}", line(0.0, 1.0), line(1.0, 0.5));
    let scale = System::new().module("Initial", &start).module("Size", &growth).particle_at(1.0).sample.scale;
    // Halfway, the quad is 2 × 0.5 wide and 4 × 0.75 high.
    assert_close(scale.with_z(0.0), [0.5, 1.5, 0.0], 0.02);
}

#[test]
fn a_billboard_turns_clockwise_by_its_start_rotation_and_the_area_under_its_angular_velocity() {
    let system = System::new().module("Initial", &format!("startRotation: {}", constant(0.25)));
    let angle = |curve: String| {
        system.clone().module("Rotation", &format!("curve: {curve}")).particle_at(1.0).sample.rotation.z
    };
    assert_near(angle(constant(1.0)), -1.25, 0.02);
    // A rate that rises from 0 to 2 over 2 s has turned 0.5 after one.
    assert_near(angle(line(0.0, 2.0)), -0.75, 0.02);
}

#[test]
fn flip_rotation_reverses_its_share_of_the_particles() {
    let reversed = |share: f64| {
        let system = System::new().burst(100).module("Initial", &format!("randomizeRotationDirection: {share}"));
        let particles = system.module("Rotation", &format!("curve: {}", constant(1.0))).particles_at(0.2);
        particles.iter().filter(|particle| particle.sample.rotation.z > 0.0).count() as f64
    };
    assert_near(reversed(0.0), 0.0, 0.0);
    assert_near(reversed(0.5), 50.0, 15.0);
    assert_near(reversed(1.0), 100.0, 0.0);
}

#[test]
fn colour_over_lifetime_multiplies_the_start_colour() {
    let system = System::new().module("Initial", &format!("startColor: {{maxColor: {}}}", color([1.0, 0.5, 0.0, 0.8])));
    let fading = system.module("Color", &format!("gradient: {}", gradient([1.0; 4], [0.0; 4])));
    assert_color(&fading.particle_at(1.0), [0.5, 0.25, 0.0, 0.4]);
}

#[test]
fn size_colour_and_rotation_by_speed_each_read_their_own_range() {
    let system = System::new()
        .speed(3.0)
        .module("SizeBySpeed", &format!("curve: {}; range: {{x: 2, y: 4}}", line(1.0, 3.0)))
        .module("ColorBySpeed", &format!("gradient: {}; range: {{x: 0, y: 12}}", gradient([1.0; 4], [0.0; 4])))
        .module("RotationBySpeed", &format!("curve: {}; range: {{x: 0, y: 4}}", line(0.0, 2.0)));
    // A speed of 3 is a half, a quarter and three quarters of the way through the three ranges.
    let particle = system.particle_at(1.0);
    assert_near(width(&particle), 2.0, 0.01);
    assert_color(&particle, [0.75; 4]);
    assert_near(particle.sample.rotation.z, -1.5, 0.03);
}

/// Returns a system with a sheet of 4 by 2 tiles.
fn sheet(pairs: &str) -> System {
    System::new().module("UV", &format!("tilesX: 4; tilesY: 2; frameOverTime: {}; {pairs}", line(0.0, 0.9999)))
}

/// Returns the cells that the particle shows after 0.1, 0.6, 1.1 and 1.9 of its 2 seconds.
fn cells(system: &System) -> [u32; 4] {
    let mut pair = system.play();
    [6, 30, 30, 48].map(|ticks| pair.particles_after(ticks)[0].sample.head_cell % 8)
}

#[test]
fn a_sheet_plays_its_frames_over_the_lifetime_for_its_cycles_from_its_start_frame() {
    assert_eq!(cells(&sheet("")), [0, 2, 4, 7]);
    assert_eq!(cells(&sheet("cycles: 2")), [0, 4, 0, 7]);
    assert_eq!(cells(&sheet(&format!("startFrame: {}", constant(0.375)))), [3, 5, 7, 2]);
    // A curve from the last frame down to the first, twice.
    assert_eq!(cells(&sheet(&format!("cycles: 2; frameOverTime: {}", line(0.9999, 0.0)))), [7, 3, 7, 0]);
}

#[test]
fn a_single_row_plays_alone_by_the_lifetime_or_at_a_frame_rate() {
    let second_row = "animationType: 1; rowMode: 0; rowIndex: 1";
    assert_eq!(cells(&sheet(second_row)), [4, 5, 6, 7]);
    // At 5 a second those times are in the frames 0, 3, 5 and 9, of which a row has 4.
    assert_eq!(cells(&sheet(&format!("{second_row}; timeMode: 2; fps: 5.2"))), [4, 7, 5, 5]);
}

#[test]
fn a_random_row_or_frame_differs_between_particles() {
    let shown = |system: System| -> Vec<u32> {
        let cells: BTreeSet<_> =
            system.burst(100).particles_at(0.6).iter().map(|particle| particle.sample.head_cell).collect();
        cells.into_iter().collect()
    };
    assert_eq!(shown(sheet("animationType: 1; rowMode: 1")), [1, 5]);
    assert_eq!(shown(sheet(&format!("frameOverTime: {}", between(0.0, 0.499)))), [0, 1, 2, 3]);
}

#[test]
fn lights_multiply_their_prefabs_range_and_intensity_even_on_particles_that_are_not_drawn() {
    let lamp =
        "--- !u!108 &99\nLight:\n  m_Type: 2\n  m_Color: {r: 1, g: 0, b: 0, a: 1}\n  m_Intensity: 2\n  m_Range: 5\n";
    let module =
        format!("light: {{fileID: 99}}; ratio: 0.5; rangeCurve: {}; intensityCurve: {}", constant(2.0), constant(4.0));
    let system = System::new().module("Initial", &format!("startSize: {}", constant(3.0))).module("Lights", &module);
    let effect = import_with(&[system.renderer("m_RenderMode: 5")], lamp, "");

    let light = &effect.file().lights[0];
    // The size affects the range, so that is 5 × 2 × 3.
    assert_eq!(light.range.bounds(), [30.0; 2]);
    assert_eq!(light.strength.bounds(), [8.0; 2]);
    assert_eq!(light.color.0[0].value, Color([1.0, 0.0, 0.0]));
    assert!(light.share == 0.5 && light.takes_color);
    assert_near(play(effect).particles_after(1)[0].sample.scale.y, 0.0, 0.0);
}
