//! Moves what moves by itself in each tick: clips and their hooks, spins, and sky objects.

use std::sync::Arc;

use emberline_effects::format::{Direction, Entry};
use emberline_effects::{Effect, Script};
use glam::DVec3;

use super::{HOOKS_PER_TICK_MAX, SceneEditor};
use crate::scene::instance::{AnimatedModel, ClipSpan, InstanceIndex, Life};

/// Each model of an instance starts its revisions this many bits up, so that none repeats one of the model before it.
const MODEL_REVISION_SHIFT: u32 = 40;

impl SceneEditor<'_> {
    /// Gives an instance the model that an effect names, or with `None` takes its model away.
    pub(crate) fn set_model(&mut self, index: InstanceIndex, effect: Option<&Arc<Effect>>, scale: f64) {
        let old_node_count = self.instances[index].model().map_or(0, |model| model.file.model.nodes.len());
        for node in 0..old_node_count {
            self.remove_replacement(index, node);
        }

        let mut model = effect.and_then(|effect| AnimatedModel::new(effect, scale, self.clock.seconds()));
        let instance = &mut self.instances[index];
        let extras = instance.extras_mut();
        extras.model_changes += 1;
        if let Some(model) = &mut model {
            model.revision += extras.model_changes << MODEL_REVISION_SHIFT;
        }
        extras.model = model.map(Box::new);
        // One drawable serves all the models that the instance ever has.
        if extras.model_changes == 1 {
            self.factory.add_model(index, instance);
        }
        instance.changes.pose = true;
        self.instances.mark_animated(index);
    }

    /// Brings each animated instance to this tick's time.
    pub(super) fn animate(&mut self) {
        let now = self.clock.seconds();
        let animated: Vec<_> = self.instances.animated.values().copied().collect();
        for index in animated {
            self.update_sky_object(index);
            let instance = &mut self.instances[index];
            instance.apply_spin(self.clock.rate.tick_seconds());
            let has_children = !instance.children().is_empty();
            if let Some(model) = instance.model_mut() {
                let was_moving = model.is_moving();
                model.advance_to(now);
                // Only what is attached to a node needs the new pose. Viewers play the clip themselves.
                instance.changes.pose |= was_moving && has_children;
            }
        }
    }

    /// Fires the hooks that clips have passed, and stops animating what has come to rest. Returns whether any fired.
    ///
    /// `starting` gathers the instances whose default scripts are to be queued.
    pub(super) fn run_clip_hooks(&mut self, starting: &mut Vec<InstanceIndex>) -> bool {
        let mut has_fired = false;
        for (serial, index) in self.instances.animated.clone() {
            let instance = &mut self.instances[index];
            let may_fire = instance.life == Life::Playing && instance.effective.is_placed;
            // The span is taken even if nothing may fire, so that its hooks do not fire later instead.
            let span = instance.model_mut().and_then(AnimatedModel::take_clip_span);
            if may_fire && let Some(span) = span {
                has_fired |= self.fire_hooks_in_span(index, span, starting);
            }

            let extras = self.instances[index].extras_mut();
            let is_model_moving = extras.model.as_ref().is_some_and(|model| model.is_moving());
            if !is_model_moving && extras.spin == DVec3::ZERO && extras.sky_object.is_none() {
                self.instances.animated.remove(&serial);
            }
        }
        has_fired
    }

    /// Returns whether any hook was due.
    fn fire_hooks_in_span(&mut self, index: InstanceIndex, span: ClipSpan, starting: &mut Vec<InstanceIndex>) -> bool {
        let instance = &self.instances[index];
        let Some(model) = instance.model() else { return false };
        // The instance's own effect's hooks win over those of the effect that its model came from.
        let has_own_hooks = ClipHooks::find(&instance.effect, model, span.clip).is_some();
        let effect = if has_own_hooks { instance.effect.clone() } else { model.effect.clone() };
        let Some(hooks) = ClipHooks::find(&effect, model, span.clip) else { return false };

        let due = hooks.due_in(span, model.clip_seconds(span.clip));
        for hook in due.iter().take(HOOKS_PER_TICK_MAX) {
            let script = Script::of_clip(&effect, hooks.clip_name);
            self.fire(index, &script, hook.entry, self.clock.seconds(), starting);
        }
        !due.is_empty()
    }
}

/// The hooks that an effect has for one clip.
struct ClipHooks<'a> {
    /// The clip's name as the effect's file spells it.
    clip_name: &'a str,
    entries: &'a [Entry],
    /// The file's `frame_rate`: how many of the numbers in its hooks' `frame` keys make a second.
    frame_rate: f64,
}

/// A hook that a span of a clip has crossed.
struct DueHook<'a> {
    seconds_into_span: f64,
    entry: &'a Entry,
}

impl<'a> ClipHooks<'a> {
    fn find(effect: &'a Effect, model: &AnimatedModel, clip: usize) -> Option<Self> {
        let definition = effect.file().model.as_ref()?;
        let wanted = &model.file.model.clips[clip].name;
        let (clip_name, entries) = definition.hooks.iter().find(|(name, _)| wanted.eq_ignore_ascii_case(name))?;
        Some(Self { clip_name, entries, frame_rate: definition.frame_rate.into() })
    }

    /// Returns each crossing of a hook in a span, in the order that they were played.
    fn due_in(&self, span: ClipSpan, clip_seconds: f64) -> Vec<DueHook<'a>> {
        let other_direction = if span.is_forward { Direction::Backward } else { Direction::Forward };
        let last_frame = (clip_seconds * self.frame_rate).round();
        let mut due = Vec::new();
        for entry in self.entries {
            let hook_frame = f64::from(entry.frame.unwrap_or(0));
            if entry.direction == other_direction || hook_frame > last_frame {
                continue;
            }
            // Rounding may put the last one a little past the clip's end.
            let clip_time = (hook_frame / self.frame_rate).min(clip_seconds);
            for seconds_into_span in span.crossings(clip_time).take(HOOKS_PER_TICK_MAX) {
                due.push(DueHook { seconds_into_span, entry });
            }
        }
        due.sort_by(|hook, other| hook.seconds_into_span.total_cmp(&other.seconds_into_span));
        due
    }
}
