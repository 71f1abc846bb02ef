//! Queues scripts on owners, and runs each owner's queue for a tick.

use std::sync::Arc;

use emberline_effects::format::PAUSE_MIN;
use emberline_effects::{Effect, Script};

use super::{HOOKS_PER_TICK_MAX, SceneEditor};
use crate::scene::instance::{InstanceIndex, Life, QueueError};

impl SceneEditor<'_> {
    /// Queues a script on an instance.
    pub(crate) fn play(&mut self, index: InstanceIndex, script: Script) -> Result<(), QueueError> {
        self.instances.mark_scripted(index);
        self.instances[index].extras_mut().scripts.play(script, self.clock.seconds())
    }

    /// Queues a script that no event asked for, so that a failure is a notice and not a refusal.
    pub(super) fn play_or_report(&mut self, index: InstanceIndex, script: &Script) {
        if let Err(error) = self.play(index, script.clone()) {
            self.report_queue_error(index, script, &error);
        }
    }

    /// Queues an instance's default script, if it has one.
    pub(crate) fn play_default_script(&mut self, index: InstanceIndex) {
        if let Some(script) = self.find_default_script(index) {
            self.play_or_report(index, &script);
        }
    }

    pub(super) fn find_default_script(&mut self, index: InstanceIndex) -> Option<Script> {
        let effect = self.instances[index].effect.clone();
        let name = effect.file().default_script.as_deref()?;
        self.find_script(index, name, &effect)
    }

    /// Finds the script that `effect` means by a name, and reports it if there is none.
    pub(super) fn find_script(&mut self, index: InstanceIndex, name: &str, effect: &Arc<Effect>) -> Option<Script> {
        match self.library.script(name, Some(effect)) {
            Ok(script) => Some(script),
            Err(cause) => {
                self.report(index, "unknown-script", name, cause);
                None
            }
        }
    }

    /// Queues a script for a hook, after a random part of `pause` seconds.
    pub(super) fn call(&mut self, index: InstanceIndex, script: &Script, pause: f32) {
        let instance = &mut self.instances[index];
        // An instance that has lost its id makes no more calls, since no event could end a loop of them.
        if instance.life != Life::Playing {
            return;
        }
        let now = self.clock.seconds();
        let seed = instance.seed;
        let scripts = &mut instance.extras_mut().scripts;
        let outcome = if pause < PAUSE_MIN {
            scripts.call(script.clone(), now)
        } else {
            let delay = pause * scripts.next_random(seed);
            scripts.delay(script.clone(), now + f64::from(delay))
        };
        self.instances.mark_scripted(index);
        if let Err(error) = outcome {
            self.report_queue_error(index, script, &error);
        }
    }

    fn report_queue_error(&mut self, index: InstanceIndex, script: &Script, error: &QueueError) {
        let name = match error {
            QueueError::Full => "script-queue-full",
            QueueError::Cycle(_) => "script-cycle",
        };
        self.report(index, name, &script.to_string(), error);
    }

    /// Fires the hooks of clips, queues the delayed calls that are due, and then fires the hooks of each owner's
    /// scripts.
    ///
    /// Returns whether anything may have changed.
    pub(super) fn run_hooks(&mut self) -> bool {
        // What a hook queues on another owner waits here until all have run, so no result depends on their order.
        let mut starting = Vec::new();
        let has_clip_fired = self.run_clip_hooks(&mut starting);

        let now = self.clock.seconds();
        let owners: Vec<_> = self.instances.scripted.values().copied().collect();
        for &index in &owners {
            for script in self.instances[index].extras_mut().scripts.take_delayed(now) {
                self.play_or_report(index, &script);
            }
        }
        for &index in &owners {
            self.fire_due_entries(index, now, &mut starting);
            self.advance_transparency(index, now);
            self.unmark_if_idle(index);
        }
        for index in starting {
            if self.instances[index].life < Life::Stopped {
                self.play_default_script(index);
            }
        }
        has_clip_fired || !owners.is_empty()
    }

    fn fire_due_entries(&mut self, index: InstanceIndex, now: f64, starting: &mut Vec<InstanceIndex>) {
        for _ in 0..HOOKS_PER_TICK_MAX {
            let instance = &mut self.instances[index];
            if !instance.effective.is_placed || instance.extras_mut().is_unready {
                return;
            }
            let Some(due) = instance.extras_mut().scripts.next_due(now) else { return };
            self.fire(index, &due.script, &due.script.entries()[due.entry], due.time, starting);
        }
    }

    fn advance_transparency(&mut self, index: InstanceIndex, now: f64) {
        let instance = &mut self.instances[index];
        let extras = instance.extras_mut();
        let Some(ramp) = extras.transparency_ramp else { return };
        extras.transparency = ramp.value_at(now);
        if ramp.is_over(now) {
            extras.transparency_ramp = None;
        }
        instance.changes.pose = true;
    }

    /// Stops visiting an owner that has no script and no ramp left.
    fn unmark_if_idle(&mut self, index: InstanceIndex) {
        let instance = &mut self.instances[index];
        let serial = instance.serial;
        let extras = instance.extras_mut();
        if extras.transparency_ramp.is_none() && extras.scripts.is_idle() {
            self.instances.scripted.remove(&serial);
        }
    }
}
