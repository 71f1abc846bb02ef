//! Imported effects move as they do in their own tools, by what `inspect` prints.

use std::collections::BTreeMap;

use serde_json::Value;

use super::fixture::{assert_near, folder_of_samples};
use super::samples::{effekseer, libgdx, libgdx_section, pex, plist};

/// What `inspect` prints for a file that is put among the samples. `flags` are more words for the command.
fn inspect(file_name: &str, content: &str, flags: &str) -> Vec<Value> {
    let folder = folder_of_samples();
    folder.write(&format!("fx/{file_name}"), content);
    folder.run_line(&format!("inspect fx/{file_name} {flags}")).json_lines()
}

#[derive(Debug)]
struct Particle {
    position: Vec<f64>,
    scale: Vec<f64>,
    color: Vec<f64>,
}

/// The particles of one node at a frame, oldest first.
fn particles_of(file_name: &str, content: &str, node: &str, frame: u32) -> Vec<Particle> {
    let numbers = |list: &Value| list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect();
    let lines = inspect(file_name, content, &format!("--frames {frame}"));
    let of_node = lines.iter().filter(|line| line["node"] == node);
    of_node
        .map(|line| Particle {
            position: numbers(&line["position"]),
            scale: numbers(&line["scale"]),
            color: numbers(&line["color"]),
        })
        .collect()
}

#[test]
fn the_2d_formats_move_in_a_plane_at_100_pixels_a_metre_and_starlings_y_points_down() {
    let particles = particles_of("x.p", &libgdx(), "0", 32);
    assert_eq!(particles.len(), 6);
    assert_near(&particles[0].position, &[0.0, 1.07, 0.0], 0.04);
    assert_near(&particles[0].scale, &[0.25, 0.125, 0.25], 0.04);
    assert_near(&particles[0].color, &[1.0, 0.5, 0.0, 1.0], 0.04);

    // The first particle is born at 0.1 s, so at frame 65 it is a second old.
    let oldest = |file_name: &str, content: String| particles_of(file_name, &content, "0", 65).remove(0);
    let blown_sideways = oldest("x.plist", plist("gravityx=200"));
    assert_near(&blown_sideways.position, &[1.0, 2.0, 0.0], 0.06);
    assert_near(&blown_sideways.scale, &[0.25], 0.06);
    assert_near(&oldest("x.plist", plist("gravityx=200 yCoordFlipped=-1")).position, &[-1.0, -2.0, 0.0], 0.06);
    assert_near(&oldest("x.plist", plist("radialAcceleration=-200")).position, &[0.0, 1.0, 0.0], 0.1);
    assert_near(&oldest("x.pex", pex("")).position, &[0.0, -2.0, 0.0], 0.06);

    let orbit = "emitterType=1 angle=0 maxRadius=300 minRadius=100 rotatePerSecond=90";
    assert_near(&oldest("x.plist", plist(orbit)).position, &[0.0, -2.0, 0.0], 0.08);
    assert_near(&oldest("x.pex", pex(orbit)).position, &[0.0, 2.0, 0.0], 0.08);
}

/// A libGDX effect of 30 particles at once, with `sections` in place of those of the same titles.
fn libgdx_burst(sections: &[&str]) -> String {
    let mut text = libgdx().replace("min: 0\nmax: 100", "min: 30\nmax: 30").replace("1000.0", "10.0");
    for section in sections {
        let title = section.lines().next().unwrap();
        if let Some(start) = text.find(title) {
            let length = text[start..].find("\n- ").unwrap() + 1;
            text.replace_range(start..start + length, "");
        }
        text = text.replace("- Options -", &format!("{section}- Options -"));
    }
    text
}

