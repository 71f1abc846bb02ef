//! Describes a planned frame, for people who look for a missing effect. Nothing here runs unless it is asked for.
//!
//! A [`trace`] shows whether a draw was committed and where it sorted. A [`depth_dump`] shows where its vertices are.

use glam::{DVec3, Vec3};
use serde::Serialize;

use crate::draw::{Geometry, Vertex};
use crate::plan::{Eye, Item, Plan};
use crate::write::LaneFrame;

/// One draw of a [`Trace`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TracedItem {
    /// The name that the draw was begun with.
    pub producer: String,
    /// The game's id for what the draw belongs to.
    pub owner: Option<u64>,
    /// The point in the world that the draw sorts by.
    pub anchor: [f64; 3],
    /// The draw's sort key: its sort bias less the depth of its anchor.
    pub key: f64,
    /// The draw's first index, and the one after its last. For particles on the GPU path they count quads.
    pub indices: [u32; 2],
}

impl TracedItem {
    fn new(frame: LaneFrame<'_>, item: &Item) -> Self {
        let draw = &frame.draws[item.draw];
        Self {
            producer: frame.producer(item.draw).into(),
            owner: draw.owner,
            anchor: draw.anchor.into(),
            key: item.key,
            indices: [item.first_element, item.first_element + draw.geometry.element_count()],
        }
    }
}

/// What became of a frame's draws.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Trace {
    /// The number of draws that were committed.
    pub recorded: usize,
    /// The number of draws that joined the call of the draw before them.
    pub merged: usize,
    /// The number of draw calls.
    pub submitted: usize,
    /// The view's draws that were not withheld, in drawing order.
    pub items: Vec<TracedItem>,
}

/// Traces a plan that was merged from `frame`.
pub fn trace(frame: LaneFrame<'_>, plan: &Plan) -> Trace {
    let submitted = plan.runs().len();
    Trace {
        recorded: frame.draws.len(),
        merged: plan.items().len() - submitted,
        submitted,
        items: plan.items().iter().map(|item| TracedItem::new(frame, item)).collect(),
    }
}

/// One vertex, as its producer wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct DumpedVertex {
    /// The position in the world, even if the draw is camera-relative.
    pub position: [f64; 3],
    /// The distance ahead of the camera, in metres. It is negative behind the camera.
    pub depth: f32,
    /// The texture coordinates.
    pub uv: [f32; 2],
    /// The colour and alpha, before the texture, the light and the fog.
    pub color: [f32; 4],
}

impl DumpedVertex {
    /// Dumps a vertex whose position is relative to `origin`.
    fn new(vertex: &Vertex, origin: DVec3, eye: &Eye) -> Self {
        let position = origin + Vec3::from(vertex.position).as_dvec3();
        let depth = (position - eye.position).as_vec3().dot(eye.forward);
        Self { position: position.into(), depth, uv: vertex.uv, color: vertex.color }
    }
}

/// The vertices of one draw.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DumpedDraw {
    /// The name that the draw was begun with.
    pub producer: String,
    /// The draw's vertices, in the order that they were written in.
    pub vertices: Vec<DumpedVertex>,
}

/// The vertices that a plan's draws wrote to the lane, in drawing order. Draws of other geometry are left out.
pub fn depth_dump(frame: LaneFrame<'_>, plan: &Plan, eye: &Eye) -> Vec<DumpedDraw> {
    let mut dumps = Vec::new();
    for item in plan.items() {
        let draw = &frame.draws[item.draw];
        let Geometry::Vertices { range, .. } = &draw.geometry else { continue };
        let origin = if draw.camera_relative { eye.position } else { DVec3::ZERO };
        let vertices = frame.vertices_in(range).iter().map(|vertex| DumpedVertex::new(vertex, origin, eye)).collect();
        dumps.push(DumpedDraw { producer: frame.producer(item.draw).into(), vertices });
    }
    dumps
}
