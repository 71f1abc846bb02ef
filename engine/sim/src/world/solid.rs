//! A model that particles bounce off.
//!
//! Its triangles stay in the model's own space, and each step is taken into that. So moving one builds nothing anew.

use std::sync::Arc;

use emberline_codec::Bounds;
use emberline_pose::{Model, Pose};
use glam::{DQuat, DVec3};

use super::collider::rotated_half_size;
use super::contact::{CLEARANCE_METRES, Contact};
use super::triangle_mesh::{Crossing, TriangleMesh};
use crate::input::SenderKey;

/// Where a model's own space is in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    pub(crate) position: DVec3,
    pub(crate) rotation: DQuat,
    pub(crate) scale: f64,
}

/// A model's shape at rest, at a place in the world. Each of its faces stops particles on both sides.
#[derive(Clone, Debug)]
pub(crate) struct Solid {
    /// The serial of its instance.
    pub(crate) serial: u64,
    /// Its instance's sender and id.
    pub(crate) key: SenderKey,
    pub(crate) mesh: Arc<TriangleMesh>,
    pub(crate) placement: Placement,
}

impl Solid {
    /// Returns the shape of a model at rest, or `None` if it has no triangles.
    pub(crate) fn mesh_of(model: &Model) -> Option<TriangleMesh> {
        let mut rest = Pose::default();
        model.pose(None, &mut rest);
        let mut points = Vec::new();
        rest.visit_triangles(model, |node, mut corners| {
            // Decals lie on a triangle's front, which a mirrored node swaps with its back.
            if rest.world[node].matrix3.determinant() < 0.0 {
                corners.reverse();
            }
            points.extend(corners);
        });
        let triangles: Vec<_> =
            (0..points.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
        (!triangles.is_empty()).then(|| TriangleMesh::new(points, triangles))
    }

    /// Returns the box about it, in the world's axes.
    pub(crate) fn bounds(&self) -> Bounds {
        let Placement { rotation, scale, .. } = self.placement;
        let Bounds { centre, half_size } = self.mesh.bounds;
        Bounds { centre: self.to_world(centre), half_size: rotated_half_size(rotation, half_size * scale) }
    }

    /// Returns a box in the model's own space about one of the world.
    pub(crate) fn local_bounds(&self, Bounds { centre, half_size }: Bounds) -> Bounds {
        let Placement { rotation, scale, .. } = self.placement;
        Bounds { centre: self.to_local(centre), half_size: rotated_half_size(rotation.conjugate(), half_size / scale) }
    }

    pub(crate) fn to_world(&self, local: DVec3) -> DVec3 {
        let Placement { position, rotation, scale } = self.placement;
        position + rotation * local * scale
    }

    fn to_local(&self, world: DVec3) -> DVec3 {
        let Placement { position, rotation, scale } = self.placement;
        rotation.conjugate() * (world - position) / scale
    }

    /// Returns what a step from `from` to `to` meets.
    pub(super) fn contact(&self, from: DVec3, to: DVec3) -> Option<Contact> {
        let crossing = self.first_crossing(from, to)?;
        Some(Contact::sliding(from, to, crossing.fraction, self.placement.rotation * crossing.normal, CLEARANCE_METRES))
    }

    pub(super) fn has_face_between(&self, from: DVec3, to: DVec3) -> bool {
        self.first_crossing(from, to).is_some()
    }

    fn first_crossing(&self, from: DVec3, to: DVec3) -> Option<Crossing> {
        self.mesh.first_crossing(self.to_local(from), self.to_local(to), |_| true)
    }
}
