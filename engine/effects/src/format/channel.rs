//! One number of a particle, as a formula of its age.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

use super::value::forward_leaves;
use super::{Color, Curve, Range, Scalar};

/// `start + speed·t + acceleration·t²/2 + change·ease(t / life) + curve`. Each range is drawn at birth.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, bound = "")]
#[schemars(bound = "T: Scalar", rename = "Formula_of_{T}")]
pub struct Terms<T: Scalar = f32> {
    /// At birth. The default is the channel's own, or with a curve 0.
    pub start: Option<Range<T>>,
    /// Its change a second.
    pub speed: Option<Range<T>>,
    /// The change of that a second.
    pub acceleration: Option<Range<T>>,
    /// What it has become at the end of the life.
    pub end: Option<Range<T>>,
    /// In place of `end`, what it has gained by then.
    pub change: Option<Range<T>>,
    /// A value that it passes smoothly through on its way to `end`.
    pub middle: Option<Range<T>>,
    /// How fast it goes that way at first and at last; 1 is the mean.
    pub slopes: Option<[f32; 2]>,
    /// In place of `slopes`, the share of the way over the life fraction.
    pub ease: Option<Curve>,
    /// Added to it.
    pub curve: Option<Curve<T>>,
    /// What the keys of `curve` are placed in.
    pub over: Over,
    /// What the curve does before its first key.
    pub before: Beyond,
    /// What the curve does after its last key.
    pub after: Beyond,
    /// A particle's channels of one group, other than 0, draw the same random numbers.
    pub group: u8,
}

impl<T: Scalar> Default for Terms<T> {
    fn default() -> Self {
        let (start, speed, acceleration, end, change, middle) = Default::default();
        let (slopes, ease, curve, over, before, after, group) = Default::default();
        Self { start, speed, acceleration, end, change, middle, slopes, ease, curve, over, before, after, group }
    }
}

/// What the keys of a curve are placed in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Over {
    /// The life fraction. The default.
    #[default]
    Life,
    /// Seconds of age.
    Age,
}

/// What a curve, or a run of cells, does past an end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Beyond {
    /// It stays there. The default.
    #[default]
    Hold,
    /// It plays again.
    Repeat,
    /// A curve plays again and again backwards. Cells go back and forth.
    Reverse,
}

/// A number, `[low, high]` for a random one, or a formula of age.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel<T: Scalar = f32>(pub Box<Terms<T>>);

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

impl<'de, T: Scalar> Deserialize<'de> for Channel<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Read<T>(PhantomData<T>);
        impl<'de, T: Scalar> Visitor<'de> for Read<T> {
            type Value = Channel<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a number, [low, high], or a table such as { start, end }")
            }

            forward_leaves!(Range<T>, Channel::from);

            fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<Channel<T>, A::Error> {
                Range::deserialize(SeqAccessDeserializer::new(seq)).map(Channel::from)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Channel<T>, A::Error> {
                Box::deserialize(MapAccessDeserializer::new(map)).map(Channel)
            }
        }
        deserializer.deserialize_any(Read(PhantomData))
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

/// A channel for each axis.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, bound = "")]
#[schemars(bound = "T: Scalar", rename = "Axes_of_{T}")]
pub struct Axes<T: Scalar = f32> {
    /// Of X.
    pub x: Channel<T>,
    /// Of Y.
    pub y: Channel<T>,
    /// Of Z.
    pub z: Channel<T>,
}

impl<T: Scalar> Default for Axes<T> {
    fn default() -> Self {
        Self { x: Channel::default(), y: Channel::default(), z: Channel::default() }
    }
}

impl<T: Scalar> Axes<T> {
    /// Each with its key.
    pub fn each(&self) -> [(&'static str, &Channel<T>); 3] {
        [("x", &self.x), ("y", &self.y), ("z", &self.z)]
    }
}

/// A colour and an alpha over time: the product of all that is given. Each channel is 1 by default, and kept within 0 to 1.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tint {
    /// A steady colour.
    pub rgb: Option<Color>,
    /// Gamma-encoded.
    pub red: Channel,
    /// Gamma-encoded.
    pub green: Channel,
    /// Gamma-encoded.
    pub blue: Channel,
    /// 0 is invisible.
    pub alpha: Channel,
    /// The channels `red`, `green` and `blue` hold hue, saturation and value instead.
    pub hsv: bool,
}

impl Tint {
    /// Each with its key.
    pub fn each(&self) -> [(&'static str, &Channel); 4] {
        [("red", &self.red), ("green", &self.green), ("blue", &self.blue), ("alpha", &self.alpha)]
    }
}
