//! Rows that are the corners of triangles and quads.

use emberline_codec::{COLOR_STEPS, Source};
use emberline_proto::v1::Vertices;
use glam::{DVec2, Vec2, Vec3Swizzles, Vec4};

use super::{Corner, aged, steps};
use crate::viewpoint::Viewpoint;

/// A size of zero would spread one texel over everything.
const SIZE_MIN: f64 = 1e-3;

fn channel(value: i64) -> f32 {
    (value as f64 / COLOR_STEPS).clamp(0.0, 1.0) as f32
}

pub(super) fn plain(source: &Source, vertices: &Vertices, view: &Viewpoint, corners: &mut Vec<Corner>) {
    let Some((rows, (color, ..))) = source.rows().zip(aged(source, view)) else { return };
    let placement = view.placement(source);
    let (axes, metres) = (placement.axes.as_dquat(), vertices.step * f64::from(placement.scale));
    corners.extend(rows.iter().map(|row| Corner {
        position: placement.base + axes * (steps(row) * metres),
        uv: Vec2::new(row[3] as f32, row[4] as f32) * vertices.uv_step,
        color: color * Vec4::from([5, 6, 7, 8].map(|column| channel(row[column]))),
    }));
}

/// Between ticks the texture slides and grows, and the triangles stay on what they were cut from.
pub(super) fn projected(source: &Source, vertices: &Vertices, view: &Viewpoint, corners: &mut Vec<Corner>) {
    let Some((rows, (color, size, age))) = source.rows().zip(aged(source, view)) else { return };
    let [before, now] = rows.uniforms().map(|uniforms| uniforms.projector());
    let [centre, u, v] = [(now.centre, before.centre), (now.u, before.u), (now.v, before.v)]
        .map(|(now, before)| now.lerp(before, view.back()));
    let base = view.placement(source).base;
    let size = (size * (1.0 + now.growth * age)).max(SIZE_MIN);
    corners.extend(rows.iter().map(|row| {
        let offset = steps(row) * vertices.step;
        let from_centre = (offset.xz() - centre) / size;
        let uv = 0.5 + DVec2::new(from_centre.dot(u), from_centre.dot(v));
        Corner { position: base + offset, uv: uv.as_vec2(), color: color * Vec4::ONE.with_w(channel(row[3])) }
    }));
}
