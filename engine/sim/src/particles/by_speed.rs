//! The curves of a particle's speed that multiply its size and its colour.

use std::sync::Arc;

use emberline_codec::{Interval, curve_of_keys};
use emberline_effects::format::{self, Curve};

use super::row::{Clocks, Layout, SharedCurve, wire_keys};
use crate::math::{Real, V3};

/// A curve that runs from one speed to another.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SpeedCurve {
    speeds: [f32; 2],
    curve: Arc<SharedCurve>,
}

impl SpeedCurve {
    /// Compiles a curve, taking one number of each of its values.
    fn new<T>(speeds: [f32; 2], curve: &Curve<T>, number: impl Fn(&T) -> f32, layout: &mut Layout) -> Self {
        Self { speeds, curve: layout.curve(curve_of_keys(&wire_keys(curve, number))) }
    }

    /// Returns a range that holds its value at any speed.
    pub(crate) fn bounds(&self) -> Interval {
        self.curve.range
    }

    #[inline(always)]
    pub(crate) fn value<R: Real>(&self, velocity: V3<R>) -> R {
        let [first, second] = self.speeds;
        let along = ((velocity.length() - first) * (1.0 / (second - first))).within(0.0, 1.0);
        // The share of the way between the speeds stands in for the life fraction.
        self.curve.value(&Clocks { age: along, fraction: along, after_life: along })
    }
}

/// All of a node that depends on speed.
#[derive(Debug, Default)]
pub(crate) struct BySpeed {
    pub(crate) size: Option<SpeedCurve>,
    /// The curves of red, green, blue and alpha.
    pub(crate) colors: [Option<SpeedCurve>; 4],
}

impl BySpeed {
    pub(crate) fn new(rule: &format::BySpeed, layout: &mut Layout) -> Self {
        let speeds = rule.speeds;
        let [red, green, blue] = [0, 1, 2].map(|part| {
            rule.color.as_ref().map(|colors| SpeedCurve::new(speeds, colors, |color| color.0[part], layout))
        });
        let mut of_numbers = |curve: &Curve| SpeedCurve::new(speeds, curve, |&number| number, layout);
        let alpha = rule.alpha.as_ref().map(&mut of_numbers);
        Self { size: rule.size.as_ref().map(of_numbers), colors: [red, green, blue, alpha] }
    }
}
