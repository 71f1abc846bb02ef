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

use crate::Limits;
use crate::capacity::{Claim, Usage};

const WINDOWS_PER_SECOND: u32 = 4;
/// A lowered budget aims at this share of the limit on time, and grows again under the second.
const TARGET_SHARE: f64 = 0.8;
const CALM_SHARE: f64 = 0.6;
/// The calm windows between two steps up.
const CALM_WINDOWS: u32 = 2 * WINDOWS_PER_SECOND;
/// Time never takes a budget below this. So little is slow only on a starved machine, which shedding it would not help.
const TIME_BUDGET_BYTES_MIN: usize = 8 << 20;
/// A stage whose ticks take this share of their period gets threads. It gives them up at half as much work.
const BUSY_SHARE: f64 = 0.25;

/// What one tick's simulation took, and what it left.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct TickLoad {
    pub(super) seconds: f64,
    pub(super) bytes: usize,
    pub(super) is_shedding: bool,
}

/// The limit that a stage's budget comes from, named as its key in the configuration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BudgetLimit {
    /// The stage has its whole budget.
    #[default]
    StageBytesMax,
    /// Other stages leave it less.
    DaemonBytesMax,
    /// Its ticks took too long with more.
    TickPercentMax,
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
    limit_seconds: f64,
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
    pub(super) budget: Option<v1::Budget>,
    /// The inner `None` keeps ticks on the stage's own thread.
    pub(super) workers: Option<Option<Workers>>,
}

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

    /// The budget in force, and where it comes from.
    pub(super) fn budget(&self) -> (usize, BudgetLimit) {
        match self.time_budget.bytes {
            Some(bytes) if bytes < self.share_bytes => (bytes, BudgetLimit::TickPercentMax),
            _ if self.share_bytes < self.stage_bytes_max => (self.share_bytes, BudgetLimit::DaemonBytesMax),
            _ => (self.stage_bytes_max, BudgetLimit::StageBytesMax),
        }
    }

    /// The threads that the stage's ticks may use.
    pub(super) fn threads(&self) -> usize {
        self.threads
    }

    /// Takes each tick's load.
    pub(super) fn observe(&mut self, load: TickLoad) -> Changes {
        let (budget_before, _) = self.budget();
        self.time(load);
        let share = self.claim.update(Usage { bytes: load.bytes, is_busy: self.is_busy });
        self.follow_share(share.bytes);

        let mut changes = Changes::default();
        let (budget, _) = self.budget();
        if budget != budget_before {
            changes.budget = Some(v1::Budget { bytes_max: (budget < self.stage_bytes_max).then_some(budget as u64) });
        }
        if share.threads != self.threads {
            self.threads = share.threads;
            changes.workers = Some(start_workers(share.threads));
        }
        changes
    }

    fn time(&mut self, load: TickLoad) {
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
        self.is_busy = work_share > if self.is_busy { BUSY_SHARE / 2.0 } else { BUSY_SHARE };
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
    Workers::new(threads).inspect_err(|error| tracing::warn!("a busy stage stays on one thread: {error}")).ok()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::capacity::Capacity;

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
        assert_eq!((stage.budget_events, stage.governor.budget().1), (1, BudgetLimit::TickPercentMax));

        stage.run(3 * 60, 20);
        assert_eq!((stage.budget, stage.governor.budget()), (None, (512 * MIB, BudgetLimit::StageBytesMax)));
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
        assert_eq!((stage.load.bytes, stage.budget), (60 * MIB, None));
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
        let [mut first, mut second, mut small] = [(); 3].map(|()| Model::new(&capacity, limits));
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
        assert_eq!((first.budget, first.load.bytes), (None, 512 * MIB));
    }

    #[test]
    fn only_a_busy_stage_has_a_pool_so_a_quiet_one_queues_behind_nothing() {
        let capacity = Arc::new(Capacity::new(usize::MAX, 4));
        let [mut busy, mut quiet] = [(); 2].map(|()| Model::new(&capacity, Limits::default()));
        busy.run(15, 100);
        quiet.run(60, 3);
        assert_eq!([busy.pool_threads, quiet.pool_threads], [Some(4), None]);
        busy.run(15, 3);
        assert_eq!(busy.pool_threads, None);
    }
}
