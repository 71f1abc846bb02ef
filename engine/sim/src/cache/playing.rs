//! One instance's play of one variant, on the daemon's side: a source, and an age. Nothing is stepped.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use emberline_codec::{BitWriter, Header, Play, PlayControls, Pose, Source, SourceId, SpawnKey};
use emberline_proto::{Tick, limits, v1};
use glam::DQuat;

use super::baker::{PageFacts, TooLarge};
use super::recipe::Setting;
use super::reuse::Reuse;
use super::store::{CachedVariant, VariantCache};
use crate::counters::Counters;
use crate::input::Engine;
use crate::particles::{Load, Tree};
use crate::scene::Instance;

/// The memory that a play is accounted at, beside its share of its variant.
const PLAY_BYTES: usize = 1024;

const PAGE_TICKS: u64 = limits::VARIANT_PAGE_TICKS as u64;

/// A play, as of the latest tick that it ran.
#[derive(Debug)]
pub(super) struct PlayingVariant {
    pub(super) cached: Arc<CachedVariant>,
    /// What the instance needed its variant to be made with. One that needed a rotation of none shares a variant with
    /// those that rotate it, so the variant's own recipe may say otherwise.
    pub(super) setting: Setting,
    pub(super) source: Source,
    /// This tick's block; `None` if nothing has changed.
    pub(super) block: Option<Bytes>,
    /// The first tick that shows it.
    pub(super) first_tick: Tick,
    /// Its age at that tick.
    pub(super) phase: u64,
    /// How many ticks of that age it shows the births of, for an emitter with a `prewarm`.
    pub(super) warm_ticks: u64,
    /// What the next block is to say.
    pub(super) controls: PlayControls,
    /// The facts of the variant's pages, as far as it has reached.
    facts: Vec<Arc<PageFacts>>,
    /// Whether it has reached the variant's last page.
    has_reached_end: bool,
    /// The size of the pages that it has reached.
    reached_bytes: usize,
}

impl PlayingVariant {
    /// Makes a play that shows from `first_tick` on. By then it has had the births of `earlier_ages`, and is at their end.
    pub(super) fn new(
        cached: Arc<CachedVariant>,
        setting: Setting,
        id: SourceId,
        instance: &Instance,
        first_tick: Tick,
        earlier_ages: Range<u64>,
    ) -> Self {
        let phase = earlier_ages.end;
        let trail_ticks = cached.recipe.trees().map(|(_, reuse)| reuse.trail_ticks).max().unwrap_or(0);
        let message = v1::VariantPlay {
            variant: cached.variant.name().0,
            lap_ticks: cached.lap.as_ref().map_or(0, |lap| lap.ticks),
            trail_ticks,
            age: phase,
            births_from: earlier_ages.start,
            ..v1::VariantPlay::default()
        };
        let mut play = Play::new(&message, first_tick).expect("laps and lives are within the stream's limits");
        play.link(cached.variant.clone());

        let header = Header {
            owner: instance.owner_id,
            audience: instance.audience(),
            spawn_key: SpawnKey { key: instance.key, part: 0 },
            ..Header::of_play(id, instance.scale)
        };
        Self {
            source: Source::new_play(header, play, pose_of(setting, instance), Tick(first_tick.0 - 1)),
            block: None,
            first_tick,
            phase,
            warm_ticks: phase - earlier_ages.start,
            controls: PlayControls::default(),
            facts: Vec::new(),
            has_reached_end: false,
            reached_bytes: 0,
            setting,
            cached,
        }
    }

    /// Whether it has a `prewarm` that ends just before `tick`.
    pub(super) fn is_warmed_for(&self, tick: Tick) -> bool {
        self.warm_ticks > 0 && tick == self.first_tick
    }

    /// Has a play that has yet to show count as having always been where its instance is.
    pub(super) fn settle(&mut self, instance: &Instance) {
        let id = self.source.header().id;
        let earlier_ages = self.phase - self.warm_ticks..self.phase;
        *self = Self::new(self.cached.clone(), self.setting, id, instance, self.first_tick, earlier_ages);
    }

    /// Returns its age at a tick that shows it.
    pub(super) fn age(&self, tick: Tick) -> u64 {
        self.phase + (tick.0 - self.first_tick.0)
    }

    /// Returns the tick at which it has an age, or its first if that is later.
    pub(super) fn tick_at(&self, age: u64) -> Tick {
        Tick(self.first_tick.0 + age.saturating_sub(self.phase))
    }

    /// Returns the parts that it still shows, given those that it has dropped and those that have ended by `tick`.
    pub(super) fn shown_parts(&self, tick: Tick) -> u64 {
        let age = self.age(tick);
        let ended_parts = match (&self.cached.lap, self.controls.births_until) {
            (_, Some(until)) if until <= self.phase || age >= until + self.span_ticks() => u64::MAX,
            (Some(_), _) => 0,
            (None, _) => self.facts_at(age).map_or(0, |(facts, tick)| facts.ticks[tick].ended_parts),
        };
        self.cached.recipe.parts & !self.controls.dropped_parts & !ended_parts
    }

    /// Returns the most ticks from a root particle's birth to the end of its last descendant.
    pub(super) fn span_ticks(&self) -> u64 {
        self.cached.recipe.trees().map(|(_, reuse)| reuse.span_ticks).max().unwrap_or(0).into()
    }

    /// Returns those of a set of parts that it has.
    pub(super) fn parts(&self, set: u64) -> impl Iterator<Item = (&Tree, &Reuse)> {
        self.cached.recipe.cacheable.parts(self.cached.recipe.parts & set)
    }

