//! Writes a model's skeleton and clips. The joints are the file's first nodes, so a joint's index is its node's.

use glam::{DMat4, DQuat, DVec3};
use serde_json::json;

use super::document::Document;
use crate::model::{Clip, Model};

/// The index of the node of the skeleton's root.
pub(super) const ROOT_JOINT_NODE: usize = 0;

/// Adds a node for each joint, and returns the index of their skin. The document must have no nodes yet.
pub(super) fn add_skin(document: &mut Document, model: &Model) -> usize {
    let indices: Vec<u8> = (0..model.joints.len() as u8).collect();
    for (&index, joint) in indices.iter().zip(model.joints) {
        let mut node = json!({ "name": joint.name, "translation": model.offset_from_parent(joint).to_array() });
        let is_child = |other: &u8| model.joints[usize::from(*other)].parent == Some(index);
        let children: Vec<u8> = indices.iter().copied().filter(is_child).collect();
        if !children.is_empty() {
            node["children"] = children.into();
        }
        document.push("nodes", node);
    }
    // No joint is rotated at rest, so the inverse of its transform only moves back.
    let inverse_binds = model.joints.iter().map(|joint| DMat4::from_translation(-joint.position).to_cols_array());
    let inverse_binds = document.add_floats(inverse_binds);
    document.push("skins", json!({ "joints": indices, "inverseBindMatrices": inverse_binds }))
}

/// Adds a clip, with a channel for each translation and rotation that ever leaves rest.
pub(super) fn add_clip(document: &mut Document, model: &Model, clip: &Clip) {
    let last_key = clip.keys.len() - 1;
    let times = document.add_floats((0..=last_key).map(|key| [clip.seconds * key as f64 / last_key as f64]));
    let mut samplers = Vec::new();
    let mut channels = Vec::new();
    let mut add_channel = |node: usize, path: &str, values: usize| {
        channels.push(json!({ "sampler": samplers.len(), "target": { "node": node, "path": path } }));
        samplers.push(json!({ "input": times, "output": values }));
    };
    for (index, joint) in model.joints.iter().enumerate() {
        let poses = || clip.keys.iter().map(|key| key[index]);
        if poses().any(|pose| pose.shift != DVec3::ZERO) {
            let at_rest = model.offset_from_parent(joint);
            let translations = document.add_floats(poses().map(|pose| (at_rest + pose.shift).to_array()));
            add_channel(index, "translation", translations);
        }
        if poses().any(|pose| pose.rotation != DQuat::IDENTITY) {
            let rotations = document.add_floats(poses().map(|pose| pose.rotation.to_array()));
            add_channel(index, "rotation", rotations);
        }
    }
    document.push("animations", json!({ "name": clip.name, "samplers": samplers, "channels": channels }));
}
