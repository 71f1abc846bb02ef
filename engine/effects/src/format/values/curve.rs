//! Curves of numbers or colours.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use super::forward::forward_leaves;
use super::range::least_and_most;

/// An ease says how a key's value goes to the next key's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ease {
    /// The value changes at a steady rate. This is the default.
    #[default]
    Linear,
    /// The value changes slowly at first.
    In,
    /// The value changes slowly at last.
    Out,
    /// The value changes slowly at both ends.
    InOut,
}

/// A point of a curve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key<T> {
    /// The key's place: a life fraction, or seconds in `over_time`.
    pub at: f32,
    /// The curve's value at the key.
    pub value: T,
    /// The way in which the value goes to the next key's.
    pub ease: Ease,
}

/// A curve is one value, a list of values spread evenly from 0 to 1, or a list of `[at, value]` and `[at, value,
/// ease]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve<T = f32>(pub Vec<Key<T>>);

impl<T> Curve<T> {
    /// Returns a curve that is always `value`.
    pub fn constant(value: T) -> Self {
        Self(vec![Key { at: 0.0, value, ease: Ease::Linear }])
    }

    /// Places values evenly from 0 to 1. A single value is placed at 0.
    pub fn spread_evenly(values: Vec<T>) -> Self {
        let spans = values.len().saturating_sub(1).max(1) as f32;
        let key = |(index, value)| Key { at: index as f32 / spans, value, ease: Ease::Linear };
        Self(values.into_iter().enumerate().map(key).collect())
    }
}

impl Curve {
    /// Returns the least and the most that the curve can be.
    pub fn bounds(&self) -> [f32; 2] {
        least_and_most(self.0.iter().map(|key| key.value))
    }
}

/// One item of a curve's list, as a file writes it.
enum Item<T> {
    /// A value whose place follows from its position in the list.
    Bare(T),
    /// A key that states its place.
    Placed(Key<T>),
}

struct ItemVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ItemVisitor<T> {
    type Value = Item<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a value, [at, value] or [at, value, ease]")
    }

    forward_leaves!(T, Item::Bare);

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Item<T>, A::Error> {
        let at = list.next_element()?.ok_or_else(|| de::Error::invalid_length(0, &self))?;
        let value = list.next_element()?.ok_or_else(|| de::Error::invalid_length(1, &self))?;
        let ease = list.next_element()?.unwrap_or_default();
        if list.next_element::<IgnoredAny>()?.is_some() {
            return Err(de::Error::invalid_length(4, &self));
        }
        Ok(Item::Placed(Key { at, value, ease }))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Item<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ItemVisitor(PhantomData))
    }
}

struct CurveVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for CurveVisitor<T> {
    type Value = Curve<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a value, a list of values, or a list of [at, value]")
    }

    forward_leaves!(T, Curve::constant);

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Curve<T>, A::Error> {
        let mut bare_values = Vec::new();
        let mut placed_keys = Vec::new();
        while let Some(item) = list.next_element()? {
            match item {
                Item::Bare(value) => bare_values.push(value),
                Item::Placed(key) => placed_keys.push(key),
            }
        }
        if bare_values.is_empty() {
            Ok(Curve(placed_keys))
        } else if placed_keys.is_empty() {
            Ok(Curve::spread_evenly(bare_values))
        } else {
            Err(de::Error::custom("a curve mixes bare values with [at, value] keys; use one kind"))
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Curve<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(CurveVisitor(PhantomData))
    }
}

impl<T: Serialize> Serialize for Key<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.ease {
            Ease::Linear => (self.at, &self.value).serialize(serializer),
            ease => (self.at, &self.value, ease).serialize(serializer),
        }
    }
}

impl<T: Serialize> Serialize for Curve<T> {
    /// Writes a constant curve as its bare value.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0[..] {
            [Key { at: 0.0, value, ease: Ease::Linear }] => value.serialize(serializer),
            keys => keys.serialize(serializer),
        }
    }
}

impl<T: JsonSchema> JsonSchema for Curve<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Curve_of_{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let key_forms = [generator.subschema_for::<(f32, T)>(), generator.subschema_for::<(f32, T, Ease)>()];
        json_schema!({
            "description": "A curve is one value, a list of values spread evenly from 0 to 1, \
                            or a list of keys written as [at, value] or [at, value, ease].",
            "anyOf": [
                generator.subschema_for::<T>(),
                generator.subschema_for::<Vec<T>>(),
                { "type": "array", "items": { "anyOf": key_forms } },
            ],
        })
    }
}
