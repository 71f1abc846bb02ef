//! The forces and velocities that act on a node's particles over their lives.

use glam::DVec3;

use super::parameter::{Parameter, sampled};
use super::placement::bounded_vector;
use super::process::Dialect;
use super::system::System;
use crate::format::{
    Angle, Axes, Channel, Collision, Curve as Keys, CurveRange, Motion, Noise, OverLife, Scalar, SpeedLimit, Terms,
};
use crate::import::builders::{DEGREES, PLAIN, Unit, bounded, euler_angles, rounded};
use crate::import::importers::godot::curve::Curve;
use crate::import::notes::Notes;

// The values of `collision_mode` that collide.
const RIGID: i32 = 1;
const HIDE_ON_CONTACT: i32 = 2;

/// As friction, damping takes this times its value times the square of the speed.
const FRICTION_FACTOR: f64 = 0.05;
/// Turbulence turns a velocity this share of the way in each step, unless the material says otherwise.
const DEFAULT_INFLUENCE: f64 = 0.1;
/// The format's steering is a share of the way in each of these parts of a second.
const STEERS_PER_SECOND: f64 = 60.0;
/// The format's range for the size of swirls, in metres.
const WAVELENGTH_METRES: [f64; 2] = [0.001, 100_000.0];

// The three axes of one vector draw the same random number, as a group.
const ORBIT_GROUP: u8 = 1;
const DIRECTIONAL_GROUP: u8 = 2;

pub(super) fn motion(system: &System<'_>, notes: &mut Notes) -> Motion {
    let gravity = system.placement.motion_matrix() * system.process.gravity * (system.pace * system.pace);
    Motion {
        gravity: bounded(-gravity.y),
        acceleration: bounded_vector(gravity.with_y(0.0)),
        over_life: over_life(system, notes).map(Box::new),
        collision: collision(system, notes),
        ..Motion::default()
    }
}

/// Returns whether a system's particles collide.
pub(super) fn collides(system: &System<'_>) -> bool {
    matches!(system.process.choice("collision_mode"), RIGID | HIDE_ON_CONTACT)
}

fn collision(system: &System<'_>, notes: &mut Notes) -> Option<Collision> {
    if !collides(system) {
        return None;
    }
    notes.add("particles collide with the stage's ground and colliders, and not with Godot's collision nodes");
    let share = |name: &str| system.process.number(name, 0.0).clamp(0.0, 1.0);
    Some(Collision {
        bounce: rounded(share("collision_bounce")),
        slide: rounded(1.0 - share("collision_friction")),
        die: system.process.choice("collision_mode") == HIDE_ON_CONTACT,
        ..Collision::default()
    })
}

/// Returns all that acts beside gravity, or `None` if nothing does.
fn over_life(system: &System<'_>, notes: &mut Notes) -> Option<OverLife> {
    let System { process, placement, .. } = system;
    let acceleration = |name: &str| process.parameter(name, 0.0).channel(system.accelerations());
    let mut table = OverLife {
        thrust: acceleration("linear_accel"),
        outward: acceleration("radial_accel"),
        radial: process.parameter("radial_velocity", 0.0).channel(system.speeds()),
        orbit: orbit(system),
        limit: speed_limit(system),
        noise: turbulence(system, notes),
        ..OverLife::default()
    };
    let around = acceleration("tangential_accel");
    if let Some(axis) = tangential_axis(system).filter(|_| around.is_given()) {
        table.around = around;
        table.axis = bounded_vector(placement.direction_in_node(axis));
    }
    add_damping(&mut table, system);
    add_directional_velocity(&mut table, system);
    if table == OverLife::default() {
        return None;
    }

    table.rotation = euler_angles(placement.node_axes());
    let pivot = process.vector("velocity_pivot", DVec3::ZERO);
    let orbits_pivot = table.orbit != Axes::default() && !process.is_flat;
    if pivot != DVec3::ZERO && (table.radial.is_given() || orbits_pivot) {
        table.centre = bounded_vector(placement.stretch() * pivot * placement.unit);
        let has_other_centre = table.outward.is_given() || table.around.is_given();
        notes.add_if(has_other_centre, "its radial and tangential accelerations act about its velocity_pivot");
    }
    let is_distorted = placement.is_local && !placement.is_evenly_scaled();
    notes.add_if(is_distorted, "its uneven scale acts evenly on its accelerations");
    Some(table)
}

/// Returns the axis that tangential acceleration goes anticlockwise about, or `None` if it does nothing.
fn tangential_axis(system: &System<'_>) -> Option<DVec3> {
    let process = &system.process;
    match process.gravity.try_normalize() {
        _ if process.is_flat => Some(DVec3::Z),
        Some(down) => Some(-down),
        // A process material keeps a trace of gravity for this purpose, and a CPU node does not.
        None => (process.dialect != Dialect::CpuNode).then_some(DVec3::Y),
    }
}

fn add_damping(table: &mut OverLife, system: &System<'_>) {
    let mut damping = system.process.parameter("damping", 0.0);
    damping.range = damping.range.map(|end| end.max(0.0));
    if system.process.flag("particle_flag_damping_as_friction") {
        table.square_drag = damping.channel(Unit::scaled(FRICTION_FACTOR / system.placement.metres()));
    } else {
        table.braking = damping.channel(system.accelerations());
    }
}

