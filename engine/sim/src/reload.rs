//! Changes a running stage's library.

use std::collections::BTreeMap;
use std::sync::Arc;

use emberline_effects::{Effect, Library};

use crate::Stage;
use crate::owners::Life;
use crate::stage::Group;

impl Stage {
    /// Takes another library. An instance whose effect differs in it loses its particles and other drawables, and
    /// unless it was ending, starts the new ones. It keeps its id, place, parameters, attachments and running scripts.
    /// An instance whose effect is no longer there plays on.
    pub fn set_library(&mut self, library: Arc<Library>) {
        // Each definition is compared once, however many instances share it.
        let mut successors = BTreeMap::new();
        let mut successor = |old: &Arc<Effect>| {
            let differing = || library.get(old.name()).filter(|new| *new != old).cloned();
            successors.entry(Arc::as_ptr(old)).or_insert_with(differing).clone()
        };
        let playing = self.instances.list.iter().enumerate().filter(|(_, instance)| instance.life != Life::Ended);
        let changed: BTreeMap<_, _> =
            playing.filter_map(|(at, instance)| Some((at, successor(&instance.effect)?))).collect();
        self.library = library;

        // All the rigs of a name are of one definition. Groups with none are compiled again when they are next needed.
        let is_kept = |group: &Group| group.rigs.first().is_some_and(|rig| !changed.contains_key(&rig.instance));
        let stale = self.groups.extract_if(.., |_, groups| !groups.iter().any(is_kept));
        for group in stale.flat_map(|(_, groups)| groups) {
            for rig in group.rigs {
                self.emitters -= group.tree.nodes.len();
                self.instances[rig.instance].drawables -= 1;
            }
        }
        for (at, _) in self.drawables.extract_if(.., |(at, family)| family.is_authored() && changed.contains_key(at)) {
            self.instances[at].drawables -= 1;
        }
        self.looks.clear();
        changed.into_iter().for_each(|(at, effect)| self.redefine(at, effect));
    }

    fn redefine(&mut self, at: usize, effect: Arc<Effect>) {
        let instance = &mut self.instances[at];
        let old: BTreeMap<_, _> =
            instance.effect.file().all_parameters().map(|(name, _)| name).zip(&instance.parameters).collect();
        let kept = effect
            .file()
            .all_parameters()
            .map(|(name, new)| old.get(name).map_or(new.default, |value| value.clamp(new.min, new.max)));
        (instance.parameters, instance.effect, instance.changes.pose) = (kept.collect(), effect.clone(), true);
        if instance.life == Life::Playing {
            let (scale, tick) = (instance.scale, self.tick());
            match self.make_ready(&effect, scale) {
                Ok(()) => self.equip(at),
                Err(refused) => self.notices.raise("reload-refused", effect.name(), tick, || refused.message),
            }
        }
    }
}
