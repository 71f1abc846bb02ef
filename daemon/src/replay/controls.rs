//! How a viewer's connection steers its replay, which runs in another task.

use std::sync::{Arc, Mutex, MutexGuard};

use emberline_proto::Tick;
use tokio::sync::Notify;

use crate::fanout::Outbox;
use crate::mutex::lock;

/// What the viewer has asked for.
#[derive(Default)]
pub(super) struct Requests {
    /// A tick to go to, which the player has not taken yet.
    pub(super) seek: Option<Tick>,
    /// The views that the player has not taken yet.
    pub(super) new_views: Vec<Arc<Outbox>>,
    /// The last tick to send. While the viewer has never said, this is `None`, and the replay runs in real time.
    pub(super) until: Option<Tick>,
}

/// The connection's side of a replay.
#[derive(Default)]
pub(crate) struct PlaybackControls {
    requests: Mutex<Requests>,
    changed: Notify,
}

impl PlaybackControls {
    /// Goes to a tick, and waits there. Every view must have been closed, and must be added again.
    pub(crate) fn seek(&self, tick: Tick) {
        *self.requests() = Requests { seek: Some(tick), new_views: Vec::new(), until: Some(tick) };
        self.changed.notify_one();
    }

    pub(crate) fn play_until(&self, tick: Tick) {
        self.requests().until = Some(tick);
        self.changed.notify_one();
    }

    pub(crate) fn add_view(&self, outbox: Arc<Outbox>) {
        let mut requests = self.requests();
        // Otherwise a viewer that opens and closes views could grow the list while the player is busy.
        requests.new_views.retain(|outbox| !outbox.is_closed());
        requests.new_views.push(outbox);
        drop(requests);
        self.changed.notify_one();
    }

    pub(super) fn requests(&self) -> MutexGuard<'_, Requests> {
        lock(&self.requests)
    }

    /// Waits until the viewer asks for something.
    pub(super) async fn changed(&self) {
        self.changed.notified().await;
    }
}
