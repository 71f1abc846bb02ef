//! The rows that a drawable has pushed and not yet committed.

use emberline_codec::BitWriter;
use emberline_lane::Violations;

/// The rows that await a commit, and the working memory of encoding them. All of a stage's drawables share one.
#[derive(Debug, Default)]
pub(crate) struct RowStaging {
    /// The pushed rows, end to end, in metres and plain units. Positions are in the world, unless the source is local.
    pub(super) values: Vec<f64>,
    /// The same rows in whole steps, during a commit.
    pub(super) quantised: Vec<i64>,
    pub(super) bits: BitWriter,
    /// The commits that tripwires have dropped.
    pub(crate) violations: Violations,
    /// The bytes of all the blocks that drawables have written in this tick.
    pub(crate) block_bytes: u64,
    /// Whether sources also keep what they were given, unquantised.
    pub(super) keeps_exact: bool,
}

impl RowStaging {
    pub(crate) fn new(keeps_exact: bool) -> Self {
        Self { keeps_exact, ..Self::default() }
    }

    /// Adds a row, which must have as many columns as the form of the source that it is for.
    pub(crate) fn push<const COLUMNS: usize>(&mut self, row: [f64; COLUMNS]) {
        self.values.extend(row);
    }

    /// Returns how many values, and not rows, have been pushed since the last commit.
    pub(crate) fn value_count(&self) -> usize {
        self.values.len()
    }
}
