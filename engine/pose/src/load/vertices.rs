//! Reading a primitive's attributes into the one layout of [`Vertex`].

use bytemuck::Zeroable;
use glam::Vec3;
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};

use super::checks::{check_finite, checked_index};
use super::document::Document;
use super::material::UvMapping;
use super::omissions::Omissions;
use crate::error::{Error, invalid};
use crate::limits::JOINTS_MAX;
use crate::model::mesh::{JOINTS_PER_VERTEX, NORMAL_OFFSET, POSITION_OFFSET, WEIGHT_TOTAL};
use crate::model::{Part, Vertex};

const OPAQUE_WHITE: [u8; 4] = [255; 4];

/// The accessor of one of a primitive's attributes.
pub(super) fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

/// Makes a vertex at each position, with all of the primitive's attributes but its normals.
pub(super) fn read_vertices(
    document: &Document,
    primitive: &Primitive,
    positions: Vec<[f32; 3]>,
    uv_mapping: &UvMapping,
    omissions: &mut Omissions,
) -> Result<Vec<Vertex>, Error> {
    let plain_vertex = |position| Vertex { position, color: OPAQUE_WHITE, ..Vertex::zeroed() };
    let mut vertices: Vec<Vertex> = positions.into_iter().map(plain_vertex).collect();
    if let Some(accessor) = attribute(primitive, Semantic::TexCoords(uv_mapping.set)) {
        read_uvs(document, accessor, uv_mapping, &mut vertices)?;
    }
    if let Some(accessor) = attribute(primitive, Semantic::Colors(0)) {
        read_colors(document, accessor, &mut vertices)?;
    }
    read_joints_and_weights(document, primitive, &mut vertices, omissions)?;
    Ok(vertices)
}

fn read_uvs(
    document: &Document,
    accessor: Index<Accessor>,
    mapping: &UvMapping,
    vertices: &mut [Vertex],
) -> Result<(), Error> {
    let uvs = document.read_elements::<2>(accessor, vertices.len())?;
    for (vertex, uv) in vertices.iter_mut().zip(uvs) {
        vertex.uv = mapping.transform.transform_point2(uv.into()).into();
        check_finite(&vertex.uv, "a transformed texture coordinate")?;
    }
    Ok(())
}

fn read_colors(document: &Document, accessor: Index<Accessor>, vertices: &mut [Vertex]) -> Result<(), Error> {
    // A colour has three or four numbers. Reading refuses a width that had to be clamped.
    let width = document.element_width(accessor)?.clamp(3, 4);
    let numbers = document.read_numbers(accessor, vertices.len(), width)?;
    for (vertex, linear) in vertices.iter_mut().zip(numbers.chunks_exact(width)) {
        let alpha = linear.get(3).copied().unwrap_or(1.0);
        let encoded = [encode_srgb(linear[0]), encode_srgb(linear[1]), encode_srgb(linear[2]), alpha];
        vertex.color = encoded.map(|channel| (channel * 255.0 + 0.5) as u8);
    }
    Ok(())
}

/// Encodes linear light by the sRGB standard's formula.
fn encode_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 }
}

fn read_joints_and_weights(
    document: &Document,
    primitive: &Primitive,
    vertices: &mut [Vertex],
    omissions: &mut Omissions,
) -> Result<(), Error> {
    let joint_accessor = attribute(primitive, Semantic::Joints(0));
    let weight_accessor = attribute(primitive, Semantic::Weights(0));
    if joint_accessor.is_some() != weight_accessor.is_some() {
        return Err(invalid!("it has only one of JOINTS_0 and WEIGHTS_0"));
    }
    let Some((joint_accessor, weight_accessor)) = joint_accessor.zip(weight_accessor) else { return Ok(()) };
    if attribute(primitive, Semantic::Joints(1)).is_some() {
        omissions.add_once("joints beyond the fourth of a vertex");
    }

    let joints = document.read_elements::<JOINTS_PER_VERTEX>(joint_accessor, vertices.len())?;
    let weights = document.read_elements::<JOINTS_PER_VERTEX>(weight_accessor, vertices.len())?;
    for (index, vertex) in vertices.iter_mut().enumerate() {
        vertex.weights = quantize_weights(weights[index]);
        for (slot, joint) in joints[index].into_iter().enumerate() {
            // A joint with no weight stays 0, whatever the file has there.
            if vertex.weights[slot] > 0 {
                vertex.joints[slot] = checked_index(joint, JOINTS_MAX, "joint")? as u16;
            }
        }
    }
    Ok(())
}

/// Makes weights that sum to exactly 65,535. The largest takes what rounding leaves, or all if every weight is 0.
fn quantize_weights(weights: [f32; JOINTS_PER_VERTEX]) -> [u16; JOINTS_PER_VERTEX] {
    let weights = weights.map(|weight| f64::from(weight.max(0.0)));
    let sum = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let mut quantized = weights.map(|weight| (weight / sum * f64::from(WEIGHT_TOTAL)) as u16);

    let mut largest = 0;
    for slot in 1..JOINTS_PER_VERTEX {
        if quantized[slot] > quantized[largest] {
            largest = slot;
        }
    }
    quantized[largest] += WEIGHT_TOTAL - quantized.iter().sum::<u16>();
    quantized
}

/// Gives each vertex its normal from the file, at unit length. One that has no length points up.
pub(super) fn read_normals(
    document: &Document,
    accessor: Index<Accessor>,
    vertices: &mut [Vertex],
) -> Result<(), Error> {
    let normals = document.read_elements::<3>(accessor, vertices.len())?;
    for (vertex, normal) in vertices.iter_mut().zip(normals) {
        vertex.normal = Vec3::from(normal).normalize_or(Vec3::Y).into();
    }
    Ok(())
}

/// Gives each triangle its own vertices and its own normal, as glTF asks when a file has no normals.
pub(super) fn shade_flat(part: &mut Part) {
    part.vertices = part.indices.iter().map(|&index| part.vertices[index as usize]).collect();
    for target in &mut part.morphs {
        *target = part.indices.iter().map(|&index| target[index as usize]).collect();
    }
    part.indices = (0..part.indices.len() as u32).collect();

    let (triangles, _) = part.vertices.as_chunks_mut::<3>();
    for (triangle_index, triangle) in triangles.iter_mut().enumerate() {
        let corners = triangle.map(|vertex| Vec3::from(vertex.position));
        let rest_normal = face_normal(corners);
        for vertex in triangle {
            vertex.normal = rest_normal.into();
        }
        // A target's normal offset is what turns the rest normal into that of the fully morphed triangle.
        for target in &mut part.morphs {
            let corner_offsets = &mut target[3 * triangle_index..][..3];
            let morphed = [0, 1, 2].map(|corner| corners[corner] + corner_offsets[corner][POSITION_OFFSET]);
            let normal_offset = face_normal(morphed) - rest_normal;
            for offsets in corner_offsets {
                offsets[NORMAL_OFFSET] = normal_offset;
            }
        }
    }
}

fn face_normal([first, second, third]: [Vec3; 3]) -> Vec3 {
    (second - first).cross(third - first).normalize_or(Vec3::Y)
}
