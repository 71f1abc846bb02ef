//! Finds the playing instances that a new library changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use emberline_effects::{Effect, Library};

use crate::scene::{InstanceIndex, Instances, Life};

/// Returns the endless instances whose textures or models alone differ in `library`, with their new effects.
pub(super) fn instances_to_restart(instances: &Instances, library: &Library) -> BTreeMap<InstanceIndex, Arc<Effect>> {
    // Each definition is compared once, however many instances share it.
    let mut successors = BTreeMap::new();
    let mut restarted = BTreeMap::new();
    for (index, instance) in instances.live().filter(|(_, instance)| instance.life == Life::Playing) {
        let old = &instance.effect;
        let successor = successors.entry(Arc::as_ptr(old)).or_insert_with(|| find_successor(old, library));
        if let Some(successor) = successor {
            restarted.insert(index, Arc::clone(successor));
        }
    }
    restarted
}

/// Returns the library's revision of an effect, if that is endless and differs only in its assets.
fn find_successor(old: &Effect, library: &Library) -> Option<Arc<Effect>> {
    let mut new = library.get(old.name()).filter(|new| new.is_defined_like(old))?.clone();
    if old.is_specialised() {
        new = Arc::new(new.specialised(old.fixed_parameters().clone()).ok()?);
    }
    (new.revision() != old.revision() && new.file().is_endless()).then_some(new)
}
