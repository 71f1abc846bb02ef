//! The outline of one particle at one moment.

use emberline_proto::v1::Outline;
use emberline_proto::v1::outline::Kind;
use glam::{EulerRot, Mat3, Vec2, Vec3, Vec4};

use crate::Sample;

/// An [`Outline`]'s numbers, evaluated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contour {
    /// In the source's space, with the scale but not the source's `size_scale`; `None` unless the head is oriented.
    pub axes: Option<Mat3>,
    /// The left, top, width and height of its part of the texture.
    pub window: Vec4,
    /// As many count as its kind has. The rest are white.
    pub shades: [Vec4; 6],
    /// A ring's outer, middle and inner circles: each one's radius and z.
    pub circles: [Vec2; 3],
    /// The angles that a ring starts and ends at.
    pub arc: [f32; 2],
}

/// How many `lengths` an outline of this kind has.
pub(crate) fn length_count(kind: Kind) -> usize {
    match kind {
        Kind::Unspecified => 8,
        Kind::Ring | Kind::Ribbon => 2,
        Kind::Track => 3,
    }
}

fn shade_count(kind: Kind) -> usize {
    match kind {
        Kind::Unspecified => 4,
        Kind::Ring => 3,
        Kind::Ribbon => 2,
        Kind::Track => 6,
    }
}

/// Turns about Z, then X, then Y.
pub(crate) fn euler_axes(angles: Vec3) -> Mat3 {
    Mat3::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z)
}

impl Contour {
    /// `ring` is the quantities of that name, in order.
    pub fn new(axes: Option<Mat3>, window: Vec4, shades: [Vec4; 6], ring: [f32; 7]) -> Self {
        let [outer_radius, outer_z, inner_radius, inner_z, share, start, end] = ring;
        let outer = Vec2::new(outer_radius, outer_z);
        let inner = Vec2::new(inner_radius, inner_z);
        Self {
            axes,
            window,
            shades: shades.map(|shade| shade.clamp(Vec4::ZERO, Vec4::ONE)),
            circles: [outer, inner + (outer - inner) * share, inner],
            arc: [start, end],
        }
    }

    /// The mean of its shades.
    pub fn mean_shade(&self, outline: &Outline) -> Vec4 {
        let count = shade_count(outline.kind());
        self.shades[..count].iter().sum::<Vec4>() / count as f32
    }

    /// Its own axes, or else those of its facing as X, Y and Z, turned and scaled as the sample says.
    pub fn frame(&self, sample: &Sample) -> Mat3 {
        self.axes.unwrap_or_else(|| euler_axes(sample.rotation) * Mat3::from_diagonal(sample.scale))
    }

    /// A ring's point on each circle, `along` of the way from its start, in the particle's own axes.
    pub fn spoke(&self, along: f32) -> [Vec3; 3] {
        let (sin, cos) = (self.arc[0] + (self.arc[1] - self.arc[0]) * along).sin_cos();
        self.circles.map(|circle| Vec3::new(-sin * circle.x, cos * circle.x, circle.y))
    }

    /// Points that span it, in the particle's own axes. For a ring they are a few of its vertices.
    pub fn extremes(&self, outline: &Outline) -> Vec<Vec3> {
        match outline.kind() {
            Kind::Unspecified => outline.lengths.as_chunks().0.iter().map(|&[x, y]| Vec3::new(x, y, 0.0)).collect(),
            Kind::Ring => (0..=8).flat_map(|nth| self.spoke(nth as f32 / 8.0)).collect(),
            Kind::Ribbon | Kind::Track => outline.lengths.iter().map(|&x| Vec3::X * x).collect(),
        }
    }
}
