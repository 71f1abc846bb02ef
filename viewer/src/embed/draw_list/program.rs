//! Puts a host's shaders together from the files in `shader/`, and from a material's graph.

use std::sync::Arc;

use emberline_material::{Graph, GraphId};

use super::layout::Layout;
use super::uniforms::{FIRST_CONSTANT, FRAME_VECTORS};
use crate::shading::graph::{self, Dialect, offset_function, pixel_function};
use crate::shading::{GRAPH_WGSL, SHARED_WGSL};

/// What a program draws. `G` stands for a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind<G> {
    Sprite,
    Distortion,
    Mesh,
    Graph(G),
}

/// All that the text of a graph's program depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct GraphShape {
    nodes: GraphId,
    texture_count: usize,
}

/// The two stages of a program in GLSL. Neither has a `#version` line, and both compile as `300 es` and as `330 core`.
///
/// They read `vec4 emberline_frame[]` and `emberline_draw[]`, and the `sampler2D`s `emberline_texture0` and onwards.
/// `emberline_depth` and `emberline_color` are the host's copies, which have the size of its framebuffer. A host
/// may define `EMBERLINE_TONE_MAP(color)` before the fragment stage, to map the linear colour of all that gives light.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Glsl {
    /// The vertex stage.
    pub vertex: String,
    /// The fragment stage.
    pub fragment: String,
}

/// The shaders of some batches. Blends share a program, and so do graphs that differ only in constants and textures.
#[derive(Clone, Debug)]
pub struct Program(pub(super) Kind<Arc<Graph>>);

impl Program {
    /// What programs with the same text share.
    pub(super) fn key(&self) -> Kind<GraphShape> {
        match &self.0 {
            Kind::Sprite => Kind::Sprite,
            Kind::Distortion => Kind::Distortion,
            Kind::Mesh => Kind::Mesh,
            Kind::Graph(graph) => Kind::Graph(GraphShape { nodes: graph.shape(), texture_count: self.texture_count() }),
        }
    }

    /// The vertices that it takes.
    pub fn layout(&self) -> Layout {
        match self.0 {
            Kind::Sprite | Kind::Distortion => Layout::Plain,
            Kind::Mesh | Kind::Graph(_) => Layout::Detailed,
        }
    }

    /// The number of its slots for textures, from 0 to 8.
    pub fn texture_count(&self) -> usize {
        if let Kind::Graph(graph) = &self.0 { graph.textures().len() } else { 1 }
    }

    /// The number of `vec4`s that each of its batches has.
    pub fn draw_vectors(&self) -> usize {
        FIRST_CONSTANT + self.constant_slots()
    }

    fn constant_slots(&self) -> usize {
        let constant_count = if let Kind::Graph(graph) = &self.0 { graph::constants(graph).count() } else { 0 };
        // WGSL has no empty array.
        constant_count.max(1)
    }

    /// Its text in GLSL.
    pub fn glsl(&self) -> Glsl {
        const TEXTURED: &str = include_str!("shader/textured.glsl");
        const PLAIN: &str = include_str!("shader/plain.vert");
        let [both, vertex, fragment] = match self.0 {
            Kind::Sprite => [TEXTURED, PLAIN, include_str!("shader/sprite.frag")],
            Kind::Distortion => [TEXTURED, PLAIN, include_str!("shader/distortion.frag")],
            Kind::Mesh => [TEXTURED, include_str!("shader/mesh.vert"), include_str!("shader/mesh.frag")],
            Kind::Graph(_) => [
                include_str!("shader/graph.glsl"),
                include_str!("shader/graph.vert"),
                include_str!("shader/graph.frag"),
            ],
        };
        let mut vertex = [&self.glsl_head("out"), both, vertex].concat();
        let mut fragment = [&self.glsl_head("in"), include_str!("shader/fragment.glsl"), both, fragment].concat();
        if let Kind::Graph(graph) = &self.0 {
            vertex += &offset_function(graph, Dialect::HostGlsl);
            fragment += &pixel_function(graph, Dialect::HostGlsl);
        }
        Glsl { vertex, fragment }
    }

    /// The declarations that a stage begins with. `varying` is its qualifier for what passes between the stages.
    fn glsl_head(&self, varying: &str) -> String {
        let mut text = format!("#define VARYING {varying}\n#define FRAME_VECTORS {FRAME_VECTORS}\n");
        text += &format!("#define CONSTANT_SLOTS {}\n", self.constant_slots());
        text += include_str!("shader/bindings.glsl");
        for slot in 0..self.texture_count() {
            text += &format!("uniform sampler2D emberline_texture{slot};\n");
        }
        text
    }

    /// Its text in WGSL, with the entry points `vertex` and `fragment`.
    ///
    /// Binding 0 of group 0 has the frame's uniforms, and that of group 1 the batch's. Group 2 has a texture and then a
    /// sampler for each slot. The host appends three functions, with whatever bindings they need:
    ///
    /// | function | returns |
    /// | --- | --- |
    /// | `host_depth(pixel: vec2f) -> f32` | the copy's depth, as the depth buffer had it |
    /// | `host_color(uv: vec2f) -> vec3f` | the copy's colour, filtered, as the target had it |
    /// | `host_size() -> vec2f` | the target's size in pixels |
    pub fn wgsl(&self) -> String {
        const PLAIN: &str = include_str!("shader/plain.wgsl");
        let stages: &[&str] = match &self.0 {
            Kind::Sprite => &[PLAIN, include_str!("shader/sprite.wgsl")],
            Kind::Distortion => &[PLAIN, include_str!("shader/distortion.wgsl")],
            Kind::Mesh => &[include_str!("shader/mesh.wgsl")],
            Kind::Graph(graph) => &[
                GRAPH_WGSL,
                include_str!("shader/graph.wgsl"),
                &offset_function(graph, Dialect::HostWgsl),
                &pixel_function(graph, Dialect::HostWgsl),
            ],
        };
        let mut text = [SHARED_WGSL, include_str!("shader/bindings.wgsl"), &stages.concat()].concat();
        text += &format!("const CONSTANT_SLOTS = {};\n", self.constant_slots());
        for slot in 0..self.texture_count() {
            text += &format!("@group(2) @binding({}) var texture{slot}: texture_2d<f32>;\n", 2 * slot);
            text += &format!("@group(2) @binding({}) var sampler{slot}: sampler;\n", 2 * slot + 1);
        }
        text
    }
}
