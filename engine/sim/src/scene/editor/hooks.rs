//! Runs each owner's scripts for a tick, and does what their hooks say.

use emberline_effects::Script;
use emberline_effects::format::{Call, Create, Entry, PAUSE_MIN, Sound};
use emberline_proto::limits;
use emberline_proto::v1::{self, refusal::Reason};
use glam::{DQuat, Vec3};

use super::Director;
use super::ramp::Ramp;
use super::{Instance, Jam, Life, Link};
use crate::math::derive_seed;

/// Hooks that one owner fires in one tick. The rest are late, and not lost.
pub(super) const HOOKS_PER_TICK_MAX: usize = 1024;

impl Director<'_> {
    /// Queues a script on an instance.
    pub(crate) fn play(&mut self, at: usize, script: Script) -> Result<(), Jam> {
        let now = self.clock.seconds();
        self.instances.scripted.insert(self.instances[at].serial, at);
        self.instances[at].hold().timeline.play(script, now)
    }

    /// Queues an instance's default script, if it has one.
    pub(crate) fn play_default(&mut self, at: usize) {
        if let Some(script) = self.default_script(at) {
            let queued = self.play(at, script.clone());
            self.report_jam(at, &script, queued);
        }
    }

    fn default_script(&mut self, at: usize) -> Option<Script> {
        let effect = self.instances[at].effect.clone();
        self.find_script(at, effect.file().default_script.as_deref()?, &effect)
    }

    fn find_script(
        &mut self,
        at: usize,
        name: &str,
        home: &std::sync::Arc<emberline_effects::Effect>,
    ) -> Option<Script> {
        self.library.script(name, Some(home)).map_err(|cause| self.report(at, "unknown-script", name, &cause)).ok()
    }

    /// Raises a notice that names the first owner to meet it.
    pub(super) fn report(&mut self, at: usize, name: &'static str, subject: &str, cause: &dyn std::fmt::Display) {
        let Instance { effect, owner_id, .. } = &self.instances[at];
        self.notices.raise(name, subject, self.clock.tick, || {
            format!("{cause} (first on owner {owner_id}, effect {:?})", effect.name())
        });
    }

    pub(super) fn report_jam(&mut self, at: usize, script: &Script, outcome: Result<(), Jam>) {
        if let Err(jam) = outcome {
            self.report(
                at,
                if jam == Jam::Full { "script-queue-full" } else { "script-cycle" },
                &script.to_string(),
                &jam,
            );
        }
    }

    /// Fires the hooks of clips, queues the delayed calls that are due, and then fires each owner's scripts' hooks. Returns
    /// whether anything may have changed.
    ///
    /// What a hook queues on another owner waits until all have run, so no result depends on their order.
    pub(crate) fn run_scripts(&mut self) -> bool {
        let mut starting = Vec::new();
        let fired = self.run_clips(&mut starting);
        let now = self.clock.seconds();
        let owners: Vec<_> = self.instances.scripted.values().copied().collect();
        for &at in &owners {
            for script in self.instances[at].hold().timeline.take_delayed(now) {
                let queued = self.play(at, script.clone());
                self.report_jam(at, &script, queued);
            }
        }
        for &at in &owners {
            for _ in 0..HOOKS_PER_TICK_MAX {
                let instance = &mut self.instances[at];
                let ready = instance.shown.placed && !instance.hold().unready;
                let Some((script, entry, time)) = ready.then(|| instance.hold().timeline.next_due(now)).flatten()
                else {
                    break;
                };
                self.fire(at, &script, &script.entries()[entry], time, &mut starting);
            }
            self.ramp(at, now);
        }
        for at in starting {
            if self.instances[at].life < Life::Stopped {
                self.play_default(at);
            }
        }
        fired || !owners.is_empty()
    }

    /// Moves an owner's transparency along, and lets the owner rest if that was all it had to do.
    fn ramp(&mut self, at: usize, now: f64) {
        let instance = &mut self.instances[at];
        if let Some(ramp) = instance.hold().fade {
            instance.hold().transparency = ramp.at(now);
            instance.hold().fade.take_if(|ramp| ramp.is_over(now));
            instance.changes.pose = true;
        }
        if instance.hold().fade.is_none() && instance.hold().timeline.is_idle() {
            let serial = instance.serial;
            self.instances.scripted.remove(&serial);
        }
    }

    /// `starting` gathers the other instances whose default scripts are to be queued.
    pub(super) fn fire(&mut self, at: usize, script: &Script, entry: &Entry, time: f64, starting: &mut Vec<usize>) {
        let Entry {
            create, blocking_create, stop, destroy, call, default_script, sound, hide, transparency, spin, ..
        } = entry;
        let unblocked = blocking_create.as_ref().filter(|create| self.occupant(at, create.slot).is_none());
        starting.extend(create.as_ref().or(unblocked).and_then(|create| self.create(at, script, create)));
        if let Some(occupant) = stop.and_then(|slot| self.occupant(at, slot)) {
            self.instances.wind_down(occupant, Life::Stopped);
        }
        if let Some(occupant) = destroy.and_then(|slot| self.occupant(at, slot)) {
            self.instances.destroy(occupant);
        }
        if let Some(Call { script: name, pause }) = call {
            let called = self.find_script(at, name, script.home());
            self.call(at, called, *pause);
        }
        match default_script.as_ref().map(|hook| hook.part.as_str()) {
            Some("") => {
                let own = self.default_script(at);
                self.call(at, own, 0.0);
            }
            Some(part) => {
                let on_part =
                    |child: &&usize| self.instances[**child].link.as_ref().is_some_and(|link| link.part == part);
                starting.extend(self.instances[at].children().iter().filter(on_part));
            }
            None => {}
        }
        sound.iter().for_each(|sound| self.sound(at, sound));
        let instance = &mut self.instances[at];
        if let Some(hidden) = *hide {
            instance.hidden = hidden;
            instance.changes.pose = true;
        }
        let serial = instance.serial;
        if let Some(ramp) = transparency.as_ref().filter(|ramp| ramp.part.is_empty()) {
            instance.hold().fade = Some(Ramp::of(ramp, time));
            self.instances.scripted.insert(serial, at);
        }
        if let Some(spin) = spin {
            self.instances[at].hold().spin = Vec3::from(spin.map(f32::from)).as_dvec3();
            self.instances.animated.insert(serial, at);
        }
        self.fire_model_hook(at, entry, time);
    }

    /// What is in one of an owner's slots. Slot 0 addresses nothing.
    pub(super) fn occupant(&self, at: usize, slot: u32) -> Option<usize> {
        let holds = |child: &usize| self.instances[*child].link.as_ref().is_some_and(|link| link.slot == Some(slot));
        self.instances[at].children().iter().copied().find(holds).filter(|_| slot != 0)
    }

    /// Returns the new instance. A hook that fails changes nothing.
    fn create(&mut self, at: usize, script: &Script, create: &Create) -> Option<usize> {
        if create.effect.is_empty() {
            self.report(
                at,
                "incomplete-hook",
                &script.to_string(),
                &format_args!("a create hook of {script} names no effect"),
            );
            return None;
        }
        let seed = self.instances[at].seed;
        let seed = derive_seed(seed, self.instances[at].hold().timeline.draw(seed).to_bits().into());
        let made = self.find_effect(&create.effect).and_then(|effect| {
            let owner = &self.instances[at];
            let offset = (Vec3::from(create.offset).as_dvec3(), DQuat::IDENTITY);
            let mut instance = Instance { seed, life: owner.life, ..Instance::new(effect, &owner.sender) };
            if !owner.targets().is_empty() {
                instance.hold().targets = owner.targets().to_vec();
            }
            let link = Link { slot: Some(create.slot), ..self.checked_link(None, at, &create.part, offset)? };
            let occupant = self.occupant(at, create.slot);
            let made = self.admit(self.linked(instance, link, create.scale.unwrap_or(1.0), None))?;
            occupant.into_iter().for_each(|occupant| self.instances.destroy(occupant));
            Ok(made)
        });
        made.map_err(|refused| match refused.reason {
            Reason::UnknownEffect => self.report(at, "unknown-definition", &create.effect, &refused),
            Reason::UnknownPart => self.report(at, "unknown-part", &create.part, &refused),
            _ => self.report(at, "unusable-definition", &create.effect, &refused),
        })
        .ok()
    }

    /// An instance that has lost its id makes no more calls, since no event could end a loop of them.
    fn call(&mut self, at: usize, script: Option<Script>, pause: f32) {
        let now = self.clock.seconds();
        let instance = &mut self.instances[at];
        let (Some(script), Life::Playing, seed) = (script, instance.life, instance.seed) else { return };
        let timeline = &mut instance.hold().timeline;
        let queued = if pause < PAUSE_MIN {
            timeline.call(script.clone(), now)
        } else {
            let delay = pause * timeline.draw(seed);
            timeline.delay(script.clone(), now + f64::from(delay))
        };
        self.instances.scripted.insert(self.instances[at].serial, at);
        self.report_jam(at, &script, queued);
    }

    fn sound(&mut self, at: usize, Sound { name, kind, probability, priority, volume }: &Sound) {
        let instance = &mut self.instances[at];
        let seed = instance.seed;
        if instance.hold().timeline.draw(seed) >= *probability {
            return;
        }
        let of_kind = instance.effect.file().owner.as_ref().and_then(|owner| owner.sounds.get(&kind.to_lowercase()));
        let Some(sound) = if kind.is_empty() { Some(name) } else { of_kind }.cloned() else {
            return self.report(
                at,
                "unknown-sound",
                kind,
                &format_args!("the owner has no sound of the kind {kind:?}"),
            );
        };
        if self.cues.len() >= limits::TICK_CUES_MAX {
            return self.report(
                at,
                "cues-over-limit",
                "",
                &format_args!("a tick may have {} sounds", limits::TICK_CUES_MAX),
            );
        }
        let position = Some(instance.position.into());
        let owner = instance.owner_id;
        self.cues.push((instance.audience(), v1::Cue { sound, position, volume: *volume, priority: *priority, owner }));
    }
}
