//! Retained geometry in the viewer: ribbons, beams, decals, batches and scenery.
//!
//! What changes is rebuilt into the lane in each frame. Scenery, and on the GPU path whatever is still, stays in a
//! vertex buffer instead, and costs no upload however the camera moves.

mod faces;
mod retention;
mod strips;

use emberline_codec::{Listed, Source};
use emberline_lane::{Lane, Order, Topology, Vertex};
use emberline_proto::v1::{material::Surface, vertices::Form};
use glam::{DVec3, Vec2, Vec4};

#[cfg(feature = "gpu")]
pub(crate) use self::retention::RetainedVertex;
pub(crate) use self::retention::{Cell, Retention};
use crate::viewpoint::{Viewpoint, order_of};

/// A vertex, still in the world.
#[derive(Clone, Copy, Debug)]
struct Corner {
    position: DVec3,
    uv: Vec2,
    color: Vec4,
}

#[derive(Debug)]
pub(crate) struct Geometry {
    pub(crate) retention: Retention,
    /// Whether still effects are retained too.
    retains_effects: bool,
    corners: Vec<Corner>,
    edges: Vec<strips::Edge>,
}

/// Whether a source would give the same vertices from any camera, at any time until its next block.
fn is_still(source: &Source, form: Form, view: &Viewpoint) -> bool {
    let ages = source.rows().is_some_and(|rows| rows.uniforms()[1].life().is_some());
    let moving = source.is_moving() && view.moment.ticks < 1.0;
    matches!(form, Form::Unspecified | Form::Quads | Form::Projected)
        && !ages
        && !moving
        && !view.displaces(source)
        && order_of(source) == Order::Birth
}

impl Geometry {
    pub(crate) fn new(retention: Retention, retains_effects: bool) -> Self {
        Self { retention, retains_effects, corners: Vec::new(), edges: Vec::new() }
    }

    /// `layer` is that of the source's texture, which must be resident for its vertices to be retained.
    pub(crate) fn commit(&mut self, lane: &mut Lane, listed: &mut Listed, layer: Option<u32>, view: &Viewpoint) {
        let (rewritten, source) = (listed.take_rewritten(), listed.source());
        let (look, id) = (source.look(), source.header().id);
        let Some(vertices) = look.vertices.filter(|vertices| !matches!(vertices.form(), Form::Heights | Form::Carrier))
        else {
            return;
        };
        let topology = if matches!(vertices.form(), Form::Unspecified | Form::Projected) {
            Topology::Tris
        } else {
            Topology::Quads
        };
        let surface = if topology == Topology::Tris { look.material().surface() } else { Surface::Unspecified };
        let scenery = surface != Surface::Unspecified;
        let retain = layer.filter(|_| scenery || (self.retains_effects && is_still(source, vertices.form(), view)));
        let mut range = retain.filter(|_| !rewritten).and_then(|_| self.retention.keep(id));
        if range.is_none() {
            self.corners.clear();
            match vertices.form() {
                Form::Ribbon => strips::ribbon(source, &vertices, view, &mut self.edges, &mut self.corners),
                Form::Beam => strips::beam(source, &vertices, view, &mut self.edges, &mut self.corners),
                Form::Projected => faces::projected(source, &vertices, view, &mut self.corners),
                _ => faces::plain(source, &vertices, view, &mut self.corners),
            }
            range = retain.and_then(|layer| self.retention.store(id, &self.corners, layer));
        }
        let mut draw = view.begin_draw(lane, source, look.texture(), view.placement(source).anchor);
        if let Some(range) = range {
            return draw.surface(surface).retained(topology, range);
        }
        // The same arithmetic as the shader's for retained vertices, so that a decal and its ground round alike.
        let eye = Cell::of(view.camera.position);
        let vertex = |corner: &Corner| Vertex {
            position: Cell::of(corner.position).from(eye).into(),
            uv: corner.uv.into(),
            color: corner.color.into(),
        };
        draw.extend(self.corners.iter().map(vertex));
        draw.order(order_of(source)).close(topology);
    }
}

/// The position in the first three values of a row, in steps.
fn steps(row: &[i64]) -> DVec3 {
    DVec3::new(row[0] as f64, row[1] as f64, row[2] as f64)
}

/// The colour and the size of a source that ages as a whole, and its age in seconds. `None` once its life is over.
fn aged(source: &Source, view: &Viewpoint) -> Option<(Vec4, f64, f64)> {
    let age = source.age_subticks(view.moment.ticks);
    let fraction = source.rows()?.uniforms()[1].life().map_or(0.0, |life| age / life);
    let (color, size) = source.look().over_life(fraction as f32);
    (fraction < 1.0).then(|| (color * view.tint(source), size.into(), view.seconds(age)))
}
