//! Bounds on a number and on a position.

mod bounds;
mod interval;

pub use bounds::Bounds;
pub use interval::Interval;
