//! The events about models.

use std::mem::MaybeUninit;

use emberline_sdk::{Animate, Error, Event, Model};

use crate::arguments::{EmberlineText, non_null};
use crate::client::{EmberlineClient, send};
use crate::result::EmberlineResult;

/// A model for an instance. The model's nodes become the instance's parts.
#[repr(C)]
pub struct EmberlineModel {
    /// The instance's id. A new id makes an instance.
    pub id: u64,
    /// The model's name in the daemon's library. An empty name takes the instance's model away.
    pub url: EmberlineText,
    /// Where the instance moves to.
    pub position: [f64; 3],
    /// Whether a `position` of all zeros is meant. Otherwise the instance stays, and a new one is at the origin.
    pub has_position: bool,
    /// The rotation, as a quaternion's x, y, z and w. All zeros leaves the rotation as it is.
    pub rotation: [f32; 4],
    /// What multiplies the model's size; 0 stands for 1.
    pub scale: f32,
    /// A new instance's layer, from 0 to 63.
    pub layer: u32,
    /// Whether particles bounce off the model.
    pub solid: bool,
    /// The red, green, blue and alpha that recolour the instance, from 0 to 1.
    pub tint: [f32; 4],
    /// Whether a `tint` of all zeros is meant. Otherwise the tint stays as it is.
    pub has_tint: bool,
}

impl EmberlineModel {
    fn to_event(&self) -> Result<Event, Error> {
        let mut model = Model::new(self.id, self.url.read("url")?);
        if self.has_position || self.position != [0.0; 3] {
            model = model.position(self.position);
        }
        if self.rotation != [0.0; 4] {
            model = model.rotation(self.rotation);
        }
        if self.scale != 0.0 {
            model = model.scale(self.scale);
        }
        if self.layer != 0 {
            model = model.layer(self.layer);
        }
        if self.solid {
            model = model.solid();
        }
        if self.has_tint || self.tint != [0.0; 4] {
            model = model.tint(self.tint);
        }
        Ok(model.into())
    }
}

/// A clip for an instance's model to play.
#[repr(C)]
pub struct EmberlineAnimation {
    /// The clip's name. An empty name returns the model to rest.
    pub clip: EmberlineText,
    /// The clip's speed, from -64 to 64.
    pub speed: f32,
    /// Whether a `speed` of 0 is meant. Otherwise that stands for 1.
    pub has_speed: bool,
    /// Whether the model holds the clip's last pose instead of looping.
    pub once: bool,
    /// The time in the clip to start from.
    pub from: f32,
    /// Whether a `from` of 0 is meant. Otherwise that stands for the start or, backwards, for the end.
    pub has_from: bool,
    /// The seconds over which the previous pose blends into the clip.
    pub fade: f32,
}

impl EmberlineAnimation {
    fn to_event(&self, id: u64) -> Result<Event, Error> {
        let mut animate = Animate::new(id, self.clip.read("clip")?).fade(self.fade);
        if self.has_speed || self.speed != 0.0 {
            animate = animate.speed(self.speed);
        }
        if self.once {
            animate = animate.once();
        }
        if self.has_from || self.from != 0.0 {
            animate = animate.start_at(self.from);
        }
        Ok(animate.into())
    }
}

/// Gives an instance a model, in place of any that it has.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_model(
    client: Option<&EmberlineClient>,
    model: Option<&EmberlineModel>,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || non_null("model", model)?.to_event())
}

/// Plays one of the clips of an instance's model.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_animate(
    client: Option<&EmberlineClient>,
    id: u64,
    animation: Option<&EmberlineAnimation>,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || non_null("animation", animation)?.to_event(id))
}
