//! One tick of a chunk of emitter instances that share a tree: the unit of work of a thread.
//!
//! # How it works
//! A chunk goes node by node, and not instance by instance. Thirty torches with four due sparks each would fill a
//! quarter of thirty vectors, but together they fill eight:
//!
//! ```text
//! for each node, parents first:
//!     for each instance:   age its particles, run its emitters     gathers jobs in the thread's scratch
//!     once:                fit segments to all the jobs            sixteen at a time
//!     for each instance:   write its block                         all into one allocation, which they share
//! ```

use std::cell::RefCell;
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;
use emberline_codec::BitUsage;
use emberline_proto::Tick;
use fearless_simd::dispatch;
use prefetch_index::prefetch_index;

use super::buffer::NodeState;
use super::context::Context;
use super::emitter::EmitterInstance;
use super::hits::{HitWatch, Hits};
use super::spawner::{BirthRows, Spawner};
use crate::counters::Counters;
use crate::input::Engine;
use crate::particles::compile::{Node, Tree};
use crate::particles::encode::Scratch;
use crate::particles::lifecycle::Endings;
use crate::scene::Life;

/// Enough emitter instances that even small ones fill vectors, and few enough that their jobs stay in cache.
pub(super) const CHUNK_EMITTERS: usize = 32;
/// The most memory that one tick's births may take. A full buffer of the widest particles is about half of it.
pub(super) const TICK_BYTES_MAX: usize = 64 << 20;

/// The due particles of an instance start loading this many instances ahead of the one in hand.
const PREFETCH_EMITTERS: usize = 3;

/// The working memory of one thread.
#[derive(Default)]
struct Workspace {
    scratch: Scratch,
    rows: BirthRows,
    /// The indices in the chunk of the instances that have work to do at the node in hand.
    active: Vec<usize>,
    /// For the instance in hand, the sorted serials of the node's parents that have ended.
    ended_parents: Vec<u32>,
    /// For the instance in hand, the sorted serials of the node's own particles whose children live.
    busy: Vec<u32>,
    /// For the buffer in hand, the sorted indices of the particles whose children are over.
    childless: Vec<u32>,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

/// How many bytes of particles a chunk may add in one run.
#[derive(Clone, Copy, Debug)]
pub(super) enum MemoryAllowance {
    /// The chunk stops before a node that might need more, so that it can be given more.
    Share(usize),
    /// Births beyond it are dropped.
    Remainder(usize),
}

/// Some emitter instances of one tree, on their way through a tick.
pub(super) struct Chunk<'a> {
    pub(super) tree: &'a Tree,
    pub(super) emitters: &'a mut [EmitterInstance],
    /// Where the bits of each node's blocks have gone. It is empty unless bits are being counted.
    spending: &'a [Mutex<BitUsage>],
    /// The index of the node to go on from; `None` before the tick has begun.
    next_node: Option<usize>,
    /// The bytes of particles that it has added.
    pub(super) spawned_bytes: usize,
    /// What this tick has added to the totals and, once it is over, what the instances hold.
    pub(super) counters: Counters,
    pub(super) hits: Hits,
    /// Whether nothing is left of at least one of the instances.
    pub(super) has_finished: bool,
}

impl<'a> Chunk<'a> {
    pub(super) fn new(tree: &'a Tree, emitters: &'a mut [EmitterInstance], spending: &'a [Mutex<BitUsage>]) -> Self {
        Self {
            tree,
            emitters,
            spending,
            next_node: None,
            spawned_bytes: 0,
            counters: Counters::default(),
            hits: Hits::default(),
            has_finished: false,
        }
    }

    pub(super) fn is_over(&self) -> bool {
        self.next_node == Some(self.tree.nodes.len())
    }

    /// Runs the rest of the tick, or as much of it as a share allows.
    pub(super) fn run(&mut self, context: &Context<'_>, allowance: MemoryAllowance) {
        if self.next_node.is_none() {
            self.begin(context);
        }
        let first = self.next_node.unwrap_or(0);
        let (MemoryAllowance::Share(granted) | MemoryAllowance::Remainder(granted)) = allowance;
        let mut left = granted;
        let stopped_at = WORKSPACE.with_borrow_mut(|workspace| {
            for node_index in first..self.tree.nodes.len() {
                let demand = self.list_active(context, node_index, &mut workspace.active);
                if demand > left && matches!(allowance, MemoryAllowance::Share(_)) {
                    return node_index;
                }
                if !workspace.active.is_empty() {
                    self.run_node(context, node_index, workspace, &mut left);
                }
            }
            self.tree.nodes.len()
        });
        self.next_node = Some(stopped_at);
        self.spawned_bytes += granted - left;
        if self.is_over() {
            for emitter in &*self.emitters {
                self.counters.particles += emitter.load.particles;
                self.counters.bytes += emitter.load.bytes;
                self.counters.sources += emitter.drawn_buffers;
                self.has_finished |= emitter.is_finished();
            }
        }
    }

