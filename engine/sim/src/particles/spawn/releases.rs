//! The births of one emitter in one tick, and the moment of each.

/// Births that are evenly spaced in time.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub(super) count: u32,
    /// How many seconds before the tick's end the first is.
    pub(super) first_ago: f64,
    /// The seconds between two.
    pub(super) spacing: f64,
}

impl Run {
    #[inline(always)]
    fn seconds_ago(&self, nth: u32) -> f32 {
        (self.first_ago - f64::from(nth) * self.spacing).max(0.0) as f32
    }
}

/// The births at set times in one tick, and the seconds before its end at which the first and the last fall.
#[derive(Clone, Copy, Default)]
pub(super) struct Due {
    pub(super) count: u32,
    pub(super) first_ago: f64,
    pub(super) last_ago: f64,
}

impl Due {
    /// Spreads some births between those two moments.
    pub(super) fn run_of(self, births: u32) -> Run {
        let spacing = (self.first_ago - self.last_ago) / f64::from(births.max(2) - 1);
        Run { count: births, first_ago: self.first_ago, spacing }
    }
}

/// A tick's births: first those that flow through it, then those of `bursts`, and then those at its very end.
#[derive(Clone, Copy, Default)]
pub(crate) struct Releases {
    pub(crate) count: u32,
    /// The number of the first among its emitter's births.
    pub(crate) first_index: u32,
    /// The births that the node had no room for.
    pub(crate) over_cap: u32,
    /// The emitter's time, which births sample animated values at.
    pub(crate) time: f64,
    /// The births of the rate, or else of the steps.
    pub(super) flow: Run,
    pub(super) bursts: Run,
}

/// Where one birth stands among its emitter's.
#[derive(Clone, Copy)]
pub(crate) struct BirthOrder {
    /// The birth's number among all of them.
    pub(crate) index: u32,
    /// The birth's number among those that come together with it.
    pub(super) in_batch: u32,
    /// How many come together.
    pub(super) batch_size: u32,
    /// How many seconds before the tick's end it happens.
    pub(crate) seconds_ago: f32,
    /// The emitter's time at the tick's end.
    pub(super) time: f64,
}

impl Releases {
    /// Returns where the tick's birth number `nth` stands.
    #[inline(always)]
    pub(crate) fn order(&self, nth: u32) -> BirthOrder {
        let index = self.first_index.wrapping_add(nth);
        let within = |run: Run, in_batch: u32| BirthOrder {
            index,
            in_batch,
            batch_size: run.count,
            seconds_ago: run.seconds_ago(in_batch),
            time: self.time,
        };
        if nth < self.flow.count {
            return within(self.flow, nth);
        }
        let timed = self.flow.count + self.bursts.count;
        if nth < timed {
            return within(self.bursts, nth - self.flow.count);
        }
        within(Run { count: self.count.saturating_sub(timed), ..Run::default() }, nth - timed)
    }

    /// Returns how many seconds before the tick's end the first birth of `bursts` happens, if there is one.
    pub(crate) fn burst_seconds_ago(&self) -> Option<f32> {
        (self.bursts.count > 0).then(|| self.bursts.seconds_ago(0))
    }
}
