//! Ribbons and tracks: strips that join particles, oldest first.
//!
//! A strip has a *point* at each particle. One that is smoothed has more between them, on a Catmull-Rom spline, which needs
//! only a point's four nearest particles and so suits a GPU's threads too.

use emberline_codec::CameraAxes;
use emberline_lane::{DrawBuilder, GraphInputs, Vertex};
use emberline_proto::v1::Outline;
use emberline_proto::v1::outline::Kind;
use glam::{Vec2, Vec3};

use super::outlines::OutlinedParticle;

/// One strip of at least two particles.
struct Strip<'a> {
    outline: &'a Outline,
    particles: &'a [OutlinedParticle],
    /// The number of pieces between two particles.
    pieces: usize,
    /// The index of its newest point.
    last: usize,
}

impl Strip<'_> {
    /// The position of a point.
    fn centre(&self, point: usize) -> Vec3 {
        let older = point / self.pieces;
        let share = (point % self.pieces) as f32 / self.pieces as f32;
        let step_from = |index: usize| Some(self.particles.get(index + 1)?.centre - self.particles[index].centre);
        let step = step_from(older).unwrap_or_default();
        // Past either end, the strip counts as going straight on.
        let step_before = older.checked_sub(1).and_then(step_from).unwrap_or(step);
        let step_after = step_from(older + 1).unwrap_or(step);
        let rest = 1.0 - share;
        let bend = (step_before - step) * rest + (step - step_after) * share;
        self.particles[older].centre + step * share + bend * (0.5 * share * rest)
    }

    /// A point as if it were a white particle with the blended shades of its two. It shows the oldest one's cell.
    fn particle_at(&self, point: usize) -> OutlinedParticle {
        let older = &self.particles[point / self.pieces];
        let newer = &self.particles[point.div_ceil(self.pieces)];
        let share = (point % self.pieces) as f32 / self.pieces as f32;
        let mut blended = OutlinedParticle {
            centre: self.centre(point),
            color: glam::Vec4::ONE,
            cell: self.particles[0].cell,
            ..*older
        };
        blended.axes.x_axis = older.axes.x_axis.lerp(newer.axes.x_axis, share);
        for (shade, newer_shade) in blended.contour.shades.iter_mut().zip(newer.contour.shades) {
            *shade = (*shade * older.color).lerp(newer_shade * newer.color, share);
        }
        blended
    }

    /// How far along the strip a point is, from 0 at the oldest to 1 at the newest.
    fn along(&self, point: usize) -> f32 {
        point as f32 / self.last as f32
    }

    /// The texture coordinate along the strip.
    fn v(&self, point: usize) -> f32 {
        if self.outline.tiled { point as f32 / self.pieces as f32 } else { self.along(point) }
    }

    fn ribbon_edge(&self, point: usize) -> [Vertex; 2] {
        let particle = self.particle_at(point);
        [0, 1].map(|side| {
            let offset = particle.axes.x_axis * self.outline.lengths[side];
            particle.vertex(offset, Vec2::new(side as f32, self.v(point)), particle.contour.shades[side])
        })
    }

    fn track_edge(&self, point: usize, camera: &CameraAxes) -> [Vertex; 3] {
        let particle = self.particle_at(point);
        // At a bend the strip runs midway between its two pieces. At either end one of them is zero.
        let from_before = (particle.centre - self.centre(point.saturating_sub(1))).normalize_or_zero();
        let to_after = (self.centre((point + 1).min(self.last)) - particle.centre).normalize_or_zero();

        // This goes from 0 at either end to 1 at the middle.
        let inward = 1.0 - (2.0 * self.along(point) - 1.0).abs();
        let lengths = &self.outline.lengths;
        let end_width = if self.along(point) < 0.5 { lengths[0] } else { lengths[2] };
        let half_width = (end_width + (lengths[1] - end_width) * inward) * particle.axes.x_axis.length();
        let across = (from_before + to_after).cross(-camera.forward).normalize_or_zero() * half_width;
        [0, 1, 2].map(|side| {
            let shade = particle.contour.shades[side].lerp(particle.contour.shades[3 + side], inward);
            particle.vertex(across * (side as f32 - 1.0), Vec2::new(side as f32 / 2.0, self.v(point)), shade)
        })
    }

    /// Fills the space between each edge and the next with quads.
    fn join<const WIDTH: usize>(
        &self,
        edge_at: impl Fn(usize) -> [Vertex; WIDTH],
        inputs_of: impl Fn(usize) -> GraphInputs,
        draw: &mut DrawBuilder<'_>,
    ) {
        // A point between two particles has the newer one's inputs.
        let cell = self.particles[0].cell.into();
        let inputs_at = |point: usize| GraphInputs { cell, next_cell: cell, ..inputs_of(point.div_ceil(self.pieces)) };
        let mut before = edge_at(0);
        for point in 1..=self.last {
            let edge = edge_at(point);
            for side in 1..WIDTH {
                draw.push(&[before[side - 1], before[side]]);
                draw.describe(|| inputs_at(point - 1));
                draw.push(&[edge[side], edge[side - 1]]);
                draw.describe(|| inputs_at(point));
            }
            before = edge;
        }
    }
}

/// Writes one strip, whose particles come oldest first. `inputs_of` gives those of the particle with an index.
pub(super) fn push_strip(
    outline: &Outline,
    particles: &[OutlinedParticle],
    inputs_of: impl Fn(usize) -> GraphInputs,
    camera: &CameraAxes,
    draw: &mut DrawBuilder<'_>,
) {
    // It takes two points to make a quad.
    if particles.len() < 2 {
        return;
    }
    let pieces = outline.segments.max(1) as usize;
    let strip = Strip { outline, particles, pieces, last: (particles.len() - 1) * pieces };
    if outline.kind() == Kind::Ribbon {
        strip.join(|point| strip.ribbon_edge(point), inputs_of, draw);
    } else {
        strip.join(|point| strip.track_edge(point, camera), inputs_of, draw);
    }
}
