//! Particles laid side by side for the vector kernels.

use emberline_codec::{Segment, Span};
use fearless_simd::{f32x16, prelude::*};

use super::conditions::KeptConditions;
use super::signal::TrackSet;
use crate::math::{Quaternion, V3};
use crate::particles::buffer::{Attributes, Column};
use crate::particles::update::{Inputs, Site};

/// The same at every instruction set; narrower ones do a vector in pieces.
pub(super) const LANES: usize = 16;
/// Bundles beyond this many, which only a huge burst needs, are not kept from tick to tick.
const BUNDLES_KEPT: usize = 256;

/// One number of sixteen particles. Counts are whole numbers in `f32` too, so that they need no conversion.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Lanes(pub(super) [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, vector: f32x16<S>) {
        vector.store_array(&mut self.0);
    }
}

/// The rows of sixteen particles, as the kernel reads them.
pub(super) struct Columns<'a, S> {
    pub(super) simd: S,
    pub(super) columns: &'a mut [Lanes],
}

impl<S: Simd> Attributes<f32x16<S>> for Columns<'_, S> {
    #[inline(always)]
    fn number(&self, column: Column) -> f32x16<S> {
        self.columns[column.0].load(self.simd)
    }

    #[inline(always)]
    fn set(&mut self, column: Column, value: f32x16<S>) {
        self.columns[column.0].store(value);
    }

    #[inline(always)]
    fn constant(&self, value: f32) -> f32x16<S> {
        f32x16::splat(self.simd, value)
    }
}

/// A whole number below 2²² in magnitude. Reading it from the bits avoids the saturating conversion's checks.
#[inline(always)]
pub(super) fn whole(number: f32) -> i32 {
    (number + 12_582_912.0).to_bits() as i32 - 0x4b40_0000
}

#[inline(always)]
fn set_lane(columns: &mut [Lanes], lane: usize, numbers: &[f32]) {
    for (column, &number) in columns.iter_mut().zip(numbers) {
        column.0[lane % LANES] = number;
    }
}

/// The inputs of sixteen particles. Those that the node does not read are never written, and so cost no cache.
#[derive(Clone, Debug, Default)]
pub(super) struct InputLanes {
    wind: [Lanes; 3],
    ground: Lanes,
    emitter: [Lanes; 3],
    carry: [Lanes; 3],
    turn: [Lanes; 4],
}

impl InputLanes {
    pub(super) fn lane(&self, lane: usize) -> Inputs<f32> {
        let vector = |parts: &[Lanes]| V3 { x: parts[0].0[lane], y: parts[1].0[lane], z: parts[2].0[lane] };
        Inputs {
            wind: vector(&self.wind),
            ground: self.ground.0[lane],
            emitter: vector(&self.emitter),
            carry: vector(&self.carry),
            turn: Quaternion { xyz: vector(&self.turn), w: self.turn[3].0[lane] },
        }
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> Inputs<f32x16<S>> {
        #[inline(always)]
        fn vector<S: Simd>(simd: S, parts: &[Lanes]) -> V3<f32x16<S>> {
            V3 { x: parts[0].load(simd), y: parts[1].load(simd), z: parts[2].load(simd) }
        }
        Inputs {
            wind: vector(simd, &self.wind),
            ground: self.ground.load(simd),
            emitter: vector(simd, &self.emitter),
            carry: vector(simd, &self.carry),
            turn: Quaternion { xyz: vector(simd, &self.turn), w: self.turn[3].load(simd) },
        }
    }
}

/// Sixteen particles of one node.
#[derive(Clone, Debug, Default)]
pub(super) struct Bundle {
    /// How many lanes are in use.
    pub(super) used: usize,
    /// The ticks to look ahead; afterwards, the ticks that the segments cover.
    pub(super) span: Lanes,
    /// 1 for a birth, whose segments start wherever it is.
    pub(super) newborn: Lanes,
    /// At the start, the subticks since the tick that each row was made in.
    pub(super) elapsed: Lanes,
    /// Afterwards, a bit for each particle whose segments hold for life.
    pub(super) held: u64,
    /// Afterwards, a bit for each that its very first step takes beyond what the stream can carry.
    pub(super) lost: u64,
    /// At the start; afterwards, at the segments' end.
    pub(super) columns: Vec<Lanes>,
    /// Start, delta, bow and skew of each track.
    pub(super) terms: Vec<[Lanes; 4]>,
    pub(super) inputs: InputLanes,
    /// Only for a node that collides.
    pub(super) sites: [Site; LANES],
}

/// One particle of a bundle.
pub(super) struct Job<'a> {
    bundle: &'a mut Bundle,
    lane: usize,
}

