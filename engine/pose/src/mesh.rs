//! Meshes: glTF primitives as indexed triangle lists of one vertex layout.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Accessor, Index};

use crate::accessor::index_below;
use crate::bounds::MeshBoxes;
use crate::document::{Document, finite, intern, item, known};
use crate::error::invalid;
use crate::limits::{Quota, within};
use crate::material::{self, Mapping};
use crate::{
    Error, JOINTS_MAX, MORPH_OFFSETS_MAX, MORPH_TARGETS_MAX, Material, PARTS_MAX, TRIANGLES_MAX, VERTICES_MAX,
};

/// What a node draws.
#[derive(Debug, Clone)]
pub struct Mesh {
    /// At least one.
    pub parts: Vec<Part>,
    pub(crate) boxes: MeshBoxes,
}

/// Triangles of one material.
#[derive(Debug, Clone)]
pub struct Part {
    /// In the node's space, or if skinned in the skin's bind pose.
    pub vertices: Vec<Vertex>,
    /// Three a triangle, anticlockwise seen from the front. At least one triangle.
    pub indices: Vec<u32>,
    /// For each morph target, for each vertex: the offsets of its position and of its normal at weight 1.
    pub morphs: Vec<Vec<[Vec3; 2]>>,
    /// How it looks.
    pub material: Material,
}

/// One vertex, laid out for a GPU.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct Vertex {
    /// In metres.
    pub position: [f32; 3],
    /// Of unit length.
    pub normal: [f32; 3],
    /// Texture coordinates, from the image's top left.
    pub uv: [f32; 2],
    /// sRGB-encoded colour and linear alpha; white unless the file gives one.
    pub color: [u8; 4],
    /// Places in [`Skin::joints`](crate::Skin::joints).
    pub joints: [u16; 4],
    /// The joints' shares, which sum to 65,535; or all 0, and the vertex follows its node.
    pub weights: [u16; 4],
}

const _: () = assert!(size_of::<Vertex>() == 52);

/// Reads a model's meshes under the limits that they share.
pub(crate) struct MeshReader<'a> {
    document: &'a Document<'a>,
    omissions: &'a mut Vec<String>,
    /// The file's images that the meshes read so far use.
    pub(crate) images: Vec<Index<json::Image>>,
    parts: Quota,
    vertices: Quota,
    triangles: Quota,
    offsets: Quota,
}

impl<'a> MeshReader<'a> {
    pub(crate) fn new(document: &'a Document<'a>, omissions: &'a mut Vec<String>) -> Self {
        Self {
            document,
            omissions,
            images: Vec::new(),
            parts: Quota::new("parts", PARTS_MAX),
            vertices: Quota::new("vertices", VERTICES_MAX),
            triangles: Quota::new("triangles", TRIANGLES_MAX),
            offsets: Quota::new("morph offsets", MORPH_OFFSETS_MAX),
        }
    }

    /// `None` if the mesh has no triangle.
    pub(crate) fn mesh(&mut self, index: Index<json::Mesh>) -> Result<Option<Mesh>, Error> {
        let primitives = &item(&self.document.root.meshes, index, "mesh")?.primitives;
        self.parts.charge(primitives.len())?;
        let mut parts = Vec::new();
        for (number, primitive) in primitives.iter().enumerate() {
            let place = |error: Error| error.at(format_args!("mesh {index}, primitive {number}"));
            match known(&primitive.mode, "mode").map_err(place)? {
                Mode::Points => _ = intern(self.omissions, format!("the points of mesh {index}")),
                Mode::Lines | Mode::LineLoop | Mode::LineStrip => {
                    intern(self.omissions, format!("the lines of mesh {index}"));
                }
                mode => parts.extend(self.part(primitive, mode).map_err(place)?),
            }
        }
        Ok((!parts.is_empty()).then(|| Mesh { boxes: MeshBoxes::new(&parts), parts }))
    }

    fn part(&mut self, primitive: &Primitive, mode: Mode) -> Result<Option<Part>, Error> {
        let positions = attribute(primitive, Semantic::Positions).ok_or_else(|| invalid!("it has no POSITION"))?;
        let count = self.document.count(positions)?;
        self.vertices.charge(count)?;
        let indices = self.indices(primitive, mode, count)?;
        if indices.is_empty() {
            return Ok(None);
        }
        let (material, mapping) = match primitive.material {
            Some(index) => material::read(self.document, index, &mut self.images, self.omissions)?,
            None => Default::default(),
        };
        let plain = |position| Vertex { position, color: [255; 4], ..Vertex::zeroed() };
        let mut vertices: Vec<Vertex> = self.document.elements(positions, count)?.into_iter().map(plain).collect();
        self.paint(primitive, &mapping, &mut vertices)?;
        self.bind(primitive, &mut vertices)?;
        let mut part = Part { vertices, indices, morphs: self.morphs(primitive, count)?, material };
        if let Some(normals) = attribute(primitive, Semantic::Normals) {
            for (vertex, normal) in part.vertices.iter_mut().zip(self.document.elements::<3>(normals, count)?) {
                vertex.normal = Vec3::from(normal).normalize_or(Vec3::Y).into();
            }
        } else {
            let added = part.indices.len().saturating_sub(count);
            self.vertices.charge(added)?;
            self.offsets.charge(added * part.morphs.len())?;
            part.shade_flat();
        }
        Ok(Some(part))
    }

