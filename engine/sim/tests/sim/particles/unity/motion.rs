//! The modules that move particles.

use std::f64::consts::{FRAC_PI_2, PI};

use super::prefab::{System, UPWARDS, between, constant, import, line};
use crate::harness::{assert_close, assert_fills, assert_near, coasting, soft_ground};

const ONE_TO_THE_SIDE: &str = "type: 5; m_Scale: {x: 0, y: 0, z: 0}; m_Position: {x: 1, y: 0, z: 0}";

fn upwards() -> System {
    System::new().transform(&format!("m_LocalRotation: {UPWARDS}"))
}

#[test]
fn velocity_over_lifetime_is_along_the_systems_axes_or_the_worlds() {
    // A speed that rises from 0 to 4 over 2 s has covered 1 after one.
    let velocity = |space: u32| upwards().module("Velocity", &format!("z: {}; inWorldSpace: {space}", line(0.0, 4.0)));
    assert_close(velocity(0).particle_at(1.0).position, [0.0, 1.0, 0.0], 0.05);
    assert_close(velocity(1).particle_at(1.0).position, [0.0, 0.0, -1.0], 0.05);
}

#[test]
fn an_orbit_turns_as_a_transform_does_and_a_radial_velocity_leaves_the_centre() {
    // A quarter turn about Unity's Y takes +X to its −Z, and one about Z takes +X to +Y.
    let moved =
        |pairs: String| System::new().module("Shape", ONE_TO_THE_SIDE).module("Velocity", &pairs).particle_at(1.0);
    assert_close(moved(format!("orbitalY: {}", constant(FRAC_PI_2))).position, [0.0, 0.0, 1.0], 0.05);
    assert_close(moved(format!("orbitalZ: {}", constant(FRAC_PI_2))).position, [0.0, 1.0, 0.0], 0.05);
    assert_close(moved(format!("radial: {}", constant(2.0))).position, [3.0, 0.0, 0.0], 0.05);
}

#[test]
fn the_speed_modifier_multiplies_the_way_that_a_particle_goes() {
    let system = System::new().speed(1.0).module("Velocity", &format!("speedModifier: {}", constant(3.0)));
    assert_close(system.particle_at(1.0).position, [0.0, 0.0, -3.0], 0.06);
}

#[test]
fn a_force_accelerates_along_the_systems_axes_or_the_worlds_in_either_space() {
    for simulation_space in [0, 1] {
        let system = upwards().set(&format!("moveWithTransform: {simulation_space}"));
        let forced =
            |space: u32| system.clone().module("Force", &format!("z: {}; inWorldSpace: {space}", constant(4.0)));
        // ½ × 4 × 1²
        assert_close(forced(0).particle_at(1.0).position, [0.0, 2.0, 0.0], 0.08);
        assert_close(forced(1).particle_at(1.0).position, [0.0, 0.0, -2.0], 0.08);
    }
}

#[test]
fn a_random_force_differs_between_particles_unless_it_is_drawn_in_each_frame() {
    let system = System::new().burst(100).module("Force", &format!("x: {}", between(-2.0, 2.0)));
    let speeds =
        |system: System| system.particles_at(0.5).into_iter().map(|particle| particle.velocity.x / particle.sample.age);
    assert_fills(speeds(system.clone()), -2.0, 2.0);
    assert_fills(speeds(system.module("Force", "randomizePerFrame: 1")), 0.0, 0.0);
}

#[test]
fn a_limit_takes_its_dampen_of_the_excess_speed_in_each_thirtieth_of_a_second() {
    let limited = |dampen: f64| {
        let system = System::new().speed(10.0);
        system.module("ClampVelocity", &format!("magnitude: {}; dampen: {dampen}", constant(2.0))).particle_at(0.5)
    };
    assert_near(limited(1.0).velocity.length(), 2.0, 0.01);
    // 2 + 8 × 0.9¹⁵
    assert_near(limited(0.1).velocity.length(), 3.65, 0.12);
    assert_near(limited(0.0).velocity.length(), 10.0, 0.01);
}

