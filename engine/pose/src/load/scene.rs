//! Which of a file's nodes are in its default scene, and the order that they take in the model.

use gltf::json::{self, Index};

use super::checks::look_up;
use crate::error::{Error, invalid};
use crate::limits::{NODES_MAX, check_limit};

/// One node of the default scene.
pub(super) struct SceneNode {
    /// The node's index in the file, which has been checked.
    pub(super) file_index: usize,
    /// The index in the model of the node's parent.
    pub(super) parent: Option<usize>,
}

/// The nodes of the default scene.
pub(super) struct SceneNodes {
    /// The nodes in the model's order, which is depth first.
    pub(super) in_order: Vec<SceneNode>,
    /// For each node of the file, its index in the model if it is in the scene.
    model_indices: Vec<Option<usize>>,
}

impl SceneNodes {
    /// Walks the default scene, and refuses one that is no tree.
    pub(super) fn walk(root: &json::Root) -> Result<Self, Error> {
        if root.scenes.is_empty() {
            return Err(invalid!("the file has no scene, so there is nothing to show"));
        }
        let scene = look_up(&root.scenes, root.scene.unwrap_or(Index::new(0)), "scene")?;
        let mut in_order = Vec::new();
        let mut model_indices = vec![None; root.nodes.len()];

        // The stack holds nodes with their parents. Siblings are pushed in reverse, so that they come off in order.
        let mut stack: Vec<_> = scene.nodes.iter().rev().map(|&index| (index, None)).collect();
        while let Some((index, parent)) = stack.pop() {
            let node = look_up(&root.nodes, index, "node")?;
            let file_index = index.value();
            if model_indices[file_index].is_some() {
                return Err(invalid!("node {index} is in the scene twice: it has two parents, or is in a cycle"));
            }
            let model_index = in_order.len();
            model_indices[file_index] = Some(model_index);
            in_order.push(SceneNode { file_index, parent });
            check_limit("nodes", in_order.len(), NODES_MAX)?;

            for &child in node.children.iter().flatten().rev() {
                stack.push((child, Some(model_index)));
            }
        }
        Ok(Self { in_order, model_indices })
    }

    /// The index in the model of one of the file's nodes, or `None` if that is outside the scene.
    pub(super) fn model_index(&self, index: Index<json::Node>) -> Result<Option<usize>, Error> {
        self.model_indices.get(index.value()).copied().ok_or_else(|| invalid!("node {index} does not exist"))
    }
}
