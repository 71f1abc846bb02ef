//! What particles take up, and what a stage may spend on them.

use std::ops::{Add, Sub};

/// A count of particles, and the memory that they are accounted at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Load {
    pub(crate) particles: usize,
    pub(crate) bytes: usize,
}

impl Add for Load {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { particles: self.particles + other.particles, bytes: self.bytes + other.bytes }
    }
}

impl Sub for Load {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { particles: self.particles - other.particles, bytes: self.bytes - other.bytes }
    }
}

impl Load {
    pub(super) fn fits(self, budget: Self) -> bool {
        self.particles <= budget.particles && self.bytes <= budget.bytes
    }

    pub(super) fn tenths(self, tenths: usize) -> Self {
        Self { particles: self.particles / 10 * tenths, bytes: self.bytes / 10 * tenths }
    }

    /// Returns the one of a budget's two limits that this load passes, in words for a message.
    pub(super) fn passed_limit(self, budget: Self) -> String {
        if self.particles > budget.particles {
            format!("{} particles", budget.particles)
        } else {
            format!("{} MiB", budget.bytes >> 20)
        }
    }
}
