//! Sets a stage's budget and threads, from the time that its ticks take and its share of the daemon.
//!
//! # How it works
//! The simulation reads no clock, so it cannot have a budget of time. It has one of bytes, and a tick's time grows with
//! the bytes that it steps. So time is turned into bytes here, and the result goes in as a recorded event.
//!
//! Ticks are judged by the quarter second. With a limit of 12.5 ms, a stage of 200 MiB that takes 20 ms for two quarters
//! in a row gets 200 × 10 / 20 = 100 MiB, which should take 10 ms. The budget then holds while ticks take from 7.5 to
//! 12.5 ms. Under that it grows by a quarter every two seconds, and is lifted once the stage no longer comes near it.
//!
//! Only simulating is timed, and not serving, so who watches changes no outcome.

use emberline_proto::{TickRate, v1};
use emberline_sim::Workers;

use crate::config::Limits;
use crate::stage::capacity::{Claim, Usage};
use crate::telemetry::{BudgetLimit, StageStatus};

/// Ticks are judged together, in this many windows a second.
const WINDOWS_PER_SECOND: u32 = 4;
/// A lowered budget aims at this share of the limit on time.
const TARGET_SHARE: f64 = 0.8;
/// A window is calm if its mean tick takes under this share of the limit on time.
const CALM_SHARE: f64 = 0.6;
/// A lowered budget grows by a step after this many calm windows in a row.
const CALM_WINDOWS: u32 = 2 * WINDOWS_PER_SECOND;
/// Time never takes a budget below this. So little is slow only on a starved machine, which shedding it would not help.
const TIME_BUDGET_BYTES_MIN: usize = 8 << 20;
/// A stage whose ticks take this share of their period gets threads. It gives them up at half as much work.
const BUSY_SHARE: f64 = 0.25;

/// What one tick's simulation took, and what it left.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct TickLoad {
    pub(super) seconds: f64,
    /// The memory that the stage's particles were accounted at afterwards.
    pub(super) bytes: usize,
    pub(super) is_shedding: bool,
}

/// The budget that is in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Budget {
    bytes: usize,
    /// The limit that the budget comes from.
    limit: BudgetLimit,
}

/// The ticks that are judged together.
#[derive(Debug, Default)]
struct Window {
    ticks: u32,
    seconds: f64,
    peak_bytes: usize,
    has_shed: bool,
}

impl Window {
    fn mean_seconds(&self) -> f64 {
        self.seconds / f64::from(self.ticks)
    }
}

/// The budget that keeps a stage's ticks within their limit.
#[derive(Debug)]
struct TimeBudget {
    /// The longest that simulating may take of a tick.
    limit_seconds: f64,
    /// This is `None` while time sets no budget.
    bytes: Option<usize>,
    /// The mean tick of the last window, if that was over the limit.
    overrun_seconds: Option<f64>,
    calm_windows: u32,
}

impl TimeBudget {
    fn judge(&mut self, window: &Window) {
        let seconds = window.mean_seconds();
        if seconds > self.limit_seconds {
            self.calm_windows = 0;
            // One slow window may be a burst, or a pause of the whole process. The faster of two says more.
            match self.overrun_seconds.take() {
                Some(before) => self.lower(window.peak_bytes, seconds.min(before)),
                None => self.overrun_seconds = Some(seconds),
            }
            return;
        }
        self.overrun_seconds = None;
        self.calm_windows = if seconds < CALM_SHARE * self.limit_seconds { self.calm_windows + 1 } else { 0 };
        if self.calm_windows == CALM_WINDOWS {
            self.calm_windows = 0;
            let is_needed = |bytes: &usize| window.has_shed || window.peak_bytes > bytes / 2;
            self.bytes = self.bytes.filter(is_needed).map(|bytes| bytes.saturating_add(bytes / 4));
        }
    }

    /// Sets the budget at which ticks should meet their aim, given that `held_bytes` took `seconds`.
    fn lower(&mut self, held_bytes: usize, seconds: f64) {
        if held_bytes > TIME_BUDGET_BYTES_MIN {
            let fitting = held_bytes as f64 * TARGET_SHARE * self.limit_seconds / seconds;
            self.bytes = Some((fitting as usize).max(TIME_BUDGET_BYTES_MIN));
        }
    }
}

/// What a stage is to be given before its next tick.
#[derive(Debug, Default)]
pub(super) struct Changes {
    /// The event that sets a new budget, if the budget has changed.
    pub(super) budget: Option<v1::Budget>,
    /// The new thread pool, if the number of threads has changed. An inner `None` is no pool, which keeps
    /// ticks on the stage's own thread.
    pub(super) workers: Option<Option<Workers>>,
}

/// Decides one stage's budget and threads.
#[derive(Debug)]
pub(super) struct Governor {
    claim: Claim,
    rate: TickRate,
    stage_bytes_max: usize,
    window: Window,
    time_budget: TimeBudget,
    /// The stage's part of the daemon's memory. It lags the exact share, so that it changes seldom.
    share_bytes: usize,
    is_busy: bool,
    threads: usize,
}

