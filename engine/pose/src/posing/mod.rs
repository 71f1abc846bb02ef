//! Posing a model, and what can be asked of the result: where its nodes are, its bounds, and what a ray hits.

mod bounds;
mod extent;
mod pick;
mod pose;
mod triangles;

pub(crate) use self::extent::measure_extent;
pub use self::pick::intersect_ray;
pub use self::pose::Pose;
