//! The things that a viewer receives.

use bytes::Bytes;
use emberline_proto::v1::{self, daemon_message::Kind};
use emberline_proto::{AssetHash, TickRate};

use crate::error::Error;

/// Something that has reached a viewer whole.
#[derive(Debug, PartialEq)]
pub enum Arrival {
    /// A view's stream begins.
    Stream {
        /// The view that the stream belongs to.
        view: u32,
        /// The stage's tick rate.
        rate: TickRate,
        /// The seek count of the playhead that the stream answers.
        seek: u32,
    },
    /// The next frame of a view's stream.
    Frame {
        /// The view that the frame belongs to.
        view: u32,
        /// The decoded message.
        frame: Box<v1::Frame>,
        /// The frame's size on the wire, with its length prefix.
        bytes: u64,
    },
    /// The answer to a request for the timeline.
    Timeline(v1::Timeline),
    /// An asset's content, not yet checked against its hash, or why it did not come.
    Asset(AssetHash, Result<Bytes, String>),
}

impl Arrival {
    /// What a control message after the welcome means to a viewer, if anything. A goodbye is an error.
    pub fn of_control(message: Kind) -> Result<Option<Self>, Error> {
        match message {
            Kind::Goodbye(goodbye) => Err(goodbye.into()),
            Kind::AssetMissing(missing) => {
                let hash = read_asset_hash(&missing.hash)?;
                Ok(Some(Self::Asset(hash, Err("the daemon does not have it".into()))))
            }
            Kind::Timeline(timeline) => Ok(Some(Self::Timeline(timeline))),
            Kind::Welcome(_) | Kind::Acknowledgement(_) | Kind::Feedback(_) => Ok(None),
        }
    }
}

pub(super) fn read_asset_hash(bytes: &[u8]) -> Result<AssetHash, Error> {
    AssetHash::from_bytes(bytes).ok_or_else(|| Error::Protocol("an asset's hash is not 32 bytes".into()))
}
