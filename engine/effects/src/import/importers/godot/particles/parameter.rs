//! The numbers and colours that differ between particles and over a life, and their sampling into curves.

use glam::DVec4;

use crate::format::{Channel, Curve as Keys, CurveRange, Scalar, Terms};
use crate::import::builders::channels::{Point, curve_within};
use crate::import::builders::{PLAIN, Unit};
use crate::import::importers::godot::curve::Curve;
use crate::import::importers::godot::gradient::Gradient;

/// A curve is sampled in this many even pieces. A smooth step over the whole life then strays by 0.0002.
const PIECES: usize = 64;
/// Keys are then left out as long as the curve strays by less than this share of its spread, since viewers are sent each.
const TOLERANCE_SHARE: f64 = 0.002;
/// The most corners that get samples of their own. Each takes two, and a curve may have 256 keys.
const CORNERS_MAX: usize = 90;
/// A corner may be a step, so it is also sampled this much earlier.
const STEP_WIDTH: f64 = 1e-4;

/// A number that each particle draws from a range, times a curve over its life.
pub(super) struct Parameter {
    pub(super) range: [f64; 2],
    pub(super) curve: Option<Curve>,
}

impl Parameter {
    pub(super) fn is_zero(&self) -> bool {
        self.range == [0.0; 2]
    }

    /// Returns what multiplies the drawn number at a life fraction.
    pub(super) fn factor(&self, fraction: f64) -> f64 {
        self.curve.as_ref().map_or(1.0, |curve| curve.sample(fraction))
    }

    /// Returns it as a channel, which is empty if it is always 0.
    pub(super) fn channel<T: Scalar>(&self, unit: Unit<T>) -> Channel<T> {
        let Some(start) = unit.nonzero_range(self.range) else { return Channel::default() };
        let times = self.curve.as_ref().map(|curve| CurveRange::fixed(sampled(curve, |value| value)));
        Channel(Box::new(Terms { start: Some(start), times, ..Terms::default() }))
    }
}

/// A gradient that particles take their colour from.
pub(super) struct ColorRamp {
    pub(super) gradient: Gradient,
    /// Whether its colours may be brighter than white. A texture of bytes cannot hold such.
    pub(super) passes_white: bool,
}

impl ColorRamp {
    pub(super) fn sample(&self, offset: f64) -> DVec4 {
        let color = self.gradient.sample(offset);
        if self.passes_white { color } else { color.clamp(DVec4::ZERO, DVec4::ONE) }
    }
}

/// Returns the places from 0 to 1, in order, at which to sample something that has these corners.
pub(super) fn sample_places(corners: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut places: Vec<_> = (0..=PIECES).map(|piece| piece as f64 / PIECES as f64).collect();
    for corner in corners.into_iter().filter(|corner| (STEP_WIDTH..=1.0).contains(corner)).take(CORNERS_MAX) {
        places.extend([corner - STEP_WIDTH, corner]);
    }
    places.sort_by(f64::total_cmp);
    places.dedup();
    places
}

/// Returns the format's curve through a function's values at some places.
pub(super) fn through(places: &[f64], value_at: impl Fn(f64) -> f64) -> Keys {
    let points: Vec<_> = places.iter().map(|&time| Point { time, value: value_at(time) }).collect();
    let keys = curve_within(&points, PLAIN, TOLERANCE_SHARE);
    let [least, most] = keys.bounds();
    if least == most { Keys::constant(least) } else { keys }
}

/// Returns the format's curve that follows one of Godot's, with each value converted.
pub(super) fn sampled(curve: &Curve, convert: impl Fn(f64) -> f64) -> Keys {
    through(&sample_places(curve.places()), |place| convert(curve.sample(place)))
}
