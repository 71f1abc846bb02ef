//! Numbers as artists write them: fixed, random, or driven by a parameter or by time.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

use super::{Curve, EffectFile};

/// A plain number or an [`Angle`].
pub trait Scalar: Copy + PartialEq + Into<f32> + From<f32> + Serialize + DeserializeOwned + JsonSchema {}

impl Scalar for f32 {}
impl Scalar for Angle {}

/// Forwards a visitor's numbers and strings to a type that reads them, and wraps the result.
macro_rules! forward_leaves {
    ($leaf:ty, $wrap:expr) => {
        forward_leaves!($leaf, $wrap, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);
    };
    ($leaf:ty, $wrap:expr, $($method:ident: $input:ty),*) => {$(
        fn $method<E: serde::de::Error>(self, input: $input) -> Result<Self::Value, E> {
            <$leaf>::deserialize(serde::de::IntoDeserializer::into_deserializer(input)).map($wrap)
        }
    )*};
}
pub(super) use forward_leaves;

/// Radians. A file may also give degrees, as `"25deg"`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Angle(pub f32);

impl Angle {
    /// The angle that a file means by so many degrees.
    pub fn from_degrees(degrees: f64) -> Self {
        Self(degrees.to_radians() as f32)
    }
}

impl From<f32> for Angle {
    fn from(radians: f32) -> Self {
        Self(radians)
    }
}

impl From<Angle> for f32 {
    fn from(angle: Angle) -> Self {
        angle.0
    }
}

impl<'de> Deserialize<'de> for Angle {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Read;
        impl Visitor<'_> for Read {
            type Value = Angle;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("radians, or degrees as \"25deg\"")
            }

            forward_leaves!(f32, Angle, visit_i64: i64, visit_u64: u64, visit_f64: f64);

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Angle, E> {
                let degrees = text.strip_suffix("deg").or(text.strip_suffix('°')).and_then(|n| n.trim().parse().ok());
                let radians = degrees.map(Angle::from_degrees);
                radians.ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
            }
        }
        deserializer.deserialize_any(Read)
    }
}

impl JsonSchema for Angle {
    fn schema_name() -> Cow<'static, str> {
        "Angle".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "Radians, or degrees as \"25deg\".",
            "anyOf": [{ "type": "number" }, { "type": "string", "pattern": "^[-+]?[0-9.]+ ?(deg|°)$" }],
        })
    }
}

/// A number, or `[low, high]` for a uniform random one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Range<T = f32> {
    /// The least.
    pub low: T,
    /// The most.
    pub high: T,
}

impl<T: Scalar> Range<T> {
    /// Always `value`.
    pub fn fixed(value: T) -> Self {
        Self { low: value, high: value }
    }

    /// Whether nothing about it is random.
    pub fn is_fixed(self) -> bool {
        self.low == self.high
    }

    /// The two ends as plain numbers.
    pub fn ends(self) -> [f32; 2] {
        [self.low.into(), self.high.into()]
    }
}

impl<'de, T: Scalar> Deserialize<'de> for Range<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Read<T>(PhantomData<T>);
        impl<'de, T: Scalar> Visitor<'de> for Read<T> {
            type Value = Range<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a number, or [low, high]")
            }

            forward_leaves!(T, Range::fixed);

            fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<Range<T>, A::Error> {
                match Vec::<T>::deserialize(SeqAccessDeserializer::new(seq))?[..] {
                    [low, high] if low.into() > high.into() => Ok(Range { low: high, high: low }),
                    [low, high] => Ok(Range { low, high }),
                    ref other => Err(de::Error::invalid_length(other.len(), &self)),
                }
            }
        }
        deserializer.deserialize_any(Read(PhantomData))
    }
}

impl<T: Scalar> JsonSchema for Range<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Range_of_{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A number, or [low, high] for a uniform random one.",
            "anyOf": [generator.subschema_for::<T>(), generator.subschema_for::<[T; 2]>()],
        })
    }
}

/// A range, times a parameter, times a curve over the emitter's time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value<T = f32> {
    /// The number, or the range of a random one.
    pub range: Range<T>,
    /// The parameter that multiplies it.
    pub parameter: Option<String>,
    /// A curve over the emitter's seconds that multiplies it.
    pub over_time: Option<Curve>,
    /// The seconds after which that curve repeats.
    pub period: Option<f32>,
}

impl<T: Scalar> Value<T> {
    /// The least and the most that it can be, with the parameters of `file`.
    pub fn bounds(&self, file: &EffectFile) -> [f32; 2] {
        let parameter = file.all_parameters().find(|(name, _)| Some(*name) == self.parameter.as_deref());
        let factors = [
            parameter.map_or([1.0; 2], |(_, parameter)| [parameter.min, parameter.max]),
            self.over_time.as_ref().map_or([1.0; 2], Curve::bounds),
        ];
        factors.into_iter().fold(self.range.ends(), |[a, b], [c, d]| least_and_most([a * c, a * d, b * c, b * d]))
    }
}

pub(super) fn least_and_most(numbers: impl IntoIterator<Item = f32>) -> [f32; 2] {
    numbers.into_iter().fold([f32::INFINITY, f32::NEG_INFINITY], |[low, high], x| [low.min(x), high.max(x)])
}

impl<T: Scalar> From<Range<T>> for Value<T> {
    fn from(range: Range<T>) -> Self {
        Self { range, parameter: None, over_time: None, period: None }
    }
}

impl<T: Scalar> From<f32> for Value<T> {
    fn from(value: f32) -> Self {
        Range::fixed(value.into()).into()
    }
}

/// A value that a parameter or time drives.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, bound = "")]
#[schemars(bound = "T: Scalar", rename = "Driven_{T}")]
pub(super) struct Driven<T: Scalar> {
    /// A number, or [low, high]. The default is 1.
    pub(super) value: Option<Range<T>>,
    /// The parameter that multiplies it.
    pub(super) parameter: Option<String>,
    /// A curve over the emitter's seconds that multiplies it.
    pub(super) over_time: Option<Curve>,
    /// The seconds after which that curve repeats.
    pub(super) period: Option<f32>,
}

impl<'de, T: Scalar> Deserialize<'de> for Value<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Read<T>(PhantomData<T>);
        impl<'de, T: Scalar> Visitor<'de> for Read<T> {
            type Value = Value<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a number, [low, high], or { value, parameter, over_time, period }")
            }

            forward_leaves!(Range<T>, Value::from, visit_i64: i64, visit_u64: u64, visit_f64: f64);

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Value<T>, E> {
                let range = Range::deserialize(IntoDeserializer::<E>::into_deserializer(text));
                range.map(Value::from).map_err(|_| E::invalid_type(de::Unexpected::Str(text), &self))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<Value<T>, A::Error> {
                Range::deserialize(SeqAccessDeserializer::new(seq)).map(Value::from)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Value<T>, A::Error> {
                let Driven { value, parameter, over_time, period } =
                    Driven::deserialize(MapAccessDeserializer::new(map))?;
                Ok(Value { range: value.unwrap_or(Range::fixed(1.0.into())), parameter, over_time, period })
            }
        }
        deserializer.deserialize_any(Read(PhantomData))
    }
}

impl<T: Scalar> JsonSchema for Value<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Value_of_{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [generator.subschema_for::<Range<T>>(), generator.subschema_for::<Driven<T>>()] })
    }
}
