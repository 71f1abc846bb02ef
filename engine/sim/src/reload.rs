//! Changes a running stage's library.

use std::collections::BTreeMap;
use std::sync::Arc;

use emberline_effects::{Effect, Library};

use crate::Stage;
use crate::owners::Life;
use crate::stage::Group;

impl Stage {
    /// Takes another library, for what is spawned from now on. Playing instances finish as they were.
    ///
    /// An endless one whose textures or models alone differ would never show them, so it starts its drawables again. It
    /// keeps its id, place, parameters, attachments and running scripts.
    pub fn set_library(&mut self, library: Arc<Library>) {
        // Each definition is compared once, however many instances share it.
        let mut successors = BTreeMap::new();
        let mut successor = |old: &Arc<Effect>| {
            let repainted = |new: &&Arc<Effect>| {
                new.is_defined_like(old) && new.edition() != old.edition() && new.file().is_endless()
            };
            successors
                .entry(Arc::as_ptr(old))
                .or_insert_with(|| library.get(old.name()).filter(repainted).cloned())
                .clone()
        };
        let playing = self.instances.list.iter().enumerate().filter(|(_, instance)| instance.life == Life::Playing);
        let changed: BTreeMap<_, _> =
            playing.filter_map(|(at, instance)| Some((at, successor(&instance.effect)?))).collect();
        self.library = library;

        for Group { tree, rigs, .. } in self.groups.values_mut().flatten() {
            for rig in rigs.extract_if(.., |rig| changed.contains_key(&rig.instance)) {
                self.emitters -= tree.nodes.len();
                self.instances[rig.instance].drawables -= 1;
            }
        }
        // Groups with no rigs are compiled again when they are next needed.
        self.groups.retain(|_, groups| groups.iter().any(|group| !group.rigs.is_empty()));
        for (at, _) in self.drawables.extract_if(.., |(at, family)| family.is_authored() && changed.contains_key(at)) {
            self.instances[at].drawables -= 1;
        }
        self.looks.clear();
        changed.into_iter().for_each(|(at, effect)| self.redefine(at, effect));
    }

    fn redefine(&mut self, at: usize, effect: Arc<Effect>) {
        let instance = &mut self.instances[at];
        (instance.effect, instance.changes.pose) = (effect.clone(), true);
        let (scale, priority, tick) = (instance.scale, instance.priority, self.tick());
        match self.make_ready(&effect, scale, priority) {
            Ok(()) => self.equip(at),
            Err(refused) => self.notices.raise("reload-refused", effect.name(), tick, || refused.message),
        }
    }
}
