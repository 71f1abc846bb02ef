//! Heads that are more than a plain quad: free corners and rings. `strips` has the rest.
//!
//! What an outline's `lengths` and a contour's `shades` mean depends on the outline's kind:
//!
//! | kind | lengths | shades |
//! | --- | --- | --- |
//! | free quad | x and y of each corner | each corner's |
//! | ring | the angles that it fades in and out over | the outer, middle and inner circle's |
//! | ribbon | each side's offset along X | each side's |
//! | track | the half-width at its oldest end, its middle and its newest end | three across at the ends, and three at the middle |

use emberline_codec::{CameraAxes, Contour, Look};
use emberline_lane::{DrawBuilder, Vertex};
use emberline_proto::v1::Outline;
use glam::{Mat3, Vec2, Vec3, Vec4};

use super::source_view::SourceView;
use super::visible::VisibleParticle;

/// A particle that has an outline, in the world's axes about the camera.
#[derive(Clone, Copy, Debug)]
pub(super) struct OutlinedParticle {
    pub(super) centre: Vec3,
    pub(super) axes: Mat3,
    pub(super) color: Vec4,
    /// The left, top, width and height of its cell in the texture.
    pub(super) cell: Vec4,
    pub(super) contour: Contour,
}

impl OutlinedParticle {
    pub(super) fn new(
        look: &Look,
        particle: &VisibleParticle,
        contour: Contour,
        source_view: &SourceView,
        camera: &CameraAxes,
    ) -> Self {
        Self {
            centre: particle.centre,
            axes: camera.head_axes(look, &source_view.placement, contour.basis(&particle.sample)),
            color: particle.sample.color,
            cell: look.cell_rectangle(contour.window, particle.sample.head_cell),
            contour,
        }
    }

    /// A vertex at an offset from the particle's centre, with texture coordinates that are given within its cell.
    pub(super) fn vertex(&self, offset: Vec3, in_cell: Vec2, shade: Vec4) -> Vertex {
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
        let mut before = self.spoke(outline, 0.0);
        for index in 1..=outline.segments {
            let spoke = self.spoke(outline, index as f32 / outline.segments as f32);
            for side in 1..spoke.len() {
                draw.push(&[before[side - 1], before[side], spoke[side], spoke[side - 1]]);
            }
            before = spoke;
        }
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
}

/// A ring's alpha at an angle from an end that fades over `fade_angle`.
fn fade_ramp(angle: f32, fade_angle: f32) -> f32 {
    if fade_angle > 0.0 { (angle / fade_angle).min(1.0) } else { 1.0 }
}
