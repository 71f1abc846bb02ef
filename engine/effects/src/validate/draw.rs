//! Checks an emitter's `draw` table.

use emberline_proto::limits;

use super::channel::{check_channel, check_channels};
use super::material::check_material;
use super::ranges::{
    ASPECT, CELL, FACTOR, FLIPBOOK_REPEAT, LENGTH, RATE, RING_FADE, RING_SEGMENTS, SIGNED, TAIL_SECONDS, UNIT,
};
use super::table::{Checked, Table};
use crate::format::{Blend, BySpeed, Cells, Draw, Facing, Ring, Strip};

/// Checks the keys that give a particle another outline than the plain quad, and their shades.
pub(super) fn check_outline(table: &Table<'_>, draw: &Draw) -> Checked {
    let outlines = [draw.corners.is_some(), draw.ring.is_some(), draw.strip.is_some(), draw.mesh.is_some()];
    let outline_count = outlines.into_iter().filter(|&is_given| is_given).count();
    table.require("corners", outline_count <= 1, "ring, strip and mesh exclude each other")?;
    if let Some(corners) = draw.corners {
        table.numbers("corners", corners.into_iter().flatten(), SIGNED)?;
    }
    match draw.strip {
        Some(Strip::Edges(edges)) => table.numbers("strip", edges, SIGNED)?,
        Some(Strip::Widths(widths)) => table.numbers("strip", widths, SIGNED)?,
        None => {}
    }

    table.number("strip_pieces", draw.strip_pieces as f32, 1.0..=limits::STRIP_PIECES_MAX as f32)?;
    table.require("strip_pieces", draw.strip_pieces == 1 || draw.strip.is_some(), "needs a strip")?;
    table.require("strip_tiled", !draw.strip_tiled || draw.strip.is_some(), "needs a strip")?;

    let expected = shade_count(draw);
    let has_right_count = draw.shades.is_empty() || draw.shades.len() == expected;
    table.require("shades", has_right_count, format_args!("must have {expected} entries here"))?;
    for (index, tint) in draw.shades.iter().enumerate() {
        check_channels(&table.enter("shades").enter(index), &tint.each())?;
    }
    if let Some(ring) = &draw.ring {
        check_ring(&table.enter("ring"), ring)?;
    }
    Ok(())
}

/// Returns how many shades an outline takes. [`Draw::shades`] says where each of them applies.
fn shade_count(draw: &Draw) -> usize {
    match draw.strip {
        Some(Strip::Edges(_)) => 2,
        Some(Strip::Widths(_)) => 6,
        None if draw.ring.is_some() => 3,
        None if draw.mesh.is_some() => 0,
        None => 4,
    }
}

fn check_ring(table: &Table<'_>, ring: &Ring) -> Checked {
    table.number("segments", ring.segments as f32, RING_SEGMENTS)?;
    table.numbers("fades", ring.fades.map(f32::from), RING_FADE)?;
    check_channels(table, &[("start", &ring.start), ("end", &ring.end)])?;
    check_channels(table, &[("outer", &ring.outer), ("outer_height", &ring.outer_height)])?;
    check_channels(table, &[("inner", &ring.inner), ("inner_height", &ring.inner_height)])?;
    check_channels(table, &[("middle", &ring.middle)])
}

