//! Arithmetic that gives the same bits on every processor and at every vector width.

mod matrix;
mod quaternion;
mod random;
mod real;
mod rotation;
mod sine;
mod vector;

pub(crate) use matrix::M3;
pub(crate) use quaternion::Quaternion;
pub(crate) use random::{Random, derive_seed};
pub(crate) use real::{Real, apart};
pub(crate) use rotation::{about, axes, euler};
pub(crate) use sine::{precise_sin_cos, sin_cos, sin_turns};
pub(crate) use vector::V3;
