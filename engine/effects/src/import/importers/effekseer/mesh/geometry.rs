//! A model's vertices and triangles.

use glam::{Vec3, Vec4};

use super::material::Culling;

pub(super) struct Vertex {
    pub(super) position: Vec3,
    pub(super) normal: Vec3,
    pub(super) uv: [f32; 2],
    /// The vertex's gamma-encoded red, green and blue, and its alpha.
    pub(super) color: Vec4,
}

#[derive(Default)]
pub(super) struct Mesh {
    pub(super) vertices: Vec<Vertex>,
    /// The indices of each triangle's three vertices.
    pub(super) triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// Makes the triangles go anticlockwise about the normals, as glTF's fronts do, or the other way to show backs.
    pub(super) fn orient_triangles(&mut self, culling: Culling) {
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
