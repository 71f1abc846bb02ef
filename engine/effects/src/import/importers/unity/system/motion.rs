//! Gravity, and the modules that move particles: Velocity, Force, Limit Velocity, Inherit Velocity and External Forces.
//!
//! What is steady and the same for all particles goes into `motion`, where it costs least. The rest goes into
//! `motion.over_life`. A system that runs at `k` times the speed has `k` times its speeds and `k²` times its
//! accelerations.

use std::f64::consts::{LN_2, PI};

use glam::{DQuat, DVec3};

use super::settings::{FACTOR, SECONDS, SIGNED, SimulationSpace, System, limited, limited_number};
use super::values::{
    MIRROR, MIRROR_OF_ANGLES, MinMaxCurve, RADIANS, axes, format_angles, is_ticked, number, share, steady_vector,
};
use super::{collision, noise};
use crate::format::{Axes, Emitter, Inherit, Motion, OverLife, SpeedLimit};
use crate::import::builders::{PLAIN, bounded, midpoint, rounded};
use crate::import::notes::Notes;
use crate::import::syntax::Element;

/// Unity's default gravity, in units a second squared.
const GRAVITY: f64 = 9.81;
/// Limit Velocity takes its Dampen from the excess speed this many times a second.
const DAMPINGS_PER_SECOND: f64 = 30.0;

/// Sets an emitter's `motion`, and what its particles inherit of its velocity. Its `emit` must be set already.
pub(super) fn apply(system: &System<'_>, emitter: &mut Emitter, notes: &mut Notes) {
    let mut over_life = OverLife::default();
    apply_accelerations(system, emitter, &mut over_life, notes);
    if let Some(module) = system.module("VelocityModule") {
        apply_velocity(system, module, &mut over_life, notes);
    }
    if let Some(module) = system.module("ClampVelocityModule") {
        over_life.limit = speed_limit(system, module, notes);
        apply_drag(system, module, &mut over_life);
    }
    over_life.noise = system.module("NoiseModule").and_then(|module| noise::convert(system, module, notes));
    if over_life != OverLife::default() {
        over_life.rotation = format_angles(system.rotation);
        emitter.motion.over_life = Some(Box::new(over_life));
    }

    emitter.motion.collision = system.module("CollisionModule").and_then(|module| collision::convert(module, notes));
    if let Some(module) = system.module("ExternalForcesModule") {
        apply_wind(module, &mut emitter.motion, notes);
    }
    // Unity passes the module over unless the particles are left in the world.
    if let Some(module) = system.module("InheritVelocityModule").filter(|_| system.space == SimulationSpace::World) {
        emitter.birth.inherit_velocity = inherited_velocity(module, notes);
    }
}

/// Reads a module's `x`, `y` and `z` into the format's axes, in metres and with a further factor.
fn read_vector(system: &System<'_>, module: &Element, factor: f64) -> [MinMaxCurve; 3] {
    let scale = if is_in_world_space(module) { DVec3::splat(system.mean_scale()) } else { system.scale };
    scaled_axes(MinMaxCurve::read_axes(module, ["x", "y", "z"], 0.0), scale * MIRROR * factor)
}

fn scaled_axes(curves: [MinMaxCurve; 3], factors: DVec3) -> [MinMaxCurve; 3] {
    [0, 1, 2].map(|axis| curves[axis].scaled(factors[axis]))
}

fn is_in_world_space(module: &Element) -> bool {
    is_ticked(module, "inWorldSpace", false)
}

fn channels(curves: &[MinMaxCurve; 3], what: &str, notes: &mut Notes) -> Axes {
    axes(curves.each_ref().map(|curve| limited(curve, SIGNED, what, notes).channel(PLAIN, 0.0)))
}

/// Applies gravity and the Force over Lifetime module.
fn apply_accelerations(system: &System<'_>, emitter: &mut Emitter, over_life: &mut OverLife, notes: &mut Notes) {
    let mut in_world = [0.0; 3].map(MinMaxCurve::constant);
    if let Some(module) = system.module("ForceModule") {
        let mut force = read_vector(system, module, system.pace * system.pace);
        if is_ticked(module, "randomizePerFrame", false) && force.iter().any(MinMaxCurve::is_random) {
            notes.add("a force that is randomized in each frame is its mean, without the jitter");
            force = force.each_ref().map(MinMaxCurve::middle);
        }
        match steady_vector(&force) {
            _ if is_in_world_space(module) => in_world = force,
            Some(vector) if system.is_local() => {
                emitter.motion.acceleration = (system.rotation * vector).to_array().map(bounded);
            }
            _ => over_life.acceleration = channels(&force, "the force", notes),
        }
    }
    in_world[1] = in_world[1].combined(&gravity(system, emitter, notes), |force, gravity| force - gravity);
    match steady_vector(&in_world) {
        // In local space, the directions of `motion` would turn with the emitter.
        Some(vector) if !system.is_local() => {
            emitter.motion.gravity = rounded(limited_number(-vector.y, SIGNED, "gravity", notes));
            emitter.motion.acceleration = vector.with_y(0.0).to_array().map(bounded);
        }
        _ => over_life.world_acceleration = channels(&in_world, "gravity or the force", notes),
    }
}

