//! The main module: timing, gravity, spaces and scaling.

use emberline_proto::v1::Spawn;
use glam::Quat;

use super::prefab::{System, UPWARDS, assert_color, constant, gradient, import, line, play, ticks, width};
use crate::harness::{assert_close, assert_near, coasting, spawn};

#[test]
fn a_particle_leaves_along_the_systems_forward_axis_from_its_place() {
    assert_close(System::new().speed(2.0).particle_at(1.0).position, [0.0, 0.0, -2.0], 0.04);

    let child = System::new()
        .speed(2.0)
        .transform(&format!("m_LocalRotation: {UPWARDS}; m_LocalPosition: {{x: 1, y: 0, z: 3}}"));
    let mut pair = play(import(&[System::new().burst(0), child]));
    assert_close(pair.particles_after(60)[0].position, [1.0, 2.0, -3.0], 0.04);
}

#[test]
fn a_system_waits_for_its_delay_and_its_particles_last_their_lifetime() {
    let counts = System::new().set(&format!("startDelay: {}", constant(0.5))).play().counts_over(180);
    assert_near(counts.iter().position(|&count| count == 1).unwrap() as f64, 30.0, 1.0);
    assert_near(counts.iter().sum::<usize>() as f64, 120.0, 1.0);
}

#[test]
fn gravity_pulls_down_the_world_in_either_space_however_the_effect_is_turned() {
    for space in [0, 1] {
        let system = System::new().set(&format!("moveWithTransform: {space}"));
        let mut pair = system.module("Initial", &format!("gravityModifier: {}", constant(0.5))).play();
        pair.send(Spawn { rotation: Some(Quat::from_rotation_z(1.0).into()), ..spawn(2) });
        // ½ × 0.5 × 9.81 × 1²
        for particle in pair.particles_after(60) {
            assert_close(particle.position, [0.0, -2.45, 0.0], 0.09);
        }
    }
}

#[test]
fn a_gravity_curve_runs_over_the_systems_duration() {
    // The modifier is t/5, so the speed after a second is 9.81/10.
    let system = System::new().module("Initial", &format!("gravityModifier: {}", line(0.0, 1.0)));
    assert_close(system.particle_at(1.0).velocity, [0.0, -0.981, 0.0], 0.05);
}

#[test]
fn twice_the_simulation_speed_shows_the_same_in_half_the_time() {
    let system = System::new().speed(3.0).module("Initial", &format!("gravityModifier: {}", constant(0.2)));
    let mut pair = system.set("simulationSpeed: 2").play();
    // After one of its own seconds it has gone 3, and fallen ½ × 0.2 × 9.81.
    assert_close(pair.particles_after(30)[0].position, [0.0, -0.981, -3.0], 0.11);
    assert_eq!(pair.particles_after(32).len(), 0);
}

#[test]
fn only_particles_in_local_space_follow_the_effect_in_every_version() {
    // Before version 5 the key is a tick box for local space, and from then on 0 is local and 1 the world.
    for (version, key, moved) in [(8, 0, 1.0), (8, 1, 0.0), (5, 1, 0.0), (4, 1, 1.0), (4, 0, 0.0)] {
        let mut pair = System::new().set(&format!("serializedVersion: {version}; moveWithTransform: {key}")).play();
        pair.run(1);
        pair.send(coasting(1, [2.0, 0.0, 0.0]));
        assert_near(pair.particles_after(30)[0].position.x, moved, 0.05);
    }
}

#[test]
fn the_scaling_mode_says_which_scale_reaches_places_and_which_sizes() {
    // The parent's scale is 2 and the system's own 3. The shape is 1 to the side, and the speed 1.
    for (mode, place, size) in [(0, 6.0, 6.0), (1, 3.0, 3.0), (2, 6.0, 1.0)] {
        let parent = System::new().burst(0).transform("m_LocalScale: {x: 2, y: 2, z: 2}");
        let child = System::new()
            .speed(1.0)
            .set(&format!("scalingMode: {mode}"))
            .module("Shape", "type: 4; angle: 0; radius: {value: 0}; m_Position: {x: 1, y: 0, z: 0}")
            .transform("m_LocalScale: {x: 3, y: 3, z: 3}");
        let particle = play(import(&[parent, child])).particles_after(60).remove(0);
        assert_close(particle.position, [place, 0.0, -size], 0.11);
        assert_near(width(&particle), size, 0.001);
    }
}

