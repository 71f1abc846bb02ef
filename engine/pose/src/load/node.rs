//! Reading nodes: their names, transforms, morph weights and lights.

use glam::{DAffine3, DMat4, DQuat, DVec3, Vec3};
use gltf::json;
use gltf::json::extensions::scene::khr_lights_punctual::Type;

use super::checks::{check_finite, checked_enum, checked_name, look_up};
use super::omissions::Omissions;
use super::scene::{SceneNode, SceneNodes};
use crate::error::Error;
use crate::limits::MORPH_TARGETS_MAX;
use crate::model::transform::{LocalPose, normalize_or_identity};
use crate::model::{Light, Node};

/// Reads the scene's nodes, as yet without their meshes and skins.
pub(super) fn read_nodes(root: &json::Root, scene: &SceneNodes, omissions: &mut Omissions) -> Result<Vec<Node>, Error> {
    let mut nodes = Vec::new();
    for scene_node in &scene.in_order {
        let locate = |error: Error| error.located_in(format_args!("node {}", scene_node.file_index));
        nodes.push(read_node(root, scene_node, omissions).map_err(locate)?);
    }
    Ok(nodes)
}

fn read_node(root: &json::Root, scene_node: &SceneNode, omissions: &mut Omissions) -> Result<Node, Error> {
    let source = &root.nodes[scene_node.file_index];
    let translation = source.translation.unwrap_or_default();
    let rotation = source.rotation.unwrap_or_default().0;
    let scale = source.scale.unwrap_or([1.0; 3]);
    for numbers in [&translation[..], &rotation, &scale, &source.matrix.unwrap_or_default()] {
        check_finite(numbers, "its transform")?;
    }

    let mut rest = LocalPose {
        translation: DVec3::from(translation.map(f64::from)),
        rotation: normalize_or_identity(DQuat::from_array(rotation.map(f64::from))),
        scale: DVec3::from(scale.map(f64::from)),
        weights: read_rest_weights(root, source)?,
        target_count: 0,
    };
    let matrix = source.matrix.map(affine_from_columns);
    if let Some(matrix) = &matrix {
        // A clip that moves the node starts from the matrix's parts.
        rest.set_from_matrix(matrix);
    }

    let name = checked_name(source.name.as_deref(), "node", scene_node.file_index)?;
    let light = read_light(root, source, omissions)?;
    Ok(Node { name, parent: scene_node.parent, mesh: None, skin: None, light, rest, matrix })
}

/// A node's morph weights at rest: its own, or else its mesh's, or else zeros.
fn read_rest_weights(root: &json::Root, node: &json::Node) -> Result<[f32; MORPH_TARGETS_MAX], Error> {
    let mesh_weights = match node.mesh {
        Some(mesh) => look_up(&root.meshes, mesh, "mesh")?.weights.as_deref(),
        None => None,
    };
    let given = node.weights.as_deref().or(mesh_weights).unwrap_or_default();

    let mut weights = [0.0; MORPH_TARGETS_MAX];
    let count = given.len().min(MORPH_TARGETS_MAX);
    weights[..count].copy_from_slice(&given[..count]);
    check_finite(&weights, "its morph weights")?;
    Ok(weights)
}

fn read_light(root: &json::Root, node: &json::Node, omissions: &mut Omissions) -> Result<Option<Light>, Error> {
    let Some(reference) = node.extensions.as_ref().and_then(|extensions| extensions.khr_lights_punctual.as_ref())
    else {
        return Ok(None);
    };
    let extension = root.extensions.as_ref().and_then(|extensions| extensions.khr_lights_punctual.as_ref());
    let lights = extension.map_or(&[][..], |extension| &extension.lights);
    let source = look_up(lights, reference.light, "light")?;
    if checked_enum(&source.type_, "light's type")? == Type::Directional {
        omissions.add_once("directional lights");
        return Ok(None);
    }

    let [red, green, blue] = source.color.map(|channel| channel * source.intensity);
    check_finite(&[red, green, blue, source.range.unwrap_or(0.0)], "its light")?;
    let color = Vec3::new(red, green, blue).max(Vec3::ZERO);
    Ok(Some(Light { color, range: source.range.filter(|&range| range > 0.0) }))
}

/// The transform of a glTF matrix, which is stored column by column.
pub(super) fn affine_from_columns(columns: [f32; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(&columns.map(f64::from)))
}
