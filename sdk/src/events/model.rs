//! Events about models, which are glTF files in the daemon's library.

use emberline_proto::v1::{self, sky_object::Flag};

use super::event::{Event, into_event};
use super::geometry::{to_position, to_rotation, to_tint};
use crate::json::json_forms;

into_event!(Model, Animate, SkyObject);

/// An event that gives an instance a model, in place of any that it has. The model's nodes become the instance's parts.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Model(v1::Model);

impl Model {
    /// Gives the instance `id` the model that the daemon's library has under the name `url`. An empty name takes the
    /// model away. A new id makes an instance.
    pub fn new(id: u64, url: &str) -> Self {
        Self(v1::Model { id, url: url.into(), ..v1::Model::default() })
    }

    /// Moves the instance. A new one without a position is at the world's origin.
    pub fn position(self, position: [f64; 3]) -> Self {
        Self(v1::Model { position: Some(to_position(position)), ..self.0 })
    }

    /// Sets the instance's rotation, as a quaternion's x, y, z and w.
    pub fn rotation(self, quaternion: [f32; 4]) -> Self {
        Self(v1::Model { rotation: Some(to_rotation(quaternion)), ..self.0 })
    }

    /// Multiplies the model's size, and not that of effects on it.
    pub fn scale(self, scale: f32) -> Self {
        Self(v1::Model { scale: Some(scale), ..self.0 })
    }

    /// Sets a new instance's layer, from 0 to 63. It is only for a new one.
    pub fn layer(self, layer: u32) -> Self {
        Self(v1::Model { layer: Some(layer), ..self.0 })
    }

    /// Makes particles bounce off the model's triangles at rest. Its instance must be in layer 0.
    pub fn solid(self) -> Self {
        Self(v1::Model { solid: true, ..self.0 })
    }

    /// Sets the instance's [tint](crate::Spawn::tint).
    pub fn tint(self, tint: [f32; 4]) -> Self {
        Self(v1::Model { tint: Some(to_tint(tint)), ..self.0 })
    }
}

/// An event that plays one of the clips of an instance's model.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Animate(v1::Animate);

impl Animate {
    /// Loops a clip from its start. An empty name returns the model to rest.
    pub fn new(id: u64, clip: &str) -> Self {
        Self(v1::Animate::new(id, clip))
    }

    /// Sets the clip's speed, from −64 to 64. A negative speed plays it backwards.
    pub fn speed(self, speed: f32) -> Self {
        Self(v1::Animate { speed: Some(speed), ..self.0 })
    }

    /// Has the model hold the clip's last pose instead of looping.
    pub fn once(self) -> Self {
        Self(v1::Animate { once: true, ..self.0 })
    }

    /// Sets the time in the clip to start from.
    pub fn start_at(self, seconds: f32) -> Self {
        Self(v1::Animate { from: Some(seconds), ..self.0 })
    }

    /// Has the previous pose blend into the clip over this long.
    pub fn fade(self, seconds: f32) -> Self {
        Self(v1::Animate { fade: seconds, ..self.0 })
    }
}

/// An event that shows a model which keeps its place around every eye, such as the sun. A sky object is an instance,
/// which a stop or a kill removes.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct SkyObject(v1::SkyObject);

impl SkyObject {
    /// A sky object that is centred on the eye, and always shows. `url` is a model's name in the daemon's library.
    pub fn new(id: u64, url: &str) -> Self {
        Self(v1::SkyObject { id, url: url.into(), ..v1::SkyObject::default() })
    }

    /// Sets the `effect:script` that plays each time that the object's window opens, after [`Event::sky_scripts`].
    pub fn script(self, script: &str) -> Self {
        Self(v1::SkyObject { script: script.into(), ..self.0 })
    }

    /// Sets the fractions of the day between which the object shows. They may span midnight.
    pub fn window(self, begin: f32, end: f32) -> Self {
        Self(v1::SkyObject { begin, end, ..self.0 })
    }

    /// Has the object cross from one angle above the horizon to another, on a heading about +Y from −Z, at this
    /// distance from the eye.
    pub fn path(self, heading: f32, [start_angle, end_angle]: [f32; 2], distance: f32) -> Self {
        Self(v1::SkyObject { heading, start_angle, end_angle, distance, ..self.0 })
    }

    /// Multiplies the model's size.
    pub fn scale(self, scale: f32) -> Self {
        Self(v1::SkyObject { scale: Some(scale), ..self.0 })
    }

    /// Scrolls the object's textures by this many of their widths and heights a second.
    pub fn scroll(self, [scroll_u, scroll_v]: [f32; 2]) -> Self {
        Self(v1::SkyObject { scroll_u, scroll_v, ..self.0 })
    }

    /// Sets the object's transparency, from 0 to 1, which is invisible.
    pub fn transparency(self, transparency: f32) -> Self {
        Self(v1::SkyObject { transparency, ..self.0 })
    }

    /// Gives the object light of its own, from 0 to 1.
    pub fn glow(self, glow: f32) -> Self {
        Self(v1::SkyObject { glow, ..self.0 })
    }

    /// Sets the most that the scene's light multiplies the object's colours by.
    pub fn max_brightness(self, brightness: f32) -> Self {
        Self(v1::SkyObject { max_brightness: Some(brightness), ..self.0 })
    }

    /// Has the object drawn after the scene, and not behind it.
    pub fn foreground(self) -> Self {
        self.with_flag(Flag::Foreground)
    }

    /// Hides the object while the stage or the view has fog.
    pub fn hidden_in_fog(self) -> Self {
        self.with_flag(Flag::HiddenInFog)
    }

    /// Shows the object only while there is rain or snow.
    pub fn weather_only(self) -> Self {
        self.with_flag(Flag::Weather)
    }

    fn with_flag(self, flag: Flag) -> Self {
        Self(v1::SkyObject { flags: self.0.flags | flag as u32, ..self.0 })
    }
}

json_forms! {
    #[list_length_min = 6]
    Model { required: id, url; optional: position, rotation, scale, layer, solid, tint; }
    #[list_length_min = 5]
    Animate { required: id, clip; optional: speed, once, from; defaulted: fade; }
    #[list_length_min = 0]
    SkyObject {
        defaulted: id, url, script, window = [begin, end], heading, angles = [start_angle, end_angle], distance;
        optional: scale;
        defaulted: scroll = [scroll_u, scroll_v], transparency, glow;
        optional: max_brightness;
        defaulted: flags;
    }
}
