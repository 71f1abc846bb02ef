//! Where a node's particles are kept.

use emberline_codec::{Header, Pose, SourceId};
use emberline_effects::format::Space;
use emberline_proto::{Tick, v1::keyframe};
use glam::{DQuat, DVec3};

use super::compile::Node;
use super::encode::{Conditions, Stream};
use super::stepped::SteppedBuffer;
use super::transform::EmitterTransform;
use crate::Engine;
use crate::memory::capacity_bytes;
use crate::scene::Instance;

/// Pools of one node of one emitter instance. Each covers a quarter of its reach, some 400 m at the default tolerance.
pub(crate) const POOLS_MAX: usize = 64;
/// The memory that an empty pool is accounted at: itself, and its source's tables.
const POOL_BYTES: usize = 2048;
/// A source's id is its emitter instance's serial, then its node in this many bits, and then its pool in as many.
const ID_PART_BITS: u32 = 12;

/// The particles of one node about one fixed origin: one source, if it is drawn.
#[derive(Debug)]
pub(crate) struct Pool {
    pub(crate) id: SourceId,
    pub(crate) origin: DVec3,
    /// The most particles that it has held, and so has memory for.
    pub(crate) peak: usize,
    /// For a node with children, and for every node of the reference.
    pub(crate) stepped: Option<Box<SteppedBuffer>>,
    /// For a node that is drawn, except in the reference.
    pub(crate) stream: Option<Stream>,
}

impl Pool {
    /// A pool that is first born into at `tick`.
    pub(crate) fn new(
        id: SourceId,
        origin: DVec3,
        (node, instance): (&Node, &Instance),
        conditions: &Conditions<'_>,
        (engine, tick): (Engine, Tick),
    ) -> Self {
        let is_reference = matches!(engine, Engine::Reference);
        let stream = node.coding.as_ref().filter(|_| !is_reference).map(|coding| {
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
                size_scale: if node.scales_size { instance.scale } else { 1.0 },
                owner: instance.owner_id,
                audience: instance.audience(),
            };
            Stream::new(header, coding, node.ends.with_parent && node.parent.is_some(), conditions, tick)
        });
        let stepped = match is_reference {
            true => Some(SteppedBuffer::new(node, node.width)),
            false => (!node.children.is_empty()).then(|| SteppedBuffer::new(node, node.frame_width)),
        };
        Self { id, origin, peak: 0, stepped: stepped.map(Box::new), stream }
    }

    /// Has the next block carry the emitter's pose.
    pub(crate) fn follow_pose(&mut self, node: &Node, transform: &EmitterTransform, instance: &Instance) {
        if let Some(stream) = &mut self.stream {
            let rotation = if node.shows_rotation { transform.now.rotation } else { DQuat::IDENTITY };
            let pose = Pose::new(transform.now.position, rotation, instance.shown.opacity, instance.shown.standing);
            stream.set_pose(pose, instance.changes.teleported);
        }
    }

    #[inline(always)]
    pub(crate) fn live(&self) -> usize {
        match (&self.stream, &self.stepped) {
            (Some(stream), _) => stream.source.live(),
            (None, stepped) => stepped.as_ref().map_or(0, |stepped| stepped.live()),
        }
    }

    /// The memory that it is accounted at, which is the same in every engine and on every machine.
    #[inline(always)]
    pub(crate) fn accounted_bytes(&self, node: &Node) -> usize {
        POOL_BYTES + self.peak * node.particle_bytes
    }
}

/// One node of one emitter instance.
#[derive(Debug, Default)]
pub(crate) struct NodeState {
    /// There is more than one only while the emitter has left particles far behind.
    pub(crate) pools: Vec<Pool>,
    /// Its births so far, which number them.
    pub(crate) born: u32,
    /// Its pools so far, likewise.
    pools_made: u16,
    /// Whether it is known to have no more births.
    pub(crate) is_barren: bool,
}

impl NodeState {
    /// Names its next pool. Ids rise with emitters and then nodes, so that at equal depth children draw after parents.
    pub(crate) fn next_id(&mut self, emitter_serial: u64, node: usize) -> SourceId {
        loop {
            let id =
                SourceId((emitter_serial << ID_PART_BITS | node as u64) << ID_PART_BITS | u64::from(self.pools_made));
            self.pools_made = (self.pools_made + 1) % (1 << ID_PART_BITS);
            if self.pools.iter().all(|pool| pool.id != id) {
                return id;
            }
        }
    }

    /// The stepped particles of each of its pools.
    #[inline(always)]
    pub(crate) fn stepped(&self) -> impl Iterator<Item = &SteppedBuffer> {
        self.pools.iter().filter_map(|pool| pool.stepped.as_deref())
    }

    /// The encoder of each of its pools.
    #[inline(always)]
    pub(crate) fn streams(&self) -> impl Iterator<Item = &Stream> {
        self.pools.iter().filter_map(|pool| pool.stream.as_ref())
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let stepped: usize = self.stepped().map(SteppedBuffer::heap_bytes).sum();
        capacity_bytes(&self.pools) + stepped + self.streams().map(Stream::heap_bytes).sum::<usize>()
    }
}
