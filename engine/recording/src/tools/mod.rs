//! Whole passes over a recording. Each calls `progress` with the ticks that it reaches.

mod copy;
mod info;
mod verify;

pub use copy::copy;
pub use info::{Info, info};
pub use verify::verify;
