//! Reads a planned frame for people who look for a missing effect. Nothing here runs unless it is asked for.

use glam::{DVec3, Vec3};
use serde::Serialize;

use crate::{Eye, Geometry, LaneFrame, Plan};

/// One draw, in drawing order.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TracedItem {
    /// The name that it was begun with.
    pub producer: String,
    /// The game's id for what it belongs to.
    pub owner: Option<u64>,
    /// The point that it sorts by.
    pub anchor: [f64; 3],
    /// Its sort key.
    pub key: f64,
    /// Its first index and the one after its last; for particles on the GPU path, quads.
    pub indices: [u32; 2],
}

/// What became of a frame's draws.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Trace {
    /// Draws that were committed.
    pub recorded: usize,
    /// Draws that joined their neighbour's call.
    pub merged: usize,
    /// Calls.
    pub submitted: usize,
    /// The draws that were not withheld.
    pub items: Vec<TracedItem>,
}

/// Traces a plan that was merged from `frame`.
pub fn trace(frame: LaneFrame<'_>, plan: &Plan) -> Trace {
    let items = plan.items().iter().map(|item| {
        let draw = &frame.draws[item.draw];
        TracedItem {
            producer: frame.producer(item.draw).into(),
            owner: draw.owner,
            anchor: draw.anchor.into(),
            key: item.key,
            indices: [item.first_element, item.first_element + draw.geometry.elements()],
        }
    });
    let submitted = plan.runs().len();
    Trace { recorded: frame.draws.len(), merged: plan.items().len() - submitted, submitted, items: items.collect() }
}

/// A vertex as it was written.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct DumpedVertex {
    /// In the world, even if the draw is camera-relative.
    pub position: [f64; 3],
    /// Along the view; positive is ahead.
    pub depth: f32,
    /// In its texture.
    pub uv: [f32; 2],
    /// Before the texture, light and fog.
    pub color: [f32; 4],
}

/// One draw's vertices.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DumpedDraw {
    /// The name that it was begun with.
    pub producer: String,
    /// In the order written.
    pub vertices: Vec<DumpedVertex>,
}

/// The vertices that a plan's draws wrote to the lane, in drawing order.
pub fn depth_dump(frame: LaneFrame<'_>, plan: &Plan, eye: &Eye) -> Vec<DumpedDraw> {
    let dumps = plan.items().iter().filter_map(|item| {
        let draw = &frame.draws[item.draw];
        let Geometry::Vertices { range, .. } = &draw.geometry else { return None };
        let base = if draw.camera_relative { eye.position } else { DVec3::ZERO };
        let vertices = frame.vertices[range.start as usize..range.end as usize].iter().map(|vertex| {
            let position = base + Vec3::from(vertex.position).as_dvec3();
            let depth = (position - eye.position).as_vec3().dot(eye.forward);
            DumpedVertex { position: position.into(), depth, uv: vertex.uv, color: vertex.color }
        });
        Some(DumpedDraw { producer: frame.producer(item.draw).into(), vertices: vertices.collect() })
    });
    dumps.collect()
}
