//! What is drawn beside particles. Each family writes retained geometry, or for weather tracks, and only when it changes.
//!
//! A family that instances have is a [`Drawable`] in a file of its own, listed in [`of_effect`].

mod batch;
mod beam;
mod carrier;
mod context;
mod decal;
mod foam;
mod footprints;
mod heights;
mod level_remains;
mod marks;
mod model;
mod paint;
mod projection;
mod retained;
mod ribbon;
mod surfaces;
mod system;
mod weather;

use std::fmt::Debug;

use emberline_effects::format::EffectFile;

pub(crate) use self::batch::batch_step;
use self::context::{DrawContext, Looks};
use self::marks::Marks;
use self::paint::plain_look;
pub use self::retained::ExactGeometry;
pub(crate) use self::retained::Retained;
use self::retained::{Canvas, Keep, Stance};
pub(crate) use self::system::Drawables;
use crate::math::derive_seed;
use crate::scene::Instance;

/// One drawable of an instance.
pub(crate) trait Drawable: Debug + Send + Sync {
    /// Whether [`of_effect`] made it, so that it goes when the effect's definition changes.
    fn is_authored(&self) -> bool {
        false
    }

    /// Runs one tick. Returns false once it has ended.
    fn tick(&mut self, instance: &Instance, context: &mut DrawContext<'_>) -> bool;

    /// Its own source, if it has one, and whether views may get it.
    fn source(&self) -> Option<(&Retained, bool)>;

    /// Its source, while views may get it.
    fn drawing(&self) -> Option<&Retained> {
        self.source().and_then(|(drawing, is_shown)| is_shown.then_some(drawing))
    }
}

/// How many drawables [`of_effect`] makes.
pub(crate) fn count(file: &EffectFile) -> usize {
    file.ribbons.len()
        + file.beams.len()
        + file.decals.len()
        + usize::from(file.footprints.is_some())
        + usize::from(file.foam.is_some())
}

/// The drawables of a new instance.
fn of_effect(instance: &Instance) -> Vec<Box<dyn Drawable>> {
    let file = instance.effect.file();
    // Root emitters take the instance's seeds from 0 up, and these from the top down.
    let seed = |family: u64, index: usize| derive_seed(derive_seed(instance.seed, u64::MAX - family), index as u64);
    let mut made: Vec<Box<dyn Drawable>> = Vec::new();
    made.extend((0..file.ribbons.len()).map(|at| Box::new(ribbon::Ribbon::new(file, at, seed(0, at))) as _));
    made.extend((0..file.beams.len()).map(|at| Box::new(beam::Beam::new(file, at, seed(1, at))) as _));
    made.extend((0..file.decals.len()).map(|at| Box::new(decal::Decal::new(file, at, seed(2, at))) as _));
    made.extend(
        file.footprints.iter().map(|prints| Box::new(footprints::Footprints::new(file, prints, seed(3, 0))) as _),
    );
    made.extend(file.foam.iter().map(|foam| Box::new(foam::Foam::new(file, foam, seed(4, 0))) as _));
    made
}
