//! Heads that are more than a plain quad: free corners, rings and strips.

use emberline_codec::{Contour, Look};
use emberline_lane::{DrawBuilder, Vertex};
use emberline_proto::v1::Outline;
use emberline_proto::v1::outline::Kind;
use glam::{Mat3, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::Seen;
use super::axes::outline_axes;
use super::shown::Shown;
use crate::viewpoint::Axes;

/// One particle, in the world's axes about the camera.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outlined {
    centre: Vec3,
    pub(super) axes: Mat3,
    color: Vec4,
    /// The left, top, width and height of its cell.
    pub(super) cell: Vec4,
    contour: Contour,
}

impl Outlined {
    pub(super) fn new(look: &Look, shown: &Shown, contour: Contour, seen: &Seen, eye: &Axes) -> Self {
        let [columns, rows] = look.grid();
        let cell = shown.sample.head_cell;
        let size = contour.window.zw() / Vec2::new(columns as f32, rows as f32);
        let place = Vec2::new((cell % columns) as f32, (cell / columns % rows) as f32);
        let corner = contour.window.xy() + size * place;
        Self {
            centre: shown.centre,
            axes: outline_axes(look, &shown.sample, &contour, seen, eye),
            color: shown.sample.color,
            cell: Vec4::new(corner.x, corner.y, size.x, size.y),
            contour,
        }
    }

    /// `u` and `v` are within its cell.
    fn vertex(&self, offset: Vec3, [u, v]: [f32; 2], shade: Vec4) -> Vertex {
        let uv = [self.cell.x + self.cell.z * u, self.cell.y + self.cell.w * v];
        Vertex { position: (self.centre + offset).into(), uv, color: (self.color * shade).into() }
    }

    pub(super) fn quad(&self, outline: &Outline, draw: &mut DrawBuilder<'_>) {
        const UVS: [[f32; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
        let corner = |nth: usize| {
            let own = Vec3::new(outline.lengths[2 * nth], outline.lengths[2 * nth + 1], 0.0);
            self.vertex(self.axes * own, UVS[nth], self.contour.shades[nth])
        };
        draw.push(&[0, 1, 2, 3].map(corner));
    }

    pub(super) fn ring(&self, outline: &Outline, draw: &mut DrawBuilder<'_>) {
        let spokes = (0..=outline.segments).map(|nth| self.spoke(outline, nth as f32 / outline.segments as f32));
        join(spokes, draw);
    }

    /// `along` is from 0 at the ring's start to 1 at its end.
    fn spoke(&self, outline: &Outline, along: f32) -> [Vertex; 3] {
        let sweep = (self.contour.arc[1] - self.contour.arc[0]).abs();
        let ramp = |share: f32, fade: f32| if fade > 0.0 { (share * sweep / fade).min(1.0) } else { 1.0 };
        let fade = Vec4::ONE.with_w(ramp(along, outline.lengths[0]) * ramp(1.0 - along, outline.lengths[1]));
        let points = self.contour.spoke(along);
        [0, 1, 2].map(|circle| {
            let uv = [along, circle as f32 / 2.0];
            self.vertex(self.axes * points[circle], uv, self.contour.shades[circle] * fade)
        })
    }

    /// `along` is from 0 at the strip's oldest point to 1 at its newest.
    fn ribbon_edge(&self, outline: &Outline, along: f32) -> [Vertex; 2] {
        [0, 1].map(|side| {
            self.vertex(self.axes.x_axis * outline.lengths[side], [side as f32, along], self.contour.shades[side])
        })
    }

    /// Likewise. `ahead` is the way that the strip runs here.
    fn track_edge(&self, outline: &Outline, along: f32, ahead: Vec3, eye: &Axes) -> [Vertex; 3] {
        // From 0 at either end to 1 at the middle.
        let inward = 1.0 - (2.0 * along - 1.0).abs();
        let end_width = outline.lengths[if along < 0.5 { 0 } else { 2 }];
        let half_width = (end_width + (outline.lengths[1] - end_width) * inward) * self.axes.x_axis.length();
        let across = ahead.cross(-eye.forward).normalize_or_zero() * half_width;
        [0, 1, 2].map(|side| {
            let shade = self.contour.shades[side].lerp(self.contour.shades[3 + side], inward);
            self.vertex(across * (side as f32 - 1.0), [side as f32 / 2.0, along], shade)
        })
    }
}

/// Fills the space between each row of vertices and the next with quads.
fn join<const WIDE: usize>(mut rows: impl Iterator<Item = [Vertex; WIDE]>, draw: &mut DrawBuilder<'_>) {
    let Some(mut before) = rows.next() else { return };
    for row in rows {
        for side in 1..WIDE {
            draw.push(&[before[side - 1], before[side], row[side], row[side - 1]]);
        }
        before = row;
    }
}

/// One strip, oldest first. All of it shows the texture window of its oldest particle.
pub(super) fn strip(outline: &Outline, points: &[Outlined], eye: &Axes, draw: &mut DrawBuilder<'_>) {
    let [oldest, _, ..] = points else { return };
    let last = points.len() - 1;
    let point = |nth: usize| Outlined { cell: oldest.cell, ..points[nth] };
    let along = |nth: usize| nth as f32 / last as f32;
    if outline.kind() == Kind::Ribbon {
        return join((0..=last).map(|nth| point(nth).ribbon_edge(outline, along(nth))), draw);
    }
    let way = |from: usize, to: usize| (points[to].centre - points[from].centre).normalize_or_zero();
    let ahead = |nth: usize| way(nth.saturating_sub(1), nth) + way(nth, (nth + 1).min(last));
    join((0..=last).map(|nth| point(nth).track_edge(outline, along(nth), ahead(nth), eye)), draw);
}
