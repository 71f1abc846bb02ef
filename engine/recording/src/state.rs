//! A whole stage, rebuilt from its entries.

use emberline_codec::{Audience, Bounds, DecodeError, Replica, Snapshot};
use emberline_proto::{Tick, limits, v1};

use crate::Entry;

/// All that serving needs of a stage, with no simulation.
#[derive(Clone, Debug, Default)]
pub struct State {
    replica: Replica,
    interiors: Vec<Bounds>,
    cues: Vec<(Audience, v1::Cue)>,
}

pub(crate) fn recorded_interiors(interiors: &[Bounds]) -> v1::recorded_tick::Interiors {
    let room = |bounds: &Bounds| v1::recorded_tick::Box {
        centre: Some(bounds.centre.into()),
        half_size: Some(bounds.half_size.into()),
    };
    v1::recorded_tick::Interiors { boxes: interiors.iter().map(room).collect() }
}

pub(crate) fn recorded_cues(cues: &[(Audience, v1::Cue)]) -> Vec<v1::recorded_tick::Sound> {
    let sound = |(Audience { layer, range, always_in_view, .. }, cue): (Audience, v1::Cue)| v1::recorded_tick::Sound {
        cue: Some(cue),
        layer,
        range,
        always_in_view,
    };
    cues.iter().cloned().map(sound).collect()
}

impl State {
    /// Applies a later tick's entry. After an error it is an empty stage, which only a fresh entry can follow.
    pub fn apply(&mut self, entry: &Entry) -> Result<(), DecodeError> {
        if entry.fresh {
            *self = Self::default();
        }
        let before = self.tick();
        self.try_apply(&entry.change).inspect_err(|_| {
            *self = Self::default();
            // An empty frame always applies to an empty replica.
            before.iter().for_each(|tick| drop(self.replica.apply(v1::Frame { tick: tick.0, ..v1::Frame::default() })));
        })
    }

    fn try_apply(&mut self, change: &v1::RecordedTick) -> Result<(), DecodeError> {
        if change.sounds.len() > limits::TICK_CUES_MAX
            || change.sounds.iter().any(|sound| sound.layer >= limits::LAYERS)
        {
            return Err(DecodeError::Invalid("too many sounds, or one in no layer"));
        }
        self.replica.apply(change.frame.clone().unwrap_or_default())?;
        if let Some(interiors) = &change.interiors {
            let bounds = |room: &v1::recorded_tick::Box| Bounds {
                centre: room.centre.unwrap_or_default().into(),
                half_size: room.half_size.unwrap_or_default().into(),
            };
            self.interiors = interiors.boxes.iter().map(bounds).collect();
        }
        self.cues.clear();
        for v1::recorded_tick::Sound { cue, layer, range, always_in_view } in change.sounds.iter().cloned() {
            self.cues.push((Audience { layer, range, always_in_view, ..Audience::PUBLIC }, cue.unwrap_or_default()));
        }
        Ok(())
    }

    /// Of the latest entry.
    pub fn tick(&self) -> Option<Tick> {
        self.replica.tick()
    }

    /// Every source.
    pub fn replica(&self) -> &Replica {
        &self.replica
    }

    /// What the stage gave its views after this tick.
    pub fn snapshot(&self) -> Snapshot<'_> {
        Snapshot { interiors: &self.interiors, cues: &self.cues, ..self.replica.snapshot() }
    }

    /// A copy of all of it.
    pub fn keyframe(&self) -> v1::RecordedTick {
        v1::RecordedTick {
            frame: Some(self.replica.keyframe()),
            interiors: Some(recorded_interiors(&self.interiors)),
            sounds: recorded_cues(&self.cues),
        }
    }
}
