//! The effects that games have preloaded.
//!
//! # How it works
//! Their variants are made a few pages in each tick, number 0 of every effect first. Each that is whole becomes a play
//! that draws nothing, has the lowest priority, and is in every view of its layer. So preloading needs no path of its
//! own: late viewers, recordings and relays get it as they get any source.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use bytes::Bytes;
use emberline_codec::{Audience, Header, Play, Pose, Source, SourceId};
use emberline_effects::Effect;
use emberline_fonts::lay_out;
use emberline_proto::{AssetHash, Tick, limits, v1};
use glam::{DQuat, Vec3};

use super::recipe::{Cacheable, Recipe, Situation};
use super::reuse::{Turning, emitters_of};
use super::store::{CachedVariant, VariantCache};
use crate::accounting::Notices;
use crate::input::{Engine, Options, Sender};
use crate::scene::{SERIAL_SHIFT, Serials, Sleep};

/// The pages that one list makes in a tick, which is about the work of 32 live instances.
const PAGES_PER_TICK: usize = 2;

/// The most bytes of pages, and the most variants, that one stage's lists of one layer hold. A view keeps the rest of
/// its table for the variants that are playing.
const LAYER_BYTES_MAX: usize = limits::VIEW_VARIANT_BYTES_MAX / 3;
const LAYER_VARIANTS_MAX: usize = limits::VIEW_VARIANTS_MAX / 4;

/// Names one list of preloaded effects.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PreloadKey {
    pub(crate) sender: Sender,
    pub(crate) layer: u32,
    /// The bits of the scale.
    pub(crate) scale_bits: u32,
}

/// A step of preloading one effect.
#[derive(Debug)]
enum Job {
    /// The effect has yet to be compiled.
    Compile(Arc<Effect>),
    /// The variants of this number, of so many, have yet to be begun.
    Number { cacheable: Arc<Cacheable>, number: u32, count: u32 },
    /// A variant is being made, and has this many pages so far.
    Bake { cached: Arc<CachedVariant>, message: v1::PreloadedVariant, pages: usize },
}

#[derive(Debug, Default)]
struct List {
    effects: Vec<String>,
    jobs: VecDeque<Job>,
    /// The ids of its sources.
    ids: Vec<SourceId>,
    /// The size of their variants.
    bytes: usize,
}

/// What preloading reads and writes in a tick.
pub(super) struct PreloadContext<'a> {
    pub(super) tick: Tick,
    pub(super) options: &'a Options,
    pub(super) cache: &'a VariantCache,
    pub(super) serials: &'a mut Serials,
    pub(super) sleep: &'a mut Sleep,
    pub(super) notices: &'a mut Notices,
}

/// All that games have preloaded in one stage.
#[derive(Debug, Default)]
pub(super) struct Preloads {
    lists: BTreeMap<PreloadKey, List>,
    /// Each list's sources, as they were at the tick in which they began.
    sources: BTreeMap<SourceId, Source>,
    /// The sources that began in the latest tick. All others are asleep.
    fresh: Vec<SourceId>,
}

impl Preloads {
    pub(super) fn list_count(&self) -> usize {
        self.lists.len()
    }

    pub(super) fn has_list(&self, key: &PreloadKey) -> bool {
        self.lists.contains_key(key)
    }

    /// Returns each list's key, and the names of its effects.
    pub(super) fn lists(&self) -> Vec<(PreloadKey, Vec<String>)> {
        self.lists.iter().map(|(key, list)| (key.clone(), list.effects.clone())).collect()
    }

    /// Replaces a list. An empty one is removed.
    pub(super) fn set(&mut self, key: PreloadKey, effects: Vec<Arc<Effect>>, sleep: &mut Sleep) {
        for id in self.lists.remove(&key).unwrap_or_default().ids {
            if let Some(source) = self.sources.remove(&id) {
                sleep.remove(&source);
            }
        }
        if !effects.is_empty() {
            let names = effects.iter().map(|effect| effect.name().into()).collect();
            self.lists.insert(
                key,
                List { effects: names, jobs: effects.into_iter().map(Job::Compile).collect(), ..List::default() },
            );
        }
    }