#[test]
fn a_prewarmed_system_starts_as_after_one_cycle() {
    // In its cycle of one second it bears 20, and the oldest has come 3 units.
    let system = System::new().rate(&constant(20.0)).speed(3.0).set("looping: 1; prewarm: 1; lengthInSec: 1");
    let particles = system.play().particles_after(1);
    assert_near(particles.len() as f64, 20.0, 1.0);
    assert_near(particles[0].position.z, -3.0, 0.2);
}

#[test]
fn start_values_follow_their_curves_over_each_cycle() {
    let starts = format!("startSize: {}; startColor: {}", line(1.0, 3.0), gradient([1.0; 4], [0.0; 4]));
    let system = System::new().rate(&constant(60.0)).set("looping: 1; lengthInSec: 1").module("Initial", &starts);
    let newest = system.play().particles_after(ticks(1.25)).pop().unwrap();
    assert_near(width(&newest), 1.5, 0.05);
    assert_color(&newest, [0.75; 4]);
}

#[test]
fn lifetime_by_emitter_speed_multiplies_by_its_curves_start_at_rest() {
    let system = System::new().module("LifetimeByEmitterSpeed", &format!("m_Curve: {}", line(0.25, 1.0)));
    // A quarter of 2 s is 30 ticks.
    assert_near(system.play().counts_over(60).iter().sum::<usize>() as f64, 30.0, 1.0);
}

#[test]
fn no_more_than_max_particles_live() {
    assert_eq!(System::new().burst(50).module("Initial", "maxNumParticles: 7").particles_at(0.1).len(), 7);
}

#[test]
fn numbers_past_the_formats_limits_are_cut_with_a_note() {
    let system = System::new().speed(1e9).module("Initial", "startLifetime: {scalar: Infinity}");
    let notes = system.notes();
    assert!(notes.contains("the start speed is cut to the range of -1000 to 1000"), "{notes}");
    assert!(notes.contains("the start lifetime is cut to the range of 0 to 3600"), "{notes}");
}

#[test]
fn any_number_in_any_module_still_gives_an_effect() {
    let modules = [
        (
            "Initial",
            "startSize startSizeY startRotation gravityModifier maxNumParticles size3D randomizeRotationDirection",
        ),
        ("Emission", "rateOverTime rateOverDistance"),
        ("Shape", "radius angle arc length radiusThickness randomDirectionAmount randomPositionAmount"),
        ("Velocity", "x orbitalY orbitalOffsetX radial speedModifier"),
        ("Force", "x y"),
        ("ClampVelocity", "magnitude dampen drag"),
        ("Noise", "strength frequency octaves scrollSpeed"),
        ("InheritVelocity", "m_Curve"),
        ("Collision", "type m_Dampen m_Bounce"),
        ("ExternalForces", "multiplier"),
        ("Size", "curve"),
        ("SizeBySpeed", "curve"),
        ("Rotation", "curve"),
        ("UV", "tilesX tilesY frameOverTime startFrame cycles rowIndex"),
        ("Trail", "lifetime widthOverTrail"),
    ];
    for number in ["-1e30", "-1", "0", "1e-30", "1e30", "NaN", "Infinity"] {
        let pairs = |keys: &str| keys.split(' ').map(|key| format!("{key}: {number};")).collect::<String>();
        let whole = modules.iter().fold(System::new(), |system, (name, keys)| system.module(name, &pairs(keys)));
        let scale = format!("m_LocalScale: {{x: {number}, y: 1, z: {number}}}");
        let stretched = format!("m_RenderMode: 1; {}", pairs("m_LengthScale m_VelocityScale m_SortingFudge"));
        for system in
            [whole.clone().set(&pairs("lengthInSec startDelay")), whole.transform(&scale).renderer(&stretched)]
        {
            assert_eq!(import(&[system]).file().emitters.len(), 1, "{number}");
        }
    }
}
