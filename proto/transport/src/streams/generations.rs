//! Tells a view's newest stream from the streams that it has replaced.

use std::collections::BTreeMap;

use emberline_proto::limits::CONNECTION_VIEWS_MAX;

/// Identifies one of a view's streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ViewStreamId {
    /// The view that the stream belongs to.
    pub view: u32,
    /// The stream's number in its connection. A stream replaces those of its view that have lower numbers.
    pub(super) generation: u32,
}

/// The generation of each view's newest stream.
///
/// QUIC does not order one stream against another, so frames of a replaced stream may still be on their way.
#[derive(Debug, Default)]
pub struct Generations {
    newest_by_view: BTreeMap<u32, u32>,
}

impl Generations {
    /// Notes a stream, and says whether no later stream of its view has been seen.
    ///
    /// A view past the connection's limit has no newest stream, which bounds this table's size.
    pub fn is_newest(&mut self, stream_id: ViewStreamId) -> bool {
        let is_known_view = self.newest_by_view.contains_key(&stream_id.view);
        if !is_known_view && self.newest_by_view.len() >= CONNECTION_VIEWS_MAX {
            return false;
        }
        let newest = self.newest_by_view.entry(stream_id.view).or_insert(stream_id.generation);
        *newest = stream_id.generation.max(*newest);
        *newest == stream_id.generation
    }

    /// Frees the place of a view that was closed.
    pub fn forget(&mut self, view: u32) {
        self.newest_by_view.remove(&view);
    }
}
