//! What all the stages of one daemon share.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use emberline_recording::Assets;
use emberline_sim::VariantCache;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::capacity::Capacity;
use super::handle::StageHandle;
use super::registry::Registry;
use super::relay_tap::{RelayTap, StagePublisher};
use crate::config::Config;
use crate::library::LibraryRevision;

/// What all the stages of one daemon share.
#[derive(Debug)]
pub(crate) struct StageContext {
    pub(crate) config: Config,
    pub(crate) registry: Registry,
    pub(crate) capacity: Arc<Capacity>,
    pub(crate) cache: VariantCache,
    /// The library in force, which is at first the configuration's.
    pub(crate) library: watch::Sender<LibraryRevision>,
    /// This is cancelled when the daemon stops.
    pub(crate) stopping: CancellationToken,
    /// The tasks that the daemon's stop waits for.
    pub(crate) tasks: TaskTracker,
    /// What publishes each stage, if the daemon is an origin.
    publisher: Option<Box<dyn StagePublisher>>,
    is_single_file_claimed: AtomicBool,
}

impl StageContext {
    pub(crate) fn new(config: Config, publisher: Option<Box<dyn StagePublisher>>) -> Arc<Self> {
        let threads = match config.threads {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        };
        Arc::new(Self {
            registry: Registry::default(),
            capacity: Arc::new(Capacity::new(config.limits.daemon_bytes_max, threads)),
            cache: VariantCache::new(config.limits.cache_bytes_max),
            library: watch::Sender::new(LibraryRevision::first(config.library.clone())),
            stopping: CancellationToken::new(),
            tasks: TaskTracker::new(),
            publisher,
            is_single_file_claimed: AtomicBool::new(false),
            config,
        })
    }

    /// Looks assets up in whatever library is in force at the time.
    pub(crate) fn assets(&self) -> Assets {
        let library = self.library.subscribe();
        Arc::new(move |hash| library.borrow().asset(hash))
    }

    /// Ends every stage, and waits for all of the daemon's tasks.
    pub(crate) async fn stop(&self) {
        self.stopping.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }

    /// Claims the one file that the daemon records to. Only the first claim succeeds, since a second recorder would
    /// replace the first one's file.
    pub(super) fn claim_single_file(&self) -> bool {
        !self.is_single_file_claimed.swap(true, Relaxed)
    }

    /// Starts offering a stage to edges. Returns `None` unless the daemon is an origin.
    pub(super) fn open_relay_tap(&self, stage: &Arc<StageHandle>) -> Option<RelayTap> {
        let publisher = self.publisher.as_ref()?;
        let (tap, feed) = RelayTap::new(stage, self.config.limits.relay_bytes_max, self.assets());
        publisher.start(feed, &self.tasks);
        Some(tap)
    }
}
