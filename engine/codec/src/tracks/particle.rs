//! The timing of one particle: its birth, its life, and the ticks that its segments cover.

/// The number of subticks in a tick. Ages and lives are whole subticks, so both ends compute the same life fraction.
pub const SUBTICKS: u32 = 16;

/// The timing of one particle. Its ticks are the low 32 bits of the stage's, and wrap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Particle {
    /// The number of births in the source before this one. It wraps.
    pub index: u32,
    /// The first tick at which the particle is alive.
    pub born: u32,
    /// The tick at which the particle's segments have `u = 0`.
    pub segment_start: u32,
    /// The number of ticks that the particle's segments cover.
    pub span: u32,
    /// `life·SUBTICKS + phase`. The phase is below [`SUBTICKS`], so the two share a word.
    life_and_phase: u32,
}

impl Particle {
    /// A particle that is `phase` subticks old at the tick `born`, and dies at the greater age of `life` subticks.
    #[inline]
    pub(crate) fn new(index: u32, born: u32, phase: u32, life: u32) -> Self {
        Self { index, born, segment_start: born, span: 0, life_and_phase: life * SUBTICKS + phase }
    }

    /// The particle's age at the tick `born`, in subticks.
    #[inline]
    pub fn phase(&self) -> u32 {
        self.life_and_phase % SUBTICKS
    }

    /// The age, in subticks, at which the particle is dead.
    #[inline]
    pub fn life(&self) -> u32 {
        self.life_and_phase / SUBTICKS
    }

    /// The particle's age at `tick`, in subticks.
    #[inline]
    pub fn age(&self, tick: u32) -> u32 {
        tick.wrapping_sub(self.born) * SUBTICKS + self.phase()
    }

    /// The number of ticks after `tick` at which the particle is still alive. It must be alive at `tick`.
    #[inline]
    pub fn ticks_left(&self, tick: u32) -> u32 {
        (self.life() - self.age(tick) - 1) / SUBTICKS
    }

    /// The tick at which the particle's segments have `u = 1`.
    #[inline]
    pub fn segment_end(&self) -> u32 {
        self.segment_start.wrapping_add(self.span)
    }

    /// The first tick that the particle's segments do not cover. At that tick it is renewed or dies.
    #[inline(always)]
    pub(crate) fn wake_tick(&self) -> u32 {
        self.segment_end().wrapping_add(1)
    }

    /// The number of ticks that the particle lives beyond the end of its segments.
    #[inline(always)]
    pub(crate) fn ticks_beyond_segments(&self) -> u32 {
        self.ticks_left(self.segment_end())
    }
}
