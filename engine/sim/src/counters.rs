//! What a stage holds, and what it has had to drop.

use std::ops::Add;

/// What a stage holds after a tick, and its running totals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// Playing instances.
    pub instances: usize,
    /// Drawn pools, and other drawables.
    pub sources: usize,
    /// Live particles, drawn or not.
    pub particles: usize,
    /// The memory that particles are accounted at, which is what their budget counts.
    pub bytes: usize,
    /// Total births.
    pub births: u64,
    /// Total births that a full pool refused.
    pub births_over_cap: u64,
    /// Total births that one tick had no memory for.
    pub births_over_budget: u64,
    /// Total particles of emitters that were shed.
    pub particles_shed: u64,
    /// Total particles removed for flying further, or growing larger, than the stream can hold its tolerance.
    pub out_of_reach: u64,
    /// Total segments written.
    pub segments: u64,
    /// Total segments replaced because an event changed their future.
    pub segments_cut: u64,
    /// Total bytes of blocks.
    pub block_bytes: u64,
    /// Total times that a decal, a footprint or foam was clipped to what it lies on.
    pub projections: u64,
    /// Total footprints and foam removed early to make room in their pool.
    pub marks_evicted: u64,
    /// Total faults that raise a notice, repeats included.
    pub notices: u64,
}

impl Counters {
    /// Its running totals, without what is held.
    pub(crate) fn totals(self) -> Self {
        Self { instances: 0, sources: 0, particles: 0, bytes: 0, ..self }
    }
}

impl Add for Counters {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            instances: self.instances + other.instances,
            sources: self.sources + other.sources,
            particles: self.particles + other.particles,
            bytes: self.bytes + other.bytes,
            births: self.births + other.births,
            births_over_budget: self.births_over_budget + other.births_over_budget,
            particles_shed: self.particles_shed + other.particles_shed,
            births_over_cap: self.births_over_cap + other.births_over_cap,
            out_of_reach: self.out_of_reach + other.out_of_reach,
            segments: self.segments + other.segments,
            segments_cut: self.segments_cut + other.segments_cut,
            block_bytes: self.block_bytes + other.block_bytes,
            projections: self.projections + other.projections,
            marks_evicted: self.marks_evicted + other.marks_evicted,
            notices: self.notices + other.notices,
        }
    }
}