fn orbit(system: &System<'_>) -> Axes<Angle> {
    let process = &system.process;
    let Parameter { range, curve } = process.parameter("orbit_velocity", 0.0);
    let turns = DEGREES.times(360.0 * system.pace);
    let curves = process.curve_for_each_axis("orbit_velocity_curve");
    let channel = |curve: Option<&Curve>, factor: f64| component(range, turns, curve, factor, ORBIT_GROUP);
    let [x, y, z] = match (process.is_flat, curves, curve) {
        (true, curves, curve) => {
            let curve = curves.map(|[_, _, about_z]| about_z).or(curve);
            // In a plane it goes from +Y towards +X.
            let axis = system.placement.direction_in_node(DVec3::NEG_Z);
            axis.to_array().map(|share| channel(curve.as_ref(), share))
        }
        (false, Some(curves), _) => curves.each_ref().map(|curve| channel(Some(curve), 1.0)),
        (false, None, Some(curve)) if process.dialect != Dialect::CpuNode => {
            [(); 3].map(|()| channel(Some(&curve), 1.0))
        }
        // In space, only a process material orbits, and only by a curve.
        (false, None, _) => return Axes::default(),
    };
    Axes { x, y, z }
}

/// Adds the velocity that three curves give, along the axes of the space that particles move in.
fn add_directional_velocity(table: &mut OverLife, system: &System<'_>) {
    let Some(curves) = system.process.curve_for_each_axis("directional_velocity_curve") else { return };
    let range = system.process.range("directional_velocity", 1.0);
    let factors = system.placement.motion_matrix() * DVec3::splat(system.pace);
    let [x, y, z] =
        [0, 1, 2].map(|axis| component(range, PLAIN, Some(&curves[axis]), factors[axis], DIRECTIONAL_GROUP));
    if system.placement.is_local {
        table.velocity = Axes { x, y, z };
    } else {
        table.world_velocity = Axes { x, y, z };
    }
}

/// Returns one axis of a vector: a random number that all three share, times a curve and a factor of its own.
fn component<T: Scalar>(range: [f64; 2], unit: Unit<T>, curve: Option<&Curve>, factor: f64, group: u8) -> Channel<T> {
    let times = match curve {
        Some(curve) => sampled(curve, |value| value * factor),
        None => Keys::constant(rounded(factor)),
    };
    let start = unit.nonzero_range(range);
    if start.is_none() || times.bounds() == [0.0; 2] {
        return Channel::default();
    }
    Channel(Box::new(Terms { start, times: Some(CurveRange::fixed(times)), group, ..Terms::default() }))
}

fn speed_limit(system: &System<'_>) -> Option<SpeedLimit> {
    let curve = system.process.curve("velocity_limit_curve")?;
    let speeds = sampled(&curve, |speed| speed.abs() * system.speeds().factor);
    let speed = Channel(Box::new(Terms { curve: Some(speeds), ..Terms::default() }));
    Some(SpeedLimit { speed, ..SpeedLimit::default() })
}

/// Returns the swirls that steer particles. Like Godot's, they do nothing to one that is at rest.
fn turbulence(system: &System<'_>, notes: &mut Notes) -> Option<Noise> {
    let process = &system.process;
    if !process.flag("turbulence_enabled") {
        return None;
    }
    let is_displaced = process.range("turbulence_initial_displacement", 0.0) != [0.0; 2];
    notes.add_if(is_displaced, "the initial displacement of its turbulence is left out");

    // Godot steers once in each of its own steps.
    let steps = system.steps_per_second / STEERS_PER_SECOND;
    let share = |influence: f64| 1.0 - libm::pow(1.0 - influence.clamp(0.0, 1.0), steps);
    let range = process.range("turbulence_influence", DEFAULT_INFLUENCE).map(share);
    let steering = Parameter { range, curve: process.curve("turbulence_influence_over_life") }.channel(PLAIN);
    if !steering.is_given() {
        return None;
    }
    notes.add("its turbulence has swirls of the same size but another pattern, and does not speed particles up");

    // The slider gives 4 swirls in a unit at 0, and falls to none at 10.
    let slider = process.number("turbulence_noise_scale", 9.0).max(0.0);
    let swirls_per_unit = 4.0 * ((slider / 10.0).sqrt().sqrt() - 1.0);
    let [shortest, longest] = WAVELENGTH_METRES;
    let wavelength = (system.placement.metres() / swirls_per_unit.abs()).clamp(shortest, longest);
    // The noise is read at the place times that, plus the time times this speed.
    let drift = system.placement.flip * process.vector("turbulence_noise_speed", DVec3::ZERO);
    Some(Noise {
        steering,
        axes: [1.0, 1.0, if process.is_flat { 0.0 } else { 1.0 }],
        wavelength: rounded(wavelength),
        scroll: bounded_vector(drift * -swirls_per_unit.signum()),
        ..Noise::default()
    })
}
