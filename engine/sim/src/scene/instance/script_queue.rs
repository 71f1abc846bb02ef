//! One owner's queue of scripts. Times are the stage's seconds, which come from its tick and so never go back.
//!
//! # How it works
//! Scripts run one after another, each starting at the time of the last entry of the one before. If `swing` has entries
//! at 0 and 0.4 s, and it and `recover` are both played at 2 s:
//!
//! ```text
//! 2.0  swing, entry 0
//! 2.4  swing, entry 1      recover starts here, and not at the tick that shows it, so a loop never drifts
//! ```
//!
//! A script may call itself, which is how it loops. Calls that come round to a script with no time passed would never
//! end, so each run remembers the callers that started at its own time.

use std::collections::VecDeque;

use emberline_effects::Script;

use crate::math::{Random, derive_seed};

/// The most scripts that an owner may have queued, and the most calls that it may have delayed.
const WAITING_MAX: usize = 256;
/// Tick lengths do not add up exactly to the round times that artists write.
const SLACK_SECONDS: f64 = 1e-9;

/// Why a script was not queued.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum QueueError {
    #[error("the calls {0} return to a script without time advancing")]
    Cycle(String),
    #[error("the owner has {WAITING_MAX} scripts waiting, which is the limit")]
    Full,
}

/// One play of a script.
#[derive(Debug)]
struct Run {
    script: Script,
    start: f64,
    /// The index of the entry that fires next.
    next_entry: usize,
    /// The scripts that started at the same time and whose calls led to this one.
    callers: Vec<Script>,
}

impl Run {
    fn end(&self) -> f64 {
        self.start + self.script.entries().last().map_or(0.0, |entry| entry.at)
    }
}

/// A call that is to be queued after a pause.
#[derive(Debug)]
struct DelayedCall {
    time: f64,
    script: Script,
}

/// An entry of a script that is to fire now.
pub(crate) struct DueEntry {
    pub(crate) script: Script,
    /// The entry's index in the script.
    pub(crate) entry: usize,
    /// The time that the entry was due at, which may be a little before the tick's.
    pub(crate) time: f64,
}

/// The scripts that one owner is running or has waiting.
#[derive(Debug, Default)]
pub(crate) struct ScriptQueue {
    /// A run stays first until its last hook has fired, so that what the hook calls follows on from it.
    runs: VecDeque<Run>,
    /// The calls that wait out a pause, in order of time.
    delayed: Vec<DelayedCall>,
    /// How many random numbers the owner's hooks have drawn.
    draw_count: u64,
}

impl ScriptQueue {
    pub(crate) fn is_idle(&self) -> bool {
        self.runs.is_empty() && self.delayed.is_empty()
    }

    /// Draws the owner's next random number, uniform on [0, 1).
    pub(crate) fn next_random(&mut self, owner_seed: u64) -> f32 {
        self.draw_count += 1;
        // The complement keeps these apart from the seeds of the owner's emitters.
        Random::new(derive_seed(!owner_seed, self.draw_count)).unit()
    }

    /// Queues a script: for now on an idle owner, and else for the end of the last one queued.
    pub(crate) fn play(&mut self, script: Script, now: f64) -> Result<(), QueueError> {
        self.push(script, now, Vec::new())
    }

    /// Queues a script from a hook of the one that is firing.
    pub(crate) fn call(&mut self, script: Script, now: f64) -> Result<(), QueueError> {
        let mut callers = Vec::new();
        if let Some(caller) = self.runs.front()
            && self.next_start(now) <= caller.start + SLACK_SECONDS
        {
            callers.extend_from_slice(&caller.callers);
            callers.push(caller.script.clone());
        }
        if let Some(first) = callers.iter().position(|caller| *caller == script) {
            let cycle: Vec<_> = callers[first..].iter().chain([&script]).map(Script::to_string).collect();
            return Err(QueueError::Cycle(cycle.join(" → ")));
        }
        self.push(script, now, callers)
    }

    /// Returns when a script that is queued now will start.
    fn next_start(&self, now: f64) -> f64 {
        self.runs.back().map_or(now, Run::end)
    }

    fn push(&mut self, script: Script, now: f64, callers: Vec<Script>) -> Result<(), QueueError> {
        if self.runs.len() >= WAITING_MAX {
            return Err(QueueError::Full);
        }
        let start = self.next_start(now);
        self.runs.push_back(Run { script, start, next_entry: 0, callers });
        Ok(())
    }

    /// Keeps a call until `time`, after any others for the same time.
    pub(crate) fn delay(&mut self, script: Script, time: f64) -> Result<(), QueueError> {
        if self.delayed.len() >= WAITING_MAX {
            return Err(QueueError::Full);
        }
        self.delayed.insert(self.count_delayed_until(time), DelayedCall { time, script });
        Ok(())
    }

    /// Removes the delayed calls that are due, and returns them in order of time.
    pub(crate) fn take_delayed(&mut self, now: f64) -> Vec<Script> {
        let due_count = self.count_delayed_until(now);
        self.delayed.drain(..due_count).map(|call| call.script).collect()
    }

    fn count_delayed_until(&self, time: f64) -> usize {
        self.delayed.partition_point(|call| call.time <= time)
    }

    /// Returns the next entry that is due, and moves past it.
    pub(crate) fn next_due(&mut self, now: f64) -> Option<DueEntry> {
        self.runs.pop_front_if(|run| run.next_entry == run.script.entries().len());
        let run = self.runs.front_mut()?;
        let entry = run.next_entry;
        let time = run.start + run.script.entries()[entry].at;
        if time > now + SLACK_SECONDS {
            return None;
        }
        run.next_entry += 1;
        Some(DueEntry { script: run.script.clone(), entry, time })
    }

    pub(crate) fn cancel_delayed(&mut self) {
        self.delayed.clear();
    }

    pub(crate) fn cancel_queued(&mut self) {
        self.runs.clear();
    }
}
