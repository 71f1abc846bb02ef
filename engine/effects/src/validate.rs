//! Checks every number of an effect against its stated range, and the keys that only make sense together.

use std::f32::consts::TAU;
use std::ops::RangeInclusive;

use emberline_proto::limits;

use crate::error::Fault;
use crate::format::*;
use crate::suggestion;

const EMITTERS_MAX: usize = 256;
/// Levels of the tree, the roots included.
const DEPTH_MAX: usize = 4;
const COPIES_MAX: usize = 256;
const PARAMETERS_MAX: usize = 30;
const LIST_MAX: usize = 256;

type Limit = RangeInclusive<f32>;
const UNIT: Limit = 0.0..=1.0;
const SECONDS: Limit = 0.0..=3600.0;
const LENGTH: Limit = 0.0..=1000.0;
/// Offsets, velocities and accelerations.
const SIGNED: Limit = -1000.0..=1000.0;
const ANGLE: Limit = -2.0 * TAU..=2.0 * TAU;
const HALF_ANGLE: Limit = 0.0..=TAU / 2.0;
const SPIN: Limit = -100.0..=100.0;
const FACTOR: Limit = 0.0..=100.0;
const COUNT: Limit = -1e6..=1e6;
const CELL: Limit = 0.0..=65_535.0;

type Checked = Result<(), Fault>;

/// A table of the file, and its path.
#[derive(Clone)]
struct Table<'a> {
    file: &'a EffectFile,
    path: String,
}

impl Table<'_> {
    fn enter(&self, key: impl std::fmt::Display) -> Self {
        Self { file: self.file, path: format!("{}{key}.", self.path) }
    }

    fn require(&self, key: &str, holds: bool, cause: impl std::fmt::Display) -> Checked {
        if holds { Ok(()) } else { Err(Fault { path: format!("{}{key}", self.path), cause: format!("{key} {cause}") }) }
    }

    fn numbers(&self, key: &str, numbers: impl IntoIterator<Item = f32>, limit: Limit) -> Checked {
        numbers.into_iter().try_for_each(|number| {
            let (low, high) = (limit.start(), limit.end());
            let unit =
                if [ANGLE, SPIN, HALF_ANGLE].contains(&limit) { " radians; for degrees, write \"25deg\"" } else { "" };
            self.require(
                key,
                limit.contains(&number),
                format_args!("reaches {number}; it must be from {low} to {high}{unit}"),
            )
        })
    }

    fn count(&self, key: &str, count: usize, max: usize) -> Checked {
        self.require(key, count <= max, format_args!("has {count} entries; the limit is {max}"))
    }

    fn keys<T>(&self, key: &str, curve: &Curve<T>, domain: Limit) -> Checked {
        self.require(key, !curve.0.is_empty(), "has no keys")?;
        self.count(key, curve.0.len(), limits::CURVE_KEYS_MAX)?;
        let ordered = curve.0.iter().all(|key| domain.contains(&key.at)) && curve.0.is_sorted_by_key(|key| key.at);
        self.require(key, ordered, format_args!("needs its keys in order, from {} to {}", domain.start(), domain.end()))
    }

    fn curve(&self, key: &str, curve: &Curve, domain: Limit, limit: Limit) -> Checked {
        self.keys(key, curve, domain)?;
        self.numbers(key, curve.0.iter().map(|key| key.value), limit)
    }

    fn value<T: Scalar>(&self, key: &str, value: &Value<T>, limit: Limit) -> Checked {
        let inner = self.enter(key);
        if let Some(name) = &value.parameter {
            let known = || self.file.all_parameters().map(|(known, _)| known);
            let cause = format_args!("{name:?} is not declared; {}", suggestion(name, known()));
            inner.require("parameter", known().any(|known| known == name), cause)?;
        }
        value.over_time.iter().try_for_each(|curve| inner.curve("over_time", curve, SECONDS, COUNT))?;
        inner.numbers("period", value.period, 0.01..=3600.0)?;
        inner.require("period", value.period.is_none() || value.over_time.is_some(), "needs over_time")?;
        // The bounds would hide a NaN.
        self.numbers(key, value.range.ends().into_iter().filter(|end| !end.is_finite()), limit.clone())?;
        self.numbers(key, value.bounds(self.file), limit)
    }
}

