//! Footprints and foam that have been made. Each is a source that never changes, and outlives its maker.

use std::collections::{BTreeMap, VecDeque};

use super::Retained;
use crate::scene::Instance;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Footprint,
    Foam,
}

/// Oldest-first pools: one for each important owner, by its serial, so that crowds cannot evict a player's marks, and
/// one for all others.
#[derive(Debug, Default)]
pub(crate) struct Marks(BTreeMap<(Kind, Option<u64>), VecDeque<Retained>>);

impl Marks {
    /// Ages the marks. It comes before any is added.
    pub(crate) fn begin_tick(&mut self) {
        self.0.retain(|_, pool| {
            pool.retain_mut(|mark| {
                mark.begin_tick();
                mark.source
                    .rows()
                    .and_then(|rows| rows.uniforms()[1].life())
                    .is_some_and(|life| mark.source.age_subticks(0.0) < life)
            });
            !pool.is_empty()
        });
    }

    /// Returns whether an older one had to make room. One with nothing under it is not kept.
    pub(super) fn add(&mut self, kind: Kind, maker: &Instance, mark: Retained) -> bool {
        if mark.len() == 0 {
            return false;
        }
        let owner = maker.shown.body.filter(|body| body.important).map(|body| body.serial);
        let capacity = match (kind, owner) {
            (Kind::Footprint, Some(_)) => 64,
            (Kind::Footprint, None) => 512,
            (Kind::Foam, Some(_)) => 32,
            (Kind::Foam, None) => 96,
        };
        let pool = self.0.entry((kind, owner)).or_default();
        pool.push_back(mark);
        pool.len() > capacity && pool.pop_front().is_some()
    }

    pub(crate) fn drawings(&self) -> impl Iterator<Item = &Retained> {
        self.0.values().flatten()
    }
}
