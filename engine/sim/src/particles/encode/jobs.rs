//! Particles laid side by side for the vector kernels.
//!
//! # How it works
//! A *job* is one particle that needs new segments. Sixteen jobs make a *bundle*, in which their rows become columns,
//! so that one load gives the same number of all sixteen:
//!
//! ```text
//! rows, by slot          a bundle's columns
//! job 0   x y z …        x   x₀ x₁ x₂ … x₁₅
//! job 1   x y z …   ─▶   y   y₀ y₁ y₂ … y₁₅
//! job 2   x y z …        z   z₀ z₁ z₂ … z₁₅
//! ```

use emberline_codec::{Segment, Span};
use fearless_simd::{f32x16, prelude::*};

use super::conditions::KeptConditions;
use super::signal::TrackSet;
use crate::math::{Quaternion, ROUNDING_BIAS, V3};
use crate::particles::row::{Attributes, Column};
use crate::particles::update::{Inputs, Site};

/// The particles in a vector. It is the same at every instruction set; narrower ones do a vector in pieces.
pub(super) const SIMD_LANES: usize = 16;
/// Bundles beyond this many, which only a huge burst needs, are not kept from tick to tick.
const BUNDLES_KEPT: usize = 256;

/// One number of sixteen particles. Counts are whole numbers in `f32` too, so that they need no conversion.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct SimdLanes(pub(super) [f32; SIMD_LANES]);