impl Governor {
    pub(super) fn new(claim: Claim, limits: &Limits, rate: TickRate) -> Self {
        let limit_seconds = match limits.tick_percent_max {
            0 => f64::INFINITY,
            percent => rate.tick_seconds() * f64::from(percent) / 100.0,
        };
        Self {
            claim,
            rate,
            stage_bytes_max: limits.stage_bytes_max,
            window: Window::default(),
            time_budget: TimeBudget { limit_seconds, bytes: None, overrun_seconds: None, calm_windows: 0 },
            share_bytes: limits.stage_bytes_max,
            is_busy: false,
            threads: 1,
        }
    }

    /// The lowest of the three budgets: by time, by the share of the daemon, and by the stage's own limit.
    fn budget(&self) -> Budget {
        if let Some(bytes) = self.time_budget.bytes
            && bytes < self.share_bytes
        {
            Budget { bytes, limit: BudgetLimit::TickPercentMax }
        } else if self.share_bytes < self.stage_bytes_max {
            Budget { bytes: self.share_bytes, limit: BudgetLimit::DaemonBytesMax }
        } else {
            Budget { bytes: self.stage_bytes_max, limit: BudgetLimit::StageBytesMax }
        }
    }

    /// Writes the budget and the threads into a stage's counters.
    pub(super) fn post(&self, status: &mut StageStatus) {
        let budget = self.budget();
        status.budget_bytes = budget.bytes;
        status.budget_limit = budget.limit;
        status.threads = self.threads;
    }

    /// Takes a tick's load, and says what the next tick is to be given.
    pub(super) fn observe(&mut self, load: TickLoad) -> Changes {
        let bytes_before = self.budget().bytes;
        self.add_to_window(load);
        let share = self.claim.update(Usage { bytes: load.bytes, is_busy: self.is_busy });
        self.follow_share(share.bytes);

        let mut changes = Changes::default();
        let bytes = self.budget().bytes;
        if bytes != bytes_before {
            let is_lowered = bytes < self.stage_bytes_max;
            changes.budget = Some(v1::Budget { bytes_max: is_lowered.then_some(bytes as u64) });
        }
        if share.threads != self.threads {
            self.threads = share.threads;
            changes.workers = Some(start_workers(share.threads));
        }
        changes
    }

    /// Adds a tick to the window in hand, and judges that once it is full.
    fn add_to_window(&mut self, load: TickLoad) {
        let window = &mut self.window;
        window.ticks += 1;
        window.seconds += load.seconds;
        window.peak_bytes = window.peak_bytes.max(load.bytes);
        window.has_shed |= load.is_shedding;
        // Slow ticks fill a window sooner, so the worse a stage is, the fewer ticks it takes to find out.
        let elapsed = window.seconds.max(f64::from(window.ticks) / f64::from(self.rate.per_second()));
        if elapsed * f64::from(WINDOWS_PER_SECOND) < 1.0 {
            return;
        }
        let window = std::mem::take(window);
        self.time_budget.judge(&window);
        // One thread would take at most this long over the same work.
        let work_share = window.mean_seconds() * self.threads as f64 / self.rate.tick_seconds();
        let threshold = if self.is_busy { BUSY_SHARE / 2.0 } else { BUSY_SHARE };
        self.is_busy = work_share > threshold;
    }

    /// The exact share moves with every birth in every other stage, and each change of budget is a recorded event. So
    /// this stays a little under it, and moves only when the share has left the eighth above.
    fn follow_share(&mut self, exact_bytes: usize) {
        let slack = exact_bytes / 16;
        let is_stale = exact_bytes < self.share_bytes || exact_bytes - 2 * slack > self.share_bytes;
        if is_stale {
            self.share_bytes = (exact_bytes - slack).min(self.stage_bytes_max);
        }
    }
}

