//! glTF models and their poses: the one answer, for the daemon and for every viewer, to where a joint is.
//!
//! # How it works
//!
//! [`pack()`] turns an artist's files into one GLB, which travels by hash. [`Model::from_glb`] checks and unpacks it.
//! [`Model::pose`] samples a clip into a [`Pose`], which gives joints, bounds and picking.
//!
//! ```text
//! fox.gltf ┐
//! fox.bin  ├─ pack ─▶ GLB ─ Model::from_glb ─▶ Model ─ pose("Run", 0.4 s) ─▶ Pose ─▶ joints, bounds, pick
//! fur.png  ┘                                   (one, shared)                 (one for each placement)
//! ```
//!
//! Say that an arm's hand is 2 m along X from its body, and that a clip raises the hand by 3 m in a second. At 0.5 s
//! the hand's local translation is (2, 1.5, 0). Its transform into the model's space is the body's times that.
//!
//! | module | job | uses |
//! | --- | --- | --- |
//! | `pack` | makes one GLB of a model's files | `format` |
//! | `load` | checks a GLB, and builds a [`Model`] | `posing`, `model`, `format` |
//! | `posing` | samples clips, and bounds and picks the result | `model` |
//! | `model` | holds the checked data | |
//! | `format` | reads and writes the GLB container and its JSON | |
//!
//! # Design choices
//!
//! - **No IO, no clock, no GPU.** The caller reads the files and keeps the time.
//! - **The same bits on every processor**, since simulated effects start from joints. Posing uses scalar `f64`
//!   arithmetic, no fused operations, and the sines of `libm`. Reordering any of its arithmetic changes those effects.
//! - **Checked once.** A [`Model`] has no index out of range and no number that is not finite. The `gltf` crate supplies
//!   the schema only: its validator and its readers panic on some faulty files.
//! - **Counts are charged before they are allocated**, because a few bytes of JSON can name any number of vertices.

mod error;
mod format;
mod limits;
mod load;
mod model;
mod pack;
mod posing;

pub use error::Error;
pub use limits::*;
pub use model::{Alpha, Clip, ImageUse, Light, Material, Mesh, Model, Node, Part, Skin, Vertex, Wrap};
pub use pack::pack;
pub use posing::{Pose, intersect_ray};
