//! Makes triangles of mesh particles. It follows the renderer's `models/particles.rs` and `mesh.wgsl`.

use std::ops::Range;

use emberline_codec::Source;
use emberline_lane::{Lane, Vertex};
use emberline_pose::{Material, Part};
use glam::{Affine3A, DAffine3, Mat3A, Vec2, Vec3, Vec3A, Vec4};

use super::layout::DetailedVertex;
use crate::assets::shared_model::{Drawable, SharedModel};
use crate::scene::particles::MeshParticle;
use crate::scene::viewpoint::Viewpoint;
use crate::shading::mesh_surface::MeshSurface;

/// The most vertices of mesh particles in one frame, which take 72 MiB.
pub(super) const MESH_VERTICES_MAX: usize = 1 << 19;
/// The most indices. A closed surface has six for each vertex.
const MESH_INDICES_MAX: usize = 6 * MESH_VERTICES_MAX;

/// The copies of one piece of a model, which one draw of the lane names.
#[derive(Debug)]
pub(super) struct MeshDraw {
    /// Its range of the frame's indices.
    pub(super) indices: Range<u32>,
    pub(super) material: Material,
}

/// A vertex of a piece in the model's rest pose, in its node's space, with its material's colour multiplied in.
#[derive(Debug)]
struct RestVertex {
    position: Vec3A,
    normal: Vec3A,
    uv: Vec2,
    color: Vec4,
}

/// The frame had no room for all of a source's particles.
pub(super) struct OverLimit;

/// A frame's detailed vertices and its indices, which begin with those of its mesh particles.
#[derive(Debug, Default)]
pub(super) struct Triangles {
    pub(super) vertices: Vec<DetailedVertex>,
    pub(super) indices: Vec<u32>,
    /// Each draw, by the number of the part that it is committed as.
    pub(super) mesh_draws: Vec<MeshDraw>,
    /// The piece in hand. The list is kept for its memory.
    rest: Vec<RestVertex>,
}

impl Triangles {
    pub(super) fn clear(&mut self) {
        self.vertices.clear();
        self.indices.clear();
        self.mesh_draws.clear();
    }

    /// Commits a draw for each piece of a source's model, with a copy for each particle.
    pub(super) fn commit_meshes(
        &mut self,
        lane: &mut Lane,
        source: &Source,
        model: &SharedModel,
        particles: &[MeshParticle],
        view: &Viewpoint,
    ) -> Result<(), OverLimit> {
        let anchor = view.placement(source).anchor;
        for (node, drawable) in model.drawables.iter().enumerate() {
            let showing =
                particles.iter().filter(|particle| particle.shows_node(source.look(), node, model.drawables.len()));
            let copies = showing.clone().count();
            if copies == 0 {
                continue;
            }
            let to_particle = model.particle_node_transform(drawable);
            for piece in drawable.pieces.clone() {
                let part = model.part(piece);
                self.require_room(part, copies)?;
                self.pose(model, drawable, part);
                let first_index = self.indices.len() as u32;
                for particle in showing.clone() {
                    let from_eye = DAffine3::from_translation(-view.camera.position) * particle.transform * to_particle;
                    self.add_copy(part, particle, single_precision(from_eye));
                }

                let number = self.mesh_draws.len() as u32;
                let material =
                    Material { unlit: part.material.unlit || source.look().material().unlit, ..part.material };
                self.mesh_draws.push(MeshDraw { indices: first_index..self.indices.len() as u32, material });
                view.begin_draw(lane, source, model.pieces[piece].texture, anchor).mesh(number, 0..copies as u32);
            }
        }
        Ok(())
    }

    fn require_room(&self, part: &Part, copies: usize) -> Result<(), OverLimit> {
        let fits = |each: usize, room: usize| each.saturating_mul(copies) <= room;
        let has_room = fits(part.vertices.len(), MESH_VERTICES_MAX - self.vertices.len())
            && fits(part.indices.len(), MESH_INDICES_MAX - self.indices.len());
        if has_room { Ok(()) } else { Err(OverLimit) }
    }

