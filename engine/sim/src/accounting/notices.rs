//! What goes wrong with no event to refuse: a script's faults, and limits reached along the way.

use std::collections::BTreeSet;

use emberline_proto::Tick;

/// Past this many different ones, more are only counted.
const SUBJECTS_MAX: usize = 1024;

/// The first occurrence of one fault.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Notice {
    /// Stable, such as `unknown-definition`.
    pub name: &'static str,
    /// What it is about, such as the missing effect's name.
    pub subject: String,
    /// For people.
    pub message: String,
    /// When.
    pub tick: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Notices {
    seen: BTreeSet<(&'static str, String)>,
    pub(crate) fresh: Vec<Notice>,
    /// Repeats included.
    pub(crate) total: u64,
}

impl Notices {
    /// Counts a fault. Only its first occurrence builds a message.
    pub(crate) fn raise(&mut self, name: &'static str, subject: &str, tick: Tick, message: impl FnOnce() -> String) {
        self.total += 1;
        self.mention(name, subject, tick, message);
    }

    /// The same for what has a counter of its own.
    pub(crate) fn mention(&mut self, name: &'static str, subject: &str, tick: Tick, message: impl FnOnce() -> String) {
        if self.seen.len() < SUBJECTS_MAX && self.seen.insert((name, subject.into())) {
            self.fresh.push(Notice { name, subject: subject.into(), message: message(), tick: tick.0 });
        }
    }
}
