//! Checks the trees of emitters, and how their particles are born and move.

use emberline_proto::limits;

use super::animation::check_animation;
use super::births::{check_aim, check_bursts, check_gradient, check_shape_transform};
use super::combinations::check_combinations;
use super::draw::{check_draw, check_outline};
use super::over_life::check_over_life;
use super::ranges::{
    ANGLE, CELL, COUNT, FACTOR, LARGE, LENGTH, LIST_MAX, POSITIVE_LENGTH, RATE, SECONDS, SIGNED, SIGNED_SECONDS,
    SPEED_VARIATION, SPIN, TURBULENCE_FREQUENCY, UNIT,
};
use super::shape::check_shape;
use super::table::{Checked, Table};
use crate::format::{Birth, ClosedForm, Emit, Emitter, Inherit, Motion, Ramp, Region, Scaled, Space, Turbulence};

/// The most emitters in one effect, children included.
const EMITTERS_MAX: usize = 4096;
/// The most levels of a tree, the root included.
const DEPTH_MAX: usize = 24;
/// The most copies of one root emitter.
const COPIES_MAX: usize = 256;

/// Where an emitter stands in its tree.
#[derive(Clone, Copy)]
struct Ancestry<'a> {
    parent: Option<&'a Emitter>,
    /// The emitter's level, where a root's is 1.
    depth: usize,
    /// Whether any ancestor has an `animate` table, which makes all its descendants animated.
    is_under_animated: bool,
}

pub(super) fn check_emitters(root: &Table<'_>) -> Checked {
    let ancestry = Ancestry { parent: None, depth: 1, is_under_animated: false };
    let mut emitters_seen = 0;
    for (index, emitter) in root.file.emitters.iter().enumerate() {
        check_tree(&root.enter("emitter").enter(index), emitter, ancestry, &mut emitters_seen)?;
    }
    Ok(())
}

/// Checks an emitter and all its descendants, and adds them to `emitters_seen`.
fn check_tree(table: &Table<'_>, emitter: &Emitter, ancestry: Ancestry<'_>, emitters_seen: &mut usize) -> Checked {
    let Ancestry { parent, depth, is_under_animated } = ancestry;
    *emitters_seen += 1;
    let cause = format_args!("is past the limit of {EMITTERS_MAX} in one effect");
    table.require("emitter", *emitters_seen <= EMITTERS_MAX, cause)?;
    table.require("child", depth <= DEPTH_MAX, format_args!("is nested past the limit of {DEPTH_MAX} levels"))?;

    let is_animated = is_under_animated || emitter.animate.is_some();
    if is_animated && parent.is_some() {
        let cause = "is given by animate.inherit.position for a child that is animated";
        table.require("space", emitter.space == Space::World, cause)?;
    }
    check_emitter(table, emitter, parent)?;

    let ancestry_of_children = Ancestry { parent: Some(emitter), depth: depth + 1, is_under_animated: is_animated };
    for (index, child) in emitter.children.iter().enumerate() {
        check_tree(&table.enter("child").enter(index), child, ancestry_of_children, emitters_seen)?;
    }
    Ok(())
}

fn check_emitter(table: &Table<'_>, emitter: &Emitter, parent: Option<&Emitter>) -> Checked {
    if let Some(animation) = &emitter.animate {
        check_animation(&table.enter("animate"), animation)?;
    }
    check_outline(&table.enter("draw"), &emitter.draw)?;
    table.numbers("position", emitter.position, SIGNED)?;
    table.count("copies", emitter.copies.len(), COPIES_MAX)?;
    table.numbers("copies", emitter.copies.iter().flatten().copied(), SIGNED)?;
    table.numbers("rotation", emitter.rotation.map(f32::from), ANGLE)?;
    check_emit(&table.enter("emit"), &emitter.emit)?;
    check_shape(&table.enter("shape"), &emitter.shape)?;
    check_shape_transform(&table.enter("shape_transform"), &emitter.shape_transform)?;
    check_birth(&table.enter("birth"), &emitter.birth)?;
    check_motion(&table.enter("motion"), &emitter.motion)?;
    check_draw(&table.enter("draw"), &emitter.draw)?;
    check_combinations(table, emitter, parent)?;
    if let Some(form) = &emitter.closed_form {
        check_closed_form(&table.enter("closed_form"), form)?;
    }
    Ok(())
}

fn check_emit(table: &Table<'_>, emit: &Emit) -> Checked {
    table.value("rate", &emit.rate, LARGE)?;
    table.value("burst", &emit.burst, LARGE)?;
    check_bursts(table, &emit.bursts)?;
    table.value("per_metre", &emit.per_metre, COUNT)?;
    table.value("enabled", &emit.enabled, LARGE)?;
    table.numbers("interval", emit.interval, SECONDS)?;
    table.numbers("spacing", emit.spacing, LENGTH)?;
    if let Some(steps) = emit.steps {
        table.ranges("steps.every", [steps.every], SECONDS)?;
        table.ranges("steps.first", [steps.first], SIGNED_SECONDS)?;
    }
    table.number("delay", emit.delay, SECONDS)?;
    table.number("prewarm", emit.prewarm, 0.0..=Emit::PREWARM_SECONDS_MAX)?;
    table.number("duration", emit.duration, SECONDS)?;
    table.number("max_live", emit.max_live as f32, 1.0..=limits::SOURCE_PARTICLES_MAX as f32)?;
    table.require("initial", emit.initial <= emit.max_live, format_args!("is over max_live, {}", emit.max_live))
}

