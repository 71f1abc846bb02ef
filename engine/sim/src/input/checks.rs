//! Turns the numbers and names of an event into checked ones.
//!
//! Every range check is written so that NaN fails it. A `what` parameter is the field's name in the refusal.

use std::fmt::Display;
use std::ops::RangeInclusive;

use emberline_effects::{Effect, suggestion};
use emberline_proto::limits;
use emberline_proto::v1::{self, refusal::Reason};
use glam::{DQuat, DVec3, Vec3, Vec4};

use super::refusal::{Checked, refuse};
use crate::math::RigidTransform;

/// The scales that an instance may have.
pub(crate) const SCALE: RangeInclusive<f32> = 1.0 / 64.0..=64.0;
/// The limit of an offset within an instance's own space, and of the size of a feature.
pub(crate) const LOCAL_METRES_MAX: f32 = 100_000.0;
/// The limit of a velocity on each axis, in metres a second.
const SPEED_MAX: f32 = 100_000.0;

/// Refuses the event as holding an invalid value, unless the condition holds.
pub(crate) fn require(condition: bool, message: impl Display) -> Checked {
    if condition { Ok(()) } else { refuse(Reason::InvalidValue, message.to_string()) }
}

/// Checks a count against its limit.
pub(crate) fn at_most(count: usize, limit: usize, what: &str) -> Checked {
    if count > limit {
        return refuse(Reason::Limit, format!("that makes {count} {what}; the limit is {limit}"));
    }
    Ok(())
}

/// Checks that a number is within a range.
pub(crate) fn number(what: &str, value: f32, range: RangeInclusive<f32>) -> Checked<f32> {
    let least = range.start();
    let most = range.end();
    require(range.contains(&value), format_args!("{what} is {value}; it must be from {least} to {most}"))?;
    Ok(value)
}

/// Checks that a number is from 0 to 1.
pub(crate) fn fraction(what: &str, value: f32) -> Checked<f32> {
    number(what, value, 0.0..=1.0)
}

/// Checks that a position is within the world.
pub(crate) fn position(position: v1::Position) -> Checked<DVec3> {
    let position = DVec3::from(position);
    let limit = limits::WORLD_METRES_MAX;
    let is_inside = position.abs().cmple(DVec3::splat(limit)).all();
    require(is_inside, format_args!("position {:?} must be finite and within {limit:e} m", position.to_array()))?;
    Ok(position)
}

/// Checks a position that an event may leave out, which then changes nothing.
pub(crate) fn optional_position(given: Option<v1::Position>) -> Checked<Option<DVec3>> {
    given.map(position).transpose()
}

/// Checks a position that is the world's origin if an event leaves it out.
pub(crate) fn position_or_origin(given: Option<v1::Position>) -> Checked<DVec3> {
    position(given.unwrap_or_default())
}

/// Checks a velocity, which is zero if an event leaves it out.
pub(crate) fn velocity(velocity: Option<v1::Vector>) -> Checked<Vec3> {
    vector("velocity", velocity, SPEED_MAX, "m/s")
}

/// Checks an offset within an instance's or a feature's own space, which is zero if an event leaves it out.
pub(crate) fn offset(what: &str, offset: Option<v1::Vector>) -> Checked<Vec3> {
    vector(what, offset, LOCAL_METRES_MAX, "m")
}

fn vector(what: &str, vector: Option<v1::Vector>, limit: f32, unit: &str) -> Checked<Vec3> {
    let vector = Vec3::from(vector.unwrap_or_default());
    let is_inside = vector.abs().cmple(Vec3::splat(limit)).all();
    require(is_inside, format_args!("{what} {:?} must be finite and within {limit} {unit}", vector.to_array()))?;
    Ok(vector)
}

/// Checks that a quaternion is of nearly unit length, and normalises it.
pub(crate) fn rotation(rotation: v1::Rotation) -> Checked<DQuat> {
    let v1::Rotation { x, y, z, w } = rotation;
    // Angles in degrees, given by mistake, would normalise to some rotation too.
    let is_near_unit = (0.8..1.2).contains(&(x * x + y * y + z * z + w * w));
    match rotation.normalized() {
        Some(normalized) if is_near_unit => Ok(normalized),
        _ => refuse(Reason::InvalidValue, format!("rotation {:?} must be a unit quaternion: x, y, z, w", [x, y, z, w])),
    }
}

