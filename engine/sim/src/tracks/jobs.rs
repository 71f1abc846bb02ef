//! Particles laid side by side for the vector kernels.

use emberline_codec::{Header, Segment, Span};
use emberline_proto::Tick;
use fearless_simd::{f32x16, prelude::*};

use crate::math::V3;
use crate::particles::{Body, GHOSTS_MAX, Ghost, Inputs, Site, TERMS, Terms};
use crate::program::{Node, TRACKS_MAX};

/// The same at every instruction set; narrower ones do a vector in pieces.
pub(super) const LANES: usize = 16;

/// The numbers of a body, and of a ghost, in a particle's state.
pub(super) const BODY: usize = 6;
pub(super) const GHOST: usize = 7;
pub(super) const STATE_MAX: usize = BODY + GHOST * GHOSTS_MAX;

const _: () = assert!(BODY + TERMS <= STATE_MAX);

/// The numbers that stepping changes in one of a node's particles: its body, then its ghosts.
#[inline(always)]
pub(super) fn stepped_len(node: &Node) -> usize {
    BODY + GHOST * node.ancestors.len()
}

/// The numbers in its whole state. A closed form has no ghosts, and its terms follow its body.
#[inline(always)]
pub(super) fn state_len(node: &Node) -> usize {
    if node.formula.is_some() { BODY + TERMS } else { stepped_len(node) }
}

/// One number of sixteen particles. Counts are whole numbers in `f32` too, so that they need no conversion.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Row(pub(super) [f32; LANES]);

impl Row {
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, vector: f32x16<S>) {
        vector.store_array(&mut self.0);
    }
}

#[inline(always)]
pub(super) fn load_v3<S: Simd>(simd: S, rows: &[Row]) -> V3<f32x16<S>> {
    V3 { x: rows[0].load(simd), y: rows[1].load(simd), z: rows[2].load(simd) }
}

#[inline(always)]
pub(super) fn load_body<S: Simd>(simd: S, rows: &[Row]) -> Body<f32x16<S>> {
    Body { position: load_v3(simd, rows), velocity: load_v3(simd, &rows[3..]) }
}

#[inline(always)]
pub(super) fn body_numbers<R: Copy>(Body { position: p, velocity: v }: Body<R>) -> [R; BODY] {
    [p.x, p.y, p.z, v.x, v.y, v.z]
}

/// Sixteen particles of one node. Rows that the node does not use are never touched, and so cost no cache.
#[derive(Clone, Debug, Default)]
pub(super) struct Batch {
    /// How many lanes are in use.
    pub(super) used: usize,
    /// The ticks to look ahead; afterwards, the ticks that the segments cover.
    pub(super) span: Row,
    /// 1 for a birth, whose segments start wherever it is.
    pub(super) newborn: Row,
    /// Afterwards, a bit for each particle whose segments hold for life.
    pub(super) held: u64,
    /// At the start; afterwards, at the segments' end.
    pub(super) state: [Row; STATE_MAX],
    /// Start, delta, bow and skew of each track.
    pub(super) terms: [[Row; 4]; TRACKS_MAX],
    /// In subticks, at the start.
    pub(super) age: Row,
    /// The field's clock of the node, and then of each ancestor.
    pub(super) clocks: [Row; 1 + GHOSTS_MAX],
    inputs: [Row; 10],
    /// Only for a node that collides.
    pub(super) sites: [Site; LANES],
}

impl Batch {
    #[inline(always)]
    pub(super) fn inputs<S: Simd>(&self, simd: S) -> Inputs<f32x16<S>> {
        let rows = &self.inputs;
        let (wind, emitter, carry) = (load_v3(simd, rows), load_v3(simd, &rows[4..]), load_v3(simd, &rows[7..]));
        Inputs { wind, ground: rows[3].load(simd), emitter, carry }
    }
}

/// One particle of a batch.
pub(super) struct Lane<'a> {
    batch: &'a mut Batch,
    lane: usize,
}

