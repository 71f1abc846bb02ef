//! Makes sources of plays, and decodes them as time goes on.
//!
//! # How it works
//! Each lap of each play gets a source for each of its variant's, once its age reaches the page that this begins in.
//! Those sources are ordinary ones of particles, so whatever draws or measures a replica needs to know nothing of
//! plays. They take their blocks from the variant instead of from frames, and so go on while no frames come.

use std::collections::BTreeMap;
use std::sync::Arc;

use emberline_proto::limits;

use super::lap_source::{Beginning, LapSource, PlayState};
use super::listed::Listed;
use super::strand_reader::tick_before_page;
use crate::error::{DecodeError, require_at_most};
use crate::source::{BlockTargets, Source, SourceId};
use crate::variant::Variant;

/// The most laps of one play that are alive at once.
const LAPS_MAX: u64 = 4;

/// A play, and the time that it is to be shown at.
#[derive(Clone, Copy)]
pub(super) struct Showing<'a> {
    pub(super) source: &'a Source,
    /// The play's age at the replica's tick. It is fractional for a play that keeps a host's own time.
    pub(super) age_at_tick: f64,
    /// The age to decode up to.
    pub(super) age: u64,
}

impl<'a> Showing<'a> {
    /// The play, if it has a variant to draw.
    fn state(&self) -> Option<PlayState<'a>> {
        let play = self.source.play().filter(|play| play.preload().is_none())?;
        Some(PlayState { source: self.source, play, variant: play.variant()? })
    }
}

/// One lap of one play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct LapKey {
    play_id: SourceId,
    /// The play's age at the lap's first tick.
    start: u64,
}

/// The sources that have been made of plays.
#[derive(Clone, Debug, Default)]
pub(super) struct Playout {
    /// For each lap that is alive, the number of pages whose sources have been made.
    laps: BTreeMap<LapKey, usize>,
    /// The sources of all laps, in order of id.
    sources: Vec<LapSource>,
}

/// A variant that could not be played, and why.
pub(super) type Failure = (Arc<Variant>, DecodeError);

impl Playout {
    pub(super) fn listed(&self) -> impl Iterator<Item = &Listed> + Clone {
        self.sources.iter().map(|source| &source.listed)
    }

    pub(super) fn listed_mut(&mut self) -> impl Iterator<Item = &mut Listed> {
        self.sources.iter_mut().map(|source| &mut source.listed)
    }

    /// Forgets the plays that have left, whose ids must be in ascending order. One that returns starts afresh.
    pub(super) fn forget(&mut self, ids: &[u64]) {
        if !ids.is_empty() {
            self.laps.retain(|lap, _| ids.binary_search(&lap.play_id.0).is_err());
            self.sources.retain(|source| ids.binary_search(&source.play_id.0).is_err());
        }
    }

    /// Brings the sources up to date with `showings`, which are in order of id. They may take `room_bytes` of memory.
    pub(super) fn follow(&mut self, showings: &[Showing<'_>], mut room_bytes: usize) -> Vec<Failure> {
        let mut failures = Vec::new();
        let laps_before = std::mem::take(&mut self.laps);
        let count_before = self.sources.len();
        for showing in showings {
            if let Some(state) = showing.state()
                && let Err(error) = self.begin_sources(state, showing.age, &laps_before)
            {
                failures.push((state.variant.clone(), error));
            }
        }
        if self.sources.len() > count_before {
            self.sources.sort_by_key(|source| source.listed.id());
        }

        let targets = &mut BlockTargets::default();
        self.sources.retain_mut(|source| {
            let found = showings.binary_search_by_key(&source.play_id, |showing| showing.source.header().id);
            let Ok(index) = found else { return false };
            let Showing { age, age_at_tick, .. } = showings[index];
            let Some(state) = showings[index].state() else { return false };

            let is_dropped = state.play.controls().dropped_parts >> source.part() & 1 == 1;
            if is_dropped || !self.laps.contains_key(&LapKey { play_id: source.play_id, start: source.lap_start }) {
                return false;
            }
            if let Err(error) = source.follow(state, age, age_at_tick, targets, room_bytes) {
                failures.push((state.variant.clone(), error));
                return false;
            }
            room_bytes = room_bytes.saturating_sub(source.listed.source().heap_bytes());
            true
        });
        failures
    }

    /// Lists the laps of a play that are alive at `age`, and makes the sources that they have newly reached.
    fn begin_sources(
        &mut self,
        state: PlayState<'_>,
        age: u64,
        laps_before: &BTreeMap<LapKey, usize>,
    ) -> Result<(), DecodeError> {
        let length = state.variant.length().map_or(u64::MAX, u64::from);
        let gate = state.play.gate();
        let lap_ticks = state.play.lap_ticks();
        let lap_of = |age: u64| lap_ticks.map_or(0, |lap_ticks| age / lap_ticks);
        let last_lap = lap_of(age.min(gate.end.saturating_sub(1)));
        let first_lap = lap_of(gate.start).max(last_lap.saturating_sub(LAPS_MAX - 1));

        for lap in first_lap..=last_lap {
            let key = LapKey { play_id: state.source.header().id, start: lap * lap_ticks.unwrap_or(0) };
            let lap_age = age - key.start;
            // The tick after the last is kept, since the moments before it still show the last particles.
            if lap_age > length {
                continue;
            }
            let mut pages = laps_before.get(&key).copied().unwrap_or(0);
            while tick_before_page(pages).0 <= lap_age
                && let Some(page) = state.variant.page(pages)
            {
                require_at_most(self.sources.len() + page.sources.len(), limits::VIEW_SOURCES_MAX, "played sources")?;
                for (entry, number) in page.sources.iter().zip(page.first_source..) {
                    let beginning = Beginning { number, entry: entry.clone(), tick: tick_before_page(pages) };
                    self.sources.push(LapSource::new(state, lap, beginning)?);
                }
                pages += 1;
            }
            self.laps.insert(key, pages);
        }
        Ok(())
    }
}
