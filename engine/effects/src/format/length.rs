//! How long an effect can last, from its file alone.

use super::{Beam, EffectFile, Emitter, When};

impl EffectFile {
    /// The most seconds that an instance can last. `None` if it lasts until it is stopped, or if that depends on the game
    /// or on other effects.
    pub fn seconds_max(&self) -> Option<f32> {
        if self.is_endless() || self.owner.is_some() || !self.scripts.is_empty() {
            return None;
        }
        let emitters = self.emitters.iter().map(|root| self.tree_seconds_max(root, f32::INFINITY));
        let ribbons = self.ribbons.iter().map(|ribbon| ribbon.duration + ribbon.life);
        // A beam lives once for each of its hops.
        let beams = self.beams.iter().map(|beam| beam.life * Beam::TARGETS_MAX as f32);
        let decals = self.decals.iter().map(|decal| decal.life);
        let longest = emitters.chain(ribbons).chain(beams).chain(decals).fold(0.0, f32::max);
        longest.is_finite().then_some(longest)
    }

    /// From an emitter's start to the end of its last descendant, if its parent particle lives this long.
    fn tree_seconds_max(&self, emitter: &Emitter, parent_seconds: f32) -> f32 {
        let linger = emitter.animate.as_ref().map_or(0.0, |animation| animation.linger);
        let life = emitter.birth.life.bounds(self)[1] + linger;
        let children = emitter.children.iter().map(|child| self.tree_seconds_max(child, life));
        self.last_birth_seconds(emitter).min(parent_seconds) + children.fold(life, f32::max)
    }

    /// The latest time of a birth; infinite if only the parent particle's end, or the game, bounds it.
    fn last_birth_seconds(&self, emitter: &Emitter) -> f32 {
        let emit = &emitter.emit;
        let is_constant = |[least, most]: [f32; 2]| least == most;
        if emit.when != When::Life {
            return f32::INFINITY;
        }
        if emit.duration > 0.0 {
            return emit.delay + emit.duration;
        }
        if emit.spacing.is_some() || !is_constant(emit.enabled.bounds(self)) {
            return f32::INFINITY;
        }
        let [least_rate, most_rate] = emit.rate.bounds(self);
        let step_seconds = emit.steps.map(|steps| steps.every.ends()[1]);
        let gaps = [(most_rate > 0.0).then(|| 1.0 / least_rate.max(0.0)), emit.interval, step_seconds];
        let first_step = emit.steps.map_or(0.0, |steps| steps.first.ends()[1].max(0.0));
        match gaps.into_iter().flatten().reduce(f32::max) {
            None => emit.delay,
            Some(_) if emit.total == 0 => f32::INFINITY,
            Some(gap) => emit.delay + first_step + gap * emit.total as f32,
        }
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
