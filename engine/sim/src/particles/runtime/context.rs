//! What the particles' tick reads of the rest of the stage.

use emberline_proto::{Tick, TickRate};
use fearless_simd::Level;

use crate::input::Engine;
use crate::scene::Instances;
use crate::world::World;

/// What every emitter instance reads in a tick.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) tick: Tick,
    pub(super) rate: TickRate,
    pub(super) tick_seconds: f64,
    pub(super) engine: Engine,
    pub(super) world: &'a World,
    pub(super) instances: &'a Instances,
    /// Whether the particles go into a variant. Blocks then carry no pose, and each birth leaves a note.
    pub(super) is_baking: bool,
    /// Whether this is one of the ticks of a `prewarm`, which come before the stage's next.
    pub(super) is_warming: bool,
}

impl Context<'_> {
    /// Returns the instruction set that the kernels run in.
    pub(super) fn simd_level(&self) -> Level {
        match self.engine {
            Engine::Tracks(unit) => unit.level,
            Engine::Reference => Level::baseline(),
        }
    }
}
