//! Rows that are the points of a beam's strands, such as the hops of a chain of lightning.

use emberline_codec::Source;
use emberline_proto::v1::Vertices;
use glam::DVec3;

use super::rows::{Aging, Corner, vector_in_steps};
use super::strip::{self, Edge};
use crate::scene::viewpoint::Viewpoint;

/// A row is x, y, z, and then 1 if the point starts a strand.
const STARTS_STRAND_COLUMN: usize = 3;
const COLUMNS: usize = 4;

/// A shorter vector across a beam is left at its length, so that an upright hop collapses instead of flailing.
/// `docs/protocol.md` gives the number.
const ACROSS_MIN: f64 = 0.00091;

/// What all of a beam's strands share at one moment.
struct StrandStyle {
    half_width: f64,
    /// How far the texture has scrolled, in lengths of a strand.
    scroll: f64,
    /// The eye's position, if the beam faces it and does not lie level.
    faced_eye: Option<DVec3>,
}

/// Adds the quads of each of a beam's strands. `edges` is only lent for its memory.
pub(super) fn build(
    source: &Source,
    format: &Vertices,
    view: &Viewpoint,
    edges: &mut Vec<Edge>,
    corners: &mut Vec<Corner>,
) {
    let Some(rows) = source.rows() else { return };
    let Some(aging) = Aging::of(source, view) else { return };
    let base = view.placement(source).base;
    let period = f64::from(format.scroll_period);
    let style = StrandStyle {
        half_width: f64::from(format.half_width * source.header().size_scale) * aging.size,
        scroll: if period == 0.0 { 0.0 } else { aging.age_seconds % period.abs() / period },
        faced_eye: format.face_camera.then_some(view.camera.position),
    };

    edges.clear();
    for (row, row_before) in rows.iter().zip(rows.values_before().chunks_exact(COLUMNS)) {
        if row[STARTS_STRAND_COLUMN] != 0 {
            finish_strand(edges, &style, corners);
        }
        // A point has a past only while the strands start where they did.
        let has_past = row_before[STARTS_STRAND_COLUMN] == row[STARTS_STRAND_COLUMN];
        let past = vector_in_steps(if has_past { row_before } else { row });
        let middle = base + vector_in_steps(row).lerp(past, view.previous_tick_weight()) * format.step;
        edges.push(Edge { middle, reach: DVec3::ZERO, u: 0.0, half_v: 0.0, color: aging.color, age: aging.age });
    }
    finish_strand(edges, &style, corners);
}

/// Gives a strand's points their widths and texture coordinates, adds its quads, and empties the list.
fn finish_strand(edges: &mut Vec<Edge>, style: &StrandStyle, corners: &mut Vec<Corner>) {
    let pieces = edges.len().saturating_sub(1);
    for (index, edge) in edges.iter_mut().enumerate() {
        edge.u = (index as f64 / pieces.max(1) as f64 - style.scroll) as f32;
    }
    // The two ends get no width, so the strand tapers to points.
    for index in 1..pieces {
        let middle = edges[index].middle;
        let up = style.faced_eye.map_or(DVec3::Y, |eye| (eye - middle).normalize_or_zero());
        let before = direction_across(up, middle - edges[index - 1].middle);
        let after = direction_across(up, edges[index + 1].middle - middle);
        edges[index].reach = before.midpoint(after) * style.half_width;
        edges[index].half_v = 0.5;
    }
    strip::join(edges, corners);
    edges.clear();
}

fn direction_across(up: DVec3, piece: DVec3) -> DVec3 {
    let across = up.cross(piece);
    if across.length() < ACROSS_MIN { across } else { across.normalize() }
}
