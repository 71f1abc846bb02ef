//! Builds channels, curves and tints in their simplest form, so that an import holds no term that does nothing.
//!
//! A channel's *neutral* value is the one that it has when a file leaves it out: 0 for a position, and 1 for a scale.

use emberline_proto::limits;

use super::unit::{Unit, rounded};
use crate::format::{Channel, Color, Curve, Ease, Key, Range, Scalar, Terms, Tint};

/// A curve may stray from its points by this share of their spread.
const TOLERANCE_SHARE: f64 = 1e-4;
/// The least tolerance, which a flat curve gets.
const TOLERANCE_MIN: f64 = 1e-9;
/// The tolerance is multiplied by this for as long as a curve has too many keys.
const TOLERANCE_GROWTH: f64 = 4.0;
/// The most points that one straight piece of a curve stands for. It bounds the time that thinning takes.
const PIECE_POINTS_MAX: usize = 256;

/// A point of a curve, in another tool's units.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub(crate) time: f64,
    pub(crate) value: f64,
}

/// Returns a channel without the terms that change nothing.
pub(crate) fn simplified<T: Scalar>(mut terms: Terms<T>, neutral: T) -> Channel<T> {
    // With a curve, a start that is left out is the same for every channel.
    let default_start = Range::fixed(match (&terms.times, &terms.curve) {
        (Some(_), _) => T::from(1.0),
        (None, Some(_)) => T::from(0.0),
        (None, None) => neutral,
    });
    let start = terms.start.unwrap_or(default_start);
    let eases_nowhere = start.is_fixed() && terms.end == Some(start) && terms.middle.is_none();
    if eases_nowhere {
        terms = Terms { end: None, slopes: None, ease: None, group: 0, ..terms };
    }
    if start == default_start {
        terms.start = None;
    }
    Channel(Box::new(terms))
}

/// Returns a channel that keeps what it draws at birth.
pub(crate) fn steady<T: Scalar>(range: Range<T>, neutral: T) -> Channel<T> {
    simplified(Terms { start: Some(range), ..Terms::default() }, neutral)
}

/// Returns a channel that goes straight from `start` to `end` over the life.
pub(crate) fn ramp<T: Scalar>(start: Range<T>, end: Range<T>, neutral: T) -> Channel<T> {
    simplified(Terms { start: Some(start), end: Some(end), ..Terms::default() }, neutral)
}

/// Returns a channel that follows points whose times are life fractions.
pub(crate) fn following<T: Scalar>(points: &[Point], unit: Unit<T>) -> Channel<T> {
    if points.is_empty() {
        return Channel::default();
    }
    Channel(Box::new(Terms { curve: Some(curve(points, unit)), ..Terms::default() }))
}

/// Returns a curve through points, without those that a straight line passes closely enough.
pub(crate) fn curve<T: Scalar>(points: &[Point], unit: Unit<T>) -> Curve<T> {
    curve_within(points, unit, TOLERANCE_SHARE)
}

/// Returns a curve that strays from its points by up to a share of their spread.
pub(crate) fn curve_within<T: Scalar>(points: &[Point], unit: Unit<T>, tolerance_share: f64) -> Curve<T> {
    let greatest = points.iter().map(|point| point.value).fold(f64::MIN, f64::max);
    let least = points.iter().map(|point| point.value).fold(f64::MAX, f64::min);
    let mut tolerance = ((greatest - least) * tolerance_share).max(TOLERANCE_MIN);
    let mut kept = thinned(points, tolerance);
    while kept.len() > limits::CURVE_KEYS_MAX && tolerance.is_finite() {
        tolerance *= TOLERANCE_GROWTH;
        kept = thinned(points, tolerance);
    }
    let key = |point: Point| Key { at: rounded(point.time), value: unit.convert(point.value), ease: Ease::Linear };
    Curve(kept.into_iter().map(key).collect())
}

/// Draws each piece as far as it can go while it passes within `tolerance` of the points that it skips.
fn thinned(points: &[Point], tolerance: f64) -> Vec<Point> {
    let Some(&first) = points.first() else { return Vec::new() };
    let mut kept = vec![first];
    let mut piece_start = 0;
    for piece_end in 2..points.len() {
        let is_too_long = piece_end - piece_start > PIECE_POINTS_MAX;
        if is_too_long || !is_straight(&points[piece_start..=piece_end], tolerance) {
            piece_start = piece_end - 1;
            kept.push(points[piece_start]);
        }
    }
    if let [_, .., last] = points {
        kept.push(*last);
    }
    kept
}

/// Returns whether the line from the first point to the last passes within `tolerance` of those between.
fn is_straight(points: &[Point], tolerance: f64) -> bool {
    let [from, between @ .., to] = points else { return true };
    between.iter().all(|point| {
        let on_line = from.value + (to.value - from.value) * (point.time - from.time) / (to.time - from.time);
        to.time > from.time && (on_line - point.value).abs() <= tolerance
    })
}

/// Returns red, green, blue and alpha as a tint. A constant colour becomes one that a paint program can show.
pub(crate) fn tint([red, green, blue, alpha]: [Channel; 4], hsv: bool) -> Tint {
    if !hsv && let [Some(red), Some(green), Some(blue)] = [&red, &green, &blue].map(constant_component) {
        let color = Color([red, green, blue].map(|share| (share.clamp(0.0, 1.0) * 255.0).round() / 255.0));
        return Tint { rgb: (color != Color::WHITE).then_some(color), alpha, ..Tint::default() };
    }
    Tint { rgb: None, red, green, blue, alpha, hsv }
}

/// Returns the one value of a colour's channel, unless it is random or changes.
fn constant_component(channel: &Channel) -> Option<f32> {
    if *channel == Channel::default() {
        return Some(1.0);
    }
    let start = channel.0.start?;
    let is_constant = start.is_fixed() && *channel == Channel::from(start);
    is_constant.then_some(start.low)
}