/// Checks a rotation that is the identity if an event leaves it out.
pub(crate) fn rotation_or_identity(given: Option<v1::Rotation>) -> Checked<DQuat> {
    given.map_or(Ok(DQuat::IDENTITY), rotation)
}

/// Checks an offset and a rotation within an owner or one of its parts.
pub(crate) fn transform(position: Option<v1::Vector>, rotation: Option<v1::Rotation>) -> Checked<RigidTransform> {
    let position = offset("position", position)?.as_dvec3();
    let rotation = rotation_or_identity(rotation)?;
    Ok(RigidTransform { position, rotation })
}

/// Checks an instance's scale, which is 1 if an event leaves it out.
pub(crate) fn scale(scale: Option<f32>) -> Checked<f32> {
    let scale = scale.unwrap_or(1.0);
    require(SCALE.contains(&scale), format_args!("scale is {scale}; it must be from 1/64 to 64"))?;
    Ok(scale)
}

/// Checks a layer, if an event gives one.
pub(crate) fn layer(given: Option<u32>) -> Checked<Option<u32>> {
    if let Some(layer) = given {
        require(layer < limits::LAYERS, format_args!("layer is {layer}; it must be below {}", limits::LAYERS))?;
    }
    Ok(given)
}

/// Checks the length of a name, and returns it in lower case. The refusal does not repeat the name, which may be huge.
pub(crate) fn name(what: &str, name: &str) -> Checked<String> {
    name_within(what, name, limits::NAME_BYTES_MAX)
}

/// Checks a name as [`name`] does, against another limit in bytes.
pub(crate) fn name_within(what: &str, name: &str, limit: usize) -> Checked<String> {
    if name.len() > limit {
        return refuse(Reason::Limit, format!("the {what}'s name is {} bytes; the limit is {limit}", name.len()));
    }
    Ok(name.to_lowercase())
}

/// Checks a name that may start with an effect's, as in `effect:script`. Each half may have the full length.
pub(crate) fn qualified_name(what: &str, qualified: &str) -> Checked {
    for half in qualified.splitn(2, ':') {
        name(what, half)?;
    }
    Ok(())
}

/// Checks that each channel of a colour is from 0 to 1.
pub(crate) fn color(what: &str, color: v1::Color) -> Checked<Vec3> {
    let color = Vec3::from(color);
    for channel in color.to_array() {
        fraction(what, channel)?;
    }
    Ok(color)
}

/// Checks a tint, which is white if an event leaves it out.
pub(crate) fn tint(given: Option<v1::Tint>) -> Checked<Vec4> {
    let Some(v1::Tint { red, green, blue, alpha }) = given else { return Ok(Vec4::ONE) };
    Ok(color("tint", v1::Color { red, green, blue })?.extend(fraction("tint", alpha)?))
}

/// Checks the length of a text. The refusal does not repeat it, since it may be huge.
pub(crate) fn text(text: &str) -> Checked<Box<str>> {
    at_most(text.chars().count(), limits::TEXT_CHARACTERS_MAX, "characters in a text")?;
    Ok(text.into())
}

/// A checked value for one of an effect's parameters.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ParameterSetting {
    Number { index: usize, value: f32 },
    Color { slot: usize, color: Vec3 },
}

/// Checks that an effect has a parameter that may be set to a colour, if one is given, and otherwise to `value`.
pub(crate) fn parameter(
    effect: &Effect,
    wanted: &str,
    value: f32,
    given_color: Option<v1::Color>,
) -> Checked<ParameterSetting> {
    let wanted = name("parameter", wanted)?;
    let what = format!("parameter {wanted:?}");
    let file = effect.file();

    if let Some(parameter) = file.color_parameter(&wanted) {
        require(given_color.is_some(), format_args!("{what} is a colour; give it as [r, g, b]"))?;
        let color = color(&what, given_color.unwrap_or_default())?;
        return Ok(ParameterSetting::Color { slot: parameter.slot as usize, color });
    }
    for (index, (name, parameter)) in file.all_parameters().enumerate() {
        if name == wanted {
            require(given_color.is_none(), format_args!("{what} is a number, and not a colour"))?;
            number(&what, value, parameter.min..=parameter.max)?;
            return Ok(ParameterSetting::Number { index, value });
        }
    }

    let names = file.all_parameters().map(|(name, _)| name).chain(file.color_parameters().map(|(name, _)| name));
    let hint = suggestion(&wanted, names);
    refuse(Reason::UnknownParameter, format!("effect {:?} has no parameter {wanted:?}; {hint}", effect.name()))
}
