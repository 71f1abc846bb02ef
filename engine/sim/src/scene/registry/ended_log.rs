//! The instances that have lately ended, so that a search can say what became of one.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use emberline_codec::Audience;
use emberline_effects::Effect;
use emberline_proto::Tick;
use glam::DVec3;

use crate::scene::instance::{Instance, Life};
use crate::scene::search::FoundInstance;

/// The most entries in each of the log's two lists.
const ENTRIES_MAX: usize = 1024;

#[derive(Debug)]
struct Entry {
    effect: Arc<Effect>,
    owner_id: u64,
    born: Tick,
    ended: Tick,
    is_stopped: bool,
}

/// A bounded log of the instances that have ended.
#[derive(Debug, Default)]
pub(crate) struct EndedLog {
    /// The latest instances of any effects, oldest first.
    recent: VecDeque<Entry>,
    /// Each effect's last instance to leave `recent`, so that frequent effects cannot hide a rare one.
    last_by_effect: BTreeMap<String, Entry>,
}

impl EndedLog {
    pub(super) fn add(&mut self, instance: &Instance, ended: Tick) {
        if self.recent.len() == ENTRIES_MAX
            && let Some(oldest) = self.recent.pop_front()
        {
            self.keep_for_effect(oldest);
        }
        self.recent.push_back(Entry {
            effect: instance.effect.clone(),
            owner_id: instance.owner_id,
            born: instance.born,
            ended,
            is_stopped: instance.life > Life::Playing,
        });
    }

    fn keep_for_effect(&mut self, entry: Entry) {
        if let Some(kept) = self.last_by_effect.get_mut(entry.effect.name()) {
            *kept = entry;
        } else if self.last_by_effect.len() < ENTRIES_MAX {
            self.last_by_effect.insert(entry.effect.name().into(), entry);
        }
    }

    /// Finds the last instance to end of those that `matches`, which takes an effect's name and an id.
    pub(crate) fn find_latest(&self, matches: impl Fn(&str, u64) -> bool) -> Option<FoundInstance> {
        let entries = self.last_by_effect.values().chain(&self.recent);
        let matching = entries.filter(|entry| matches(entry.effect.name(), entry.owner_id));
        let latest = matching.max_by_key(|entry| entry.ended)?;
        Some(FoundInstance {
            effect: latest.effect.name().into(),
            id: latest.owner_id,
            born: latest.born,
            ended: Some(latest.ended),
            is_stopped: latest.is_stopped,
            withheld: None,
            audience: Audience::PUBLIC,
            position: DVec3::ZERO,
            sources: Vec::new(),
        })
    }
}
