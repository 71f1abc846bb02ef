//! Where a model's nodes are at one instant.

use glam::{DAffine3, DQuat, DVec3};

use crate::Model;
use crate::transform::{Local, rotation_of};

/// One instant of one model, filled by [`Model::pose`]. Keep it from frame to frame, and posing allocates nothing.
#[derive(Debug, Clone, Default)]
pub struct Pose {
    /// Each node's transform into the model's space.
    pub world: Vec<DAffine3>,
    locals: Vec<Local>,
    /// The other side of a blend.
    earlier: Vec<Local>,
}

impl Model {
    /// Fills `pose` with the model at some seconds into a clip, or at rest if there is no such clip.
    /// The time is clamped to the clip: looping is the caller's.
    pub fn pose(&self, playing: Option<(usize, f64)>, pose: &mut Pose) {
        self.blend(playing, None, 0.0, pose);
    }

    fn sample(&self, playing: Option<(usize, f64)>, locals: &mut Vec<Local>) {
        locals.clear();
        locals.extend(self.nodes.iter().map(|node| node.rest));
        if let Some((clip, seconds)) = playing
            && let Some(clip) = self.clips.get(clip)
        {
            let seconds = if seconds > 0.0 { seconds.min(clip.seconds) } else { 0.0 };
            for channel in &clip.channels {
                channel.apply(seconds, &mut locals[channel.node]);
            }
        }
    }

    /// The same, but each node is `weight` of the way, from 0 to 1, towards where it is in an `earlier` pose.
    pub fn blend(&self, playing: Option<(usize, f64)>, earlier: Option<(usize, f64)>, weight: f64, pose: &mut Pose) {
        self.sample(playing, &mut pose.locals);
        if weight > 0.0 {
            self.sample(earlier, &mut pose.earlier);
            pose.locals
                .iter_mut()
                .zip(&pose.earlier)
                .for_each(|(local, earlier)| local.approach(earlier, weight.min(1.0)));
        }
        pose.world.clear();
        for (node, local) in self.nodes.iter().zip(&pose.locals) {
            let own = node.matrix.unwrap_or_else(|| local.affine());
            pose.world.push(node.parent.map_or(own, |parent| pose.world[parent] * own));
        }
    }
}

impl Pose {
    /// A node's position and rotation in the model's space, without its scale. Always finite: an unknown node is at the
    /// origin, and one that is scaled to nothing is not rotated.
    pub fn frame(&self, node: usize) -> (DVec3, DQuat) {
        let world = self.world.get(node).filter(|world| world.is_finite()).unwrap_or(&DAffine3::IDENTITY);
        (world.translation, rotation_of(&world.matrix3))
    }

    /// A node's morph weights: as many as the part of its mesh with the most targets has.
    pub fn weights(&self, node: usize) -> &[f32] {
        self.locals.get(node).map_or(&[], |local| &local.weights[..local.targets])
    }

    /// For each joint of a skin, the transform from the bind pose into the model's space.
    pub fn joints(&self, model: &Model, skin: usize) -> impl Iterator<Item = DAffine3> {
        let count = model.skins.get(skin).map_or(0, |skin| skin.joints.len());
        (0..count).map(move |joint| self.joint(model, skin, joint))
    }

    pub(crate) fn joint(&self, model: &Model, skin: usize, joint: usize) -> DAffine3 {
        let skin = &model.skins[skin];
        self.world.get(skin.joints[joint]).map_or(DAffine3::IDENTITY, |&world| world * skin.inverse_binds[joint])
    }
}
