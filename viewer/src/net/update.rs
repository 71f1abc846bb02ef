//! What a connection hands to the thread that draws.

use emberline_proto::{AssetHash, TickRate, v1};
use web_time::Instant;

use crate::assets::Asset;

/// Something that has arrived from the daemon.
#[derive(Debug)]
pub enum Update {
    /// A stream begins. A view's second for the same seek is a resync.
    Stream {
        /// The view that the stream is for.
        view: u32,
        /// The stage's tick rate.
        rate: TickRate,
        /// The seek number of the playhead that the stream answers.
        seek: u32,
    },
    /// The answer to a request for the timeline.
    Timeline(v1::Timeline),
    /// The stream's next frame.
    Frame {
        /// The view that the frame is for.
        view: u32,
        /// The frame, whose blocks are not yet decoded.
        frame: Box<v1::Frame>,
        /// The frame's size on the wire.
        bytes: u64,
        /// When the frame arrived.
        arrived: Instant,
    },
    /// The answer to a request for an asset: what [`Asset::decode`] made of it, or why it did not come.
    Asset(AssetHash, Result<Asset, String>),
}
