//! A stage and one view of it, joined by the codec and no socket.

use bytes::Bytes;
use emberline_codec::{DecodeError, Replica, SpatialIndex, ViewEncoder, ViewFilter};
use emberline_proto::{framing, v1};

use crate::stage::Stage;

/// What a viewer of the whole stage would hold, for previews, inspection, benchmarks and tests.
#[derive(Debug)]
pub struct Loopback {
    /// The stage that is viewed. Apply events to it directly.
    pub stage: Stage,
    encoder: ViewEncoder,
    replica: Replica,
}

impl Loopback {
    /// Makes a view that joins `stage` at its next tick.
    pub fn new(stage: Stage) -> Self {
        let encoder = ViewEncoder::new(stage.rate());
        Self { stage, encoder, replica: Replica::default() }
    }

    /// Steps the stage and decodes its frame. Returns the frame as it would cross the wire; empty if there was none.
    pub fn step(&mut self) -> Result<Bytes, DecodeError> {
        self.stage.step();
        let frame = self.encoder.frame(&self.stage.snapshot(), &ViewFilter::everything(), &SpatialIndex::default());
        let Some(frame) = frame else {
            // A tick without a frame changes nothing but the time.
            self.replica.apply(v1::Frame { tick: self.stage.tick().0, ..v1::Frame::default() })?;
            self.replica.play_to(0.0);
            return Ok(Bytes::new());
        };
        let bytes = framing::encode(&frame);
        self.replica.apply(frame)?;
        self.replica.play_to(0.0);
        Ok(bytes)
    }

    /// Returns the state that the view has decoded so far.
    pub fn replica(&self) -> &Replica {
        &self.replica
    }
}
