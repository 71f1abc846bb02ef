//! Reads the meshes of FBX, OBJ and binary glTF files.

use std::collections::BTreeMap;
use std::path::Path;

use emberline_pose::Model;
use glam::{DVec3, DVec4, Vec3, Vec4};

use super::geometry::{Geometry, Vertex};
use crate::text::has_extension;

/// The most memory that reading one FBX or OBJ file may take, while it is parsed and again for its result.
const MEMORY_BYTES_MAX: usize = 512 << 20;
/// The most triangles in all the meshes of one FBX or OBJ file.
const TRIANGLES_MAX: usize = 1 << 20;

/// One mesh of a file, in the file's own units and axes, without the transform of its node.
pub(crate) struct NamedMesh {
    /// The name of the node that draws it, which is what game engines call the mesh.
    pub(crate) name: String,
    pub(crate) geometry: Geometry,
    pub(crate) metres_per_unit: f64,
}

/// Returns the meshes of a file in its own order. There is at least one.
pub(crate) fn read_meshes(path: &str, file: &[u8]) -> Result<Vec<NamedMesh>, String> {
    let has = |extension| has_extension(Path::new(path), &[extension]);
    let mut meshes = if has("fbx") {
        read_with_ufbx(file, ufbx::FileFormat::Fbx)?
    } else if has("obj") {
        read_with_ufbx(file, ufbx::FileFormat::Obj)?
    } else if has("glb") {
        read_glb(file)?
    } else {
        return Err("it is no FBX, OBJ or binary glTF file".into());
    };
    meshes.retain(|mesh| !mesh.geometry.triangles.is_empty());
    if meshes.is_empty() {
        return Err("it has no triangle".into());
    }
    Ok(meshes)
}

fn read_with_ufbx(file: &[u8], format: ufbx::FileFormat) -> Result<Vec<NamedMesh>, String> {
    let allocator = || ufbx::AllocatorOpts { memory_limit: MEMORY_BYTES_MAX, ..Default::default() };
    let options = ufbx::LoadOpts {
        file_format: format,
        temp_allocator: allocator(),
        result_allocator: allocator(),
        ignore_animation: true,
        ignore_embedded: true,
        generate_missing_normals: true,
        obj_unit_meters: 1.0,
        ..Default::default()
    };
    let scene =
        ufbx::load_memory(file, options).map_err(|error| format!("it cannot be read: {}", error.description))?;
    if scene.meshes.iter().map(|mesh| mesh.num_triangles).sum::<usize>() > TRIANGLES_MAX {
        return Err(format!("it is past the limit of {TRIANGLES_MAX} triangles"));
    }
    let named = |mesh: &ufbx::Mesh| {
        let node = mesh.element.instances.iter().next();
        NamedMesh {
            name: node.map_or(&mesh.element.name, |node| &node.element.name).to_string(),
            geometry: triangulate(mesh),
            metres_per_unit: scene.settings.unit_meters,
        }
    };
    Ok(scene.meshes.iter().map(|mesh| named(mesh)).collect())
}

/// Cuts a mesh's faces into triangles, whose corners share a vertex where they are equal in every way.
fn triangulate(mesh: &ufbx::Mesh) -> Geometry {
    let mut geometry = Geometry::default();
    let mut index_by_bits = BTreeMap::new();
    let mut corners = vec![0; 3 * mesh.max_face_triangles];
    for &face in mesh.faces.iter().filter(|face| face.num_indices >= 3) {
        let triangle_count = mesh.triangulate_face(&mut corners, face) as usize;
        for triangle in &corners.as_chunks::<3>().0[..triangle_count] {
            let indices = triangle.map(|corner| {
                let vertex = vertex_at(mesh, corner as usize);
                *index_by_bits.entry(bits_of(&vertex)).or_insert_with(|| {
                    geometry.vertices.push(vertex);
                    geometry.vertices.len() as u32 - 1
                })
            });
            geometry.triangles.push(indices);
        }
    }
    geometry
}

fn vertex_at(mesh: &ufbx::Mesh, corner: usize) -> Vertex {
    let to_vector = |vector: ufbx::Vec3| DVec3::new(vector.x, vector.y, vector.z).as_vec3();
    let position = to_vector(mesh.vertex_position[corner]);
    let mut vertex = Vertex { position, normal: Vec3::Y, uv: [0.0; 2], color: Vec4::ONE };
    if mesh.vertex_normal.exists {
        vertex.normal = to_vector(mesh.vertex_normal[corner]).normalize_or(Vec3::Y);
    }
    if mesh.vertex_uv.exists {
        // Both formats count from the image's bottom left.
        let uv = mesh.vertex_uv[corner];
        vertex.uv = [uv.x as f32, 1.0 - uv.y as f32];
    }
    if mesh.vertex_color.exists {
        let color = mesh.vertex_color[corner];
        vertex.color = DVec4::new(color.x, color.y, color.z, color.w).as_vec4();
    }
    vertex
}

/// Returns all of a vertex's numbers in a form that can be sorted.
fn bits_of(vertex: &Vertex) -> Vec<u32> {
    let parts: [&[f32]; 4] = [vertex.position.as_ref(), vertex.normal.as_ref(), &vertex.uv, vertex.color.as_ref()];
    parts.into_iter().flatten().map(|number| number.to_bits()).collect()
}

fn read_glb(file: &[u8]) -> Result<Vec<NamedMesh>, String> {
    let model = Model::from_glb(file).map_err(|error| error.to_string())?;
    let named = |(index, mesh)| {
        let node = model.nodes.iter().find(|node| node.mesh == Some(index))?;
        Some(NamedMesh { name: node.name.clone(), geometry: join_parts(mesh), metres_per_unit: 1.0 })
    };
    Ok(model.meshes.iter().enumerate().filter_map(named).collect())
}

fn join_parts(mesh: &emberline_pose::Mesh) -> Geometry {
    Geometry::joined(mesh.parts.iter().map(|part| {
        let vertices = part.vertices.iter().map(|vertex| Vertex {
            position: vertex.position.into(),
            normal: vertex.normal.into(),
            uv: vertex.uv,
            color: Vec4::from(vertex.color.map(f32::from)) / 255.0,
        });
        Geometry { vertices: vertices.collect(), triangles: part.indices.as_chunks().0.to_vec() }
    }))
}