fn start_workers(threads: usize) -> Option<Workers> {
    if threads == 1 {
        return None;
    }
    match Workers::new(threads) {
        Ok(workers) => Some(workers),
        Err(error) => {
            tracing::warn!("a busy stage stays on one thread: {error}");
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::stage::capacity::Capacity;

    const MIB: usize = 1 << 20;

    /// A stage in virtual time, which holds all that it is allowed of its demand, and takes 0.1 ms for each MiB.
    struct Model {
        governor: Governor,
        budget: Option<u64>,
        budget_events: usize,
        pool_threads: Option<usize>,
        load: TickLoad,
    }

    impl Model {
        fn new(capacity: &Arc<Capacity>, limits: Limits) -> Self {
            let governor = Governor::new(capacity.claim(), &limits, TickRate::default());
            Self { governor, budget: None, budget_events: 0, pool_threads: None, load: TickLoad::default() }
        }

        fn alone(limits: Limits) -> Self {
            Self::new(&Arc::new(Capacity::new(limits.daemon_bytes_max, 1)), limits)
        }

        fn tick(&mut self, demand_mib: usize, pause_seconds: f64) {
            let allowed = self.budget.map_or(self.governor.stage_bytes_max, |bytes| bytes as usize);
            let bytes = allowed.min(demand_mib * MIB);
            let seconds = bytes as f64 / MIB as f64 * 1e-4 + pause_seconds;
            self.load = TickLoad { seconds, bytes, is_shedding: bytes < demand_mib * MIB };
            let changes = self.governor.observe(self.load);
            if let Some(budget) = changes.budget {
                self.budget = budget.bytes_max;
                self.budget_events += 1;
            }
            if let Some(workers) = changes.workers {
                self.pool_threads = workers.map(|workers| workers.threads());
            }
        }

        fn run(&mut self, ticks: usize, demand_mib: usize) {
            for _ in 0..ticks {
                self.tick(demand_mib, 0.0);
            }
        }
    }

    #[test]
    fn slow_ticks_lower_the_budget_once_and_it_is_lifted_when_the_load_has_gone() {
        let mut stage = Model::alone(Limits::default());
        // Two windows of 20 ms ticks are 26 of them. The limit is 12.5 ms, and the aim 10 ms.
        stage.run(26, 200);
        assert_eq!(stage.budget.map(|bytes| (bytes as f64 / MIB as f64).round()), Some(100.0));
        stage.run(3600, 200);
        assert_eq!(stage.budget_events, 1);
        assert_eq!(stage.governor.budget().limit, BudgetLimit::TickPercentMax);

        stage.run(3 * 60, 20);
        assert_eq!(stage.budget, None);
        assert_eq!(stage.governor.budget(), Budget { bytes: 512 * MIB, limit: BudgetLimit::StageBytesMax });
    }

    #[test]
    fn a_budget_that_a_slow_spell_of_the_machine_lowered_grows_back_in_steps() {
        let mut stage = Model::alone(Limits::default());
        for _ in 0..60 {
            stage.tick(60, 0.05);
        }
        assert_eq!(stage.load.bytes, TIME_BUDGET_BYTES_MIN);
        stage.run(150, 60);
        assert_eq!(stage.load.bytes, TIME_BUDGET_BYTES_MIN * 5 / 4);
        stage.run(3600, 60);
        assert_eq!(stage.load.bytes, 60 * MIB);
        assert_eq!(stage.budget, None);
    }

    #[test]
    fn one_pause_a_small_stage_and_a_limit_of_zero_lower_nothing() {
        let mut paused = Model::alone(Limits::default());
        for tick in 0..600 {
            paused.tick(100, if tick % 100 == 7 { 3.0 } else { 0.0 });
        }
        let mut small = Model::alone(Limits::default());
        for _ in 0..600 {
            small.tick(3, 0.1);
        }
        let mut unlimited = Model::alone(Limits { tick_percent_max: 0, ..Limits::default() });
        unlimited.run(600, 400);
        assert_eq!([paused, small, unlimited].map(|stage| stage.budget_events), [0; 3]);
    }

    #[test]
    fn stages_together_stay_within_the_daemons_bytes_and_the_small_one_is_never_shed() {
        let limits = Limits { tick_percent_max: 0, ..Limits::default() };
        let capacity = Arc::new(Capacity::new(limits.daemon_bytes_max, 1));
        let mut first = Model::new(&capacity, limits);
        let mut second = Model::new(&capacity, limits);
        let mut small = Model::new(&capacity, limits);
        for tick in 0..600 {
            first.run(1, 2000);
            second.run(1, 2000);
            small.run(1, 100 + tick % 7);
            assert!(!small.load.is_shedding);
            assert!(tick < 3 || capacity.bytes() <= 768 * MIB, "{} bytes at tick {tick}", capacity.bytes());
        }
        // An exact share is (768 - 106) / 2 = 331 MiB at least, and one may lag it by an eighth.
        assert!(first.load.bytes.min(second.load.bytes) >= 331 * MIB * 7 / 8);
        assert!(first.budget_events + second.budget_events + small.budget_events < 10);

        drop(second);
        first.run(2, 2000);
        assert_eq!(first.budget, None);
        assert_eq!(first.load.bytes, 512 * MIB);
    }

    #[test]
    fn only_a_busy_stage_has_a_pool_so_a_quiet_one_queues_behind_nothing() {
        let capacity = Arc::new(Capacity::new(usize::MAX, 4));
        let mut busy = Model::new(&capacity, Limits::default());
        let mut quiet = Model::new(&capacity, Limits::default());
        busy.run(15, 100);
        quiet.run(60, 3);
        assert_eq!(busy.pool_threads, Some(4));
        assert_eq!(quiet.pool_threads, None);
        busy.run(15, 3);
        assert_eq!(busy.pool_threads, None);
    }
}