/// Returns the downward acceleration over a particle's life.
fn gravity(system: &System<'_>, emitter: &Emitter, notes: &mut Notes) -> MinMaxCurve {
    let unit = GRAVITY * system.metres_per_unit * system.pace * system.pace;
    let over_cycle = MinMaxCurve::read(system.initial(), "gravityModifier", 0.0).scaled(unit);
    if over_cycle.is_steady() {
        return over_cycle;
    }
    // The curve runs over the system's time. That is a particle's age too, if all are born together.
    match &emitter.emit.bursts[..] {
        [burst] if burst.cycles == 1 && emitter.emit.rate == 0.0.into() => {
            let born = f64::from(burst.time) / system.cycle.seconds;
            let lived = system.life().mean() / system.cycle.seconds;
            let times = over_cycle.times().map(|time| (time - born) / lived);
            MinMaxCurve::sampled(times, |fraction| over_cycle.at(born + fraction * lived))
        }
        _ => {
            notes.add("a gravity modifier that changes over the duration is its mean");
            MinMaxCurve::between(over_cycle.means())
        }
    }
}

fn apply_velocity(system: &System<'_>, module: &Element, over_life: &mut OverLife, notes: &mut Notes) {
    let linear = channels(&read_vector(system, module, system.pace), "the velocity over lifetime", notes);
    if is_in_world_space(module) {
        over_life.world_velocity = linear;
    } else {
        over_life.velocity = linear;
    }

    let orbit = MinMaxCurve::read_axes(module, ["orbitalX", "orbitalY", "orbitalZ"], 0.0);
    over_life.orbit = axes(scaled_axes(orbit, MIRROR_OF_ANGLES * system.pace).map(|axis| axis.channel(RADIANS, 0.0)));
    let radial = MinMaxCurve::read(module, "radial", 0.0).scaled(system.speed_unit());
    over_life.radial = limited(&radial, SIGNED, "the radial velocity", notes).channel(PLAIN, 0.0);
    if over_life.orbit != Axes::default() || over_life.radial.is_given() {
        let offset = MinMaxCurve::read_axes(module, ["orbitalOffsetX", "orbitalOffsetY", "orbitalOffsetZ"], 0.0);
        notes.add_if(steady_vector(&offset).is_none(), "an orbital offset that varies is its mean");
        let centre = DVec3::from(offset.each_ref().map(MinMaxCurve::mean)) * system.scale * MIRROR;
        over_life.centre = centre.to_array().map(bounded);
    }
    let modifier = MinMaxCurve::read(module, "speedModifier", 1.0);
    over_life.pace = limited(&modifier, SIGNED, "the speed modifier", notes).channel(PLAIN, 1.0);
}

fn speed_limit(system: &System<'_>, module: &Element, notes: &mut Notes) -> Option<SpeedLimit> {
    let dampen = share(module, "dampen", 1.0);
    if dampen == 0.0 {
        return None;
    }
    // What is left of the excess after t seconds is (1 − dampen)^(30·t). The logarithm is infinite for a dampen of 1.
    let half_life = -LN_2 / (libm::log1p(-dampen) * DAMPINGS_PER_SECOND * system.pace);
    let mut limit = SpeedLimit { half_life: rounded(half_life.min(*SECONDS.end())), ..SpeedLimit::default() };
    let channel = |curve: &MinMaxCurve| curve.map(f64::abs).given_channel(PLAIN);
    if is_ticked(module, "separateAxis", false) {
        let is_turned = !(system.tree_rotation * system.rotation).abs_diff_eq(DQuat::IDENTITY, 1e-4);
        notes.add_if(
            is_in_world_space(module) && is_turned,
            "speed limits are along the system's axes, not the world's",
        );
        limit.axes = axes(read_vector(system, module, system.pace).each_ref().map(channel));
    } else {
        limit.speed = channel(&MinMaxCurve::read(module, "magnitude", 1.0).scaled(system.speed_unit()));
    }
    Some(limit)
}

/// Applies the module's drag. It is a deceleration, which the particle's area and its squared speed may multiply.
fn apply_drag(system: &System<'_>, module: &Element, over_life: &mut OverLife) {
    let mut drag = MinMaxCurve::read(module, "drag", 0.0).map(|drag| drag.max(0.0));
    if is_ticked(module, "multiplyDragByParticleSize", true) {
        drag = drag.combined(&system.mean_size_over_life(), |drag, size| drag * PI * size * size / 4.0);
    }
    if is_ticked(module, "multiplyDragByParticleVelocity", true) {
        over_life.square_drag = drag.scaled(1.0 / system.mean_scale().max(f64::EPSILON)).channel(PLAIN, 0.0);
    } else {
        over_life.braking = drag.scaled(system.speed_unit() * system.pace).channel(PLAIN, 0.0);
    }
}

fn inherited_velocity(module: &Element, notes: &mut Notes) -> Option<Inherit> {
    let multiplier = MinMaxCurve::read(module, "m_Curve", 0.0);
    let ends = multiplier.means();
    let scale = midpoint(ends);
    let is_current = module.choice("m_Mode", 0) == 1;
    let changes = !multiplier.is_steady() || (is_current && scale != 0.0);
    notes.add_if(changes, "velocity is inherited once, at the birth");
    let variation = (ends[1] - ends[0]).abs() / 2.0 / scale.abs();
    (scale != 0.0).then(|| Inherit { scale: bounded(scale), variation: bounded(variation) })
}

fn apply_wind(module: &Element, motion: &mut Motion, notes: &mut Notes) {
    let multiplier = MinMaxCurve::read(module, "multiplierCurve", number(module, "multiplier", 1.0));
    motion.wind = rounded(limited_number(multiplier.mean(), FACTOR, "the multiplier of external forces", notes));
    notes.add("the stage's wind stands in for external forces");
}
