//! Particles that are copies of a model, which is in its rest pose and sized to a radius of 1.
//!
//! On the lane path each particle gets rows of the scene table for its nodes, for one frame. On the GPU path a compute
//! pass gives each instance a transform of its own. On both, all of a source's particles share one set of joints.

use std::ops::Range;

use emberline_codec::Source;
use emberline_lane::Lane;
use emberline_proto::AssetHash;
use glam::Vec2;

use super::instance::{NO_JOINTS, PartInstance, ParticleInstance, UNLIT};
use super::parts::Parts;
use super::scene_table::{INPUT_ROWS, ModelRows, SceneTable, matrix_rows};
use crate::assets::shared_model::SharedModel;
use crate::scene::particles::MeshParticle;
use crate::scene::viewpoint::Viewpoint;

/// One part of a source's model, for the GPU path.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ParticlePart {
    /// The part's number among the frame's.
    pub(crate) number: u32,
    pub(crate) texture: AssetHash,
    /// The part's instance as it is for a white particle with unit axes at the eye.
    pub(crate) instance: ParticleInstance,
}

/// What the mesh particles of one frame hold.
#[derive(Debug, Default)]
pub(super) struct MeshParticles {
    /// The rows of the scene table that they have taken, for this frame alone.
    rows: Vec<Range<u32>>,
    /// The parts of the source in hand. The list is kept for its memory.
    parts: Vec<ParticlePart>,
}

impl MeshParticles {
    /// Gives the last frame's rows back.
    pub(super) fn free_rows(&mut self, table: &mut SceneTable) {
        // They go in reverse, so that the next frame's particles get the same rows.
        for rows in self.rows.drain(..).rev() {
            table.free(rows);
        }
    }

    /// Takes rows for a model's joints, which it writes, and for `node_count` nodes after them.
    fn take_rows(&mut self, model: &SharedModel, node_count: u64, table: &mut SceneTable) -> Option<ModelRows> {
        let rows = table.allocate(u64::from(model.joint_count) + node_count)?;
        let first_joint = rows.start;
        table.write_joints(model, &model.rest_pose, first_joint);
        self.rows.push(rows);
        Some(ModelRows { first_joint, first_node: first_joint + model.joint_count })
    }

    /// The lane path: writes each particle's rows, and returns the first one's first. `None` if the table is full.
    pub(super) fn write_rows(
        &mut self,
        model: &SharedModel,
        particles: &[MeshParticle],
        table: &mut SceneTable,
    ) -> Option<u32> {
        let rows_each = rows_each(model, particles);
        let rows = self.take_rows(model, particles.len() as u64 * u64::from(rows_each), table)?;
        let to_unit_radius = model.to_unit_radius();
        for (particle, index) in particles.iter().zip(0..) {
            let own_rows = ModelRows { first_node: rows.first_node + index * rows_each, ..rows };
            table.write_nodes(model, &model.rest_pose, particle.transform * to_unit_radius, own_rows);
            if let Some(inputs) = &particle.inputs {
                table.write_inputs(own_rows.first_node + model.drawables.len() as u32, inputs);
            }
        }
        Some(rows.first_node)
    }

    /// The GPU path: lists the parts that each of a source's particles is made of. `None` if the table is full.
    pub(super) fn list_parts(
        &mut self,
        source: &Source,
        model: &SharedModel,
        table: &mut SceneTable,
        parts: &mut Parts,
    ) -> Option<&[ParticlePart]> {
        let first_joint_row = if model.joint_count > 0 { self.take_rows(model, 0, table)?.first_joint } else { 0 };
        self.parts.clear();
        for (number, drawable) in model.drawables.iter().enumerate() {
            let joints_row = drawable.first_joint.map_or(NO_JOINTS, |first_joint| first_joint_row + first_joint);
            let node_transform = model.particle_node_transform(drawable);
            for piece in drawable.pieces.clone() {
                let mut instance = white_instance(source, model, piece, joints_row);
                // The compute pass sets the scroll, so until then it can say when the part shows.
                instance.scroll = Vec2::new(number as f32, model.drawables.len() as f32);
                self.parts.push(ParticlePart {
                    number: parts.number(model, piece, model.rest_pose.weights(drawable.node)),
                    texture: model.pieces[piece].texture,
                    instance: ParticleInstance { instance, transform: matrix_rows(node_transform) },
                });
            }
        }
        Some(&self.parts)
    }
}

/// The lane path: commits a draw for each piece, with an instance for each particle. Their rows start at `first_node`.
pub(super) fn commit(
    lane: &mut Lane,
    source: &Source,
    view: &Viewpoint,
    model: &SharedModel,
    particles: &[MeshParticle],
    first_node: u32,
    parts: &mut Parts,
) {
    let node_count = model.drawables.len();
    let rows_each = rows_each(model, particles);
    let anchor = view.placement(source).anchor;
    for (node, drawable) in model.drawables.iter().enumerate() {
        for piece in drawable.pieces.clone() {
            let white = white_instance(source, model, piece, 0);
            let showing =
                particles.iter().zip(0..).filter(|(particle, _)| particle.shows_node(source.look(), node, node_count));
            let instances = parts.add_instances(showing.map(|(particle, index)| {
                let first_row = first_node + index * rows_each;
                let mut instance = white;
                instance.row = first_row + node as u32;
                // Unless the draw has a graph, this is replaced by the layer once the frame is planned.
                instance.layer = first_row + node_count as u32;
                instance.color *= particle.color.with_w(1.0);
                instance.opacity = particle.color.w;
                instance.scroll = particle.scroll;
                instance
            }));
            let part = parts.number(model, piece, model.rest_pose.weights(drawable.node));
            view.begin_draw(lane, source, model.pieces[piece].texture, anchor).mesh(part, instances);
        }
    }
}

/// The rows that each particle takes: one for each drawable node, and then any for its graph's inputs.
fn rows_each(model: &SharedModel, particles: &[MeshParticle]) -> u32 {
    let has_inputs = particles.first().is_some_and(|particle| particle.inputs.is_some());
    model.drawables.len() as u32 + if has_inputs { INPUT_ROWS } else { 0 }
}

/// The instance of one piece of a white particle.
fn white_instance(source: &Source, model: &SharedModel, piece: usize, row: u32) -> PartInstance {
    let mut instance = PartInstance::new(&model.part(piece).material, row);
    if source.look().material().unlit {
        instance.flags |= UNLIT;
    }
    instance
}
