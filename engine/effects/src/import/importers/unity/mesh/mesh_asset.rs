//! Reads a mesh that Unity saved itself, as text.
//!
//! # How it works
//! The vertices are bytes in hexadecimal. They lie in up to four streams, one after the other, and each *channel* says
//! where in a vertex of which stream it is:
//!
//! ```text
//! position: stream 0, offset 0, 3 floats       stream 0: x y z u v │ x y z u v │ …
//! UV 0:     stream 0, offset 12, 2 floats
//! ```

use glam::{Vec3, Vec4};

use crate::import::mesh::{Geometry, Vertex};
use crate::import::syntax::{Element, yaml};

const MESH_CLASS_ID: u32 = 43;
/// The most vertices, and the most triangles.
const COUNT_MAX: usize = 1 << 20;
const STREAMS_MAX: usize = 4;
/// Each stream starts at a multiple of this many bytes.
const STREAM_ALIGNMENT_BYTES: usize = 16;
/// Since Unity 2018 there are this many channels, in a new order.
const NEWER_CHANNEL_COUNT: usize = 14;

// A channel's formats. The next two are both a byte from 0 to 1, and any later one is only for bones.
const FLOAT: i32 = 0;
const HALF_FLOAT: i32 = 1;

/// Where one attribute is in a vertex.
#[derive(Clone, Copy)]
struct Channel {
    stream: usize,
    offset_bytes: usize,
    format: i32,
    /// The count of its numbers, which is 0 if the mesh lacks it.
    dimension: usize,
}

impl Channel {
    fn read(keys: &Element) -> Self {
        let byte = |key| usize::from(keys.choice(key, 0) as u8);
        Self {
            stream: byte("stream") % STREAMS_MAX,
            offset_bytes: byte("offset"),
            format: keys.choice("format", FLOAT),
            // The upper four bits are flags.
            dimension: (byte("dimension") & 0xf).min(4),
        }
    }

    fn number_bytes(self) -> usize {
        match self.format {
            HALF_FLOAT => 2,
            2 | 3 => 1,
            _ => 4,
        }
    }
}

/// A mesh's vertices as they are saved.
struct VertexData {
    bytes: Vec<u8>,
    channels: Vec<Channel>,
    /// The offset at which each stream starts.
    starts: [usize; STREAMS_MAX],
    /// The bytes of one vertex in each stream.
    strides: [usize; STREAMS_MAX],
}

pub(super) fn parse(file: &[u8], mesh_id: i64) -> Result<Geometry, String> {
    let text = yaml::decode(file)?;
    let documents = yaml::documents(&text)?;
    let is_wanted = |document: &&yaml::Document<'_>| document.class_id == MESH_CLASS_ID && document.file_id == mesh_id;
    let mesh = documents.iter().find(is_wanted).ok_or("it does not hold the mesh")?.parse()?;

    let vertex_count = mesh.number("m_VertexData/m_VertexCount", 0.0) as usize;
    if vertex_count == 0 {
        return Err("its mesh is empty or compressed".into());
    }
    if vertex_count > COUNT_MAX {
        return Err(format!("it is past the limit of {COUNT_MAX} vertices"));
    }
    let data = VertexData::read(mesh.get("m_VertexData"), vertex_count)?;
    let vertices: Option<Vec<_>> = (0..vertex_count).map(|index| data.vertex(index)).collect();
    let vertices = vertices.ok_or("its vertices are damaged or cut short")?;
    Ok(Geometry { triangles: triangles(&mesh, vertex_count)?, vertices })
}

fn bytes_of(element: &Element) -> Result<Vec<u8>, String> {
    hex::decode(&element.text).map_err(|error| format!("its {} is damaged: {error}", element.name))
}

