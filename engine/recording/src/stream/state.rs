//! A whole stage, rebuilt from its entries.

use emberline_codec::{Audience, Bounds, DecodeError, Replica, Snapshot, VariantStore};
use emberline_proto::{AssetHash, Tick, limits, v1};

use super::entry::Entry;
use super::messages::{decode_cue, decode_interiors, encode_cues, encode_interiors};

/// All that serving needs of a stage, with no simulation.
#[derive(Clone, Debug, Default)]
pub struct State {
    replica: Replica,
    /// The boxes of the stage's interiors, which last until an entry gives others.
    interiors: Vec<Bounds>,
    /// The cues of the latest tick alone, each with the viewers that may hear it.
    cues: Vec<(Audience, v1::Cue)>,
}

impl State {
    /// An empty stage whose entries carry no variants, since those are put in `store`.
    pub(crate) fn with_store(store: VariantStore) -> Self {
        Self { replica: Replica::with_store(store), ..Self::default() }
    }

    /// Applies a later tick's entry. After an error the state is an empty stage, which only a fresh entry can follow.
    pub fn apply(&mut self, entry: &Entry) -> Result<(), DecodeError> {
        if entry.fresh {
            self.empty_at(None);
        }
        let tick_before = self.tick();
        let outcome = self.apply_change(&entry.change);
        if outcome.is_err() {
            self.empty_at(tick_before);
        }
        outcome
    }

    /// The tick of the latest entry.
    pub fn tick(&self) -> Option<Tick> {
        self.replica.tick()
    }

    /// The replica that holds every source of the stage.
    pub fn replica(&self) -> &Replica {
        &self.replica
    }

    /// The assets that the stage's looks and preloads name. They may repeat.
    pub(crate) fn assets(&self) -> impl Iterator<Item = AssetHash> {
        let preloaded = self.replica.preloaded_assets().chain(self.replica.preloaded_sounds());
        let sounds = self.cues.iter().filter_map(|(_, cue)| AssetHash::from_bytes(&cue.asset));
        self.replica.looks().flat_map(|look| look.textures()).chain(preloaded).chain(sounds)
    }

    /// What the stage gave its views after this tick.
    pub fn snapshot(&self) -> Snapshot<'_> {
        Snapshot { interiors: &self.interiors, cues: &self.cues, ..self.replica.snapshot() }
    }

    /// A copy of the whole state, as the change from an empty stage.
    pub fn keyframe(&self) -> v1::RecordedTick {
        v1::RecordedTick {
            frame: Some(self.replica.keyframe()),
            interiors: Some(encode_interiors(&self.interiors)),
            sounds: encode_cues(&self.cues),
        }
    }

    /// Empties the stage. With a tick, it still knows how far it has got.
    fn empty_at(&mut self, tick: Option<Tick>) {
        self.replica.restart();
        self.interiors.clear();
        self.cues.clear();
        if let Some(tick) = tick {
            // An empty frame always applies to an empty replica.
            _ = self.replica.apply(v1::Frame { tick: tick.0, ..v1::Frame::default() });
        }
    }

    fn apply_change(&mut self, change: &v1::RecordedTick) -> Result<(), DecodeError> {
        let has_too_many_sounds = change.sounds.len() > limits::TICK_CUES_MAX;
        if has_too_many_sounds || change.sounds.iter().any(|sound| sound.layer >= limits::LAYERS) {
            return Err(DecodeError::Invalid("too many sounds, or one in no layer"));
        }
        self.replica.apply(change.frame.clone().unwrap_or_default())?;
        if let Some(interiors) = &change.interiors {
            self.interiors = decode_interiors(interiors);
        }
        self.cues.clear();
        self.cues.extend(change.sounds.iter().map(decode_cue));
        Ok(())
    }
}
