//! Checks ribbons, beams, decals, footprints and foam.

use super::table::*;
use crate::format::*;

/// Of each kind, in one effect.
const DRAWABLES_MAX: usize = 64;
/// A ribbon holds at most its rate times its life in edges.
const EDGES_MAX: f32 = 60_000.0;
const SIZE: Limit = 0.001..=100.0;

pub(super) fn check(root: &Table<'_>) -> Checked {
    each(root, "ribbon", &root.file.ribbons, ribbon)?;
    each(root, "beam", &root.file.beams, beam)?;
    each(root, "decal", &root.file.decals, decal)?;
    root.file.footprints.iter().try_for_each(|prints| footprints(&root.enter("footprints"), prints))?;
    root.file.foam.iter().try_for_each(|foam| paint(&root.enter("foam"), &foam.draw, true))
}

fn each<T>(root: &Table<'_>, key: &str, list: &[T], check: fn(&Table<'_>, &T) -> Checked) -> Checked {
    root.count(key, list.len(), DRAWABLES_MAX)?;
    list.iter().enumerate().try_for_each(|(index, item)| check(&root.enter(key).enter(index), item))
}

/// `ages` says whether there is a life for its curves to run over.
fn paint(outer: &Table<'_>, paint: &Paint, ages: bool) -> Checked {
    let table = outer.enter("draw");
    table.numbers("sort_bias", [paint.sort_bias], SIGNED)?;
    table.numbers("distortion", [paint.distortion], LENGTH)?;
    table.keys("color", &paint.color, UNIT)?;
    paint.alpha.iter().try_for_each(|alpha| table.curve("alpha", alpha, UNIT, UNIT))?;
    table.curve("size", &paint.size, UNIT, 0.0..=10.0)?;
    table.keys("tint", &paint.tint, SECONDS)?;
    table.numbers("tint_period", paint.tint_period, 0.001..=3600.0)?;
    table.value("opacity", &paint.opacity, FACTOR)?;
    let keys = [
        ("color", paint.color.0.len()),
        ("alpha", paint.alpha.as_ref().map_or(1, |a| a.0.len())),
        ("size", paint.size.0.len()),
    ];
    let cause = "is a curve over life, but this has no end; use tint or opacity, which run over seconds";
    keys.into_iter().try_for_each(|(key, count)| table.require(key, ages || count == 1, cause))
}

fn ribbon(table: &Table<'_>, ribbon: &Ribbon) -> Checked {
    table.numbers("position", ribbon.position, SIGNED)?;
    table.numbers("rotation", ribbon.rotation.map(f32::from), ANGLE)?;
    table.value("rate", &ribbon.rate, 0.0..=1e6)?;
    table.numbers("life", [ribbon.life], 0.01..=3600.0)?;
    let edges = ribbon.rate.bounds(table.file)[1] * ribbon.life;
    table.require("rate", edges <= EDGES_MAX, format_args!("times life is {edges} edges; the limit is {EDGES_MAX}"))?;
    table.value("above", &ribbon.above, SIGNED)?;
    table.value("below", &ribbon.below, SIGNED)?;
    table.numbers("gravity", [ribbon.gravity], SIGNED)?;
    table.value("enabled", &ribbon.enabled, COUNT)?;
    table.numbers("duration", [ribbon.duration], SECONDS)?;
    paint(table, &ribbon.draw, true)
}

fn beam(table: &Table<'_>, beam: &Beam) -> Checked {
    table.numbers("position", beam.position, SIGNED)?;
    table.count("targets", beam.targets.len(), Beam::TARGETS_MAX)?;
    table.numbers("targets", beam.targets.iter().flatten().copied(), SIGNED)?;
    table.numbers("segment", [beam.segment], 0.01..=1000.0)?;
    table.numbers("half_width", [beam.half_width], SIZE)?;
    table.numbers("noise", [beam.noise], UNIT)?;
    table.numbers("period", [beam.period], -3600.0..=3600.0)?;
    table.numbers("life", [beam.life], 0.01..=3600.0)?;
    table.numbers("stagger", [beam.stagger], SECONDS)?;
    table.numbers("strands", [beam.strands as f32], 1.0..=3.0)?;
    paint(table, &beam.draw, !beam.persistent)
}

fn decal(table: &Table<'_>, decal: &Decal) -> Checked {
    table.numbers("position", decal.position, SIGNED)?;
    table.numbers("radius", [decal.radius], SIZE)?;
    table.numbers("aspect", [decal.aspect], 0.01..=100.0)?;
    table.numbers("angle", decal.angle.ends(), ANGLE)?;
    table.numbers("life", [decal.life], SECONDS)?;
    let plain = Decal::default();
    let sized = (decal.radius, decal.aspect, decal.angle) != (plain.radius, plain.aspect, plain.angle);
    let cause = "is \"shadow\", which takes its size and turn from the owner's bounds";
    table.require("type", decal.kind != DecalKind::Shadow || !sized, cause)?;
    paint(table, &decal.draw, decal.life > 0.0)
}

fn footprints(table: &Table<'_>, prints: &Footprints) -> Checked {
    table.numbers("size", prints.size, SIZE)?;
    table.numbers("stride", [prints.stride], LENGTH)?;
    table.numbers("spread", [prints.spread], LENGTH)?;
    table.numbers("life", [prints.life], 0.01..=3600.0)?;
    paint(table, &prints.draw, true)
}
