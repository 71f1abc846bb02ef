//! Reading meshes: each glTF primitive of triangles becomes a part.

use std::collections::BTreeMap;

use glam::Vec3;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::{self, Index};

use super::checks::{checked_enum, checked_index, look_up};
use super::document::Document;
use super::images::UsedImages;
use super::material::{MappedMaterial, read_material};
use super::omissions::Omissions;
use super::scene::SceneNodes;
use super::vertices::{attribute, read_normals, read_vertices, shade_flat};
use crate::error::{Error, invalid};
use crate::limits::{MORPH_OFFSETS_MAX, MORPH_TARGETS_MAX, PARTS_MAX, Quota, TRIANGLES_MAX, VERTICES_MAX, check_limit};
use crate::model::mesh::{NORMAL_OFFSET, POSITION_OFFSET};
use crate::model::{Mesh, Node, Part};

/// Reads a model's meshes under the limits that they share.
pub(super) struct MeshReader<'a> {
    document: &'a Document<'a>,
    omissions: &'a mut Omissions,
    /// The images of the meshes that have been read.
    pub(super) used_images: UsedImages,
    part_quota: Quota,
    vertex_quota: Quota,
    triangle_quota: Quota,
    morph_offset_quota: Quota,
}

impl<'a> MeshReader<'a> {
    /// Makes a reader that has used none of its quotas.
    pub(super) fn new(document: &'a Document<'a>, omissions: &'a mut Omissions) -> Self {
        Self {
            document,
            omissions,
            used_images: UsedImages::default(),
            part_quota: Quota::new("parts", PARTS_MAX),
            vertex_quota: Quota::new("vertices", VERTICES_MAX),
            triangle_quota: Quota::new("triangles", TRIANGLES_MAX),
            morph_offset_quota: Quota::new("morph offsets", MORPH_OFFSETS_MAX),
        }
    }

    /// Reads each mesh that a node draws, once, and gives the node its index.
    pub(super) fn read_and_attach(&mut self, scene: &SceneNodes, nodes: &mut [Node]) -> Result<Vec<Mesh>, Error> {
        let mut meshes: Vec<Mesh> = Vec::new();
        // This maps a mesh's index in the file to its index in the model, or to `None` if it has no triangle.
        let mut model_indices = BTreeMap::new();
        for (node, scene_node) in nodes.iter_mut().zip(&scene.in_order) {
            let Some(file_index) = self.document.root.nodes[scene_node.file_index].mesh else { continue };
            if let Some(&model_index) = model_indices.get(&file_index.value()) {
                node.mesh = model_index;
            } else {
                let parts = self.read_parts(file_index)?;
                if !parts.is_empty() {
                    node.mesh = Some(meshes.len());
                    meshes.push(Mesh::new(parts));
                }
                model_indices.insert(file_index.value(), node.mesh);
            }
            node.rest.target_count = node.mesh.map_or(0, |mesh| meshes[mesh].boxes.morphs.len());
        }
        Ok(meshes)
    }

    fn read_parts(&mut self, mesh: Index<json::Mesh>) -> Result<Vec<Part>, Error> {
        let primitives = &look_up(&self.document.root.meshes, mesh, "mesh")?.primitives;
        self.part_quota.charge(primitives.len())?;
        let mut parts = Vec::new();
        for (number, primitive) in primitives.iter().enumerate() {
            let locate = |error: Error| error.located_in(format_args!("mesh {mesh}, primitive {number}"));
            let mode = checked_enum(&primitive.mode, "mode").map_err(locate)?;
            match mode {
                Mode::Points => self.omissions.add_once(format!("the points of mesh {mesh}")),
                Mode::Lines | Mode::LineLoop | Mode::LineStrip => {
                    self.omissions.add_once(format!("the lines of mesh {mesh}"));
                }
                Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan => {
                    if let Some(part) = self.read_part(primitive, mode).map_err(locate)? {
                        parts.push(part);
                    }
                }
            }
        }
        Ok(parts)
    }

