//! A decoded model, laid out for drawing.
//!
//! # How it works
//! glTF nests parts within meshes, and any number of nodes may name one mesh. Here the parts that have triangles form
//! one list of *pieces*. Their vertices lie end to end in one buffer, and their indices in another. Each node that has
//! a mesh is a *drawable*, which names a range of the pieces.
//!
//! ```text
//! mesh 0: body, glass     pieces     0: body   1: glass   2: wheel
//! mesh 1: wheel           drawables  chassis: 0..2   left wheel: 2..3   right wheel: 2..3
//! ```

use std::ops::Range;

use emberline_pose::{Model, Part, Pose};
use emberline_proto::AssetHash;
use glam::{DAffine3, DVec3};

/// A model counts as at least this large, so that an empty one is not divided by zero.
const RADIUS_MIN: f64 = 1e-9;

/// One value for a mesh's vertices and one for its indices, which WebGL2 will not have in one buffer.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MeshBuffers<T> {
    pub(crate) vertices: T,
    pub(crate) indices: T,
}

/// One part of one of a model's meshes.
#[derive(Debug)]
pub(crate) struct Piece {
    /// The index of its mesh in the model.
    mesh: usize,
    /// The index of its part in that mesh.
    part: usize,
    /// Where its vertices and its indices start among the model's, in bytes.
    pub(crate) offsets: MeshBuffers<u64>,
    /// The name of the picture that it is drawn with.
    pub(crate) texture: AssetHash,
}

/// A node that has a mesh.
#[derive(Debug)]
pub(crate) struct Drawable {
    /// The index of the node in the model.
    pub(crate) node: usize,
    /// The pieces of its mesh.
    pub(crate) pieces: Range<usize>,
    /// Where its skin's joints start among those of all the model's skins, if it has a skin.
    pub(crate) first_joint: Option<u32>,
}

/// A model, as all its placements share it.
#[derive(Debug)]
pub(crate) struct SharedModel {
    pub(crate) hash: AssetHash,
    /// The model as its file has it, but for its images.
    pub(crate) gltf: Model,
    /// The pose with no clip playing.
    pub(crate) rest_pose: Pose,
    pub(crate) pieces: Vec<Piece>,
    pub(crate) drawables: Vec<Drawable>,
    /// The number of joints in all its skins.
    pub(crate) joint_count: u32,
    /// The size of all its vertices, and that of all its indices.
    pub(crate) buffer_bytes: MeshBuffers<u64>,
}

impl SharedModel {
    /// `texture_of` names the picture for the index of a material's image, or for a material that has none.
    pub(super) fn new(hash: AssetHash, model: Model, texture_of: impl Fn(Option<usize>) -> AssetHash) -> Self {
        let mut pieces = Vec::new();
        let mut pieces_by_mesh = Vec::new();
        let mut buffer_bytes = MeshBuffers::<u64>::default();
        for (mesh_index, mesh) in model.meshes.iter().enumerate() {
            let first_piece = pieces.len();
            for (part_index, part) in mesh.parts.iter().enumerate() {
                if part.indices.is_empty() {
                    continue;
                }
                let texture = texture_of(part.material.image);
                pieces.push(Piece { mesh: mesh_index, part: part_index, offsets: buffer_bytes, texture });
                let bytes = bytes_of(part);
                buffer_bytes.vertices += bytes.vertices.len() as u64;
                buffer_bytes.indices += bytes.indices.len() as u64;
            }
            pieces_by_mesh.push(first_piece..pieces.len());
        }

        let drawables = model.nodes.iter().enumerate().filter_map(|(node_index, node)| {
            let pieces = pieces_by_mesh[node.mesh?].clone();
            let first_joint = node.skin.map(|skin| joints_before(&model, skin));
            Some(Drawable { node: node_index, pieces, first_joint })
        });
        let drawables = drawables.collect();
        let joint_count = joints_before(&model, model.skins.len());
        let mut rest_pose = Pose::default();
        model.pose(None, &mut rest_pose);
        Self { hash, gltf: model, rest_pose, pieces, drawables, joint_count, buffer_bytes }
    }

    /// The part of the model that a piece stands for.
    pub(crate) fn part(&self, piece_index: usize) -> &Part {
        let piece = &self.pieces[piece_index];
        &self.gltf.meshes[piece.mesh].parts[piece.part]
    }

    /// A piece's vertices and indices, as they are uploaded.
    pub(crate) fn piece_bytes(&self, piece_index: usize) -> MeshBuffers<&[u8]> {
        bytes_of(self.part(piece_index))
    }

    /// The transform that gives the model a radius of 1, as a particle has it.
    pub(crate) fn to_unit_radius(&self) -> DAffine3 {
        DAffine3::from_scale(DVec3::splat(self.gltf.radius().max(RADIUS_MIN).recip()))
    }

    /// The transform from a drawable's space to that of a particle, which has the model in its rest pose.
    pub(crate) fn particle_node_transform(&self, drawable: &Drawable) -> DAffine3 {
        // Joints place a skinned mesh, and its own node does not.
        match drawable.first_joint {
            Some(_) => self.to_unit_radius(),
            None => self.to_unit_radius() * self.rest_pose.world[drawable.node],
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.gltf.heap_bytes()
            + size_of_val(&*self.pieces)
            + size_of_val(&*self.drawables)
            + size_of_val(&*self.rest_pose.world)
    }
}

fn bytes_of(part: &Part) -> MeshBuffers<&[u8]> {
    MeshBuffers { vertices: bytemuck::cast_slice(&part.vertices), indices: bytemuck::cast_slice(&part.indices) }
}

/// The number of joints in the skins before this one.
fn joints_before(model: &Model, skin_index: usize) -> u32 {
    model.skins[..skin_index].iter().map(|skin| skin.joints.len() as u32).sum()
}
