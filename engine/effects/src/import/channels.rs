//! Builds channels, curves and tints in their simplest form, so that an import holds no term that does nothing.

use emberline_proto::limits;

use super::unit::{Unit, rounded};
use crate::format::{Channel, Color, Curve, Ease, Key, Range, Scalar, Terms, Tint};

/// How far a curve may stray from its points, as a share of their range.
const CURVE_TOLERANCE: f64 = 1e-4;
/// The most points that one straight piece of a curve stands for. It bounds the time that thinning takes.
const PIECE_POINTS_MAX: usize = 256;

/// `neutral` is what the channel is when a file leaves it out.
pub(super) fn channel<T: Scalar>(mut terms: Terms<T>, neutral: T) -> Channel<T> {
    let neutral = Range::fixed(if terms.curve.is_some() { T::from(0.0) } else { neutral });
    let start = terms.start.unwrap_or(neutral);
    let eases_nowhere = start.is_fixed() && terms.end == Some(start) && terms.middle.is_none();
    if eases_nowhere {
        terms = Terms { end: None, slopes: None, ease: None, group: 0, ..terms };
    }
    if start == neutral {
        terms.start = None;
    }
    Channel(Box::new(terms))
}

/// A channel that keeps what it draws at birth.
pub(super) fn steady<T: Scalar>(range: Range<T>, neutral: T) -> Channel<T> {
    channel(Terms { start: Some(range), ..Terms::default() }, neutral)
}

/// A channel that goes straight from `start` to `end` over the life.
pub(super) fn ramp<T: Scalar>(start: Range<T>, end: Range<T>, neutral: T) -> Channel<T> {
    channel(Terms { start: Some(start), end: Some(end), ..Terms::default() }, neutral)
}

/// A channel that follows points of `[life fraction, value]`.
pub(super) fn following<T: Scalar>(points: &[[f64; 2]], unit: Unit<T>) -> Channel<T> {
    let curve = (!points.is_empty()).then(|| curve(points, unit));
    Channel(Box::new(Terms { curve, ..Terms::default() }))
}

/// A curve through points of `[at, value]`, without those that a straight line passes closely enough.
pub(super) fn curve<T: Scalar>(points: &[[f64; 2]], unit: Unit<T>) -> Curve<T> {
    let values = points.iter().map(|&[_, value]| value);
    let spread = values.clone().fold(f64::MIN, f64::max) - values.fold(f64::MAX, f64::min);
    let mut tolerance = (spread * CURVE_TOLERANCE).max(1e-9);
    let mut kept = thinned(points, tolerance);
    while kept.len() > limits::CURVE_KEYS_MAX && tolerance.is_finite() {
        tolerance *= 4.0;
        kept = thinned(points, tolerance);
    }
    let key = |[at, value]: [f64; 2]| Key { at: rounded(at), value: unit.one(value), ease: Ease::Linear };
    Curve(kept.into_iter().map(key).collect())
}

/// Draws each piece as far as it can go while it passes within `tolerance` of the points that it skips.
fn thinned(points: &[[f64; 2]], tolerance: f64) -> Vec<[f64; 2]> {
    let mut kept = Vec::from_iter(points.first().copied());
    let mut anchor = 0;
    for next in 2..points.len() {
        let [from, first] = points[anchor];
        let [to, last] = points[next];
        let is_on_line = |&[at, value]: &[f64; 2]| {
            let on_line = first + (last - first) * (at - from) / (to - from);
            to > from && (on_line - value).abs() <= tolerance
        };
        if next - anchor > PIECE_POINTS_MAX || !points[anchor + 1..next].iter().all(is_on_line) {
            anchor = next - 1;
            kept.push(points[anchor]);
        }
    }
    if let [_, .., last] = points {
        kept.push(*last);
    }
    kept
}

/// The one value of a colour's channel, unless it is random or changes.
fn constant(channel: &Channel) -> Option<f32> {
    match channel.0.start {
        None => (*channel == Channel::default()).then_some(1.0),
        Some(start) => (start.is_fixed() && *channel == start.into()).then_some(start.low),
    }
}

/// Red, green, blue and alpha as a tint. A constant colour becomes one that a paint program can show.
pub(super) fn tint([red, green, blue, alpha]: [Channel; 4], hsv: bool) -> Tint {
    match [&red, &green, &blue].map(constant) {
        [Some(red), Some(green), Some(blue)] if !hsv => {
            let color = Color([red, green, blue].map(|share| (share.clamp(0.0, 1.0) * 255.0).round() / 255.0));
            Tint { rgb: (color != Color::WHITE).then_some(color), alpha, ..Tint::default() }
        }
        _ => Tint { rgb: None, red, green, blue, alpha, hsv },
    }
}
