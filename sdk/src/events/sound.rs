//! The event that plays a sound.

use emberline_proto::v1;

use super::event::{Event, into_event};
use super::target::{Target, bind_target};
use crate::json::{Keys, json_forms};

into_event!(Sound);

/// An event that plays a sound once, for the views that are within its range.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Sound(v1::Sound);

impl Sound {
    /// Plays an Ogg or WAV file of the daemon's library, at a point or on a part of an owner. A name with neither
    /// extension is only passed on to viewers' hosts.
    pub fn new(name: &str, at: impl Into<Target>) -> Self {
        Self(v1::Sound { name: name.into(), at: Some(at.into().0), ..v1::Sound::default() })
    }

    /// Sets what multiplies the sound's samples. The default is 1.
    pub fn volume(self, volume: f32) -> Self {
        Self(v1::Sound { volume: Some(volume), ..self.0 })
    }

    /// Sets the sound's priority. A viewer with too many at once keeps the highest.
    pub fn priority(self, priority: f32) -> Self {
        Self(v1::Sound { priority, ..self.0 })
    }

    /// Keeps the sound to the views of one layer. The default is its owner's, or layer 0.
    pub fn layer(self, layer: u32) -> Self {
        Self(v1::Sound { layer: Some(layer), ..self.0 })
    }

    /// Sets how far off the sound can be heard, in metres. The default is 100.
    pub fn range(self, metres: f32) -> Self {
        Self(v1::Sound { range: Some(metres), ..self.0 })
    }
}

json_forms! {
    Sound { required: name; custom: bind_place; optional: volume, priority, layer, range; }
}

/// The keys of a sound's place lie beside its others. With none it is at the origin, as a spawn is.
fn bind_place(sound: &mut v1::Sound, keys: &mut Keys) {
    let place = sound.at.get_or_insert_default();
    if keys.lacks_all(&["owner", "part", "position"]) {
        place.position = Some(v1::Position::default());
        return;
    }
    bind_target(place, keys);
}
