//! Where a node's particles are kept.
//!
//! Positions are `f32`s about a buffer's fixed `f64` origin. So an emitter that travels far starts another buffer, and
//! the one that it has left behind goes when its last particle does.

use emberline_codec::{BirthNote, Header, SourceId, SpawnKey};
use emberline_effects::format::Space;
use emberline_proto::{Tick, v1::keyframe};
use glam::{DQuat, DVec3};

use super::emitter_transform::EmitterTransform;
use super::stepped::SteppedParticles;
use crate::accounting::memory::capacity_bytes;
use crate::input::Engine;
use crate::particles::compile::Node;
use crate::particles::encode::{Conditions, Stream};
use crate::scene::Instance;

/// The most buffers of one node of one emitter instance. Each covers a quarter of its reach, some 400 m at the default
/// tolerance.
pub(crate) const BUFFERS_MAX: usize = 64;
/// The memory that an empty buffer is accounted at: itself, and its source's tables.
const BUFFER_BYTES: usize = 2048;
/// A source's id is its emitter instance's serial, then its node in this many bits, and then its buffer in as many.
pub(crate) const ID_PART_BITS: u32 = 12;

/// An emitter instance numbers a node's buffers round within so many ids. Sources that viewers make of variants take
/// the upper half of all. The lower has two such runs, since a resumed emitter may meet one that is still running out.
const BUFFER_IDS: u16 = 1 << (ID_PART_BITS - 2);

/// The particles of one node about one fixed origin: one source, if it is drawn.
#[derive(Debug)]
pub(crate) struct ParticleBuffer {
    pub(crate) id: SourceId,
    /// The point of the world that its positions are relative to, if they are in the world's space.
    pub(crate) origin: DVec3,
    /// The most particles that it has held, and so has memory for.
    pub(crate) peak: usize,
    /// The particles as rows that each tick steps: for a node with children or one that reports hits, and for every
    /// node of the reference.
    pub(crate) stepped: Option<Box<SteppedParticles>>,
    /// The particles as a source: for a node that is drawn, except in the reference.
    pub(crate) stream: Option<Stream>,
    /// While a variant is made, a note for each of this tick's births.
    pub(crate) birth_notes: Vec<BirthNote>,
}

impl ParticleBuffer {
    /// Makes a buffer whose first birth is at `tick`.
    pub(crate) fn new(
        id: SourceId,
        origin: DVec3,
        node: &Node,
        instance: &Instance,
        conditions: &Conditions<'_>,
        engine: Engine,
        tick: Tick,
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
                // Without a key a part would only cost bytes.
                spawn_key: SpawnKey { key: instance.key, part: if instance.key == 0 { 0 } else { node.part } },
            };
            Stream::new(header, coding, node.ends.with_parent && node.parent.is_some(), conditions, tick)
        });
        let stepped = if is_reference {
            Some(SteppedParticles::new(node, node.width))
        } else if !node.children.is_empty() || node.reports_hits {
            Some(SteppedParticles::new(node, node.stepped_width))
        } else {
            None
        };
        Self { id, origin, peak: 0, stepped: stepped.map(Box::new), stream, birth_notes: Vec::new() }
    }

    /// Has the next block carry the emitter's pose.
    pub(crate) fn follow_pose(&mut self, node: &Node, transform: &EmitterTransform, instance: &Instance) {
        if let Some(stream) = &mut self.stream {
            let rotation = if node.shows_rotation { transform.now.rotation } else { DQuat::IDENTITY };
            let pose = instance.source_pose(transform.now.position, rotation);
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

    /// Returns the memory that the buffer is accounted at, which is the same in every engine and on every machine.
    #[inline(always)]
    pub(crate) fn accounted_bytes(&self, node: &Node) -> usize {
        BUFFER_BYTES + self.peak * node.particle_bytes
    }
}

/// One node of one emitter instance.
#[derive(Debug, Default)]
pub(crate) struct NodeState {
    /// The node's particles. There is more than one buffer only while the emitter has left some far behind.
    pub(crate) buffers: Vec<ParticleBuffer>,
    /// The node's births so far, which gives each parent its serial.
    pub(crate) born: u32,
    /// The node's buffers so far, which gives each its id. It wraps round.
    buffers_made: u16,
    /// Whether the node is known to have no more births.
    pub(crate) is_spent: bool,
}

impl NodeState {
    /// Makes the state of a node of the emitter instance that follows `generation` others at the same place.
    pub(crate) fn new(generation: u32) -> Self {
        Self { buffers_made: (generation % 2) as u16 * BUFFER_IDS, ..Self::default() }
    }

    /// Names the node's next buffer. Ids rise with emitters and then nodes, so that at equal depth children draw after
    /// parents.
    pub(crate) fn next_id(&mut self, emitter_serial: u64, node_index: usize) -> SourceId {
        let node_id = (emitter_serial << ID_PART_BITS) | node_index as u64;
        // The count wraps, so it may come to a buffer that is still alive.
        loop {
            let id = SourceId((node_id << ID_PART_BITS) | u64::from(self.buffers_made));
            let run_start = self.buffers_made / BUFFER_IDS * BUFFER_IDS;
            self.buffers_made = run_start + (self.buffers_made + 1) % BUFFER_IDS;
            if self.buffers.iter().all(|buffer| buffer.id != id) {
                return id;
            }
        }
    }

    /// Returns the stepped particles of each of the node's buffers.
    #[inline(always)]
    pub(crate) fn stepped(&self) -> impl Iterator<Item = &SteppedParticles> {
        self.buffers.iter().filter_map(|buffer| buffer.stepped.as_deref())
    }

    /// Returns the encoder of each of the node's buffers.
    #[inline(always)]
    pub(crate) fn streams(&self) -> impl Iterator<Item = &Stream> {
        self.buffers.iter().filter_map(|buffer| buffer.stream.as_ref())
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let stepped: usize = self.stepped().map(SteppedParticles::heap_bytes).sum();
        capacity_bytes(&self.buffers) + stepped + self.streams().map(Stream::heap_bytes).sum::<usize>()
    }
}