    /// Returns the facts of the page that has a tick of the variant, and that tick's place in them.
    fn facts_at(&self, variant_tick: u64) -> Option<(&PageFacts, usize)> {
        let facts = self.facts.get((variant_tick / PAGE_TICKS) as usize)?;
        let tick = (variant_tick % PAGE_TICKS) as usize;
        (tick < facts.ticks.len()).then_some((facts, tick))
    }

    /// Has the variant made as far as the play's age at `tick`.
    pub(super) fn reach(
        &mut self,
        tick: Tick,
        cache: &VariantCache,
        engine: Engine,
        counters: &mut Counters,
    ) -> Result<(), TooLarge> {
        while !self.has_reached_end && self.facts.len() as u64 <= self.age(tick) / PAGE_TICKS {
            let number = self.facts.len();
            let Some(page) = self.cached.reach(number, engine)? else { break };
            let variant = &self.cached.variant;
            let bytes_before = std::mem::replace(&mut self.reached_bytes, variant.bytes_of_first(number + 1));
            let page_bytes = (self.reached_bytes - bytes_before) as u64;
            if page.is_new {
                cache.keep(&self.cached);
                counters.block_bytes += page_bytes;
            } else {
                counters.variant_bytes_saved += page_bytes;
            }
            counters.births_over_cap += page.facts.births_over_cap;
            counters.out_of_reach += page.facts.out_of_reach;

            self.has_reached_end = variant.length().is_some() && variant.page_count() == number + 1;
            self.facts.push(page.facts);
        }
        Ok(())
    }

    /// Takes its source through a tick, and writes a block if the instance or the controls have changed.
    pub(super) fn commit(&mut self, instance: &Instance, bits: &mut BitWriter, counters: &mut Counters) {
        self.source.advance(&mut Vec::new());
        self.block = None;
        let pose = if instance.changes.pose { pose_of(self.setting, instance) } else { *self.source.pose() };
        bits.clear();
        if self.source.write_play(bits, pose, instance.changes.teleported, self.controls) {
            counters.block_bytes += bits.bytes().len() as u64;
            self.block = Some(Bytes::copy_from_slice(bits.bytes()));
        }
    }

    /// Whether it will change nothing from now on, unless its instance or the wind does.
    pub(super) fn is_settled(&self, tick: Tick) -> bool {
        // Views take pages only from a play that is awake, so it stays so beyond the tick that reaches its last.
        let is_past_last_page = self.has_reached_end && self.age(tick) >= self.facts.len() as u64 * PAGE_TICKS;
        self.cached.lap.is_some() && is_past_last_page && self.controls.births_until.is_none() && self.block.is_none()
    }

    /// Returns what it saves in a tick once it is settled, in bytes of blocks.
    pub(super) fn saved_bytes_per_tick(&self) -> u64 {
        let lap = self.cached.lap.as_ref().filter(|_| self.has_reached_end);
        lap.map_or(0, |lap| self.reached_bytes as u64 / u64::from(lap.ticks))
    }

    /// Returns the particles of a set of its parts at `tick`. Those outside its gate count too, for their short lives.
    pub(super) fn particles(&self, set: u64, tick: Tick) -> usize {
        let mut total = 0;
        for (facts, tick) in self.facts_of_laps(tick) {
            let of_parts = self.cached.recipe.trees().zip(&facts.part_particles[tick]);
            total += of_parts
                .filter(|((tree, _), _)| tree.part_bit() & set != 0)
                .map(|(_, &count)| count as usize)
                .sum::<usize>();
        }
        total
    }

    /// Returns the particles of the parts that it shows at `tick`.
    fn shown_particles(&self, tick: Tick) -> usize {
        // Every play is counted in every tick, so the usual one is spared the visit to each of its parts.
        if self.controls == PlayControls::default() {
            return self.facts_of_laps(tick).map(|(facts, tick)| facts.ticks[tick].particles).sum();
        }
        self.particles(self.shown_parts(tick), tick)
    }

    /// Returns the facts of the present lap at `tick`, and then those of each earlier one that is still running out.
    fn facts_of_laps(&self, tick: Tick) -> impl Iterator<Item = (&PageFacts, usize)> {
        let age = self.age(tick);
        let lap_ticks = self.cached.lap.as_ref().map_or(u64::MAX, |lap| lap.ticks.into());
        let lap_ages = std::iter::successors(Some(age % lap_ticks), move |later| later.checked_add(lap_ticks));
        lap_ages.take_while(move |&lap_age| lap_age <= age).map_while(|lap_age| self.facts_at(lap_age))
    }

    /// Returns what one of its `emitter_count` emitter instances would take at `tick`, if it were live.
    pub(super) fn live_load(&self, tick: Tick, emitter_count: usize) -> Load {
        let bytes = self.facts.iter().map(|facts| facts.particle_bytes).max().unwrap_or(0);
        Load { particles: self.particles(u64::MAX, tick) / emitter_count, bytes: bytes / emitter_count }
    }

    /// Returns what it takes at `tick`, if `sharers` plays of its stage have the same variant.
    ///
    /// It goes by the play's own age, and not by how far other stages have made the variant, so it is deterministic.
    pub(super) fn load(&self, tick: Tick, sharers: usize) -> Load {
        let unfinished = self.facts.last().filter(|_| !self.has_reached_end);
        let variant_bytes = self.reached_bytes + unfinished.map_or(0, |facts| facts.particle_bytes);
        Load { particles: self.shown_particles(tick), bytes: PLAY_BYTES + variant_bytes / sharers.max(1) }
    }
}

/// Returns the pose of an instance's play of a variant. A rotation that the variant was made with is not applied again.
fn pose_of(setting: Setting, instance: &Instance) -> Pose {
    let rotation = if setting.rotation.is_some() { DQuat::IDENTITY } else { instance.rotation };
    instance.source_pose(instance.position, rotation)
}
