//! The drawables that instances have.
//!
//! # Adding a family
//! 1. Write a file here with a type that implements [`Drawable`], and a `FAMILY` constant that says how many of them an
//!    effect's file names and how to make one. `beam.rs` is a short example.
//! 2. Declare its module below, and add its `FAMILY` to the end of [`AUTHORED_FAMILIES`].
//!
//! Limits, seeds, costs, the census and reloading all follow from that list. A drawable that an event makes, as a batch
//! is, needs no entry: the event's handler passes it to [`super::Drawables::add`].

mod batch;
mod beam;
mod carrier;
mod decal;
mod drawable;
mod foam;
mod footprints;
mod light;
mod model;
mod ribbon;
mod text;

use emberline_effects::format::EffectFile;

pub(crate) use self::batch::{Batch, batch_step};
pub(crate) use self::carrier::Carrier;
use self::drawable::Family;
pub(super) use self::drawable::{Drawable, Progress};
pub(crate) use self::model::Model;
use crate::math::derive_seed;
use crate::scene::Instance;

/// The families that an effect's file can name.
///
/// A family's position decides its seeds and its place in the drawing order, so a new one goes at the end.
const AUTHORED_FAMILIES: &[Family] =
    &[ribbon::FAMILY, beam::FAMILY, decal::FAMILY, footprints::FAMILY, foam::FAMILY, light::FAMILY, text::FAMILY];

/// Returns how many drawables, other than emitters and a model, an effect's file names.
pub(crate) fn authored_count(file: &EffectFile) -> usize {
    AUTHORED_FAMILIES.iter().map(|family| (family.count)(file)).sum()
}

/// Makes the drawables that an instance's effect names.
pub(super) fn create_authored(instance: &Instance) -> Vec<Box<dyn Drawable>> {
    let file = instance.effect.file();
    let mut drawables = Vec::new();
    for (position, family) in AUTHORED_FAMILIES.iter().enumerate() {
        // Root emitters take the instance's seeds from 0 up, and families take them from the top down.
        let family_seed = derive_seed(instance.seed, u64::MAX - position as u64);
        for index in 0..(family.count)(file) {
            drawables.push((family.create)(file, index, derive_seed(family_seed, index as u64)));
        }
    }
    drawables
}
