//! Draws the materials that are graphs.
//!
//! # How it works
//! A graph becomes two WGSL functions, which `graph.wgsl` calls for each vertex and each pixel of every kind of geometry.
//! Its constants and its textures' layers are no part of that text, but lie in a uniform buffer. So twenty emitters that
//! give one material twenty colours compile one pipeline, and differ only in a bind group.
//! `shading::graph` writes the functions, and `bindings` keeps the bind group of each graph that is drawn.

mod bindings;

pub(super) use self::bindings::GraphBindings;

/// The entry points that call a graph's functions, and what those read.
pub(super) const SHADER: &str = concat!(include_str!("functions.wgsl"), include_str!("graph.wgsl"));

/// The entry points that read what the compute passes made, which only a device with the GPU path can compile.
pub(super) const GPU_PATH_SHADER: &str = include_str!("expanded.wgsl");
