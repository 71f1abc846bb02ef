//! The state that only some instances have. It is boxed, so that a plain effect stays small.

use std::collections::BTreeMap;
use std::sync::Arc;

use emberline_codec::Look;
use emberline_effects::format;
use glam::{DVec3, Vec3};

use super::link::InstanceIndex;
use super::model::AnimatedModel;
use super::ramp::Ramp;
use super::script_queue::ScriptQueue;
use super::sky_object::SkyObject;
use crate::math::RigidTransform;

/// What most instances never need.
#[derive(Debug, Default)]
pub(crate) struct Extras {
    /// The instances that are attached to this one, oldest attachment first.
    pub(crate) children: Vec<InstanceIndex>,
    /// The parts that events have given, which win over those of the effect.
    pub(crate) parts: BTreeMap<String, RigidTransform>,
    pub(crate) body: Option<Body>,
    pub(crate) scripts: ScriptQueue,
    /// Whether the game has said that the owner is not ready, so that its scripts wait.
    pub(crate) is_unready: bool,
    /// The ramp that a hook has set `transparency` on, until it is over.
    pub(crate) transparency_ramp: Option<Ramp>,
    /// The share of the instance's opacity that hooks have taken away.
    pub(crate) transparency: f32,
    /// What events have aimed the instance's beams at.
    pub(crate) targets: Vec<Target>,
    /// The footfalls of the next tick. They are cleared once it has run.
    pub(crate) footfalls: Vec<Footfall>,
    /// The geometry that replaces the instance's batch in the next tick. It is cleared once that has run.
    pub(crate) new_batch: Option<BatchGeometry>,
    /// Whether the instance has the drawable that draws batches.
    pub(crate) has_batch: bool,
    pub(crate) model: Option<Box<AnimatedModel>>,
    /// How many times the instance's model has been set or taken away.
    pub(crate) model_changes: u64,
    /// The instance's spin, in radians a second about an axis of its own.
    pub(crate) spin: DVec3,
    pub(crate) sky_object: Option<Box<SkyObject>>,
    /// Whether views get the instance's pose; `None` if no event has ever said.
    pub(crate) is_hosted: Option<bool>,
}

/// What shadows, foam and the drawing order need to know of an owner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Body {
    /// The least and the greatest corner of the owner at rest, in its own space.
    pub(crate) bounds: [Vec3; 2],
    /// How far the owner's transparent parts lie from its origin. Its effects draw after those.
    pub(crate) reach: f32,
    /// Whether the owner keeps its footprints and foam apart from the crowd's.
    pub(crate) is_important: bool,
    /// The serial of the instance whose body it is.
    pub(crate) serial: u64,
}

impl Body {
    pub(crate) fn new(owner: &format::Owner, serial: u64) -> Self {
        Self { bounds: owner.bounds.map(Vec3::from), reach: owner.reach, is_important: owner.important, serial }
    }

    /// Makes the body of an owner that describes none.
    pub(crate) fn of_person(serial: u64) -> Self {
        Self::new(&format::Owner::default(), serial)
    }
}

/// The checked contents of a `batch` event.
#[derive(Debug)]
pub(crate) struct BatchGeometry {
    pub(crate) look: Arc<Look>,
    /// The position, texture coordinates and colour of each vertex.
    pub(crate) vertices: Vec<[f32; 9]>,
}

/// A part of an owner, by the sender's id for that owner. The owner need not exist.
#[derive(Clone, Debug)]
pub(crate) struct Socket {
    pub(crate) owner_id: u64,
    pub(crate) part: String,
}

/// One end of a beam's hop.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    /// The part that `position` is relative to; `None` for the world.
    pub(crate) socket: Option<Socket>,
    pub(crate) position: DVec3,
}

/// One step of an owner, which may leave a footprint.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footfall {
    /// Where the foot is in the world; `None` for beside the owner.
    pub(crate) position: Option<DVec3>,
    pub(crate) is_right_foot: bool,
}
