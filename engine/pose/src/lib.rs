//! glTF models and their poses: the one answer, for the daemon and for every viewer, to where a joint is.
//!
//! [`pack`] turns an artist's files into one GLB, which travels by hash. [`Model::from_glb`] checks and unpacks it.
//! [`Model::pose`] samples a clip into a [`Pose`], which gives joints, bounds and picking.
//!
//! - **No IO, no clock, no GPU.** The caller reads the files and keeps the time.
//! - **The same bits on every processor**, since simulated effects start from joints. Posing uses scalar `f64`
//!   arithmetic, no fused operations, and the sines of `libm`.
//! - **Checked once.** A [`Model`] has no index out of range and no number that is not finite. The `gltf` crate supplies
//!   the schema only: its validator and its readers panic on some faulty files.
//! - **Counts are charged before they are allocated**, because a few bytes of JSON can name any number of vertices.

mod accessor;
mod bounds;
mod clip;
mod document;
mod error;
mod glb;
mod limits;
mod material;
mod mesh;
mod model;
mod pack;
mod pick;
mod pose;
mod scene;
mod transform;
mod unused;

pub use clip::Clip;
pub use error::Error;
pub use limits::*;
pub use material::{Alpha, ImageUse, Material, Wrap};
pub use mesh::{Mesh, Part, Vertex};
pub use model::Model;
pub use pack::pack;
pub use pose::Pose;
pub use scene::{Light, Node, Skin};
