//! A checked model, and the things that it is made of.

pub(crate) mod boxes;
pub(crate) mod clip;
mod material;
pub(crate) mod mesh;
mod node;
pub(crate) mod transform;

use glam::DVec3;

pub use self::clip::Clip;
pub use self::material::{Alpha, ImageUse, Material, Wrap};
pub use self::mesh::{Mesh, Part, Vertex};
pub use self::node::{Light, Node, Skin};

/// The default scene of a glTF file. It never changes, so any number of placements share one.
#[derive(Debug)]
pub struct Model {
    /// The scene's nodes, with parents before their children.
    pub nodes: Vec<Node>,
    /// The meshes that the nodes draw.
    pub meshes: Vec<Mesh>,
    /// The skins that bend a drawn mesh.
    pub skins: Vec<Skin>,
    /// The model's animations, in the file's order.
    pub clips: Vec<Clip>,
    /// The PNG and JPEG files that materials use, not decoded.
    pub images: Vec<Vec<u8>>,
    /// What the file has and the model leaves out, each as a phrase such as "the lines of mesh 2".
    pub omissions: Vec<String>,
    /// The space that the model takes up, which is measured once, when it is loaded.
    pub(crate) extent: Extent,
}

/// The space that a model takes up.
#[derive(Debug, Default)]
pub(crate) struct Extent {
    /// The low and high corners of a box around the model at rest.
    pub(crate) rest_bounds: [DVec3; 2],
    /// The radius of a sphere about the origin that holds every pose.
    pub(crate) radius: f64,
}

impl Model {
    /// Whether the model has a skin or a clip, so that each placement needs a pose of its own.
    pub fn is_animated(&self) -> bool {
        !self.skins.is_empty() || !self.clips.is_empty()
    }

    /// The index of the first node of this name.
    pub fn node(&self, name: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.name == name)
    }

    /// The index of the first clip of this name.
    pub fn clip(&self, name: &str) -> Option<usize> {
        self.clips.iter().position(|clip| clip.name == name)
    }

    /// The low and high corners of a box around the model at rest. Both are the origin if it draws nothing.
    pub fn bounds(&self) -> [DVec3; 2] {
        self.extent.rest_bounds
    }

    /// The radius of a sphere about the origin that holds what the model draws in every pose.
    ///
    /// Clips are sampled, and a margin covers what lies between the samples.
    pub fn radius(&self) -> f64 {
        self.extent.radius
    }

    /// The bytes of memory that the model holds, clips and image files included.
    pub fn heap_bytes(&self) -> usize {
        let node_bytes: usize = self.nodes.iter().map(Node::memory_bytes).sum();
        let mesh_bytes: usize = self.meshes.iter().map(Mesh::memory_bytes).sum();
        let skin_bytes: usize = self.skins.iter().map(Skin::memory_bytes).sum();
        let image_bytes: usize = self.images.iter().map(Vec::len).sum();
        node_bytes + mesh_bytes + skin_bytes + image_bytes + self.clip_bytes()
    }

    /// The share of [`heap_bytes`](Self::heap_bytes) that the model's clips hold.
    pub fn clip_bytes(&self) -> usize {
        self.clips.iter().map(Clip::memory_bytes).sum()
    }
}
