//! One number of a particle, as a formula of its age.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use super::forward::forward_leaves;
use super::{Color, Curve, CurveRange, Range, Scalar, Value};

/// A formula gives a number as `start·times + speed·t + acceleration·t²/2 + change·ease(t / life) + curve + driven`, where
/// `t` is the particle's age. Each range is drawn at birth.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, bound = "")]
#[schemars(bound = "T: Scalar", rename = "Formula_of_{T}")]
pub struct Terms<T: Scalar = f32> {
    /// This is the value at birth. The default is the channel's own, or 1 with `times`, or else 0 with `curve`.
    pub start: Option<Range<T>>,
    /// This curve over the life fraction multiplies `start`.
    pub times: Option<CurveRange>,
    /// The value changes by this much in a second. The default is 0, or 1 with `speed_times`.
    pub speed: Option<Range<T>>,
    /// This curve over the life fraction multiplies `speed`, so that the value gains the area under it.
    pub speed_times: Option<CurveRange>,
    /// The speed changes by this much in a second.
    pub acceleration: Option<Range<T>>,
    /// The value eases to this by the end of the life.
    pub end: Option<Range<T>>,
    /// The value gains this much by the end of the life. Give it in place of `end`.
    pub change: Option<Range<T>>,
    /// The value passes smoothly through this on its way to `end`.
    pub middle: Option<Range<T>>,
    /// These say how fast the value eases at first and at last, where 1 is its mean speed.
    pub slopes: Option<[f32; 2]>,
    /// This curve gives the share of the way that the value has eased, over the life fraction. Give it in place of
    /// `slopes`.
    pub ease: Option<Curve>,
    /// This curve is added to the value.
    pub curve: Option<Curve<T>>,
    /// This says whether the keys of `curve` are placed in life fractions or in seconds.
    pub over: Over,
    /// This says what the curve does before its first key.
    pub before: Beyond,
    /// This says what the curve does after its last key.
    pub after: Beyond,
    /// The channels of a particle that have the same group, other than 0, draw the same random numbers.
    pub group: u8,
    /// This value is drawn at birth and added, so that a parameter can drive the channel.
    pub driven: Option<Value<T>>,
}

impl<T: Scalar> Default for Terms<T> {
    fn default() -> Self {
        Self {
            start: None,
            times: None,
            speed: None,
            speed_times: None,
            acceleration: None,
            end: None,
            change: None,
            middle: None,
            slopes: None,
            ease: None,
            curve: None,
            over: Over::default(),
            before: Beyond::default(),
            after: Beyond::default(),
            group: 0,
            driven: None,
        }
    }
}

/// This says what the keys of a curve are placed in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Over {
    /// The keys are placed in the life fraction, from 0 to 1. This is the default.
    #[default]
    Life,
    /// The keys are placed in seconds of age.
    Age,
}

/// This says what a curve, or a run of cells, does past one of its ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Beyond {
    /// The value at that end stays. This is the default.
    #[default]
    Hold,
    /// The curve or the run plays again.
    Repeat,
    /// A curve plays backwards, again and again. Cells go back and forth.
    Reverse,
}

/// A channel is a number, `[low, high]` for a random one, or a formula of the particle's age.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel<T: Scalar = f32>(pub Box<Terms<T>>);

impl<T: Scalar> Channel<T> {
    /// Returns whether the file says anything of the channel. If not, it has its key's default.
    pub fn is_given(&self) -> bool {
        *self.0 != Terms::default()
    }
}

impl<T: Scalar> From<Range<T>> for Channel<T> {
    fn from(range: Range<T>) -> Self {
        Self(Box::new(Terms { start: Some(range), ..Terms::default() }))
    }
}

impl<T: Scalar> Default for Channel<T> {
    fn default() -> Self {
        Self(Box::default())
    }
}

struct ChannelVisitor<T>(PhantomData<T>);

impl<'de, T: Scalar> Visitor<'de> for ChannelVisitor<T> {
    type Value = Channel<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a number, [low, high], or a table such as { start, end }")
    }

    forward_leaves!(Range<T>, Channel::from);

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Channel<T>, A::Error> {
        Range::deserialize(SeqAccessDeserializer::new(list)).map(Channel::from)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Channel<T>, A::Error> {
        Box::deserialize(MapAccessDeserializer::new(table)).map(Channel)
    }
}

impl<'de, T: Scalar> Deserialize<'de> for Channel<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ChannelVisitor(PhantomData))
    }
}

impl<T: Scalar> Serialize for Channel<T> {
    /// Writes a channel that has only a start as that bare range.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(terms) = self;
        match terms.start {
            Some(start) if *self == Self::from(start) => start.serialize(serializer),
            _ => terms.serialize(serializer),
        }
    }
}

impl<T: Scalar> JsonSchema for Channel<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Channel_of_{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [generator.subschema_for::<Range<T>>(), generator.subschema_for::<Terms<T>>()] })
    }
}

/// This table has one channel for each axis.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, bound = "")]
#[schemars(bound = "T: Scalar", rename = "Axes_of_{T}")]
pub struct Axes<T: Scalar = f32> {
    /// This is the channel for the X axis.
    pub x: Channel<T>,
    /// This is the channel for the Y axis.
    pub y: Channel<T>,
    /// This is the channel for the Z axis.
    pub z: Channel<T>,
}

impl<T: Scalar> Default for Axes<T> {
    fn default() -> Self {
        Self { x: Channel::default(), y: Channel::default(), z: Channel::default() }
    }
}

impl<T: Scalar> Axes<T> {
    /// Returns each axis's key and channel.
    pub fn each(&self) -> [(&'static str, &Channel<T>); 3] {
        [("x", &self.x), ("y", &self.y), ("z", &self.z)]
    }
}

/// A tint is a colour and an alpha over time: the product of all that is given. Each channel is 1 by default, and is
/// kept within 0 to 1.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tint {
    /// This is a colour that does not change.
    pub rgb: Option<Color>,
    /// This is the gamma-encoded red, or the hue if `hsv` is true.
    pub red: Channel,
    /// This is the gamma-encoded green, or the saturation if `hsv` is true.
    pub green: Channel,
    /// This is the gamma-encoded blue, or the value if `hsv` is true.
    pub blue: Channel,
    /// This is the opacity, where 0 is invisible.
    pub alpha: Channel,
    /// If true, the channels `red`, `green` and `blue` hold hue, saturation and value instead.
    pub hsv: bool,
}

impl Tint {
    /// Returns each component's key and channel.
    pub fn each(&self) -> [(&'static str, &Channel); 4] {
        [("red", &self.red), ("green", &self.green), ("blue", &self.blue), ("alpha", &self.alpha)]
    }
}
