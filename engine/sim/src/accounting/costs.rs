//! What each effect has cost in time and in bytes.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use emberline_effects::Effect;

/// A function that reads a steady clock, in nanoseconds.
pub type Stopwatch = fn() -> u64;

/// Reads a stopwatch. Without one the time is always 0, so everything takes none.
pub(crate) fn read_stopwatch(stopwatch: Option<Stopwatch>) -> u64 {
    stopwatch.map_or(0, |now| now())
}

/// What an effect holds now, and what it has cost since its costs were last taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// The number of its instances that are playing.
    pub instances: usize,
    /// The number of its particles that are alive.
    pub particles: usize,
    /// The time that it has taken on all threads. It is 0 without [`crate::Options::stopwatch`].
    pub nanoseconds: u64,
    /// The bytes of the blocks that it has written.
    pub bytes: u64,
}

/// Returns the name that an effect's costs are listed under.
pub(crate) fn cost_label(effect: &Effect) -> &str {
    if effect.name().is_empty() { "(models and batches)" } else { effect.name() }
}

/// The running costs of one effect. Several threads may add to it at once.
#[derive(Debug, Default)]
pub(crate) struct CostAccount {
    nanoseconds: AtomicU64,
    bytes: AtomicU64,
}

impl CostAccount {
    pub(crate) fn add(&self, nanoseconds: u64, bytes: u64) {
        self.nanoseconds.fetch_add(nanoseconds, Relaxed);
        self.bytes.fetch_add(bytes, Relaxed);
    }

    /// Adds the account's totals to `cost`, and starts again from zero.
    pub(crate) fn drain_into(&self, cost: &mut Cost) {
        cost.nanoseconds += self.nanoseconds.swap(0, Relaxed);
        cost.bytes += self.bytes.swap(0, Relaxed);
    }
}

/// Charges the drawables that run one after another on the tick's thread.
///
/// Each method takes `total_bytes`, the bytes of all the blocks that drawables have written so far in this tick.
#[derive(Debug, Default)]
pub(crate) struct CostMeter {
    stopwatch: Option<Stopwatch>,
    accounts: BTreeMap<String, CostAccount>,
    /// What the stopwatch read at the latest charge.
    charged_nanoseconds: u64,
    /// The total of bytes at the latest charge.
    charged_bytes: u64,
    /// The effect whose drawables are running.
    running: Option<Arc<Effect>>,
}

impl CostMeter {
    pub(crate) fn new(stopwatch: Option<Stopwatch>) -> Self {
        Self { stopwatch, ..Self::default() }
    }

    /// Returns what has been charged to each name since the last call.
    pub(crate) fn take_accounts(&mut self) -> BTreeMap<String, CostAccount> {
        std::mem::take(&mut self.accounts)
    }

    /// Starts measuring from now.
    pub(crate) fn start(&mut self, total_bytes: u64) {
        self.charged_nanoseconds = read_stopwatch(self.stopwatch);
        self.charged_bytes = total_bytes;
    }

    /// Charges everything since the latest charge to `name`.
    pub(crate) fn charge(&mut self, name: &str, total_bytes: u64) {
        let now = read_stopwatch(self.stopwatch);
        let nanoseconds = now.saturating_sub(self.charged_nanoseconds);
        let bytes = total_bytes - self.charged_bytes;
        self.charged_nanoseconds = now;
        self.charged_bytes = total_bytes;

        // Looking first spares a copy of the name, which `entry` would need every time.
        match self.accounts.get(name) {
            Some(account) => account.add(nanoseconds, bytes),
            None => self.accounts.entry(name.into()).or_default().add(nanoseconds, bytes),
        }
    }

    /// Says which effect's drawable runs next, or with `None` that the last has run.
    pub(crate) fn switch_to(&mut self, effect: Option<&Arc<Effect>>, total_bytes: u64) {
        // Neighbours of one effect share a reading of the clock.
        if self.running.as_ref().map(Arc::as_ptr) == effect.map(Arc::as_ptr) {
            return;
        }
        if let Some(finished) = self.running.take() {
            self.charge(cost_label(&finished), total_bytes);
        }
        self.running = effect.cloned();
    }
}
