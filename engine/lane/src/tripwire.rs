//! The ways in which a producer can break the lane's protocol, and the bounded record of them.

use std::fmt;

use emberline_proto::{Tick, limits, v1};

/// A tripwire. Each drops the draw, in every build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// The frame was cleared with a draw in it that nobody had taken.
    CommitBeforeClear,
    /// A draw was committed to a frame that had been taken.
    CommitAfterTake,
    /// The range is not whole quads or triangles.
    PartialPrimitive,
    /// A begin had no commit.
    BeginWithoutCommit,
    /// A vertex holds NaN or an infinity.
    NonFiniteVertex,
    /// The anchor or the sort bias holds NaN or an infinity.
    NonFiniteAnchor,
    /// The draw would take the frame past its vertex limit.
    VertexLimit,
}

impl Rule {
    /// Every tripwire.
    pub const ALL: [Self; 7] = [
        Self::CommitBeforeClear,
        Self::CommitAfterTake,
        Self::PartialPrimitive,
        Self::BeginWithoutCommit,
        Self::NonFiniteVertex,
        Self::NonFiniteAnchor,
        Self::VertexLimit,
    ];

    /// The stable name, as reports and the dashboard give it.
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
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// One producer's trips of one tripwire.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{producer:?} tripped {rule} at tick {tick}")]
pub struct Violation {
    /// Which tripwire.
    pub rule: Rule,
    /// The name that the producer began with.
    pub producer: String,
    /// The latest occurrence.
    pub tick: Tick,
    /// How many times.
    pub count: u64,
}

impl From<Violation> for v1::Violation {
    fn from(Violation { rule, producer, tick, count }: Violation) -> Self {
        Self { rule: rule.name().into(), producer, tick: tick.0, count }
    }
}

/// Violations not yet reported, grouped by rule and producer, so that a lasting fault neither floods nor allocates.
#[derive(Debug, Default)]
pub struct Violations {
    pending: Vec<Violation>,
    total: u64,
}

impl Violations {
    /// Producers beyond the limit are counted under this name, for which each rule keeps a row free.
    const OTHERS: &str = "(others)";
    const NAMED_MAX: usize = limits::REPORT_VIOLATIONS_MAX - Rule::ALL.len();

    /// Counts one trip, and returns its row.
    pub fn record(&mut self, rule: Rule, producer: &str, tick: Tick) -> &Violation {
        self.total += 1;
        let find = |name: &str| self.pending.iter().position(|row| row.rule == rule && row.producer == name);
        let producer = match find(producer) {
            None if self.pending.len() >= Self::NAMED_MAX => Self::OTHERS,
            _ => producer,
        };
        let row = find(producer).unwrap_or_else(|| {
            self.pending.push(Violation { rule, producer: producer.into(), tick, count: 0 });
            self.pending.len() - 1
        });
        let row = &mut self.pending[row];
        row.tick = tick;
        row.count += 1;
        row
    }

    /// Every violation since the lane was made, reported or not.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// Hands over what has not been reported: at most as many rows as one report holds.
    pub fn take(&mut self) -> Vec<Violation> {
        std::mem::take(&mut self.pending)
    }
}
