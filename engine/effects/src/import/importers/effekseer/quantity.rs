//! Converts one animated number of a node to a channel, in each of the ways that Effekseer can animate it.

use super::project::Project;
use super::values::{AXES, FRAMES_A_SECOND, beyond, range};
use super::{dynamic, easing, fcurve};
use crate::format::{Angle, Channel, Over, Range, Scalar, Terms};
use crate::import::builders::channels::{curve, simplified, steady};
use crate::import::builders::{DEGREES, PLAIN, SECONDS_MAX, Unit};
use crate::import::syntax::Element;

/// The component of a quantity that is not part of a vector or a colour.
pub(super) const SCALAR: &str = "";
/// The first group of random draws of a quantity that has no range of groups set aside for it.
pub(super) const NO_GROUPS: u8 = 0;
/// The highest group of random draws that a file can choose for one axis.
const GROUP_MAX: i32 = 9;

// The types of an easing. Those from 1 up to the first named one are straight.
const EASING_BY_SPEEDS: i32 = 0;
const FIRST_NAMED_EASING: i32 = 10;

// What the keys of an F-curve are placed in.
const TIMELINE_IN_FRAMES: i32 = 0;
const TIMELINE_IN_PERCENT: i32 = 1;
/// The frames between the samples of an F-curve that does not say.
const DEFAULT_SAMPLING: f64 = 10.0;
/// The same, before version 1.5.
const OLD_DEFAULT_SAMPLING: f64 = 5.0;

/// One number of a node: a component of a vector or of a colour, or a scalar.
#[derive(Clone, Copy)]
pub(super) struct Quantity<T = f32> {
    /// The component's key, such as `X` or `R`, or [`SCALAR`].
    component: &'static str,
    unit: Unit<T>,
    /// The value that Effekseer takes if the file gives none, in the file's units.
    default: f64,
    /// The value that the channel has if it is left out, in the format's units.
    neutral: T,
    /// The factor from a curve's random offset to the file's units. The offset is in the runtime's own, and so an
    /// angle's is in radians.
    offset_factor: f64,
}

impl Quantity {
    /// Returns a quantity whose default is also its channel's.
    pub(super) fn new(component: &'static str, unit: Unit, default: f64) -> Self {
        Self { component, unit, default, neutral: unit.convert(default), offset_factor: 1.0 }
    }

    /// Returns the quantity for a channel that has another default.
    pub(super) fn with_neutral(self, neutral: f32) -> Self {
        Self { neutral, ..self }
    }
}

impl Quantity<Angle> {
    /// Returns a quantity in degrees, whose default is also its channel's.
    pub(super) fn angle(component: &'static str, default: f64) -> Self {
        Self {
            component,
            unit: DEGREES,
            default,
            neutral: DEGREES.convert(default),
            offset_factor: 1.0_f64.to_degrees(),
        }
    }
}

impl<T: Scalar> Quantity<T> {
    /// Returns the quantity for a place where the file has another default.
    pub(super) fn with_default(self, default: f64) -> Self {
        Self { default, ..self }
    }

    fn component_of(self, value: &Element) -> &Element {
        if self.component == SCALAR { value } else { value.get(self.component) }
    }

    fn range(self, value: &Element) -> Range<T> {
        self.unit.range(range(self.component_of(value), self.default))
    }

    /// Converts a fixed or a random value.
    pub(super) fn steady(self, value: &Element) -> Channel<T> {
        let driven = dynamic::driven(self.component_of(value), self.unit);
        simplified(Terms { start: Some(self.range(value)), driven, ..Terms::default() }, self.neutral)
    }

    /// Converts a group that has a start under `start_key`, a velocity and an acceleration.
    pub(super) fn accelerated(self, group: &Element, start_key: &str) -> Channel<T> {
        let rate = |key: &str, per_frame_factor: f64| {
            self.unit.times(per_frame_factor).nonzero_range(range(self.component_of(group.get(key)), 0.0))
        };
        let terms = Terms {
            start: Some(self.range(group.get(start_key))),
            speed: rate("Velocity", FRAMES_A_SECOND),
            acceleration: rate("Acceleration", FRAMES_A_SECOND * FRAMES_A_SECOND),
            ..Terms::default()
        };
        simplified(terms, self.neutral)
    }

    /// Converts an easing. The ten groups of random draws that its axes may share start at `first_group`.
    pub(super) fn eased(self, group: &Element, first_group: u8) -> Channel<T> {
        let mut terms = Terms {
            start: Some(self.range(group.get("Start"))),
            end: Some(self.range(group.get("End"))),
            ..Terms::default()
        };
        if group.flag("IsMiddleEnabled", false) {
            terms.middle = Some(self.range(group.get("Middle")));
        }
        let type_suffix = if group.flag("IsIndividualTypeEnabled", false) { self.component } else { "" };
        match group.choice(&format!("Type{type_suffix}"), EASING_BY_SPEEDS) {
            ..=EASING_BY_SPEEDS => terms.slopes = easing::slopes(group),
            named @ FIRST_NAMED_EASING.. => terms.ease = Some(curve(&easing::named_easing(named), PLAIN)),
            _ => {}
        }
        if group.flag("IsRandomGroupEnabled", false) {
            // By default each axis is in a group of its own.
            let axis_index = AXES.iter().position(|&axis| axis == self.component).unwrap_or(0);
            let chosen = group.choice(&format!("RandomGroup{}", self.component), axis_index as i32);
            terms.group = first_group + chosen.clamp(0, GROUP_MAX) as u8;
        }
        simplified(terms, self.neutral)
    }

    /// Converts an F-curve. `group` is the element that holds its `Keys`.
    pub(super) fn keyed(self, group: &Element, project: &Project<'_>) -> Channel<T> {
        // The editor's upgrade of old curves passes over those of colours.
        let is_old = project.is_older_than(1.5) && !matches!(self.component, "R" | "G" | "B" | "A");
        let is_in_frames = group.choice("Keys/Timeline", TIMELINE_IN_PERCENT) == TIMELINE_IN_FRAMES || is_old;
        let keys = group.get("Keys").get(if self.component == SCALAR { "S" } else { self.component });
        let step = keys.number("Sampling", if is_old { OLD_DEFAULT_SAMPLING } else { DEFAULT_SAMPLING }).max(1.0);
        let mut points = fcurve::sample(keys, step);
        let offset = ["OffsetMin", "OffsetMax"].map(|key| keys.number(key, 0.0) * self.offset_factor);
        let before = beyond(keys, "StartType");
        let after = beyond(keys, "EndType");

        let first_value = points.first().map_or(self.default, |point| point.value);
        if points.iter().all(|point| point.value == first_value) {
            return steady(self.unit.range(offset.map(|offset| first_value + offset)), self.neutral);
        }
        // Frames of age become seconds, and percent of the life become fractions.
        let time_divisor = if is_in_frames { FRAMES_A_SECOND } else { 100.0 };
        for point in &mut points {
            point.time = (point.time / time_divisor).clamp(-SECONDS_MAX, SECONDS_MAX);
        }
        let terms = Terms {
            start: Some(self.unit.range(offset)),
            curve: Some(curve(&points, self.unit)),
            over: if is_in_frames { Over::Age } else { Over::Life },
            before,
            after,
            ..Terms::default()
        };
        simplified(terms, self.neutral)
    }
}
