//! Reads Godot's vectors, colours and packed arrays from the elements that hold them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::{DVec2, DVec3, DVec4};

use crate::import::syntax::{Element, parse_number};

/// A part of a vector is kept within this, so that products of several stay finite.
const MAGNITUDE_MAX: f64 = 1e9;

/// The lookups of values that are made of several numbers. An empty path means the element itself.
pub(super) trait Variants {
    /// Returns all the numbers at a path. One that is not finite counts as 0.
    fn numbers(&self, path: &str) -> Vec<f64>;

    /// Returns the bytes of a `PackedByteArray`, or none if it is damaged.
    fn bytes(&self, path: &str) -> Vec<u8>;

    fn vector2(&self, path: &str, default: DVec2) -> DVec2 {
        match self.numbers(path)[..] {
            [x, y] | [x, y, _] => DVec2::new(x, y),
            _ => default,
        }
    }

    /// Returns a `Vector3`, or a `Vector2` with a Z of 0.
    fn vector3(&self, path: &str, default: DVec3) -> DVec3 {
        match self.numbers(path)[..] {
            [x, y] => DVec3::new(x, y, 0.0),
            [x, y, z] => DVec3::new(x, y, z),
            _ => default,
        }
    }

    /// Returns red, green, blue and alpha.
    fn color(&self, path: &str, default: DVec4) -> DVec4 {
        match self.numbers(path)[..] {
            [red, green, blue] => DVec4::new(red, green, blue, 1.0),
            [red, green, blue, alpha] => DVec4::new(red, green, blue, alpha),
            _ => default,
        }
    }
}

impl Variants for Element {
    fn numbers(&self, path: &str) -> Vec<f64> {
        let number = |word| parse_number(word).unwrap_or(0.0).clamp(-MAGNITUDE_MAX, MAGNITUDE_MAX);
        text_at(self, path).split_ascii_whitespace().map(number).collect()
    }

    fn bytes(&self, path: &str) -> Vec<u8> {
        STANDARD.decode(text_at(self, path)).unwrap_or_default()
    }
}

fn text_at<'a>(element: &'a Element, path: &str) -> &'a str {
    if path.is_empty() { &element.text } else { &element.get(path).text }
}
