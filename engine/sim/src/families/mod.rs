//! The families other than particles. Each writes retained geometry, or for weather tracks, and only when it changes.
//!
//! A family that instances have is a [`Family`] in a file of its own, listed in [`of_effect`].

mod batch;
mod beam;
mod carrier;
mod decal;
mod foam;
mod footprints;
mod marks;
mod model;
mod paint;
mod projection;
mod retained;
mod ribbon;
mod weather;
mod workshop;

use std::fmt::Debug;

use emberline_effects::format::EffectFile;

pub(crate) use self::batch::{Batch, BatchGeometry};
pub(crate) use self::carrier::Carrier;
pub(crate) use self::marks::Marks;
pub(crate) use self::model::Model;
pub(crate) use self::paint::plain_look;
pub use self::retained::ExactGeometry;
pub(crate) use self::retained::{Canvas, Keep, Retained, Stance};
pub(crate) use self::weather::{Weather, heaviness};
pub(crate) use self::workshop::{Looks, Workshop};
use crate::math::derive_seed;
use crate::owners::Instance;

/// One drawable of an instance.
pub(crate) trait Family: Debug + Send + Sync {
    /// Whether [`of_effect`] made it, so that it goes when the effect's definition changes.
    fn is_authored(&self) -> bool {
        false
    }

    /// Runs one tick. Returns false once it has ended.
    fn tick(&mut self, instance: &Instance, shop: &mut Workshop<'_>) -> bool;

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
pub(crate) fn of_effect(instance: &Instance) -> Vec<Box<dyn Family>> {
    let file = instance.effect.file();
    // Root emitters take the instance's seeds from 0 up, and these from the top down.
    let seed = |family: u64, index: usize| derive_seed(derive_seed(instance.seed, u64::MAX - family), index as u64);
    let mut made: Vec<Box<dyn Family>> = Vec::new();
    made.extend((0..file.ribbons.len()).map(|at| Box::new(ribbon::Ribbon::new(file, at, seed(0, at))) as _));
    made.extend((0..file.beams.len()).map(|at| Box::new(beam::Beam::new(file, at, seed(1, at))) as _));
    made.extend((0..file.decals.len()).map(|at| Box::new(decal::Decal::new(file, at, seed(2, at))) as _));
    made.extend(
        file.footprints.iter().map(|prints| Box::new(footprints::Footprints::new(file, prints, seed(3, 0))) as _),
    );
    made.extend(file.foam.iter().map(|foam| Box::new(foam::Foam::new(file, foam, seed(4, 0))) as _));
    made
}
