//! Reads an `ArrayMesh`, whose surfaces are the buffers that Godot gives to the GPU.
//!
//! # How it works
//! The bits of a surface's `format` say what each vertex has, and how it is packed:
//!
//! ```text
//!                  plain                            compressed
//! vertex_data      x y z: 3 floats                  x y z: 3 shorts across the `aabb`, and a fourth for the normal
//! attribute_data   colour: 4 bytes; u v: 2 floats   colour: 4 bytes; u v: 2 shorts, spread by `uv_scale`
//! ```
//!
//! Since Godot 4.2 all the positions come before all the normals, and before it they alternate. The normals are packed
//! in three different ways, so they are worked out from the triangles instead.

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::surface::{Form, Surface};
use crate::import::builders::color_spaces::to_gamma;
use crate::import::importers::godot::variant::Variants;
use crate::import::mesh::{Geometry, Vertex};
use crate::import::syntax::{Element, Reader};

// The bits of a surface's format.
const HAS_COLORS: u64 = 1 << 3;
const HAS_UVS: u64 = 1 << 4;
const IS_2D: u64 = 1 << 25;
const IS_COMPRESSED: u64 = 1 << 29;
const HAS_POSITIONS_FIRST: u64 = 1 << 35;

/// The `primitive` of a surface that is a list of triangles.
const TRIANGLES: i32 = 3;
/// A surface with more vertices than this has indices of 4 bytes, and not of 2.
const SHORT_INDEXED_VERTICES_MAX: usize = 1 << 16;
/// The most vertices in one surface.
const VERTICES_MAX: usize = 1 << 18;

pub(super) fn surfaces(mesh: &Element) -> Result<Vec<Surface<'_>>, String> {
    let mut surfaces = Vec::new();
    for surface in &mesh.get("_surfaces").children {
        let geometry = read_geometry(surface).map_err(|cause| format!("a surface cannot be read: {cause}"))?;
        for key in surface.children.iter().filter(|key| key.name != "material") {
            key.mark_all_read();
        }
        surfaces.push(Surface { form: Form::Triangles(geometry), material: surface.get("material") });
    }
    if surfaces.is_empty() {
        return Err("it has no surfaces".into());
    }
    Ok(surfaces)
}

fn read_geometry(surface: &Element) -> Result<Geometry, String> {
    if surface.choice("primitive", TRIANGLES) != TRIANGLES {
        return Err("it is not made of separate triangles".into());
    }
    let vertex_count = surface.number("vertex_count", 0.0) as usize;
    if !(3..=VERTICES_MAX).contains(&vertex_count) {
        return Err(format!("it must have from 3 to {VERTICES_MAX} vertices"));
    }
    let packing = Packing::read(surface);
    let positions = surface.bytes("vertex_data");
    let attributes = surface.bytes("attribute_data");
    let position_stride = packing.position_stride().unwrap_or(positions.len() / vertex_count);
    let attribute_stride = attributes.len() / vertex_count;

    let mut geometry = Geometry { vertices: Vec::new(), triangles: read_triangles(surface, vertex_count)? };
    let mut positions = Reader::new(&positions);
    let mut attributes = Reader::new(&attributes);
    for _ in 0..vertex_count {
        let position = packing.position(&mut Reader::new(positions.bytes(position_stride)?))?;
        let mut own_attributes = Reader::new(attributes.bytes(attribute_stride)?);
        let color = packing.color(&mut own_attributes)?;
        let uv = packing.uv(&mut own_attributes)?;
        if !position.is_finite() || !uv.is_finite() {
            return Err("a vertex is not finite".into());
        }
        geometry.vertices.push(Vertex { position, normal: Vec3::ZERO, uv: uv.into(), color });
    }
    work_out_normals(&mut geometry);
    Ok(geometry)
}

