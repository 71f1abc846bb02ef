//! A stage and one view of it, joined by the codec and no socket.

use bytes::Bytes;
use emberline_codec::{DecodeError, Replica, SpatialIndex, ViewEncoder, ViewFilter};
use emberline_proto::{framing, v1};

use crate::Stage;

/// What a viewer of the whole stage would hold, for previews, inspection, benchmarks and tests.
#[derive(Debug)]
pub struct Loopback {
    /// Apply events here.
    pub stage: Stage,
    encoder: ViewEncoder,
    replica: Replica,
}

impl Loopback {
    /// A view that joins `stage` at its next tick.
    pub fn new(stage: Stage) -> Self {
        Self { encoder: ViewEncoder::new(stage.rate()), stage, replica: Replica::default() }
    }

    /// Steps the stage and decodes its frame. Returns the frame as it would cross the wire; empty if there was none.
    pub fn step(&mut self) -> Result<Bytes, DecodeError> {
        self.stage.step();
        let frame = self.encoder.frame(&self.stage.snapshot(), &ViewFilter::everything(), &SpatialIndex::default());
        let bytes = frame.as_ref().map_or(Bytes::new(), framing::encode);
        // A tick without a frame changes nothing but the time.
        let quiet = || v1::Frame { tick: self.stage.tick().0, ..v1::Frame::default() };
        self.replica.apply(frame.unwrap_or_else(quiet))?;
        Ok(bytes)
    }

    /// The decoded state.
    pub fn replica(&self) -> &Replica {
        &self.replica
    }
}
