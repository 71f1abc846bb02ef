//! Checks ribbons, beams, decals, footprints and foam.

use super::material::check_material;
use super::ranges::{
    ANGLE, ASPECT, BEAM_STRANDS, FACTOR, HALF_SIZE, LARGE, LENGTH, PAINT_SIZE, POSITIVE_LENGTH, POSITIVE_SECONDS,
    RIBBON_RATE, SECONDS, SIGNED, SIGNED_SECONDS, TINT_PERIOD, UNIT,
};
use super::table::{Checked, Table};
use crate::format::{Beam, Decal, DecalKind, Footprints, Paint, Ribbon};

/// The most drawables of each kind in one effect.
const DRAWABLES_MAX: usize = 64;
/// The most edges of one ribbon, which holds at most its rate times its life.
const EDGES_MAX: f32 = 60_000.0;

pub(super) fn check_drawables(root: &Table<'_>) -> Checked {
    let file = root.file;
    check_each(root, "ribbon", &file.ribbons, check_ribbon)?;
    check_each(root, "beam", &file.beams, check_beam)?;
    check_each(root, "decal", &file.decals, check_decal)?;
    if let Some(footprints) = &file.footprints {
        check_footprints(&root.enter("footprints"), footprints)?;
    }
    if let Some(foam) = &file.foam {
        check_paint(&root.enter("foam").enter("draw"), &foam.draw)?;
    }
    Ok(())
}

fn check_each<T>(root: &Table<'_>, key: &str, drawables: &[T], check: fn(&Table<'_>, &T) -> Checked) -> Checked {
    root.count(key, drawables.len(), DRAWABLES_MAX)?;
    for (index, drawable) in drawables.iter().enumerate() {
        check(&root.enter(key).enter(index), drawable)?;
    }
    Ok(())
}

fn check_paint(table: &Table<'_>, paint: &Paint) -> Checked {
    table.number("sort_bias", paint.sort_bias, SIGNED)?;
    table.number("distortion", paint.distortion, LENGTH)?;
    check_material(table, &paint.material)?;
    table.require(
        "material.data",
        paint.material.data.is_empty(),
        "is only for particles; a formula can use life and age",
    )?;
    table.require("material.blend_cells", !paint.material.blend_cells, "is only for particles")?;
    table.curve_keys("color", &paint.color, UNIT)?;
    if let Some(alpha) = &paint.alpha {
        table.curve("alpha", alpha, UNIT, UNIT)?;
    }
    table.curve("size", &paint.size, UNIT, PAINT_SIZE)?;
    table.curve_keys("tint", &paint.tint, SECONDS)?;
    table.numbers("tint_period", paint.tint_period, TINT_PERIOD)?;
    table.value("opacity", &paint.opacity, FACTOR)
}

/// Checks the paint of a drawable that lasts until it is stopped, and so has no life for curves to run over.
fn check_no_curves_over_life(table: &Table<'_>, paint: &Paint) -> Checked {
    let cause = "is a curve over life, but this has no end; use tint or opacity, which run over seconds";
    table.require("color", paint.color.0.len() == 1, cause)?;
    table.require("alpha", paint.alpha.as_ref().is_none_or(|alpha| alpha.0.len() == 1), cause)?;
    table.require("size", paint.size.0.len() == 1, cause)?;
    let cause = "is a curve over life, but this has no end; give one number, or write a formula of age";
    let dissolve = paint.material.dissolve.as_ref();
    table.require("material.dissolve.amount", dissolve.is_none_or(|dissolve| dissolve.amount.0.len() == 1), cause)?;
    table.require("material.emissive", paint.material.emissive.0.len() == 1, cause)
}

fn check_ribbon(table: &Table<'_>, ribbon: &Ribbon) -> Checked {
    table.numbers("position", ribbon.position, SIGNED)?;
    table.numbers("rotation", ribbon.rotation.map(f32::from), ANGLE)?;
    table.value("rate", &ribbon.rate, RIBBON_RATE)?;
    table.number("life", ribbon.life, POSITIVE_SECONDS)?;
    let edges = ribbon.rate.most(table.file) * ribbon.life;
    table.require("rate", edges <= EDGES_MAX, format_args!("times life is {edges} edges; the limit is {EDGES_MAX}"))?;
    table.value("above", &ribbon.above, SIGNED)?;
    table.value("below", &ribbon.below, SIGNED)?;
    table.number("gravity", ribbon.gravity, SIGNED)?;
    table.value("enabled", &ribbon.enabled, LARGE)?;
    table.number("duration", ribbon.duration, SECONDS)?;
    check_paint(&table.enter("draw"), &ribbon.draw)
}

fn check_beam(table: &Table<'_>, beam: &Beam) -> Checked {
    table.numbers("position", beam.position, SIGNED)?;
    table.count("targets", beam.targets.len(), Beam::TARGETS_MAX)?;
    table.numbers("targets", beam.targets.iter().flatten().copied(), SIGNED)?;
    table.number("segment", beam.segment, POSITIVE_LENGTH)?;
    table.number("half_width", beam.half_width, HALF_SIZE)?;
    table.number("noise", beam.noise, UNIT)?;
    table.number("period", beam.period, SIGNED_SECONDS)?;
    table.number("life", beam.life, POSITIVE_SECONDS)?;
    table.number("stagger", beam.stagger, SECONDS)?;
    table.number("strands", beam.strands as f32, BEAM_STRANDS)?;
    check_paint(&table.enter("draw"), &beam.draw)?;
    if beam.persistent {
        check_no_curves_over_life(&table.enter("draw"), &beam.draw)?;
    }
    Ok(())
}

fn check_decal(table: &Table<'_>, decal: &Decal) -> Checked {
    table.numbers("position", decal.position, SIGNED)?;
    table.number("radius", decal.radius, HALF_SIZE)?;
    table.number("aspect", decal.aspect, ASPECT)?;
    table.ranges("angle", [decal.angle], ANGLE)?;
    table.number("life", decal.life, SECONDS)?;
    if decal.kind == DecalKind::Shadow {
        let default = Decal::default();
        let has_default_box =
            decal.radius == default.radius && decal.aspect == default.aspect && decal.angle == default.angle;
        table.require(
            "type",
            has_default_box,
            "is \"shadow\", which takes its size and turn from the owner's bounds",
        )?;
    }
    check_paint(&table.enter("draw"), &decal.draw)?;
    if decal.life == 0.0 {
        check_no_curves_over_life(&table.enter("draw"), &decal.draw)?;
    }
    Ok(())
}

fn check_footprints(table: &Table<'_>, footprints: &Footprints) -> Checked {
    table.numbers("size", footprints.size, HALF_SIZE)?;
    table.number("stride", footprints.stride, LENGTH)?;
    table.number("spread", footprints.spread, LENGTH)?;
    table.number("life", footprints.life, POSITIVE_SECONDS)?;
    check_paint(&table.enter("draw"), &footprints.draw)
}
