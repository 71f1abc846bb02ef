//! Effekseer's kinds of number, as channels.

use super::super::channels::{channel, curve, steady};
use super::super::element::Element;
use super::super::number;
use super::super::unit::{DEGREES, PLAIN, Unit, rounded};
use super::{Project, fcurve};
use crate::format::{Angle, Beyond, Channel, Over, Range, Scalar, Terms};

pub(super) const FRAMES_A_SECOND: f64 = 60.0;
pub(super) const FRAME: Unit = Unit::scaled(1.0 / FRAMES_A_SECOND);
/// An hour, which is the longest time in the format.
pub(super) const FRAMES_MAX: f64 = 216_000.0;
/// The names of a vector's components.
pub(super) const AXES: [&str; 3] = ["X", "Y", "Z"];
/// The straight pieces that stand for a named easing.
const EASE_PIECES: u32 = 50;

/// A random value, or a bare number.
pub(super) fn range(value: &Element, default: f64) -> [f64; 2] {
    let [a, b] = match value.parsed(number) {
        Some(bare) => [bare; 2],
        None => ["Min", "Max"].map(|bound| value.number(bound, default)),
    };
    [a.min(b), a.max(b)].map(|end| end.clamp(-1e6, 1e6))
}

/// A random vector.
pub(super) fn ranges(vector: &Element, unit: Unit, defaults: [f64; 3]) -> [Range; 3] {
    [0, 1, 2].map(|axis| unit.range(range(vector.at(AXES[axis]), defaults[axis])))
}

/// A count that may be infinite.
pub(super) fn countable(value: &Element, default: f64) -> f64 {
    let count = value.parsed(number).unwrap_or(value.number("Value", default));
    if value.flag("Infinite", false) { f64::INFINITY } else { count }
}

/// What a curve, or a run of cells, does past an end.
pub(super) fn beyond(selector: i32) -> Beyond {
    match selector {
        1 => Beyond::Repeat,
        2 => Beyond::Reverse,
        _ => Beyond::Hold,
    }
}

/// An easing's speeds are degrees away from the diagonal. `None` if it is straight.
pub(super) fn slopes(easing: &Element) -> Option<[f32; 2]> {
    let speeds = ["StartSpeed", "EndSpeed"].map(|key| easing.number(key, 0.0).clamp(-44.0, 44.0));
    let slope = |degrees: f64| rounded((libm::tan((45.0 + degrees).to_radians()) * 1e4).round() / 1e4);
    (speeds != [0.0; 2]).then(|| speeds.map(slope))
}

/// Penner's bounce: four parabolas that each end at 1.
fn bounce(t: f64) -> f64 {
    let x = t * 2.75;
    let (centre, floor) = match x {
        ..1.0 => (0.0, 0.0),
        ..2.0 => (1.5, 0.75),
        ..2.5 => (2.25, 0.9375),
        _ => (2.625, 0.984_375),
    };
    (x - centre) * (x - centre) + floor
}

/// The curves that are named by a number: tens for the family, and units for in, out or both.
fn named_ease(kind: i32) -> Vec<[f64; 2]> {
    let rising = |t: f64| match kind / 10 {
        5 => (2.8 * t - 1.8) * t * t,
        6 => 1.0 - bounce(1.0 - t),
        family => libm::pow(t, f64::from(family.clamp(1, 4) + 1)),
    };
    let eased = |t: f64| match kind % 10 {
        0 => rising(t),
        1 => 1.0 - rising(1.0 - t),
        _ if t < 0.5 => rising(2.0 * t) / 2.0,
        _ => 1.0 - rising(2.0 - 2.0 * t) / 2.0,
    };
    (0..=EASE_PIECES).map(|piece| f64::from(piece) / f64::from(EASE_PIECES)).map(|t| [t, eased(t)]).collect()
}

/// One component of a vector or, with no `axis`, a scalar.
#[derive(Clone, Copy)]
pub(super) struct Quantity<T = f32> {
    pub(super) axis: &'static str,
    pub(super) unit: Unit<T>,
    /// Effekseer's default, in its units.
    pub(super) default: f64,
    /// The channel's default, in ours.
    pub(super) neutral: T,
    /// Converts a curve's random offset to the file's units. It is in the runtime's own, and so an angle's is in radians.
    offset_factor: f64,
}

