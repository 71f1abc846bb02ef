//! All that determines a variant, and the name that this gives it.

use std::sync::Arc;

use emberline_codec::{VariantName, is_upright};
use emberline_effects::Effect;
use emberline_proto::{STREAM_VERSION, TickRate};
use glam::{DQuat, Vec3};

use super::lap::Lap;
use super::reuse::{LiveReason, Reuse, Turning};
use crate::particles::{Purpose, ScaleClass, Tree, compile_for};

/// An effect, compiled for making variants at one tick rate and class of scale.
#[derive(Debug)]
pub(super) struct Cacheable {
    pub(super) effect: Arc<Effect>,
    pub(super) rate: TickRate,
    class: ScaleClass,
    /// A tree for each root emitter. It is empty if they cannot be compiled.
    pub(super) trees: Vec<Tree>,
    /// For each root emitter, when a variant can stand in for it.
    pub(super) reuse: Vec<Result<Reuse, LiveReason>>,
}

impl Cacheable {
    pub(super) fn new(effect: Arc<Effect>, rate: TickRate, scale: f32) -> Self {
        let class = ScaleClass::of(scale);
        let trees = compile_for(&effect, rate, class, Purpose::Variants).unwrap_or_default();
        let reuse_of = |index: usize| Reuse::of(trees.get(index).ok_or(LiveReason::TooFine)?, effect.file(), rate);
        let reuse = (0..effect.file().emitters.len()).map(reuse_of).collect();
        Self { effect, rate, class, trees, reuse }
    }

    /// Returns the trees of a set of parts that can be cached, each with the conditions for that.
    pub(super) fn parts(&self, set: u64) -> impl Iterator<Item = (&Tree, &Reuse)> {
        let in_set = self.trees.iter().zip(&self.reuse).filter(move |(tree, _)| tree.part_bit() & set != 0);
        in_set.filter_map(|(tree, reuse)| Some((tree, reuse.as_ref().ok()?)))
    }

    /// Returns the value that each of the effect's parameters starts with.
    pub(super) fn default_parameters(&self) -> Vec<f32> {
        self.effect.file().all_parameters().map(|(_, parameter)| parameter.default).collect()
    }

    /// Returns the recipes of some parts of one instance. Finite parts share a variant where their settings are equal.
    pub(super) fn recipes(self: &Arc<Self>, set: u64, seed: u64, situation: Situation<'_>) -> Vec<Recipe> {
        let mut recipes: Vec<Recipe> = Vec::new();
        for (tree, reuse) in self.parts(set) {
            let setting = Setting::of(reuse, self.class, situation);
            let can_share = |other: &Recipe| !reuse.is_endless && !other.is_endless && other.setting == setting;
            let index = recipes.iter().position(can_share).unwrap_or_else(|| {
                let parameters = self.default_parameters();
                recipes.push(Recipe {
                    cacheable: self.clone(),
                    parts: 0,
                    is_endless: reuse.is_endless,
                    seed,
                    setting,
                    parameters,
                });
                recipes.len() - 1
            });

            let recipe = &mut recipes[index];
            recipe.parts |= tree.part_bit();
            for &parameter in &reuse.parameters {
                recipe.parameters[parameter] = situation.parameters[parameter];
            }
        }
        recipes
    }
}

/// What an instance's variants may depend on, beside its seed.
#[derive(Clone, Copy)]
pub(super) struct Situation<'a> {
    pub(super) rotation: DQuat,
    pub(super) scale: f32,
    pub(super) wind: Vec3,
    pub(super) parameters: &'a [f32],
}

/// What a variant has to be made with, because a viewer cannot apply it afterwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Setting {
    /// The instance's rotation; `None` if the variant is made without, and its plays are rotated.
    pub(super) rotation: Option<DQuat>,
    pub(super) wind: Vec3,
    /// The scale that it is made at: the largest of its class, unless it depends on the very one.
    pub(super) scale: f32,
}

