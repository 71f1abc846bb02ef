//! The stage's side of a recording or a delay: each tick as an entry, in a queue that never makes the stage wait.

use std::sync::Arc;

use emberline_codec::{Bounds, Snapshot, SpatialIndex, ViewEncoder, ViewFilter};
use emberline_proto::{TickRate, v1};

use super::entry::Entry;
use super::messages::{encode_cues, encode_interiors};
use super::queue::Queue;

/// Feeds a queue from a stage. Dropping it closes the queue.
#[derive(Debug)]
pub struct Tap {
    rate: TickRate,
    queue: Arc<Queue>,
    /// The encoder of the present run of entries. It is `None` at first and after a lost tick, when the next is fresh.
    encoder: Option<ChangeEncoder>,
}

impl Tap {
    /// Makes a tap whose queue holds up to `bytes_max`.
    pub fn new(rate: TickRate, bytes_max: usize) -> Self {
        Self { rate, queue: Arc::new(Queue::new(bytes_max)), encoder: None }
    }

    /// The queue that the tap feeds, for its taker to share.
    pub fn queue(&self) -> &Arc<Queue> {
        &self.queue
    }

    /// Says that the tap will miss a tick, so that its next entry is fresh.
    pub fn skip(&mut self) {
        self.encoder = None;
    }

    /// Takes the stage's next tick. It must be given every one.
    pub fn record(&mut self, snapshot: &Snapshot<'_>, events: Vec<v1::RecordedEvents>, violations: Vec<v1::Violation>) {
        let fresh = self.encoder.is_none();
        // A fresh entry copies the whole stage, so none is made until it has a fair chance of fitting.
        if fresh && !self.queue.is_half_free() {
            self.queue.note_dropped(snapshot.tick);
            return;
        }
        let encoder = self.encoder.get_or_insert_with(|| ChangeEncoder::new(self.rate));
        let entry = Entry { change: encoder.encode(snapshot), fresh, events, violations };
        let was_queued = self.queue.offer(snapshot.tick, entry);
        if !was_queued {
            self.encoder = None;
        }
    }
}

impl Drop for Tap {
    fn drop(&mut self) {
        self.queue.close();
    }
}

/// Encodes each snapshot as its change from the one before.
#[derive(Debug)]
struct ChangeEncoder {
    view: ViewEncoder,
    /// The interiors that were last encoded.
    interiors: Vec<Bounds>,
}

impl ChangeEncoder {
    fn new(rate: TickRate) -> Self {
        Self { view: ViewEncoder::for_recording(rate, usize::MAX), interiors: Vec::new() }
    }

    fn encode(&mut self, snapshot: &Snapshot<'_>) -> v1::RecordedTick {
        let mut frame = self.view.frame(snapshot, &ViewFilter::everything(), &SpatialIndex::default());
        if let Some(frame) = &mut frame {
            // The cues are recorded as sounds instead, which say who may hear them.
            frame.cues.clear();
        }
        let mut interiors = None;
        if self.interiors != snapshot.interiors {
            self.interiors = snapshot.interiors.into();
            interiors = Some(encode_interiors(&self.interiors));
        }
        v1::RecordedTick { frame, interiors, sounds: encode_cues(snapshot.cues) }
    }
}
