//! A model's vertices and triangles.

use glam::{Vec2, Vec3, Vec4};

/// The sides of its triangles that a model shows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Culling {
    ShowFronts,
    ShowBacks,
    DoubleSided,
}

#[derive(Clone, Copy)]
pub(crate) struct Vertex {
    pub(crate) position: Vec3,
    pub(crate) normal: Vec3,
    /// The texture coordinates, from the image's top left.
    pub(crate) uv: [f32; 2],
    /// The vertex's gamma-encoded red, green and blue, and its alpha.
    pub(crate) color: Vec4,
}

#[derive(Clone, Default)]
pub(crate) struct Geometry {
    pub(crate) vertices: Vec<Vertex>,
    /// The indices of each triangle's three vertices.
    pub(crate) triangles: Vec<[u32; 3]>,
}

impl Geometry {
    /// Returns several meshes as one.
    pub(crate) fn joined(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut whole = Self::default();
        for part in parts {
            let first_index = whole.vertices.len() as u32;
            whole.triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|index| first_index + index)));
            whole.vertices.extend(part.vertices);
        }
        whole
    }

    /// Scales and then shifts the texture coordinates.
    pub(crate) fn with_uvs_mapped(mut self, scale: Vec2, offset: Vec2) -> Self {
        for vertex in &mut self.vertices {
            vertex.uv = (Vec2::from(vertex.uv) * scale + offset).into();
        }
        self
    }

    /// Makes the triangles go anticlockwise about the normals, as glTF's fronts do, or the other way to show backs.
    pub(crate) fn orient_triangles(&mut self, culling: Culling) {
        // A file winds all its triangles one way, so the majority decides.
        let votes: f32 = self.triangles.iter().map(|triangle| self.winding_sign(triangle)).sum();
        let is_clockwise = votes < 0.0;
        let wants_clockwise = culling == Culling::ShowBacks;
        if is_clockwise != wants_clockwise {
            for triangle in &mut self.triangles {
                triangle.swap(1, 2);
            }
        }
    }

    /// Returns 1 if a triangle goes anticlockwise about its first vertex's normal, and −1 if it goes clockwise.
    fn winding_sign(&self, triangle: &[u32; 3]) -> f32 {
        let [first, second, third] = triangle.map(|index| &self.vertices[index as usize]);
        let face_normal = (second.position - first.position).cross(third.position - first.position);
        face_normal.dot(first.normal).signum()
    }
}
