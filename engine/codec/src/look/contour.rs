//! The outline of one particle at one moment: a free quad, a ring, or an edge of a strip.

use emberline_proto::v1::Outline;
use emberline_proto::v1::outline::Kind;
use glam::{Mat3, Vec2, Vec3, Vec4};

use super::sample::Sample;

/// The number of pieces that [`Contour::extremes`] divides a ring into.
const EXTREME_RING_PIECES: u32 = 8;

/// The numbers of an [`Outline`], evaluated for one particle at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contour {
    /// The axes of an oriented head, in the source's space. They include its scale, but not the source's `size_scale`.
    pub axes: Option<Mat3>,
    /// The left, top, width and height of the particle's part of the texture.
    pub window: Vec4,
    /// The colours that multiply the parts of the outline. Its kind says how many are used, and the rest are white.
    pub shades: [Vec4; 6],
    /// The radius and the z of a ring's outer, middle and inner circles.
    pub circles: [Vec2; 3],
    /// The angles that a ring starts and ends at.
    pub arc: [f32; 2],
}

impl Contour {
    /// A contour from a particle's quantities. `ring` holds those of [`crate::quantity::RING`], in order.
    pub fn new(axes: Option<Mat3>, window: Vec4, shades: [Vec4; 6], ring: [f32; 7]) -> Self {
        let [outer_radius, outer_z, inner_radius, inner_z, middle_share, start_angle, end_angle] = ring;
        let outer = Vec2::new(outer_radius, outer_z);
        let inner = Vec2::new(inner_radius, inner_z);
        let middle = inner + (outer - inner) * middle_share;
        Self {
            axes,
            window,
            shades: shades.map(|shade| shade.clamp(Vec4::ZERO, Vec4::ONE)),
            circles: [outer, middle, inner],
            arc: [start_angle, end_angle],
        }
    }

    /// The mean of the shades that `outline` uses.
    pub fn mean_shade(&self, outline: &Outline) -> Vec4 {
        let count = shade_count(outline.kind());
        self.shades[..count].iter().sum::<Vec4>() / count as f32
    }

    /// The particle's basis. That of an oriented head is its own axes. Any other takes the axes of its facing as X, Y
    /// and Z, and rotates and scales them as `sample` says.
    pub fn basis(&self, sample: &Sample) -> Mat3 {
        self.axes.unwrap_or_else(|| sample.basis())
    }

    /// A ring's point on each of its circles, `fraction` of the way along its arc, in the particle's own axes.
    pub fn spoke(&self, fraction: f32) -> [Vec3; 3] {
        let [start_angle, end_angle] = self.arc;
        let angle = start_angle + (end_angle - start_angle) * fraction;
        // Angles go anticlockwise from +Y.
        let (sin, cos) = angle.sin_cos();
        self.circles.map(|circle| {
            let [radius, z] = circle.to_array();
            Vec3::new(-sin * radius, cos * radius, z)
        })
    }

    /// Points that span the outline, in the particle's own axes. For a ring they are a few of its vertices.
    pub fn extremes(&self, outline: &Outline) -> Vec<Vec3> {
        match outline.kind() {
            Kind::Unspecified => {
                let (corners, _) = outline.lengths.as_chunks();
                corners.iter().map(|&[x, y]| Vec3::new(x, y, 0.0)).collect()
            }
            Kind::Ring => {
                let fractions = (0..=EXTREME_RING_PIECES).map(|piece| piece as f32 / EXTREME_RING_PIECES as f32);
                fractions.flat_map(|fraction| self.spoke(fraction)).collect()
            }
            Kind::Ribbon | Kind::Track => outline.lengths.iter().map(|&length| Vec3::X * length).collect(),
        }
    }
}

/// The number of shades that an outline of this kind uses.
fn shade_count(kind: Kind) -> usize {
    match kind {
        // A free quad has one for each corner.
        Kind::Unspecified => 4,
        // A ring has one for each circle.
        Kind::Ring => 3,
        // A ribbon has one for each end of an edge.
        Kind::Ribbon => 2,
        // A track has a left, a centre and a right at its ends, and again at its middle.
        Kind::Track => 6,
    }
}