    fn begin(&mut self, context: &Context<'_>) {
        for emitter in &*self.emitters {
            prefetch_index(&emitter.nodes, 0);
        }
        for emitter in &mut *self.emitters {
            if context.is_warming {
                emitter.begin_warming_tick();
            } else {
                emitter.begin_tick(self.tree, &context.instances[emitter.instance], context.rate);
            }
        }
    }

    /// Lists the instances that have particles or emitters of a node. Returns the most bytes that those can add.
    #[inline(always)]
    fn list_active(&mut self, context: &Context<'_>, node_index: usize, active: &mut Vec<usize>) -> usize {
        let node = &self.tree.nodes[node_index];
        let mut births = 0;
        active.clear();
        for (emitter_index, emitter) in self.emitters.iter_mut().enumerate() {
            if !emitter.is_awake() {
                continue;
            }
            // How many of the node's emitters run: the root's one, or one at each parent particle.
            let running = match node.parent.map(|parent| &emitter.nodes[parent.node]) {
                _ if emitter.nodes[node_index].is_spent => 0,
                None => 1,
                Some(parents) => {
                    let parent_count = parents.stepped().map(|stepped| stepped.parent_count()).sum();
                    emitter.nodes[node_index].is_spent = parent_count == 0 && parents.is_spent;
                    parent_count
                }
            };
            if running > 0 {
                let parameters = &context.instances[emitter.instance].parameters;
                births += (running * node.emit.tick_births_max(parameters)).min(node.emit.max_live);
            }
            if running > 0 || !emitter.nodes[node_index].buffers.is_empty() {
                active.push(emitter_index);
            }
        }
        births * node.particle_bytes
    }

    fn run_node(&mut self, context: &Context<'_>, node_index: usize, workspace: &mut Workspace, allowance: &mut usize) {
        let node = &self.tree.nodes[node_index];
        let coding = node.coding.as_ref().filter(|_| matches!(context.engine, Engine::Tracks(_)));
        let active = std::mem::take(&mut workspace.active);
        workspace.rows.begin(node);
        if let Some(coding) = coding {
            workspace.scratch.begin(coding);
        }

        // A tight pass has many instances' cache misses in flight at once.
        for stream in active.iter().flat_map(|&emitter_index| self.emitters[emitter_index].nodes[node_index].streams())
        {
            stream.source.prefetch_tables();
        }
        for &emitter_index in active.iter().take(PREFETCH_EMITTERS) {
            prefetch_due(&self.emitters[emitter_index].nodes[node_index]);
        }
        for (position, &emitter_index) in active.iter().enumerate() {
            if let Some(&ahead) = active.get(position + PREFETCH_EMITTERS) {
                prefetch_due(&self.emitters[ahead].nodes[node_index]);
            }
            let occupied = self.age(context, node_index, emitter_index, workspace);
            self.emit(context, node_index, emitter_index, occupied, workspace, allowance);
        }

        let mut blocks = Bytes::new();
        if let Some(coding) = coding {
            workspace.scratch.fit(context.simd_level(), coding, &context.world.scenery);
            self.write(context, node_index, &active, &mut workspace.scratch);
            blocks = Bytes::copy_from_slice(workspace.scratch.bits.bytes());
            self.counters.block_bytes += blocks.len() as u64;
        }
        for &emitter_index in &active {
            finish_node(&mut self.emitters[emitter_index], node, node_index, &blocks);
        }
        workspace.active = active;
    }

    /// Takes one instance's particles of a node into the tick. Returns how many take up room.
    #[inline(always)]
    fn age(
        &mut self,
        context: &Context<'_>,
        node_index: usize,
        emitter_index: usize,
        workspace: &mut Workspace,
    ) -> usize {
        let node = &self.tree.nodes[node_index];
        let emitter = &mut self.emitters[emitter_index];
        let instance = &context.instances[emitter.instance];
        let state = &mut emitter.nodes[node_index];
        // A node that may emit again keeps its only buffer, so that its source goes on.
        if state.buffers.len() > 1 || state.is_spent {
            state.buffers.retain(|buffer| buffer.live() > 0);
            if state.buffers.is_empty() {
                state.buffers = Vec::new();
            }
        }
        list_relatives(self.tree, node, &emitter.nodes, workspace);
        let ends_with_instance = node.ends.is_immortal || (node.ends.with_parent && node.parent.is_none());
        let is_stopped = ends_with_instance && instance.life != Life::Playing;

        let mut occupied = 0;
        for buffer in &mut emitter.nodes[node_index].buffers {
            if instance.changes.pose {
                buffer.follow_pose(node, &emitter.transform, instance);
            }
            let conditions = emitter.transform.conditions(node, buffer.origin, instance.scale, context.world);
            workspace.childless.clear();
            if let Some(stepped) = buffer.stepped.as_ref().filter(|_| node.ends.with_children) {
                stepped.list_childless(&workspace.busy, &mut workspace.childless);
            }
            let is_all = is_stopped || node.ends.is_fleeting;
            let endings = Endings { is_all, parents: &workspace.ended_parents, indices: &workspace.childless };
            // Where a buffer has both, they hold the same particles.
            let mut count = 0;
            if let Some(stepped) = &mut buffer.stepped {
                let aged =
                    stepped.step(node, &conditions, &endings, HitWatch::new(&mut self.hits, emitter.instance, node));
                count = aged.occupied;
                self.counters.out_of_reach += aged.lost;
            }
            if let (Some(stream), Some(coding)) = (&mut buffer.stream, &node.coding) {
                count = stream.begin_tick(context.simd_level(), coding, &conditions, &endings, &mut workspace.scratch);
            }
            occupied += count;
        }
        occupied
    }

