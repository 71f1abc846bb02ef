//! `.efkmodel` files and procedural meshes, as glTF files.

use std::f64::consts::PI;

use emberline_proto::limits;
use glam::{DVec2, Vec3};
use serde_json::json;

use super::super::Work;
use super::super::element::Element;
use super::super::files::{Picture, png_of};
use super::Project;
use super::container::Reader;

/// What a drawn mesh is covered with.
#[derive(Clone, Copy)]
pub(super) struct Skin<'a> {
    pub(super) picture: &'a Picture,
    /// Multiplies its texture coordinates.
    pub(super) cell: [f64; 2],
    /// 0 shows fronts, 1 backs, and 2 both.
    pub(super) culling: i32,
    pub(super) is_clear: bool,
}

/// Position, normal, texture coordinates and linear colour.
type Vertex = [f32; 12];

#[derive(Default)]
struct Mesh {
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
}

/// The first frame, and whether there are more.
fn parse(file: &[u8]) -> Result<(Mesh, bool), String> {
    let (mut reader, mut mesh) = (Reader(file), Mesh::default());
    let version = reader.u32()?;
    reader.bytes(if version == 2 || version >= 5 { 8 } else { 4 })?;
    let frames = if version >= 5 { reader.u32()? } else { 1 };
    for _ in 0..reader.u32()? {
        let numbers: [[u8; 4]; 14] = reader.array::<56>()?.as_chunks().0.try_into().unwrap_or_default();
        let [x, y, z, nx, ny, nz, .., u, v] = numbers.map(f32::from_le_bytes);
        let [red, green, blue, alpha] =
            (if version == 0 { [255; 4] } else { reader.array()? }).map(|byte| f32::from(byte) / 255.0);
        let [red, green, blue] = [red, green, blue].map(|gamma| libm::powf(gamma, 2.2));
        let [nx, ny, nz] = Vec3::new(nx, ny, nz).normalize_or(Vec3::Y).to_array();
        mesh.vertices.push([x, y, z, nx, ny, nz, u, v, red, green, blue, alpha]);
    }
    for _ in 0..reader.u32()? {
        mesh.triangles.push([reader.u32()?, reader.u32()?, reader.u32()?]);
    }
    match mesh.triangles.iter().flatten().all(|&corner| (corner as usize) < mesh.vertices.len())
        && !mesh.triangles.is_empty()
    {
        true => Ok((mesh, frames > 1)),
        false => Err("it has no triangle, or one with a missing vertex".into()),
    }
}

/// The plain surface that a procedural mesh is turned from, about Y.
fn lathe(model: &Element) -> Mesh {
    let point = |nth: usize, [x, y]: [f64; 2]| {
        DVec2::new(model.number(&format!("Point{nth}/X"), x), model.number(&format!("Point{nth}/Y"), y))
    };
    let (radius, depth) = (model.number("Radius", 1.0), model.number("Depth", 1.0));
    let profile = |v: f64| match model.choice("PrimitiveType", 0) {
        1 => DVec2::new(radius * v, depth * v),
        2 => DVec2::new(radius + (model.number("Radius2", 1.0) - radius) * v, depth * v),
        3 => {
            let [a, b, c, d] = [point(1, [0.2, 0.0]), point(2, [1.2, 0.0]), point(3, [1.0, 1.0]), point(4, [0.2, 2.0])];
            let t = 3.0 * v;
            (b * (t - 2.0) * (t - 3.0) - c * (t - 1.0) * (t - 3.0) + d * (t - 1.0) * (t - 2.0) / 3.0) * t / 2.0
                - a * (t - 1.0) * (t - 2.0) * (t - 3.0) / 6.0
        }
        _ => {
            let [low, high] = [model.number("DepthMin", -1.0), model.number("DepthMax", 1.0)]
                .map(|depth| libm::asin(depth.clamp(-1.0, 1.0)));
            let (sin, cos) = libm::sincos(low + (high - low) * v);
            DVec2::new(cos, sin) * radius
        }
    };
    let [from, to] = [model.number("Mesh/AngleBeginEnd/X", 0.0), model.number("Mesh/AngleBeginEnd/Y", 360.0)]
        .map(|degrees| degrees * PI / 180.0);
    let (side, mut mesh) = (25, Mesh::default());
    for (row, column) in (0..side).flat_map(|row| (0..side).map(move |column| (row, column))) {
        let [u, v] = [column, row].map(|step| f64::from(step) / f64::from(side - 1));
        let ((sin, cos), DVec2 { x: out, y }) = (libm::sincos(from + (to - from) * u), profile(v));
        // It fades at its rims, in place of the colours and noise that shape the original's.
        let alpha = (6.0 * v.min(1.0 - v)).min(1.0);
        mesh.vertices.push(
            [out * sin, y, out * cos, sin, 0.0, cos, u, 1.0 - v, 1.0, 1.0, 1.0, alpha].map(|number| number as f32),
        );
        let at = row * side + column;
        mesh.triangles.extend(
            [[at, at + 1, at + side], [at + 1, at + side + 1, at + side]]
                .into_iter()
                .filter(|_| row.max(column) < side - 1),
        );
    }
    mesh
}

