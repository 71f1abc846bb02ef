//! Events about models: glTF files in the daemon's library.

use emberline_proto::v1::{self, sky_object::Flag};

use crate::Event;
use crate::event::{into_event, position, rotation};

into_event!(Model, Animate, SkyObject);

impl Event {
    /// Lets the scripts of sky objects play. They are off at first.
    pub fn sky_scripts(on: bool) -> Self {
        Self(v1::Rules { sky_scripts: Some(on), ..v1::Rules::default() }.into())
    }
}

/// Gives an instance a model, in place of any that it has. The model's nodes become its parts.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Model(v1::Model);

impl Model {
    /// `url` is a name in the daemon's library; an empty one takes the model away. A new id makes an instance.
    pub fn new(id: u64, url: &str) -> Self {
        Self(v1::Model { id, url: url.into(), ..v1::Model::default() })
    }

    /// Until a new instance has a position, nothing on it shows.
    pub fn position(self, at: [f64; 3]) -> Self {
        Self(v1::Model { position: Some(position(at)), ..self.0 })
    }

    /// A quaternion, as x, y, z and w.
    pub fn rotation(self, quaternion: [f32; 4]) -> Self {
        Self(v1::Model { rotation: Some(rotation(quaternion)), ..self.0 })
    }

    /// Multiplies the model's size, and not that of effects on it.
    pub fn scale(self, scale: f32) -> Self {
        Self(v1::Model { scale: Some(scale), ..self.0 })
    }

    /// Only for a new instance: from 0 to 63.
    pub fn layer(self, layer: u32) -> Self {
        Self(v1::Model { layer: Some(layer), ..self.0 })
    }
}

/// Plays one of the clips of an instance's model.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Animate(v1::Animate);

impl Animate {
    /// Loops it from its start. An empty name returns the model to rest.
    pub fn new(id: u64, clip: &str) -> Self {
        Self(v1::Animate::new(id, clip))
    }

    /// From −64 to 64; negative plays backwards.
    pub fn speed(self, speed: f32) -> Self {
        Self(v1::Animate { speed: Some(speed), ..self.0 })
    }

    /// It holds its last pose instead of looping.
    pub fn once(self) -> Self {
        Self(v1::Animate { once: true, ..self.0 })
    }

    /// The clip's time to start from.
    pub fn start_at(self, seconds: f32) -> Self {
        Self(v1::Animate { from: Some(seconds), ..self.0 })
    }

    /// The previous pose blends into the clip over this long.
    pub fn fade(self, seconds: f32) -> Self {
        Self(v1::Animate { fade: seconds, ..self.0 })
    }
}

/// A model that keeps its place around every eye. It is an instance, which a stop or a kill removes.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct SkyObject(v1::SkyObject);

impl SkyObject {
    /// It is centred on the eye, and always shows.
    pub fn new(id: u64, url: &str) -> Self {
        Self(v1::SkyObject { id, url: url.into(), ..v1::SkyObject::default() })
    }

    /// `effect:script`, which plays each time that its window opens, after [`Event::sky_scripts`].
    pub fn script(self, script: &str) -> Self {
        Self(v1::SkyObject { script: script.into(), ..self.0 })
    }

    /// The fractions of the day between which it shows. They may span midnight.
    pub fn window(self, begin: f32, end: f32) -> Self {
        Self(v1::SkyObject { begin, end, ..self.0 })
    }

    /// It crosses from one angle above the horizon to another, on a heading about +Y from −Z.
    pub fn path(self, heading: f32, [start_angle, end_angle]: [f32; 2], distance: f32) -> Self {
        Self(v1::SkyObject { heading, start_angle, end_angle, distance, ..self.0 })
    }

    /// Multiplies the model's size.
    pub fn scale(self, scale: f32) -> Self {
        Self(v1::SkyObject { scale: Some(scale), ..self.0 })
    }

    /// Widths and heights of its textures a second.
    pub fn scroll(self, [scroll_u, scroll_v]: [f32; 2]) -> Self {
        Self(v1::SkyObject { scroll_u, scroll_v, ..self.0 })
    }

    /// From 0 to 1, which is invisible.
    pub fn transparency(self, transparency: f32) -> Self {
        Self(v1::SkyObject { transparency, ..self.0 })
    }

    /// Light of its own, from 0 to 1.
    pub fn glow(self, glow: f32) -> Self {
        Self(v1::SkyObject { glow, ..self.0 })
    }

    /// The most that the scene's light multiplies its colours by.
    pub fn max_brightness(self, brightness: f32) -> Self {
        Self(v1::SkyObject { max_brightness: Some(brightness), ..self.0 })
    }

    fn flagged(self, flag: Flag) -> Self {
        Self(v1::SkyObject { flags: self.0.flags | flag as u32, ..self.0 })
    }

    /// It is drawn after the scene, and not behind it.
    pub fn foreground(self) -> Self {
        self.flagged(Flag::Foreground)
    }

    /// It is hidden while the stage or the view has fog.
    pub fn hidden_in_fog(self) -> Self {
        self.flagged(Flag::HiddenInFog)
    }

    /// It shows only while there is rain or snow.
    pub fn weather_only(self) -> Self {
        self.flagged(Flag::Weather)
    }
}
