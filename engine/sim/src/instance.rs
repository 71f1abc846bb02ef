//! One playing effect, as events leave it.

use std::sync::Arc;

use emberline_effects::Effect;
use emberline_proto::limits;
use glam::{DQuat, DVec3};

use crate::Sender;

/// The places of the built-in parameters.
pub(crate) const OPACITY: usize = 0;
pub(crate) const DENSITY: usize = 1;

/// How far along its end an instance is. It only ever goes forward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Life {
    Playing,
    /// A newer instance took its id. Its endless emitters stop, since no event could stop them any more.
    Replaced,
    Stopped,
    Killed,
}

#[derive(Debug)]
pub(crate) struct Instance {
    pub(crate) effect: Arc<Effect>,
    /// Who spawned it, and as which id.
    pub(crate) sender: Sender,
    pub(crate) id: u64,
    pub(crate) position: DVec3,
    pub(crate) rotation: DQuat,
    pub(crate) velocity: DVec3,
    pub(crate) scale: f32,
    pub(crate) parameters: Vec<f32>,
    pub(crate) life: Life,
    /// Its rigs that have not finished.
    pub(crate) rigs: usize,
    pub(crate) changes: Changes,
}

/// What has happened to an instance since the last tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Changes {
    /// Its position, rotation or opacity differs.
    pub(crate) pose: bool,
    /// An event gave its position, so its velocity does not move it in this tick.
    pub(crate) placed: bool,
    pub(crate) teleported: bool,
}

impl Instance {
    /// Moves it by its velocity.
    pub(crate) fn coast(&mut self, seconds: f64) {
        if !self.changes.placed && self.velocity != DVec3::ZERO {
            let edge = DVec3::splat(limits::WORLD_METRES_MAX);
            self.position = (self.position + self.velocity * seconds).clamp(-edge, edge);
            self.changes.pose = true;
        }
    }
}
