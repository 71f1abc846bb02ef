//! Plays that a viewer's host starts by itself, without waiting for the daemon.
//!
//! # How it works
//! A preloaded variant is only geometry over time, so a viewer can play it at once. The host gives the play a *key*,
//! and its game server repeats that in a spawn. Both ends pick variant number `key % count`, so they show the same
//! particles. When the spawn's sources come, those that the viewer has played already are not drawn:
//!
//! ```text
//! the host       play, key 7 ├── flash ──┤
//! the stream                      ├── flash, key 7: not drawn ──┤
//!                                 ├── debris, key 7: live, so it is drawn ─────────┤
//! ```
//!
//! The host's play keeps its own time and place to its end, so nothing jumps.

use std::collections::BTreeMap;

use emberline_proto::{Tick, TickRate, limits, v1};
use glam::{DQuat, DVec3, Vec4};

use super::playout::Showing;
use crate::bits::BitWriter;
use crate::source::{Header, Palette, Play, Pose, SortOffset, Source, SourceId, SpawnKey, is_upright};

/// The most local plays at once, with those that have ended and are remembered.
const PLAYS_MAX: usize = 4096;

/// A key is remembered for this long after its play has ended, which is longer than any spawn takes to come.
const REMEMBERED_SECONDS: f64 = 30.0;

/// Local plays take ids from here up, where no stage gets to. Each has room for as many emitters as an effect may have.
const FIRST_ID: u64 = u64::MAX << 56;
const ID_SHIFT: u32 = 40;

/// A play that a host starts by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LocalPlay<'a> {
    /// The name of an effect that the game server has preloaded.
    pub effect: &'a str,
    /// The key that the game server will repeat in its spawn. It must not be 0, nor that of any other recent spawn.
    pub key: u64,
    /// Where the effect plays, in the world.
    pub position: DVec3,
    /// The effect's rotation.
    pub rotation: DQuat,
    /// The effect's scale, which must be one that it was preloaded at.
    pub scale: f32,
    /// The tint and the opacity that the game server will give its spawn.
    pub tint: Vec4,
}

impl<'a> LocalPlay<'a> {
    /// A play that is not rotated or tinted, at a scale of 1.
    pub fn new(effect: &'a str, key: u64, position: DVec3) -> Self {
        Self { effect, key, position, rotation: DQuat::IDENTITY, scale: 1.0, tint: Vec4::ONE }
    }
}

/// Why a host's play did not start. The game server's spawn then shows as any other does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LocalPlayError {
    /// No preload names the effect at this scale, or its variants are still on their way.
    #[error("the effect has not been preloaded at this scale, or has not arrived yet")]
    NotPreloaded,
    /// Each of the effect's emitters is live or endless, or is so at this rotation.
    #[error("no emitter of the effect can be played by a viewer; `emberline check` says why")]
    NothingCached,
    /// The key is 0, or a recent play has it.
    #[error("the key is 0, or is in use")]
    BadKey,
    /// The position is outside the world, or the rotation is not one.
    #[error("the position or the rotation is out of range")]
    BadPose,
    /// There are too many recent plays.
    #[error("there have been {PLAYS_MAX} local plays in the last {REMEMBERED_SECONDS} s")]
    TooMany,
}

/// All that a host has played under one key.
#[derive(Clone, Debug)]
struct KeyedPlay {
    /// A play for each of the effect's variants of that number. Their ticks are their ages.
    sources: Vec<Source>,
    /// The parts that those show.
    parts: u64,
    /// The ticks of the longest of them.
    length: u32,
    /// The host's time at the first frame that showed it.
    started_seconds: Option<f64>,
    age: f64,
    tint: Vec4,
    /// Where the host has moved it to since the last frame.
    next_pose: Option<Pose>,
}

/// A host's plays, by key.
#[derive(Clone, Debug, Default)]
pub(super) struct LocalPlays {
    by_key: BTreeMap<u64, KeyedPlay>,
    /// The number of sources so far, which gives each its id. It wraps.
    source_count: u16,
}

