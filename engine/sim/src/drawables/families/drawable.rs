//! What a family implements.

use std::fmt::Debug;

use emberline_effects::format::EffectFile;

use crate::drawables::context::DrawContext;
use crate::drawables::retained::RetainedSource;
use crate::scene::{Instance, Life};
use crate::world::World;

/// One drawable of one instance.
pub(crate) trait Drawable: Debug + Send + Sync {
    /// Runs one tick. The drawable must age its own source first, with [`RetainedSource::begin_tick`].
    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> Progress;

    /// Returns the drawable's own source. One that only leaves marks has none.
    fn source(&self) -> Option<&RetainedSource> {
        None
    }

    /// Whether views may get that source after this tick.
    fn is_shown(&self) -> bool {
        false
    }

    /// Returns for how many ticks it would only age, if nothing touched its instance. It may sleep through those.
    fn quiet_ticks(&self, _instance: &Instance) -> u64 {
        0
    }

    /// Whether this tick's change of the world must wake it.
    fn is_disturbed_by(&self, _world: &World) -> bool {
        false
    }

    /// Ages it by some of its [`Drawable::quiet_ticks`].
    fn skip(&mut self, _ticks: u64) {}
}

/// Whether a drawable goes on after a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub(crate) enum Progress {
    Running,
    /// The drawable is dropped, and its source goes from every view.
    Ended,
}

impl Progress {
    /// Returns the progress of a drawable that lasts for as long as its instance plays.
    pub(super) fn while_playing(instance: &Instance) -> Self {
        if instance.life == Life::Playing { Self::Running } else { Self::Ended }
    }
}

/// A kind of drawable that effect files can name.
pub(super) struct Family {
    /// Returns how many drawables of the family a file names.
    pub(super) count: fn(file: &EffectFile) -> usize,
    /// Makes the drawable of one of those, by its index among them.
    pub(super) create: fn(file: &EffectFile, index: usize, seed: u64) -> Box<dyn Drawable>,
}
