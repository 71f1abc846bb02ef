//! Whole passes over a recording. Each calls a function of the caller's with the ticks that it reaches.

mod copy;
mod info;
mod info_text;
mod verify;

pub use self::copy::copy;
pub use self::info::{Info, info};
pub use self::verify::verify;
