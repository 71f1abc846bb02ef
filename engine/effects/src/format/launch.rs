//! What changes a birth's place and direction after its shape has given them, and the gradient of its colour.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Angle, Color, Curve, Range, Value};

/// This table scales, rotates and then moves a shape within its emitter, whose own axes stay as they are. The shape's
/// directions are scaled and rotated with it, and keep their length.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ShapeTransform {
    /// This is where the shape's centre is.
    pub position: [f32; 3],
    /// The shape is rotated by these angles about X, Y and Z, applied Z first, then X, then Y.
    pub rotation: [Angle; 3],
    /// The shape is scaled along its own axes. Each factor is 1 by default, and 0 flattens the shape.
    pub scale: [f32; 3],
    /// Before that, each birth is moved to a random point within this many metres of its place.
    pub jitter: f32,
}

impl Default for ShapeTransform {
    fn default() -> Self {
        Self { position: [0.0; 3], rotation: [Angle(0.0); 3], scale: [1.0; 3], jitter: 0.0 }
    }
}

/// An aim gives particles a direction of their own, in place of their shape's.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Aim {
    /// This is the middle direction, in the emitter's axes. The default is +Y.
    pub towards: [f32; 3],
    /// A direction swings about `axis` by up to the first angle either way, and tilts towards it by up to the second.
    /// With a second angle of 0, directions form a flat fan.
    pub spread: [Angle; 2],
    /// Directions swing about this axis, or about X if it is parallel to `towards`. The default is +Y.
    pub axis: [f32; 3],
    /// If true, `towards` and `axis` are in axes whose Z is the shape's own direction at the birthplace.
    pub relative: bool,
}

impl Default for Aim {
    fn default() -> Self {
        Self { towards: [0.0, 1.0, 0.0], spread: [Angle(0.0); 2], axis: [0.0, 1.0, 0.0], relative: false }
    }
}

/// A gradient gives each particle the colour and the alpha that it has at one place.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Gradient {
    /// This is the place that a birth takes, from 0 to 1. The default is any, at random.
    pub at: Value,
    /// This gives the colour at each place. The default is white.
    pub color: Curve<Color>,
    /// This gives the alpha at each place. The default is 1.
    pub alpha: Curve,
    /// A birth's colour lies a random share of the way from `color` to this.
    pub other_color: Option<Curve<Color>>,
    /// A birth's alpha lies the same share of the way from `alpha` to this.
    pub other_alpha: Option<Curve>,
}

impl Default for Gradient {
    fn default() -> Self {
        Self {
            at: Range { low: 0.0, high: 1.0 }.into(),
            color: Curve::constant(Color::WHITE),
            alpha: Curve::constant(1.0),
            other_color: None,
            other_alpha: None,
        }
    }
}