/// Checks the keys that [`check_outline`] does not.
pub(super) fn check_draw(table: &Table<'_>, draw: &Draw) -> Checked {
    if let Some(grid) = draw.grid {
        table.numbers("grid", grid.map(|cells| cells as f32), 1.0..=limits::ATLAS_SIDE_MAX as f32)?;
    }
    table.number("sort_bias", draw.sort_bias, SIGNED)?;
    table.number("soft", draw.soft, LENGTH)?;
    table.number("distortion", draw.distortion, LENGTH)?;
    table.require(
        "distort_in_order",
        !draw.distort_in_order || draw.blend == Blend::Distort,
        "needs the distort blend",
    )?;
    check_material(table, &draw.material)?;
    table.number("mesh_rate", draw.mesh_rate, RATE)?;
    table.require("mesh_rate", draw.mesh_rate == 0.0 || draw.mesh.is_some(), "needs a mesh")?;
    let cause = "cannot go with a head, a tail, a flipbook, frames or, without a material, the distort blend";
    table.require("mesh", draw.mesh.is_none() || suits_mesh(draw), cause)?;

    table.curve("size", &draw.size, UNIT, FACTOR)?;
    table.number("aspect", draw.aspect, ASPECT)?;
    table.curve_keys("color", &draw.color, UNIT)?;
    table.color_parameter(draw.color_parameter.as_deref())?;
    table.numbers("color", draw.color.0.iter().flat_map(|key| key.value.0), UNIT)?;
    table.curve("alpha", &draw.alpha, UNIT, UNIT)?;
    check_channels(&table.enter("scale"), &draw.scale.each())?;
    check_channels(&table.enter("rotation"), &draw.rotation.each())?;
    table.numbers("flip", draw.flip, UNIT)?;
    check_channels(&table.enter("tint"), &draw.tint.each())?;
    check_flipbook(table, &draw.flipbook)?;
    if let Some(frames) = &draw.frames {
        check_channel(&table.enter("frames"), "cell", &frames.cell)?;
        table.require("frames.random_row", !frames.random_row || draw.grid.is_some(), "needs a grid")?;
    }
    if let Some(tail) = &draw.tail {
        table.number("tail.time", tail.time, TAIL_SECONDS)?;
        table.require("tail.cap_by_age", !tail.cap_by_age || tail.time >= 0.0, "cannot go with a negative time")?;
        table.number("tail.length", tail.length, SIGNED)?;
        check_flipbook(&table.enter("tail"), &tail.flipbook)?;
    }
    if let Some(by_speed) = &draw.by_speed {
        check_by_speed(table, by_speed)?;
    }
    if let Some(twinkle) = &draw.twinkle {
        table.number("twinkle.speed", twinkle.speed, RATE)?;
        table.numbers("twinkle.size", twinkle.size, FACTOR)?;
        table.number("twinkle.show_fraction", twinkle.show_fraction, UNIT)?;
    }
    Ok(())
}

/// Returns whether a table uses none of the keys that only make sense for a quad.
fn suits_mesh(draw: &Draw) -> bool {
    !matches!(draw.head, Facing::Upright | Facing::Plane | Facing::None)
        && draw.tail.is_none()
        && draw.flipbook.is_empty()
        && draw.frames.is_none()
        && (draw.blend != Blend::Distort || !draw.material.is_plain())
}

fn check_by_speed(table: &Table<'_>, by_speed: &BySpeed) -> Checked {
    table.enter("by_speed").speeds(by_speed.speeds)?;
    if let Some(sizes) = &by_speed.size {
        table.curve("by_speed.size", sizes, UNIT, FACTOR)?;
    }
    if let Some(colors) = &by_speed.color {
        table.curve_keys("by_speed.color", colors, UNIT)?;
        table.numbers("by_speed.color", colors.0.iter().flat_map(|key| key.value.0), UNIT)?;
    }
    if let Some(alphas) = &by_speed.alpha {
        table.curve("by_speed.alpha", alphas, UNIT, UNIT)?;
    }
    Ok(())
}

fn check_flipbook(table: &Table<'_>, runs: &[Cells]) -> Checked {
    table.count("flipbook", runs.len(), limits::CURVE_KEYS_MAX)?;
    for (index, run) in runs.iter().enumerate() {
        let run_table = table.enter("flipbook").enter(index);
        run_table.numbers("cells", run.cells.map(|cell| cell as f32), CELL)?;
        run_table.number("until", run.until, UNIT)?;
        run_table.number("repeat", run.repeat, FLIPBOOK_REPEAT)?;
    }
    let is_in_order = runs.is_sorted_by(|run, next| run.until < next.until);
    table.require("flipbook", is_in_order, "needs `until` to rise from run to run")
}