    fn indices(&mut self, primitive: &Primitive, mode: Mode, vertices: usize) -> Result<Vec<u32>, Error> {
        let count = primitive.indices.map_or(Ok(vertices), |indices| self.document.count(indices))?;
        let triangles = if mode == Mode::Triangles { count / 3 } else { count.saturating_sub(2) };
        self.triangles.charge(triangles)?;
        let order: Vec<usize> = match primitive.indices {
            Some(indices) => {
                let numbers = self.document.numbers(indices, count, 1)?.into_iter();
                numbers.map(|number| index_below(number, vertices, "vertex")).collect::<Result<_, _>>()?
            }
            None => (0..count).collect(),
        };
        let corners = |i: usize| match mode {
            Mode::TriangleStrip => [i, i + 1 + i % 2, i + 2 - i % 2],
            Mode::TriangleFan => [i + 1, i + 2, 0],
            _ => [3 * i, 3 * i + 1, 3 * i + 2],
        };
        Ok((0..triangles).flat_map(corners).map(|corner| order[corner] as u32).collect())
    }

    fn paint(&self, primitive: &Primitive, mapping: &Mapping, vertices: &mut [Vertex]) -> Result<(), Error> {
        let count = vertices.len();
        if let Some(uvs) = attribute(primitive, Semantic::TexCoords(mapping.set)) {
            for (vertex, uv) in vertices.iter_mut().zip(self.document.elements::<2>(uvs, count)?) {
                vertex.uv = mapping.transform.transform_point2(uv.into()).into();
                finite(&vertex.uv, "a transformed texture coordinate")?;
            }
        }
        if let Some(colors) = attribute(primitive, Semantic::Colors(0)) {
            let width = self.document.width(colors)?.clamp(3, 4);
            let colors = self.document.numbers(colors, count, width)?;
            for (vertex, color) in vertices.iter_mut().zip(colors.chunks_exact(width)) {
                let encoded = [srgb(color[0]), srgb(color[1]), srgb(color[2]), *color.get(3).unwrap_or(&1.0)];
                vertex.color = encoded.map(|channel| (channel * 255.0 + 0.5) as u8);
            }
        }
        Ok(())
    }

    fn bind(&mut self, primitive: &Primitive, vertices: &mut [Vertex]) -> Result<(), Error> {
        let (joints, weights) = match [Semantic::Joints(0), Semantic::Weights(0)].map(|set| attribute(primitive, set)) {
            [Some(joints), Some(weights)] => (joints, weights),
            [None, None] => return Ok(()),
            _ => return Err(invalid!("it has only one of JOINTS_0 and WEIGHTS_0")),
        };
        if attribute(primitive, Semantic::Joints(1)).is_some() {
            intern(self.omissions, "joints beyond the fourth of a vertex".into());
        }
        let joints = self.document.elements::<4>(joints, vertices.len())?;
        let weights = self.document.elements::<4>(weights, vertices.len())?;
        for ((vertex, joints), weights) in vertices.iter_mut().zip(joints).zip(weights) {
            vertex.weights = shares(weights);
            for slot in (0..4).filter(|&slot| vertex.weights[slot] > 0) {
                vertex.joints[slot] = index_below(joints[slot], JOINTS_MAX, "joint")? as u16;
            }
        }
        Ok(())
    }

    fn morphs(&mut self, primitive: &Primitive, count: usize) -> Result<Vec<Vec<[Vec3; 2]>>, Error> {
        let targets = primitive.targets.as_deref().unwrap_or_default();
        within("morph targets in one part", targets.len(), MORPH_TARGETS_MAX)?;
        self.offsets.charge(count * targets.len())?;
        let mut morphs = vec![vec![[Vec3::ZERO; 2]; count]; targets.len()];
        for (morph, target) in morphs.iter_mut().zip(targets) {
            for (slot, accessor) in [target.positions, target.normals].into_iter().enumerate() {
                let Some(accessor) = accessor else { continue };
                for (offsets, offset) in morph.iter_mut().zip(self.document.elements::<3>(accessor, count)?) {
                    offsets[slot] = offset.into();
                }
            }
        }
        Ok(morphs)
    }
}

impl Part {
    /// Gives each triangle its own vertices and its own normal, as glTF asks when a file has no normals.
    fn shade_flat(&mut self) {
        let normal = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).normalize_or(Vec3::Y);
        self.vertices = self.indices.iter().map(|&index| self.vertices[index as usize]).collect();
        for morph in &mut self.morphs {
            *morph = self.indices.iter().map(|&index| morph[index as usize]).collect();
        }
        self.indices = (0..self.indices.len() as u32).collect();
        for (triangle, vertices) in self.vertices.as_chunks_mut::<3>().0.iter_mut().enumerate() {
            let corners = vertices.map(|vertex| Vec3::from(vertex.position));
            let rest = normal(corners);
            vertices.iter_mut().for_each(|vertex| vertex.normal = rest.into());
            for morph in &mut self.morphs {
                let offsets = &mut morph[3 * triangle..][..3];
                let turn = normal([0, 1, 2].map(|corner| corners[corner] + offsets[corner][0])) - rest;
                offsets.iter_mut().for_each(|offsets| offsets[1] = turn);
            }
        }
    }
}

fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

fn srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 }
}

/// Weights that sum to exactly 65,535. The largest takes what rounding leaves, or all if every weight is 0.
fn shares(weights: [f32; 4]) -> [u16; 4] {
    let weights = weights.map(|weight| f64::from(weight.max(0.0)));
    let sum = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let mut shares = weights.map(|weight| (weight / sum * 65_535.0) as u16);
    let largest = (1..4).fold(0, |best, slot| if shares[slot] > shares[best] { slot } else { best });
    shares[largest] += u16::MAX - shares.iter().sum::<u16>();
    shares
}