impl Setting {
    fn of(reuse: &Reuse, class: ScaleClass, situation: Situation<'_>) -> Self {
        let wind = if reuse.reads_wind { situation.wind } else { Vec3::ZERO };
        let is_blown = wind != Vec3::ZERO;
        Self {
            rotation: (!can_turn_to(reuse, wind, situation.rotation)).then_some(situation.rotation),
            wind,
            scale: if is_blown || reuse.reads_scale { situation.scale } else { class.largest() },
        }
    }
}

/// Whether a part that is simulated with no rotation, and then rotated, is as if it were simulated with `rotation`.
pub(super) fn can_turn_to(reuse: &Reuse, wind: Vec3, rotation: DQuat) -> bool {
    let is_blown = reuse.reads_wind && wind != Vec3::ZERO;
    !is_blown && (reuse.turning == Turning::Any || (reuse.turning == Turning::Upright && is_upright(rotation)))
}

/// All that determines one variant.
#[derive(Clone, Debug)]
pub(super) struct Recipe {
    pub(super) cacheable: Arc<Cacheable>,
    /// A bit for each root emitter that it has.
    pub(super) parts: u64,
    /// Whether it is one lap of a single endless part.
    pub(super) is_endless: bool,
    pub(super) seed: u64,
    pub(super) setting: Setting,
    /// The effect's parameters. Those that its parts do not read have their defaults.
    pub(super) parameters: Vec<f32>,
}

/// The hash of a recipe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct RecipeHash(blake3::Hash);

impl RecipeHash {
    /// Returns the name that the variant has in streams.
    pub(super) fn name(self) -> VariantName {
        VariantName(u64::from_le_bytes(std::array::from_fn(|index| self.0.as_bytes()[index])))
    }
}

impl Recipe {
    pub(super) fn trees(&self) -> impl Iterator<Item = (&Tree, &Reuse)> {
        self.cacheable.parts(self.parts)
    }

    /// Returns the ticks of its `prewarm`. Only an endless recipe has any, and that has a single part.
    pub(super) fn prewarm_ticks(&self) -> u64 {
        self.trees().next().map_or(0, |(tree, _)| tree.prewarm_ticks)
    }

    /// Whether it has nothing that a game may choose afresh for each spawn, so that it is sure to be used again.
    pub(super) fn is_plain(&self) -> bool {
        let is_unrotated = self.setting.rotation.is_none_or(|rotation| rotation == DQuat::IDENTITY);
        is_unrotated && self.setting.wind == Vec3::ZERO && self.parameters == self.cacheable.default_parameters()
    }

    /// Finds the lap of an endless recipe; `None` for one that plays once.
    pub(super) fn find_lap(&self) -> Result<Option<Lap>, LiveReason> {
        let Cacheable { effect, rate, .. } = &*self.cacheable;
        let Some((tree, reuse)) = self.trees().next().filter(|_| self.is_endless) else { return Ok(None) };
        Lap::find(tree, &effect.file().emitters[tree.index], reuse, self.seed, &self.parameters, *rate).map(Some)
    }

    pub(super) fn hash(&self) -> RecipeHash {
        let Cacheable { effect, rate, class, .. } = &*self.cacheable;
        let Setting { rotation, wind, scale } = self.setting;
        let mut hasher = blake3::Hasher::new();
        for number in [crate::VERSION, STREAM_VERSION, rate.per_second(), self.parameters.len() as u32] {
            hasher.update(&number.to_le_bytes());
        }
        let rotation = rotation.unwrap_or(DQuat::IDENTITY).to_array().map(f64::to_bits);
        for number in [effect.revision(), self.parts, self.seed].into_iter().chain(rotation) {
            hasher.update(&number.to_le_bytes());
        }
        for number in [class.largest(), scale].iter().chain(&wind.to_array()).chain(&self.parameters) {
            hasher.update(&number.to_le_bytes());
        }
        // The name is in each of the variant's looks.
        hasher.update(effect.name().as_bytes());
        RecipeHash(hasher.finalize())
    }
}
