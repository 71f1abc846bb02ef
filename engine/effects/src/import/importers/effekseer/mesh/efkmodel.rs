//! Reads Effekseer's `.efkmodel` files.

use glam::Vec3;

use super::geometry::{Mesh, Vertex};
use crate::import::importers::effekseer::reader::Reader;

/// The exponent that takes a file's gamma-encoded colours to the linear ones of glTF.
const GAMMA: f32 = 2.2;
/// From this version, a file can hold several frames of a model.
const FIRST_ANIMATED_VERSION: u32 = 5;

/// What is kept of a model file.
pub(super) struct EfkModel {
    pub(super) first_frame: Mesh,
    pub(super) frame_count: u32,
}

pub(super) fn parse(file: &[u8]) -> Result<EfkModel, String> {
    let mut reader = Reader::new(file);
    let version = reader.u32()?;
    let unused_header_bytes = if version == 2 || version >= FIRST_ANIMATED_VERSION { 8 } else { 4 };
    reader.bytes(unused_header_bytes)?;
    let frame_count = if version >= FIRST_ANIMATED_VERSION { reader.u32()? } else { 1 };

    // No memory is reserved by the file's counts, so a wrong one only runs into the file's end.
    let mut mesh = Mesh::default();
    for _ in 0..reader.u32()? {
        mesh.vertices.push(read_vertex(&mut reader, version)?);
    }
    for _ in 0..reader.u32()? {
        mesh.triangles.push([reader.u32()?, reader.u32()?, reader.u32()?]);
    }
    let lacks_vertex = mesh.triangles.iter().flatten().any(|&index| index as usize >= mesh.vertices.len());
    if mesh.triangles.is_empty() || lacks_vertex {
        return Err("it has no triangle, or one with a missing vertex".into());
    }
    Ok(EfkModel { first_frame: mesh, frame_count })
}

fn read_vertex(reader: &mut Reader<'_>, version: u32) -> Result<Vertex, String> {
    let position = Vec3::from_array(reader.floats()?);
    let normal = Vec3::from_array(reader.floats()?).normalize_or(Vec3::Y);
    let _binormal_and_tangent = reader.floats::<6>()?;
    let uv = reader.floats()?;
    // The first version has no vertex colours.
    let color_bytes = if version == 0 { [u8::MAX; 4] } else { reader.array()? };
    let [red, green, blue, alpha] = color_bytes.map(|byte| f32::from(byte) / 255.0);
    let color = [libm::powf(red, GAMMA), libm::powf(green, GAMMA), libm::powf(blue, GAMMA), alpha];
    Ok(Vertex { position, normal, uv, color })
}
