//! Numbers that a parameter, or the emitter's time, may drive.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use super::forward::forward_leaves;
use super::{Curve, Range, Scalar};

/// A value is a range, times a parameter, times a curve over the emitter's time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value<T = f32> {
    /// The number, or the range of a random one.
    pub range: Range<T>,
    /// The name of the parameter that multiplies the range.
    pub parameter: Option<String>,
    /// A curve over the emitter's seconds that multiplies the range.
    pub over_time: Option<Curve>,
    /// A second such curve. Each draw lies a random share of the way from `over_time` to it.
    pub other_over_time: Option<Curve>,
    /// The seconds after which the `over_time` curve repeats.
    pub period: Option<f32>,
    /// What is added to the product.
    pub plus: f32,
}

impl<T: Scalar> From<Range<T>> for Value<T> {
    fn from(range: Range<T>) -> Self {
        Self { range, parameter: None, over_time: None, other_over_time: None, period: None, plus: 0.0 }
    }
}

impl<T: Scalar> From<f32> for Value<T> {
    fn from(value: f32) -> Self {
        Range::fixed(value.into()).into()
    }
}

/// This is a value that a parameter or time drives. It is the product of the parts that are given.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, bound = "")]
#[schemars(bound = "T: Scalar", rename = "Driven_{T}")]
struct Driven<T: Scalar> {
    /// This is a number, or [low, high] for a random one. The default is 1.
    value: Option<Range<T>>,
    /// The parameter of this name multiplies the value.
    parameter: Option<String>,
    /// This curve, over the emitter's seconds, multiplies the value.
    over_time: Option<Curve>,
    /// Each draw lies a random share of the way from the `over_time` curve to this one.
    other_over_time: Option<Curve>,
    /// The `over_time` curve repeats after this many seconds.
    period: Option<f32>,
    /// This is added to the product.
    plus: Option<f32>,
}

struct ValueVisitor<T>(PhantomData<T>);

impl<'de, T: Scalar> Visitor<'de> for ValueVisitor<T> {
    type Value = Value<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a number, [low, high], or { value, parameter, over_time, period }")
    }

    forward_leaves!(Range<T>, Value::from, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value<T>, E> {
        let range = Range::deserialize(IntoDeserializer::<E>::into_deserializer(text));
        // The range's own error would not mention the other spellings of a value.
        range.map(Value::from).map_err(|_| E::invalid_type(de::Unexpected::Str(text), &self))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Value<T>, A::Error> {
        Range::deserialize(SeqAccessDeserializer::new(list)).map(Value::from)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Value<T>, A::Error> {
        let Driven { value, parameter, over_time, other_over_time, period, plus } =
            Driven::deserialize(MapAccessDeserializer::new(table))?;
        let range = value.unwrap_or(Range::fixed(1.0.into()));
        Ok(Value { range, parameter, over_time, other_over_time, period, plus: plus.unwrap_or(0.0) })
    }
}

impl<'de, T: Scalar> Deserialize<'de> for Value<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor(PhantomData))
    }
}

impl<T: Scalar> Serialize for Value<T> {
    /// Writes a value that nothing drives as its bare range.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if *self == Self::from(self.range) {
            return self.range.serialize(serializer);
        }
        let is_one = self.range.ends() == [1.0; 2];
        let driven = Driven {
            value: if is_one { None } else { Some(self.range) },
            parameter: self.parameter.clone(),
            over_time: self.over_time.clone(),
            other_over_time: self.other_over_time.clone(),
            period: self.period,
            plus: (self.plus != 0.0).then_some(self.plus),
        };
        driven.serialize(serializer)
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
