//! The state of a play: a source that stands for all the sources of a variant, and costs only a pose.
//!
//! # How it works
//! A play names its variant, and has an age that rises by itself. A play of an endless emitter starts its variant again
//! after each *lap*, while the particles of the lap before run out. Only the particles whose root ancestors were born
//! within the play's *gate* are drawn, which is how it starts at a phase of its own, and how it stops:
//!
//! ```text
//! age      0            480           960
//! lap 0    ├──births─────┤··┤
//! lap 1                  ├──births─────┤··┤
//! gate           ├───────────────┤               lit at a phase of 200, and stopped at 790
//! ```
//!
//! Particles that stay behind take the pose that the play had at their birth. So a play keeps a *trail* of its latest
//! poses, and a viewer that joins midway places them as an early one does.

use std::collections::VecDeque;
use std::sync::Arc;

use emberline_proto::{AssetHash, Tick, limits, v1};
use glam::DVec3;

use super::pose::Pose;
use crate::bits::{BitReader, BitWriter};
use crate::error::{DecodeError, require, require_at_most};
use crate::math::Bounds;
use crate::variant::{Variant, VariantName};

/// Every age is below this, so that it is exact as an `f64` and sums of ages cannot overflow.
const AGE_LIMIT: u64 = 1 << 52;

/// The most ticks in a variant, and so in a lap or a trail.
const TICKS_MAX: u32 = limits::VARIANT_PAGES_MAX as u32 * limits::VARIANT_PAGE_TICKS;

/// What events can change of a play, beside its pose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PlayControls {
    /// The age from which root emitters release nothing, once the play has been stopped.
    pub births_until: Option<u64>,
    /// A bit for each part that is no longer drawn.
    pub dropped_parts: u64,
}

impl PlayControls {
    /// Writes whether the controls differ from `base` and, if so, all of them.
    pub(super) fn write(&self, base: &Self, bits: &mut BitWriter) {
        bits.put_flag(self != base);
        if self != base {
            bits.put_wide(self.births_until.map_or(-1, |age| age as i64));
            bits.put_wide((self.dropped_parts >> u32::BITS) as i64);
            bits.put_wide((self.dropped_parts as u32).into());
        }
    }

    /// Reads what [`PlayControls::write`] wrote against the same `base`.
    pub(super) fn read(base: &Self, bits: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let differs = bits.get_flag()?;
        if !differs {
            return Ok(*base);
        }
        let births_until = bits.get_wide()?.try_into().ok();
        require(births_until.is_none_or(|age| age < AGE_LIMIT), "an age out of range")?;
        let high_parts = bits.get_wide()? as u32;
        let low_parts = bits.get_wide()? as u32;
        Ok(Self { births_until, dropped_parts: u64::from(high_parts) << u32::BITS | u64::from(low_parts) })
    }
}

/// One change of a play's anchor or rotation.
#[derive(Clone, Copy, Debug)]
struct Move {
    /// The play's age at the first tick with the new pose.
    age: u64,
    /// The pose until then.
    from: Pose,
    is_jump: bool,
}

/// A play's poses at both ends of one tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stride {
    pub(crate) start: Pose,
    pub(crate) end: Pose,
}

/// One instance's play of one variant.
#[derive(Clone, Debug)]
pub struct Play {
    name: VariantName,
    /// The variant, unless this is a viewer that does not have it yet.
    variant: Option<Arc<Variant>>,
    /// The ticks in a lap, or 0 for a variant that plays once.
    lap_ticks: u32,
    trail_ticks: u32,
    /// The tick at which the age is 0. It wraps, since a keyframe gives only the age.
    first_tick: Tick,
    births_from: u64,
    pub(super) controls: PlayControls,
    /// The latest moves, oldest first.
    trail: VecDeque<Move>,
    preload: Option<Arc<v1::PreloadedVariant>>,
}

