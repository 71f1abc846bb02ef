//! Arithmetic that gives the same bits on every processor and at every vector width.
//!
//! The kernels are written once over [`Real`], which is one `f32` or sixteen. [`V3`], [`M3`] and [`Quaternion`] are
//! made of those, and so hold one particle's vector or sixteen particles' side by side.

mod matrix;
mod quaternion;
mod random;
mod real;
mod rotation;
mod sine;
mod transform;
mod vector;

pub(crate) use matrix::M3;
pub(crate) use quaternion::Quaternion;
pub(crate) use random::{Random, derive_seed};
pub(crate) use real::{ROUNDING_BIAS, Real, out_of_line};
pub(crate) use rotation::{about, axes, euler};
pub(crate) use sine::{precise_sin_cos, sin_cos, sin_turns};
pub(crate) use transform::RigidTransform;
pub(crate) use vector::V3;
