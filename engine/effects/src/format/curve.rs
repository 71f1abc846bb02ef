//! Curves of numbers or colours.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

use super::value::{forward_leaves, least_and_most};

/// How a key's value goes to the next key's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ease {
    /// At a steady rate.
    #[default]
    Linear,
    /// Slowly at first.
    In,
    /// Slowly at last.
    Out,
    /// Slowly at both ends.
    InOut,
}

/// A point of a curve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key<T> {
    /// A life fraction, or seconds in `over_time`.
    pub at: f32,
    /// The value there.
    pub value: T,
    /// The way to the next key.
    pub ease: Ease,
}

/// One value, a list of values spread evenly from 0 to 1, or a list of `[at, value]` and `[at, value, ease]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve<T = f32>(pub Vec<Key<T>>);

impl<T> Curve<T> {
    /// Always `value`.
    pub fn constant(value: T) -> Self {
        Self(vec![Key { at: 0.0, value, ease: Ease::Linear }])
    }
}

impl Curve {
    /// The least and the most that it can be.
    pub fn bounds(&self) -> [f32; 2] {
        least_and_most(self.0.iter().map(|key| key.value))
    }
}

/// An entry of a curve's list.
enum Entry<T> {
    Bare(T),
    Placed(Key<T>),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entry<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Read<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Read<T> {
            type Value = Entry<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a value, [at, value] or [at, value, ease]")
            }

            forward_leaves!(T, Entry::Bare);

            fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Entry<T>, A::Error> {
                let at = seq.next_element()?.ok_or_else(|| de::Error::invalid_length(0, &self))?;
                let value = seq.next_element()?.ok_or_else(|| de::Error::invalid_length(1, &self))?;
                let ease = seq.next_element()?.unwrap_or_default();
                match seq.next_element::<IgnoredAny>()? {
                    None => Ok(Entry::Placed(Key { at, value, ease })),
                    Some(_) => Err(de::Error::invalid_length(4, &self)),
                }
            }
        }
        deserializer.deserialize_any(Read(PhantomData))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Curve<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Read<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Read<T> {
            type Value = Curve<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a value, a list of values, or a list of [at, value]")
            }

            forward_leaves!(T, Curve::constant);

            fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Curve<T>, A::Error> {
                let (mut bare, mut placed) = (Vec::new(), Vec::new());
                while let Some(entry) = seq.next_element()? {
                    match entry {
                        Entry::Bare(value) => bare.push(value),
                        Entry::Placed(key) => placed.push(key),
                    }
                }
                if !bare.is_empty() && !placed.is_empty() {
                    return Err(de::Error::custom("a curve mixes bare values with [at, value] keys; use one kind"));
                }
                let last = bare.len().saturating_sub(1).max(1) as f32;
                let spread = |(index, value)| Key { at: index as f32 / last, value, ease: Ease::Linear };
                placed.extend(bare.into_iter().enumerate().map(spread));
                Ok(Curve(placed))
            }
        }
        deserializer.deserialize_any(Read(PhantomData))
    }
}

impl<T: JsonSchema> JsonSchema for Curve<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Curve_of_{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let key = [generator.subschema_for::<(f32, T)>(), generator.subschema_for::<(f32, T, Ease)>()];
        json_schema!({
            "description": "One value, values spread evenly from 0 to 1, or keys as [at, value] and [at, value, ease].",
            "anyOf": [
                generator.subschema_for::<T>(),
                generator.subschema_for::<Vec<T>>(),
                { "type": "array", "items": { "anyOf": key } },
            ],
        })
    }
}