impl Lane<'_> {
    /// Sets what the particle is at `tick`, and what acts on it for the `span` ticks after.
    #[inline(always)]
    pub(super) fn start(
        &mut self,
        node: &Node,
        (inputs, header): (&Inputs<f32>, &Header),
        tick: Tick,
        age_subticks: u32,
        span: u32,
    ) {
        let (batch, lane) = (&mut *self.batch, self.lane % LANES);
        batch.span.0[lane] = span as f32;
        batch.age.0[lane] = age_subticks as f32;
        batch.clocks[0].0[lane] = node.motion.clock(tick);
        for (clock, ancestor) in batch.clocks[1..].iter_mut().zip(&node.ancestors) {
            clock.0[lane] = ancestor.clock(tick);
        }
        let mut set = |first: usize, numbers: &[f32]| {
            batch.inputs[first..].iter_mut().zip(numbers).for_each(|(row, &number)| row.0[lane] = number);
        };
        if node.reads.wind {
            set(0, &inputs.wind.to_array());
        }
        if node.reads.ground {
            set(3, &[inputs.ground]);
            batch.sites[lane] = Site { origin: header.origin, scale: header.scale };
        }
        if node.reads.emitter {
            set(4, &inputs.emitter.to_array());
        }
        if node.reads.follow.is_some() {
            set(7, &inputs.carry.to_array());
        }
    }

    #[inline(always)]
    pub(super) fn set_state(&mut self, state: &[f32]) {
        let (own, ghosts) = state.split_at(BODY);
        let (own_rows, ghost_rows) = self.batch.state.split_at_mut(BODY);
        own_rows.iter_mut().zip(own).for_each(|(row, &number)| row.0[self.lane % LANES] = number);
        ghost_rows.iter_mut().zip(ghosts).for_each(|(row, &number)| row.0[self.lane % LANES] = number);
    }

    /// Makes it a renewal that goes on from `segments`.
    #[inline(always)]
    pub(super) fn set_ends(&mut self, segments: &[Segment]) {
        self.batch.newborn.0[self.lane % LANES] = 0.0;
        for (terms, segment) in self.batch.terms.iter_mut().zip(segments) {
            terms[0].0[self.lane % LANES] = segment.end() as f32;
        }
    }

    #[inline(always)]
    pub(super) fn set_newborn(&mut self) {
        self.batch.newborn.0[self.lane % LANES] = 1.0;
    }
}

/// A newborn's state as numbers. Only the first [`state_len`] of them count.
#[inline(always)]
pub(super) fn state_of(body: Body<f32>, (ghosts, terms): (&[Ghost<f32>], Option<&Terms<f32>>)) -> [f32; STATE_MAX] {
    let mut state = [0.0; STATE_MAX];
    state[..BODY].copy_from_slice(&body_numbers(body));
    for (numbers, ghost) in state[BODY..].chunks_exact_mut(GHOST).zip(ghosts) {
        numbers[..BODY].copy_from_slice(&body_numbers(ghost.body));
        numbers[BODY] = ghost.ticks_left;
    }
    if let Some(terms) = terms {
        state[BODY..][..TERMS].copy_from_slice(terms);
    }
    state
}

/// The particles of one node that need segments in this tick.
#[derive(Debug, Default)]
pub(crate) struct Jobs {
    batches: Vec<Batch>,
    len: usize,
}

/// Batches beyond this many, which only a huge burst needs, are not kept from tick to tick.
const BATCHES_KEPT: usize = 1024;

impl Jobs {
    pub(crate) fn clear(&mut self) {
        if self.batches.len() > BATCHES_KEPT && self.len <= BATCHES_KEPT * LANES {
            self.batches.truncate(BATCHES_KEPT);
            self.batches.shrink_to_fit();
        }
        self.len = 0;
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn push(&mut self) -> Lane<'_> {
        let (at, lane) = (self.len / LANES, self.len % LANES);
        if at == self.batches.len() {
            self.grow();
        }
        self.len += 1;
        let batch = &mut self.batches[at];
        batch.used = lane + 1;
        Lane { batch, lane }
    }

    #[cold]
    fn grow(&mut self) {
        self.batches.push(Batch::default());
    }

    #[inline(always)]
    pub(super) fn batches(&mut self) -> &mut [Batch] {
        &mut self.batches[..self.len.div_ceil(LANES)]
    }

    /// What the kernel made of job number `job`.
    #[inline(always)]
    pub(super) fn result(&self, job: usize) -> Fitted<'_> {
        Fitted { batch: &self.batches[job / LANES], lane: job % LANES }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Fitted<'a> {
    batch: &'a Batch,
    lane: usize,
}

/// A whole number below 2²² in magnitude. Reading it from the bits avoids the saturating conversion's checks.
#[inline(always)]
pub(super) fn whole(number: f32) -> i32 {
    (number + 12_582_912.0).to_bits() as i32 - 0x4b40_0000
}

impl Fitted<'_> {
    #[inline(always)]
    pub(super) fn span(self) -> Span {
        if self.batch.held >> self.lane & 1 == 1 {
            Span::Hold
        } else {
            Span::Ticks(whole(self.batch.span.0[self.lane]) as u32)
        }
    }

    #[inline(always)]
    pub(super) fn segment(self, track: usize) -> Segment {
        let [start, delta, bow, skew] = &self.batch.terms[track];
        let term = |row: &Row| whole(row.0[self.lane]);
        Segment { start: term(start), delta: term(delta), bow: term(bow), skew: term(skew) }
    }

    #[inline(always)]
    pub(super) fn copy_state(self, state: &mut [f32]) {
        let (own, ghosts) = state.split_at_mut(BODY);
        own.iter_mut().zip(&self.batch.state).for_each(|(number, row)| *number = row.0[self.lane]);
        ghosts.iter_mut().zip(&self.batch.state[BODY..]).for_each(|(number, row)| *number = row.0[self.lane]);
    }
}
