//! Rows that are the corners of triangles and quads: batches, scenery and decals.

use emberline_codec::{COLOR_STEPS, Source};
use emberline_proto::v1::Vertices;
use glam::{DVec2, Vec2, Vec3Swizzles, Vec4};

use super::rows::{Aging, Corner, vector_in_steps};
use crate::scene::viewpoint::Viewpoint;

// These columns follow x, y and z, as `Vertices.Form` in `look.proto` lists them.
const U_COLUMN: usize = 3;
const V_COLUMN: usize = 4;
const COLOR_COLUMNS: [usize; 4] = [5, 6, 7, 8];
const PROJECTED_ALPHA_COLUMN: usize = 3;

/// The least size of a decal's texture. A size of zero would spread one texel over everything.
const PROJECTED_SIZE_MIN: f64 = 1e-3;

/// Adds a corner for each row that has its own texture coordinates and colour.
pub(super) fn build_plain(source: &Source, format: &Vertices, view: &Viewpoint, corners: &mut Vec<Corner>) {
    let Some(rows) = source.rows() else { return };
    let Some(aging) = Aging::of(source, view) else { return };
    let placement = view.placement(source);
    let axes = placement.axes.as_dquat();
    let step_metres = format.step * f64::from(placement.scale);
    corners.extend(rows.iter().map(|row| Corner {
        position: placement.base + axes * (vector_in_steps(row) * step_metres),
        uv: Vec2::new(row[U_COLUMN] as f32, row[V_COLUMN] as f32) * format.uv_step,
        color: aging.color * Vec4::from(COLOR_COLUMNS.map(|column| color_channel(row[column]))),
    }));
}

/// Adds a corner for each row of a decal, whose texture its projector maps from above.
///
/// Between ticks the texture slides and grows, and the triangles stay on what they were cut from.
pub(super) fn build_projected(source: &Source, format: &Vertices, view: &Viewpoint, corners: &mut Vec<Corner>) {
    let Some(rows) = source.rows() else { return };
    let Some(aging) = Aging::of(source, view) else { return };
    let [before, now] = rows.uniforms().map(|uniforms| uniforms.projector());
    let weight = view.previous_tick_weight();
    let centre = now.centre.lerp(before.centre, weight);
    let u_axis = now.u.lerp(before.u, weight);
    let v_axis = now.v.lerp(before.v, weight);
    let size = (aging.size * (1.0 + now.growth * aging.age_seconds)).max(PROJECTED_SIZE_MIN);
    let base = view.placement(source).base;
    corners.extend(rows.iter().map(|row| {
        let offset = vector_in_steps(row) * format.step;
        let from_centre = (offset.xz() - centre) / size;
        // The projector's centre is the middle of the texture.
        let uv = 0.5 + DVec2::new(from_centre.dot(u_axis), from_centre.dot(v_axis));
        let alpha = color_channel(row[PROJECTED_ALPHA_COLUMN]);
        Corner { position: base + offset, uv: uv.as_vec2(), color: aging.color * Vec4::ONE.with_w(alpha) }
    }));
}

fn color_channel(steps: i64) -> f32 {
    (steps as f64 / COLOR_STEPS).clamp(0.0, 1.0) as f32
}
