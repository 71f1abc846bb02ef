//! Tools that look at a stage from a viewer's side, for previews, benchmarks and tests.

mod accuracy;
mod loopback;
mod particle_error;
mod row_error;

pub use self::accuracy::{Accuracy, Mismatch};
pub use self::loopback::Loopback;
