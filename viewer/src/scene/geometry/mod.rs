//! The producer for sources of rows: ribbons, beams, decals, batches and scenery.
//!
//! # How it works
//! Each form has a function that makes `Corner`s of a source's rows. What changes is rebuilt so in each frame, and
//! written to the lane. Scenery, and on the GPU path whatever is still, stays in a vertex buffer instead, and costs no
//! upload however the camera moves. A decal has no corners in its rows, so `decals` cuts them from the ground first.

mod beam;
mod decals;
mod faces;
pub(crate) mod retained;
mod ribbon;
mod rows;
mod strip;

use emberline_codec::{Listed, Replica, Source};
use emberline_lane::{GraphInputs, Lane, Order, Topology};
use emberline_proto::v1::{Vertices, material::Surface, vertices::Form};

use self::decals::Decals;
pub(crate) use self::retained::RetainedVertices;
pub(super) use self::rows::Aging;
use self::rows::Corner;
use self::strip::Edge;
use super::cell::CellPosition;
use super::particles::random_of;
use super::sources::{has_finite_life, is_data_only};
use super::viewpoint::{Viewpoint, order_of};

#[derive(Debug)]
pub(crate) struct GeometryProducer {
    pub(crate) retained: RetainedVertices,
    /// Whether still effects are retained, as scenery always is.
    retains_effects: bool,
    decals: Decals,
    /// The corners of the source in hand. The list is kept for its memory.
    corners: Vec<Corner>,
    /// The edges of the strip in hand. The list is kept for its memory.
    edges: Vec<Edge>,
}

impl GeometryProducer {
    pub(crate) fn new(retained: RetainedVertices, retains_effects: bool) -> Self {
        Self { retained, retains_effects, decals: Decals::default(), corners: Vec::new(), edges: Vec::new() }
    }

    /// Lays a replica's decals on its ground. This must come before a frame's commits.
    pub(super) fn lay_decals(&mut self, lane: &mut Lane, replica: &mut Replica, view: &Viewpoint) {
        self.decals.update(lane, replica, view, &mut self.retained);
    }

    /// Commits a source's draw. `layer` is that of its texture, which must be resident for its vertices to be retained.
    pub(super) fn commit(&mut self, lane: &mut Lane, listed: &mut Listed, layer: Option<u32>, view: &Viewpoint) {
        let is_rewritten = listed.take_rewritten();
        let source = listed.source();
        let look = source.look();
        let Some(format) = look.vertices else { return };
        if is_data_only(source) {
            return;
        }
        let is_triangles = matches!(format.form(), Form::Unspecified | Form::Projected | Form::Decal);
        let topology = if is_triangles { Topology::Tris } else { Topology::Quads };
        // Scenery is drawn without indices, so only triangles can be scenery.
        let surface = if is_triangles { look.material().surface() } else { Surface::Unspecified };

        let id = source.header().id;
        let retained_layer = layer.filter(|_| {
            surface != Surface::Unspecified || (self.retains_effects && is_still(source, format.form(), view))
        });
        // A source that has had a block is built again. One that finds no room falls back to the lane.
        let mut retained_range = None;
        if retained_layer.is_some() && !is_rewritten {
            retained_range = self.retained.keep(id);
        }
        if retained_range.is_none() {
            self.build_corners(source, &format, view);
            if let Some(layer) = retained_layer {
                retained_range = self.retained.store(id, &self.corners, layer);
            }
        }

        let mut draw = view.begin_draw(lane, source, look.texture(), view.placement(source).anchor);
        if let Some(range) = retained_range {
            draw.surface(surface).retained(topology, range);
            return;
        }
        // This is the same arithmetic as the shader's for retained vertices, so that a decal and its ground round alike.
        let eye = CellPosition::of(view.camera.position);
        let to_vertex = |corner: &Corner| corner.vertex_at(CellPosition::of(corner.position).relative_to(eye));
        if look.graph().is_some() {
            let random = random_of(id.0 as u32);
            for corner in &self.corners {
                draw.push(&[to_vertex(corner)]);
                draw.describe(|| GraphInputs {
                    age: corner.age.seconds,
                    life: corner.age.life,
                    random,
                    ..GraphInputs::default()
                });
            }
        } else {
            draw.extend(self.corners.iter().map(to_vertex));
        }
        draw.order(order_of(source)).close(topology);
    }

    fn build_corners(&mut self, source: &Source, format: &Vertices, view: &Viewpoint) {
        self.corners.clear();
        match format.form() {
            Form::Ribbon => ribbon::build(source, format, view, &mut self.edges, &mut self.corners),
            Form::Beam => beam::build(source, format, view, &mut self.edges, &mut self.corners),
            Form::Projected => faces::build_projected(source, format, view, &mut self.corners),
            Form::Decal => {
                if let Some(laid) = self.decals.get(source.header().id) {
                    faces::build_decal(source, laid, view, &mut self.corners);
                }
            }
            _ => faces::build_plain(source, format, view, &mut self.corners),
        }
    }
}

/// Whether a source would give the same vertices from any camera, at any time until its next block.
fn is_still(source: &Source, form: Form, view: &Viewpoint) -> bool {
    let is_moving = source.is_moving() && view.moment.ticks < 1.0;
    matches!(form, Form::Unspecified | Form::Quads | Form::Projected | Form::Decal)
        && source.look().graph().is_none()
        && !has_finite_life(source)
        && !source.has_changing_tint(view.moment.rate)
        && !is_moving
        && !view.displaces(source)
        && order_of(source) == Order::Birth
}
