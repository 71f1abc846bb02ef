//! Reading skins.

use glam::DAffine3;
use gltf::json::{self, Index};

use super::checks::look_up;
use super::document::Document;
use super::node::affine_from_columns;
use super::scene::SceneNodes;
use crate::error::{Error, invalid};
use crate::limits::{JOINTS_MAX, NODES_MAX, SKINS_MAX, check_limit};
use crate::model::{Mesh, Node, Skin};

/// Reads each skin that bends a node's mesh, once, and gives the node its index.
pub(super) fn read_and_attach(
    document: &Document,
    scene: &SceneNodes,
    meshes: &[Mesh],
    nodes: &mut [Node],
) -> Result<Vec<Skin>, Error> {
    let mut skins: Vec<Skin> = Vec::new();
    let mut file_indices = Vec::new();
    for (node, scene_node) in nodes.iter_mut().zip(&scene.in_order) {
        let Some(file_index) = document.root.nodes[scene_node.file_index].skin else { continue };
        // A skin is of no use to a node whose vertices have no joints.
        let Some(mesh) = node.mesh else { continue };
        let Some(last_joint) = meshes[mesh].boxes.joints.last().map(|joint_box| joint_box.joint) else { continue };

        let skin_index = match file_indices.iter().position(|&known| known == file_index) {
            Some(skin_index) => skin_index,
            None => {
                file_indices.push(file_index);
                check_limit("skins", file_indices.len(), SKINS_MAX)?;
                skins.push(read_skin(document, scene, file_index)?);
                skins.len() - 1
            }
        };
        let joint_count = skins[skin_index].joints.len();
        if last_joint >= joint_count {
            let node = scene_node.file_index;
            return Err(invalid!(
                "node {node}: its mesh uses joint {last_joint}, and skin {file_index} has {joint_count}"
            ));
        }
        node.skin = Some(skin_index);
    }
    Ok(skins)
}

fn read_skin(document: &Document, scene: &SceneNodes, index: Index<json::Skin>) -> Result<Skin, Error> {
    let source = look_up(&document.root.skins, index, "skin")?;
    check_limit("joints in one skin", source.joints.len(), JOINTS_MAX)?;
    let mut joints = Vec::new();
    for &joint in &source.joints {
        let Some(node) = scene.model_index(joint)? else {
            return Err(invalid!("node {joint}, a joint of skin {index}, is not in the scene"));
        };
        joints.push(node);
    }

    let inverse_binds = match source.inverse_bind_matrices {
        Some(accessor) => {
            // The format allows more matrices than joints. Reading refuses a count that had to be clamped.
            let count = document.element_count(accessor)?.clamp(joints.len(), NODES_MAX);
            let matrices = document.read_elements(accessor, count)?;
            matrices.into_iter().take(joints.len()).map(affine_from_columns).collect()
        }
        None => vec![DAffine3::IDENTITY; joints.len()],
    };
    Ok(Skin { joints, inverse_binds })
}
