//! What the renderer's shaders and those for hosts have in common. Nothing here touches a GPU.
//!
//! | module | job |
//! | --- | --- |
//! | [`blend`] | the factors of each blend, and the form in which it wants a fragment |
//! | [`graph`] | writes a material's graph as WGSL or GLSL |
//! | [`lamp`] | the lights of models and effects |
//! | [`mesh_surface`] | the colours of a model's material |
//! | [`row`] | one run's light, fog and optics |
//! | [`schedule`] | says when the picture is copied for distortion |
//!
//! The files in `wgsl/` declare no bindings, so they go into the renderer's module and into a host's alike. The GLSL in
//! `embed/draw_list/shader` follows them function for function.

pub(crate) mod blend;
pub(crate) mod graph;
pub(crate) mod lamp;
pub(crate) mod mesh_surface;
pub(crate) mod row;
pub(crate) mod schedule;

/// The WGSL that every module which draws effects begins with.
pub(crate) const SHARED_WGSL: &str = concat!(
    include_str!("wgsl/gamma.wgsl"),
    include_str!("wgsl/hash.wgsl"),
    include_str!("wgsl/light.wgsl"),
    include_str!("wgsl/linear.wgsl"),
    include_str!("wgsl/texels.wgsl")
);

/// The WGSL that a graph's functions need beside that.
pub(crate) const GRAPH_WGSL: &str = include_str!("wgsl/graph.wgsl");