#[test]
fn separate_limits_hold_each_axis_alone() {
    let limits =
        format!("separateAxis: 1; dampen: 1; x: {}; y: {}; z: {}", constant(9.0), constant(9.0), constant(1.0));
    let system = System::new().speed(5.0).module("Velocity", &format!("x: {}", constant(3.0)));
    assert_close(system.module("ClampVelocity", &limits).particle_at(1.0).position, [3.0, 0.0, -1.0], 0.1);
}

#[test]
fn drag_slows_steadily_or_by_the_particles_area_and_squared_speed() {
    let speed_after_a_second = |multiplies: u32| {
        let flags = format!("multiplyDragByParticleSize: {multiplies}; multiplyDragByParticleVelocity: {multiplies}");
        let system =
            System::new().speed(4.0).module("ClampVelocity", &format!("dampen: 0; drag: {}; {flags}", constant(1.0)));
        system.particle_at(1.0).velocity.length()
    };
    assert_near(speed_after_a_second(0), 3.0, 0.03);
    // With v′ = −k·v², v is v₀ / (1 + k·v₀·t), and k is the area of a disc that is 1 wide.
    assert_near(speed_after_a_second(1), 4.0 / (1.0 + PI), 0.03);
}

#[test]
fn noise_carries_in_proportion_to_its_strength_and_only_on_its_axes() {
    let carried = |strength: f64| {
        let axes = format!(
            "separateAxes: 1; strength: {}; strengthY: {}; strengthZ: {}",
            constant(strength),
            constant(0.0),
            constant(0.0)
        );
        let system = System::new().burst(50).module("Shape", "type: 5; m_Scale: {x: 9, y: 9, z: 9}");
        system.module("Noise", &format!("frequency: 1; {axes}")).particles_at(0.05)
    };
    let mut speeds = 0.0;
    for (weak, strong) in carried(0.1).iter().zip(carried(0.2)) {
        assert_close(strong.velocity, [2.0 * f64::from(weak.velocity.x), 0.0, 0.0], 0.02);
        speeds += weak.velocity.x.abs();
    }
    // The manual gives no unit, so this only holds the speed to the order of the strength.
    assert!((0.02..0.2).contains(&(speeds / 50.0)), "{speeds}");
}

#[test]
fn a_particle_in_world_space_inherits_its_share_of_the_emitters_velocity() {
    let system = System::new().set(&format!("startDelay: {}", constant(0.2)));
    let mut pair = system.module("InheritVelocity", &format!("m_Curve: {}", constant(0.5))).play();
    pair.send(coasting(1, [4.0, 0.0, 0.0]));
    assert_close(pair.particles_after(30)[0].velocity, [2.0, 0.0, 0.0], 0.01);
}

/// Returns a system whose particle starts 1 up, and goes down at 4 a second to collide with the world.
pub fn falling(collision: &str) -> System {
    let shape = "type: 5; m_Scale: {x: 0, y: 0, z: 0}; m_Position: {x: 0, y: 1, z: 0}; m_Rotation: {x: 90, y: 0, z: 0}";
    System::new().speed(4.0).module("Shape", shape).module("Collision", &format!("type: 1; {collision}"))
}

#[test]
fn a_collision_keeps_its_bounce_of_the_speed_less_its_dampen_or_ends_the_life() {
    let after_collision = |pairs: String| {
        let mut pair = falling(&pairs).play();
        pair.send(soft_ground());
        pair.particles_after(30)
    };
    // 4 × 0.5 × (1 − 0.25)
    let bounced = after_collision(format!("m_Bounce: {}; m_Dampen: {}", constant(0.5), constant(0.25)));
    assert_close(bounced[0].velocity, [0.0, 1.5, 0.0], 0.01);
    assert_eq!(after_collision(format!("m_EnergyLossOnCollision: {}", constant(1.0))).len(), 0);
}

#[test]
fn external_forces_take_their_multiplier_of_the_stages_wind() {
    let effect = import(&[System::new().module("ExternalForces", &format!("multiplierCurve: {}", constant(0.5)))]);
    assert_eq!(effect.file().emitters[0].motion.wind, 0.5);
}
