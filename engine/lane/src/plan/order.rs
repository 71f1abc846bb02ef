//! Sorts one view's draws, and merges neighbours into runs.

use std::ops::Range;

use emberline_proto::AssetHash;
use emberline_proto::v1::material::Surface;
use glam::{DVec3, Vec3};

use super::run::Run;
use crate::draw::{Draw, Geometry, ViewId};

/// Depths are compared in steps of about a millimetre. A power of two keeps the division back to metres exact.
const DEPTH_STEPS_PER_METRE: f64 = 1024.0;

/// What sorting needs to know of a camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eye {
    /// The view whose draws appear.
    pub view: ViewId,
    /// The camera's position in the world.
    pub position: DVec3,
    /// The unit vector that the camera looks along.
    pub forward: Vec3,
}

impl Eye {
    /// How far ahead of the camera `point` is, in metres.
    #[inline]
    fn depth_of(&self, point: DVec3) -> f64 {
        // Each is measured from a plane through the world's origin and rounded there, so that rounding cannot split a
        // tie as the eye moves.
        let steps = |point: DVec3| (point.dot(self.forward.as_dvec3()) * DEPTH_STEPS_PER_METRE).round();
        (steps(point) - steps(self.position)) / DEPTH_STEPS_PER_METRE
    }
}

/// Where a resident texture is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TextureSlot {
    /// The texture array that holds it. Draws of one array share a binding.
    pub array: u32,
    /// Its layer within the array, which each uploaded vertex carries.
    pub layer: u32,
}

/// One draw's place in the drawing order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Item {
    /// The index of the draw among the frame's.
    pub draw: usize,
    /// The draw's sort bias less the depth of its anchor. Items are drawn in ascending order of this.
    pub key: f64,
    /// Where the draw's texture is. In a mixing plan, merging adds the draw's [`crate::mixed`] bits to the layer.
    pub texture: TextureSlot,
    /// Where the draw's elements start, once the plan is merged. See [`Run::elements`].
    pub first_element: u32,
}

impl Item {
    /// The draw call of this item alone, once its plan is merged. `draw` is the item's own, and is not scenery.
    pub fn run(&self, draw: &Draw) -> Run {
        Run::of_draw(draw, self.texture.array, self.first_element..self.first_element + draw.geometry.element_count())
    }
}

/// The next free element of each kind. Each kind lies in a buffer of its own, and so is numbered apart.
#[derive(Default)]
struct ElementCursors {
    /// The next entry of the upload's index buffer.
    lane_index: u32,
    /// The next entry of the retained vertices' index buffer.
    retained_index: u32,
    /// The next quad that the GPU expands.
    expanded_quad: u32,
    /// The next copy of a mesh.
    mesh_copy: u32,
    /// The next copy of a mesh that the GPU places.
    expanded_mesh_copy: u32,
}

impl ElementCursors {
    /// Gives `draw` the next elements of its kind.
    fn allocate(&mut self, draw: &Draw) -> Range<u32> {
        let count = draw.geometry.element_count();
        let cursor = match &draw.geometry {
            Geometry::Vertices { .. } => &mut self.lane_index,
            Geometry::Retained { .. } if draw.surface == Surface::Unspecified => &mut self.retained_index,
            // Scenery is drawn without indices, from where its vertices are.
            Geometry::Retained { range, .. } => return range.start..range.start + count,
            Geometry::Expanded { .. } => &mut self.expanded_quad,
            Geometry::Mesh { .. } => &mut self.mesh_copy,
            Geometry::ExpandedMesh { .. } => &mut self.expanded_mesh_copy,
        };
        let first = *cursor;
        *cursor += count;
        first..*cursor
    }
}

/// One view's drawing order, and its draw calls. Call [`Plan::sort`] and then [`Plan::merge`] for each frame.
#[derive(Debug, Default)]
pub struct Plan {
    /// The view's draws, in drawing order.
    items: Vec<Item>,
    /// The draw calls, in drawing order.
    runs: Vec<Run>,
    /// The number of draws that the latest sort left out because their textures were not resident.
    withheld: usize,
    /// The number of items that the latest merge left out because their records were missing.
    skipped: usize,
    /// Whether additive and alpha draws, lit or not, are merged with each other.
    is_mixing: bool,
}

impl Plan {
    /// A plan for a renderer whose alpha pipeline reads the [`crate::mixed`] bits. Fire and smoke alternate in depth,
    /// and would otherwise take a call each.
    pub fn mixing() -> Self {
        Self { is_mixing: true, ..Self::default() }
    }

    /// Orders the view's draws, far first. Ties keep the order of their commits, so they never flicker.
    ///
    /// A draw is withheld if `find_texture` lacks its texture, or one of its graph's, since a placeholder would flash.
    pub fn sort(&mut self, draws: &[Draw], eye: &Eye, mut find_texture: impl FnMut(AssetHash) -> Option<TextureSlot>) {
        self.items.clear();
        self.withheld = 0;
        for (index, draw) in draws.iter().enumerate() {
            if draw.view != eye.view {
                continue;
            }
            let mut graph_assets = draw.graph.iter().flat_map(|graph| graph.assets());
            let has_graph_assets = graph_assets.all(|asset| find_texture(asset).is_some());
            let Some(texture) = find_texture(draw.texture).filter(|_| has_graph_assets) else {
                self.withheld += 1;
                continue;
            };
            // Adding zero makes −0 into 0, which `total_cmp` would otherwise tell apart.
            let key = f64::from(draw.sort_bias) - eye.depth_of(draw.anchor) + 0.0;
            self.items.push(Item { draw: index, key, texture, first_element: 0 });
        }
        // Breaking ties by index gives the result of a stable sort without its allocation.
        self.items.sort_unstable_by(|left, right| left.key.total_cmp(&right.key).then(left.draw.cmp(&right.draw)));
    }

    /// Joins sorted neighbours into runs. Nothing is reordered, so merging never changes the picture.
    ///
    /// An item whose record is missing from `draws` is skipped and counted.
    pub fn merge(&mut self, draws: &[Draw]) {
        let sorted_count = self.items.len();
        self.items.retain(|item| item.draw < draws.len());
        self.skipped = sorted_count - self.items.len();

        self.runs.clear();
        let mut cursors = ElementCursors::default();
        for item in &mut self.items {
            let draw = &draws[item.draw];
            let elements = cursors.allocate(draw);
            item.first_element = elements.start;
            let mut run = Run::of_draw(draw, item.texture.array, elements);
            if self.is_mixing {
                item.texture.layer |= run.mix();
            }
            match self.runs.last_mut() {
                Some(last) if last.is_continued_by(&run) => last.elements.end = run.elements.end,
                _ => self.runs.push(run),
            }
        }
    }

    /// The view's draws, in drawing order.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// The view's draw calls, in drawing order.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// The number of draws that wait for their textures.
    pub fn withheld(&self) -> usize {
        self.withheld
    }

    /// The number of items whose records were missing.
    pub fn skipped(&self) -> usize {
        self.skipped
    }
}
