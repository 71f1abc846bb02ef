//! One frame's lists of the parts of models that are drawn, and of the instances of them.

use std::collections::HashMap;
use std::ops::Range;

use emberline_lane::{Blend, Fog, Lane, ViewId, ladder};
use emberline_pose::{Part, Vertex};
use emberline_proto::AssetHash;
use glam::{DVec3, Vec3};

use super::instance::PartInstance;
use crate::assets::shared_model::{MeshBuffers, SharedModel};

/// The most morphed vertices in one frame. Past this, parts are drawn unmorphed.
const MORPHED_VERTICES_MAX: usize = 1 << 20;

/// What the render pass binds to draw a part.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PartGeometry {
    pub(crate) model: AssetHash,
    /// Where its vertices and its indices start among the model's, in bytes.
    pub(crate) offsets: MeshBuffers<u64>,
    pub(crate) index_count: u32,
    /// Where its vertices start among the frame's morphed ones instead, in bytes, if it is morphed.
    pub(crate) morphed_offset: Option<u64>,
    texture: AssetHash,
}

/// One piece of one model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct PieceKey {
    model: AssetHash,
    piece: usize,
}

#[derive(Clone, Copy, Debug)]
struct OpaqueInstance {
    /// The number of its part.
    part: u32,
    tint: Vec3,
    instance: PartInstance,
}

#[derive(Debug, Default)]
pub(crate) struct Parts {
    /// The geometry of each part, by the part's number.
    pub(crate) geometry: Vec<PartGeometry>,
    /// The instances of all the parts. Each draw names a range of them.
    pub(crate) instances: Vec<PartInstance>,
    /// The vertices of the morphed parts. Morphs are applied on the CPU, since WebGL2 has no storage buffers.
    pub(crate) morphed_vertices: Vec<Vertex>,
    /// The number of each part that is not morphed.
    unmorphed_numbers: HashMap<PieceKey, u32>,
    /// The opaque instances wait here to be drawn part by part, since their order does not matter.
    opaque: Vec<OpaqueInstance>,
}

impl Parts {
    pub(super) fn clear(&mut self) {
        self.geometry.clear();
        self.instances.clear();
        self.morphed_vertices.clear();
        self.unmorphed_numbers.clear();
    }

    /// The number of the part that is a piece with these morph weights. Unmorphed, it is the same for every placement.
    pub(super) fn number(&mut self, model: &SharedModel, piece: usize, weights: &[f32]) -> u32 {
        let part = model.part(piece);
        let next_number = self.geometry.len() as u32;
        let has_morph = part.morphs.iter().zip(weights).any(|(_, &weight)| weight != 0.0);
        let mut morphed_offset = None;
        // Each morphed placement has vertices of its own, so it is a part of its own.
        if has_morph && self.morphed_vertices.len() + part.vertices.len() <= MORPHED_VERTICES_MAX {
            morphed_offset = Some(self.morph(part, weights));
        } else {
            let number = *self.unmorphed_numbers.entry(PieceKey { model: model.hash, piece }).or_insert(next_number);
            if number != next_number {
                return number;
            }
        }
        self.geometry.push(PartGeometry {
            model: model.hash,
            offsets: model.pieces[piece].offsets,
            index_count: part.indices.len() as u32,
            morphed_offset,
            texture: model.pieces[piece].texture,
        });
        next_number
    }

    /// Adds a morphed copy of a part's vertices, and returns where they start, in bytes.
    fn morph(&mut self, part: &Part, weights: &[f32]) -> u64 {
        let first = self.morphed_vertices.len();
        self.morphed_vertices.extend_from_slice(&part.vertices);
        for (target, &weight) in part.morphs.iter().zip(weights) {
            if weight == 0.0 {
                continue;
            }
            for (vertex, [position_change, normal_change]) in self.morphed_vertices[first..].iter_mut().zip(target) {
                vertex.position = (Vec3::from(vertex.position) + position_change * weight).into();
                vertex.normal = (Vec3::from(vertex.normal) + normal_change * weight).into();
            }
        }
        (first * size_of::<Vertex>()) as u64
    }

    /// Adds instances, and returns the range of them for a draw to name.
    pub(super) fn add_instances(&mut self, instances: impl IntoIterator<Item = PartInstance>) -> Range<u32> {
        let first = self.instances.len() as u32;
        self.instances.extend(instances);
        first..self.instances.len() as u32
    }

    /// Adds an instance for [`Self::commit_opaque`] to draw.
    pub(super) fn add_opaque(&mut self, part: u32, tint: Vec3, instance: PartInstance) {
        self.opaque.push(OpaqueInstance { part, tint, instance });
    }

    /// Commits one draw for each opaque part, however many placements have it.
    pub(super) fn commit_opaque(&mut self, lane: &mut Lane, eye: DVec3) {
        let mut opaque = std::mem::take(&mut self.opaque);
        // The sort is stable, so a still scene gives the same instances in each frame, and uploads none.
        opaque.sort_by_key(|waiting| (waiting.part, waiting.tint.to_array().map(f32::to_bits)));
        for of_one_part in opaque.chunk_by(|waiting, next| waiting.part == next.part && waiting.tint == next.tint) {
            let part = of_one_part[0].part;
            let instances = self.add_instances(of_one_part.iter().map(|waiting| waiting.instance));
            lane.begin("models", ViewId::default(), self.geometry[part as usize].texture)
                .blend(Blend::Opaque)
                .fog(Fog::Scene)
                .tint(of_one_part[0].tint)
                .anchor(eye)
                .sort_bias(ladder::MODELS)
                .mesh(part, instances);
        }
        // The list is kept for its memory.
        opaque.clear();
        self.opaque = opaque;
    }
}
