//! Particles that are copies of a model, which is in its rest pose and sized to a radius of 1.

use std::ops::Range;

use emberline_codec::Source;
use emberline_lane::Lane;
use emberline_proto::AssetHash;
use glam::{DAffine3, DVec3};

use super::entity::{full_table, write_joints, write_nodes};
use super::parts::{Copy, NO_JOINTS, ParticleCopy, UNLIT};
use super::table::lines_of;
use super::{Loading, Models};
use crate::asset::Shape;
use crate::particles::MeshParticle;
use crate::viewpoint::Viewpoint;

/// One part of a source's model, for the GPU path.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ParticlePart {
    /// Among the frame's parts.
    pub(crate) number: u32,
    pub(crate) texture: AssetHash,
    /// As it is for a white particle with unit axes at the eye.
    pub(crate) copy: ParticleCopy,
}

fn to_unit_radius(shape: &Shape) -> DAffine3 {
    DAffine3::from_scale(DVec3::splat(shape.model.radius().max(1e-9).recip()))
}

/// One piece of a white particle.
fn plain_copy(source: &Source, shape: &Shape, piece: usize, row: u32) -> Copy {
    let mut copy = Copy::of(&shape.part(piece).material, row);
    if source.look().material().unlit {
        copy.flags |= UNLIT;
    }
    copy
}

impl Models {
    /// Takes rows of the table for this frame alone: the model's joints, which it writes, and then `nodes` more.
    fn passing_rows(&mut self, shape: &Shape, nodes: u64) -> Option<Range<u32>> {
        let rows = self.table.allocate(u64::from(shape.joints) + nodes)?;
        write_joints(&mut self.table, shape, &shape.rest, rows.start);
        self.passing.push(rows.clone());
        Some(rows)
    }

    /// The lane path: commits a source's particles, which are in drawing order.
    pub(crate) fn commit_particles(
        &mut self,
        lane: &mut Lane,
        source: &Source,
        particles: &[MeshParticle],
        view: &Viewpoint,
        loading: &mut Loading<'_>,
    ) {
        let Some((shape, true)) = loading.catalog.shape(source.look().texture()) else { return };
        let nodes = shape.drawables.len() as u32;
        let Some(rows) = self.passing_rows(shape, particles.len() as u64 * u64::from(nodes)) else {
            return loading.refuse(source, full_table);
        };
        let first_node = rows.start + shape.joints;
        let fitted = to_unit_radius(shape);
        for (particle, nth) in particles.iter().zip(0..) {
            let placement = particle.transform * fitted;
            write_nodes(&mut self.table, shape, &shape.rest, placement, [first_node + nth * nodes, rows.start]);
        }

        let anchor = view.placement(source).anchor;
        for (drawable, row) in shape.drawables.iter().zip(first_node..) {
            for piece in drawable.pieces.clone() {
                let plain = plain_copy(source, shape, piece, row);
                let copies = self.parts.add(particles.iter().zip(0..).map(|(particle, nth)| {
                    let mut copy = plain;
                    copy.row += nth * nodes;
                    copy.color *= particle.color.with_w(1.0);
                    copy.opacity = particle.color.w;
                    copy.scroll = particle.scroll;
                    copy
                }));
                let part = self.parts.number(shape, piece, shape.rest.weights(drawable.node));
                view.begin_draw(lane, source, shape.pieces[piece].texture, anchor).mesh(part, copies);
            }
        }
    }

    /// The GPU path: the parts that each of a source's particles is made of. None until its model is resident.
    pub(crate) fn particle_parts(&mut self, source: &Source, loading: &mut Loading<'_>) -> &[ParticlePart] {
        let Some((shape, true)) = loading.catalog.shape(source.look().texture()) else { return &[] };
        let mut first_joint = 0;
        if shape.joints > 0 {
            let Some(rows) = self.passing_rows(shape, 0) else {
                loading.refuse(source, full_table);
                return &[];
            };
            first_joint = rows.start;
        }

        self.particle_parts.clear();
        let fitted = to_unit_radius(shape);
        for drawable in &shape.drawables {
            let joints = drawable.joints.map_or(NO_JOINTS, |joints| first_joint + joints);
            // Joints place a skinned mesh, and its own node does not.
            let node = if drawable.joints.is_some() { fitted } else { fitted * shape.rest.world[drawable.node] };
            for piece in drawable.pieces.clone() {
                self.particle_parts.push(ParticlePart {
                    number: self.parts.number(shape, piece, shape.rest.weights(drawable.node)),
                    texture: shape.pieces[piece].texture,
                    copy: ParticleCopy { copy: plain_copy(source, shape, piece, joints), transform: lines_of(node) },
                });
            }
        }
        &self.particle_parts
    }
}
