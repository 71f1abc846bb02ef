//! The corners of triangles and quads: batches, scenery, marks, and decals once they are laid.

use emberline_codec::{COLOR_STEPS, Projector, Source};
use emberline_proto::v1::Vertices;
use glam::{Vec2, Vec3Swizzles, Vec4};

use super::decals::LaidDecal;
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
        age: aging.age,
    }));
}

/// Adds the corners of a decal that has been laid, with its texture mapped along its box.
pub(super) fn build_decal(source: &Source, laid: &LaidDecal, view: &Viewpoint, corners: &mut Vec<Corner>) {
    let Some(aging) = Aging::of(source, view) else { return };
    let texture_box = laid.decal.texture_box();
    let projector = texture_box.projector(texture_box.half_size * aging.size.max(PROJECTED_SIZE_MIN));
    corners.extend(laid.corners.iter().map(|corner| Corner {
        position: corner.position,
        uv: projector.uv(corner.projected).as_vec2(),
        color: aging.color * Vec4::ONE.with_w(corner.alpha),
        age: aging.age,
    }));
}

/// Adds a corner for each row of a mark, or of a decal in a released recording. Its projector maps it from above.
///
/// Between ticks the texture slides and grows, and the triangles stay on what they were cut from.
pub(super) fn build_projected(source: &Source, format: &Vertices, view: &Viewpoint, corners: &mut Vec<Corner>) {
    let Some(rows) = source.rows() else { return };
    let Some(aging) = Aging::of(source, view) else { return };
    let [before, now] = rows.uniforms().map(|uniforms| uniforms.projector());
    let weight = view.previous_tick_weight();
    let size = (aging.size * (1.0 + now.growth * aging.age_seconds)).max(PROJECTED_SIZE_MIN);
    let projector = Projector {
        centre: now.centre.lerp(before.centre, weight),
        u: now.u.lerp(before.u, weight) / size,
        v: now.v.lerp(before.v, weight) / size,
        ..now
    };
    let base = view.placement(source).base;
    corners.extend(rows.iter().map(|row| {
        let offset = vector_in_steps(row) * format.step;
        let uv = projector.uv(offset.xz());
        let alpha = color_channel(row[PROJECTED_ALPHA_COLUMN]);
        Corner {
            position: base + offset,
            uv: uv.as_vec2(),
            color: aging.color * Vec4::ONE.with_w(alpha),
            age: aging.age,
        }
    }));
}

fn color_channel(steps: i64) -> f32 {
    (steps as f64 / COLOR_STEPS).clamp(0.0, 1.0) as f32
}