    /// Reads a primitive of triangles. Returns `None` if it has too few vertices for one.
    fn read_part(&mut self, primitive: &Primitive, mode: Mode) -> Result<Option<Part>, Error> {
        let positions = attribute(primitive, Semantic::Positions).ok_or_else(|| invalid!("it has no POSITION"))?;
        let vertex_count = self.document.element_count(positions)?;
        self.vertex_quota.charge(vertex_count)?;
        let indices = self.read_indices(primitive, mode, vertex_count)?;
        if indices.is_empty() {
            return Ok(None);
        }

        let MappedMaterial { material, uv_mapping } = match primitive.material {
            Some(index) => read_material(self.document, index, &mut self.used_images, self.omissions)?,
            None => MappedMaterial::default(),
        };
        let positions = self.document.read_elements(positions, vertex_count)?;
        let vertices = read_vertices(self.document, primitive, positions, &uv_mapping, self.omissions)?;
        let morphs = self.read_morphs(primitive, vertex_count)?;
        let mut part = Part { vertices, indices, morphs, material };

        if let Some(normals) = attribute(primitive, Semantic::Normals) {
            read_normals(self.document, normals, &mut part.vertices)?;
        } else {
            // Flat shading gives each corner of each triangle a vertex of its own.
            let added_vertices = part.indices.len().saturating_sub(vertex_count);
            self.vertex_quota.charge(added_vertices)?;
            self.morph_offset_quota.charge(added_vertices * part.morphs.len())?;
            shade_flat(&mut part);
        }
        Ok(Some(part))
    }

    /// Reads a list, a strip or a fan as a list of triangles.
    fn read_indices(&mut self, primitive: &Primitive, mode: Mode, vertex_count: usize) -> Result<Vec<u32>, Error> {
        let corner_count = match primitive.indices {
            Some(accessor) => self.document.element_count(accessor)?,
            None => vertex_count,
        };
        let triangle_count = if mode == Mode::Triangles { corner_count / 3 } else { corner_count.saturating_sub(2) };
        self.triangle_quota.charge(triangle_count)?;

        let vertex_of_corner: Vec<usize> = match primitive.indices {
            Some(accessor) => {
                let numbers = self.document.read_numbers(accessor, corner_count, 1)?;
                let checked = numbers.into_iter().map(|number| checked_index(number, vertex_count, "vertex"));
                checked.collect::<Result<_, _>>()?
            }
            None => (0..corner_count).collect(),
        };
        let corners = (0..triangle_count).flat_map(|triangle| corners_of(triangle, mode));
        Ok(corners.map(|corner| vertex_of_corner[corner] as u32).collect())
    }

    fn read_morphs(&mut self, primitive: &Primitive, vertex_count: usize) -> Result<Vec<Vec<[Vec3; 2]>>, Error> {
        let targets = primitive.targets.as_deref().unwrap_or_default();
        check_limit("morph targets in one part", targets.len(), MORPH_TARGETS_MAX)?;
        self.morph_offset_quota.charge(vertex_count * targets.len())?;

        let mut morphs = vec![vec![[Vec3::ZERO; 2]; vertex_count]; targets.len()];
        for (morph, target) in morphs.iter_mut().zip(targets) {
            for (which, accessor) in [(POSITION_OFFSET, target.positions), (NORMAL_OFFSET, target.normals)] {
                let Some(accessor) = accessor else { continue };
                let given = self.document.read_elements::<3>(accessor, vertex_count)?;
                for (offsets, offset) in morph.iter_mut().zip(given) {
                    offsets[which] = offset.into();
                }
            }
        }
        Ok(morphs)
    }
}

/// Which of a primitive's corners make up one triangle, by glTF's rule for each mode.
fn corners_of(triangle: usize, mode: Mode) -> [usize; 3] {
    match mode {
        // Every other triangle of a strip swaps two corners, so that all face the same way.
        Mode::TriangleStrip if triangle % 2 == 1 => [triangle, triangle + 2, triangle + 1],
        Mode::TriangleStrip => [triangle, triangle + 1, triangle + 2],
        Mode::TriangleFan => [triangle + 1, triangle + 2, 0],
        _ => [3 * triangle, 3 * triangle + 1, 3 * triangle + 2],
    }
}
