//! One tick of a batch of emitter instances that share a tree: the unit of work of a thread.

use std::cell::RefCell;
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;
use emberline_codec::Spending;
use emberline_proto::Tick;
use fearless_simd::dispatch;
use prefetch_index::prefetch_index;

use super::compile::{Node, Tree};
use super::context::Context;
use super::emitter::EmitterInstance;
use super::encode::Scratch;
use super::lifecycle::Endings;
use super::pool::NodeState;
use super::spawner::{BirthRows, Spawner};
use crate::scene::Life;
use crate::{Counters, Engine};

/// Enough emitter instances that even small ones fill vectors, and few enough that their jobs stay in cache.
pub(super) const BATCH_EMITTERS: usize = 32;
/// How many instances ahead the due particles are loaded.
const PREFETCH_EMITTERS: usize = 3;

/// The working memory of one thread.
#[derive(Default)]
struct Workspace {
    scratch: Scratch,
    rows: BirthRows,
    /// The places in the batch of the instances that have work to do at the node in hand.
    active: Vec<usize>,
    /// For one instance: the serials of the parents that have ended, and of its own particles whose children live.
    ended_parents: Vec<u32>,
    busy: Vec<u32>,
    /// For one pool: the particles whose children are over.
    childless: Vec<u32>,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

/// How many bytes of particles a batch may add in one run.
#[derive(Clone, Copy, Debug)]
pub(super) enum Allowance {
    /// The batch stops before a node that might need more, so that it can be given more.
    Share(usize),
    /// Births beyond it are dropped.
    Remainder(usize),
}

/// Some emitter instances of one tree, on their way through a tick.
pub(super) struct Batch<'a> {
    tree: &'a Tree,
    emitters: &'a mut [EmitterInstance],
    /// For each node, if bits are being counted.
    spending: &'a [Mutex<Spending>],
    /// `None` before the tick has begun.
    next_node: Option<usize>,
    /// The bytes of particles that it has added.
    pub(super) spawned_bytes: usize,
    /// What this tick has added to the totals and, once it is over, what the instances hold.
    pub(super) counters: Counters,
    /// Whether nothing is left of one of them.
    pub(super) has_finished: bool,
}

impl<'a> Batch<'a> {
    pub(super) fn new(tree: &'a Tree, emitters: &'a mut [EmitterInstance], spending: &'a [Mutex<Spending>]) -> Self {
        Self {
            tree,
            emitters,
            spending,
            next_node: None,
            spawned_bytes: 0,
            counters: Counters::default(),
            has_finished: false,
        }
    }

    pub(super) fn is_over(&self) -> bool {
        self.next_node == Some(self.tree.nodes.len())
    }

