//! Checks ribbons, beams, decals, lights, texts, footprints and foam.

use emberline_proto::limits;

use super::material::check_material;
use super::ranges::{
    ANGLE, ASPECT, BEAM_STRANDS, FACTOR, HALF_SIZE, LARGE, LENGTH, LIGHT_STRENGTH, PAINT_SIZE, POSITIVE_LENGTH,
    POSITIVE_SECONDS, RIBBON_RATE, SECONDS, SIGNED, SIGNED_SECONDS, TEXT_OUTLINE, TEXT_WEIGHT, TINT_PERIOD, UNIT,
};
use super::table::{Checked, Table};
use crate::format::{Beam, Blend, Decal, DecalKind, Footprints, Light, Material, Paint, Ribbon, Text};
use crate::text::suggestion;

/// The most drawables of each kind in one effect.
const DRAWABLES_MAX: usize = 64;
/// The most edges of one ribbon, which holds at most its rate times its life.
const EDGES_MAX: f32 = 60_000.0;

/// The most fonts that one text falls back on.
const FALLBACK_FONTS_MAX: usize = 16;

pub(super) fn check_drawables(root: &Table<'_>) -> Checked {
    let file = root.file;
    check_each(root, "ribbon", &file.ribbons, check_ribbon)?;
    check_each(root, "beam", &file.beams, check_beam)?;
    check_each(root, "decal", &file.decals, check_decal)?;
    check_each(root, "light", &file.lights, check_light)?;
    check_each(root, "text", &file.texts, check_text)?;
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
    table.color_parameter(paint.color_parameter.as_deref())?;
    if let Some(alpha) = &paint.alpha {
        table.curve("alpha", alpha, UNIT, UNIT)?;
    }
    table.curve("size", &paint.size, UNIT, PAINT_SIZE)?;
    table.curve_keys("tint", &paint.tint, SECONDS)?;
    table.numbers("tint_period", paint.tint_period, TINT_PERIOD)?;
    // Viewers play this curve, and draw no random numbers.
    table.require("opacity.other_over_time", paint.opacity.other_over_time.is_none(), "is not for an opacity")?;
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
    table.value("radius", &decal.radius, HALF_SIZE)?;
    table.require("radius", decal.radius.over_time.is_none(), "takes no over_time; use the curve draw.size")?;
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

fn check_light(table: &Table<'_>, light: &Light) -> Checked {
    table.numbers("position", light.position, SIGNED)?;
    table.number("life", light.life, SECONDS)?;
    table.curve_keys("color", &light.color, UNIT)?;
    table.color_parameter(light.color_parameter.as_deref())?;
    table.curve("range", &light.range, UNIT, LENGTH)?;
    table.curve("strength", &light.strength, UNIT, LIGHT_STRENGTH)?;
    table.value("dimmer", &light.dimmer, UNIT)?;
    table.number("share", light.share, UNIT)?;

    let default = Light::default();
    let Some(name) = &light.emitter else {
        table.require("share", light.share == default.share, "needs an emitter")?;
        table.require("takes_color", !light.takes_color, "needs an emitter")?;
        let has_end = light.life > 0.0 || table.file.seconds_max().is_some();
        return table.require(
            "life",
            has_end || !light.changes_over_life(),
            "is needed for a curve, since the effect has no end",
        );
    };

    let cause = "is not for a light on particles";
    table.require("position", light.position == default.position, cause)?;
    table.require("life", light.life == default.life, cause)?;
    table.require("dimmer", light.dimmer == default.dimmer, cause)?;
    table.require("color_parameter", light.color_parameter.is_none(), cause)?;

    let emitters = table.file.all_emitters();
    let hint =
        suggestion(name, emitters.iter().map(|(_, emitter)| emitter.name.as_str()).filter(|name| !name.is_empty()));
    let lit: Vec<_> = emitters.iter().filter(|(_, emitter)| light.is_on(&emitter.name)).collect();
    table.require("emitter", !lit.is_empty(), format_args!("{name:?} is no emitter's name; {hint}"))?;
    let are_drawn = lit.iter().all(|(_, emitter)| emitter.draw.is_visible());
    table.require(
        "emitter",
        are_drawn,
        "draws nothing, so viewers get none of its particles; give it a head, with an alpha of 0",
    )?;
    let light_count = table.file.lights.iter().filter(|other| other.is_on(name)).count();
    table.require("emitter", light_count == 1, "has another light already")
}

fn check_text(table: &Table<'_>, text: &Text) -> Checked {
    let characters_max = limits::TEXT_CHARACTERS_MAX;
    let is_short = text.string.chars().count() <= characters_max;
    table.require("string", is_short, format_args!("is over the limit of {characters_max} characters"))?;
    table.count("fallback_fonts", text.fallback_fonts.len(), FALLBACK_FONTS_MAX)?;
    table.number("size", text.size, HALF_SIZE)?;
    table.number("weight", text.weight, TEXT_WEIGHT)?;
    table.number("outline", text.outline, TEXT_OUTLINE)?;
    let ems_max = *TEXT_OUTLINE.end();
    table.require(
        "outline",
        text.weight + text.outline <= ems_max,
        format_args!("and weight together must be at most {ems_max}"),
    )?;
    table.numbers("position", text.position, SIGNED)?;
    table.ranges("velocity", text.velocity, SIGNED)?;
    table.number("gravity", text.gravity, SIGNED)?;
    table.number("life", text.life, SECONDS)?;

    let draw = &table.enter("draw");
    let cause = "is not for a text, whose picture is its letters";
    draw.require("texture", text.draw.texture.is_none(), cause)?;
    draw.require("material", *text.draw.material == Material::default(), cause)?;
    draw.require("blend", text.draw.blend != Some(Blend::Distort), "cannot be \"distort\" for a text")?;
    check_paint(draw, &text.draw)?;
    if text.life == 0.0 {
        let is_still = text.gravity == 0.0 && text.velocity.iter().all(|speed| speed.ends() == [0.0; 2]);
        table.require("life", is_still, "is needed for a text that moves, or it would fly off for ever")?;
        check_no_curves_over_life(draw, &text.draw)?;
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
