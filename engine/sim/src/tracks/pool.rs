//! A pool whose particles exist as segments, with the exact state that the next ones start from.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use emberline_codec::{Birth, BitWriter, BlockHead, BlockWriter, HORIZON_MAX, Header, Pose, SUBTICKS, Source, Span};
use emberline_proto::Tick;
use fearless_simd::Level;
use prefetch_index::prefetch_index;

use super::disturbance::{Conditions, Rewind};
use super::jobs::{BODY, state_len, state_of};
use super::{Jobs, Path};
use crate::Counters;
use crate::capacity_bytes;
use crate::math::V3;
use crate::particles::{Body, Ghost, Inputs, Newborn, Site, Surroundings, TRAITS, Terms};
use crate::program::{Coding, Node};
use crate::world::Scenery;

/// The working memory of one thread.
#[derive(Debug)]
pub(crate) struct Scratch {
    pub(crate) jobs: Jobs,
    pub(crate) path: Box<Path>,
    /// For replaying one disturbed pool, while `jobs` fills.
    pub(super) replay: Jobs,
    /// Each pool's due slots, and cut slots.
    pub(super) due: Vec<u32>,
    pub(super) cuts: Vec<u32>,
    births: Vec<PendingBirth>,
    /// The state of each birth, for nodes that an event can disturb.
    birth_states: Vec<f32>,
    pub(crate) bits: BitWriter,
}

impl Default for Scratch {
    fn default() -> Self {
        let (jobs, replay, due, cuts, births, birth_states, bits) = Default::default();
        Self { jobs, path: Path::new(), replay, due, cuts, births, birth_states, bits }
    }
}

impl Scratch {
    /// Readies it for the next node.
    pub(crate) fn clear(&mut self) {
        self.jobs.clear();
        self.due.clear();
        self.cuts.clear();
        self.births.clear();
        self.birth_states.clear();
        self.bits.clear();
    }
}

/// A birth that waits for its segments.
#[derive(Clone, Copy, Debug)]
struct PendingBirth {
    job: usize,
    /// The same pool's next birth. An emitter's births may go to several pools.
    next: usize,
    phase: u32,
    life: u32,
    attributes: [u32; TRAITS],
}

/// A pool's share of the scratch in this tick.
#[derive(Clone, Debug, Default)]
struct Pending {
    due: Range<usize>,
    cuts: Range<usize>,
    /// The job of the first due slot; the others follow.
    first_job: usize,
    births: usize,
    first_birth: usize,
    last_birth: usize,
}

#[derive(Debug)]
pub(crate) struct TrackedPool {
    pub(crate) source: Source,
    /// This tick's block.
    pub(crate) block: Option<Bytes>,
    /// Where that block is in the scratch, until the scratch is shared out.
    written: Range<usize>,
    /// Each slot's exact state at the end of its segments.
    pub(super) ends: Vec<f32>,
    /// Only for a node that an event can disturb.
    pub(super) rewind: Option<Box<Rewind>>,
    /// The pose that the next block is to carry, and whether it is a jump.
    next_pose: Option<(Pose, bool)>,
    horizon: u32,
    pending: Pending,
}

impl TrackedPool {
    /// A pool that is first born into at `tick`.
    pub(crate) fn new(header: Header, node: &Node, inputs: &Inputs<f32>, scenery: &Arc<Scenery>, tick: Tick) -> Self {
        Self {
            source: Source::new(header, tick),
            block: None,
            written: 0..0,
            ends: Vec::new(),
            rewind: node
                .reads
                .any()
                .then(|| Box::new(Rewind::new(Conditions { inputs: *inputs, scenery: scenery.clone() }))),
            next_pose: None,
            horizon: HORIZON_MAX,
            pending: Pending::default(),
        }
    }

    /// An empty pool sends no pose until it has something to draw, and then jumps to it.
    pub(crate) fn set_pose(&mut self, pose: Pose, teleport: bool) {
        self.next_pose = Some((pose, teleport || self.next_pose.is_some() || self.source.live() == 0));
    }

    /// Starts loading what [`TrackedPool::begin_tick`] will read.
    #[inline(always)]
    pub(crate) fn prefetch(&self, node: &Node) {
        let len = state_len(node);
        self.source.prefetch(|slot| {
            prefetch_index(&self.ends, slot * len);
            prefetch_index(&self.ends, slot * len + BODY - 1);
            self.rewind.iter().for_each(|rewind| rewind.prefetch(slot, len));
        });
    }

