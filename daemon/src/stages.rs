//! The daemon's open stages, by name.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use emberline_recording::Assets;
use tokio::sync::{Notify, Semaphore, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::access::Access;
use crate::capacity::Capacity;
use crate::edition::Edition;
use crate::monitor::{Totals, Viewers};
use crate::relay::Relay;
use crate::stage::{self, Guest, StageHandle};
use crate::{Config, lock};

/// What every task of a daemon shares.
#[derive(Debug)]
pub(crate) struct Stages {
    pub(crate) config: Config,
    pub(crate) capacity: Arc<Capacity>,
    pub(crate) stopping: CancellationToken,
    /// New peers should go elsewhere. Stopping cancels it too.
    pub(crate) draining: CancellationToken,
    pub(crate) viewers: Viewers,
    pub(crate) tasks: TaskTracker,
    pub(crate) totals: Totals,
    pub(crate) access: Access,
    pub(crate) relay: Option<Arc<Relay>>,
    /// A permit for each view.
    pub(crate) views: Arc<Semaphore>,
    /// It starts with the configuration's library.
    pub(crate) edition: watch::Sender<Edition>,
    /// A permit for each viewer that may replay or rewind.
    pub(crate) playheads: Arc<Semaphore>,
    single_file_claimed: AtomicBool,
    open: Mutex<BTreeMap<String, Arc<StageHandle>>>,
    created: Notify,
}

impl Stages {
    pub(crate) fn new(config: Config) -> Result<Self, crate::StartError> {
        let stopping = CancellationToken::new();
        let (viewers, tasks, totals, open, created, single_file_claimed) = Default::default();
        let edition = watch::Sender::new(Edition::first(config.library.clone()));
        let [playheads, views] = [config.limits.playheads_max, config.limits.views_max]
            .map(|limit| Arc::new(Semaphore::new(limit.min(Semaphore::MAX_PERMITS))));
        let access = Access::new(config.token_keys.clone())?;
        let threads = match config.threads {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        };
        Ok(Self {
            relay: Relay::start(&config.relay)?,
            capacity: Arc::new(Capacity::new(config.limits.daemon_bytes_max, threads)),
            config,
            draining: stopping.child_token(),
            viewers,
            stopping,
            tasks,
            totals,
            access,
            views,
            edition,
            playheads,
            single_file_claimed,
            open,
            created,
        })
    }

    /// Looks assets up in whatever library is in force at the time.
    pub(crate) fn assets(&self) -> Assets {
        let edition = self.edition.subscribe();
        Arc::new(move |hash| edition.borrow().asset(hash))
    }

    /// True once: a second recorder would replace the first one's file.
    pub(crate) fn claim_single_file(&self) -> bool {
        !self.single_file_claimed.swap(true, Relaxed)
    }

    pub(crate) fn find(&self, name: &str) -> Option<Arc<StageHandle>> {
        lock(&self.open).get(name).cloned()
    }

    /// Joins a stage as a game server, creating it if need be. `None` if that would pass the limit.
    pub(crate) fn create_or_join(self: &Arc<Self>, name: &str) -> Option<Guest> {
        let mut open = lock(&self.open);
        if !open.contains_key(name)
            && open.values().filter(|stage| !stage.is_delayed()).count() < self.config.limits.stages_max
        {
            open.extend(stage::start(self, name).into_iter().map(|stage| (stage.name.clone(), stage)));
            self.created.notify_waiters();
        }
        open.get(name).map(Guest::new)
    }

    /// Opens one that is simulated elsewhere.
    pub(crate) fn insert(&self, stage: Arc<StageHandle>) {
        lock(&self.open).insert(stage.name.clone(), stage);
        self.created.notify_waiters();
    }

    /// Joins a stage as a viewer, once a game server has created it.
    pub(crate) async fn wait_for(&self, name: &str) -> Guest {
        loop {
            let created = self.created.notified();
            if let Some(guest) = lock(&self.open).get(name).map(Guest::new) {
                return guest;
            }
            created.await;
        }
    }

    /// Frees a stage's name, unless `only_if_empty` and someone has joined. Guests join under the same lock.
    pub(crate) fn remove(&self, stage: &Arc<StageHandle>, only_if_empty: bool) -> bool {
        let mut open = lock(&self.open);
        let removing = !only_if_empty || stage.is_empty();
        if removing && open.get(&stage.name).is_some_and(|open| Arc::ptr_eq(open, stage)) {
            open.remove(&stage.name);
        }
        removing
    }

    pub(crate) fn all(&self) -> Vec<Arc<StageHandle>> {
        lock(&self.open).values().cloned().collect()
    }
}
