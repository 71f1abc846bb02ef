//! What acts on a buffer's particles from outside.

use std::sync::Arc;

use crate::particles::update::{Inputs, Site};
use crate::world::Scenery;

/// All that acts on a buffer's particles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Conditions<'a> {
    pub(crate) inputs: Inputs<f32>,
    pub(crate) site: Site,
    pub(crate) scenery: &'a Arc<Scenery>,
}

/// A copy of [`Conditions`] that can be kept past the tick.
#[derive(Debug)]
pub(super) struct KeptConditions {
    pub(super) inputs: Inputs<f32>,
    pub(super) site: Site,
    pub(super) scenery: Arc<Scenery>,
}

impl From<&Conditions<'_>> for KeptConditions {
    fn from(&Conditions { inputs, site, scenery }: &Conditions<'_>) -> Self {
        Self { inputs, site, scenery: scenery.clone() }
    }
}
