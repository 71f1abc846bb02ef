//! The outline of one particle at one moment.

use emberline_proto::limits;
use emberline_proto::v1::Outline;
use emberline_proto::v1::outline::{Kind, Number};
use glam::{Mat3, Vec2, Vec3, Vec4};

use crate::error::require;
use crate::{DecodeError, Sample};

/// An [`Outline`]'s numbers, evaluated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contour {
    /// In the source's space; `None` for a head that faces the camera.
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

/// How many `lengths` and shades a kind has.
fn counts(kind: Kind) -> (usize, usize) {
    match kind {
        Kind::Unspecified => (8, 4),
        Kind::Ring => (2, 3),
        Kind::Ribbon => (2, 2),
        Kind::Track => (3, 6),
    }
}

pub(crate) fn check(outline: &Outline, tracks: usize, attributes: usize) -> Result<(), DecodeError> {
    let Outline { lengths, axes, window, shades, ring, .. } = outline;
    let kind = Kind::try_from(outline.kind).map_err(|_| DecodeError::Invalid("an outline of an unknown kind"))?;
    let (length_count, shade_count) = counts(kind);
    let whole = [(axes, 9), (window, 4), (shades, 4 * shade_count)]
        .iter()
        .all(|(list, count)| list.is_empty() || list.len() == *count);
    let sound =
        |number: &Number| number.constant.is_finite() && number.track.is_none_or(|track| (track as usize) < tracks);
    let complete = match kind {
        Kind::Ring => ring.len() == 7 && (1..=limits::RING_SEGMENTS_MAX).contains(&outline.segments),
        Kind::Ribbon | Kind::Track => ring.is_empty() && (outline.strip as usize) < attributes,
        Kind::Unspecified => ring.is_empty(),
    };
    let finite = lengths.len() == length_count && lengths.iter().all(|length| length.is_finite());
    require(
        whole && complete && finite && [axes, window, shades, ring].into_iter().flatten().all(sound),
        "a bad outline",
    )
}

fn values<const N: usize>(numbers: &[Number], track: &impl Fn(usize) -> f32) -> Option<[f32; N]> {
    Some(numbers.first_chunk::<N>()?.map(|number| number.track.map_or(number.constant, |at| track(at as usize))))
}

/// An outline's axes, if it has any.
pub(crate) fn axes(outline: &Outline, track: &impl Fn(usize) -> f32) -> Option<Mat3> {
    values(&outline.axes, track).map(|numbers| Mat3::from_cols_array(&numbers))
}

impl Contour {
    /// Evaluates a checked outline.
    pub fn of(outline: &Outline, track: impl Fn(usize) -> f32) -> Self {
        let shade = |nth: usize| {
            values(outline.shades.get(4 * nth..)?, &track).map(|shade| Vec4::from(shade).clamp(Vec4::ZERO, Vec4::ONE))
        };
        let [outer_radius, outer_z, inner_radius, inner_z, share, start, end] =
            values(&outline.ring, &track).unwrap_or_default();
        let (outer, inner) = (Vec2::new(outer_radius, outer_z), Vec2::new(inner_radius, inner_z));
        Self {
            axes: axes(outline, &track),
            window: values(&outline.window, &track).map_or(Vec4::new(0.0, 0.0, 1.0, 1.0), Vec4::from),
            shades: std::array::from_fn(|nth| shade(nth).unwrap_or(Vec4::ONE)),
            circles: [outer, inner + (outer - inner) * share, inner],
            arc: [start, end],
        }
    }

    /// The mean of its shades.
    pub fn mean_shade(&self, outline: &Outline) -> Vec4 {
        let count = counts(outline.kind()).1;
        self.shades[..count].iter().sum::<Vec4>() / count as f32
    }

    /// Its own axes, or else the camera's as X, Y and Z, turned and scaled as the sample says.
    pub fn frame(&self, sample: &Sample) -> Mat3 {
        self.axes.unwrap_or_else(|| Mat3::from_rotation_z(sample.rotation.z) * Mat3::from_diagonal(sample.scale))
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
