//! Posing a model, and what can be asked of the result: where its nodes are, its bounds, and what a ray hits.

mod bounds;
mod extent;
mod pick;
mod pose;

pub(crate) use self::extent::measure_extent;
pub use self::pose::Pose;
