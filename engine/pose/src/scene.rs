//! The default scene: its nodes, their lights, and the skins that bind meshes to them.

use glam::{DAffine3, DMat4, DQuat, DVec3, Vec3};
use gltf::json::extensions::scene::khr_lights_punctual::Type;
use gltf::json::{self, Index};

use crate::document::{Document, finite, intern, item, known, name};
use crate::error::invalid;
use crate::limits::within;
use crate::transform::{Local, unit};
use crate::{Error, JOINTS_MAX, MORPH_TARGETS_MAX, NODES_MAX};

/// A named frame in a model, which may draw a mesh or give light.
#[derive(Debug, Clone)]
pub struct Node {
    /// As in the file; `node3` if the file's node 3 has none. Names need not be unique.
    pub name: String,
    /// An earlier node.
    pub parent: Option<usize>,
    /// Among [`Model::meshes`](crate::Model::meshes).
    pub mesh: Option<usize>,
    /// Among [`Model::skins`](crate::Model::skins). Its joints then place the weighted vertices, and this node does not.
    pub skin: Option<usize>,
    /// A light at its origin.
    pub light: Option<Light>,
    pub(crate) rest: Local,
    /// Used in place of `rest` when the file gives a matrix, which may shear, and no clip moves the node.
    pub(crate) matrix: Option<DAffine3>,
}

/// A point light. A spot light is one too, without its cone.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Light {
    /// Linear colour times intensity, in candela.
    pub color: Vec3,
    /// Where it ends, in metres.
    pub range: Option<f32>,
}

/// The nodes that bend a mesh.
#[derive(Debug, Clone)]
pub struct Skin {
    /// Among [`Model::nodes`](crate::Model::nodes).
    pub joints: Vec<usize>,
    pub(crate) inverse_binds: Vec<DAffine3>,
}

/// The nodes of the default scene, depth first.
pub(crate) struct Tree {
    /// For each: its index in the file, and its parent's place in this list.
    pub(crate) order: Vec<(usize, Option<usize>)>,
    /// For each node of the file, its place in `order`.
    places: Vec<Option<usize>>,
}

impl Tree {
    pub(crate) fn walk(root: &json::Root) -> Result<Self, Error> {
        if root.scenes.is_empty() {
            return Err(invalid!("the file has no scene, so there is nothing to show"));
        }
        let scene = item(&root.scenes, root.scene.unwrap_or(Index::new(0)), "scene")?;
        let mut tree = Self { order: Vec::new(), places: vec![None; root.nodes.len()] };
        let mut pending: Vec<_> = scene.nodes.iter().rev().map(|&index| (index, None)).collect();
        while let Some((index, parent)) = pending.pop() {
            let node = item(&root.nodes, index, "node")?;
            let place = tree.order.len();
            if tree.places[index.value()].replace(place).is_some() {
                return Err(invalid!("node {index} is in the scene twice: it has two parents, or is in a cycle"));
            }
            tree.order.push((index.value(), parent));
            within("nodes", tree.order.len(), NODES_MAX)?;
            pending.extend(node.children.iter().flatten().rev().map(|&child| (child, Some(place))));
        }
        Ok(tree)
    }

    /// `None` for a node of the file that is outside the scene.
    pub(crate) fn place(&self, index: Index<json::Node>) -> Result<Option<usize>, Error> {
        self.places.get(index.value()).copied().ok_or_else(|| invalid!("node {index} does not exist"))
    }
}

impl Node {
    /// The file's node `index`, as yet without its mesh and skin.
    pub(crate) fn read(
        root: &json::Root,
        index: usize,
        parent: Option<usize>,
        omissions: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let source = &root.nodes[index];
        let translation = source.translation.unwrap_or_default();
        let rotation = source.rotation.unwrap_or_default().0;
        let scale = source.scale.unwrap_or([1.0; 3]);
        finite(&[&translation[..], &rotation, &scale, &source.matrix.unwrap_or_default()].concat(), "its transform")?;
        let mut rest = Local {
            translation: DVec3::from(translation.map(f64::from)),
            rotation: unit(DQuat::from_array(rotation.map(f64::from))),
            scale: DVec3::from(scale.map(f64::from)),
            weights: [0.0; MORPH_TARGETS_MAX],
            targets: 0,
        };
        let matrix = source.matrix.map(affine).inspect(|matrix| rest.set(matrix));
        let mesh = source.mesh.map(|mesh| item(&root.meshes, mesh, "mesh")).transpose()?;
        let weights = source.weights.as_ref().or_else(|| mesh?.weights.as_ref());
        rest.weights.iter_mut().zip(weights.into_iter().flatten()).for_each(|(slot, weight)| *slot = *weight);
        finite(&rest.weights, "its morph weights")?;
        let (name, light) = (name(source.name.as_deref(), "node", index)?, light(root, source, omissions)?);
        Ok(Self { name, parent, mesh: None, skin: None, light, rest, matrix })
    }
}

fn light(root: &json::Root, node: &json::Node, omissions: &mut Vec<String>) -> Result<Option<Light>, Error> {
    let Some(link) = node.extensions.as_ref().and_then(|all| all.khr_lights_punctual.as_ref()) else {
        return Ok(None);
    };
    let lights = root.extensions.as_ref().and_then(|all| all.khr_lights_punctual.as_ref());
    let light = item(lights.map_or(&[], |list| &list.lights[..]), link.light, "light")?;
    if known(&light.type_, "light's type")? == Type::Directional {
        intern(omissions, "directional lights".into());
        return Ok(None);
    }
    let [red, green, blue] = light.color.map(|channel| channel * light.intensity);
    finite(&[red, green, blue, light.range.unwrap_or(0.0)], "its light")?;
    let color = Vec3::new(red, green, blue).max(Vec3::ZERO);
    Ok(Some(Light { color, range: light.range.filter(|&range| range > 0.0) }))
}

impl Skin {
    pub(crate) fn read(document: &Document, tree: &Tree, index: Index<json::Skin>) -> Result<Self, Error> {
        let source = item(&document.root.skins, index, "skin")?;
        within("joints in one skin", source.joints.len(), JOINTS_MAX)?;
        let place = |&joint| {
            tree.place(joint)?.ok_or_else(|| invalid!("node {joint}, a joint of skin {index}, is not in the scene"))
        };
        let joints: Vec<usize> = source.joints.iter().map(place).collect::<Result<_, _>>()?;
        let inverse_binds = match source.inverse_bind_matrices {
            Some(accessor) => {
                // The format allows more matrices than joints.
                let count = document.count(accessor)?.clamp(joints.len(), NODES_MAX);
                document.elements(accessor, count)?.into_iter().take(joints.len()).map(affine).collect()
            }
            None => vec![DAffine3::IDENTITY; joints.len()],
        };
        Ok(Self { joints, inverse_binds })
    }
}

fn affine(columns: [f32; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(&columns.map(f64::from)))
}
