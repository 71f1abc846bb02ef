//! One tick of a batch of rigs that share a tree: the unit of work of a thread.

use std::cell::RefCell;

use bytes::Bytes;
use emberline_proto::{Tick, TickRate};
use fearless_simd::{Level, dispatch};
use prefetch_index::prefetch_index;

use crate::nursery::Nursery;
use crate::owners::Instance;
use crate::particles::{Site, Surroundings};
use crate::program::Tree;
use crate::rig::{Activity, Rig};
use crate::tracks::{Scratch, TrackedPool, fit};
use crate::world::World;
use crate::{Counters, Engine};

/// Enough rigs that even small ones fill vectors, and few enough that their jobs stay in cache.
pub(crate) const BATCH_RIGS: usize = 32;
/// How far ahead rigs' due particles are loaded.
const PREFETCH_RIGS: usize = 3;

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// What every rig reads in a tick.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) tick: Tick,
    pub(crate) rate: TickRate,
    pub(crate) tick_seconds: f64,
    pub(crate) engine: Engine,
    pub(crate) world: &'a World,
    pub(crate) instances: &'a [Instance],
}

/// Returns what the rigs hold afterwards, and what this tick added to the totals.
pub(crate) fn run(context: &Context<'_>, tree: &Tree, rigs: &mut [Rig]) -> Counters {
    let mut counters = Counters::default();
    rigs.iter().for_each(|rig| prefetch_index(&rig.nodes, 0));
    for rig in &mut *rigs {
        rig.begin_tick(tree, &context.instances[rig.instance], context.rate.per_second());
        rig.finished = true;
    }
    if tree.nodes[0].animation.is_some() {
        rigs.iter_mut().for_each(|rig| crate::animated::run(context, tree, rig, &mut counters));
        return counters;
    }
    let level = match context.engine {
        Engine::Tracks(unit) => unit.level,
        Engine::Reference => Level::baseline(),
    };
    SCRATCH.with_borrow_mut(|scratch| {
        for (at, node) in tree.nodes.iter().enumerate() {
            scratch.clear();
            // A tight pass has many rigs' cache misses in flight at once.
            tracked(rigs, at).for_each(|pool| pool.source.prefetch_tables());
            tracked(&rigs[..PREFETCH_RIGS.min(rigs.len())], at).for_each(|pool| pool.prefetch(node));
            for rig in 0..rigs.len() {
                let ahead = rigs.get(rig + PREFETCH_RIGS..=rig + PREFETCH_RIGS).unwrap_or_default();
                for pool in tracked(ahead, at) {
                    pool.prefetch(node);
                }
                if rigs[rig].activity != Activity::Frozen {
                    advance(context, level, tree, at, &mut rigs[rig], scratch, &mut counters);
                }
            }
            if let (Engine::Tracks(_), Some(coding)) = (context.engine, &node.coding) {
                fit(level, node, &coding.tracks, &context.world.scenery, &mut scratch.jobs, &mut scratch.path);
                // Only for the newer processors' bit-counting and shift instructions.
                dispatch!(level, _ => {
                    let running = rigs.iter_mut().filter(|rig| rig.activity != Activity::Frozen);
                    for pool in running.flat_map(|rig| &mut rig.nodes[at].list) {
                        if let Some(tracked) = &mut pool.tracked {
                            tracked.write(node, scratch, &mut counters);
                        }
                    }
                });
            }
            let blocks = Bytes::copy_from_slice(scratch.bits.bytes());
            counters.block_bytes += blocks.len() as u64;
            for rig in &mut *rigs {
                rig.finished &= rig.spent;
                for pool in &mut rig.nodes[at].list {
                    pool.tracked.iter_mut().for_each(|tracked| tracked.share(&blocks));
                    counters.sources += usize::from(node.coding.is_some());
                    counters.particles += pool.live();
                    rig.finished &= pool.live() == 0;
                }
            }
        }
    });
    counters
}

#[inline(always)]
fn tracked(rigs: &[Rig], node: usize) -> impl Iterator<Item = &TrackedPool> {
    rigs.iter().flat_map(move |rig| &rig.nodes[node].list).filter_map(|pool| pool.tracked.as_ref())
}

/// Ages one node's particles, and bears new ones.
#[inline(always)]
fn advance(
    context: &Context<'_>,
    level: Level,
    tree: &Tree,
    at: usize,
    rig: &mut Rig,
    scratch: &mut Scratch,
    counters: &mut Counters,
) {
    let (node, instance, serial) = (&tree.nodes[at], &context.instances[rig.instance], rig.serial);
    let (tick, activity, scenery) = (Tick(context.tick.0 - rig.slept), rig.activity, &context.world.scenery);
    let (elders, rest) = rig.nodes.split_at_mut(at);
    let (pools, mount) = (&mut rest[0], &rig.mount);
    if pools.list.len() > 1 {
        pools.list.retain(|pool| pool.live() > 0);
    }
    let mut occupied = 0;
    for pool in &mut pools.list {
        if node.reads.any() {
            pool.inputs = mount.inputs(node, pool.origin, instance.scale, context.world);
        }
        if instance.changes.pose {
            pool.follow_pose(node, mount, instance);
        }
        // Both kinds count the same: all but those whose life is simply over. Early deaths make room a tick later.
        let mut count = 0;
        if let Some(plain) = &mut pool.plain {
            let around = Surroundings { scenery, site: Site { origin: pool.origin, scale: instance.scale } };
            count = plain.step(node, &pool.inputs, &around, Tick(tick.0 - 1), counters);
        }
        if let Some(tracked) = &mut pool.tracked {
            tracked.begin_tick(level, node, &pool.inputs, scenery, scratch);
            count = tracked.source.live();
        }
        occupied += count;
    }
    let room = node.emit.max_live - occupied;
    let mut nursery = Nursery {
        context,
        tick,
        activity,
        node,
        node_index: at,
        instance,
        mount,
        serial,
        pools,
        room,
        scratch,
        counters,
    };
    match node.parent {
        Some((parent, nth)) => {
            elders[parent].list.iter_mut().for_each(|pool| nursery.emit_children(&tree.nodes[parent], nth, pool));
        }
        None if rig.spent => {}
        None => {
            nursery.emit_root(&mut rig.emitter, rig.ticks);
            rig.spent = node.emit.is_spent(&rig.emitter, rig.ticks as f64 * context.tick_seconds);
        }
    }
}
