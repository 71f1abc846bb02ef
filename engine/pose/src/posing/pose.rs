//! Where a model's nodes are at one instant.

use glam::{DAffine3, DQuat, DVec3};

use crate::model::Model;
use crate::model::transform::{LocalPose, rotation_of};

/// One instant of one model, filled by [`Model::pose`]. Keep it from frame to frame, and posing allocates nothing.
#[derive(Debug, Clone, Default)]
pub struct Pose {
    /// Each node's transform into the model's space.
    pub world: Vec<DAffine3>,
    /// Each node's transform in its parent's space, with its morph weights.
    locals: Vec<LocalPose>,
    /// The other side of a blend, which is kept only for its memory.
    earlier_locals: Vec<LocalPose>,
}

impl Model {
    /// Fills `pose` with the model at some seconds into the clip with an index, or at rest if there is no such clip.
    ///
    /// The time is clamped to the clip, so looping is for the caller to do.
    pub fn pose(&self, playing: Option<(usize, f64)>, pose: &mut Pose) {
        self.blend(playing, None, 0.0, pose);
    }

    /// Fills `pose` as [`Self::pose`] does, but with each node `weight` of the way, from 0 to 1, towards `earlier`.
    pub fn blend(&self, playing: Option<(usize, f64)>, earlier: Option<(usize, f64)>, weight: f64, pose: &mut Pose) {
        self.sample(playing, &mut pose.locals);
        if weight > 0.0 {
            self.sample(earlier, &mut pose.earlier_locals);
            for (local, earlier_local) in pose.locals.iter_mut().zip(&pose.earlier_locals) {
                local.blend_towards(earlier_local, weight.min(1.0));
            }
        }

        // Parents come before their children, so one pass is enough.
        pose.world.clear();
        for (node, local) in self.nodes.iter().zip(&pose.locals) {
            let in_parent = node.matrix.unwrap_or_else(|| local.affine());
            let in_model = match node.parent {
                Some(parent) => pose.world[parent] * in_parent,
                None => in_parent,
            };
            pose.world.push(in_model);
        }
    }

    /// Fills `locals` with each node at rest, and then applies the clip's channels.
    fn sample(&self, playing: Option<(usize, f64)>, locals: &mut Vec<LocalPose>) {
        locals.clear();
        locals.extend(self.nodes.iter().map(|node| node.rest));

        let Some((clip_index, seconds)) = playing else { return };
        let Some(clip) = self.clips.get(clip_index) else { return };
        // Unlike `clamp`, this turns NaN into 0.
        let seconds = if seconds > 0.0 { seconds.min(clip.seconds) } else { 0.0 };
        for channel in &clip.channels {
            channel.apply(seconds, &mut locals[channel.node]);
        }
    }
}

impl Pose {
    /// A node's position and rotation in the model's space, without its scale.
    ///
    /// They are always finite: an unknown node is at the origin, and one that is scaled to nothing is not rotated.
    pub fn node_transform(&self, node: usize) -> (DVec3, DQuat) {
        let transform = match self.world.get(node) {
            Some(transform) if transform.is_finite() => transform,
            _ => &DAffine3::IDENTITY,
        };
        (transform.translation, rotation_of(&transform.matrix3))
    }

    /// A node's morph weights. There are as many as the part of its mesh with the most targets has.
    pub fn weights(&self, node: usize) -> &[f32] {
        match self.locals.get(node) {
            Some(local) => &local.weights[..local.target_count],
            None => &[],
        }
    }

    /// For each joint of a skin, the transform from the bind pose into the model's space.
    pub fn joints(&self, model: &Model, skin: usize) -> impl Iterator<Item = DAffine3> {
        let joint_count = model.skins.get(skin).map_or(0, |skin| skin.joints.len());
        (0..joint_count).map(move |joint| self.joint_transform(model, skin, joint))
    }

    /// For one joint of a skin, the transform from the bind pose into the model's space.
    pub(super) fn joint_transform(&self, model: &Model, skin: usize, joint: usize) -> DAffine3 {
        let skin = &model.skins[skin];
        match self.world.get(skin.joints[joint]) {
            Some(&joint_to_model) => joint_to_model * skin.inverse_binds[joint],
            None => DAffine3::IDENTITY,
        }
    }
}
