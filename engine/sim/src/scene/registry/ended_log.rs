//! The instances that have lately ended.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use emberline_codec::Audience;
use emberline_effects::Effect;
use emberline_proto::Tick;

use super::Sighting;
use super::{Instance, Life};

/// The latest of any effects, and then the effects whose last one is kept for longer.
const KEPT_MAX: usize = 1024;

#[derive(Debug)]
struct Ending {
    effect: Arc<Effect>,
    id: u64,
    born: Tick,
    ended: Tick,
    is_stopped: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Departed {
    latest: VecDeque<Ending>,
    older: BTreeMap<String, Ending>,
}

impl Departed {
    pub(super) fn add(&mut self, instance: &Instance, ended: Tick) {
        if self.latest.len() == KEPT_MAX
            && let Some(old) = self.latest.pop_front()
        {
            let has_room = self.older.len() < KEPT_MAX;
            match self.older.get_mut(old.effect.name()) {
                Some(older) => *older = old,
                None if has_room => _ = self.older.insert(old.effect.name().into(), old),
                None => {}
            }
        }
        let effect = instance.effect.clone();
        let is_stopped = instance.life > Life::Playing;
        self.latest.push_back(Ending { effect, id: instance.owner_id, born: instance.born, ended, is_stopped });
    }

    /// `matches` takes an effect's name and an id.
    pub(crate) fn latest(&self, matches: impl Fn(&str, u64) -> bool) -> Option<Sighting> {
        let all = self.older.values().chain(&self.latest);
        let found = all.filter(|ending| matches(ending.effect.name(), ending.id)).max_by_key(|ending| ending.ended)?;
        Some(Sighting {
            effect: found.effect.name().into(),
            id: found.id,
            born: found.born,
            ended: Some(found.ended),
            is_stopped: found.is_stopped,
            withheld: None,
            audience: Audience::PUBLIC,
            position: Default::default(),
            sources: Vec::new(),
        })
    }
}
