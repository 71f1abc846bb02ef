//! The Sub Emitters module: which systems run at a system's particles, and what they inherit.

use super::super::reference::Reference;
use super::color;
use super::settings::{Inherited, System};
use super::values::{is_ticked, share};
use crate::format::When;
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
    /// Works out what the sub-emitter takes from an average particle of its parent.
    pub(super) fn inherited(&self, parent: &System<'_>, notes: &mut Notes) -> Inherited {
        let inherits = |bit: i32| self.properties & bit != 0;
        let mut inherited = Inherited { takes_color: inherits(INHERITS_COLOR), ..Inherited::NOTHING };
        let is_recolored = inherited.takes_color && !color::color_over_life(parent).is_steady();
        notes
            .add_if(is_recolored, "a sub-emitter inherits its parent's start colour, without the colour over lifetime");
        if inherits(INHERITS_SIZE) {
            let size = parent.mean_size_over_life();
            inherited.size = if self.when == Some(When::Death) { size.at(1.0)[0] } else { size.mean() };
            let varies = parent.start_size().is_random() || !size.is_steady();
            notes.add_if(varies, "a sub-emitter inherits the mean size of its parent's particles");
        }
        if inherits(INHERITS_LIFETIME) {
            inherited.life = parent.life().mean() * parent.pace;
            notes.add("a sub-emitter inherits the mean start lifetime of its parent's particles");
        }
        notes.add_if(inherits(INHERITS_ROTATION), "a sub-emitter does not inherit rotation");
        notes.add_if(inherits(INHERITS_DURATION), "a sub-emitter does not inherit its duration");
        inherited
    }
}
