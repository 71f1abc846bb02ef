//! One tick of a whole stage.

use emberline_proto::{Tick, v1};
use prost::Message;

/// One tick of a whole stage.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    /// What changed in the tick.
    pub change: v1::RecordedTick,
    /// Whether the change is from an empty stage, because this is the first entry or some before it were lost.
    pub fresh: bool,
    /// The events that were applied in the tick, in order.
    pub events: Vec<v1::RecordedEvents>,
    /// The tripwire violations that were raised or reported in the tick.
    pub violations: Vec<v1::Violation>,
}

impl Entry {
    /// The entry of a tick in which nothing happens.
    pub(crate) fn quiet(tick: Tick, game_time: Option<f64>) -> Self {
        let frame = v1::Frame { tick: tick.0, game_time, ..v1::Frame::default() };
        Self { change: v1::RecordedTick { frame: Some(frame), ..v1::RecordedTick::default() }, ..Self::default() }
    }

    /// The tick that the entry is of.
    pub fn tick(&self) -> Tick {
        Tick(self.change.frame.as_ref().map_or(0, |frame| frame.tick))
    }

    /// The markers among the entry's events.
    pub fn markers(&self) -> impl Iterator<Item = v1::TimedMarker> + '_ {
        let events = self.events.iter().flat_map(|sent| &sent.events);
        events.filter_map(|event| match &event.kind {
            Some(v1::event::Kind::Marker(marker)) => {
                Some(v1::TimedMarker { tick: self.tick().0, label: marker.label.clone() })
            }
            _ => None,
        })
    }

    /// Whether the stage took another library before this tick.
    pub fn has_reload(&self) -> bool {
        self.events.iter().any(|sent| !sent.reloaded_library.is_empty())
    }

    /// The time on the game's own clock at this tick, in seconds, if the game has set one.
    pub(crate) fn game_time(&self) -> Option<f64> {
        self.change.frame.as_ref()?.game_time
    }

    /// Whether the entry brings a look, a play or a sound, and so may name assets that no earlier entry did.
    pub(crate) fn may_name_new_assets(&self) -> bool {
        if !self.change.sounds.is_empty() {
            return true;
        }
        let Some(frame) = &self.change.frame else { return false };
        !frame.looks.is_empty() || frame.entered.iter().any(|keyframe| keyframe.play.is_some())
    }

    /// An estimate of the memory that the entry holds: its encoded size, and the structs of its longest lists.
    pub(super) fn estimated_bytes(&self) -> usize {
        let mut bytes = size_of::<Self>() + self.change.encoded_len();
        for sent in &self.events {
            bytes += sent.encoded_len() + size_of_val(&*sent.events);
        }
        if let Some(frame) = &self.change.frame {
            bytes += size_of_val(&*frame.blocks) + size_of_val(&*frame.entered);
        }
        bytes
    }
}
