//! Shows the systems of a prefab that, as it is saved, shows nothing until a script acts.
//!
//! Each change is made only if it is true of every system. Beside one that shows, a hidden one is meant to be hidden.

use glam::DVec3;

use super::PlacedSystem;
use super::object::{Class, Object};
use crate::import::notes::Notes;

/// The ways in which all of a prefab's systems are hidden.
pub(super) struct Waiting {
    is_inactive: bool,
    /// Scripts that draw particles on a canvas switch the renderers off, and read their settings.
    is_unrendered: bool,
    has_no_size: bool,
}

impl Waiting {
    pub(super) fn of(systems: &[PlacedSystem<'_>]) -> Self {
        let is_unrendered = |placed: &PlacedSystem<'_>| {
            placed.renderer.choice("m_Enabled", 1) == 0 && placed.system.choice("LightsModule/enabled", 0) == 0
        };
        Self {
            is_inactive: systems.iter().all(|placed| !placed.placement.is_active),
            is_unrendered: systems.iter().all(is_unrendered),
            has_no_size: systems.iter().all(|placed| placed.placement.scale == DVec3::ZERO),
        }
    }

    pub(super) fn add_notes(&self, notes: &mut Notes) {
        notes.add_if(
            self.is_inactive,
            "every Particle System is inactive until a script starts it, so all of them play",
        );
        notes.add_if(self.is_unrendered, "every Renderer module is off until a script draws it, so all of them are on");
        notes.add_if(self.has_no_size, "every Particle System has a scale of 0 until a script grows it, so that is 1");
    }

    /// Changes an object as the script presumably would.
    pub(super) fn end(&self, object: &mut Object) {
        let keys = &mut object.keys;
        match object.class {
            Class::GameObject if self.is_inactive => keys.set("m_IsActive", 1.0),
            Class::ParticleSystemRenderer if self.is_unrendered => keys.set("m_Enabled", 1.0),
            Class::Transform if self.has_no_size => {
                for path in ["m_LocalScale/x", "m_LocalScale/y", "m_LocalScale/z"] {
                    if keys.number(path, 1.0) == 0.0 {
                        keys.set(path, 1.0);
                    }
                }
            }
            _ => {}
        }
    }
}
