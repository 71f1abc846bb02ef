//! Colours, as picked in any paint program.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

/// Gamma-encoded red, green and blue from 0 to 1. A file writes `"#rrggbb"` or `"#rgb"`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Color(pub [f32; 3]);

impl Color {
    /// Leaves what it multiplies unchanged.
    pub const WHITE: Self = Self([1.0; 3]);
}

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits: Option<Vec<u32>> = text.trim().trim_start_matches('#').chars().map(|c| c.to_digit(16)).collect();
        let bytes = match digits.as_deref() {
            Some(&[r, g, b]) => [r * 17, g * 17, b * 17],
            Some(&[r1, r0, g1, g0, b1, b0]) => [r1 * 16 + r0, g1 * 16 + g0, b1 * 16 + b0],
            _ => return Err(format!("{text:?} is no colour; write \"#rrggbb\", and give opacity as `alpha`")),
        };
        Ok(Self(bytes.map(|byte| byte as f32 / 255.0)))
    }
}

impl JsonSchema for Color {
    fn schema_name() -> Cow<'static, str> {
        "Color".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "pattern": "^#?([0-9a-fA-F]{3}){1,2}$", "description": "\"#rrggbb\"" })
    }
}
