//! Lights, on an instance or on its particles.

use schemars::JsonSchema;
use serde::Deserialize;

use super::values::{Color, Curve, Value};

/// A light shines on models, terrain and lit particles, equally in all directions and with no shadows.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Light {
    /// This name is only for people who read the file.
    pub name: String,
    /// The particles of each emitter of this name have the light, over their own lives, and the instance has none.
    pub emitter: Option<String>,
    /// This is the light's offset from the instance.
    pub position: [f32; 3],
    /// The light lasts this many seconds. With 0, it lasts for as long as the rest of its effect.
    pub life: f32,
    /// This curve gives the colour over the life fraction.
    pub color: Curve<Color>,
    /// The colour parameter of this name tints the light. That of a particle takes its emitter's instead.
    pub color_parameter: Option<String>,
    /// This curve gives the metres at which the light has faded to nothing, over the life fraction. The default is 10.
    pub range: Curve,
    /// This curve gives the light at 1 m, over the life fraction. A strength of 1 shows a surface there in its full
    /// colour. The default is 5.
    pub strength: Curve,
    /// This multiplies the strength, and is from 0 to 1. With `over_time` and `period` it is a flicker.
    pub dimmer: Value,
    /// This share of the emitter's particles have the light. The default is 1.
    pub share: f32,
    /// If true, a particle's colour and alpha multiply its light.
    pub takes_color: bool,
}

impl Default for Light {
    fn default() -> Self {
        Self {
            name: String::new(),
            emitter: None,
            position: [0.0; 3],
            life: 0.0,
            color: Curve::constant(Color::WHITE),
            color_parameter: None,
            range: Curve::constant(10.0),
            strength: Curve::constant(5.0),
            dimmer: 1.0.into(),
            share: 1.0,
            takes_color: false,
        }
    }
}

impl Light {
    /// Returns whether the particles of an emitter of this name have the light.
    pub fn is_on(&self, emitter_name: &str) -> bool {
        self.emitter.as_ref().is_some_and(|wanted| wanted.to_lowercase() == emitter_name.to_lowercase())
    }

    /// Returns whether the light is the instance's, and lasts for as long as the rest of its effect.
    pub fn follows_effect(&self) -> bool {
        self.emitter.is_none() && self.life == 0.0
    }

    /// Returns whether any of the light's curves changes over its life.
    pub fn changes_over_life(&self) -> bool {
        self.color.0.len() > 1 || self.range.0.len() > 1 || self.strength.0.len() > 1
    }
}