impl Mesh {
    /// Fronts go anticlockwise about the normals, or the other way to show backs.
    fn wind(&mut self, show_backs: bool) {
        let facing = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|at| Vec3::from_slice(&self.vertices[at as usize]));
            (b - a).cross(c - a).dot(Vec3::from_slice(&self.vertices[corners[0] as usize][3..])).signum()
        };
        if (self.triangles.iter().map(facing).sum::<f32>() < 0.0) != show_backs {
            self.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
    }

    fn glb(&self, skin: Option<Skin<'_>>, image: Option<Vec<u8>>) -> Result<Vec<u8>, String> {
        let [across, down] = skin.map_or([1.0; 2], |skin| skin.cell.map(|share| share as f32));
        let scaled = |vertex: &Vertex| {
            std::array::from_fn::<_, 12, _>(|at| vertex[at] * [across, down].get(at.wrapping_sub(6)).unwrap_or(&1.0))
        };
        let mut bin: Vec<u8> = self.vertices.iter().flat_map(scaled).flat_map(f32::to_le_bytes).collect();
        let vertex_bytes = bin.len();
        bin.extend(self.triangles.iter().flatten().flat_map(|corner| corner.to_le_bytes()));
        let column = |offset: usize, kind: &str| json!({ "bufferView": 0, "byteOffset": 4 * offset, "componentType": 5126, "count": self.vertices.len(), "type": kind });
        let alpha = if skin.is_some_and(|skin| skin.is_clear) { 0 } else { 1 };
        let mut gltf = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2, "COLOR_0": 3 }, "indices": 4, "material": 0 }] }],
            "materials": [{ "alphaMode": "BLEND", "doubleSided": skin.is_some_and(|skin| skin.culling == 2), "pbrMetallicRoughness": { "baseColorFactor": [1, 1, 1, alpha] } }],
            "accessors": [column(0, "VEC3"), column(3, "VEC3"), column(6, "VEC2"), column(8, "VEC4"), { "bufferView": 1, "componentType": 5125, "count": 3 * self.triangles.len(), "type": "SCALAR" }],
            "bufferViews": [{ "buffer": 0, "byteLength": vertex_bytes, "byteStride": 48 }, { "buffer": 0, "byteOffset": vertex_bytes, "byteLength": bin.len() - vertex_bytes }],
            "buffers": [{ "uri": "bin", "byteLength": bin.len() }],
        });
        if image.is_some() {
            (gltf["images"], gltf["textures"]) = (json!([{ "uri": "image" }]), json!([{ "source": 0 }]));
            gltf["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
        }
        let content = |name: &str| Ok(if name == "bin" { bin.clone() } else { image.clone().unwrap_or_default() });
        emberline_pose::pack(gltf.to_string().as_bytes(), content).map_err(|error| error.to_string())
    }
}

impl Project<'_> {
    /// The name of the mesh that `holder` refers to, and its radius. One that cannot be used is noted.
    pub(super) fn mesh(&self, holder: &Element, skin: Option<Skin<'_>>, work: &mut Work<'_>) -> Option<(String, f64)> {
        let path = if holder.choice("ModelReference", 0) == 1 { "procedural" } else { &holder.at("Model").text };
        let converted = self.read_mesh(holder, path, work).and_then(|mut mesh| {
            mesh.wind(skin.is_some_and(|skin| skin.culling == 1));
            let image = skin.and_then(|skin| work.files.content(&skin.picture.name)).map(|file| match file[0] {
                0x89 | 0xff => Ok(file.to_vec()),
                _ => png_of(&emberline_images::decode(file, limits::TEXTURE_PIXELS_MAX)?.texels),
            });
            let glb = mesh.glb(skin, image.transpose()?)?;
            let radius = crate::ModelFile::new(glb.clone())?.model.radius();
            Ok((work.files.keep(path, "glb", glb)?, radius))
        });
        converted
            .map_err(|cause| {
                work.note(format!(
                    "model {path:?} is {}: {cause}",
                    if skin.is_some() { "replaced by a chip" } else { "left out" }
                ))
            })
            .ok()
    }

    fn read_mesh(&self, holder: &Element, path: &str, work: &mut Work<'_>) -> Result<Mesh, String> {
        if holder.choice("ModelReference", 0) == 1 {
            work.note("a procedural mesh is only its plain surface, without noise, ribbons or vertex colours");
            let models = &self.root.at("ProceduralModel/ProceduralModels").children;
            return models
                .get(holder.choice("Reference", 0) as usize)
                .map(lathe)
                .ok_or_else(|| "the project lacks it".into());
        }
        let stem = path
            .rsplit_once('.')
            .filter(|(_, extension)| !extension.contains(['/', '\\']))
            .map_or(path, |(stem, _)| stem);
        let (mesh, is_animated) = parse(&work.files.read(&format!("{stem}.efkmodel"))?)?;
        if is_animated {
            work.note("a model shows only its first frame");
        }
        Ok(mesh)
    }
}