    /// Runs the rest of the tick, or as much of it as a share allows.
    pub(super) fn run(&mut self, context: &Context<'_>, allowance: Allowance) {
        let first = self.next_node.unwrap_or_else(|| {
            self.begin(context);
            0
        });
        let (Allowance::Share(granted) | Allowance::Remainder(granted)) = allowance;
        let mut left = granted;
        let stopped_at = WORKSPACE.with_borrow_mut(|workspace| {
            for at in first..self.tree.nodes.len() {
                let demand = self.list_active(context, at, &mut workspace.active);
                if demand > left && matches!(allowance, Allowance::Share(_)) {
                    return at;
                }
                if !workspace.active.is_empty() {
                    self.run_node(context, at, workspace, &mut left);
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
                self.counters.sources += emitter.drawn_pools;
                self.has_finished |= emitter.is_finished();
            }
        }
    }

    fn begin(&mut self, context: &Context<'_>) {
        for emitter in &*self.emitters {
            prefetch_index(&emitter.nodes, 0);
        }
        for emitter in &mut *self.emitters {
            emitter.begin_tick(self.tree, &context.instances[emitter.instance], context.rate);
        }
    }

    /// Lists the instances that have particles or emitters of a node. Returns the most bytes that those can add.
    #[inline(always)]
    fn list_active(&mut self, context: &Context<'_>, at: usize, active: &mut Vec<usize>) -> usize {
        let node = &self.tree.nodes[at];
        let mut births = 0;
        active.clear();
        for (nth, emitter) in self.emitters.iter_mut().enumerate().filter(|(_, emitter)| emitter.is_awake()) {
            let running = match node.parent.map(|parent| &emitter.nodes[parent.node]) {
                _ if emitter.nodes[at].is_barren => 0,
                None => 1,
                Some(parents) => {
                    let count = parents.stepped().map(|stepped| stepped.parents()).sum();
                    emitter.nodes[at].is_barren = count == 0 && parents.is_barren;
                    count
                }
            };
            if running > 0 {
                let parameters = &context.instances[emitter.instance].parameters;
                births += (running * node.emit.tick_births_max(parameters)).min(node.emit.max_live);
            }
            if running > 0 || !emitter.nodes[at].pools.is_empty() {
                active.push(nth);
            }
        }
        births * node.particle_bytes
    }

    fn run_node(&mut self, context: &Context<'_>, at: usize, workspace: &mut Workspace, allowance: &mut usize) {
        let node = &self.tree.nodes[at];
        let coding = node.coding.as_ref().filter(|_| matches!(context.engine, Engine::Tracks(_)));
        let active = std::mem::take(&mut workspace.active);
        workspace.rows.begin(node);
        if let Some(coding) = coding {
            workspace.scratch.begin(coding);
        }

        // A tight pass has many instances' cache misses in flight at once.
        for stream in active.iter().flat_map(|&nth| self.emitters[nth].nodes[at].streams()) {
            stream.source.prefetch_tables();
        }
        for &nth in active.iter().take(PREFETCH_EMITTERS) {
            prefetch_due(&self.emitters[nth].nodes[at]);
        }
        for (place, &nth) in active.iter().enumerate() {
            if let Some(&ahead) = active.get(place + PREFETCH_EMITTERS) {
                prefetch_due(&self.emitters[ahead].nodes[at]);
            }
            let occupied = self.age(context, at, nth, workspace);
            self.emit(context, (at, nth), occupied, workspace, allowance);
        }

        let mut blocks = Bytes::new();
        if let Some(coding) = coding {
            workspace.scratch.fit(context.level(), coding, &context.world.scenery);
            self.write(context, at, &active, &mut workspace.scratch);
            blocks = Bytes::copy_from_slice(workspace.scratch.bits.bytes());
            self.counters.block_bytes += blocks.len() as u64;
        }
        for &nth in &active {
            finish_node(&mut self.emitters[nth], node, at, &blocks);
        }
        workspace.active = active;
    }

    /// Takes one instance's particles of a node into the tick. Returns how many take up room.
    #[inline(always)]
    fn age(&mut self, context: &Context<'_>, at: usize, nth: usize, workspace: &mut Workspace) -> usize {
        let node = &self.tree.nodes[at];
        let emitter = &mut self.emitters[nth];
        let instance = &context.instances[emitter.instance];
        let state = &mut emitter.nodes[at];
        if state.pools.len() > 1 || state.is_barren {
            state.pools.retain(|pool| pool.live() > 0);
            if state.pools.is_empty() {
                state.pools = Vec::new();
            }
        }
        list_relatives(self.tree, node, &emitter.nodes, workspace);
        let ends_with_instance = node.ends.is_immortal || (node.ends.with_parent && node.parent.is_none());
        let is_stopped = ends_with_instance && instance.life != Life::Playing;

        let mut occupied = 0;
        for pool in &mut emitter.nodes[at].pools {
            if instance.changes.pose {
                pool.follow_pose(node, &emitter.transform, instance);
            }
            let conditions = emitter.transform.conditions(node, pool.origin, instance.scale, context.world);
            workspace.childless.clear();
            if let Some(stepped) = pool.stepped.as_ref().filter(|_| node.ends.with_children) {
                stepped.list_childless(&workspace.busy, &mut workspace.childless);
            }
            let is_all = is_stopped || node.ends.is_fleeting;
            let endings = Endings { is_all, parents: &workspace.ended_parents, indices: &workspace.childless };
            // Where a pool has both, they hold the same particles.
            let mut count = 0;
            if let Some(stepped) = &mut pool.stepped {
                let aged = stepped.step(node, &conditions, &endings);
                count = aged.occupied;
                self.counters.out_of_reach += aged.lost;
            }
            if let (Some(stream), Some(coding)) = (&mut pool.stream, &node.coding) {
                count = stream.begin_tick((context.level(), coding), &conditions, &endings, &mut workspace.scratch);
            }
            occupied += count;
        }
        occupied
    }

    #[inline(always)]
    fn emit(
        &mut self,
        context: &Context<'_>,
        (at, nth): (usize, usize),
        occupied: usize,
        workspace: &mut Workspace,
        allowance: &mut usize,
    ) {
        let node = &self.tree.nodes[at];
        let emitter = &mut self.emitters[nth];
        let (ancestors, rest) = emitter.nodes.split_at_mut(at);
        if rest[0].is_barren {
            return;
        }
        let mut spawner = Spawner {
            context,
            tick: Tick(context.tick.0 - emitter.slept),
            activity: emitter.activity,
            node,
            node_index: at,
            instance: &context.instances[emitter.instance],
            transform: &emitter.transform,
            serial: emitter.serial,
            state: &mut rest[0],
            room: node.emit.max_live - occupied,
            allowance,
            rows: &mut workspace.rows,
            scratch: &mut workspace.scratch,
            counters: &mut self.counters,
        };
        match node.parent {
            Some(parent) => {
                spawner.emit_children(&self.tree.nodes[parent.node], parent.nth, &mut ancestors[parent.node])
            }
            None => spawner.emit_root(&mut emitter.root, emitter.ticks),
        }
    }

    fn write(&mut self, context: &Context<'_>, at: usize, active: &[usize], scratch: &mut Scratch) {
        let mut spending =
            self.spending.get(at).map(|spending| spending.lock().unwrap_or_else(PoisonError::into_inner));
        // Only for the newer processors' bit-counting and shift instructions.
        dispatch!(context.level(), _ => {
            for &nth in active {
                for pool in &mut self.emitters[nth].nodes[at].pools {
                    let Some(stream) = &mut pool.stream else { continue };
                    let lost = stream.write(scratch, spending.as_deref_mut(), &mut self.counters);
                    // Stepped particles have been counted already.
                    self.counters.out_of_reach += if pool.stepped.is_none() { lost } else { 0 };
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
        workspace.busy.extend(buffers.flat_map(|stepped| stepped.living()).map(|(_, identity, _)| identity.parent));
        workspace.busy.sort_unstable();
    }
}

/// Gives each of a node's pools its block, and adds what they hold to the instance's load.
#[inline(always)]
fn finish_node(emitter: &mut EmitterInstance, node: &Node, at: usize, blocks: &Bytes) {
    for pool in &mut emitter.nodes[at].pools {
        if let Some(stream) = &mut pool.stream {
            stream.share(blocks);
        }
        let live = pool.live();
        pool.peak = pool.peak.max(live);
        emitter.load.particles += live;
        emitter.load.bytes += pool.accounted_bytes(node);
        emitter.drawn_pools += usize::from(node.coding.is_some());
    }
}
