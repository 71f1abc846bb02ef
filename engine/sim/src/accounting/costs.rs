//! What each effect has cost. Nothing here reaches the stream.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use emberline_effects::Effect;

/// Reads a steady clock, in nanoseconds.
pub type Stopwatch = fn() -> u64;

/// What an effect holds now, and has cost since the last look.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// Playing.
    pub instances: usize,
    /// Alive.
    pub particles: usize,
    /// On all threads; 0 without [`crate::Options::stopwatch`].
    pub nanoseconds: u64,
    /// Of blocks.
    pub bytes: u64,
}

/// Threads add to it.
#[derive(Debug, Default)]
pub(crate) struct Account([AtomicU64; 2]);

impl Account {
    pub(crate) fn add(&self, nanoseconds: u64, bytes: u64) {
        self.0.iter().zip([nanoseconds, bytes]).for_each(|(total, more)| _ = total.fetch_add(more, Relaxed));
    }

    pub(crate) fn pay_into(&self, cost: &mut Cost) {
        cost.nanoseconds += self.0[0].swap(0, Relaxed);
        cost.bytes += self.0[1].swap(0, Relaxed);
    }
}

/// Charges the drawables that take turns on the tick's thread. Neighbours of one effect share a reading of the clock.
#[derive(Debug, Default)]
pub(crate) struct Meter {
    accounts: BTreeMap<String, Account>,
    /// The clock and the count of bytes at the last charge.
    mark: [u64; 2],
    running: Option<Arc<Effect>>,
}

impl Meter {
    pub(crate) fn take_accounts(&mut self) -> BTreeMap<String, Account> {
        std::mem::take(&mut self.accounts)
    }

    pub(crate) fn start(&mut self, stopwatch: Option<Stopwatch>, bytes: u64) {
        self.mark = [stopwatch.map_or(0, |now| now()), bytes];
    }

    /// Charges all since the last charge to `name`.
    pub(crate) fn charge(&mut self, name: &str, stopwatch: Option<Stopwatch>, bytes: u64) {
        let [then, bytes_then] = self.mark;
        self.start(stopwatch, bytes);
        let spent = |account: &Account| account.add(self.mark[0].saturating_sub(then), bytes - bytes_then);
        match self.accounts.get(name) {
            Some(account) => spent(account),
            None => spent(self.accounts.entry(name.into()).or_default()),
        }
    }

    /// Says whose turn it is; `None` after the last.
    pub(crate) fn turn(&mut self, effect: Option<&Arc<Effect>>, stopwatch: Option<Stopwatch>, bytes: u64) {
        if self.running.as_ref().map(Arc::as_ptr) != effect.map(Arc::as_ptr)
            && let Some(last) = std::mem::replace(&mut self.running, effect.cloned())
        {
            self.charge(label(&last), stopwatch, bytes);
        }
    }
}

/// What an effect's costs are listed under.
pub(crate) fn label(effect: &Effect) -> &str {
    if effect.name().is_empty() { "(models and batches)" } else { effect.name() }
}
