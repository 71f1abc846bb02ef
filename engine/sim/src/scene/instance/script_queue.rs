//! One owner's queue of scripts. Times are the stage's seconds, which come from its tick and so never go back.

use std::collections::VecDeque;

use emberline_effects::Script;

use crate::math::{Random, derive_seed};

/// Scripts that an owner may have queued, and calls that it may have delayed.
const WAITING_MAX: usize = 256;
/// Tick lengths do not add up exactly to the round times that artists write.
const SLACK_SECONDS: f64 = 1e-9;

/// Why a script was not queued.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Jam {
    #[error("the calls {0} return to a script without time advancing")]
    Cycle(String),
    #[error("the owner has {WAITING_MAX} scripts waiting, which is the limit")]
    Full,
}

#[derive(Debug)]
struct Run {
    script: Script,
    start: f64,
    /// The entry that fires next.
    next: usize,
    /// The scripts that started at the same time and whose calls led to this one.
    callers: Vec<Script>,
}

impl Run {
    fn end(&self) -> f64 {
        self.start + self.script.entries().last().map_or(0.0, |entry| entry.at)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Timeline {
    /// A run stays first until its last hook has fired, so that what the hook calls follows on from it.
    queue: VecDeque<Run>,
    /// In order of time.
    delayed: Vec<(f64, Script)>,
    draws: u64,
}

impl Timeline {
    pub(crate) fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.delayed.is_empty()
    }

    /// Uniform on [0, 1): the owner's next random number.
    pub(super) fn draw(&mut self, seed: u64) -> f32 {
        self.draws += 1;
        Random::new(derive_seed(!seed, self.draws)).unit()
    }

    /// Queues a script: for now on an idle owner, and else for the end of the last one queued.
    pub(crate) fn play(&mut self, script: Script, now: f64) -> Result<(), Jam> {
        self.push(script, now, Vec::new())
    }

    /// Queues a script from a hook of the one that is firing.
    pub(super) fn call(&mut self, script: Script, now: f64) -> Result<(), Jam> {
        let start = self.queue.back().map_or(now, Run::end);
        let caller = self.queue.front().filter(|caller| start <= caller.start + SLACK_SECONDS);
        let callers =
            caller.map_or(Vec::new(), |caller| [&caller.callers[..], std::slice::from_ref(&caller.script)].concat());
        match callers.iter().position(|earlier| *earlier == script) {
            Some(first) => Err(Jam::Cycle(
                callers[first..].iter().map(|script| format!("{script} → ")).collect::<String>() + &script.to_string(),
            )),
            None => self.push(script, now, callers),
        }
    }

    fn push(&mut self, script: Script, now: f64, callers: Vec<Script>) -> Result<(), Jam> {
        if self.queue.len() >= WAITING_MAX {
            return Err(Jam::Full);
        }
        self.queue.push_back(Run { script, start: self.queue.back().map_or(now, Run::end), next: 0, callers });
        Ok(())
    }

    pub(super) fn delay(&mut self, script: Script, until: f64) -> Result<(), Jam> {
        if self.delayed.len() >= WAITING_MAX {
            return Err(Jam::Full);
        }
        self.delayed.insert(self.delayed.partition_point(|(time, _)| *time <= until), (until, script));
        Ok(())
    }

    /// The delayed calls that are due, in order of time.
    pub(super) fn take_delayed(&mut self, now: f64) -> Vec<Script> {
        let due = self.delayed.partition_point(|(time, _)| *time <= now);
        self.delayed.drain(..due).map(|(_, script)| script).collect()
    }

    /// The next entry that is due, as its script and its place in that, and the time that it was due at.
    pub(super) fn next_due(&mut self, now: f64) -> Option<(Script, usize, f64)> {
        self.queue.pop_front_if(|run| run.next == run.script.entries().len());
        let run = self.queue.front_mut()?;
        let time = run.start + run.script.entries()[run.next].at;
        (time <= now + SLACK_SECONDS).then(|| {
            run.next += 1;
            (run.script.clone(), run.next - 1, time)
        })
    }

    /// Drops the delayed calls, and with `queued` the scripts too.
    pub(super) fn cancel(&mut self, queued: bool) {
        self.delayed.clear();
        self.queue.retain(|_| !queued);
    }
}
