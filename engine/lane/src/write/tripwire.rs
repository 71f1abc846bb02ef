//! The ways in which a producer can break the lane's protocol, and the bounded record of them.
//!
//! # How it works
//! A faulty draw would otherwise vanish without a word, or spoil the draws that it is merged with. So in every build
//! the lane drops it, records the [`Rule`] that it broke and its producer's name, and lets the frame go on.
//!
//! A fault usually repeats at every frame. The record therefore has one row for each pair of a rule and a producer. An
//! effect that writes a NaN at every tick from 100 to 699 makes one row, and allocates once:
//!
//! ```text
//! rule                 producer    tick    count
//! non-finite-vertex    sparks/0     699      600
//! ```
//!
//! A report holds 64 rows. The first 57 may name their producers. After those, each new producer is counted under
//! "(others)", for which each of the 7 rules has a row left. So no violation goes uncounted, however many there are.

use std::fmt;

use emberline_proto::{Tick, limits, v1};

/// A rule of the lane's protocol. Breaking one *trips* it, which drops the draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// The frame was cleared with a draw in it that nobody had taken.
    CommitBeforeClear,
    /// A draw was committed to a frame that had been taken.
    CommitAfterTake,
    /// A draw's vertices are not whole quads or triangles.
    PartialPrimitive,
    /// A draw was begun, and never committed.
    BeginWithoutCommit,
    /// A vertex holds NaN or an infinity.
    NonFiniteVertex,
    /// A draw's anchor or its sort bias holds NaN or an infinity.
    NonFiniteAnchor,
    /// A draw would take the frame past its limit on vertices.
    VertexLimit,
}

impl Rule {
    /// Every rule.
    pub const ALL: [Self; 7] = [
        Self::CommitBeforeClear,
        Self::CommitAfterTake,
        Self::PartialPrimitive,
        Self::BeginWithoutCommit,
        Self::NonFiniteVertex,
        Self::NonFiniteAnchor,
        Self::VertexLimit,
    ];

    /// The rule's stable name, as reports and the dashboard give it.
    pub fn name(self) -> &'static str {
        match self {
            Self::CommitBeforeClear => "commit-before-clear",
            Self::CommitAfterTake => "commit-after-take",
            Self::PartialPrimitive => "partial-primitive",
            Self::BeginWithoutCommit => "begin-without-commit",
            Self::NonFiniteVertex => "non-finite-vertex",
            Self::NonFiniteAnchor => "non-finite-anchor",
            Self::VertexLimit => "vertex-limit",
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// All the times that one producer has broken one rule since the last report.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{producer:?} tripped {rule} at tick {tick}")]
pub struct Violation {
    /// The rule that was broken.
    pub rule: Rule,
    /// The name that the producer began its draw with.
    pub producer: String,
    /// The tick at which the rule was last broken.
    pub tick: Tick,
    /// The number of times that the rule was broken.
    pub count: u64,
}

impl From<Violation> for v1::Violation {
    fn from(Violation { rule, producer, tick, count }: Violation) -> Self {
        Self { rule: rule.name().into(), producer, tick: tick.0, count }
    }
}

/// The violations that have not been reported, grouped by rule and producer so that a lasting fault neither floods nor
/// allocates.
#[derive(Debug, Default)]
pub struct Violations {
    /// One row for each pair of a rule and a producer since the last [`Violations::take`].
    pending: Vec<Violation>,
    /// The number of violations that have ever been recorded.
    total: u64,
}

impl Violations {
    /// The name that producers are counted under once the record has no room for their own.
    const OTHERS: &str = "(others)";
    /// The most rows that name their producer. That leaves one row of a report for the others of each rule.
    const NAMED_ROWS_MAX: usize = limits::REPORT_VIOLATIONS_MAX - Rule::ALL.len();

    /// Counts one violation, and returns the row that it was counted in.
    pub fn record(&mut self, rule: Rule, producer: &str, tick: Tick) -> &Violation {
        self.total += 1;
        let has_room = self.pending.len() < Self::NAMED_ROWS_MAX;
        let name = if has_room || self.find_row(rule, producer).is_some() { producer } else { Self::OTHERS };
        let index = match self.find_row(rule, name) {
            Some(index) => index,
            None => {
                self.pending.push(Violation { rule, producer: name.into(), tick, count: 0 });
                self.pending.len() - 1
            }
        };
        let row = &mut self.pending[index];
        row.tick = tick;
        row.count += 1;
        row
    }

    fn find_row(&self, rule: Rule, producer: &str) -> Option<usize> {
        self.pending.iter().position(|row| row.rule == rule && row.producer == producer)
    }

    /// The number of violations that have ever been recorded, whether or not they have been reported.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// Hands over the rows that have not been reported. There are at most as many as one report holds.
    pub fn take(&mut self) -> Vec<Violation> {
        std::mem::take(&mut self.pending)
    }
}
