//! What a search for a missing effect says of an instance.

use emberline_codec::{Audience, SourceId};
use emberline_proto::Tick;
use glam::DVec3;

use super::{Instance, Life};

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
    /// Why all of an instance is, if it is.
    pub(crate) fn of(instance: &Instance) -> Option<Self> {
        instance.shown.hidden.then_some(Self::OwnerHidden).or((!instance.in_view).then_some(Self::Asleep))
    }
}

/// An instance that a search found.
#[derive(Clone, Debug, PartialEq)]
pub struct Sighting {
    /// Its effect's name.
    pub effect: String,
    /// The game's id for it, or else for its owner; 0 for none.
    pub id: u64,
    /// When it started.
    pub born: Tick,
    /// When it was stopped for good or ran out, if it has.
    pub ended: Option<Tick>,
    /// Whether an event stopped it.
    pub is_stopped: bool,
    /// Why some of it is offered to no view.
    pub withheld: Option<Withheld>,
    /// Who may see it.
    pub audience: Audience,
    /// In the world.
    pub position: DVec3,
    /// Those that views may get.
    pub sources: Vec<SourceId>,
}

impl Sighting {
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
