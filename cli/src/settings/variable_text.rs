//! Reads a variable's text as the type of its setting.
//!
//! # How it works
//! A variable is only text, and `2026` may be a number or the name of a folder. Serde tells a deserializer which type
//! the field has by the method that it calls, so each method here reads the text in its own way:
//!
//! | the setting's type | text | value |
//! | --- | --- | --- |
//! | a number or a boolean | `1_000`, `FALSE` | `1000`, `false` |
//! | one of some choices | `Required` | `"required"` |
//! | a list | `Fx/a.toml, b` | `["Fx/a.toml", "b"]` |
//! | optional | nothing | unset |
//! | any other, such as a path | `2026` | `"2026"` |

use serde::de::{IntoDeserializer, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};
use serde_json::{Error, Value};

/// The text of one variable, without the white space around it.
#[derive(Clone, Copy)]
pub(super) struct VariableText<'a>(&'a str);

impl<'a> VariableText<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self(text.trim())
    }

    /// The text as it was written. An empty variable has no value.
    fn verbatim(self) -> Value {
        if self.0.is_empty() { Value::Null } else { self.0.into() }
    }

    /// The text as a number or a boolean. What is neither stays text, for the setting's error to quote.
    fn literal(self) -> Value {
        let plain = self.0.to_lowercase().replace('_', "");
        serde_json::from_str(&plain).unwrap_or_else(|_| self.verbatim())
    }
}

/// Defines the methods of `Deserializer` for numbers and booleans, which differ only in name.
macro_rules! deserialize_literals {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.literal().$method(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for VariableText<'_> {
    type Error = Error;

    deserialize_literals! {
        deserialize_bool deserialize_f32 deserialize_f64
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        choices: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let choice = choices.iter().find(|choice| choice.eq_ignore_ascii_case(self.0));
        let value = choice.map_or_else(|| self.verbatim(), |&choice| choice.into());
        value.deserialize_enum(name, choices, visitor)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let items = self.0.split(',').map(str::trim).filter(|item| !item.is_empty());
        Value::from_iter(items).deserialize_seq(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.0.is_empty() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.verbatim().deserialize_any(visitor)
    }

    forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct newtype_struct tuple tuple_struct map struct identifier ignored_any
    }
}

impl IntoDeserializer<'_, Error> for VariableText<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