fn triangles(mesh: &Element, vertex_count: usize) -> Result<Vec<[u32; 3]>, String> {
    let buffer = bytes_of(mesh.get("m_IndexBuffer"))?;
    let index_bytes = if mesh.choice("m_IndexFormat", 0) == 0 { 2 } else { 4 };
    let mut indices = Vec::new();
    // The other topologies are lines, points and the rare quads.
    for part in mesh.get("m_SubMeshes").children.iter().filter(|part| part.choice("topology", 0) == 0) {
        let count = part.number("indexCount", 0.0) as usize / 3 * 3;
        if count > 3 * COUNT_MAX - indices.len() {
            return Err(format!("it is past the limit of {COUNT_MAX} triangles"));
        }
        let from_first = buffer.get(part.number("firstByte", 0.0) as usize..);
        let bytes = from_first.and_then(|rest| rest.get(..count * index_bytes)).ok_or("its triangles are cut short")?;
        let base = part.number("baseVertex", 0.0) as u32;
        let little_endian = |bytes: &[u8]| bytes.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte));
        indices.extend(bytes.chunks(index_bytes).map(|bytes| little_endian(bytes).saturating_add(base)));
    }
    if indices.is_empty() {
        return Err("it has no triangle".into());
    }
    if indices.iter().any(|&index| index as usize >= vertex_count) {
        return Err("a triangle names a vertex that it lacks".into());
    }
    // Mirroring Z turns each triangle over.
    Ok(indices.as_chunks::<3>().0.iter().map(|&[first, second, third]| [first, third, second]).collect())
}

impl VertexData {
    fn read(keys: &Element, vertex_count: usize) -> Result<Self, String> {
        let channels: Vec<_> = keys.get("m_Channels").children.iter().map(Channel::read).collect();
        let mut strides = [0; STREAMS_MAX];
        for channel in channels.iter().filter(|channel| channel.dimension > 0) {
            let end = channel.offset_bytes + channel.dimension * channel.number_bytes();
            strides[channel.stream] = strides[channel.stream].max(end);
        }
        let mut starts = [0; STREAMS_MAX];
        for stream in 1..STREAMS_MAX {
            let end = starts[stream - 1] + strides[stream - 1] * vertex_count;
            starts[stream] = end.next_multiple_of(STREAM_ALIGNMENT_BYTES);
        }
        Ok(Self { bytes: bytes_of(keys.get("_typelessdata"))?, channels, starts, strides })
    }

    fn vertex(&self, index: usize) -> Option<Vertex> {
        let [color_channel, uv_channel] = if self.channels.len() < NEWER_CHANNEL_COUNT { [2, 3] } else { [3, 4] };
        let mirrored = |vector: Vec4| vector.truncate() * Vec3::new(1.0, 1.0, -1.0);
        let uv = self.attribute(uv_channel, index, Vec4::ZERO)?;
        Some(Vertex {
            position: mirrored(self.attribute(0, index, Vec4::ZERO)?),
            normal: mirrored(self.attribute(1, index, Vec4::Y)?).normalize_or(Vec3::Y),
            // Unity counts from the image's bottom left.
            uv: [uv.x, 1.0 - uv.y],
            color: self.attribute(color_channel, index, Vec4::ONE)?,
        })
    }

    /// Returns one attribute of a vertex, with `default` for the numbers that it lacks.
    fn attribute(&self, channel_index: usize, vertex_index: usize, default: Vec4) -> Option<Vec4> {
        let channel = self.channels.get(channel_index)?;
        let start = self.starts[channel.stream] + self.strides[channel.stream] * vertex_index + channel.offset_bytes;
        let mut value = default;
        for axis in 0..channel.dimension {
            let bytes = self.bytes.get(start + axis * channel.number_bytes()..)?;
            value[axis] = match channel.number_bytes() {
                1 => f32::from(*bytes.first()?) / 255.0,
                2 => from_half_float(u16::from_le_bytes(*bytes.first_chunk()?)),
                _ => f32::from_le_bytes(*bytes.first_chunk()?),
            };
        }
        value.is_finite().then_some(value)
    }
}

/// Decodes a 16-bit float. With its bits moved to their places in a 32-bit one, it is 2¹¹² times too small, since the
/// exponents' biases are 15 and 127.
fn from_half_float(bits: u16) -> f32 {
    let sign = u32::from(bits & 0x8000) << 16;
    let magnitude = u32::from(bits & 0x7fff) << 13;
    libm::scalbnf(f32::from_bits(sign | magnitude), 112)
}
