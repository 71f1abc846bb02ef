//! How a stage is set up.

use std::sync::Arc;

use emberline_proto::TickRate;
use fearless_simd::Level;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::accounting::Stopwatch;

/// The default of [`Options::bytes_max`].
pub(crate) const BYTES_MAX_DEFAULT: usize = 512 << 20;

/// How a stage is set up. Only `rate`, `seed` and `variants`, and the limits once they are reached, affect what it produces.
#[derive(Clone, Debug)]
pub struct Options {
    /// How many ticks the stage runs in a second.
    pub rate: TickRate,
    /// The seed from which an instance gets its own, if its spawn gives none.
    pub seed: u64,
    /// The number of variants that spawns with no seed take in turn, unless an effect's file has its own. With 0, which
    /// is the default, every instance is simulated afresh.
    pub variants: u32,
    /// Whether particles are encoded, or stepped plainly for comparison.
    pub engine: Engine,
    /// The threads to spread a large tick over; `None` keeps it on the caller's.
    pub workers: Option<Workers>,
    /// A tick of fewer particles stays on the caller's thread, since waking others would cost more than it saves.
    pub parallel_particles_min: usize,
    /// A spawn that would take the stage past this many emitters is refused.
    pub emitters_max: usize,
    /// Past this many particles, the emitters of lowest priority are shed.
    pub particles_max: usize,
    /// Past this much memory for particles, the emitters of lowest priority are shed.
    pub bytes_max: usize,
    /// A spawn past this many instances is refused.
    pub instances_max: usize,
    /// An attachment past this many on one owner is refused.
    pub children_max: usize,
    /// The clock that times each effect, for [`crate::Stage::take_costs`].
    pub stopwatch: Option<Stopwatch>,
    /// Whether to count where the bits of blocks go, for [`crate::Stage::bits_by_quantity`].
    pub counts_bits: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            rate: TickRate::default(),
            seed: 0,
            variants: 0,
            engine: Engine::Tracks(VectorUnit::best()),
            workers: None,
            parallel_particles_min: 16_384,
            emitters_max: 100_000,
            particles_max: 4_000_000,
            bytes_max: BYTES_MAX_DEFAULT,
            instances_max: 100_000,
            children_max: 16_384,
            stopwatch: None,
            counts_bits: false,
        }
    }
}

/// The way that a stage simulates its particles.
#[derive(Clone, Copy, Debug)]
pub enum Engine {
    /// Looks ahead with vector kernels, and encodes.
    Tracks(VectorUnit),
    /// Steps each particle each tick in scalar code, and encodes nothing. Read it with [`crate::Stage::exact`].
    Reference,
}

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct VectorUnit {
    name: &'static str,
    pub(crate) level: Level,
}

impl VectorUnit {
    /// Returns every instruction set that this processor has, from plain scalar code to the widest.
    pub fn available() -> Vec<Self> {
        let detected = Level::new();
        let levels = [
            ("scalar", Some(Level::fallback())),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("sse2", detected.as_sse2().map(Level::Sse2)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("sse4.2", detected.as_sse4_2().map(Level::Sse4_2)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx2", detected.as_avx2().map(Level::Avx2)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx512", detected.as_avx512().map(Level::Avx512)),
            #[cfg(target_arch = "aarch64")]
            ("neon", detected.as_neon().map(Level::Neon)),
        ];
        levels.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }

    /// Returns the widest instruction set that this processor has.
    pub fn best() -> Self {
        *Self::available().last().expect("scalar code is always available")
    }

    /// Returns the instruction set's name, such as `avx2`.
    pub fn name(self) -> &'static str {
        self.name
    }
}

/// A pool of threads that stages can share.
#[derive(Clone, Debug)]
pub struct Workers {
    pub(crate) pool: Arc<ThreadPool>,
}

impl Workers {
    /// Starts `threads` threads, or one for each core if that is 0.
    pub fn new(threads: usize) -> Result<Self, ThreadPoolBuildError> {
        let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("sim-{index}"));
        Ok(Self { pool: Arc::new(builder.build()?) })
    }

    /// Returns how many threads there are.
    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }
}