    /// Morphs and skins a part as its model's rest pose has it, which all the copies share.
    fn pose(&mut self, model: &SharedModel, drawable: &Drawable, part: &Part) {
        let weights = model.rest_pose.weights(drawable.node);
        let skin = model.gltf.nodes[drawable.node].skin;
        let joints: Vec<_> =
            skin.into_iter().flat_map(|skin| model.rest_pose.joints(&model.gltf, skin)).map(single_precision).collect();
        let material_color = MeshSurface::of(&part.material).color;

        self.rest.clear();
        for (index, vertex) in part.vertices.iter().enumerate() {
            let mut rest = RestVertex {
                position: vertex.position.into(),
                normal: vertex.normal.into(),
                uv: vertex.uv.into(),
                color: Vec4::from(vertex.color.map(f32::from)) / f32::from(u8::MAX) * material_color,
            };
            for (target, &weight) in part.morphs.iter().zip(weights) {
                let [position_change, normal_change] = target[index].map(Vec3A::from);
                rest.position += position_change * weight;
                rest.normal += normal_change * weight;
            }
            if !joints.is_empty() && vertex.weights != [0; 4] {
                rest = skinned(rest, vertex, &joints);
            }
            self.rest.push(rest);
        }
    }

    /// Adds the piece in hand for one particle. `transform` takes it to the world's axes about the camera.
    fn add_copy(&mut self, part: &Part, particle: &MeshParticle, transform: Affine3A) {
        let Mat3A { x_axis, y_axis, z_axis } = transform.matrix3;
        // A negative determinant flips both the normal and the side of a triangle that is its front.
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        // Cofactors keep a normal square to a stretched surface.
        let cofactors = Mat3A::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis));
        let normal_matrix = if is_mirrored { -cofactors } else { cofactors };
        let scale = [x_axis, y_axis, z_axis].map(Vec3A::length);
        // A graph has the scroll in its particle's cell.
        let scroll = if particle.inputs.is_some() { Vec2::ZERO } else { particle.scroll };
        let inputs = particle.inputs.unwrap_or_default();

        let first_vertex = self.vertices.len() as u32;
        self.vertices.extend(self.rest.iter().map(|rest| DetailedVertex {
            vertex: Vertex {
                position: transform.transform_point3a(rest.position).into(),
                uv: (rest.uv + scroll).into(),
                color: (rest.color * particle.color.with_w(1.0)).into(),
            },
            normal: (normal_matrix * rest.normal).normalize_or(Vec3::Y.into()).into(),
            opacity: particle.color.w,
            scale,
            inputs,
        }));
        let (triangles, _) = part.indices.as_chunks::<3>();
        for &[first, second, third] in triangles {
            let corners = if is_mirrored { [first, third, second] } else { [first, second, third] };
            self.indices.extend(corners.map(|corner| first_vertex + corner));
        }
    }
}

/// A vertex as its joints move it.
fn skinned(rest: RestVertex, vertex: &emberline_pose::Vertex, joints: &[Affine3A]) -> RestVertex {
    let mut moved = RestVertex { position: Vec3A::ZERO, normal: Vec3A::ZERO, ..rest };
    for (joint, weight) in vertex.joints.into_iter().zip(vertex.weights) {
        let Some(joint) = joints.get(usize::from(joint)) else { continue };
        let share = f32::from(weight) / f32::from(u16::MAX);
        moved.position += joint.transform_point3a(rest.position) * share;
        moved.normal += joint.transform_vector3a(rest.normal) * share;
    }
    moved
}

fn single_precision(transform: DAffine3) -> Affine3A {
    Affine3A::from_mat3_translation(transform.matrix3.as_mat3(), transform.translation.as_vec3())
}