    /// Does a tick's share of each list's jobs. The share counts pages that the cache had too, so it is deterministic.
    pub(super) fn step(&mut self, context: &mut PreloadContext<'_>) {
        for source in self.fresh.drain(..).filter_map(|id| self.sources.get(&id)) {
            context.sleep.add(source, None);
        }
        let busy: Vec<_> =
            self.lists.iter().filter(|(_, list)| !list.jobs.is_empty()).map(|(key, _)| key.clone()).collect();
        for key in busy {
            for _ in 0..PAGES_PER_TICK {
                self.run_job(&key, context);
            }
        }
    }

    fn run_job(&mut self, key: &PreloadKey, context: &mut PreloadContext<'_>) {
        let Some(list) = self.lists.get_mut(key) else { return };
        match list.jobs.pop_front() {
            None => {}
            Some(Job::Compile(effect)) => {
                let count = variant_count(&effect, context.options);
                let message = assets_of(&effect);
                if count > 0 {
                    let cacheable =
                        Arc::new(Cacheable::new(effect, context.options.rate, f32::from_bits(key.scale_bits)));
                    list.jobs.push_back(Job::Number { cacheable, number: 0, count });
                }
                self.publish(key, None, message, context);
            }
            Some(Job::Number { cacheable, number, count }) => {
                for recipe in plain_recipes(&cacheable, number, f32::from_bits(key.scale_bits)) {
                    let message = describe(&recipe, number, count);
                    if let Ok((cached, _)) = context.cache.find_or_begin(recipe) {
                        list.jobs.push_front(Job::Bake { cached, message, pages: 0 });
                    }
                }
                if number + 1 < count {
                    list.jobs.push_back(Job::Number { cacheable, number: number + 1, count });
                }
            }
            Some(Job::Bake { cached, message, pages }) => match cached.reach(pages, context.options.engine) {
                Ok(Some(_)) => list.jobs.push_front(Job::Bake { cached, message, pages: pages + 1 }),
                Ok(None) => {
                    context.cache.keep(&cached);
                    self.publish(key, Some(&cached), message, context);
                }
                // Its spawns will be live, so there is nothing to fetch.
                Err(_) => {}
            },
        }
    }

    /// Adds the source that has viewers fetch a whole variant, or with `None` only the message's assets.
    fn publish(
        &mut self,
        key: &PreloadKey,
        cached: Option<&CachedVariant>,
        message: v1::PreloadedVariant,
        context: &mut PreloadContext<'_>,
    ) {
        let bytes = cached.map_or(0, |cached| cached.variant.bytes());
        let of_layer = || self.lists.iter().filter(|(other, _)| other.layer == key.layer).map(|(_, list)| list);
        let is_full = of_layer().map(|list| list.bytes).sum::<usize>() + bytes > LAYER_BYTES_MAX
            || of_layer().map(|list| list.ids.len()).sum::<usize>() == LAYER_VARIANTS_MAX;
        let Some(list) = self.lists.get_mut(key) else { return };
        if is_full {
            list.jobs.clear();
            context.notices.raise("preload-over-limit", "", context.tick, || {
                let mebibytes = LAYER_BYTES_MAX >> 20;
                format!("preloading has stopped at its limit of {mebibytes} MiB or {LAYER_VARIANTS_MAX} variants; the rest come as they play")
            });
            return;
        }

        let id = SourceId(context.serials.take_for_sources(key.layer, 1) << SERIAL_SHIFT);
        list.ids.push(id);
        list.bytes += bytes;
        self.sources.insert(id, new_source(id, key, cached, message, context.tick));
        self.fresh.push(id);
    }

    /// Returns the sources that are awake. They never have blocks.
    pub(super) fn published(&self) -> impl Iterator<Item = (&Source, &Option<Bytes>)> {
        static NO_BLOCK: Option<Bytes> = None;
        self.fresh.iter().filter_map(|id| self.sources.get(id)).map(|source| (source, &NO_BLOCK))
    }

