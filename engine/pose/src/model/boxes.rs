//! Axis-aligned boxes around a mesh's vertices, which `posing::bounds` moves in place of the vertices themselves.

use glam::{DVec3, Vec3};

/// A box whose edges lie along the axes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Aabb {
    /// The corner with the least coordinates.
    pub(crate) low: DVec3,
    /// The corner with the greatest coordinates.
    pub(crate) high: DVec3,
}

impl Aabb {
    /// The box that holds nothing, and whose union with another is that other.
    pub(crate) const EMPTY: Self = Self { low: DVec3::INFINITY, high: DVec3::NEG_INFINITY };
    /// The box that holds only the origin.
    pub(crate) const ZERO: Self = Self { low: DVec3::ZERO, high: DVec3::ZERO };

    /// The least box that holds both.
    pub(crate) fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Grows the box to hold a point.
    pub(crate) fn include(&mut self, point: Vec3) {
        let point = point.as_dvec3();
        *self = self.union(Self { low: point, high: point });
    }

    /// The box's eight corners.
    pub(crate) fn corners(self) -> [DVec3; 8] {
        // Each of an index's three bits picks the low or the high end of one axis.
        let ends = [self.low, self.high];
        std::array::from_fn(|index| DVec3::new(ends[index & 1].x, ends[index >> 1 & 1].y, ends[index >> 2].z))
    }
}

/// The box around the vertices that one joint moves, in the bind pose.
#[derive(Debug, Clone, Copy)]
pub(crate) struct JointBox {
    /// The joint's index in its skin.
    pub(crate) joint: usize,
    /// The box around every vertex in which the joint has some weight.
    pub(crate) aabb: Aabb,
}

/// The boxes around one mesh's vertices.
#[derive(Debug, Clone)]
pub(crate) struct MeshBoxes {
    /// The box around all the vertices.
    pub(crate) whole: Aabb,
    /// The box around the vertices that no joint moves, if there are any.
    pub(crate) unskinned: Option<Aabb>,
    /// A box for each joint that moves vertices, in rising order of joint.
    pub(crate) joints: Vec<JointBox>,
    /// For each morph target, the box around its offsets and zero.
    pub(crate) morphs: Vec<Aabb>,
}

impl MeshBoxes {
    /// The bytes of the two lists of boxes.
    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&self.joints[..]) + size_of_val(&self.morphs[..])
    }
}