impl Job<'_> {
    #[inline(always)]
    pub(super) fn set_row(&mut self, set: &TrackSet, row: &[f32]) {
        set_lane(&mut self.bundle.columns, self.lane, &row[..set.row_width]);
    }

    /// Sets what acts on the particle.
    #[inline(always)]
    pub(super) fn set_conditions(&mut self, set: &TrackSet, KeptConditions { inputs, site, .. }: &KeptConditions) {
        let reads = &set.kernel.reads;
        let lanes = &mut self.bundle.inputs;
        if reads.wind {
            set_lane(&mut lanes.wind, self.lane, &inputs.wind.to_array());
        }
        if reads.ground {
            lanes.ground.0[self.lane % LANES] = inputs.ground;
            self.bundle.sites[self.lane % LANES] = *site;
        }
        if reads.emitter {
            set_lane(&mut lanes.emitter, self.lane, &inputs.emitter.to_array());
        }
        if reads.follow.is_some() {
            set_lane(&mut lanes.carry, self.lane, &inputs.carry.to_array());
        }
        if reads.turn {
            set_lane(&mut lanes.turn, self.lane, &[0, 1, 2, 3].map(|part| inputs.turn.part(part)));
        }
    }

    /// Makes it a renewal whose tracks start at these numbers of steps.
    #[inline(always)]
    pub(super) fn set_starts(&mut self, starts: impl Iterator<Item = f32>) {
        self.bundle.newborn.0[self.lane % LANES] = 0.0;
        for (terms, start) in self.bundle.terms.iter_mut().zip(starts) {
            terms[0].0[self.lane % LANES] = start;
        }
    }

    /// Makes it a renewal that goes on from `segments`.
    #[inline(always)]
    pub(super) fn follow_on(&mut self, segments: &[Segment]) {
        self.set_starts(segments.iter().map(|segment| segment.end() as f32));
    }

    #[inline(always)]
    pub(super) fn set_newborn(&mut self) {
        self.bundle.newborn.0[self.lane % LANES] = 1.0;
    }
}

/// The particles of one node that need segments in this tick.
#[derive(Debug, Default)]
pub(super) struct Jobs {
    bundles: Vec<Bundle>,
    len: usize,
}

impl Jobs {
    pub(super) fn clear(&mut self) {
        if self.bundles.len() > BUNDLES_KEPT && self.len <= BUNDLES_KEPT * LANES {
            self.bundles.truncate(BUNDLES_KEPT);
            self.bundles.shrink_to_fit();
        }
        self.len = 0;
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Adds a particle that is to be simulated for `span` ticks, from `elapsed` subticks after its row was made.
    #[inline(always)]
    pub(super) fn push(&mut self, set: &TrackSet, elapsed: u32, span: u32) -> Job<'_> {
        let at = self.len / LANES;
        let lane = self.len % LANES;
        if lane == 0 {
            self.begin_bundle(at, set);
        }
        self.len += 1;
        let bundle = &mut self.bundles[at];
        bundle.used = lane + 1;
        bundle.span.0[lane] = span as f32;
        bundle.elapsed.0[lane] = elapsed as f32;
        Job { bundle, lane }
    }

    #[inline(never)]
    fn begin_bundle(&mut self, at: usize, set: &TrackSet) {
        if at == self.bundles.len() {
            self.bundles.push(Bundle::default());
        }
        let bundle = &mut self.bundles[at];
        // Unused lanes hold old particles, which must not lengthen any loop.
        bundle.span = Lanes::default();
        bundle.columns.resize(bundle.columns.len().max(set.row_width), Lanes::default());
        bundle.terms.resize(bundle.terms.len().max(set.tracks.len()), Default::default());
    }

    #[inline(always)]
    pub(super) fn bundles(&mut self) -> &mut [Bundle] {
        &mut self.bundles[..self.len.div_ceil(LANES)]
    }

    /// What the kernel made of job number `job`.
    #[inline(always)]
    pub(super) fn result(&self, job: usize) -> Fitted<'_> {
        Fitted { bundle: &self.bundles[job / LANES], lane: job % LANES }
    }
}

/// One particle of a bundle that has been simulated.
#[derive(Clone, Copy)]
pub(super) struct Fitted<'a> {
    bundle: &'a Bundle,
    lane: usize,
}

impl Fitted<'_> {
    #[inline(always)]
    pub(super) fn ticks(self) -> u32 {
        whole(self.bundle.span.0[self.lane]) as u32
    }

    #[inline(always)]
    pub(super) fn span(self) -> Span {
        if self.bundle.held >> self.lane & 1 == 1 { Span::Hold } else { Span::Ticks(self.ticks()) }
    }

    #[inline(always)]
    pub(super) fn is_lost(self) -> bool {
        self.bundle.lost >> self.lane & 1 == 1
    }

    #[inline(always)]
    pub(super) fn segment(self, track: usize) -> Segment {
        let [start, delta, bow, skew] = &self.bundle.terms[track];
        let term = |lanes: &Lanes| whole(lanes.0[self.lane]);
        Segment { start: term(start), delta: term(delta), bow: term(bow), skew: term(skew) }
    }

    #[inline(always)]
    pub(super) fn copy_row(self, row: &mut [f32]) {
        for (number, column) in row.iter_mut().zip(&self.bundle.columns) {
            *number = column.0[self.lane];
        }
    }
}
