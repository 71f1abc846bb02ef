//! The event that plays a sound.

use std::mem::MaybeUninit;

use emberline_sdk::{Error, Event, Sound};

use crate::arguments::{EmberlineText, non_null};
use crate::client::{EmberlineClient, send};
use crate::result::EmberlineResult;
use crate::target::EmberlineTarget;

/// A sound to play once.
#[repr(C)]
pub struct EmberlineSound {
    /// An Ogg or WAV file of the daemon's library. A name with neither extension is only passed on to viewers' hosts.
    pub name: EmberlineText,
    /// Where it sounds.
    pub at: EmberlineTarget,
    /// What multiplies the sound's samples.
    pub volume: f32,
    /// Whether a `volume` of 0 is meant. Otherwise that stands for 1.
    pub has_volume: bool,
    /// A viewer with too many sounds at once keeps those of the highest priority.
    pub priority: f32,
    /// The layer whose views hear it, from 1 to 63; 0 stands for its owner's, or for layer 0.
    pub layer: u32,
    /// How far off it can be heard; 0 stands for 100 m.
    pub range: f32,
}

impl EmberlineSound {
    fn to_event(&self) -> Result<Event, Error> {
        let mut sound = Sound::new(self.name.read("name")?, self.at.to_target()?).priority(self.priority);
        if self.has_volume || self.volume != 0.0 {
            sound = sound.volume(self.volume);
        }
        if self.layer != 0 {
            sound = sound.layer(self.layer);
        }
        if self.range != 0.0 {
            sound = sound.range(self.range);
        }
        Ok(sound.into())
    }
}

/// Plays a sound once, for the views that are within its range.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_sound(
    client: Option<&EmberlineClient>,
    sound: Option<&EmberlineSound>,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || non_null("sound", sound)?.to_event())
}
