//! Does what an entry of a script, or a hook of a clip, says. The hooks that act on a model are in `model_hooks`.
//!
//! A hook that fails changes nothing, and raises a notice.

use emberline_effects::format::{Create, Entry, Sound};
use emberline_effects::{Script, SoundFile};
use emberline_proto::limits;
use emberline_proto::v1::{self, refusal::Reason};
use glam::Vec3;

use super::SceneEditor;
use crate::input::Checked;
use crate::math::{RigidTransform, derive_seed};
use crate::scene::instance::{Instance, InstanceIndex, Life, Ramp};

impl SceneEditor<'_> {
    /// Fires an entry of `script` that was due at `time`.
    ///
    /// `starting` gathers the other instances whose default scripts are to be queued.
    pub(super) fn fire(
        &mut self,
        index: InstanceIndex,
        script: &Script,
        entry: &Entry,
        time: f64,
        starting: &mut Vec<InstanceIndex>,
    ) {
        self.fire_slot_hooks(index, script, entry, starting);
        self.fire_script_hooks(index, script, entry, starting);
        if let Some(sound) = &entry.sound {
            self.play_sound(index, script, sound);
        }
        self.fire_appearance_hooks(index, entry, time);
        self.fire_model_hooks(index, entry, time);
    }

    /// Fires `create`, `blocking_create`, `stop` and `destroy`.
    fn fire_slot_hooks(
        &mut self,
        index: InstanceIndex,
        script: &Script,
        entry: &Entry,
        starting: &mut Vec<InstanceIndex>,
    ) {
        let unblocked = entry.blocking_create.as_ref().filter(|create| self.occupant(index, create.slot).is_none());
        if let Some(create) = entry.create.as_ref().or(unblocked)
            && let Some(created) = self.create_or_report(index, script, create)
        {
            starting.push(created);
        }
        if let Some(occupant) = entry.stop.and_then(|slot| self.occupant(index, slot)) {
            self.instances.wind_down(occupant, Life::Stopped);
        }
        if let Some(occupant) = entry.destroy.and_then(|slot| self.occupant(index, slot)) {
            self.instances.destroy(occupant);
        }
    }

    /// Fires `call` and `default_script`.
    fn fire_script_hooks(
        &mut self,
        index: InstanceIndex,
        script: &Script,
        entry: &Entry,
        starting: &mut Vec<InstanceIndex>,
    ) {
        if let Some(call) = &entry.call
            && let Some(called) = self.find_script(index, &call.script, script.home())
        {
            self.call(index, &called, call.pause);
        }

        let Some(hook) = &entry.default_script else { return };
        if hook.part.is_empty() {
            if let Some(own_default) = self.find_default_script(index) {
                self.call(index, &own_default, 0.0);
            }
            return;
        }
        for &child in self.instances[index].children() {
            if self.instances[child].link.as_ref().is_some_and(|link| link.part == hook.part) {
                starting.push(child);
            }
        }
    }

    /// Fires `hide`, `spin`, and a `transparency` that names no part.
    fn fire_appearance_hooks(&mut self, index: InstanceIndex, entry: &Entry, time: f64) {
        if let Some(is_hidden) = entry.hide {
            let instance = &mut self.instances[index];
            instance.is_hidden = is_hidden;
            instance.changes.pose = true;
        }
        if let Some(hook) = &entry.transparency
            && hook.part.is_empty()
        {
            self.instances[index].extras_mut().transparency_ramp = Some(Ramp::of_hook(hook, time));
            self.instances.mark_scripted(index);
        }
        if let Some(spin) = entry.spin {
            self.instances[index].extras_mut().spin = Vec3::from(spin.map(f32::from)).as_dvec3();
            self.instances.mark_animated(index);
        }
    }

    /// Returns the instance in one of an owner's slots. Slot 0 addresses nothing.
    pub(super) fn occupant(&self, owner: InstanceIndex, slot: u32) -> Option<InstanceIndex> {
        if slot == 0 {
            return None;
        }
        let mut children = self.instances[owner].children().iter().copied();
        children.find(|&child| self.instances[child].script_slot() == Some(slot))
    }

    /// Returns the instance that a create hook makes.
    fn create_or_report(&mut self, owner: InstanceIndex, script: &Script, create: &Create) -> Option<InstanceIndex> {
        if create.effect.is_empty() {
            let cause = format_args!("a create hook of {script} names no effect");
            self.report(owner, "incomplete-hook", &script.to_string(), cause);
            return None;
        }
        let refused = match self.create(owner, create) {
            Ok(created) => return Some(created),
            Err(refused) => refused,
        };
        match refused.reason {
            Reason::UnknownEffect => self.report(owner, "unknown-definition", &create.effect, refused),
            Reason::UnknownPart => self.report(owner, "unknown-part", &create.part, refused),
            _ => self.report(owner, "unusable-definition", &create.effect, refused),
        }
        None
    }

    fn create(&mut self, owner_index: InstanceIndex, create: &Create) -> Checked<InstanceIndex> {
        // The number is drawn before anything can fail, so that a failure does not shift the owner's later draws.
        let owner = &mut self.instances[owner_index];
        let owner_seed = owner.seed;
        let random = owner.extras_mut().scripts.next_random(owner_seed);

        let owner = &self.instances[owner_index];
        let mut instance = Instance::new(self.find_effect(&create.effect)?, &owner.sender);
        instance.seed = derive_seed(owner_seed, random.to_bits().into());
        instance.has_given_seed = owner.has_given_seed;
        instance.life = owner.life;
        instance.text.clone_from(&owner.text);
        instance.scale = create.scale.unwrap_or(1.0);
        if !owner.targets().is_empty() {
            instance.extras_mut().targets = owner.targets().to_vec();
        }
        let offset = RigidTransform { position: Vec3::from(create.offset).as_dvec3(), ..RigidTransform::IDENTITY };
        let mut link = self.checked_link(None, owner_index, &create.part, offset)?;
        link.slot = Some(create.slot);
        self.link_new_instance(&mut instance, link, None);

        // What is in the slot goes only once its successor has been admitted.
        let occupant = self.occupant(owner_index, create.slot);
        let created = self.admit(instance)?;
        if let Some(occupant) = occupant {
            self.instances.destroy(occupant);
        }
        Ok(created)
    }

    fn play_sound(&mut self, index: InstanceIndex, script: &Script, hook: &Sound) {
        let instance = &mut self.instances[index];
        let seed = instance.seed;
        if instance.extras_mut().scripts.next_random(seed) >= hook.probability {
            return;
        }
        let Some(sound) = sound_name(instance, hook) else {
            let kind = &hook.kind;
            self.report(index, "unknown-sound", kind, format_args!("the owner has no sound of the kind {kind:?}"));
            return;
        };
        let limit = limits::TICK_CUES_MAX;
        if self.cues.len() >= limit {
            self.report(index, "cues-over-limit", "", format_args!("a tick may have {limit} sounds"));
            return;
        }
        // A path is from the folder of the effect that gives it.
        let giver = if hook.kind.is_empty() { script.home() } else { &instance.effect };
        let file = giver.sound_named(&sound);
        let audience = instance.audience();
        let cue = v1::Cue {
            sound,
            position: Some(instance.position.into()),
            volume: hook.volume,
            priority: hook.priority,
            owner: instance.owner_id,
            range: if audience.always_in_view { f32::INFINITY } else { audience.range },
            ..cue_of_file(file)
        };
        self.cues.push((audience, cue));
    }
}

/// Returns a cue that says nothing yet but which file it plays, if any.
pub(crate) fn cue_of_file(file: Option<&SoundFile>) -> v1::Cue {
    let Some(file) = file else { return v1::Cue::default() };
    v1::Cue { asset: file.hash.to_bytes(), seconds: file.seconds, ..v1::Cue::default() }
}

/// Returns the sound that a hook names, or else the owner's sound of the hook's kind.
fn sound_name(owner: &Instance, hook: &Sound) -> Option<String> {
    if hook.kind.is_empty() {
        return Some(hook.name.clone());
    }
    let sounds = &owner.effect.file().owner.as_ref()?.sounds;
    sounds.get(&hook.kind.to_lowercase()).cloned()
}