/// Returns the triangles anticlockwise. Godot's fronts go clockwise.
fn read_triangles(surface: &Element, vertex_count: usize) -> Result<Vec<[u32; 3]>, String> {
    let bytes = surface.bytes("index_data");
    let indices: Vec<u32> = if bytes.is_empty() {
        (0..vertex_count as u32).collect()
    } else if vertex_count <= SHORT_INDEXED_VERTICES_MAX {
        bytes.as_chunks().0.iter().map(|&index| u16::from_le_bytes(index).into()).collect()
    } else {
        bytes.as_chunks().0.iter().map(|&index| u32::from_le_bytes(index)).collect()
    };
    if indices.iter().any(|&index| index as usize >= vertex_count) {
        return Err("a triangle names a vertex that it lacks".into());
    }
    Ok(indices.as_chunks().0.iter().map(|&[first, second, third]| [first, third, second]).collect())
}

/// Gives each vertex the mean normal of its triangles. A hard edge stays hard, since its sides share no vertices.
fn work_out_normals(Geometry { vertices, triangles }: &mut Geometry) {
    for triangle in triangles {
        let [first, second, third] = triangle.map(|index| vertices[index as usize].position);
        for &index in triangle.iter() {
            vertices[index as usize].normal += (second - first).cross(third - first);
        }
    }
    for vertex in vertices {
        vertex.normal = vertex.normal.normalize_or(Vec3::Y);
    }
}

/// How one surface's vertices are packed.
struct Packing {
    format: u64,
    /// The low corner of the box that compressed positions are within.
    box_corner: Vec3,
    box_size: Vec3,
    /// Compressed texture coordinates span this about 0. If it is zero, they are from 0 to 1.
    uv_span: Vec2,
}

impl Packing {
    fn read(surface: &Element) -> Self {
        let mut bounds = surface.numbers("aabb");
        bounds.resize(6, 0.0);
        let mut uv_scale = surface.numbers("uv_scale");
        uv_scale.resize(2, 0.0);
        Self {
            format: surface.number("format", 0.0) as u64,
            box_corner: DVec3::from_slice(&bounds).as_vec3(),
            box_size: DVec3::from_slice(&bounds[3..]).as_vec3(),
            uv_span: Vec2::new(uv_scale[0] as f32, uv_scale[1] as f32),
        }
    }

    fn has(&self, bit: u64) -> bool {
        self.format & bit != 0
    }

    /// Returns the bytes from one position to the next, unless normals lie between them.
    fn position_stride(&self) -> Option<usize> {
        self.has(HAS_POSITIONS_FIRST).then_some(if self.has(IS_2D | IS_COMPRESSED) { 8 } else { 12 })
    }

    fn position(&self, reader: &mut Reader<'_>) -> Result<Vec3, String> {
        Ok(if self.has(IS_2D) {
            Vec2::from(reader.floats::<2>()?).extend(0.0)
        } else if self.has(IS_COMPRESSED) {
            self.box_corner + self.box_size * Vec3::new(share(reader)?, share(reader)?, share(reader)?)
        } else {
            Vec3::from(reader.floats::<3>()?)
        })
    }

    /// Godot's vertex colours are linear, and the result is gamma-encoded.
    fn color(&self, reader: &mut Reader<'_>) -> Result<Vec4, String> {
        if !self.has(HAS_COLORS) {
            return Ok(Vec4::ONE);
        }
        let [red, green, blue, alpha] = reader.array()?.map(|byte| f64::from(byte) / 255.0);
        Ok(to_gamma(DVec3::new(red, green, blue)).extend(alpha).as_vec4())
    }

    fn uv(&self, reader: &mut Reader<'_>) -> Result<Vec2, String> {
        if !self.has(HAS_UVS) {
            return Ok(Vec2::ZERO);
        }
        if !self.has(IS_COMPRESSED) {
            return Ok(Vec2::from(reader.floats::<2>()?));
        }
        let uv = Vec2::new(share(reader)?, share(reader)?);
        Ok(if self.uv_span == Vec2::ZERO { uv } else { (uv - 0.5) * self.uv_span })
    }
}

/// Reads a short as a number from 0 to 1.
fn share(reader: &mut Reader<'_>) -> Result<f32, String> {
    Ok(f32::from(reader.u16()?) / f32::from(u16::MAX))
}
