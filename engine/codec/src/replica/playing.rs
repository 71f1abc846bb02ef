//! What a replica does with plays, and the draw list that results: the stream's own sources, with those of its plays.

use emberline_proto::{AssetHash, TickRate, limits, v1};
use glam::{DQuat, DVec3};
use itertools::Itertools;

use super::listed::Listed;
use super::local_plays::{LocalPlay, LocalPlayError, LocalPlays};
use super::playout::Showing;
use super::state::Replica;
use super::variant_table::VariantFault;
use crate::source::Source;

/// A play is decoded at most this far past the latest frame. A quiet stream has one each second, at any tick rate.
const LEAD_TICKS_MAX: f32 = 512.0;

/// Playing.
impl Replica {
    /// Decodes every play up to the moment `ticks` after the replica's tick. Whatever draws a moment calls this first.
    pub fn play_to(&mut self, ticks: f32) {
        if self.played_to.replace(ticks) == Some(ticks) {
            return;
        }
        let lead = ticks.clamp(0.0, LEAD_TICKS_MAX).ceil() as u64;
        let mut showings = Vec::new();
        let mut used_bytes = 0;
        for source in self.listed.iter().map(Listed::source) {
            used_bytes += source.heap_bytes();
            if let Some(play) = source.play() {
                let age = play.age(source.tick());
                showings.push(Showing { source, age_at_tick: age as f64, age: age + lead });
            }
        }
        showings.extend(self.local_plays.showings(ticks));
        showings.sort_by_key(|showing| showing.source.header().id);

        let room_bytes = limits::VIEW_STATE_BYTES_MAX.saturating_sub(used_bytes);
        for (variant, cause) in self.playout.follow(&showings, room_bytes) {
            self.variants.condemn(&variant, cause);
        }
    }

    /// The variants that have been found to be damaged or over a limit since the last call. Each is reported once.
    pub fn take_variant_faults(&mut self) -> Vec<VariantFault> {
        self.variants.take_faults()
    }

    /// Starts a play of a preloaded effect. It shows from the next [`Replica::advance_local_plays`] on.
    pub fn play_locally(&mut self, request: &LocalPlay<'_>) -> Result<(), LocalPlayError> {
        self.local_plays.start(request, self.listed.iter().map(Listed::source))
    }

    /// Moves the local play of a key. Returns false if there is none, or the pose is out of range.
    pub fn move_local_play(&mut self, key: u64, position: DVec3, rotation: DQuat) -> bool {
        self.local_plays.move_to(key, position, rotation)
    }

    /// Takes the local plays to a time on the host's own steady clock. [`Replica::play_to`] then decodes them.
    pub fn advance_local_plays(&mut self, seconds: f64, rate: TickRate) {
        if !self.local_plays.is_empty() {
            self.local_plays.advance(seconds, rate);
            self.played_to = None;
        }
    }

    /// Whether any play is running, so that the picture may change without a frame.
    pub fn has_plays(&self) -> bool {
        let is_running = |source: &Source| source.play().is_some_and(|play| play.preload().is_none());
        self.streamed().any(is_running) || self.local_plays.showings(0.0).next().is_some()
    }

    /// The effects that a game has preloaded, each once for each of its variants.
    pub fn preloads(&self) -> impl Iterator<Item = &v1::PreloadedVariant> {
        self.streamed().filter_map(|source| source.play()?.preload())
    }

    /// The textures and models of the effects that a game has preloaded. They may repeat.
    pub fn preloaded_assets(&self) -> impl Iterator<Item = AssetHash> {
        let hashes = self.preloads().flat_map(|preload| preload.textures.iter().chain(&preload.models));
        hashes.filter_map(|hash| AssetHash::from_bytes(hash))
    }

    /// The sounds of the effects that a game has preloaded. They may repeat.
    pub fn preloaded_sounds(&self) -> impl Iterator<Item = AssetHash> {
        self.preloads().flat_map(|preload| &preload.sounds).filter_map(|hash| AssetHash::from_bytes(hash))
    }
}

/// The draw list.
impl Replica {
    /// The sources of the draw list, in order of id.
    pub fn sources(&self) -> impl Iterator<Item = &Source> + Clone {
        let all = self.listed.iter().merge_by(self.playout.listed(), |left, right| left.id() <= right.id());
        all.map(Listed::source).filter(|source| is_drawn(source, &self.local_plays))
    }

    /// The draw list in order of id, for a renderer that takes each source's changes.
    pub fn listed_mut(&mut self) -> impl Iterator<Item = &mut Listed> {
        let all = self.listed.iter_mut().merge_by(self.playout.listed_mut(), |left, right| left.id() <= right.id());
        all.filter(|listed| is_drawn(listed.source(), &self.local_plays))
    }

    /// Calls `work` with shares of all sources, on several threads if they are large, and returns its results.
    pub fn map_shares<T: Send>(
        &mut self,
        work: impl Fn(&mut dyn Iterator<Item = &mut Listed>) -> T + Send + Sync,
    ) -> Vec<T> {
        let mut results = self.map_streamed_chunks(|chunk| work(&mut chunk.iter_mut()));
        results.push(work(&mut self.playout.listed_mut()));
        results
    }

    /// The number of live particles in the draw list.
    pub fn particles(&self) -> usize {
        self.sources().map(Source::live).sum()
    }

    /// About how many particles the stream has, for a replica that only serves and so decodes no play.
    pub fn particles_estimate(&self) -> usize {
        let of_source =
            |source: &Source| source.play().map_or(source.live(), |play| play.particles_estimate(source.tick()));
        self.streamed().map(of_source).sum()
    }
}

fn is_drawn(source: &Source, local_plays: &LocalPlays) -> bool {
    source.play().is_none() && !local_plays.stands_in_for(source)
}
