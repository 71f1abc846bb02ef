//! When a node's particles are born, as far as that is known before it plays.

use crate::format::{Emit, Range};
use crate::import::builders::midpoint;

/// When a node's particles are born, on average, for the first particle of each of its ancestors.
#[derive(Clone, Copy)]
pub(super) struct Schedule {
    pub(super) first_seconds: f64,
    pub(super) gap_seconds: f64,
    /// The number of births, which is `u32::MAX` if they never end.
    pub(super) count: u32,
    /// Whether these are all of the node's births, at their very times.
    pub(super) is_exact: bool,
}

impl Schedule {
    /// The schedule of the effect itself.
    pub(super) const ROOT: Self = Self { first_seconds: 0.0, gap_seconds: 0.0, count: 1, is_exact: true };

    pub(super) fn of_child(self, emit: &Emit) -> Self {
        let is_exact = self.is_one_known_birth();
        let Some(steps) = emit.steps else {
            return Self { count: emit.initial.min(1), is_exact: is_exact && emit.initial > 0, ..self };
        };
        let mean = |range: Range| midpoint(range.ends().map(f64::from));
        Self {
            first_seconds: self.first_seconds + mean(steps.first).max(0.0),
            gap_seconds: mean(steps.every),
            count: if emit.total == 0 { u32::MAX } else { emit.total },
            is_exact: is_exact && steps.first.is_fixed() && (emit.total == 1 || steps.every.is_fixed()),
        }
    }

    /// Whether the node has just one particle, which is born at exactly `first_seconds`.
    pub(super) fn is_one_known_birth(self) -> bool {
        self.is_exact && self.count == 1
    }
}
