//! Numbers that may be random.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use super::Scalar;
use super::forward::forward_leaves;

/// A range is a number, or `[low, high]` for a uniform random one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Range<T = f32> {
    /// The least value that can be drawn.
    pub low: T,
    /// The greatest value that can be drawn.
    pub high: T,
}

impl<T: Scalar> Range<T> {
    /// Returns a range that is always `value`.
    pub fn fixed(value: T) -> Self {
        Self { low: value, high: value }
    }

    /// Returns whether the range holds only one value.
    pub fn is_fixed(self) -> bool {
        self.low == self.high
    }

    /// Returns the low and the high end as plain numbers.
    pub fn ends(self) -> [f32; 2] {
        [self.low.into(), self.high.into()]
    }
}

/// Returns the least and the most of some numbers. It passes over any NaN.
pub(crate) fn least_and_most(numbers: impl IntoIterator<Item = f32>) -> [f32; 2] {
    let mut least = f32::INFINITY;
    let mut most = f32::NEG_INFINITY;
    for number in numbers {
        least = least.min(number);
        most = most.max(number);
    }
    [least, most]
}

struct RangeVisitor<T>(PhantomData<T>);

impl<'de, T: Scalar> Visitor<'de> for RangeVisitor<T> {
    type Value = Range<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a number, or [low, high]")
    }

    forward_leaves!(T, Range::fixed);

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Range<T>, A::Error> {
        let ends = Vec::<T>::deserialize(SeqAccessDeserializer::new(list))?;
        match ends[..] {
            [high, low] if high.into() > low.into() => Ok(Range { low, high }),
            [low, high] => Ok(Range { low, high }),
            _ => Err(de::Error::invalid_length(ends.len(), &self)),
        }
    }
}

impl<'de, T: Scalar> Deserialize<'de> for Range<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RangeVisitor(PhantomData))
    }
}

impl<T: Scalar> Serialize for Range<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.is_fixed() { self.low.serialize(serializer) } else { [self.low, self.high].serialize(serializer) }
    }
}

impl<T: Scalar> JsonSchema for Range<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Range_of_{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A range is a number, or [low, high] for a uniform random one.",
            "anyOf": [generator.subschema_for::<T>(), generator.subschema_for::<[T; 2]>()],
        })
    }
}
