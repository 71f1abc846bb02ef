//! How long an effect can last, from its file alone.

use super::{Beam, EffectFile, Emit, Emitter, Entry, Light, When};

impl EffectFile {
    /// Returns whether an instance goes on showing something until it is stopped.
    pub fn is_endless(&self) -> bool {
        self.emitters.iter().any(|emitter| self.emits_for_ever(&emitter.emit))
            || self.ribbons.iter().any(|ribbon| ribbon.duration == 0.0)
            || self.beams.iter().any(|beam| beam.persistent)
            || self.decals.iter().any(|decal| decal.life == 0.0)
            || self.texts.iter().any(|text| text.life == 0.0)
            || self.is_only_lasting_light()
            || self.footprints.is_some()
            || self.foam.is_some()
            || self.model.is_some()
    }

    /// Returns whether the effect has a light with no life of its own, and nothing else whose end that could follow.
    pub fn is_only_lasting_light(&self) -> bool {
        let has_drawables = !self.emitters.is_empty() || !self.paints().is_empty() || !self.texts.is_empty();
        let has_others = has_drawables || self.default_script.is_some();
        !has_others && self.lights.iter().any(Light::follows_effect)
    }

    fn emits_for_ever(&self, emit: &Emit) -> bool {
        let has_no_limit = emit.duration == 0.0 && emit.total == 0;
        let flows = emit.rate.most(self) > 0.0 || emit.per_metre.most(self) > 0.0;
        has_no_limit && (flows || emit.spawns_one_by_one() || emit.bursts_end_seconds().is_infinite())
    }

    /// Returns the most seconds that an instance can last.
    ///
    /// Returns `None` if it lasts until it is stopped, or if its end depends on the game or on other effects.
    pub fn seconds_max(&self) -> Option<f32> {
        let entries = || self.scripts.values().flatten();
        let is_sound = |entry: &Entry| {
            entry.sound.is_some() && *entry == Entry { at: entry.at, sound: entry.sound.clone(), ..Entry::default() }
        };
        if self.is_endless() || self.owner.is_some() || !entries().all(is_sound) {
            return None;
        }
        let emitters = self.emitters.iter().map(|root| self.tree_seconds_max(root, f32::INFINITY));
        let ribbons = self.ribbons.iter().map(|ribbon| ribbon.duration + ribbon.life);
        // A beam lives once for each of its hops.
        let beams = self.beams.iter().map(|beam| beam.life * Beam::TARGETS_MAX as f32);
        let decals = self.decals.iter().map(|decal| decal.life);
        let lights = self.lights.iter().map(|light| light.life);
        let texts = self.texts.iter().map(|text| text.life);
        let sounds = entries().map(|entry| entry.at as f32);
        let longest = emitters
            .chain(ribbons)
            .chain(beams)
            .chain(decals)
            .chain(lights)
            .chain(texts)
            .chain(sounds)
            .fold(0.0, f32::max);
        longest.is_finite().then_some(longest)
    }

    /// Returns the seconds from an emitter's start to the end of its last descendant, given its parent particle's life.
    fn tree_seconds_max(&self, emitter: &Emitter, parent_seconds: f32) -> f32 {
        let linger = emitter.animate.as_ref().map_or(0.0, |animation| animation.linger);
        let life = emitter.birth.life.most(self) + linger;
        let children = emitter.children.iter().map(|child| self.tree_seconds_max(child, life));
        let last_birth = self.last_birth_seconds(&emitter.emit).min(parent_seconds);
        last_birth + children.fold(life, f32::max)
    }

    /// Returns the latest time of a birth. It is infinite if only the parent particle's end, or the game, bounds it.
    fn last_birth_seconds(&self, emit: &Emit) -> f32 {
        if emit.when != When::Life {
            return f32::INFINITY;
        }
        if emit.duration > 0.0 {
            return emit.delay + emit.duration;
        }
        // Movement, or a gate that may close, can put a birth off for any time.
        let may_be_gated = emit.enabled.least(self) != emit.enabled.most(self);
        if emit.spacing.is_some() || emit.per_metre.most(self) > 0.0 || may_be_gated {
            return f32::INFINITY;
        }
        let last_burst = emit.bursts_end_seconds();
        let Some(gap) = self.longest_gap_seconds(emit) else { return emit.delay + last_burst };
        if emit.total == 0 {
            return f32::INFINITY;
        }
        let first_step = emit.steps.map_or(0.0, |steps| steps.first.high.max(0.0));
        emit.delay + first_step + gap * emit.total as f32
    }

    /// Returns the longest time between two births, or `None` if all of them come at the start.
    fn longest_gap_seconds(&self, emit: &Emit) -> Option<f32> {
        let [least_rate, most_rate] = emit.rate.bounds(self);
        let rate_gap = (most_rate > 0.0).then(|| 1.0 / least_rate.max(0.0));
        let step_gap = emit.steps.map(|steps| steps.every.high);
        [rate_gap, emit.interval, step_gap].into_iter().flatten().reduce(f32::max)
    }
}

#[cfg(test)]
mod tests {
    use crate::Effect;

    #[test]
    fn an_effect_lasts_until_its_last_descendant_has_died() {
        let cases = [
            ("emit = { burst = 3, delay = 1 }\nbirth.life = [1, 2]", Some(3.0)),
            ("emit = { rate = 5, duration = 4 }", Some(5.0)),
            ("emit = { rate = 5, total = 10 }", Some(3.0)),
            ("emit.burst = 1\nbirth.life = 2\n[[emitter.child]]\nemit.rate = 9\nbirth.life = 3", Some(5.0)),
            ("emit.rate = 5", None),
            ("emit.burst = 1\nanimate.linger = inf", None),
        ];
        for (emitter, seconds) in cases {
            let effect = Effect::from_toml("test", &format!("version = 1\n[[emitter]]\n{emitter}")).unwrap();
            assert_eq!(effect.file().seconds_max(), seconds, "{emitter}");
        }
    }
}