pub(crate) fn validate(file: &EffectFile) -> Checked {
    let root = Table { file, path: String::new() };
    root.require("version", file.version == VERSION, format_args!("must be {VERSION}"))?;
    root.numbers("tolerance", file.tolerance, 0.0005..=0.25)?;
    root.count("parameters", file.parameters.len(), PARAMETERS_MAX)?;
    for (name, &Parameter { default, min, max }) in &file.parameters {
        let table = root.enter("parameters");
        let plain = name.len() <= limits::NAME_BYTES_MAX && *name == name.to_lowercase();
        table.require(name, plain, format_args!("must be at most {} bytes, in lower case", limits::NAME_BYTES_MAX))?;
        table.require(name, BUILT_IN_PARAMETERS.iter().all(|(built_in, _)| built_in != name), "is built in")?;
        table.numbers(name, [min, max], COUNT)?;
        table.require(name, (min..=max).contains(&default), "needs its default between its min and max")?;
    }
    root.require("emitter", !file.emitters.is_empty(), "is empty; an effect needs at least one")?;
    let mut count = 0;
    for (index, emitter) in file.emitters.iter().enumerate() {
        tree(&root.enter("emitter").enter(index), emitter, None, 1, &mut count)?;
    }
    Ok(())
}

fn tree(table: &Table<'_>, emitter: &Emitter, parent: Option<&Emitter>, depth: usize, count: &mut usize) -> Checked {
    *count += 1;
    table.require(
        "emitter",
        *count <= EMITTERS_MAX,
        format_args!("is past the limit of {EMITTERS_MAX} in one effect"),
    )?;
    table.require("child", depth <= DEPTH_MAX, format_args!("is nested past the limit of {DEPTH_MAX} levels"))?;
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
    let mut children = emitter.children.iter().enumerate();
    children
        .try_for_each(|(index, child)| tree(&table.enter("child").enter(index), child, Some(emitter), depth + 1, count))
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
    table.require("birth.ground_snap", !birth.ground_snap || world, "needs space = \"world\"")?;
    table.require("motion.collision", motion.collision.is_none() || world, "needs space = \"world\"")?;
    table.require(
        "motion.follow",
        motion.follow.is_none() || (root && world),
        "needs a root with space = \"world\"",
    )?;
    let ([least_burst, most_burst], most_rate) = (emit.burst.bounds(table.file), emit.rate.bounds(table.file)[1]);
    let emits = most_rate > 0.0 || most_burst >= 1.0 || emit.interval.or(emit.spacing).is_some() || emit.initial > 0;
    table.require("emit", emits, "needs a rate above 0, a burst of 1 or more, or an interval, spacing or initial")?;
    let cause = format_args!("is over emit.max_live, {}; raise that too", emit.max_live);
    table.require("emit.burst", least_burst.floor() <= emit.max_live as f32, cause)?;
    table.require("birth.life", birth.life.bounds(table.file)[1] > 0.0, "is always 0: nothing would be born")?;
    let sized = birth.size.bounds(table.file)[1] > 0.0 || !emitter.draw.is_visible();
    table.require("birth.size", sized, "is always 0; to hide the particles, write draw.head = \"none\"")?;
    let useful = emitter.draw.is_visible() || !emitter.children.is_empty();
    table.require("draw.head", useful, "is \"none\", with no tail and no child: nothing would show")
}

fn emit(table: &Table<'_>, emit: &Emit) -> Checked {
    table.value("rate", &emit.rate, COUNT)?;
    table.value("burst", &emit.burst, COUNT)?;
    table.value("enabled", &emit.enabled, COUNT)?;
    table.numbers("interval", emit.interval, SECONDS)?;
    table.numbers("spacing", emit.spacing, LENGTH)?;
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
