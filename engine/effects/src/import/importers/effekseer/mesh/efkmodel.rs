//! Reads Effekseer's `.efkmodel` files.

use glam::{Vec3, Vec4};

use crate::import::mesh::{Geometry, Vertex};
use crate::import::syntax::Reader;

/// From this version, a file can hold several frames of a model.
const FIRST_ANIMATED_VERSION: u32 = 5;

/// Returns each frame of a model. Most have only one.
pub(super) fn parse(file: &[u8]) -> Result<Vec<Geometry>, String> {
    let mut reader = Reader::new(file);
    let version = reader.u32()?;
    let unused_header_bytes = if version == 2 || version >= FIRST_ANIMATED_VERSION { 8 } else { 4 };
    reader.bytes(unused_header_bytes)?;
    let frame_count = if version >= FIRST_ANIMATED_VERSION { reader.u32()? } else { 1 };

    // No memory is reserved by the file's counts, so a wrong one only runs into the file's end.
    (0..frame_count.max(1)).map(|_| read_frame(&mut reader, version)).collect()
}

fn read_frame(reader: &mut Reader<'_>, version: u32) -> Result<Geometry, String> {
    let mut mesh = Geometry::default();
    for _ in 0..reader.u32()? {
        mesh.vertices.push(read_vertex(reader, version)?);
    }
    for _ in 0..reader.u32()? {
        mesh.triangles.push([reader.u32()?, reader.u32()?, reader.u32()?]);
    }
    let lacks_vertex = mesh.triangles.iter().flatten().any(|&index| index as usize >= mesh.vertices.len());
    if mesh.triangles.is_empty() || lacks_vertex {
        return Err("it has no triangle, or one with a missing vertex".into());
    }
    Ok(mesh)
}

fn read_vertex(reader: &mut Reader<'_>, version: u32) -> Result<Vertex, String> {
    let position = Vec3::from_array(reader.floats()?);
    let normal = Vec3::from_array(reader.floats()?).normalize_or(Vec3::Y);
    let _binormal_and_tangent = reader.floats::<6>()?;
    let uv = reader.floats()?;
    // The first version has no vertex colours.
    let color_bytes = if version == 0 { [u8::MAX; 4] } else { reader.array()? };
    let color = Vec4::from(color_bytes.map(f32::from)) / 255.0;
    Ok(Vertex { position, normal, uv, color })
}
