//! Runs the ticks that an emitter with `prewarm` is taken to have had before its first.
//!
//! # How it works
//! They are ordinary ticks, all within the stage's one, in which the emitter rests where it is and nobody sees the
//! blocks. A view gets each new source as a keyframe, so it cannot tell one that has been warmed from one that it has
//! only now looked at. The buffers' clocks lead the stage's from then on.

use emberline_proto::Tick;

use super::chunk::{Chunk, MemoryAllowance};
use super::context::Context;
use super::emitter::EmitterInstance;
use crate::counters::Counters;
use crate::particles::compile::Tree;

/// The most work for one live emitter instance's prewarm, since the stage's tick waits for it. Five thousand particles
/// get 13 s at 60 ticks a second.
const PARTICLE_TICKS_MAX: usize = 4_000_000;

/// Whether any of a chunk's emitter instances has to be warmed before this tick.
#[inline(always)]
pub(super) fn is_due(chunk: &Chunk<'_>, context: &Context<'_>) -> bool {
    let wants_warming =
        |emitter: &EmitterInstance| emitter.wants_warming(chunk.tree, &context.instances[emitter.instance]);
    chunk.tree.prewarm_ticks > 0 && chunk.emitters.iter().any(wants_warming)
}

/// Warms those emitter instances. All their births share `allowance`, which bounds their memory. Returns the bytes that
/// they took of it.
pub(super) fn warm(chunk: &mut Chunk<'_>, context: &Context<'_>, allowance: usize) -> usize {
    let mut left = allowance;
    for emitter in &mut *chunk.emitters {
        let instance = &context.instances[emitter.instance];
        if emitter.wants_warming(chunk.tree, instance) {
            emitter.settle(chunk.tree, instance);
            let span = Span { ticks: chunk.tree.prewarm_ticks, particle_ticks_max: PARTICLE_TICKS_MAX };
            let counters = run_ticks(chunk.tree, std::slice::from_mut(emitter), context, span, &mut left);
            // No block of these ticks is sent.
            chunk.counters = chunk.counters + Counters { block_bytes: 0, segments: 0, segments_cut: 0, ..counters };
        }
    }
    chunk.spawned_bytes += allowance - left;
    allowance - left
}

/// How long emitter instances are warmed for: until either of these is reached.
pub(super) struct Span {
    pub(super) ticks: u64,
    /// The most that the counts of live particles after each tick may add up to.
    pub(super) particle_ticks_max: usize,
}

/// Takes emitter instances through some ticks before the context's. Returns what that added to the totals.
pub(super) fn run_ticks(
    tree: &Tree,
    emitters: &mut [EmitterInstance],
    context: &Context<'_>,
    span: Span,
    allowance: &mut usize,
) -> Counters {
    let context = Context { tick: Tick(context.tick.0 - 1), is_warming: true, ..*context };
    let mut totals = Counters::default();
    let mut particle_ticks = 0;
    for _ in 0..span.ticks {
        let mut chunk = Chunk::new(tree, emitters, &[]);
        chunk.run(&context, MemoryAllowance::Remainder(*allowance));
        *allowance -= chunk.spawned_bytes;
        // What is held is counted by the tick that follows.
        totals = totals + Counters { particles: 0, bytes: 0, sources: 0, ..chunk.counters };
        particle_ticks += chunk.counters.particles;
        if particle_ticks >= span.particle_ticks_max {
            break;
        }
    }
    totals
}
