//! Loading a GLB: every index, count and number is checked here, so that nothing later need be.
//!
//! # How it works
//!
//! Only what the default scene uses is read, and it is numbered afresh in the order in which it is met. If the scene
//! is the file's node 2 with its children 0 and 3, those become the model's nodes 0, 1 and 2. An `Index<T>` is always
//! a number in the file, and a `usize` that is kept in the [`Model`] is always one in the model.

mod accessor;
mod checks;
mod clip;
mod document;
mod images;
mod material;
mod mesh;
mod node;
mod omissions;
mod scene;
mod skin;
mod vertices;

use self::document::Document;
use self::mesh::MeshReader;
use self::omissions::Omissions;
use self::scene::SceneNodes;
use crate::error::Error;
use crate::limits::{DRAWN_JOINTS_MAX, DRAWN_PARTS_MAX, DRAWN_TRIANGLES_MAX, DRAWN_VERTICES_MAX, Quota};
use crate::model::{Extent, Mesh, Model, Node};
use crate::posing::measure_extent;

impl Model {
    /// Loads a self-contained GLB, such as [`pack`](crate::pack()) makes. Any bytes are safe to pass.
    pub fn from_glb(file: &[u8]) -> Result<Self, Error> {
        let mut omissions = Omissions::default();
        let document = Document::from_glb(file, &mut omissions)?;
        let scene = SceneNodes::walk(&document.root)?;
        let mut nodes = node::read_nodes(&document.root, &scene, &mut omissions)?;

        let mut mesh_reader = MeshReader::new(&document, &mut omissions);
        let meshes = mesh_reader.read_and_attach(&scene, &mut nodes)?;
        let images = mesh_reader.used_images.read_files(&document)?;
        let skins = skin::read_and_attach(&document, &scene, &meshes, &mut nodes)?;
        check_drawing_limits(&nodes, &meshes)?;
        let clips = clip::read_clips(&document, &scene, &mut nodes)?;

        // Measuring poses the model, and so needs the rest of it first.
        let omissions = omissions.into_phrases();
        let mut model = Self { nodes, meshes, skins, clips, images, omissions, extent: Extent::default() };
        model.extent = measure_extent(&model)?;
        Ok(model)
    }
}

/// Nodes share meshes, so the work of drawing, bounding and picking needs limits apart from those on memory.
fn check_drawing_limits(nodes: &[Node], meshes: &[Mesh]) -> Result<(), Error> {
    let mut parts = Quota::new("parts over all its nodes", DRAWN_PARTS_MAX);
    let mut vertices = Quota::new("vertices over all its nodes", DRAWN_VERTICES_MAX);
    let mut triangles = Quota::new("triangles over all its nodes", DRAWN_TRIANGLES_MAX);
    let mut joints = Quota::new("joints over all its nodes", DRAWN_JOINTS_MAX);
    for mesh_index in nodes.iter().filter_map(|node| node.mesh) {
        let mesh = &meshes[mesh_index];
        parts.charge(mesh.parts.len())?;
        joints.charge(mesh.boxes.joints.len())?;
        for part in &mesh.parts {
            vertices.charge(part.vertices.len())?;
            triangles.charge(part.indices.len() / 3)?;
        }
    }
    Ok(())
}
