//! Effekseer's easings: one that is given by its two speeds, and those that are named by a number.

use crate::import::builders::channels::Point;
use crate::import::builders::rounded;
use crate::import::syntax::Element;

/// An easing's speed is an angle away from the diagonal, which is at this many degrees.
const DIAGONAL_DEGREES: f64 = 45.0;
/// The largest speed either way, which keeps the slope finite and above zero.
const SPEED_DEGREES_MAX: f64 = 44.0;
/// A slope is rounded to one part in this, so that it is short in the file.
const SLOPE_STEPS: f64 = 1e4;
/// The number of straight pieces that stand for a named easing.
const PIECES: u32 = 50;

// The tens of a named easing's number give its family. Those from 1 to 4 are the powers from 2 to 5.
const BACK_FAMILY: i32 = 5;
const BOUNCE_FAMILY: i32 = 6;
// Its units say which end is eased. Any other number eases both.
const EASE_IN: i32 = 0;
const EASE_OUT: i32 = 1;

/// Returns the slopes at the two ends of an easing that has speeds, or `None` if it is straight.
pub(super) fn slopes(easing: &Element) -> Option<[f32; 2]> {
    let speeds =
        ["StartSpeed", "EndSpeed"].map(|key| easing.number(key, 0.0).clamp(-SPEED_DEGREES_MAX, SPEED_DEGREES_MAX));
    if speeds == [0.0; 2] {
        return None;
    }
    Some(speeds.map(|degrees| {
        let slope = libm::tan((DIAGONAL_DEGREES + degrees).to_radians());
        rounded((slope * SLOPE_STEPS).round() / SLOPE_STEPS)
    }))
}

/// Samples the easing that has this number.
pub(super) fn named_easing(number: i32) -> Vec<Point> {
    let times = (0..=PIECES).map(|piece| f64::from(piece) / f64::from(PIECES));
    times.map(|time| Point { time, value: ease(number, time) }).collect()
}

fn ease(number: i32, time: f64) -> f64 {
    let family = number / 10;
    match number % 10 {
        EASE_IN => ease_in(family, time),
        EASE_OUT => 1.0 - ease_in(family, 1.0 - time),
        _ if time < 0.5 => ease_in(family, 2.0 * time) / 2.0,
        _ => 1.0 - ease_in(family, 2.0 - 2.0 * time) / 2.0,
    }
}

fn ease_in(family: i32, time: f64) -> f64 {
    match family {
        // This is (s + 1)·t³ − s·t², which first goes back by an amount that s = 1.8 sets.
        BACK_FAMILY => (2.8 * time - 1.8) * time * time,
        BOUNCE_FAMILY => 1.0 - bounce_out(1.0 - time),
        _ => libm::pow(time, f64::from(family.clamp(1, 4) + 1)),
    }
}

/// Penner's bounce, with his numbers: four parabolas that each end at 1, and each dip a quarter as far as the last.
fn bounce_out(time: f64) -> f64 {
    let stretched = time * 2.75;
    let parabola = |centre: f64, floor: f64| (stretched - centre) * (stretched - centre) + floor;
    match stretched {
        ..1.0 => parabola(0.0, 0.0),
        ..2.0 => parabola(1.5, 0.75),
        ..2.5 => parabola(2.25, 0.9375),
        _ => parabola(2.625, 0.984_375),
    }
}