impl Play {
    /// Checks the play that `message` describes as it is after `tick`. It has no variant until [`Play::link`].
    pub fn new(message: &v1::VariantPlay, tick: Tick) -> Result<Self, DecodeError> {
        let &v1::VariantPlay { variant, lap_ticks, trail_ticks, age, births_from, births_until, dropped_parts, .. } =
            message;
        require_at_most(lap_ticks.max(trail_ticks) as usize, TICKS_MAX as usize, "ticks in a lap or a trail")?;
        require(age.max(births_from).max(births_until.unwrap_or(0)) < AGE_LIMIT, "an age out of range")?;
        if let Some(preload) = &message.preload {
            check_preload(preload)?;
        }
        Ok(Self {
            name: VariantName(variant),
            variant: None,
            lap_ticks,
            trail_ticks,
            first_tick: Tick(tick.0.wrapping_sub(age)),
            births_from,
            controls: PlayControls { births_until, dropped_parts },
            trail: VecDeque::new(),
            preload: message.preload.clone().map(Arc::new),
        })
    }

    /// Gives the play its variant.
    pub fn link(&mut self, variant: Arc<Variant>) {
        self.variant = Some(variant);
    }

    /// The name of the play's variant.
    pub fn name(&self) -> VariantName {
        self.name
    }

    /// The play's variant, unless that is missing or damaged.
    pub fn variant(&self) -> Option<&Arc<Variant>> {
        self.variant.as_ref().filter(|variant| !variant.is_damaged())
    }

    /// What a game has preloaded, if the play draws nothing and only stands for that.
    pub fn preload(&self) -> Option<&v1::PreloadedVariant> {
        self.preload.as_deref()
    }

    /// What events have changed of the play.
    pub fn controls(&self) -> PlayControls {
        self.controls
    }

    /// The ticks from the first of the first lap to `tick`.
    pub fn age(&self, tick: Tick) -> u64 {
        tick.0.wrapping_sub(self.first_tick.0)
    }

    /// The ticks in a lap, if the variant repeats.
    pub(crate) fn lap_ticks(&self) -> Option<u64> {
        (self.lap_ticks > 0).then_some(self.lap_ticks.into())
    }

    /// The ages at which the particles that are drawn have their root ancestors' births.
    pub(crate) fn gate(&self) -> std::ops::Range<u64> {
        self.births_from..self.controls.births_until.unwrap_or(u64::MAX)
    }

    /// The number of the variant's pages that a viewer needs at `tick`.
    ///
    /// It goes by the play's own age and not by what has been made, which would tell of other instances.
    pub fn pages_needed(&self, tick: Tick) -> usize {
        let made = self.variant().map_or(0, |variant| variant.page_count());
        let reached = self.age(tick) / u64::from(limits::VARIANT_PAGE_TICKS) + 1;
        if self.preload.is_some() { made } else { reached.min(made as u64) as usize }
    }

    /// Whether the play draws, and its variant does not reach as far as `tick`.
    pub fn lacks_pages(&self, tick: Tick) -> bool {
        let page_number = self.age(tick) / u64::from(limits::VARIANT_PAGE_TICKS);
        let reaches = |variant: &Arc<Variant>| variant.length().is_some() || variant.page_count() as u64 > page_number;
        self.preload.is_none() && !self.variant().is_some_and(reaches)
    }

    /// About how many particles the play has at `tick`, without decoding any.
    pub fn particles_estimate(&self, tick: Tick) -> usize {
        let age = self.age(tick);
        let variant_tick = self.lap_ticks().map_or(age, |lap_ticks| age % lap_ticks);
        let page =
            self.variant().filter(|_| self.preload.is_none()).and_then(|variant| variant.page_nearest(variant_tick));
        page.map_or(0, |page| page.particles as usize)
    }

    /// Keeps the pose that the play leaves at `tick`, and forgets those that no particle can have any more.
    pub(super) fn note_move(&mut self, tick: Tick, from: Pose, is_jump: bool) {
        let age = self.age(tick);
        self.trail.push_back(Move { age, from, is_jump });
        let expired = self.trail.partition_point(|earlier| age - earlier.age >= self.trail_ticks.into());
        self.trail.drain(..expired);
    }

    /// The moves that particles may still remember at `tick`, oldest first.
    fn recent_moves(&self, tick: Tick) -> impl DoubleEndedIterator<Item = &Move> + Clone {
        let age = self.age(tick);
        self.trail.iter().filter(move |earlier| age - earlier.age < self.trail_ticks.into())
    }

