//! A checked model, and its loading.

use glam::DVec3;

use crate::document::{Document, intern};
use crate::error::invalid;
use crate::limits::{Quota, within};
use crate::mesh::MeshReader;
use crate::scene::Tree;
use crate::{
    Clip, DRAWN_JOINTS_MAX, DRAWN_PARTS_MAX, DRAWN_TRIANGLES_MAX, DRAWN_VERTICES_MAX, Error, Mesh, Node, Part,
    SKINS_MAX, Skin, bounds, clip, material,
};

/// The default scene of a glTF file. It never changes, so any number of placements share one.
#[derive(Debug)]
pub struct Model {
    /// Parents come before their children.
    pub nodes: Vec<Node>,
    /// Those that nodes draw.
    pub meshes: Vec<Mesh>,
    /// Those that bend a drawn mesh.
    pub skins: Vec<Skin>,
    /// In the file's order.
    pub clips: Vec<Clip>,
    /// The PNG and JPEG files that materials use, not decoded.
    pub images: Vec<Vec<u8>>,
    /// What the file has and the model leaves out, each as a phrase such as "the lines of mesh 2".
    pub omissions: Vec<String>,
    bounds: [DVec3; 2],
    radius: f64,
}

impl Model {
    /// Loads a self-contained GLB, such as [`pack`](crate::pack) makes. Any bytes are safe to pass.
    pub fn from_glb(file: &[u8]) -> Result<Self, Error> {
        let mut omissions = Vec::new();
        let document = Document::from_glb(file, &mut omissions)?;
        let tree = Tree::walk(&document.root)?;
        let read = |&(index, parent): &(usize, Option<usize>)| {
            Node::read(&document.root, index, parent, &mut omissions).map_err(|e| e.at(format_args!("node {index}")))
        };
        let mut nodes = tree.order.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        let mut reader = MeshReader::new(&document, &mut omissions);
        let meshes = attach_meshes(&document, &tree, &mut reader, &mut nodes)?;
        let images = material::read_images(&document, &reader.images)?;
        let skins = attach_skins(&document, &tree, &meshes, &mut nodes)?;
        check_drawn(&nodes, &meshes)?;
        let clips = clip::read_all(&document, &tree, &mut nodes)?;
        let mut model = Self { nodes, meshes, skins, clips, images, omissions, bounds: [DVec3::ZERO; 2], radius: 0.0 };
        (model.bounds, model.radius) = bounds::measure(&model)?;
        Ok(model)
    }

    /// Whether it has a skin or a clip, so that each placement needs a pose of its own.
    pub fn is_animated(&self) -> bool {
        !self.skins.is_empty() || !self.clips.is_empty()
    }

    /// The first node of this name.
    pub fn node(&self, name: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.name == name)
    }

    /// The first clip of this name.
    pub fn clip(&self, name: &str) -> Option<usize> {
        self.clips.iter().position(|clip| clip.name == name)
    }

    /// The low and high corners of a box around it at rest; the origin twice if it draws nothing.
    pub fn bounds(&self) -> [DVec3; 2] {
        self.bounds
    }

    /// The radius of a sphere about the origin that holds what it draws in every pose. Clips are sampled, and a margin
    /// covers what lies between the samples.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// The memory that it holds, clips and image files included.
    pub fn heap_bytes(&self) -> usize {
        let part = |part: &Part| {
            let morphs: usize = part.morphs.iter().map(|morph| size_of_val(&morph[..])).sum();
            size_of::<Part>() + size_of_val(&part.vertices[..]) + size_of_val(&part.indices[..]) + morphs
        };
        let mesh =
            |mesh: &Mesh| size_of::<Mesh>() + mesh.boxes.heap_bytes() + mesh.parts.iter().map(part).sum::<usize>();
        let skin =
            |skin: &Skin| size_of::<Skin>() + size_of_val(&skin.joints[..]) + size_of_val(&skin.inverse_binds[..]);
        self.nodes.iter().map(|node| size_of::<Node>() + node.name.len()).sum::<usize>()
            + self.meshes.iter().map(mesh).sum::<usize>()
            + self.skins.iter().map(skin).sum::<usize>()
            + self.images.iter().map(Vec::len).sum::<usize>()
            + self.clip_bytes()
    }

    /// The share of [`heap_bytes`](Self::heap_bytes) that its clips hold.
    pub fn clip_bytes(&self) -> usize {
        self.clips.iter().map(|clip| size_of::<Clip>() + clip.heap_bytes()).sum()
    }
}

/// Reads each mesh that a node draws, once.
fn attach_meshes(
    document: &Document,
    tree: &Tree,
    reader: &mut MeshReader,
    nodes: &mut [Node],
) -> Result<Vec<Mesh>, Error> {
    let (mut meshes, mut seen, mut places) = (Vec::new(), Vec::new(), Vec::new());
    for (node, &(index, _)) in nodes.iter_mut().zip(&tree.order) {
        let Some(source) = document.root.nodes[index].mesh else { continue };
        let slot = intern(&mut seen, source);
        if slot == places.len() {
            let mesh = reader.mesh(source)?;
            places.push(mesh.is_some().then_some(meshes.len()));
            meshes.extend(mesh);
        }
        node.mesh = places[slot];
        node.rest.targets = node.mesh.map_or(0, |mesh| meshes[mesh].boxes.morphs.len());
    }
    Ok(meshes)
}

/// Reads each skin that bends a node's mesh, once.
fn attach_skins(document: &Document, tree: &Tree, meshes: &[Mesh], nodes: &mut [Node]) -> Result<Vec<Skin>, Error> {
    let (mut skins, mut seen) = (Vec::new(), Vec::new());
    for (node, &(index, _)) in nodes.iter_mut().zip(&tree.order) {
        let last_joint = node.mesh.and_then(|mesh| meshes[mesh].boxes.joints.last());
        let (Some(source), Some(&(last_joint, _))) = (document.root.nodes[index].skin, last_joint) else { continue };
        let slot = intern(&mut seen, source);
        within("skins", seen.len(), SKINS_MAX)?;
        if slot == skins.len() {
            skins.push(Skin::read(document, tree, source)?);
        }
        let joints = skins[slot].joints.len();
        if last_joint >= joints {
            return Err(invalid!("node {index}: its mesh uses joint {last_joint}, and skin {source} has {joints}"));
        }
        node.skin = Some(slot);
    }
    Ok(skins)
}

/// Nodes share meshes, so the work of drawing, bounding and picking needs limits apart from those on memory.
fn check_drawn(nodes: &[Node], meshes: &[Mesh]) -> Result<(), Error> {
    let mut parts = Quota::new("parts over all its nodes", DRAWN_PARTS_MAX);
    let mut vertices = Quota::new("vertices over all its nodes", DRAWN_VERTICES_MAX);
    let mut triangles = Quota::new("triangles over all its nodes", DRAWN_TRIANGLES_MAX);
    let mut joints = Quota::new("joints over all its nodes", DRAWN_JOINTS_MAX);
    for mesh in nodes.iter().filter_map(|node| Some(&meshes[node.mesh?])) {
        parts.charge(mesh.parts.len())?;
        joints.charge(mesh.boxes.joints.len())?;
        for part in &mesh.parts {
            vertices.charge(part.vertices.len())?;
            triangles.charge(part.indices.len() / 3)?;
        }
    }
    Ok(())
}