impl Quantity {
    /// One whose default is also its channel's.
    pub(super) fn new(axis: &'static str, unit: Unit, default: f64) -> Self {
        Self { axis, unit, default, neutral: unit.one(default), offset_factor: 1.0 }
    }

    /// The same with another default for its channel.
    pub(super) fn with_neutral(self, neutral: f32) -> Self {
        Self { neutral, ..self }
    }
}

impl Quantity<Angle> {
    pub(super) fn angle(axis: &'static str, default: f64) -> Self {
        Self { axis, unit: DEGREES, default, neutral: DEGREES.one(default), offset_factor: 1.0_f64.to_degrees() }
    }
}

impl<T: Scalar> Quantity<T> {
    /// The same for where the file has another default.
    pub(super) fn with_default(self, default: f64) -> Self {
        Self { default, ..self }
    }

    fn component(self, value: &Element) -> &Element {
        if self.axis.is_empty() { value } else { value.at(self.axis) }
    }

    fn range(self, value: &Element) -> Range<T> {
        self.unit.range(range(self.component(value), self.default))
    }

    /// Fixed or random.
    pub(super) fn steady(self, value: &Element) -> Channel<T> {
        steady(self.range(value), self.neutral)
    }

    /// A start under the name `start`, a velocity and an acceleration.
    pub(super) fn accelerated(self, value: &Element, start: &str) -> Channel<T> {
        let rate = |key: &str, factor: f64| self.unit.times(factor).nonzero(range(self.component(value.at(key)), 0.0));
        let terms = Terms {
            start: Some(self.range(value.at(start))),
            speed: rate("Velocity", FRAMES_A_SECOND),
            acceleration: rate("Acceleration", FRAMES_A_SECOND * FRAMES_A_SECOND),
            ..Terms::default()
        };
        channel(terms, self.neutral)
    }

    /// The ten groups of draws that its axes may share start at `first_group`.
    pub(super) fn eased(self, value: &Element, first_group: u8) -> Channel<T> {
        let mut terms = Terms {
            start: Some(self.range(value.at("Start"))),
            end: Some(self.range(value.at("End"))),
            middle: value.flag("IsMiddleEnabled", false).then(|| self.range(value.at("Middle"))),
            ..Terms::default()
        };
        let type_axis = if value.flag("IsIndividualTypeEnabled", false) { self.axis } else { "" };
        match value.choice(&format!("Type{type_axis}"), 0) {
            ..=0 => terms.slopes = slopes(value),
            1..=9 => {}
            named => terms.ease = Some(curve(&named_ease(named), PLAIN)),
        }
        if value.flag("IsRandomGroupEnabled", false) {
            let own_group = AXES.iter().position(|axis| *axis == self.axis).unwrap_or(0) as i32;
            terms.group = first_group + value.choice(&format!("RandomGroup{}", self.axis), own_group).clamp(0, 9) as u8;
        }
        channel(terms, self.neutral)
    }

    /// An F-curve. `value` holds `Keys`.
    pub(super) fn keyed(self, value: &Element, project: &Project<'_>) -> Channel<T> {
        // The editor's upgrade of old curves passes over those of colours.
        let is_old = project.tool < 1.5 && !matches!(self.axis, "R" | "G" | "B" | "A");
        let over = if value.choice("Keys/Timeline", 1) == 0 || is_old { Over::Age } else { Over::Life };
        let keys = value.at("Keys").at(if self.axis.is_empty() { "S" } else { self.axis });
        let step = keys.number("Sampling", if is_old { 5.0 } else { 10.0 }).max(1.0);
        let mut points = fcurve::sampled(keys, step);
        let offset = ["OffsetMin", "OffsetMax"].map(|key| keys.number(key, 0.0) * self.offset_factor);
        let [before, after] = ["StartType", "EndType"].map(|key| beyond(keys.choice(key, 0)));

        let first = points.first().map_or(self.default, |&[_, value]| value);
        if points.iter().all(|&[_, value]| value == first) {
            return steady(self.unit.range(offset.map(|offset| first + offset)), self.neutral);
        }
        // Keys are placed in frames of age, or in percent of the life.
        let divisor = if over == Over::Age { FRAMES_A_SECOND } else { 100.0 };
        for [at, _] in &mut points {
            *at = (*at / divisor).clamp(-3600.0, 3600.0);
        }
        let start = Some(self.unit.range(offset));
        let curve = Some(curve(&points, self.unit));
        channel(Terms { start, curve, over, before, after, ..Terms::default() }, self.neutral)
    }
}
