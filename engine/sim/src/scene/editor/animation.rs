//! Moves what moves by itself in each tick: clips and their hooks, spins, and sky objects.

use std::sync::Arc;

use emberline_effects::format::{Direction, Entry};
use emberline_effects::{Effect, Script};
use glam::{DQuat, DVec3};

use super::figure::Passage;
use super::hooks::HOOKS_PER_TICK_MAX;
use super::{Director, Extra};
use super::{Figure, Instance, Life};
use crate::math::sin_cos;

impl Instance {
    /// Turns it by its spin.
    fn turn(&mut self, seconds: f64) {
        let spin = self.hold().spin;
        if spin == DVec3::ZERO {
            return;
        }
        let (sin, cos) = sin_cos((spin.length() * seconds / 2.0) as f32);
        let step = DQuat::from_vec4((spin.normalize() * f64::from(sin)).extend(cos.into()));
        let rotation = self.link.as_mut().map_or(&mut self.rotation, |link| &mut link.offset.1);
        *rotation = (*rotation * step).normalize();
        self.changes.pose = true;
    }
}

/// An effect's hooks for a clip, under the name that its file gives the clip, and their frames a second.
fn hooks_of<'a>(effect: &'a Effect, figure: &Figure, clip: usize) -> Option<(&'a str, &'a [Entry], f64)> {
    let model = effect.file().model.as_ref()?;
    let named = |name: &String| figure.file.model.clips[clip].name.eq_ignore_ascii_case(name);
    model.hooks.iter().find(|(name, _)| named(name)).map(|(name, hooks)| (&**name, &**hooks, model.frame_rate.into()))
}

impl Director<'_> {
    /// Gives an instance a model, or with `None` takes its model away.
    pub(crate) fn set_model(&mut self, at: usize, home: Option<&Arc<Effect>>, scale: f64) {
        let replacements = self.instances[at].figure().map_or(0, |figure| figure.file.model.nodes.len());
        (0..replacements).for_each(|node| self.remove_replacement(at, node));
        let mut figure = home.and_then(|home| Figure::new(home, scale, self.clock.seconds()));
        let instance = self.instances[at].serial;
        let holdings = self.instances[at].hold();
        holdings.models += 1;
        figure.iter_mut().for_each(|figure| figure.revision += holdings.models << 40);
        holdings.figure = figure.map(Box::new);
        if holdings.models == 1 {
            self.add_drawable(at, Extra::Model);
        }
        self.instances[at].changes.pose = true;
        self.instances.animated.insert(instance, at);
    }

    /// Comes before poses settle, so that hooks and attached effects use this tick's.
    pub(crate) fn animate(&mut self) {
        let now = self.clock.seconds();
        let seconds = self.clock.rate.tick_seconds();
        for at in self.instances.animated.values().copied().collect::<Vec<_>>() {
            self.follow_the_day(at);
            let instance = &mut self.instances[at];
            instance.turn(seconds);
            let carries = !instance.children().is_empty();
            if let Some(figure) = &mut instance.hold().figure {
                let moved = figure.is_moving();
                figure.keep_time(now);
                instance.changes.pose |= moved && carries;
            }
        }
    }

    /// Fires the hooks of the frames that clips have passed, and lets rest what has nothing more to do. Returns whether
    /// any fired. `starting` is as for a script's hooks.
    pub(super) fn run_clips(&mut self, starting: &mut Vec<usize>) -> bool {
        let mut fired = false;
        for (serial, at) in self.instances.animated.clone() {
            let instance = &mut self.instances[at];
            let live = instance.life == Life::Playing && instance.shown.placed;
            let passage = instance.hold().figure.as_mut().and_then(|figure| figure.take_passage());
            if let Some(passage) = passage.filter(|_| live) {
                fired |= self.fire_passed(at, passage, starting);
            }
            let holdings = self.instances[at].hold();
            let moving = holdings.figure.as_ref().is_some_and(|figure| figure.is_moving());
            if !moving && holdings.spin == DVec3::ZERO && holdings.sky.is_none() {
                self.instances.animated.remove(&serial);
            }
        }
        fired
    }

    /// The instance's own effect's hooks win over those of the effect that its model came from.
    fn fire_passed(&mut self, at: usize, passage: Passage, starting: &mut Vec<usize>) -> bool {
        let instance = &self.instances[at];
        let Some(figure) = instance.figure() else { return false };
        let hooked = |effect: &&Arc<Effect>| hooks_of(effect, figure, passage.clip).is_some();
        let Some(effect) = [&instance.effect, &figure.home].into_iter().find(hooked).cloned() else { return false };
        let Some((name, hooks, frame_rate)) = hooks_of(&effect, figure, passage.clip) else { return false };
        let length = figure.file.model.clips[passage.clip].seconds;
        let against = if passage.forward { Direction::Backward } else { Direction::Forward };
        let mut due = Vec::new();
        for hook in hooks.iter().filter(|hook| hook.direction != against) {
            let frame = f64::from(hook.frame.unwrap_or(0));
            let crossings = passage.crossings((frame / frame_rate).min(length)).take(HOOKS_PER_TICK_MAX);
            due.extend(crossings.filter(|_| frame <= (length * frame_rate).round()).map(|crossing| (crossing, hook)));
        }
        due.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, hook) in due.iter().take(HOOKS_PER_TICK_MAX) {
            self.fire(at, &Script::of_clip(&effect, name), hook, self.clock.seconds(), starting);
        }
        !due.is_empty()
    }
}
