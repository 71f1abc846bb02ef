//! Heads that are more than a plain quad: free corners, rings and strips.
//!
//! What an outline's `lengths` and a contour's `shades` mean depends on the outline's kind:
//!
//! | kind | lengths | shades |
//! | --- | --- | --- |
//! | free quad | x and y of each corner | each corner's |
//! | ring | the angles that it fades in and out over | the outer, middle and inner circle's |
//! | ribbon | each side's offset along X | each side's |
//! | track | the half-width at its oldest end, its middle and its newest end | three across at the ends, and three at the middle |

use emberline_codec::{Contour, Look};
use emberline_lane::{DrawBuilder, Vertex};
use emberline_proto::v1::Outline;
use emberline_proto::v1::outline::Kind;
use glam::{Mat3, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::axes::outline_axes;
use super::quads::GridCell;
use super::source_view::SourceView;
use super::visible::VisibleParticle;
use crate::scene::camera::CameraAxes;

/// A particle that has an outline, in the world's axes about the camera.
#[derive(Clone, Copy, Debug)]
pub(super) struct OutlinedParticle {
    centre: Vec3,
    pub(super) axes: Mat3,
    color: Vec4,
    /// The left, top, width and height of its cell in the texture.
    pub(super) cell: Vec4,
    contour: Contour,
}

impl OutlinedParticle {
    pub(super) fn new(
        look: &Look,
        particle: &VisibleParticle,
        contour: Contour,
        source_view: &SourceView,
        camera: &CameraAxes,
    ) -> Self {
        // The grid divides the particle's window of the texture, and not the whole of it.
        let GridCell { position, grid } = GridCell::of(look, particle.sample.head_cell);
        let cell_size = contour.window.zw() / grid;
        let cell_corner = contour.window.xy() + cell_size * position;
        Self {
            centre: particle.centre,
            axes: outline_axes(look, &particle.sample, &contour, source_view, camera),
            color: particle.sample.color,
            cell: Vec4::new(cell_corner.x, cell_corner.y, cell_size.x, cell_size.y),
            contour,
        }
    }

    /// A vertex at an offset from the particle's centre, with texture coordinates that are given within its cell.
    fn vertex(&self, offset: Vec3, in_cell: Vec2, shade: Vec4) -> Vertex {
        let uv = [self.cell.x + self.cell.z * in_cell.x, self.cell.y + self.cell.w * in_cell.y];
        Vertex { position: (self.centre + offset).into(), uv, color: (self.color * shade).into() }
    }

    pub(super) fn push_quad(&self, outline: &Outline, draw: &mut DrawBuilder<'_>) {
        const CORNER_UVS: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
        let corner = |index: usize| {
            let local = Vec3::new(outline.lengths[2 * index], outline.lengths[2 * index + 1], 0.0);
            self.vertex(self.axes * local, CORNER_UVS[index], self.contour.shades[index])
        };
        draw.push(&[0, 1, 2, 3].map(corner));
    }

    pub(super) fn push_ring(&self, outline: &Outline, draw: &mut DrawBuilder<'_>) {
        let spokes = (0..=outline.segments).map(|index| self.spoke(outline, index as f32 / outline.segments as f32));
        join_rows(spokes, draw);
    }

    /// A ring's vertices on its three circles. `along` is from 0 at the ring's start to 1 at its end.
    fn spoke(&self, outline: &Outline, along: f32) -> [Vertex; 3] {
        let [start_angle, end_angle] = self.contour.arc;
        let sweep = (end_angle - start_angle).abs();
        let fade_in = fade_ramp(along * sweep, outline.lengths[0]);
        let fade_out = fade_ramp((1.0 - along) * sweep, outline.lengths[1]);
        let fade = Vec4::ONE.with_w(fade_in * fade_out);
        let points = self.contour.spoke(along);
        [0, 1, 2].map(|circle| {
            let uv = Vec2::new(along, circle as f32 / 2.0);
            self.vertex(self.axes * points[circle], uv, self.contour.shades[circle] * fade)
        })
    }

    /// A ribbon's vertices at this particle. `along` is from 0 at the strip's oldest point to 1 at its newest.
    fn ribbon_edge(&self, outline: &Outline, along: f32) -> [Vertex; 2] {
        [0, 1].map(|side| {
            let offset = self.axes.x_axis * outline.lengths[side];
            self.vertex(offset, Vec2::new(side as f32, along), self.contour.shades[side])
        })
    }

    /// A track's vertices at this particle, where the strip runs towards `ahead`. `along` is as for a ribbon.
    fn track_edge(&self, outline: &Outline, along: f32, ahead: Vec3, camera: &CameraAxes) -> [Vertex; 3] {
        // This goes from 0 at either end to 1 at the middle.
        let inward = 1.0 - (2.0 * along - 1.0).abs();
        let end_width = if along < 0.5 { outline.lengths[0] } else { outline.lengths[2] };
        let middle_width = outline.lengths[1];
        let half_width = (end_width + (middle_width - end_width) * inward) * self.axes.x_axis.length();
        let across = ahead.cross(-camera.forward).normalize_or_zero() * half_width;
        [0, 1, 2].map(|side| {
            let shade = self.contour.shades[side].lerp(self.contour.shades[3 + side], inward);
            self.vertex(across * (side as f32 - 1.0), Vec2::new(side as f32 / 2.0, along), shade)
        })
    }
}

/// A ring's alpha at an angle from an end that fades over `fade_angle`.
fn fade_ramp(angle: f32, fade_angle: f32) -> f32 {
    if fade_angle > 0.0 { (angle / fade_angle).min(1.0) } else { 1.0 }
}

/// Fills the space between each row of vertices and the next with quads.
fn join_rows<const WIDTH: usize>(mut rows: impl Iterator<Item = [Vertex; WIDTH]>, draw: &mut DrawBuilder<'_>) {
    let Some(mut before) = rows.next() else { return };
    for row in rows {
        for side in 1..WIDTH {
            draw.push(&[before[side - 1], before[side], row[side], row[side - 1]]);
        }
        before = row;
    }
}

/// Writes one strip, whose points come oldest first. All of it shows the texture window of its oldest particle.
pub(super) fn push_strip(
    outline: &Outline,
    points: &[OutlinedParticle],
    camera: &CameraAxes,
    draw: &mut DrawBuilder<'_>,
) {
    // It takes two points to make a quad.
    let [oldest, _, ..] = points else { return };
    let last = points.len() - 1;
    let point = |index: usize| OutlinedParticle { cell: oldest.cell, ..points[index] };
    let along = |index: usize| index as f32 / last as f32;
    if outline.kind() == Kind::Ribbon {
        join_rows((0..=last).map(|index| point(index).ribbon_edge(outline, along(index))), draw);
        return;
    }
    let direction = |from: usize, to: usize| (points[to].centre - points[from].centre).normalize_or_zero();
    // At a bend the strip runs midway between its two pieces. At either end one of them is zero.
    let ahead = |index: usize| direction(index.saturating_sub(1), index) + direction(index, (index + 1).min(last));
    join_rows((0..=last).map(|index| point(index).track_edge(outline, along(index), ahead(index), camera)), draw);
}
