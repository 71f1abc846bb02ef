//! Writes a model as a binary glTF file.

mod document;
mod mesh;
mod skin;

use serde_json::json;

use self::document::Document;
use crate::model::Model;

/// Returns the file of a model, whose mesh is in a node of this name.
pub(crate) fn encode(model: &Model, name: &str) -> Vec<u8> {
    let mut document = Document::new();
    let is_skinned = !model.joints.is_empty();
    let mesh = mesh::add_mesh(&mut document, &model.parts, is_skinned);
    let mut mesh_node = json!({ "name": name, "mesh": mesh });
    let mut root_nodes = Vec::new();
    if is_skinned {
        mesh_node["skin"] = skin::add_skin(&mut document, model).into();
        root_nodes.push(skin::ROOT_JOINT_NODE);
    }
    root_nodes.push(document.push("nodes", mesh_node));
    document.push("scenes", json!({ "nodes": root_nodes }));
    for clip in &model.clips {
        skin::add_clip(&mut document, model, clip);
    }
    document.into_glb()
}
