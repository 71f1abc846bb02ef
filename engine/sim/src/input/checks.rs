//! Turns the numbers and names of an event into checked ones.

use std::ops::RangeInclusive;

use emberline_effects::{Effect, suggestion};
use emberline_proto::limits;
use emberline_proto::v1::{self, refusal::Reason};
use glam::{DQuat, DVec3, Vec3};

/// Why an event had no effect.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refused {
    /// For programs.
    pub reason: Reason,
    /// For people.
    pub message: String,
}

/// A position and a rotation within another frame.
pub(crate) type Frame = (DVec3, DQuat);

pub(crate) type Checked<T = ()> = Result<T, Refused>;

pub(crate) const SCALE: RangeInclusive<f32> = 1.0 / 64.0..=64.0;
const SPEED_MAX: f32 = 100_000.0;
/// Offsets within a frame, and the sizes of features.
pub(crate) const LOCAL_METRES_MAX: f32 = 100_000.0;

pub(crate) fn refuse<T>(reason: Reason, message: String) -> Checked<T> {
    Err(Refused { reason, message })
}

pub(crate) fn require(holds: bool, message: impl std::fmt::Display) -> Checked {
    if holds { Ok(()) } else { refuse(Reason::InvalidValue, message.to_string()) }
}

pub(crate) fn at_most(count: usize, limit: usize, what: &str) -> Checked {
    if count <= limit {
        Ok(())
    } else {
        refuse(Reason::Limit, format!("that makes {count} {what}; the limit is {limit}"))
    }
}

pub(crate) fn number(what: &str, value: f32, range: RangeInclusive<f32>) -> Checked<f32> {
    require(
        range.contains(&value),
        format_args!("{what} is {value}; it must be from {} to {}", range.start(), range.end()),
    )?;
    Ok(value)
}

pub(crate) fn position(position: v1::Position) -> Checked<DVec3> {
    let position = DVec3::from(position);
    let limit = limits::WORLD_METRES_MAX;
    let inside = position.abs().cmple(DVec3::splat(limit)).all();
    require(inside, format_args!("position {:?} must be finite and within {limit:e} m", position.to_array()))?;
    Ok(position)
}

fn vector(what: &str, vector: Option<v1::Vector>, limit: f32, unit: &str) -> Checked<Vec3> {
    let vector = Vec3::from(vector.unwrap_or_default());
    let inside = vector.abs().cmple(Vec3::splat(limit)).all();
    require(inside, format_args!("{what} {:?} must be finite and within {limit} {unit}", vector.to_array()))?;
    Ok(vector)
}

pub(crate) fn velocity(velocity: Option<v1::Vector>) -> Checked<Vec3> {
    vector("velocity", velocity, SPEED_MAX, "m/s")
}

pub(crate) fn offset(what: &str, offset: Option<v1::Vector>) -> Checked<Vec3> {
    vector(what, offset, LOCAL_METRES_MAX, "m")
}

pub(crate) fn rotation(rotation: v1::Rotation) -> Checked<DQuat> {
    let v1::Rotation { x, y, z, w } = rotation;
    // Angles in degrees, given by mistake, would normalise to some rotation too.
    let near_unit = (0.8..1.2).contains(&(x * x + y * y + z * z + w * w));
    let refused =
        || refuse(Reason::InvalidValue, format!("rotation {:?} must be a unit quaternion: x, y, z, w", [x, y, z, w]));
    rotation.normalized().filter(|_| near_unit).map_or_else(refused, Ok)
}

pub(crate) fn rotation_or_none(given: Option<v1::Rotation>) -> Checked<DQuat> {
    given.map_or(Ok(DQuat::IDENTITY), rotation)
}

pub(crate) fn frame(position: Option<v1::Vector>, rotation: Option<v1::Rotation>) -> Checked<Frame> {
    Ok((offset("position", position)?.as_dvec3(), rotation_or_none(rotation)?))
}

pub(crate) fn scale(scale: Option<f32>) -> Checked<f32> {
    let scale = scale.unwrap_or(1.0);
    require(SCALE.contains(&scale), format_args!("scale is {scale}; it must be from 1/64 to 64")).map(|()| scale)
}

pub(crate) fn layer(layer: Option<u32>) -> Checked<Option<u32>> {
    let known = layer.is_none_or(|layer| layer < limits::LAYERS);
    require(known, format_args!("layer is {}; it must be below {}", layer.unwrap_or(0), limits::LAYERS)).map(|()| layer)
}

/// In lower case. It keeps a huge name out of the refusal.
pub(crate) fn name(what: &str, name: &str) -> Checked<String> {
    if name.len() <= limits::NAME_BYTES_MAX {
        return Ok(name.to_lowercase());
    }
    refuse(Reason::Limit, format!("the {what}'s name is {} bytes; the limit is {}", name.len(), limits::NAME_BYTES_MAX))
}

/// The place of a parameter that may be set to `value`.
pub(crate) fn parameter(effect: &Effect, wanted: &str, value: f32) -> Checked<usize> {
    let wanted = name("parameter", wanted)?;
    let mut known = effect.file().all_parameters().enumerate();
    match known.find(|(_, (name, _))| *name == wanted) {
        Some((at, (_, range))) => number(&format!("parameter {wanted:?}"), value, range.min..=range.max).map(|_| at),
        None => {
            let hint = suggestion(&wanted, effect.file().all_parameters().map(|(name, _)| name));
            refuse(Reason::UnknownParameter, format!("effect {:?} has no parameter {wanted:?}; {hint}", effect.name()))
        }
    }
}