fn check_birth(table: &Table<'_>, birth: &Birth) -> Checked {
    table.value("life", &birth.life, SECONDS)?;
    // This has no upper limit, since `inf` means once for the emitter.
    table.require("shared_life", birth.shared_life.is_none_or(|seconds| seconds > 0.0), "must be above 0")?;
    table.value("speed", &birth.speed, SIGNED)?;
    table.number("speed_variation", birth.speed_variation, SPEED_VARIATION)?;
    table.numbers("velocity", birth.velocity, SIGNED)?;
    table.number("pivot", birth.pivot, SIGNED)?;
    if let Some(aim) = &birth.aim {
        check_aim(&table.enter("aim"), aim)?;
        table.require("pivot", birth.pivot == 0.0, "cannot go with aim")?;
    }
    table.number("randomize", birth.randomize, UNIT)?;
    table.number("spherize", birth.spherize, UNIT)?;
    if let Some(Inherit { scale, variation }) = birth.inherit_velocity {
        table.numbers("inherit_velocity", [scale, variation], SIGNED)?;
    }
    if let Some(Inherit { scale, variation }) = birth.inherit_movement {
        table.numbers("inherit_movement", [scale, variation], SIGNED)?;
    }
    table.value("size", &birth.size, LENGTH)?;
    table.value("angle", &birth.angle, ANGLE)?;
    table.value("spin", &birth.spin, SPIN)?;
    table.value("tumble", &birth.tumble, SPIN)?;
    table.value("shade", &birth.shade, FACTOR)?;
    table.value("alpha", &birth.alpha, FACTOR)?;
    table.value("cell", &birth.cell, CELL)?;
    if let Some(gradient) = &birth.gradient {
        check_gradient(&table.enter("gradient"), gradient)?;
    }
    table.count("tints", birth.tints.len(), LIST_MAX)?;
    table.numbers("tints", birth.tints.iter().flat_map(|tint| tint.0), UNIT)
}

fn check_region(table: &Table<'_>, region: Region) -> Checked {
    match region {
        Region::Box { centre, half_size } => {
            table.numbers("box.centre", centre, SIGNED)?;
            table.numbers("box.half_size", half_size, LENGTH)
        }
        Region::Sphere { centre, radius } => {
            table.numbers("sphere.centre", centre, SIGNED)?;
            table.number("sphere.radius", radius, LENGTH)
        }
        Region::Beyond { direction, distance } => {
            table.numbers("beyond.direction", direction, SIGNED)?;
            table.require("beyond.direction", direction != [0.0; 3], "must not be zero")?;
            table.number("beyond.distance", distance, SIGNED)
        }
    }
}

fn check_motion(table: &Table<'_>, motion: &Motion) -> Checked {
    table.number("gravity", motion.gravity, SIGNED)?;
    table.numbers("acceleration", motion.acceleration, SIGNED)?;
    table.number("drag", motion.drag, RATE)?;
    table.number("wind", motion.wind, FACTOR)?;
    table.number("attraction", motion.attraction, SIGNED)?;
    table.numbers("spring", motion.spring, SIGNED)?;
    for (key, region) in [("die_inside", motion.die_inside), ("die_outside", motion.die_outside)] {
        if let Some(region) = region {
            check_region(&table.enter(key), region)?;
        }
    }
    if let Some(Turbulence { strength, wavelength, frequency }) = motion.turbulence {
        table.number("turbulence.strength", strength, SIGNED)?;
        table.number("turbulence.wavelength", wavelength, POSITIVE_LENGTH)?;
        table.number("turbulence.frequency", frequency, TURBULENCE_FREQUENCY)?;
    }
    if let Some(over_life) = &motion.over_life {
        check_over_life(&table.enter("over_life"), over_life)?;
    }
    if let Some(collision) = motion.collision {
        table.numbers("collision", [collision.bounce, collision.slide], UNIT)?;
    }
    if let Some(follow) = motion.follow {
        table.enter("follow").speeds(follow.speeds)?;
        table.numbers("follow.fractions", follow.fractions, UNIT)?;
    }
    Ok(())
}

fn check_closed_form(table: &Table<'_>, form: &ClosedForm) -> Checked {
    for (key, Scaled { vector, scale }) in [("a", form.a), ("b", form.b), ("c", form.c)] {
        table.numbers(key, vector, SIGNED)?;
        table.ranges(key, [scale], SIGNED)?;
    }
    table.numbers("offset.axis", form.offset.axis, SIGNED)?;
    table.ranges("offset.length", [form.offset.length], LENGTH)?;
    table.number("life_spread", form.life_spread, SECONDS)?;
    for (key, ramp) in [("scale", form.scale), ("opacity", form.opacity)] {
        if let Some(Ramp { start, end, spread }) = ramp {
            table.numbers(key, [start, end, spread], FACTOR)?;
        }
    }
    Ok(())
}
