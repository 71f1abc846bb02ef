//! Where a node's particles are kept.

use emberline_codec::{Header, Pose, SourceId};
use emberline_effects::format::Space;
use emberline_proto::{Tick, v1::keyframe};
use glam::{DQuat, DVec3};

use crate::Engine;
use crate::animated::Brood;
use crate::mount::Mount;
use crate::owners::Instance;
use crate::particles::{Inputs, PlainPool};
use crate::program::Node;
use crate::tracks::TrackedPool;
use crate::world::World;

/// Pools of one node of one rig. Each covers a quarter of its reach, some 400 m at the default tolerance.
pub(crate) const POOLS_MAX: usize = 64;

/// The particles of one node about one fixed origin: one source, if it is drawn.
#[derive(Debug)]
pub(crate) struct Pool {
    pub(crate) id: SourceId,
    pub(crate) origin: DVec3,
    pub(crate) inputs: Inputs<f32>,
    /// For a node with children, and for every node of the reference.
    pub(crate) plain: Option<Box<PlainPool>>,
    pub(crate) tracked: Option<TrackedPool>,
}

impl Pool {
    pub(crate) fn new(
        id: SourceId,
        origin: DVec3,
        (node, mount, instance): (&Node, &Mount, &Instance),
        world: &World,
        engine: Engine,
        tick: Tick,
    ) -> Self {
        let inputs = mount.inputs(node, origin, instance.scale, world);
        let reference = matches!(engine, Engine::Reference);
        let tracked = node.coding.as_ref().filter(|_| !reference).map(|coding| {
            let header = Header {
                id,
                look: coding.look.clone(),
                origin,
                space: match node.space {
                    Space::World => keyframe::Space::Unspecified,
                    Space::Anchored => keyframe::Space::Anchored,
                    Space::Local => keyframe::Space::Local,
                },
                scale: instance.scale,
                size_scale: if node.scale_size { instance.scale } else { 1.0 },
                owner: instance.owner_id,
                audience: instance.audience(),
            };
            TrackedPool::new(header, node, &inputs, &world.scenery, tick)
        });
        let mut pool = Self {
            id,
            origin,
            inputs,
            plain: (node.animation.is_none() && (reference || node.children > 0)).then(Box::default),
            tracked,
        };
        pool.follow_pose(node, mount, instance);
        pool
    }

    /// Has the next block carry the emitter's pose.
    pub(crate) fn follow_pose(&mut self, node: &Node, mount: &Mount, instance: &Instance) {
        if let Some(tracked) = &mut self.tracked {
            let rotation = if node.shows_rotation { mount.now.rotation } else { DQuat::IDENTITY };
            let pose = Pose::new(mount.now.position, rotation, instance.shown.opacity, instance.shown.standing);
            tracked.set_pose(pose, instance.changes.teleported);
        }
    }

    #[inline(always)]
    pub(crate) fn live(&self) -> usize {
        match (&self.tracked, &self.plain) {
            (Some(tracked), _) => tracked.source.live(),
            (None, plain) => plain.as_ref().map_or(0, |plain| plain.live()),
        }
    }
}

/// A node's pools. There is more than one only while its emitter has left particles far behind.
#[derive(Debug, Default)]
pub(crate) struct Pools {
    pub(crate) list: Vec<Pool>,
    /// The exact state of an animated node's particles, whichever pool each is drawn in.
    pub(crate) brood: Option<Box<Brood>>,
    /// Numbers them.
    made: u16,
}

impl Pools {
    /// Names a node's next pool. Ids rise with rigs and then nodes, so that at equal depth children draw after parents.
    pub(crate) fn next_id(&mut self, rig_serial: u64, node: usize) -> SourceId {
        loop {
            let id = SourceId(rig_serial << 24 | (node as u64) << 16 | u64::from(self.made));
            self.made = self.made.wrapping_add(1);
            if self.list.iter().all(|pool| pool.id != id) {
                return id;
            }
        }
    }
}
