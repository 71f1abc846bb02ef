//! Checks the `animate` table, and the outlines of `draw`.

use super::table::*;
use crate::format::*;

/// Of any term of a channel.
const TERM: Limit = -1e7..=1e7;
const FIELDS_MAX: usize = 4;
const RING_SEGMENTS: Limit = 3.0..=256.0;

fn channel<T: Scalar>(outer: &Table<'_>, key: &str, Channel(terms): &Channel<T>) -> Checked {
    let Terms { start, speed, acceleration, end, change, middle, slopes, ease, curve, .. } = &**terms;
    let table = outer.enter(key);
    outer.numbers(
        key,
        [start, speed, acceleration, end, change, middle].into_iter().flatten().flat_map(|range| range.ends()),
        TERM,
    )?;
    table.require("change", end.is_none() || change.is_none(), "cannot go with end")?;
    table.require("ease", slopes.is_none() || ease.is_none(), "cannot go with slopes")?;
    let eased = middle.is_some() || slopes.is_some() || ease.is_some();
    outer.require(
        key,
        !eased || end.is_some() || change.is_some(),
        "has nowhere to ease to; give it an end or a change",
    )?;
    table.numbers("slopes", slopes.iter().flatten().copied(), -100.0..=100.0)?;
    ease.iter().try_for_each(|ease| table.curve("ease", ease, UNIT, SIGNED))?;
    curve.iter().try_for_each(|curve| {
        table.keys("curve", curve, -3600.0..=3600.0)?;
        table.numbers("curve", curve.0.iter().map(|key| key.value.into()), TERM)
    })
}

fn channels<'a, T: Scalar + 'a>(
    table: &Table<'_>,
    each: impl IntoIterator<Item = (&'a str, &'a Channel<T>)>,
) -> Checked {
    each.into_iter().try_for_each(|(key, one)| channel(table, key, one))
}

fn field(table: &Table<'_>, field: &Field) -> Checked {
    table.numbers("strength", field.strength.ends(), TERM)?;
    table.numbers("vector", field.vector, TERM)?;
    table.numbers("position", field.position, TERM)?;
    table.numbers("rotation", field.rotation.map(f32::from), TERM)?;
    table.numbers("wavelength", field.wavelength, 0.001..=100_000.0)?;
    table.numbers("steering", [field.steering], SIGNED)?;
    table.numbers("fade", field.fade.into_iter().flatten(), TERM)?;
    let ranges = field.falloff.iter().flat_map(|falloff| [falloff.distance, falloff.radius, falloff.angle]);
    table.numbers("falloff", ranges.flatten().flatten(), TERM)
}

pub(super) fn animation(table: &Table<'_>, animate: &Animation) -> Checked {
    let Animation { position, velocity, scale, window, .. } = animate;
    for (key, axes) in [("position", position), ("velocity", velocity), ("scale", scale)] {
        channels(&table.enter(key), axes.each())?;
    }
    channels(&table.enter("rotation"), animate.rotation.each())?;
    channels(&table.enter("color"), animate.color.each())?;
    channels(
        &table.enter("window"),
        [("x", &window.x), ("y", &window.y), ("width", &window.width), ("height", &window.height)],
    )?;
    channel(table, "size", &animate.size)?;
    let travel = animate.travel.iter().map(|travel| ("travel", ("speed", &travel.speed), ("heading", &travel.heading)));
    for (key, length, angle) in
        travel.chain(animate.orbit.iter().map(|orbit| ("orbit", ("radius", &orbit.radius), ("angle", &orbit.angle))))
    {
        channels(&table.enter(key), [length]).and(channels(&table.enter(key), [angle]))?;
    }
    if let Some(Turn { axis, angle }) = &animate.turn {
        table.numbers("turn.axis", axis.iter().flat_map(|range| range.ends()), TERM)?;
        channel(&table.enter("turn"), "angle", angle)?;
    }
    for (key, fade) in [("fade_in", animate.fade_in), ("fade_out", animate.fade_out)] {
        table.numbers(key, fade.map(|fade| fade.seconds), SECONDS)?;
        table.numbers(key, fade.and_then(|fade| fade.slopes).into_iter().flatten(), -100.0..=100.0)?;
    }
    table.numbers("cells.start", animate.cells.iter().flat_map(|cells| cells.start.ends()), CELL)?;
    table.numbers("cells.seconds", animate.cells.map(|cells| cells.seconds), SECONDS)?;
    table.numbers("linger", Some(animate.linger).filter(|&seconds| seconds != f32::INFINITY), SECONDS)?;
    table.count("fields", animate.fields.len(), FIELDS_MAX)?;
    animate.fields.iter().enumerate().try_for_each(|(at, one)| field(&table.enter("fields").enter(at), one))
}

pub(super) fn outline(table: &Table<'_>, draw: &Draw) -> Checked {
    let forms = [draw.corners.is_some(), draw.ring.is_some(), draw.strip.is_some(), draw.mesh.is_some()];
    table.require(
        "corners",
        forms.iter().filter(|&&given| given).count() <= 1,
        "ring, strip and mesh exclude each other",
    )?;
    table.numbers("corners", draw.corners.iter().flatten().flatten().copied(), SIGNED)?;
    let (lengths, shades): (&[f32], _) = match (&draw.strip, &draw.ring) {
        (Some(Strip::Edges(edges)), _) => (edges, 2),
        (Some(Strip::Widths(widths)), _) => (widths, 6),
        (None, Some(_)) => (&[], 3),
        (None, None) => (&[], if draw.mesh.is_some() { 0 } else { 4 }),
    };
    table.numbers("strip", lengths.iter().copied(), SIGNED)?;
    table.require(
        "shades",
        draw.shades.is_empty() || draw.shades.len() == shades,
        format_args!("must have {shades} entries here"),
    )?;
    draw.shades
        .iter()
        .enumerate()
        .try_for_each(|(at, tint)| channels(&table.enter("shades").enter(at), tint.each()))?;
    let Some(ring) = &draw.ring else { return Ok(()) };
    let table = table.enter("ring");
    table.numbers("segments", [ring.segments as f32], RING_SEGMENTS)?;
    table.numbers("fades", ring.fades.map(f32::from), 0.0..=1000.0)?;
    channels(&table, [("start", &ring.start), ("end", &ring.end)])?;
    let Ring { outer, outer_height, inner, inner_height, middle, .. } = &**ring;
    channels(
        &table,
        [
            ("outer", outer),
            ("outer_height", outer_height),
            ("inner", inner),
            ("inner_height", inner_height),
            ("middle", middle),
        ],
    )
}
