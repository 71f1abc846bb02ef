//! The outline that a procedural mesh is swept from.

use glam::{DVec2, DVec3};

use super::{number, pair};
use crate::import::syntax::Element;

// The types of profile.
const SPHERE: i32 = 0;
const CONE: i32 = 1;
const CYLINDER: i32 = 2;
const SPLINE: i32 = 3;

/// The four points of a spline whose file does not say.
const DEFAULT_SPLINE: [[f32; 2]; 4] = [[1.0, 0.0], [1.0, 0.5], [1.0, 1.0], [1.0, 2.0]];

/// A curve whose points are each a radius and a height.
pub(super) enum Profile {
    /// A part of a circle, between two latitudes.
    Arc {
        radius: f64,
        latitudes: [f64; 2],
    },
    Line([DVec2; 2]),
    /// A natural cubic spline through four points.
    Spline([DVec2; 4]),
}

impl Profile {
    /// Reads a model's `Shape`.
    pub(super) fn read(shape: &Element) -> Self {
        let length = |key, default| f64::from(number(shape, key, default));
        let radius = length("Radius", 1.0);
        let depth = length("Depth", 1.0);
        match shape.choice("PrimitiveType", SPHERE) {
            CONE => Self::Line([DVec2::ZERO, DVec2::new(radius, depth)]),
            CYLINDER => Self::Line([DVec2::new(radius, 0.0), DVec2::new(length("Radius2", 1.0), depth)]),
            SPLINE => Self::Spline(std::array::from_fn(|index| {
                pair(shape.get(&format!("Point{}", index + 1)), DEFAULT_SPLINE[index]).as_dvec2()
            })),
            _ => {
                let latitude = |height: f64| libm::asin((height / radius.abs().max(f64::EPSILON)).clamp(-1.0, 1.0));
                Self::Arc { radius, latitudes: [length("DepthMin", -1.0), length("DepthMax", 1.0)].map(latitude) }
            }
        }
    }

    /// The point that is a share of the way along, once that is turned about Y by an angle from +Z.
    pub(super) fn swept(&self, along: f64, angle: f64) -> DVec3 {
        let DVec2 { x: radius, y: height } = self.at(along.clamp(0.0, 1.0));
        let (sin, cos) = libm::sincos(angle);
        DVec3::new(radius * sin, height, radius * cos)
    }

    fn at(&self, along: f64) -> DVec2 {
        match *self {
            Self::Arc { radius, latitudes: [lowest, highest] } => {
                let (sin, cos) = libm::sincos(lowest + (highest - lowest) * along);
                DVec2::new(cos, sin) * radius
            }
            Self::Line([start, end]) => start.lerp(end, along),
            Self::Spline(points) => spline_at(points, along),
        }
    }
}

/// Each of the three pieces takes a share of the way that is in proportion to the distance between its ends.
fn spline_at(points: [DVec2; 4], along: f64) -> DVec2 {
    let lengths = [0, 1, 2].map(|piece| points[piece].distance(points[piece + 1]));
    let mut remaining = along * lengths.iter().sum::<f64>();

    // A natural spline is straight at its ends. Its second derivatives between solve 4·m₁ + m₂ = 6·b₁ and m₁ + 4·m₂ = 6·b₂.
    let [first_bend, second_bend] = [1, 2].map(|index| points[index - 1] - 2.0 * points[index] + points[index + 1]);
    let curvatures =
        [DVec2::ZERO, (4.0 * first_bend - second_bend) * 0.4, (4.0 * second_bend - first_bend) * 0.4, DVec2::ZERO];
    for (piece, length) in lengths.into_iter().enumerate() {
        if remaining <= length && length > 0.0 {
            let share = remaining / length;
            let sag = |share: f64| (share * share * share - share) / 6.0;
            return points[piece].lerp(points[piece + 1], share)
                + curvatures[piece] * sag(1.0 - share)
                + curvatures[piece + 1] * sag(share);
        }
        remaining -= length;
    }
    points[3]
}
