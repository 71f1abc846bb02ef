//! What goes wrong with no event to refuse: a script's faults, and limits reached along the way.

use std::collections::BTreeSet;

use emberline_proto::Tick;

/// Past this many different faults, further ones are only counted.
const FAULTS_MAX: usize = 1024;

/// The first occurrence of one fault.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Notice {
    /// The stable name of the kind of fault, such as `unknown-definition`.
    pub name: &'static str,
    /// What the fault is about, such as the missing effect's name.
    pub subject: String,
    /// What went wrong, in words for people.
    pub message: String,
    /// The tick at which the fault first occurred.
    pub tick: u64,
}

/// A stage's faults. Each is reported once, however often it occurs.
#[derive(Debug, Default)]
pub(crate) struct Notices {
    /// The name and subject of each fault that has been reported.
    seen: BTreeSet<(&'static str, String)>,
    /// The notices that the stage's owner has yet to take.
    unread: Vec<Notice>,
    total: u64,
}

impl Notices {
    /// Counts a fault, and reports it if it is new. Only its first occurrence builds a message.
    pub(crate) fn raise(&mut self, name: &'static str, subject: &str, tick: Tick, message: impl FnOnce() -> String) {
        self.total += 1;
        self.raise_uncounted(name, subject, tick, message);
    }

    /// Reports a fault that has a counter of its own, if it is new.
    pub(crate) fn raise_uncounted(
        &mut self,
        name: &'static str,
        subject: &str,
        tick: Tick,
        message: impl FnOnce() -> String,
    ) {
        if self.seen.len() >= FAULTS_MAX {
            return;
        }
        let is_new = self.seen.insert((name, subject.into()));
        if is_new {
            self.unread.push(Notice { name, subject: subject.into(), message: message(), tick: tick.0 });
        }
    }

    /// Returns the faults that have first occurred since the last call.
    pub(crate) fn take_unread(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.unread)
    }

    /// Returns how many faults have been counted, repeats included.
    pub(crate) fn total(&self) -> u64 {
        self.total
    }
}
