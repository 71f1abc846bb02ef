//! A model before it is written: its parts, its joints and its clips.

use glam::{DQuat, DVec3};

use crate::shape::Shape;

/// One mesh, with the joints and clips that move it.
pub(crate) struct Model {
    pub(crate) parts: Vec<Part>,
    /// The skeleton, which is empty in a rigid model. The first joint is the root, and parents come before children.
    pub(crate) joints: &'static [Joint],
    pub(crate) clips: Vec<Clip>,
}

impl Model {
    /// Returns a model of one part, which does not move.
    pub(crate) fn rigid(shape: Shape, material: Material) -> Self {
        Self { parts: vec![Part { shape, material }], joints: &[], clips: Vec::new() }
    }

    /// Returns the offset from a joint's parent to the joint, at rest.
    pub(crate) fn offset_from_parent(&self, joint: &Joint) -> DVec3 {
        let parent_position = joint.parent.map_or(DVec3::ZERO, |parent| self.joints[usize::from(parent)].position);
        joint.position - parent_position
    }
}

/// The triangles of a model that share one material.
pub(crate) struct Part {
    pub(crate) shape: Shape,
    pub(crate) material: Material,
}

/// How a part looks. Its vertex colours multiply this.
pub(crate) enum Material {
    /// The part is lit by the scene, with no shine.
    Matte,
    /// The part is matte, and has UVs for the texture that an effect gives it.
    Bare,
    /// The part gives off this linear colour.
    Glowing(DVec3),
    /// The part is unlit, blended and double-sided.
    Sky(Option<Texture>),
}

pub(crate) struct Texture {
    pub(crate) png: Vec<u8>,
    /// Whether the texture repeats past its edges, instead of stretching them.
    pub(crate) repeats: bool,
}

/// A joint of a skeleton. At rest none is rotated, so that effects on one start with the model's own axes.
pub(crate) struct Joint {
    pub(crate) name: &'static str,
    /// The index of the joint's parent, or `None` for the root.
    pub(crate) parent: Option<u8>,
    /// The joint's position at rest, in the model's space.
    pub(crate) position: DVec3,
}

/// One joint's difference from rest, in its parent's space.
#[derive(Clone, Copy)]
pub(crate) struct JointPose {
    pub(crate) shift: DVec3,
    pub(crate) rotation: DQuat,
}

impl JointPose {
    pub(crate) const REST: Self = Self { shift: DVec3::ZERO, rotation: DQuat::IDENTITY };
}

/// An animation of all of a model's joints.
pub(crate) struct Clip {
    pub(crate) name: &'static str,
    pub(crate) seconds: f64,
    /// The keys, which are evenly spaced with one at each end. Each has a pose for every joint.
    pub(crate) keys: Vec<Vec<JointPose>>,
}
