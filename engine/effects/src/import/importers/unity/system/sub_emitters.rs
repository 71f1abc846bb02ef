//! The Sub Emitters module: which systems run at a system's particles, and what they inherit.

use super::super::reference::Reference;
use super::settings::{Inherited, System};
use super::values::{is_ticked, share};
use crate::format::{InheritLook, When};
use crate::import::notes::Notes;
use crate::import::syntax::Element;

// The bits of `ParticleSystemSubEmitterProperties`.
const INHERITS_COLOR: i32 = 1;
const INHERITS_SIZE: i32 = 2;
const INHERITS_ROTATION: i32 = 4;
const INHERITS_LIFETIME: i32 = 8;
const INHERITS_DURATION: i32 = 16;

/// The most entries of the list that are read.
pub(super) const ENTRIES_MAX: usize = 64;

/// Before Unity 5.5 a system had these keys in place of the list.
const NAMED_SLOTS: [(&str, When); 6] = [
    ("subEmitterBirth", When::Life),
    ("subEmitterBirth1", When::Life),
    ("subEmitterCollision", When::Bounce),
    ("subEmitterCollision1", When::Bounce),
    ("subEmitterDeath", When::Death),
    ("subEmitterDeath1", When::Death),
];

/// One entry of the module.
pub(super) struct SubEmitter {
    /// The id of the system that runs.
    pub(super) id: i64,
    /// When it runs; `None` if a trigger or a script decides.
    pub(super) when: Option<When>,
    pub(super) probability: f64,
    /// The bits that say what it inherits.
    properties: i32,
}

/// Reads the entries of a `ParticleSystem` that name a system.
pub(super) fn read(keys: &Element) -> Vec<SubEmitter> {
    let module = keys.get("SubModule");
    if !is_ticked(module, "enabled", false) {
        return Vec::new();
    }
    let listed = module.get("subEmitters").children.iter().take(ENTRIES_MAX).filter_map(|entry| {
        Some(SubEmitter {
            id: Reference::of(entry.get("emitter"))?.file_id,
            when: match entry.choice("type", 0) {
                0 => Some(When::Life),
                1 => Some(When::Bounce),
                2 => Some(When::Death),
                _ => None,
            },
            probability: share(entry, "emitProbability", 1.0),
            properties: entry.choice("properties", 0),
        })
    });
    let named = NAMED_SLOTS.iter().filter_map(|&(key, when)| {
        let id = Reference::of(module.get(key))?.file_id;
        Some(SubEmitter { id, when: Some(when), probability: 1.0, properties: 0 })
    });
    listed.chain(named).collect()
}

impl SubEmitter {
    /// Works out what the sub-emitter takes from its parent, whose particles are twice `half_width` metres wide at a
    /// size of 1.
    pub(super) fn inherited(&self, parent: &System<'_>, half_width: f64, notes: &mut Notes) -> Inherited {
        let inherits = |bit: i32| self.properties & bit != 0;
        let look = InheritLook {
            size: inherits(INHERITS_SIZE),
            angle: inherits(INHERITS_ROTATION),
            color: inherits(INHERITS_COLOR),
        };
        let mut inherited = Inherited { look, ..Inherited::default() };
        if look.size {
            inherited.size = parent.mean_size_over_life().mean().max(f64::EPSILON);
            inherited.size_in_look = inherited.size * half_width;
        }
        if inherits(INHERITS_LIFETIME) {
            inherited.life = parent.life().mean() * parent.pace;
            notes.add("a sub-emitter inherits the mean start lifetime of its parent's particles");
        }
        notes.add_if(inherits(INHERITS_DURATION), "a sub-emitter does not inherit its duration");
        inherited
    }
}