    /// Runs one instance's emitters of a node, of whose particles `occupied` take up room.
    #[inline(always)]
    fn emit(
        &mut self,
        context: &Context<'_>,
        node_index: usize,
        emitter_index: usize,
        occupied: usize,
        workspace: &mut Workspace,
        allowance: &mut usize,
    ) {
        let node = &self.tree.nodes[node_index];
        let emitter = &mut self.emitters[emitter_index];
        let (ancestors, rest) = emitter.nodes.split_at_mut(node_index);
        if rest[0].is_spent {
            return;
        }
        let mut spawner = Spawner {
            context,
            tick: Tick(context.tick.0 + emitter.warmed - emitter.slept),
            emitter_ticks: emitter.ticks,
            activity: emitter.activity,
            node,
            node_index,
            instance: &context.instances[emitter.instance],
            transform: &emitter.transform,
            serial: emitter.serial,
            state: &mut rest[0],
            room: node.emit.max_live - occupied,
            allowance,
            rows: &mut workspace.rows,
            scratch: &mut workspace.scratch,
            counters: &mut self.counters,
            hit_watch: HitWatch::new(&mut self.hits, emitter.instance, node),
        };
        match node.parent {
            Some(parent) => {
                spawner.emit_children(&self.tree.nodes[parent.node], parent.nth, &mut ancestors[parent.node])
            }
            None => spawner.emit_root(&mut emitter.root),
        }
    }

    /// Writes the block of each buffer of a node, from the jobs that have been fitted.
    fn write(&mut self, context: &Context<'_>, node_index: usize, active: &[usize], scratch: &mut Scratch) {
        let mut spending =
            self.spending.get(node_index).map(|spending| spending.lock().unwrap_or_else(PoisonError::into_inner));
        // The dispatch is only for the newer processors' bit-counting and shift instructions.
        dispatch!(context.simd_level(), _ => {
            for &emitter_index in active {
                for buffer in &mut self.emitters[emitter_index].nodes[node_index].buffers {
                    let Some(stream) = &mut buffer.stream else { continue };
                    let lost = stream.write(scratch, spending.as_deref_mut(), &mut self.counters);
                    // Stepped particles have been counted already.
                    self.counters.out_of_reach += if buffer.stepped.is_none() { lost } else { 0 };
                }
            }
        });
    }
}

#[inline(always)]
fn prefetch_due(state: &NodeState) {
    for stream in state.streams() {
        stream.prefetch();
    }
}

/// Lists the parents and the children that a node's rules for ending depend on.
#[inline(always)]
fn list_relatives(tree: &Tree, node: &Node, states: &[NodeState], workspace: &mut Workspace) {
    workspace.ended_parents.clear();
    if let Some(parent) = node.parent.filter(|_| node.ends.with_parent) {
        workspace.ended_parents.extend(states[parent.node].stepped().flat_map(|stepped| stepped.ended_serials()));
        workspace.ended_parents.sort_unstable();
    }
    if node.ends.with_children {
        let is_open_ended = |child: &&usize| tree.nodes[**child].ends.with_children;
        let buffers = node.children.iter().filter(is_open_ended).flat_map(|&child| states[child].stepped());
        workspace.busy.clear();
        workspace.busy.extend(buffers.flat_map(|stepped| stepped.living()).map(|child| child.identity.parent));
        workspace.busy.sort_unstable();
    }
}

/// Gives each of a node's buffers its block, and adds what they hold to the instance's load.
#[inline(always)]
fn finish_node(emitter: &mut EmitterInstance, node: &Node, node_index: usize, blocks: &Bytes) {
    for buffer in &mut emitter.nodes[node_index].buffers {
        if let Some(stream) = &mut buffer.stream {
            stream.share(blocks);
        }
        let live = buffer.live();
        buffer.peak = buffer.peak.max(live);
        emitter.load.particles += live;
        emitter.load.bytes += buffer.accounted_bytes(node);
        emitter.drawn_buffers += usize::from(node.coding.is_some());
    }
}
