//! What a search for a missing effect says of an instance.

use emberline_codec::{Audience, SourceId};
use emberline_proto::Tick;
use glam::DVec3;

use super::instance::{Instance, Life};

/// Why a stage offers a drawable to no view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Withheld {
    /// Its instance, or an owner of that, is hidden or has no place.
    OwnerHidden,
    /// The stage is over its budget of particles.
    Shed,
    /// The stage sleeps out of view, and nobody is in range.
    Asleep,
}

impl Withheld {
    /// Returns why the whole of an instance is withheld, if it is.
    pub(crate) fn of(instance: &Instance) -> Option<Self> {
        if instance.effective.is_hidden {
            Some(Self::OwnerHidden)
        } else if !instance.is_in_view {
            Some(Self::Asleep)
        } else {
            None
        }
    }
}

/// An instance that a search found.
#[derive(Clone, Debug, PartialEq)]
pub struct FoundInstance {
    /// The name of the instance's effect.
    pub effect: String,
    /// The game's id for the instance, or else for its owner; 0 for none.
    pub id: u64,
    /// The tick at which the instance started.
    pub born: Tick,
    /// The tick at which the instance was stopped for good or ran out, if it has.
    pub ended: Option<Tick>,
    /// Whether an event stopped the instance.
    pub is_stopped: bool,
    /// Why some of the instance is offered to no view.
    pub withheld: Option<Withheld>,
    /// Who may see the instance.
    pub audience: Audience,
    /// The instance's position in the world.
    pub position: DVec3,
    /// The instance's sources that views may get.
    pub sources: Vec<SourceId>,
}

impl FoundInstance {
    /// Describes an instance that has not ended. The caller adds its sources.
    pub(crate) fn of(instance: &Instance) -> Self {
        Self {
            effect: instance.effect.name().into(),
            id: instance.owner_id,
            born: instance.born,
            ended: None,
            is_stopped: instance.life > Life::Playing,
            withheld: Withheld::of(instance),
            audience: instance.audience(),
            position: instance.position,
            sources: Vec::new(),
        }
    }
}
