//! Checks a tree of emitters.

use emberline_proto::limits;

use super::animation;
use super::table::*;
use crate::format::*;

const EMITTERS_MAX: usize = 4096;
/// Levels of the tree, the roots included.
const DEPTH_MAX: usize = 24;
const COPIES_MAX: usize = 256;

pub(super) fn tree(
    table: &Table<'_>,
    emitter: &Emitter,
    parent: Option<&Emitter>,
    (depth, is_under_animated): (usize, bool),
    count: &mut usize,
) -> Checked {
    *count += 1;
    table.require(
        "emitter",
        *count <= EMITTERS_MAX,
        format_args!("is past the limit of {EMITTERS_MAX} in one effect"),
    )?;
    table.require("child", depth <= DEPTH_MAX, format_args!("is nested past the limit of {DEPTH_MAX} levels"))?;
    let is_animated = is_under_animated || emitter.animate.is_some();
    let gives_space = is_animated && parent.is_some() && emitter.space != Space::World;
    table.require("space", !gives_space, "is given by animate.inherit.position for a child that is animated")?;
    if let Some(animate) = &emitter.animate {
        animation::animation(&table.enter("animate"), animate)?;
    }
    animation::outline(&table.enter("draw"), &emitter.draw)?;
    table.numbers("position", emitter.position, SIGNED)?;
    table.count("copies", emitter.copies.len(), COPIES_MAX)?;
    table.numbers("copies", emitter.copies.iter().flatten().copied(), SIGNED)?;
    table.numbers("rotation", emitter.rotation.map(f32::from), ANGLE)?;
    emit(&table.enter("emit"), &emitter.emit)?;
    shape(&table.enter("shape"), &emitter.shape)?;
    birth(&table.enter("birth"), &emitter.birth)?;
    motion(&table.enter("motion"), &emitter.motion)?;
    draw(&table.enter("draw"), &emitter.draw)?;
    combination(table, emitter, parent)?;
    emitter.closed_form.iter().try_for_each(|form| closed_form(&table.enter("closed_form"), form))?;
    let mut children = emitter.children.iter().enumerate();
    children.try_for_each(|(index, child)| {
        tree(&table.enter("child").enter(index), child, Some(emitter), (depth + 1, is_animated), count)
    })
}

/// Refuses keys that would silently do nothing where they stand.
fn combination(table: &Table<'_>, emitter: &Emitter, parent: Option<&Emitter>) -> Checked {
    let Emitter { emit, birth, motion, .. } = emitter;
    let (root, world) = (parent.is_none(), emitter.space == Space::World);
    let idle = Emit { max_live: emit.max_live, when: emit.when, enabled: emit.enabled.clone(), ..Emit::default() };
    let only_burst = *emit == Emit { burst: emit.burst.clone(), ..idle };
    table.require("emit.when", emit.when == When::Life || !root, "is only for a child")?;
    table.require("emit.when", emit.when == When::Life || only_burst, "other than \"life\" takes only a burst")?;
    let parent_collides = parent.is_some_and(|parent| parent.motion.collision.is_some());
    table.require("emit.when", emit.when != When::Bounce || parent_collides, "needs a parent with motion.collision")?;
    table.require("copies", emitter.copies.is_empty() || root, "is only for a root emitter")?;
    table.require("vanish_on_stop", !emitter.vanish_on_stop || root, "is only for a root emitter")?;
    table.require("birth.inherit_movement", birth.inherit_movement.is_none() || root, "is only for a root emitter")?;
    table.require("birth.inherit_tint", !birth.inherit_tint || !root, "is only for a child")?;
    let is_spun = [&birth.angle, &birth.spin, &birth.tumble] != [&Birth::default().angle; 3];
    let cause = "is \"travel\", which birth.angle, spin and tumble cannot turn";
    table.require("draw.head", !(is_spun && emitter.draw.head == Facing::Travel), cause)?;
    table.require(
        "motion.follow",
        motion.follow.is_none() || (root && world),
        "needs a root with space = \"world\"",
    )?;
    let ([least_burst, most_burst], most_rate) = (emit.burst.bounds(table.file), emit.rate.bounds(table.file)[1]);
    let emits = most_rate > 0.0 || most_burst >= 1.0 || emit.interval.or(emit.spacing).is_some() || emit.initial > 0;
    table.require(
        "emit",
        emits || emit.steps.is_some(),
        "needs a rate above 0, a burst of 1 or more, or an interval, spacing, steps or initial",
    )?;
    let cause = format_args!("is over emit.max_live, {}; raise that too", emit.max_live);
    table.require("emit.burst", least_burst.floor() <= emit.max_live as f32, cause)?;
    table.require("birth.life", birth.life.bounds(table.file)[1] > 0.0, "is always 0: nothing would be born")?;
    let sized = birth.size.bounds(table.file)[1] > 0.0 || !emitter.draw.is_visible();
    table.require("birth.size", sized, "is always 0; to hide the particles, write draw.head = \"none\"")?;
    let useful = emitter.draw.is_visible() || !emitter.children.is_empty();
    table.require("draw.head", useful, "is \"none\", with no tail and no child: nothing would show")
}

