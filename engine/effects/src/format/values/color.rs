//! Colours, as picked in any paint program.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize, Serializer};

/// A colour has gamma-encoded red, green and blue, each from 0 to 1. A file writes `"#rrggbb"` or `"#rgb"`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Color(pub [f32; 3]);

impl Color {
    /// White leaves what it multiplies unchanged.
    pub const WHITE: Self = Self([1.0; 3]);
}

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let characters = text.trim().trim_start_matches('#').chars();
        let digits: Option<Vec<u32>> = characters.map(|character| character.to_digit(16)).collect();
        let bytes = match digits.as_deref() {
            // The short form repeats each digit: `#f80` is `#ff8800`.
            Some(&[red, green, blue]) => [red, green, blue].map(|digit| digit * 0x11),
            Some(digits) if digits.len() == 6 => [0, 2, 4].map(|first| digits[first] * 16 + digits[first + 1]),
            _ => return Err(format!("{text:?} is no colour; write \"#rrggbb\", and give opacity as `alpha`")),
        };
        Ok(Self(bytes.map(|byte| byte as f32 / 255.0)))
    }
}

impl Serialize for Color {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [red, green, blue] = self.0.map(|share| (share * 255.0).round() as u8);
        serializer.collect_str(&format_args!("#{red:02x}{green:02x}{blue:02x}"))
    }
}

impl JsonSchema for Color {
    fn schema_name() -> Cow<'static, str> {
        "Color".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "string",
            "pattern": "^#?([0-9a-fA-F]{3}){1,2}$",
            "description": "A colour is written as \"#rrggbb\" or \"#rgb\".",
        })
    }
}
