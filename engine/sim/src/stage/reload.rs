//! Finds the playing instances that a new library changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use emberline_effects::{Effect, Library};

use crate::scene::{Instances, Life};

/// By their places, the endless instances whose textures or models alone differ, with their new effects.
pub(super) fn repainted(instances: &Instances, library: &Library) -> BTreeMap<usize, Arc<Effect>> {
    // Each definition is compared once, however many instances share it.
    let mut successors = BTreeMap::new();
    let mut successor = |old: &Arc<Effect>| {
        let is_repainted = |new: &&Arc<Effect>| {
            new.is_defined_like(old) && new.revision() != old.revision() && new.file().is_endless()
        };
        let find = || library.get(old.name()).filter(is_repainted).cloned();
        successors.entry(Arc::as_ptr(old)).or_insert_with(find).clone()
    };
    let playing = instances.playing().filter(|(_, instance)| instance.life == Life::Playing);
    playing.filter_map(|(at, instance)| Some((at, successor(&instance.effect)?))).collect()
}