impl SimdLanes {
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
    pub(super) columns: &'a mut [SimdLanes],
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

/// Converts a whole number below 2²² in magnitude. Reading it from the bits avoids the saturating conversion's checks.
#[inline(always)]
pub(super) fn whole(number: f32) -> i32 {
    (number + ROUNDING_BIAS).to_bits() as i32 - ROUNDING_BIAS.to_bits() as i32
}

#[inline(always)]
fn set_simd_lane(columns: &mut [SimdLanes], simd_lane: usize, numbers: &[f32]) {
    for (column, &number) in columns.iter_mut().zip(numbers) {
        // Here and below, the remainder changes nothing but spares a bounds check.
        column.0[simd_lane % SIMD_LANES] = number;
    }
}

/// The inputs of sixteen particles. Those that the node does not read are never written, and so cost no cache.
#[derive(Clone, Debug, Default)]
pub(super) struct BundleInputs {
    wind: [SimdLanes; 3],
    ground: SimdLanes,
    emitter: [SimdLanes; 3],
    carry: [SimdLanes; 3],
    turn: [SimdLanes; 4],
}

impl BundleInputs {
    pub(super) fn simd_lane(&self, simd_lane: usize) -> Inputs<f32> {
        let vector =
            |parts: &[SimdLanes]| V3 { x: parts[0].0[simd_lane], y: parts[1].0[simd_lane], z: parts[2].0[simd_lane] };
        Inputs {
            wind: vector(&self.wind),
            ground: self.ground.0[simd_lane],
            emitter: vector(&self.emitter),
            carry: vector(&self.carry),
            turn: Quaternion { xyz: vector(&self.turn), w: self.turn[3].0[simd_lane] },
        }
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> Inputs<f32x16<S>> {
        #[inline(always)]
        fn vector<S: Simd>(simd: S, parts: &[SimdLanes]) -> V3<f32x16<S>> {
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
    /// How many SIMD lanes are in use.
    pub(super) used: usize,
    /// The ticks to look ahead; afterwards, the ticks that the segments cover.
    pub(super) span: SimdLanes,
    /// 1 for a birth, whose segments start wherever it is, and 0 for a renewal.
    pub(super) newborn: SimdLanes,
    /// The subticks from the tick that each row was made in to the start of its span.
    pub(super) elapsed: SimdLanes,
    /// A bit for each particle whose segments hold for life, once the bundle has been fitted.
    pub(super) held: u64,
    /// A bit for each particle that its first step takes beyond what the stream can carry, once it has been fitted.
    pub(super) lost: u64,
    /// The particles' rows: at the start, and afterwards at the segments' end.
    pub(super) columns: Vec<SimdLanes>,
    /// The start, delta, bow and skew of each track.
    pub(super) terms: Vec<[SimdLanes; 4]>,
    pub(super) inputs: BundleInputs,
    /// Where each particle's buffer is in the world. It is written only for a node that collides.
    pub(super) sites: [Site; SIMD_LANES],
}

/// One particle of a bundle.
pub(super) struct Job<'a> {
    bundle: &'a mut Bundle,
    simd_lane: usize,
}

impl Job<'_> {
    #[inline(always)]
    pub(super) fn set_row(&mut self, set: &TrackSet, row: &[f32]) {
        set_simd_lane(&mut self.bundle.columns, self.simd_lane, &row[..set.row_width]);
    }

    /// Sets what acts on the particle.
    #[inline(always)]
    pub(super) fn set_conditions(&mut self, set: &TrackSet, KeptConditions { inputs, site, .. }: &KeptConditions) {
        let reads = &set.kernel.reads;
        let simd_lanes = &mut self.bundle.inputs;
        if reads.wind {
            set_simd_lane(&mut simd_lanes.wind, self.simd_lane, &inputs.wind.to_array());
        }
        if reads.ground {
            simd_lanes.ground.0[self.simd_lane % SIMD_LANES] = inputs.ground;
            self.bundle.sites[self.simd_lane % SIMD_LANES] = *site;
        }
        if reads.emitter {
            set_simd_lane(&mut simd_lanes.emitter, self.simd_lane, &inputs.emitter.to_array());
        }
        if reads.follow.is_some() {
            set_simd_lane(&mut simd_lanes.carry, self.simd_lane, &inputs.carry.to_array());
        }
        if reads.turn {
            set_simd_lane(&mut simd_lanes.turn, self.simd_lane, &[0, 1, 2, 3].map(|part| inputs.turn.part(part)));
        }
    }

    /// Makes it a renewal whose tracks start at these numbers of steps.
    #[inline(always)]
    pub(super) fn set_starts(&mut self, starts: impl Iterator<Item = f32>) {
        self.bundle.newborn.0[self.simd_lane % SIMD_LANES] = 0.0;
        for (terms, start) in self.bundle.terms.iter_mut().zip(starts) {
            terms[0].0[self.simd_lane % SIMD_LANES] = start;
        }
    }

    /// Makes it a renewal that goes on from `segments`.
    #[inline(always)]
    pub(super) fn follow_on(&mut self, segments: &[Segment]) {
        self.set_starts(segments.iter().map(|segment| segment.end() as f32));
    }

    #[inline(always)]
    pub(super) fn set_newborn(&mut self) {
        self.bundle.newborn.0[self.simd_lane % SIMD_LANES] = 1.0;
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
        if self.bundles.len() > BUNDLES_KEPT && self.len <= BUNDLES_KEPT * SIMD_LANES {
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
        let bundle_index = self.len / SIMD_LANES;
        let simd_lane = self.len % SIMD_LANES;
        if simd_lane == 0 {
            self.begin_bundle(bundle_index, set);
        }
        self.len += 1;
        let bundle = &mut self.bundles[bundle_index];
        bundle.used = simd_lane + 1;
        bundle.span.0[simd_lane] = span as f32;
        bundle.elapsed.0[simd_lane] = elapsed as f32;
        Job { bundle, simd_lane }
    }

    #[inline(never)]
    fn begin_bundle(&mut self, bundle_index: usize, set: &TrackSet) {
        if bundle_index == self.bundles.len() {
            self.bundles.push(Bundle::default());
        }
        let bundle = &mut self.bundles[bundle_index];
        // Unused SIMD lanes hold old particles, which must not lengthen any loop.
        bundle.span = SimdLanes::default();
        bundle.columns.resize(bundle.columns.len().max(set.row_width), SimdLanes::default());
        bundle.terms.resize(bundle.terms.len().max(set.tracks.len()), Default::default());
    }

    #[inline(always)]
    pub(super) fn bundles(&mut self) -> &mut [Bundle] {
        &mut self.bundles[..self.len.div_ceil(SIMD_LANES)]
    }

    /// Returns what the kernel made of job number `job`.
    #[inline(always)]
    pub(super) fn result(&self, job: usize) -> Fitted<'_> {
        Fitted { bundle: &self.bundles[job / SIMD_LANES], simd_lane: job % SIMD_LANES }
    }
}

/// One particle of a bundle that has been simulated.
#[derive(Clone, Copy)]
pub(super) struct Fitted<'a> {
    bundle: &'a Bundle,
    simd_lane: usize,
}

impl Fitted<'_> {
    #[inline(always)]
    pub(super) fn ticks(self) -> u32 {
        whole(self.bundle.span.0[self.simd_lane]) as u32
    }

    #[inline(always)]
    pub(super) fn span(self) -> Span {
        if (self.bundle.held >> self.simd_lane) & 1 == 1 { Span::Hold } else { Span::Ticks(self.ticks()) }
    }

    #[inline(always)]
    pub(super) fn is_lost(self) -> bool {
        (self.bundle.lost >> self.simd_lane) & 1 == 1
    }

    #[inline(always)]
    pub(super) fn segment(self, track: usize) -> Segment {
        let [start, delta, bow, skew] = &self.bundle.terms[track];
        let term = |simd_lanes: &SimdLanes| whole(simd_lanes.0[self.simd_lane]);
        Segment { start: term(start), delta: term(delta), bow: term(bow), skew: term(skew) }
    }

    #[inline(always)]
    pub(super) fn copy_row(self, row: &mut [f32]) {
        for (number, column) in row.iter_mut().zip(&self.bundle.columns) {
            *number = column.0[self.simd_lane];
        }
    }
}
