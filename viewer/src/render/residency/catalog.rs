//! Which assets the view needs, which have been asked for, and those that are decoded. It touches no GPU.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use emberline_codec::{LookId, Replica, Source, SourceId};
use emberline_proto::AssetHash;

use super::budgets::Budgets;
use super::entry::{Entry, Lease, LoadState, UploadState};
use super::memory_account::{Category, Charge, MemoryAccount, Usage};
use super::work::WorkMeter;
use crate::assets::Asset;
use crate::assets::shared_model::SharedModel;
use crate::notice::Notices;
use crate::scene::sources::model_name;

/// The most unowned assets that are remembered as unusable.
const FAILURES_MAX: usize = 4096;
/// Preloaded assets are fetched this many at a time, so that one which a source needs never waits behind more.
const PRELOADS_AT_ONCE: usize = 4;

/// A source with one look. A replica lists its sources in the order of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SourceKey {
    source: SourceId,
    look: LookId,
}

impl SourceKey {
    pub(crate) fn of(source: &Source) -> Self {
        Self { source: source.header().id, look: source.look().id() }
    }
}

/// The leases that one source holds.
#[derive(Debug)]
struct SourceLeases {
    key: SourceKey,
    /// The lease on the look's own texture or model.
    _own: Lease,
    /// Those on its further textures. Most looks have none, so this seldom allocates.
    _further: Vec<Lease>,
}

/// A decoded asset that waits to be admitted.
#[derive(Debug)]
struct Arrival {
    hash: AssetHash,
    asset: Asset,
    staging_charge: Charge,
}

#[derive(Debug)]
pub(crate) struct Catalog {
    pub(super) entries: BTreeMap<AssetHash, Entry>,
    /// The leases of each source of the replica, in its order.
    source_leases: Vec<SourceLeases>,
    /// The leases of the preloaded assets that have had their turn.
    preload_leases: BTreeMap<AssetHash, Lease>,
    arrivals: VecDeque<Arrival>,
    /// Whether something has changed since the caches were last trimmed and uploads were queued.
    pub(super) is_dirty: bool,
    /// Counts the times that the owned assets were noted, which orders them for eviction.
    clock: u64,
    pub(crate) memory_account: MemoryAccount,
    pub(crate) budgets: Budgets,
}

impl Catalog {
    pub(crate) fn new(budgets: Budgets) -> Self {
        Self {
            entries: BTreeMap::new(),
            source_leases: Vec::new(),
            preload_leases: BTreeMap::new(),
            arrivals: VecDeque::new(),
            is_dirty: false,
            clock: 0,
            memory_account: MemoryAccount::default(),
            budgets: budgets.with_defaults(),
        }
    }

    /// Owns an asset until the lease is dropped. It is a model if it has a `model_name`, and otherwise a texture.
    pub(super) fn lease(&mut self, hash: AssetHash, first_owner: u64, model_name: Option<&str>) -> Lease {
        let entry = self.entries.entry(hash).or_insert_with(|| Entry::new(first_owner, model_name));
        // Only an asset's first lease can call for an upload.
        self.is_dirty |= !entry.is_owned();
        entry.lease()
    }

