//! Numbers as artists write them: fixed, random, or changing with time or with a parameter.
//!
//! # How it works
//! Each type accepts all the spellings of the simpler one that it is built on, and is written in the shortest that
//! fits:
//!
//! | type | spellings |
//! | --- | --- |
//! | [`Angle`] | `1.57`, `"90deg"` |
//! | [`Range`] | `2`, `[1, 3]` |
//! | [`Value`] | a range, or `{ value = [1, 3], parameter = "heat", over_time = [0, 1] }` |
//! | [`Channel`] | a range, or `{ start = 1, end = [4, 5] }` |
//! | [`Curve`] | `1`, `[0, 1, 0]`, `[[0, 0], [0.2, 1, "out"]]` |
//! | [`CurveRange`] | a curve, or `{ low = [1, 0], high = [1, 2] }` |
//!
//! They read themselves with a visitor each. `#[serde(untagged)]` would be shorter, but its error says only that no
//! spelling matched, and not what was wrong with the one that the artist meant.

mod channel;
mod color;
mod curve;
mod curve_range;
mod forward;
mod range;
mod scalar;
mod value;

pub use self::channel::{Axes, Beyond, Channel, Over, Terms, Tint};
pub use self::color::Color;
pub use self::curve::{Curve, Ease, Key};
pub use self::curve_range::CurveRange;
pub use self::range::Range;
pub(super) use self::range::least_and_most;
pub use self::scalar::{Angle, Scalar};
pub use self::value::Value;
