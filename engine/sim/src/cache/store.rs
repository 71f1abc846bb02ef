//! The bounded cache of variants that stages share.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use emberline_codec::Variant;

use super::baker::{Baker, PageFacts, TooLarge, looks_of};
use super::lap::Lap;
use super::recipe::{Recipe, RecipeHash};
use super::reuse::LiveReason;
use crate::input::Engine;

/// The memory that a variant is accounted at beside its pages.
const ENTRY_BYTES: usize = 2048;

/// The memory that the facts of one part of one page are accounted at.
const FACTS_BYTES: usize = 640;

/// How far a variant has been made.
#[derive(Debug, Default)]
struct Progress {
    /// The simulation, from the first page until the last.
    baker: Option<Box<Baker>>,
    /// The facts of each page so far.
    facts: Vec<Arc<PageFacts>>,
    /// Whether the next page would pass a limit.
    has_failed: bool,
}

/// A variant, with what makes the rest of it.
#[derive(Debug)]
pub(super) struct CachedVariant {
    pub(super) recipe: Recipe,
    /// The recipe's hash, which is its key in the cache.
    hash: RecipeHash,
    pub(super) variant: Arc<Variant>,
    /// The lap of an endless variant.
    pub(super) lap: Option<Lap>,
    progress: Mutex<Progress>,
    /// The memory that it is accounted at.
    bytes: AtomicUsize,
}

/// One page of a variant, as a stage sees it.
pub(super) struct ReachedPage {
    pub(super) facts: Arc<PageFacts>,
    /// Whether this call made it.
    pub(super) is_new: bool,
}

impl CachedVariant {
    fn new(recipe: Recipe, hash: RecipeHash) -> Result<Self, LiveReason> {
        Ok(Self {
            variant: Arc::new(Variant::new(hash.name(), looks_of(&recipe))),
            lap: recipe.find_lap()?,
            progress: Mutex::default(),
            bytes: AtomicUsize::new(ENTRY_BYTES),
            recipe,
            hash,
        })
    }

    /// Makes the variant as far as page `number`, if no stage has yet. Returns `None` if it ends before that page.
    pub(super) fn reach(&self, number: usize, engine: Engine) -> Result<Option<ReachedPage>, TooLarge> {
        let mut progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        let is_new = number >= progress.facts.len();
        while number >= progress.facts.len() && self.variant.length().is_none() {
            if progress.has_failed || self.bake_page(&mut progress, engine).is_err() {
                progress.has_failed = true;
                progress.baker = None;
                return Err(TooLarge);
            }
        }
        Ok(progress.facts.get(number).map(|facts| ReachedPage { facts: facts.clone(), is_new }))
    }

    fn bake_page(&self, progress: &mut Progress, engine: Engine) -> Result<(), TooLarge> {
        let lap = self.lap.as_ref();
        let baker = progress.baker.get_or_insert_with(|| Box::new(Baker::new(&self.recipe, lap, engine)));
        let (page, facts) = baker.next_page(&self.recipe, lap, self.variant.looks())?;
        self.variant.push_page(page).map_err(|_| TooLarge)?;

        let is_whole = self.variant.length().is_some();
        let facts_bytes = self.variant.page_count() * self.recipe.parts.count_ones() as usize * FACTS_BYTES;
        let particle_bytes = if is_whole { 0 } else { facts.particle_bytes };
        self.bytes.store(ENTRY_BYTES + self.variant.bytes() + facts_bytes + particle_bytes, Relaxed);
        progress.facts.push(Arc::new(facts));
        if is_whole {
            progress.baker = None;
        }
        Ok(())
    }
}

#[derive(Debug)]
struct Entry {
    cached: Arc<CachedVariant>,
    /// Its key in [`Entries::by_use`].
    last_use: u64,
    /// Its share of [`Entries::bytes`].
    bytes: usize,
}

#[derive(Debug, Default)]
struct Entries {
    by_hash: HashMap<RecipeHash, Entry>,
    /// The hashes, from the least recently used on.
    by_use: BTreeMap<u64, RecipeHash>,
    use_count: u64,
    bytes: usize,
}

/// The sim cache: variants by their recipes, within a bound past which the least recently used go.
///
/// Clones share one cache, which any number of stages may use at once. What it holds never changes what a stage
/// produces, and a play keeps its own variant alive.
#[derive(Clone, Debug)]
pub struct VariantCache {
    entries: Arc<Mutex<Entries>>,
    bytes_max: usize,
}

impl Default for VariantCache {
    fn default() -> Self {
        Self::new(Self::BYTES_MAX_DEFAULT)
    }
}

impl VariantCache {
    /// The default bound, which holds the variants of about a thousand effects.
    pub const BYTES_MAX_DEFAULT: usize = 256 << 20;

    /// Makes an empty cache of up to `bytes_max`.
    pub fn new(bytes_max: usize) -> Self {
        Self { entries: Arc::default(), bytes_max }
    }

    fn lock(&self) -> MutexGuard<'_, Entries> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the memory that its variants are accounted at.
    pub fn bytes(&self) -> usize {
        self.lock().bytes
    }

    /// Finds the variant of a recipe, or begins it. Returns whether it was found, too.
    pub(super) fn find_or_begin(&self, recipe: Recipe) -> Result<(Arc<CachedVariant>, bool), LiveReason> {
        let hash = recipe.hash();
        let found = self.lock().by_hash.get(&hash).map(|entry| entry.cached.clone());
        let was_found = found.is_some();
        let cached = match found {
            Some(cached) => cached,
            None => Arc::new(CachedVariant::new(recipe, hash)?),
        };
        self.keep(&cached);
        Ok((cached, was_found))
    }

    /// Notes that a variant has been used or has grown, and evicts what no longer fits.
    pub(super) fn keep(&self, cached: &Arc<CachedVariant>) {
        let hash = cached.hash;
        let bytes = cached.bytes.load(Relaxed);
        let entries = &mut *self.lock();
        entries.use_count += 1;
        entries.by_use.insert(entries.use_count, hash);
        entries.bytes += bytes;
        if let Some(replaced) =
            entries.by_hash.insert(hash, Entry { cached: cached.clone(), last_use: entries.use_count, bytes })
        {
            entries.by_use.remove(&replaced.last_use);
            entries.bytes -= replaced.bytes;
        }

        while entries.bytes > self.bytes_max
            && let Some((_, oldest)) = entries.by_use.pop_first()
            && let Some(evicted) = entries.by_hash.remove(&oldest)
        {
            entries.bytes -= evicted.bytes;
        }
    }
}
