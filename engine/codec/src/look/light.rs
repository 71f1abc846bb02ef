//! The curves of a look's light, over the life of a particle or of a source of rows.

use emberline_proto::v1;
use glam::Vec3;

use super::curve::Curve;
use crate::error::{DecodeError, require};

/// The longest range of a light, in metres, and its greatest strength.
const VALUE_MAX: f32 = 1e6;

/// The checked curves of a light.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LightCurves {
    channels: [Curve; 3],
    range: Curve,
    strength: Curve,
    /// The longest that the range gets, in metres.
    pub(crate) range_max: f32,
}

impl LightCurves {
    pub(super) fn new(message: &v1::PointLight) -> Result<Self, DecodeError> {
        require((0.0..=1.0).contains(&message.share), "a share of lights out of range")?;
        let range = checked_curve(&message.range, VALUE_MAX)?;
        Ok(Self {
            channels: [
                checked_curve(&message.red, 1.0)?,
                checked_curve(&message.green, 1.0)?,
                checked_curve(&message.blue, 1.0)?,
            ],
            strength: checked_curve(&message.strength, VALUE_MAX)?,
            range_max: range.keys.iter().map(|key| key.value).fold(0.0, f32::max),
            range,
        })
    }

    /// The gamma-encoded colour at a life fraction.
    pub(crate) fn color(&self, fraction: f32) -> Vec3 {
        Vec3::from(self.channels.each_ref().map(|channel| channel.at(fraction).clamp(0.0, 1.0)))
    }

    pub(crate) fn range(&self, fraction: f32) -> f32 {
        self.range.at(fraction).clamp(0.0, self.range_max)
    }

    pub(crate) fn strength(&self, fraction: f32) -> f32 {
        self.strength.at(fraction).clamp(0.0, VALUE_MAX)
    }
}

fn checked_curve(message: &Option<v1::Curve>, value_max: f32) -> Result<Curve, DecodeError> {
    let is_valid = |curve: &&v1::Curve| {
        !curve.values.is_empty() && curve.values.iter().all(|value| (0.0..=value_max).contains(value))
    };
    Curve::new(message.as_ref().filter(is_valid).ok_or(DecodeError::Invalid("a bad curve of a light"))?)
}
