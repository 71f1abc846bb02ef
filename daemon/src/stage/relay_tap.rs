//! A stage's side of being published to edges. The stage knows nothing of NATS: it only fills a queue.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use emberline_codec::Snapshot;
use emberline_recording::{Assets, Queue, Tap};
use tokio::sync::Notify;
use tokio_util::task::TaskTracker;

use super::handle::StageHandle;

/// What carries an origin's stages to its edges.
pub(crate) trait StagePublisher: std::fmt::Debug + Send + Sync {
    /// Starts a task that publishes one stage, until that ends.
    fn start(&self, feed: RelayFeed, tasks: &TaskTracker);
}

#[derive(Default)]
pub(crate) struct Signals {
    /// The publisher sets this while an edge wants the stage.
    pub(crate) is_wanted: AtomicBool,
    /// The stage notifies this when it has queued a tick.
    pub(crate) queued: Notify,
}

/// The publisher's end of a [`RelayTap`].
pub(crate) struct RelayFeed {
    pub(crate) stage: Arc<StageHandle>,
    /// The ticks that wait to be published.
    pub(crate) queue: Arc<Queue>,
    pub(crate) signals: Arc<Signals>,
    /// Looks up the assets that edges ask for.
    pub(crate) assets: Assets,
}

/// The stage's end. It never waits: when its queue is full, ticks are dropped and edges start afresh.
pub(super) struct RelayTap {
    tap: Tap,
    signals: Arc<Signals>,
}

impl RelayTap {
    /// Makes the two ends of a queue that holds up to `bytes_max` of a stage's ticks.
    pub(super) fn new(stage: &Arc<StageHandle>, bytes_max: usize, assets: Assets) -> (Self, RelayFeed) {
        let tap = Tap::new(stage.rate, bytes_max);
        let signals = Arc::<Signals>::default();
        let feed = RelayFeed { stage: stage.clone(), queue: tap.queue().clone(), signals: signals.clone(), assets };
        (Self { tap, signals }, feed)
    }

    pub(super) fn is_wanted(&self) -> bool {
        self.signals.is_wanted.load(Relaxed)
    }

    /// Queues a tick, if an edge wants the stage. The tap must be given every tick, or told that one was skipped.
    pub(super) fn publish(&mut self, snapshot: &Snapshot<'_>) {
        if self.is_wanted() {
            self.tap.record(snapshot, Vec::new(), Vec::new());
            self.signals.queued.notify_one();
        } else {
            self.skip();
        }
    }

    pub(super) fn skip(&mut self) {
        self.tap.skip();
    }
}
