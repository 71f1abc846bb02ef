//! Meshes, as indexed triangle lists of one vertex layout.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::boxes::{Aabb, JointBox, MeshBoxes};
use super::material::Material;
use crate::limits::JOINTS_MAX;

/// The number of joints that can move one vertex.
pub(crate) const JOINTS_PER_VERTEX: usize = 4;
/// The sum of a skinned vertex's weights.
pub(crate) const WEIGHT_TOTAL: u16 = u16::MAX;
/// The index of a position's offset in an entry of [`Part::morphs`].
pub(crate) const POSITION_OFFSET: usize = 0;
/// The index of a normal's offset in an entry of [`Part::morphs`].
pub(crate) const NORMAL_OFFSET: usize = 1;

/// What a node draws.
#[derive(Debug, Clone)]
pub struct Mesh {
    /// The mesh's parts, of which there is at least one.
    pub parts: Vec<Part>,
    /// Boxes around the parts' vertices, from which a pose's bounds are made.
    pub(crate) boxes: MeshBoxes,
}

impl Mesh {
    /// Makes a mesh of some parts, and measures its boxes.
    pub(crate) fn new(parts: Vec<Part>) -> Self {
        Self { boxes: measure_boxes(&parts), parts }
    }

    /// The bytes of the mesh itself, and of all that it holds.
    pub(super) fn memory_bytes(&self) -> usize {
        let part_bytes: usize = self.parts.iter().map(Part::memory_bytes).sum();
        size_of::<Self>() + self.boxes.heap_bytes() + part_bytes
    }
}

/// The triangles of a mesh that have one material.
#[derive(Debug, Clone)]
pub struct Part {
    /// The part's vertices, in its node's space or, if it is skinned, in the skin's bind pose.
    pub vertices: Vec<Vertex>,
    /// Three indices for each triangle, anticlockwise seen from the front. There is at least one triangle.
    pub indices: Vec<u32>,
    /// For each morph target and each vertex, the offsets of its position and of its normal at a weight of 1.
    pub morphs: Vec<Vec<[Vec3; 2]>>,
    /// How the part's surface looks.
    pub material: Material,
}

impl Part {
    fn memory_bytes(&self) -> usize {
        let morph_bytes: usize = self.morphs.iter().map(|target| size_of_val(&target[..])).sum();
        size_of::<Self>() + size_of_val(&self.vertices[..]) + size_of_val(&self.indices[..]) + morph_bytes
    }
}

/// One vertex, laid out for a GPU.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct Vertex {
    /// The vertex's position, in metres.
    pub position: [f32; 3],
    /// The vertex's normal, of unit length.
    pub normal: [f32; 3],
    /// The texture coordinates, from the image's top left.
    pub uv: [f32; 2],
    /// The sRGB-encoded colour and linear alpha. It is white unless the file gives one.
    pub color: [u8; 4],
    /// The indices in [`Skin::joints`](crate::Skin::joints) of the joints that move the vertex.
    pub joints: [u16; 4],
    /// The joints' shares, which sum to 65,535. If all are 0, the vertex follows its node.
    pub weights: [u16; 4],
}

const _: () = assert!(size_of::<Vertex>() == 52);

impl Vertex {
    /// Whether any joint moves the vertex.
    #[inline]
    pub(crate) fn is_skinned(&self) -> bool {
        self.weights != [0; JOINTS_PER_VERTEX]
    }
}

fn measure_boxes(parts: &[Part]) -> MeshBoxes {
    let mut whole = Aabb::EMPTY;
    let mut unskinned = Aabb::EMPTY;
    let mut by_joint = vec![Aabb::EMPTY; JOINTS_MAX];
    for vertex in parts.iter().flat_map(|part| &part.vertices) {
        let position = Vec3::from(vertex.position);
        whole.include(position);
        if !vertex.is_skinned() {
            unskinned.include(position);
        }
        for (joint, weight) in vertex.joints.into_iter().zip(vertex.weights) {
            if weight > 0 {
                by_joint[usize::from(joint)].include(position);
            }
        }
    }

    // These boxes start at zero, which is the offset of a part that lacks the target.
    let target_count = parts.iter().map(|part| part.morphs.len()).max().unwrap_or(0);
    let mut morphs = vec![Aabb::ZERO; target_count];
    for part in parts {
        for (aabb, target) in morphs.iter_mut().zip(&part.morphs) {
            for offsets in target {
                aabb.include(offsets[POSITION_OFFSET]);
            }
        }
    }

    let all_joints = by_joint.into_iter().enumerate().map(|(joint, aabb)| JointBox { joint, aabb });
    let joints = all_joints.filter(|joint_box| joint_box.aabb != Aabb::EMPTY).collect();
    MeshBoxes { whole, unskinned: (unskinned != Aabb::EMPTY).then_some(unskinned), joints, morphs }
}