    /// Starts a tick, and makes a job of each particle that needs new segments.
    #[inline(always)]
    pub(crate) fn begin_tick(
        &mut self,
        level: Level,
        node: &Node,
        inputs: &Inputs<f32>,
        scenery: &Arc<Scenery>,
        scratch: &mut Scratch,
    ) {
        self.block = None;
        let (first_due, first_cut) = (scratch.due.len(), scratch.cuts.len());
        self.source.advance(&mut scratch.due);
        let tick = self.source.tick();
        if let Some(rewind) = &mut self.rewind {
            let before = rewind.change(node, inputs, scenery, &self.source);
            self.horizon = rewind.horizon(tick);
            if let Some(before) = before {
                self.replay(level, node, &before, first_due, scratch);
            }
        }
        let (due, cuts) = (first_due..scratch.due.len(), first_cut..scratch.cuts.len());
        self.pending = Pending { due: due.clone(), cuts, first_job: scratch.jobs.len(), ..Pending::default() };

        let (before, len) = (Tick(tick.0 - 1), state_len(node));
        for &slot in &scratch.due[due] {
            let (slot, particle) = (slot as usize, self.source.particle(slot as usize));
            let (age, ticks_left) = (particle.age(before.0 as u32), particle.ticks_left(before.0 as u32));
            let (mut job, state) = (scratch.jobs.push(), &self.ends[slot * len..][..len]);
            job.start(node, (inputs, self.source.header()), before, age, ticks_left.min(self.horizon));
            job.set_state(state);
            job.set_ends(self.source.segments(slot));
            if let Some(rewind) = &mut self.rewind {
                rewind.keep(slot, state, before);
            }
        }
    }

    /// Makes a job of a particle that is `phase` subticks old.
    #[inline(always)]
    pub(crate) fn add(
        &mut self,
        (node, coding): (&Node, &Coding),
        inputs: &Inputs<f32>,
        newborn: &Newborn,
        carried: (&[Ghost<f32>], Option<&Terms<f32>>),
        phase: u32,
        scratch: &mut Scratch,
    ) {
        let mut birth =
            PendingBirth { job: scratch.jobs.len(), next: 0, phase, life: newborn.life, attributes: [0; TRAITS] };
        for (number, attribute) in birth.attributes.iter_mut().zip(&coding.attributes) {
            *number = attribute.quantise(&newborn.traits);
        }
        let at = scratch.births.len();
        match self.pending.births {
            0 => self.pending.first_birth = at,
            _ => scratch.births[self.pending.last_birth].next = at,
        }
        (self.pending.births, self.pending.last_birth) = (self.pending.births + 1, at);
        scratch.births.push(birth);

        let ticks_left = (newborn.life - phase - 1) / SUBTICKS;
        let state = &state_of(newborn.body, carried)[..state_len(node)];
        let mut job = scratch.jobs.push();
        job.start(node, (inputs, self.source.header()), self.source.tick(), phase, ticks_left.min(self.horizon));
        job.set_state(state);
        job.set_newborn();
        if self.rewind.is_some() {
            scratch.birth_states.extend_from_slice(state);
        }
    }