    /// Finds a source, and the tick that it is as of.
    pub(super) fn find(&self, id: SourceId) -> Option<(&Source, Tick)> {
        self.sources.get(&id).map(|source| (source, source.tick()))
    }
}

/// Returns how many variants an effect's spawns take in turn; 0 if it is not cached.
pub(super) fn variant_count(effect: &Effect, options: &Options) -> u32 {
    let is_off = options.variants == 0 || matches!(options.engine, Engine::Reference);
    if is_off { 0 } else { effect.file().variants.unwrap_or(options.variants) }
}

/// Returns the recipes that a spawn takes in calm air, if it is upright and sets no parameter.
pub(super) fn plain_recipes(cacheable: &Arc<Cacheable>, number: u32, scale: f32) -> Vec<Recipe> {
    let parameters = &cacheable.default_parameters();
    cacheable.recipes(
        u64::MAX,
        number.into(),
        Situation { rotation: DQuat::IDENTITY, scale, wind: Vec3::ZERO, parameters },
    )
}

fn assets_of(effect: &Effect) -> v1::PreloadedVariant {
    let emitters = effect.file().emitters.iter().flat_map(emitters_of);
    let models = emitters.filter_map(|emitter| effect.mesh(emitter)).chain(effect.model());
    let mut models: Vec<_> = models.map(|model| model.hash.to_bytes()).collect();
    models.sort();
    models.dedup();
    models.truncate(limits::PRELOAD_ASSETS_MAX / 4);
    let sounds = effect.sounds().map(|sound| sound.hash.to_bytes()).take(limits::PRELOAD_ASSETS_MAX / 4);

    // Nobody knows yet what a text will say, but numbers and most names are ASCII.
    let ascii: String = ('!'..='~').collect();
    let glyphs = effect.file().texts.iter().flat_map(|text| lay_out(&ascii, &effect.fonts_of(text), 0.0));
    let pages: BTreeSet<_> = glyphs.map(|glyph| glyph.page).collect();
    let textures = effect
        .textures()
        .map(|texture| texture.hash)
        .chain(pages)
        .map(AssetHash::to_bytes)
        .take(limits::PRELOAD_ASSETS_MAX / 2);
    v1::PreloadedVariant {
        effect: effect.name().into(),
        count: 1,
        textures: textures.collect(),
        models,
        sounds: sounds.collect(),
        ..Default::default()
    }
}

fn describe(recipe: &Recipe, number: u32, count: u32) -> v1::PreloadedVariant {
    let parts_with = |turning: Turning| {
        let trees = recipe.trees().filter(|(_, reuse)| reuse.turning == turning);
        trees.fold(0, |parts, (tree, _)| parts | tree.part_bit())
    };
    v1::PreloadedVariant {
        effect: recipe.cacheable.effect.name().into(),
        number,
        count,
        parts: recipe.parts,
        upright_parts: parts_with(Turning::Upright),
        unturned_parts: parts_with(Turning::None),
        ..Default::default()
    }
}

fn new_source(
    id: SourceId,
    key: &PreloadKey,
    cached: Option<&CachedVariant>,
    preload: v1::PreloadedVariant,
    tick: Tick,
) -> Source {
    let message = v1::VariantPlay {
        variant: cached.map_or(0, |cached| cached.variant.name().0),
        lap_ticks: cached.and_then(|cached| cached.lap.as_ref()).map_or(0, |lap| lap.ticks),
        preload: Some(preload),
        ..v1::VariantPlay::default()
    };
    let mut play = Play::new(&message, tick).expect("names and assets are within the stream's limits");
    if let Some(cached) = cached {
        play.link(cached.variant.clone());
    }

    let scale = f32::from_bits(key.scale_bits);
    let audience = Audience { layer: key.layer, always_in_view: true, priority: i32::MIN, ..Audience::PUBLIC };
    let header = Header { audience, ..Header::of_play(id, scale) };
    Source::new_play(header, play, Pose::default(), tick)
}
