//! Every outline as rows of vertices, so that one pass expands them all.
//!
//! # How it works
//! Quads fill the space between each row and the one before it.
//!
//! | outline | rows a particle | vertices a row | a row is |
//! | --- | --- | --- | --- |
//! | free quad | 2 | 2 | its top or its bottom |
//! | ring | one more than its segments | 3 | a spoke |
//! | ribbon; track | its pieces | 2; 3 | an edge, on the way from the particle before |
//!
//! Every particle of a source thus takes the same number of quads, and the CPU knows a draw's size without looking at
//! any. The oldest point of a strip has quads too, of no area.

use emberline_codec::Look;
use emberline_proto::v1::outline::Kind;

/// The rows, vertices and quads that one particle's head takes.
#[derive(Clone, Copy, Debug)]
pub(super) struct RowShape {
    /// The number of its rows, which is 0 without an outline.
    pub(super) rows: u32,
    /// The number of vertices in each row.
    pub(super) row_vertices: u32,
    /// The number of its quads, without any tail.
    pub(super) quads: u32,
}

impl RowShape {
    pub(super) fn of(look: &Look) -> Self {
        let Some(outline) = &look.outline else {
            return Self { rows: 0, row_vertices: 0, quads: look.head.is_some().into() };
        };
        let pieces = outline.segments.max(1);
        match outline.kind() {
            Kind::Unspecified => Self { rows: 2, row_vertices: 2, quads: 1 },
            Kind::Ring => Self { rows: outline.segments + 1, row_vertices: 3, quads: 2 * outline.segments },
            Kind::Ribbon => Self { rows: pieces, row_vertices: 2, quads: pieces },
            Kind::Track => Self { rows: pieces, row_vertices: 3, quads: 2 * pieces },
        }
    }
}
