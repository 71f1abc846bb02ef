//! The daemon's open stages, by name.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use tokio::sync::Notify;

use super::handle::{Ending, Membership, StageHandle};
use crate::mutex::lock;

type StagesByName = BTreeMap<String, Arc<StageHandle>>;

/// The daemon's open stages. Peers join a stage under the same lock that removes it, so none joins one that has been
/// closed for being idle.
#[derive(Debug, Default)]
pub(crate) struct Registry {
    open: Mutex<StagesByName>,
    created: Notify,
}

impl Registry {
    pub(crate) fn find(&self, name: &str) -> Option<Arc<StageHandle>> {
        lock(&self.open).get(name).cloned()
    }

    /// All the open stages, in order of name.
    pub(crate) fn all(&self) -> Vec<Arc<StageHandle>> {
        lock(&self.open).values().cloned().collect()
    }

    /// Joins a stage as a viewer, once a game server has created it.
    pub(crate) async fn wait_for(&self, name: &str) -> Membership {
        loop {
            // This is taken before the look, so that a stage which is created in between still wakes it.
            let created = self.created.notified();
            if let Some(stage) = lock(&self.open).get(name) {
                return Membership::new(stage);
            }
            created.await;
        }
    }

    /// Joins a stage. If it is not open and the limit leaves room, `start` first makes it, with any delayed twin.
    pub(super) fn join_or_start(
        &self,
        name: &str,
        stages_max: usize,
        start: impl FnOnce() -> Vec<Arc<StageHandle>>,
    ) -> Option<Membership> {
        let mut open = lock(&self.open);
        if !open.contains_key(name) && open.values().filter(|stage| !stage.is_delayed()).count() < stages_max {
            for stage in start() {
                open.insert(stage.name.clone(), stage);
            }
            self.created.notify_waiters();
        }
        open.get(name).map(Membership::new)
    }

    /// Lists a stage that is simulated elsewhere.
    pub(super) fn insert(&self, stage: Arc<StageHandle>) {
        lock(&self.open).insert(stage.name.clone(), stage);
        self.created.notify_waiters();
    }

    /// Frees a stage's name, unless someone has joined it. Returns whether it was unused.
    pub(super) fn remove_if_unused(&self, stage: &Arc<StageHandle>) -> bool {
        let mut open = lock(&self.open);
        let is_unused = stage.is_unused();
        if is_unused {
            remove(&mut open, stage);
        }
        is_unused
    }

    /// Ends a stage: frees its name, and then tells its peers. Only a stage's first ending counts.
    pub(super) fn finish(&self, stage: &Arc<StageHandle>, ending: Ending) {
        if stage.set_ending(ending) {
            tracing::info!(stage = ?stage.name, "{}", ending.message);
            remove(&mut lock(&self.open), stage);
            stage.announce_end();
        }
    }
}

/// A later stage may have taken the name already, and then it stays.
fn remove(open: &mut StagesByName, stage: &Arc<StageHandle>) {
    if open.get(&stage.name).is_some_and(|listed| Arc::ptr_eq(listed, stage)) {
        open.remove(&stage.name);
    }
}
