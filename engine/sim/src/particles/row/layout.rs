//! Gives out the columns of a node's rows while its modules are compiled, so that an unused feature takes none.

use std::sync::Arc;

use emberline_proto::v1::{self, curve::Clock};

use super::curve::SharedCurve;
use super::draws::Draw;
use super::table::Column;

/// The columns that one node's modules have asked for so far.
#[derive(Debug)]
pub(crate) struct Layout {
    width: usize,
    /// The columns that stepping changes.
    pub(crate) state: Vec<Column>,
    /// What a birth draws, in order.
    pub(crate) draws: Vec<(Column, Draw)>,
    /// Each curve that the node's channels read, once.
    curves: Vec<Arc<SharedCurve>>,
    /// No particle of the node grows older than this many seconds.
    pub(crate) age_max: f32,
    /// The least and the most seconds that a particle of the node lives, without its lingering.
    pub(crate) life_seconds: [f32; 2],
}

impl Layout {
    /// Starts a row with the `inherited` columns that it copies from its parent's.
    pub(crate) fn new(inherited: usize, age_max: f32, life_seconds: [f32; 2]) -> Self {
        Self { width: inherited, state: Vec::new(), draws: Vec::new(), curves: Vec::new(), age_max, life_seconds }
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// Adds columns that a birth sets for life, and returns the first.
    pub(crate) fn constant(&mut self, columns: usize) -> Column {
        let first = Column(self.width);
        self.width += columns;
        first
    }

    /// Adds columns that stepping changes, and returns the first.
    pub(crate) fn state(&mut self, columns: usize) -> Column {
        let first = self.constant(columns);
        self.state.extend((0..columns).map(|nth| first.plus(nth)));
        first
    }

    /// Adds a column that each birth draws.
    pub(crate) fn drawn(&mut self, draw: Draw) -> Column {
        let column = self.constant(1);
        self.draws.push((column, draw));
        column
    }

    /// Returns the node's one copy of a curve.
    pub(crate) fn curve(&mut self, message: v1::Curve) -> Arc<SharedCurve> {
        if let Some(known) = self.curves.iter().find(|known| known.message == message) {
            return known.clone();
        }
        let curve = Arc::new(SharedCurve::new(message, self.age_max));
        self.curves.push(curve.clone());
        curve
    }

    /// Returns the curve that is the age in seconds.
    pub(crate) fn age(&mut self) -> Arc<SharedCurve> {
        self.curve(v1::Curve { clock: Clock::Age.into(), ..v1::Curve::default() })
    }

    /// Returns the curve that is the square of the age in seconds.
    pub(crate) fn age_squared(&mut self) -> Arc<SharedCurve> {
        self.curve(v1::Curve { clock: Clock::Age.into(), squared: true, ..v1::Curve::default() })
    }
}
