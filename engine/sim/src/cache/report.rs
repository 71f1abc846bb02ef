//! Says of each root emitter of an effect whether it is cached or live, and why, for artists.

use std::fmt;
use std::sync::Arc;

use emberline_effects::Effect;
use emberline_proto::TickRate;

use super::preloads::plain_recipes;
use super::recipe::{Cacheable, Recipe};
use super::reuse::{LiveReason, Reuse, Travel, Turning};
use super::store::VariantCache;
use crate::input::Options;
use crate::scene::DENSITY;

/// How one root emitter is played, with its descendants, when its effect is spawned with no seed.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct EmitterCaching {
    /// The emitter's index in its file.
    pub emitter: usize,
    /// The emitter's name, which may be empty.
    pub name: String,
    /// Whether it is played from a variant while its instance is at rest in a steady wind.
    pub cached: bool,
    /// Why it is live; or how it is cached, and what makes it live for a while.
    pub why: String,
}

impl fmt::Display for EmitterCaching {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "emitter {}", self.emitter)?;
        if !self.name.is_empty() {
            write!(f, " {:?}", self.name)?;
        }
        write!(f, " is {}: {}", if self.cached { "cached" } else { "live" }, self.why)
    }
}

/// Says how each root emitter of an effect is played, at the default tick rate and a scale of 1.
///
/// It makes the effect's first variants, since only that tells whether they fit their limits.
pub fn caching_of(effect: &Arc<Effect>) -> Vec<EmitterCaching> {
    let cacheable = Arc::new(Cacheable::new(effect.clone(), TickRate::default(), 1.0));
    let recipes = plain_recipes(&cacheable, 0, 1.0);
    let outcomes: Vec<_> = recipes.into_iter().map(|recipe| (recipe.parts, bake(recipe))).collect();

    let mut reports = Vec::new();
    for (index, (emitter, reuse)) in effect.file().emitters.iter().zip(&cacheable.reuse).enumerate() {
        let why = reuse.as_ref().map_err(|&reason| reason).and_then(|reuse| {
            let outcome = outcomes.iter().find(|(parts, _)| parts >> index & 1 == 1);
            let lap_ticks = outcome.map_or(Ok(None), |&(_, outcome)| outcome)?;
            Ok(describe(reuse, lap_ticks, effect))
        });
        let cached = why.is_ok();
        let why = why.unwrap_or_else(|reason| reason.to_string());
        reports.push(EmitterCaching { emitter: index, name: emitter.name.clone(), cached, why });
    }
    reports
}

/// Makes a whole variant, and returns the ticks in its lap if it has one.
fn bake(recipe: Recipe) -> Result<Option<u32>, LiveReason> {
    let (cached, _) = VariantCache::default().find_or_begin(recipe)?;
    cached.reach(usize::MAX, Options::default().engine).map_err(|_| LiveReason::TooLarge)?;
    Ok(cached.lap.as_ref().map(|lap| lap.ticks))
}

fn describe(reuse: &Reuse, lap_ticks: Option<u32>, effect: &Effect) -> String {
    let mut text = match lap_ticks {
        Some(ticks) => format!("it repeats after {:.1} s", f64::from(ticks) * TickRate::default().tick_seconds()),
        None => "it ends by itself".into(),
    };

    let mut changes = Vec::new();
    match (reuse.travel, reuse.turning) {
        (Travel::Still, _) => changes.push("it moves or turns".to_string()),
        (Travel::Sliding, _) | (_, Turning::None) => changes.push("it turns".into()),
        (Travel::Free, Turning::Upright) => changes.push("it tilts".into()),
        (Travel::Free, Turning::Any) => {}
    }
    if reuse.reads_wind {
        changes.push("the wind changes".into());
    }
    for (index, (name, _)) in effect.file().all_parameters().enumerate() {
        if index != DENSITY && reuse.parameters.contains(&index) {
            changes.push(format!("{name:?} changes"));
        }
    }
    if !changes.is_empty() {
        text += &format!(", and is live while {}", changes.join(", or "));
    }
    text
}