impl LocalPlays {
    /// Starts a play of some of the `preloads`, which are the plays in the stream that stand for preloaded variants.
    pub(super) fn start<'a>(
        &mut self,
        request: &LocalPlay<'_>,
        preloads: impl Iterator<Item = &'a Source>,
    ) -> Result<(), LocalPlayError> {
        if request.key == 0 || self.by_key.contains_key(&request.key) {
            return Err(LocalPlayError::BadKey);
        }
        if self.by_key.len() == PLAYS_MAX {
            return Err(LocalPlayError::TooMany);
        }
        let pose = checked_pose(request.position, request.rotation, request.tint).ok_or(LocalPlayError::BadPose)?;

        let mut keyed = KeyedPlay {
            sources: Vec::new(),
            parts: 0,
            length: 0,
            started_seconds: None,
            age: 0.0,
            tint: request.tint,
            next_pose: None,
        };
        let mut is_known = false;
        for source in preloads.filter(|source| source.header().scale == request.scale) {
            let Some(play) = source.play() else { continue };
            let is_chosen = |preload: &&v1::PreloadedVariant| {
                preload.effect == request.effect && request.key % u64::from(preload.count) == preload.number.into()
            };
            let Some(preload) = play.preload().filter(is_chosen) else { continue };
            is_known = true;

            // Several senders may have preloaded one effect.
            let parts = playable_parts(preload, pose.rotation()) & !keyed.parts;
            if parts == 0 || play.lap_ticks().is_some() {
                continue;
            }
            let length = play.variant().and_then(|variant| variant.length()).ok_or(LocalPlayError::NotPreloaded)?;
            keyed.sources.extend(self.new_source(play, parts, length, pose, request.scale));
            keyed.parts |= parts;
            keyed.length = keyed.length.max(length);
        }

        if keyed.sources.is_empty() {
            return Err(if is_known { LocalPlayError::NothingCached } else { LocalPlayError::NotPreloaded });
        }
        self.by_key.insert(request.key, keyed);
        Ok(())
    }

    fn new_source(&mut self, preloaded: &Play, parts: u64, length: u32, pose: Pose, scale: f32) -> Option<Source> {
        let message = v1::VariantPlay {
            variant: preloaded.name().0,
            trail_ticks: length,
            dropped_parts: !parts,
            ..v1::VariantPlay::default()
        };
        let mut play = Play::new(&message, Tick(0)).ok()?;
        play.link(preloaded.variant()?.clone());

        self.source_count = self.source_count.wrapping_add(1);
        let id = SourceId(FIRST_ID | u64::from(self.source_count) << ID_SHIFT);
        Some(Source::new_play(Header::of_play(id, scale), play, pose, Tick(0)))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.by_key.is_empty()
    }

    /// Moves the play of a key from its next frame on. Returns whether there is one, and the pose is within range.
    pub(super) fn move_to(&mut self, key: u64, position: DVec3, rotation: DQuat) -> bool {
        let Some(keyed) = self.by_key.get_mut(&key) else { return false };
        keyed.next_pose = checked_pose(position, rotation, keyed.tint);
        keyed.next_pose.is_some()
    }

    /// Takes every play to the host's time.
    pub(super) fn advance(&mut self, seconds: f64, rate: TickRate) {
        let ticks_per_second = f64::from(rate.per_second());
        self.by_key.retain(|_, keyed| {
            let started = *keyed.started_seconds.get_or_insert(seconds);
            keyed.age = keyed.age.max((seconds - started) * ticks_per_second);
            if keyed.age > keyed.length.into() {
                keyed.sources.clear();
            }
            let next_pose = keyed.next_pose.take();
            for source in &mut keyed.sources {
                source.skip((keyed.age.ceil() as u64).saturating_sub(source.tick().0));
                if let Some(pose) = next_pose {
                    // The host gives the pose of this very frame, so there is nothing to blend from.
                    let controls = source.play().map(Play::controls).unwrap_or_default();
                    source.write_play(&mut BitWriter::default(), pose, true, controls);
                }
            }
            keyed.age < f64::from(keyed.length) + REMEMBERED_SECONDS * ticks_per_second
        });
    }

    /// The plays that are running, for a moment `ticks` after the replica's tick.
    pub(super) fn showings(&self, ticks: f32) -> impl Iterator<Item = Showing<'_>> {
        self.by_key.values().flat_map(move |keyed| {
            let age_at_tick = keyed.age - f64::from(ticks);
            keyed.sources.iter().map(move |source| Showing { source, age_at_tick, age: keyed.age.ceil() as u64 })
        })
    }

    /// Whether the host has played what a source of the stream shows.
    pub(super) fn stands_in_for(&self, source: &Source) -> bool {
        let SpawnKey { key, part } = source.header().spawn_key;
        key != 0 && self.by_key.get(&key).is_some_and(|keyed| keyed.parts.unbounded_shr(part) & 1 == 1)
    }
}

fn checked_pose(position: DVec3, rotation: DQuat, tint: Vec4) -> Option<Pose> {
    let is_in_world = position.abs().cmple(DVec3::splat(limits::WORLD_METRES_MAX)).all();
    let is_valid = is_in_world && rotation.length().is_normal();
    let mut palette = Palette::default();
    palette.set_tint(tint.truncate());
    is_valid.then(|| Pose::new(position, rotation.normalize(), tint.w, SortOffset::default()).with_palette(palette))
}

/// The parts of a preloaded variant that are right at a rotation. Gravity must not tilt with the instance.
fn playable_parts(preload: &v1::PreloadedVariant, rotation: DQuat) -> u64 {
    let mut parts = preload.parts;
    if !is_upright(rotation) {
        parts &= !preload.upright_parts;
    }
    if rotation.xyz() != DVec3::ZERO {
        parts &= !preload.unturned_parts;
    }
    parts
}