/// Asserts where a burst from the edge of a circle of radius 1 m is after half a second, if it has one more section.
#[track_caller]
fn assert_forms_ring(section: &str, centre_height: f64, radius: f64) {
    let effect = libgdx_burst(&[
        "- Spawn Shape -\nshape: ellipse\nedges: true\nside: both\n",
        &libgdx_section("Spawn Width", [200; 2], &[1.0]),
        &libgdx_section("Spawn Height", [200; 2], &[1.0]),
        section,
    ]);
    let lines = inspect("x.p", &effect, "--frames 30");
    assert_eq!(lines.len(), 30);
    for line in &lines {
        let x = line["position"][0].as_f64().unwrap();
        let y = line["position"][1].as_f64().unwrap();
        assert!((x.hypot(y - centre_height) - radius).abs() < 0.05, "{line}");
    }
}

#[test]
fn libgdx_sends_particles_outwards_from_an_ellipses_edge_unless_their_angle_varies() {
    // They start 1 m out, and go at 2 m/s for half a second.
    assert_forms_ring(&libgdx_section("Angle", [90; 2], &[1.0]), 0.0, 2.0);
    assert_forms_ring(&libgdx_section("Angle", [90; 2], &[1.0, 1.0]), 1.0, 1.0);
    // Gravity is a speed, downwards for all of them: a steady 3 m/s, or one that reaches 8 m/s after their 2 s.
    assert_forms_ring(&libgdx_section("Gravity", [-300; 2], &[1.0]), -1.5, 2.0);
    assert_forms_ring(&libgdx_section("Gravity", [-800; 2], &[0.0, 1.0]), -0.53, 2.0);
}

/// The number of particles at a frame in each of twelve plays of a libGDX effect, leaving out plays that have none.
fn particle_counts(effect: &str, frame: u32) -> Vec<u32> {
    let mut counts_by_seed = BTreeMap::new();
    for line in inspect("x.p", effect, &format!("--frames {frame} --seeds 12")) {
        *counts_by_seed.entry(line["seed"].as_u64().unwrap()).or_insert(0) += 1;
    }
    counts_by_seed.into_values().collect()
}

#[test]
fn libgdx_draws_one_life_for_each_run_unless_lives_are_independent() {
    let life = libgdx_section("Life", [100, 900], &[1.0]);
    // Halfway through the range, some plays have all their particles and the others have none.
    let shared = particle_counts(&libgdx_burst(&[&life]), 30);
    assert!((1..12).contains(&shared.len()), "{shared:?}");
    assert!(shared.iter().all(|&count| count == 30), "{shared:?}");

    let independent = particle_counts(&libgdx_burst(&[&format!("{life}independent: true\n")]), 30);
    assert_eq!(independent.len(), 12, "{independent:?}");
    assert!(independent.iter().all(|&count| count < 30), "{independent:?}");

    // At 10 a second, the count at the end of a run of 1 s tells its life. One life for all runs would repeat each count.
    let endless = libgdx().replace(&libgdx_section("Life", [2000; 2], &[1.0]), &life);
    let endless = endless.replace("continuous: false", "continuous: true");
    assert_ne!(particle_counts(&endless, 117), particle_counts(&endless, 177));
}

#[test]
fn effekseers_children_follow_their_parent_through_easing_and_curves() {
    let rings = particles_of("x.efkproj", &effekseer(), "0/1", 10);
    assert_eq!(rings.len(), 4);
    let ring = &rings[0];
    assert!(ring.scale[0] > 1.37 && ring.scale[0] < 1.76, "{ring:?}");
    assert_near(&ring.position, &[0.0, 1.0, 0.0], 0.01);

    let track = &particles_of("x.efkproj", &effekseer(), "0/2", 10)[0];
    assert!(track.position[0] > 0.7 && track.position[0] < 1.55, "{track:?}");

    let left_behind =
        effekseer().replace("<MaxGeneration>", "<LocationEffectType>1</LocationEffectType><MaxGeneration>");
    assert_near(&particles_of("x.efkproj", &left_behind, "0/1", 10)[0].position, &[0.0; 3], 0.01);
}