    /// The poses that the play had at both ends of the tick of an `age`, given its `present` pose.
    pub(crate) fn stride_at(&self, age: u64, present: &Pose) -> Stride {
        let done = self.trail.partition_point(|earlier| earlier.age <= age);
        let end = self.trail.get(done).map_or(*present, |next| next.from);
        let latest = done.checked_sub(1).map(|index| &self.trail[index]);
        let start = latest.filter(|latest| latest.age == age && !latest.is_jump).map_or(end, |latest| latest.from);
        Stride { start, end }
    }

    /// A box around all that the play draws at `tick`, at `scale` and about `anchor`.
    pub(super) fn bounds(&self, tick: Tick, anchor: DVec3, scale: f32) -> Option<Bounds> {
        if self.preload.is_some() {
            return Some(Bounds::point(anchor));
        }
        let variant = self.variant()?;
        // Some sizes do not shrink with the instance, so a smaller play keeps the variant's radius.
        let growth = (scale / variant.page(0)?.scale).max(1.0);
        let radius = variant.page_nearest(self.age(tick))?.radius;

        let mut low = anchor;
        let mut high = anchor;
        for earlier in self.recent_moves(tick) {
            low = low.min(earlier.from.anchor());
            high = high.max(earlier.from.anchor());
        }
        Some(Bounds::between(low, high).grown(f64::from(radius) * f64::from(growth.min(f32::MAX))))
    }

    /// The play as a keyframe of `tick` states it.
    pub(super) fn to_message(&self, tick: Tick) -> v1::VariantPlay {
        v1::VariantPlay {
            variant: self.name.0,
            lap_ticks: self.lap_ticks,
            trail_ticks: self.trail_ticks,
            age: self.age(tick),
            births_from: self.births_from,
            births_until: self.controls.births_until,
            dropped_parts: self.controls.dropped_parts,
            preload: self.preload().cloned(),
        }
    }

    /// Writes the trail, from the `present` pose back.
    pub(super) fn write_trail(&self, tick: Tick, present: &Pose, bits: &mut BitWriter) {
        let moves = self.recent_moves(tick).rev();
        bits.put_golomb(moves.clone().count() as u64, 0);

        let mut later_age = self.age(tick);
        let mut later_pose = present;
        for earlier in moves {
            bits.put_golomb(later_age - earlier.age, 0);
            earlier.from.write(later_pose, bits);
            bits.put_flag(earlier.is_jump);
            later_age = earlier.age;
            later_pose = &earlier.from;
        }
    }

    /// Reads what [`Play::write_trail`] wrote.
    pub(super) fn read_trail(
        &mut self,
        tick: Tick,
        present: &Pose,
        bits: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let count = bits.get_golomb(0)? as usize;
        require_at_most(count, self.trail_ticks as usize, "moves in a trail")?;

        let mut age = self.age(tick);
        let mut from = *present;
        for _ in 0..count {
            age = age.checked_sub(bits.get_golomb(0)?).ok_or(DecodeError::Invalid("a move before its play"))?;
            from = Pose::read(&from, bits)?;
            self.trail.push_front(Move { age, from, is_jump: bits.get_flag()? });
        }
        Ok(())
    }

    /// The bytes of memory that the play takes. It includes this struct, which a source keeps in a box.
    pub(super) fn heap_bytes(&self) -> usize {
        size_of::<Self>() + self.trail.capacity() * size_of::<Move>()
    }
}

fn check_preload(preload: &v1::PreloadedVariant) -> Result<(), DecodeError> {
    require_at_most(preload.effect.len(), limits::EFFECT_NAME_BYTES_MAX, "bytes in an effect's name")?;
    require(preload.number < preload.count, "a variant's number past its count")?;

    let asset_count = preload.textures.len() + preload.models.len() + preload.sounds.len();
    require_at_most(asset_count, limits::PRELOAD_ASSETS_MAX, "assets of a preloaded effect")?;
    let mut hashes = preload.textures.iter().chain(&preload.models).chain(&preload.sounds);
    require(hashes.all(|hash| AssetHash::from_bytes(hash).is_some()), "a bad asset hash")
}