    /// Writes the tick's block from the fitted jobs, if anything changed.
    #[inline(always)]
    pub(crate) fn write(&mut self, node: &Node, scratch: &mut Scratch, counters: &mut Counters) {
        let Pending { due, cuts, first_job, births, first_birth, .. } = self.pending.clone();
        let pose = if self.source.live() + births > 0 { self.next_pose.take() } else { None };
        let pose = pose.filter(|(pose, _)| pose != self.source.pose());
        if due.is_empty() && births == 0 && pose.is_none() {
            self.written = 0..0;
            return;
        }
        counters.segments += (due.len() + births) as u64;
        counters.segments_cut += cuts.len() as u64;
        let (len, tick, first_byte) = (state_len(node), self.source.tick(), scratch.bits.bytes().len());
        let (teleport, attribute_count) = (pose.is_some_and(|(_, jump)| jump), self.source.look().attributes.len());
        let cuts = &scratch.cuts[cuts];
        let head = BlockHead { pose: pose.map(|(pose, _)| pose), teleport, horizon: self.horizon, cuts, births };
        let mut block = self.source.write_block(&mut scratch.bits, head);

        for (&slot, job) in scratch.due[due].iter().zip(first_job..) {
            let (fitted, state) = (scratch.jobs.result(job), &mut self.ends[slot as usize * len..][..len]);
            block.renew(slot as usize, fitted.span(), |track| fitted.segment(track));
            fitted.copy_state(state);
            // A pool with children has a plain twin, which counts these.
            if fitted.span() == Span::Ticks(0) && node.children == 0 {
                let conditions = self.rewind.as_ref().map(|rewind| &rewind.conditions);
                counters.out_of_reach += u64::from(flies_out_of_reach(node, state, conditions, block.source()));
            }
        }
        let mut at = first_birth;
        for _ in 0..births {
            let PendingBirth { job, next, phase, life, attributes } = &scratch.births[at];
            let (birth, fitted) = (
                Birth { phase: *phase, life: *life, attributes: &attributes[..attribute_count] },
                scratch.jobs.result(*job),
            );
            let slot = block.birth(birth, fitted.span(), |track| fitted.segment(track));
            if self.ends.len() <= slot * len {
                grow(&mut self.ends, self.rewind.as_deref_mut(), block.source().slot_capacity(), len);
            }
            fitted.copy_state(&mut self.ends[slot * len..][..len]);
            if let Some(rewind) = &mut self.rewind {
                rewind.keep(slot, &scratch.birth_states[at * len..][..len], tick);
            }
            at = *next;
        }
        block.finish();
        self.written = first_byte..scratch.bits.bytes().len();
    }

    /// Writes the tick's block, if anything changed, for a pool whose segments are fitted elsewhere. `body` renews `due`
    /// slots, of which `cuts` were cut, and then writes the births.
    pub(crate) fn write_with(
        &mut self,
        (due, cuts, births): (usize, &[u32], usize),
        horizon: u32,
        body: impl FnOnce(&mut BlockWriter<'_>),
    ) {
        let pose = if self.source.live() + births > 0 { self.next_pose.take() } else { None };
        let pose = pose.filter(|(pose, _)| pose != self.source.pose());
        self.block = (due + births > 0 || pose.is_some()).then(|| {
            let (mut bits, teleport) = (BitWriter::default(), pose.is_some_and(|(_, jump)| jump));
            let mut block = self.source.write_block(
                &mut bits,
                BlockHead { pose: pose.map(|(pose, _)| pose), teleport, horizon, cuts, births },
            );
            body(&mut block);
            block.finish();
            Bytes::copy_from_slice(bits.bytes())
        });
    }

    /// Takes its block out of the node's bytes, which it shares by reference count.
    #[inline(always)]
    pub(crate) fn share(&mut self, bytes: &Bytes) {
        if !self.written.is_empty() {
            self.block = Some(bytes.slice(std::mem::take(&mut self.written)));
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let (rewind, block) =
            (self.rewind.as_ref().map_or(0, |rewind| rewind.heap_bytes()), self.block.as_ref().map_or(0, Bytes::len));
        self.source.heap_bytes() + capacity_bytes(&self.ends) + rewind + block
    }
}

#[cold]
fn grow(ends: &mut Vec<f32>, rewind: Option<&mut Rewind>, slots: usize, state_len: usize) {
    ends.reserve_exact(slots * state_len - ends.len());
    ends.resize(slots * state_len, 0.0);
    if let Some(rewind) = rewind {
        rewind.grow(slots, state_len);
    }
}

/// Why a particle with this state at the tick before the source's dies early.
#[cold]
fn flies_out_of_reach(node: &Node, state: &[f32], conditions: Option<&Conditions>, source: &Source) -> bool {
    let [x, y, z, vx, vy, vz] = std::array::from_fn::<_, BODY, _>(|at| state[at]);
    let body = Body { position: V3 { x, y, z }, velocity: V3 { x: vx, y: vy, z: vz } };
    let (motion, clock, seconds) = (&node.motion, node.motion.clock(Tick(source.tick().0 - 1)), node.tick_seconds);
    let site = Site { origin: source.header().origin, scale: source.header().scale };
    let stepped = match conditions {
        Some(Conditions { inputs, scenery }) => {
            motion.step(body, inputs, &Surroundings { scenery, site }, clock, seconds)
        }
        None => motion.step(body, &Inputs::default(), &(), clock, seconds),
    };
    node.formula.is_some() || !node.motion.reaches(stepped.body.position)
}
