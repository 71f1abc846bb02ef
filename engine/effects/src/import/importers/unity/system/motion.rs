//! Gravity, and the modules that move particles: Velocity, Force, Limit Velocity, Noise, Inherit Velocity and Collision.
//!
//! What is steady and the same for all particles goes into `motion`, where it costs least. The rest goes into
//! `motion.over_life`. A system that runs at `k` times the speed has `k` times its speeds and `k²` times its
//! accelerations.

use std::f64::consts::{LN_2, PI};

use glam::{DQuat, DVec3};

use super::settings::{FACTOR, SECONDS, SIGNED, SimulationSpace, System, limited, limited_number};
use super::values::{MIRROR, MIRROR_OF_ANGLES, MinMaxCurve, RADIANS, axes, format_angles, is_ticked, number, share};
use crate::format::{Axes, Collision, Emitter, Inherit, Motion, Noise, OverLife, SpeedLimit};
use crate::import::builders::{PLAIN, bounded, midpoint, rounded};
use crate::import::notes::Notes;
use crate::import::syntax::Element;
use crate::noise::OCTAVES_MAX;

/// Unity's default gravity, in units a second squared.
const GRAVITY: f64 = 9.81;
/// Limit Velocity takes its Dampen from the excess speed this many times a second.
const DAMPINGS_PER_SECOND: f64 = 30.0;
/// The least frequency of noise that Unity allows.
const FREQUENCY_MIN: f64 = 1e-4;
/// The format's shortest and longest swirls, in metres.
const WAVELENGTH_METRES: [f64; 2] = [0.001, 100_000.0];
/// The Maximum Kill Speed that Unity starts with, which stands for none.
const KILL_SPEED_DEFAULT: f64 = 10_000.0;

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
    over_life.noise = system.module("NoiseModule").and_then(|module| noise(system, module, notes));
    if over_life != OverLife::default() {
        over_life.rotation = format_angles(system.rotation);
        emitter.motion.over_life = Some(Box::new(over_life));
    }

    emitter.motion.collision = system.module("CollisionModule").and_then(|module| collision(module, notes));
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

/// Returns the one vector that three curves always give, if they do.
fn steady_vector(curves: &[MinMaxCurve; 3]) -> Option<DVec3> {
    let is_steady = curves.iter().all(|curve| curve.is_steady() && !curve.is_random());
    is_steady.then(|| curves.each_ref().map(MinMaxCurve::mean).into())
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

fn noise(system: &System<'_>, module: &Element, notes: &mut Notes) -> Option<Noise> {
    let is_used = |key: &str| !MinMaxCurve::read(module, key, 0.0).is_always(0.0);
    notes.add_if(is_used("rotationAmount") || is_used("sizeAmount"), "noise on rotation and size is left out");
    notes.add_if(is_ticked(module, "remapEnabled", false), "the remapping of noise is left out");

    let keys =
        if is_ticked(module, "separateAxes", false) { ["strength", "strengthY", "strengthZ"] } else { ["strength"; 3] };
    let strengths = MinMaxCurve::read_axes(module, keys, 1.0);
    let means = strengths.each_ref().map(|strength| strength.map(f64::abs).mean());
    let strongest = DVec3::from(means).max_position();
    let frequency = number(module, "frequency", 0.5).max(FREQUENCY_MIN);
    // With damping, a field of twice the size carries particles twice as fast, and so looks the same.
    let unit = system.speed_unit() / if is_ticked(module, "damping", true) { frequency } else { 1.0 };
    let amount = MinMaxCurve::read(module, "positionAmount", 1.0);
    let speed = strengths[strongest].combined(&amount, |strength, amount| strength * amount * unit);
    if speed.is_always(0.0) {
        return None;
    }

    let octaves = module.choice("octaves", 1).clamp(1, OCTAVES_MAX as i32) as u32;
    let has_own_layers = number(module, "octaveMultiplier", 0.5) != 0.5 || number(module, "octaveScale", 2.0) != 2.0;
    notes.add_if(octaves > 1 && has_own_layers, "the octaves of noise keep a multiplier of 0.5 and a scale of 2");
    let [shortest, longest] = WAVELENGTH_METRES;
    Some(Noise {
        speed: limited(&speed, SIGNED, "the strength of noise", notes).given_channel(PLAIN),
        axes: means.map(|mean| rounded(mean / means[strongest])),
        wavelength: rounded((system.mean_scale() / frequency).clamp(shortest, longest)),
        scroll: [0.0, 0.0, bounded(MinMaxCurve::read(module, "scrollSpeed", 0.0).mean() * system.pace)],
        octaves,
        ..Noise::default()
    })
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

fn collision(module: &Element, notes: &mut Notes) -> Option<Collision> {
    let is_on_planes = module.choice("type", 0) == 0;
    if is_on_planes {
        // Until Unity 2020 there were six keys for planes, in place of the list.
        let numbered = module.children.iter().filter(|key| key.name.starts_with("plane"));
        let mut planes = module.get("m_Planes").children.iter().chain(numbered);
        if !planes.any(|plane| number(plane, "fileID", 0.0) != 0.0) {
            notes.add("collision has no planes in the prefab, so it is left out");
            return None;
        }
        notes.add("particles collide with the stage's ground and colliders, in place of the collision planes");
    }
    let curves = MinMaxCurve::read_axes(module, ["m_Dampen", "m_Bounce", "m_EnergyLossOnCollision"], 0.0);
    notes.add_if(steady_vector(&curves).is_none(), "a collision's dampen, bounce and lifetime loss are their means");
    let [dampen, bounce, lifetime_loss] = curves.map(|curve| curve.mean());
    notes.add_if(lifetime_loss > 0.0 && lifetime_loss < 1.0, "a collision takes no part of a particle's lifetime");
    let has_kill_speeds = number(module, "minKillSpeed", 0.0) > 0.0
        || number(module, "maxKillSpeed", KILL_SPEED_DEFAULT) < KILL_SPEED_DEFAULT;
    notes.add_if(has_kill_speeds, "the kill speeds of collision are left out");

    let kept = 1.0 - dampen.clamp(0.0, 1.0);
    Some(Collision {
        bounce: rounded(limited_number(bounce * kept, 0.0..=1.0, "the bounce", notes)),
        slide: rounded(kept),
        die: lifetime_loss >= 1.0,
        report: is_ticked(module, "collisionMessages", false),
    })
}

fn apply_wind(module: &Element, motion: &mut Motion, notes: &mut Notes) {
    let multiplier = MinMaxCurve::read(module, "multiplierCurve", number(module, "multiplier", 1.0));
    motion.wind = rounded(limited_number(multiplier.mean(), FACTOR, "the multiplier of external forces", notes));
    notes.add("the stage's wind stands in for external forces");
}
