//! The nodes of a model's scene, their lights, and the skins that bind meshes to them.

use glam::{DAffine3, Vec3};

use super::transform::LocalPose;

/// A named transform in a model, which may draw a mesh or give light.
#[derive(Debug, Clone)]
pub struct Node {
    /// The node's name in the file, or `node3` if the file's node 3 has none. Names need not be unique.
    pub name: String,
    /// The index of the node's parent, which is always an earlier node.
    pub parent: Option<usize>,
    /// The index in [`Model::meshes`](crate::Model::meshes) of the mesh that the node draws.
    pub mesh: Option<usize>,
    /// The index in [`Model::skins`](crate::Model::skins) of the skin that bends the node's mesh.
    ///
    /// The skin's joints then place the weighted vertices, and this node does not.
    pub skin: Option<usize>,
    /// The light at the node's origin.
    pub light: Option<Light>,
    /// The node's transform and morph weights when no clip changes them.
    pub(crate) rest: LocalPose,
    /// The file's matrix for the node, which may shear. It takes the place of `rest` if no clip moves the node.
    pub(crate) matrix: Option<DAffine3>,
}

impl Node {
    /// The bytes of the node itself, and of all that it holds.
    pub(super) fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.name.len()
    }
}

/// A point light. A spot light is one too, without its cone.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Light {
    /// The light's linear colour times its intensity, in candela.
    pub color: Vec3,
    /// The distance at which the light ends, in metres.
    pub range: Option<f32>,
}

/// The nodes that bend a mesh.
#[derive(Debug, Clone)]
pub struct Skin {
    /// The index in [`Model::nodes`](crate::Model::nodes) of each joint.
    pub joints: Vec<usize>,
    /// For each joint, the transform from the mesh's bind pose into that joint's own space.
    pub(crate) inverse_binds: Vec<DAffine3>,
}

impl Skin {
    /// The bytes of the skin itself, and of all that it holds.
    pub(super) fn memory_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.joints[..]) + size_of_val(&self.inverse_binds[..])
    }
}
