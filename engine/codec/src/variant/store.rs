//! The variants that a viewer keeps beyond one stream, so that a resync, another view or a later visit needs none again.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use emberline_proto::limits;

use super::pages::{Variant, VariantName};

/// How a store has changed. A daemon must be told, since it sends no page of a variant that a viewer holds.
#[derive(Debug, Default)]
pub struct StoreNews {
    /// The variants that have come.
    pub added: Vec<Arc<Variant>>,
    /// The names of those that have gone.
    pub removed: Vec<VariantName>,
}

#[derive(Debug)]
struct Stored {
    variant: Arc<Variant>,
    /// Its size when it was stored.
    bytes: usize,
    /// Its key in [`Contents::by_use`].
    last_use: u64,
}

#[derive(Debug, Default)]
struct Contents {
    by_name: HashMap<VariantName, Stored>,
    /// The names, from the least recently used on.
    by_use: BTreeMap<u64, VariantName>,
    use_count: u64,
    bytes: usize,
    /// Whether each variant that has changed since the news was last taken was held then.
    changed: BTreeMap<VariantName, bool>,
}

impl Contents {
    fn next_use(&mut self, name: VariantName) -> u64 {
        self.use_count += 1;
        self.by_use.insert(self.use_count, name);
        self.use_count
    }

    fn remove(&mut self, name: VariantName) {
        let Some(stored) = self.by_name.remove(&name) else { return };
        self.by_use.remove(&stored.last_use);
        self.bytes -= stored.bytes;
        // One that came and went unreported is no news, which bounds the news of a store that nobody asks.
        let was_held = *self.changed.entry(name).or_insert(true);
        if !was_held {
            self.changed.remove(&name);
        }
    }
}

/// Variants by name, within a bound past which the least recently used go. Clones share one store.
///
/// A play keeps its own variant alive, so eviction never disturbs one that has begun.
#[derive(Clone, Debug)]
pub struct VariantStore {
    contents: Arc<Mutex<Contents>>,
    bytes_max: usize,
}

impl Default for VariantStore {
    fn default() -> Self {
        Self::new(Self::BYTES_MAX_DEFAULT)
    }
}

impl VariantStore {
    /// The default bound on a store's pages. It holds the variants of several hundred effects.
    pub const BYTES_MAX_DEFAULT: usize = 64 << 20;

    /// An empty store for up to `bytes_max` of pages.
    pub fn new(bytes_max: usize) -> Self {
        Self { contents: Arc::default(), bytes_max }
    }

    fn lock(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Finds a variant, which counts as a use of it.
    pub fn get(&self, name: VariantName) -> Option<Arc<Variant>> {
        let mut contents = self.lock();
        let last_use = contents.by_name.get(&name)?.last_use;
        contents.by_use.remove(&last_use);
        let this_use = contents.next_use(name);
        let stored = contents.by_name.get_mut(&name)?;
        stored.last_use = this_use;
        Some(stored.variant.clone())
    }

    /// Keeps a variant, in place of any of the same name.
    pub fn insert(&self, variant: Arc<Variant>) {
        let name = variant.name();
        let bytes = variant.bytes();
        let mut contents = self.lock();
        contents.remove(name);
        contents.changed.entry(name).or_insert(false);

        let last_use = contents.next_use(name);
        contents.by_name.insert(name, Stored { variant, bytes, last_use });
        contents.bytes += bytes;
        while (contents.bytes > self.bytes_max || contents.by_name.len() > limits::VIEW_VARIANTS_MAX)
            && let Some((_, &oldest)) = contents.by_use.first_key_value()
        {
            contents.remove(oldest);
        }
    }

    /// Drops a variant, if it has it.
    pub fn remove(&self, name: VariantName) {
        self.lock().remove(name);
    }

    /// The names of all that it holds, from the least recently used on.
    pub fn names(&self) -> Vec<VariantName> {
        self.lock().by_use.values().copied().collect()
    }

    /// Returns what has come and gone since the last call.
    pub fn take_news(&self) -> StoreNews {
        let mut contents = self.lock();
        let mut news = StoreNews::default();
        for (name, was_held) in std::mem::take(&mut contents.changed) {
            match contents.by_name.get(&name) {
                Some(stored) if !was_held => news.added.push(stored.variant.clone()),
                Some(_) => {}
                None => news.removed.push(name),
            }
        }
        news
    }
}