fn closed_form(table: &Table<'_>, form: &ClosedForm) -> Checked {
    for (key, Scaled { vector, scale }) in [("a", form.a), ("b", form.b), ("c", form.c)] {
        table.numbers(key, vector.into_iter().chain(scale.ends()), SIGNED)?;
    }
    table.numbers("offset.axis", form.offset.axis, SIGNED)?;
    table.numbers("offset.length", form.offset.length.ends(), LENGTH)?;
    table.numbers("life_spread", [form.life_spread], SECONDS)?;
    for (key, ramp) in [("scale", form.scale), ("opacity", form.opacity)] {
        table.numbers(key, ramp.iter().flat_map(|ramp| [ramp.start, ramp.end, ramp.spread]), FACTOR)?;
    }
    Ok(())
}

fn emit(table: &Table<'_>, emit: &Emit) -> Checked {
    table.value("rate", &emit.rate, COUNT)?;
    table.value("burst", &emit.burst, COUNT)?;
    table.value("enabled", &emit.enabled, COUNT)?;
    table.numbers("interval", emit.interval, SECONDS)?;
    table.numbers("spacing", emit.spacing, LENGTH)?;
    table.numbers("steps.every", emit.steps.iter().flat_map(|steps| steps.every.ends()), 0.0..=3600.0)?;
    table.numbers("steps.first", emit.steps.iter().flat_map(|steps| steps.first.ends()), -3600.0..=3600.0)?;
    table.numbers("delay", [emit.delay], SECONDS)?;
    table.numbers("duration", [emit.duration], SECONDS)?;
    table.numbers("max_live", [emit.max_live as f32], 1.0..=limits::SOURCE_PARTICLES_MAX as f32)?;
    table.require("initial", emit.initial <= emit.max_live, format_args!("is over max_live, {}", emit.max_live))
}

fn shape(table: &Table<'_>, shape: &Shape) -> Checked {
    match shape {
        Shape::Point => Ok(()),
        Shape::Cone { angle, radius } => {
            table.numbers("cone.angle", [angle.0], HALF_ANGLE)?;
            table.numbers("cone.radius", [*radius], LENGTH)
        }
        Shape::Circle { radius, .. } => table.numbers("circle.radius", radius.ends(), LENGTH),
        Shape::Line { length } => table.numbers("line.length", [*length], LENGTH),
        Shape::Box { size } => table.numbers("box.size", *size, LENGTH),
        Shape::Plane { length, width, v_range, h_range } => {
            table.numbers("plane", [*length, *width], LENGTH)?;
            table.numbers("plane", [v_range.0, h_range.0], ANGLE)
        }
        Shape::Sphere { radius, v_range, h_range, .. } => {
            table.numbers("sphere.radius", radius.ends(), LENGTH)?;
            table.numbers("sphere", [v_range.0, h_range.0], ANGLE)
        }
        Shape::Scatter(ranges) => table.numbers("scatter", ranges.iter().flat_map(|range| range.ends()), COUNT),
        Shape::Spoke { radius, pitch, heading } => {
            table.numbers("spoke", [radius.ends(), pitch.ends(), heading.ends()].concat(), COUNT)
        }
        Shape::Arc { radius, start, end, noise, .. } => {
            table.numbers("arc", [radius.ends(), start.ends(), end.ends(), noise.ends()].concat(), COUNT)
        }
        Shape::Segment { start, end, noise, .. } => {
            table.numbers("segment", start.iter().chain(end).chain([noise]).flat_map(|range| range.ends()), COUNT)
        }
        Shape::Ellipse { size, edge } => {
            table.numbers("ellipse.size", *size, LENGTH)?;
            table.numbers("ellipse.edge", edge.iter().flat_map(|edge| edge.ends()), ANGLE)
        }
        Shape::Surface { .. } => Ok(()),
        Shape::Spline { points, along, scatter, v_range } => {
            table.count("spline.points", points.len(), LIST_MAX)?;
            let whole_pieces = points.len() >= 4 && points.len() % 3 == 1;
            table.require("spline.points", whole_pieces, "needs a start, then three points for each piece")?;
            table.numbers("spline.points", points.iter().flatten().copied(), SIGNED)?;
            table.numbers("spline.along", along.ends(), UNIT)?;
            table.numbers("spline.scatter", [*scatter], LENGTH)?;
            table.numbers("spline.v_range", [v_range.0], ANGLE)
        }
    }
}