    /// Makes these sources the ones that hold leases. Those that stay keep theirs.
    pub(crate) fn follow<'a>(&mut self, sources: impl Iterator<Item = &'a Source> + Clone) {
        // In most frames no source has come or gone.
        if sources.clone().map(SourceKey::of).eq(self.source_leases.iter().map(|held| held.key)) {
            return;
        }
        // Both lists are in one order, so they are merged.
        let mut before = std::mem::take(&mut self.source_leases).into_iter().peekable();
        // These are dropped only at the end, so an asset that passes from one source to another is never unowned.
        let mut leaving = Vec::new();
        for source in sources {
            let key = SourceKey::of(source);
            while let Some(held) = before.next_if(|held| held.key < key) {
                leaving.push(held);
            }
            let held = before.next_if(|held| held.key == key).unwrap_or_else(|| self.lease_assets_of(source));
            self.source_leases.push(held);
        }
        self.is_dirty |= !leaving.is_empty() || before.peek().is_some();
    }

    /// Owns the assets of the effects that a game has preloaded. It takes more on only while all else is at hand.
    pub(crate) fn follow_preloads(&mut self, replica: &Replica) {
        let wanted: BTreeSet<_> = replica.preloaded_assets().collect();
        let count_before = self.preload_leases.len();
        self.preload_leases.retain(|hash, _| wanted.contains(hash));
        self.is_dirty |= self.preload_leases.len() < count_before;

        let mut started = 0;
        let mut has_turn = self.preload_leases.len() < wanted.len() && self.is_ready();
        for preload in replica.preloads() {
            let textures = preload.textures.iter().map(|hash| (hash, None));
            let models = preload.models.iter().map(|hash| (hash, Some(preload.effect.as_str())));
            for (hash, model_name) in textures.chain(models) {
                if has_turn
                    && let Some(hash) = AssetHash::from_bytes(hash)
                    && !self.preload_leases.contains_key(&hash)
                {
                    let lease = self.lease(hash, 0, model_name);
                    self.preload_leases.insert(hash, lease);
                    started += usize::from(!self.entries[&hash].is_settled());
                    has_turn = started < PRELOADS_AT_ONCE;
                }
            }
        }
    }

    fn lease_assets_of(&mut self, source: &Source) -> SourceLeases {
        let name = source.look().has_model().then(|| model_name(source));
        let owner = source.header().owner;
        SourceLeases {
            key: SourceKey::of(source),
            _own: self.lease(source.look().texture(), owner, name),
            _further: source.look().textures().skip(1).map(|hash| self.lease(hash, owner, None)).collect(),
        }
    }

    /// Whether one more asset of this size would pass the ceiling on staging.
    pub(super) fn would_overfill_staging(&self, bytes: u64) -> bool {
        self.memory_account.usage(Category::Staging).with_entry(bytes).exceeds(self.budgets.staging)
    }

    /// Up to `limit` assets that are needed, and are neither at hand nor asked for. There are none while staging is full.
    pub(crate) fn take_requests(&mut self, limit: usize) -> Vec<AssetHash> {
        let mut requests = Vec::new();
        if self.would_overfill_staging(1) {
            return requests;
        }
        for (&hash, entry) in self.entries.iter_mut().filter(|(_, entry)| entry.needs_request()).take(limit) {
            entry.load = LoadState::Requested;
            requests.push(hash);
        }
        requests
    }

    /// Has what was never answered, or was refused, asked for again.
    pub(crate) fn forget_requests(&mut self) {
        for (hash, entry) in &mut self.entries {
            if matches!(entry.load, LoadState::Requested | LoadState::Failed)
                && self.arrivals.iter().all(|arrival| arrival.hash != *hash)
            {
                entry.load = LoadState::Absent;
                self.is_dirty = true;
            }
        }
    }

    /// Takes the answer to a request. One for an asset that nothing ever needed, or that is at hand, is dropped.
    pub(crate) fn supply(&mut self, hash: AssetHash, answer: Result<Asset, String>, notices: &mut Notices) {
        let Some(entry) = self.entries.get_mut(&hash) else { return };
        if entry.asset().is_some() {
            return;
        }
        self.is_dirty = true;
        match answer.and_then(|asset| entry.check_kind(asset)) {
            Ok(_) if self.arrivals.iter().any(|arrival| arrival.hash == hash) => {}
            Ok(asset) => {
                let staging_charge = self.memory_account.charge(Category::Staging, asset.heap_bytes() as u64);
                // It may have come unasked, and must not be asked for while it waits.
                entry.load = LoadState::Requested;
                self.arrivals.push_back(Arrival { hash, asset, staging_charge });
            }
            Err(cause) => {
                entry.load = LoadState::Failed;
                entry.report_unusable(hash, &cause, notices);
            }
        }
    }

    /// Admits as many arrivals as the frame has room for.
    pub(super) fn admit(&mut self, meter: &mut WorkMeter) {
        while let Some(arrival) = self.arrivals.pop_front_if(|arrival| meter.allows_load(arrival.staging_charge.bytes))
        {
            meter.work.loads += 1;
            meter.work.adopted_bytes += arrival.staging_charge.bytes;
            let charges = self.charge_decoded(&arrival.asset);
            let entry = self.entries.entry(arrival.hash).or_default();
            entry.load = LoadState::Decoded { asset: Arc::new(arrival.asset), charges };
            entry.last_used = self.clock;
            self.is_dirty = true;
        }
    }

    /// Charges a decoded asset to each category that it has any bytes in.
    fn charge_decoded(&self, asset: &Asset) -> Vec<Charge> {
        let mut charges = Vec::new();
        let mut charge = |category, bytes: usize| {
            if bytes > 0 {
                charges.push(self.memory_account.charge(category, bytes as u64));
            }
        };
        charge(Category::DecodedTextures, asset.picture_bytes());
        if let Some(shared) = &asset.model {
            let clip_bytes = shared.gltf.clip_bytes();
            charge(Category::CpuMeshes, shared.heap_bytes().saturating_sub(clip_bytes));
            charge(Category::Animations, clip_bytes);
        }
        charges
    }

    /// A model that has been decoded, whether or not it is on the GPU.
    pub(crate) fn model(&self, hash: AssetHash) -> Option<&Arc<SharedModel>> {
        self.entries.get(&hash)?.asset()?.model.as_ref()
    }

    /// Whether all of an asset is on the GPU.
    pub(crate) fn is_resident(&self, hash: AssetHash) -> bool {
        self.entries.get(&hash).is_some_and(|entry| entry.upload == UploadState::Resident)
    }

    /// Whether all that is needed is on the GPU, or has been refused.
    pub(crate) fn is_ready(&self) -> bool {
        self.entries.values().all(|entry| !entry.is_owned() || entry.is_settled())
    }

    pub(super) fn has_arrivals(&self) -> bool {
        !self.arrivals.is_empty()
    }

    pub(super) fn set_upload_state(&mut self, hash: AssetHash, state: UploadState) {
        self.entries.entry(hash).or_default().upload = state;
    }

    /// The resident assets that nothing owns, the most recently used first.
    pub(super) fn unowned_residents(&self) -> Vec<AssetHash> {
        let is_spare = |entry: &Entry| entry.upload == UploadState::Resident && !entry.is_owned();
        let mut spares: Vec<_> = self.entries.iter().filter(|(_, entry)| is_spare(entry)).collect();
        spares.sort_unstable_by_key(|&(hash, entry)| (std::cmp::Reverse(entry.last_used), hash));
        spares.into_iter().map(|(&hash, _)| hash).collect()
    }

    /// Notes what is owned now, for the order of eviction.
    pub(super) fn note_owned(&mut self) {
        self.clock += 1;
        for entry in self.entries.values_mut() {
            if entry.is_owned() {
                entry.last_used = self.clock;
            }
        }
    }

    /// Drops decoded assets until each category is within its ceiling, and forgets the entries that no longer matter.
    pub(super) fn trim(&mut self) {
        // Placements' joints are entries of this category too, but its ceiling on entries is for models alone.
        let models_with_clips = self.entries.values().filter(|entry| entry.is_charged_to(Category::Animations)).count();
        let placements = self.memory_account.usage(Category::Animations).entries - models_with_clips as u64;
        let animations = Usage { entries: self.budgets.animations.entries + placements, ..self.budgets.animations };

        self.trim_category(Category::DecodedTextures, self.budgets.decoded_textures);
        self.trim_category(Category::CpuMeshes, self.budgets.cpu_meshes);
        self.trim_category(Category::Animations, animations);
        self.forget_unused_entries();
    }

    /// Drops the least recently used first. So textures that are owned, and on the GPU already, go after all unowned ones.
    fn trim_category(&mut self, category: Category, ceiling: Usage) {
        let is_over = || self.memory_account.usage(category).exceeds(ceiling);
        if !is_over() {
            return;
        }
        let charged = self.entries.values_mut().filter(|entry| entry.is_charged_to(category));
        let mut spares: Vec<_> = charged.filter(|entry| entry.is_decoded_copy_spare()).collect();
        spares.sort_by_key(|entry| entry.last_used);
        for entry in spares {
            if !is_over() {
                break;
            }
            // This drops its charges, which lowers the usage.
            entry.load = LoadState::Absent;
        }
    }

    fn forget_unused_entries(&mut self) {
        let mut failures = 0;
        self.entries.retain(|_, entry| {
            if entry.is_owned() || matches!(entry.upload, UploadState::Queued | UploadState::Resident) {
                return true;
            }
            match entry.load {
                LoadState::Absent => false,
                LoadState::Requested | LoadState::Decoded { .. } => true,
                LoadState::Failed => {
                    failures += 1;
                    failures <= FAILURES_MAX
                }
            }
        });
    }

    /// Drops every source's leases and every decoded asset, and forgets all that is not on the GPU.
    pub(super) fn release_all(&mut self) {
        self.source_leases.clear();
        self.preload_leases.clear();
        self.arrivals.clear();
        self.entries.retain(|_, entry| entry.upload == UploadState::Resident);
        for entry in self.entries.values_mut() {
            entry.load = LoadState::Absent;
        }
    }
}
