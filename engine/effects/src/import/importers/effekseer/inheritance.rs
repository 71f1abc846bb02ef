//! What a node takes from its parent.

use super::project::Project;
use crate::format::{Bond, Inheritance, Space};
use crate::import::syntax::Element;

// The modes in which a part of the parent's state applies. Any other is taken as never.
const NEVER: i32 = 0;
const AT_BIRTH: i32 = 1;
const ALWAYS: i32 = 2;
/// The modes from this one steer towards the parent, which the format cannot do.
pub(super) const FIRST_STEERING_MODE: i32 = 4;
const AT_BIRTH_AND_STEERING: i32 = 5;

/// A node's mode for each part of its parent's transform.
pub(super) struct Modes {
    pub(super) location: i32,
    rotation: i32,
    scale: i32,
}

impl Modes {
    pub(super) fn read(node: &Element) -> Self {
        let common = node.get("CommonValues");
        Self {
            location: common.choice("LocationEffectType", ALWAYS),
            rotation: common.choice("RotationEffectType", ALWAYS),
            scale: common.choice("ScaleEffectType", ALWAYS),
        }
    }
}

fn bond(mode: i32) -> Bond {
    match mode {
        ALWAYS => Bond::Always,
        AT_BIRTH | AT_BIRTH_AND_STEERING => Bond::Birth,
        _ => Bond::Never,
    }
}

/// Returns the space of a root node, whose parent is the effect itself.
pub(super) fn root_space(node: &Element) -> Space {
    let modes = Modes::read(node);
    if bond(modes.location) == Bond::Birth {
        Space::World
    } else if modes.rotation < ALWAYS {
        Space::Anchored
    } else {
        Space::Local
    }
}

impl Project<'_> {
    /// Returns what a child node takes from its parent particle.
    pub(super) fn inheritance(&self, node: &Element) -> Inheritance {
        let Modes { location, rotation, scale } = Modes::read(node);
        let takes_any_at_birth = [location, rotation, scale].contains(&AT_BIRTH);
        Inheritance {
            position: bond(location),
            rotation: bond(rotation),
            scale: bond(scale),
            color: bond(node.choice("RendererCommonValues/ColorInheritType", NEVER)),
            // The key matters only for what is taken at birth, so it otherwise keeps its default.
            between_ticks: self.inherits_between_ticks || !takes_any_at_birth,
        }
    }
}