fn birth(table: &Table<'_>, birth: &Birth) -> Checked {
    table.value("life", &birth.life, SECONDS)?;
    table.require("shared_life", birth.shared_life.is_none_or(|seconds| seconds > 0.0), "must be above 0")?;
    table.value("speed", &birth.speed, SIGNED)?;
    table.numbers("speed_variation", [birth.speed_variation], 0.0..=10.0)?;
    table.numbers("velocity", birth.velocity, SIGNED)?;
    table.numbers("pivot", [birth.pivot], SIGNED)?;
    for (key, inherit) in [("inherit_velocity", birth.inherit_velocity), ("inherit_movement", birth.inherit_movement)] {
        table.numbers(key, inherit.iter().flat_map(|inherit| [inherit.scale, inherit.variation]), SIGNED)?;
    }
    table.value("size", &birth.size, LENGTH)?;
    table.value("angle", &birth.angle, ANGLE)?;
    table.value("spin", &birth.spin, SPIN)?;
    table.value("tumble", &birth.tumble, SPIN)?;
    table.value("shade", &birth.shade, FACTOR)?;
    table.value("alpha", &birth.alpha, FACTOR)?;
    table.value("cell", &birth.cell, CELL)?;
    table.count("tints", birth.tints.len(), LIST_MAX)?;
    table.numbers("tints", birth.tints.iter().flat_map(|tint| tint.0), UNIT)
}

fn motion(table: &Table<'_>, motion: &Motion) -> Checked {
    table.numbers("gravity", [motion.gravity], SIGNED)?;
    table.numbers("acceleration", motion.acceleration, SIGNED)?;
    table.numbers("drag", [motion.drag], 0.0..=1000.0)?;
    table.numbers("wind", [motion.wind], FACTOR)?;
    table.numbers("attraction", [motion.attraction], SIGNED)?;
    table.numbers("spring", motion.spring, SIGNED)?;
    if let Some(Turbulence { strength, wavelength, frequency }) = motion.turbulence {
        table.numbers("turbulence.strength", [strength], SIGNED)?;
        table.numbers("turbulence.wavelength", [wavelength], 0.01..=1000.0)?;
        table.numbers("turbulence.frequency", [frequency], 0.0..=30.0)?;
    }
    table.numbers(
        "collision",
        motion.collision.iter().flat_map(|collision| [collision.bounce, collision.slide]),
        UNIT,
    )?;
    if let Some(follow) = motion.follow {
        speeds(&table.enter("follow"), follow.speeds)?;
        table.numbers("follow.fractions", follow.fractions, UNIT)?;
    }
    Ok(())
}

fn speeds(table: &Table<'_>, speeds: [f32; 2]) -> Checked {
    table.numbers("speeds", speeds, 0.0..=1000.0)?;
    table.require("speeds", (speeds[1] - speeds[0]).abs() >= 0.001, "needs two different speeds")
}

fn draw(table: &Table<'_>, draw: &Draw) -> Checked {
    table.numbers("grid", draw.grid.iter().flatten().map(|&side| side as f32), 1.0..=limits::ATLAS_SIDE_MAX as f32)?;
    table.numbers("sort_bias", [draw.sort_bias], SIGNED)?;
    table.numbers("soft", [draw.soft], LENGTH)?;
    table.numbers("distortion", [draw.distortion], LENGTH)?;
    let plain = !matches!(draw.head, Facing::Upright | Facing::Plane | Facing::None)
        && draw.tail.is_none()
        && draw.flipbook.is_empty()
        && draw.blend != Blend::Distort;
    table.require(
        "mesh",
        draw.mesh.is_none() || plain,
        "cannot go with a head, a tail, a flipbook or the distort blend",
    )?;
    table.curve("size", &draw.size, UNIT, FACTOR)?;
    table.numbers("aspect", [draw.aspect], 0.01..=100.0)?;
    table.keys("color", &draw.color, UNIT)?;
    table.numbers("color", draw.color.0.iter().flat_map(|key| key.value.0), UNIT)?;
    table.curve("alpha", &draw.alpha, UNIT, UNIT)?;
    flipbook(table, &draw.flipbook)?;
    if let Some(tail) = &draw.tail {
        table.numbers("tail.time", [tail.time], 0.0..=10.0)?;
        flipbook(&table.enter("tail"), &tail.flipbook)?;
    }
    if let Some(by_speed) = &draw.by_speed {
        speeds(&table.enter("by_speed"), by_speed.speeds)?;
        table.numbers("by_speed.size", by_speed.size.into_iter().flatten(), FACTOR)?;
        table.numbers("by_speed.color", by_speed.color.iter().flatten().flat_map(|color| color.0), UNIT)?;
        table.numbers("by_speed.alpha", by_speed.alpha.into_iter().flatten(), UNIT)?;
    }
    if let Some(twinkle) = &draw.twinkle {
        table.numbers("twinkle.speed", [twinkle.speed], 0.0..=1000.0)?;
        table.numbers("twinkle.size", twinkle.size, FACTOR)?;
        table.numbers("twinkle.show_fraction", [twinkle.show_fraction], UNIT)?;
    }
    Ok(())
}

fn flipbook(table: &Table<'_>, runs: &[Cells]) -> Checked {
    table.count("flipbook", runs.len(), limits::CURVE_KEYS_MAX)?;
    for (index, run) in runs.iter().enumerate() {
        let table = table.enter("flipbook").enter(index);
        table.numbers("cells", run.cells.map(|cell| cell as f32), CELL)?;
        table.numbers("until", [run.until], UNIT)?;
        table.numbers("repeat", [run.repeat], 0.01..=100_000.0)?;
    }
    table.require("flipbook", runs.is_sorted_by(|a, b| a.until < b.until), "needs `until` to rise from run to run")
}
