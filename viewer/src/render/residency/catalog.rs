//! Which assets the view needs, which have been asked for, and those that are decoded. It touches no GPU.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use emberline_codec::{LookId, Source, SourceId};
use emberline_proto::AssetHash;

use super::budgets::Allowance;
use super::{Budgets, Category, Charge, MemoryAccount, Usage};
use crate::Asset;
use crate::asset::Shape;
use crate::notice::{Notice, Notices, Subject};

/// Unowned assets that are remembered as unusable.
const FAILURES_MAX: usize = 4096;

/// Keeps an asset from eviction.
#[derive(Debug)]
pub(super) struct Lease(#[expect(dead_code, reason = "only its count is read")] Arc<()>);

#[derive(Debug, Default)]
enum Load {
    #[default]
    Absent,
    Asked,
    Held(Arc<Asset>, Vec<Charge>),
    Failed,
}

/// How far an asset is on its way to the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Upload {
    #[default]
    None,
    Queued,
    Resident,
    /// There was no room. It is tried again when something is let go.
    Crowded,
}

#[derive(Debug, Default)]
pub(super) struct Entry {
    leases: Arc<()>,
    first_owner: u64,
    /// The name of a model.
    url: Option<String>,
    load: Load,
    pub(super) upload: Upload,
    /// The catalog's clock when it was last seen to be owned.
    pub(super) used: u64,
}

impl Entry {
    pub(super) fn is_owned(&self) -> bool {
        Arc::strong_count(&self.leases) > 1
    }

    pub(super) fn asset(&self) -> Option<&Arc<Asset>> {
        if let Load::Held(asset, _) = &self.load { Some(asset) } else { None }
    }

    /// A texture on the GPU needs no decoded copy; a model does, to be posed and picked.
    fn is_wanted(&self) -> bool {
        self.is_owned() && matches!(self.load, Load::Absent) && (self.url.is_some() || self.upload == Upload::None)
    }

    pub(super) fn report(&self, hash: AssetHash, cause: &str, notices: &mut Notices) {
        notices.raise(Subject::Asset(hash), || match self.url.clone() {
            Some(url) => Notice::ModelLoadFailed { url, cause: cause.into() },
            None => {
                Notice::AssetUnusable { asset: hash.to_string(), cause: cause.into(), first_owner: self.first_owner }
            }
        });
    }
}

/// The name that a model has in the daemon's library or, for particles, their emitter's.
pub(crate) fn url_of(source: &Source) -> &str {
    source.look().name.strip_suffix("/model").unwrap_or(&source.look().name)
}

/// A source with one look, and its leases.
type Holder = ((SourceId, LookId), [Option<Lease>; 2]);

#[derive(Debug)]
pub(crate) struct Catalog {
    pub(super) entries: BTreeMap<AssetHash, Entry>,
    /// The leases of each source of the replica, in its order.
    holders: Vec<Holder>,
    arrivals: VecDeque<(AssetHash, Asset, Charge)>,
    /// Something has changed since the caches were last trimmed.
    pub(super) stirred: bool,
    clock: u64,
    pub(crate) memory_account: MemoryAccount,
    pub(crate) budgets: Budgets,
}

impl Catalog {
    pub(crate) fn new(budgets: Budgets) -> Self {
        let (entries, holders, arrivals, memory_account) = Default::default();
        Self { entries, holders, arrivals, stirred: false, clock: 0, memory_account, budgets: budgets.checked() }
    }

    pub(super) fn lease(&mut self, hash: AssetHash, first_owner: u64, url: Option<&str>) -> Lease {
        let entry = self.entries.entry(hash).or_insert_with(|| Entry {
            first_owner,
            url: url.map(Into::into),
            ..Entry::default()
        });
        self.stirred |= !entry.is_owned();
        Lease(entry.leases.clone())
    }

    /// Makes these sources the owners. Those that stay keep their leases, and the new take theirs before the old let go.
    pub(crate) fn follow<'a>(&mut self, sources: impl Iterator<Item = &'a Source> + Clone) {
        let key = |source: &Source| (source.header().id, source.look().id());
        if sources.clone().map(key).eq(self.holders.iter().map(|(key, _)| *key)) {
            return;
        }
        let (mut before, mut leaving) = (std::mem::take(&mut self.holders).into_iter().peekable(), Vec::new());
        for source in sources {
            leaving.extend(std::iter::from_fn(|| before.next_if(|(held, _)| *held < key(source))));
            let holder = before.next_if(|(held, _)| *held == key(source)).unwrap_or_else(|| {
                let (mut hashes, url) = (source.look().textures(), source.look().has_model().then(|| url_of(source)));
                (key(source), [(); 2].map(|()| hashes.next().map(|hash| self.lease(hash, source.header().owner, url))))
            });
            self.holders.push(holder);
        }
        self.stirred |= !leaving.is_empty() || before.peek().is_some();
    }

    /// What is needed, and is neither at hand nor asked for. Nothing is while staging is full.
    pub(crate) fn take_requests(&mut self, limit: usize) -> Vec<AssetHash> {
        let full = self.memory_account.usage(Category::Staging).and(1).exceeds(self.budgets.staging);
        let wanted = self.entries.iter_mut().filter(|(_, entry)| entry.is_wanted() && !full).take(limit);
        let ask = |(&hash, entry): (&AssetHash, &mut Entry)| {
            entry.load = Load::Asked;
            hash
        };
        wanted.map(ask).collect()
    }

    /// Has what was never answered, or was refused, asked for again.
    pub(crate) fn forget_requests(&mut self) {
        for (hash, entry) in &mut self.entries {
            if matches!(entry.load, Load::Asked | Load::Failed)
                && self.arrivals.iter().all(|arrival| arrival.0 != *hash)
            {
                (entry.load, self.stirred) = (Load::Absent, true);
            }
        }
    }

    /// Takes an answer. One for an asset that nothing ever needed is dropped.
    pub(crate) fn supply(&mut self, hash: AssetHash, asset: Result<Asset, String>, notices: &mut Notices) {
        let Some(entry) = self.entries.get_mut(&hash).filter(|entry| entry.asset().is_none()) else { return };
        let suited = asset.and_then(|asset| match (asset.shape.is_some(), entry.url.is_some()) {
            (true, false) => Err("it is a model, and no texture".into()),
            (false, true) => Err("it is a texture, and no model".into()),
            _ => Ok(asset),
        });
        self.stirred = true;
        match suited {
            Ok(_) if self.arrivals.iter().any(|arrival| arrival.0 == hash) => {}
            Ok(asset) => {
                let charge = self.memory_account.charge(Category::Staging, asset.heap_bytes() as u64);
                entry.load = Load::Asked;
                self.arrivals.push_back((hash, asset, charge));
            }
            Err(cause) => {
                entry.load = Load::Failed;
                entry.report(hash, &cause, notices);
            }
        }
    }

    /// Adopts as many arrivals as the frame has room for.
    pub(crate) fn admit(&mut self, allowance: &mut Allowance) {
        let fits = |allowance: &Allowance, bytes| {
            let work = &allowance.work;
            allowance.allows(work.loads, 1, |pace| pace.loads)
                && allowance.allows(work.adopted_bytes, bytes, |pace| pace.adopted_bytes)
        };
        while let Some((hash, asset, staged)) = self.arrivals.pop_front_if(|arrival| fits(allowance, arrival.2.bytes)) {
            allowance.work.loads += 1;
            allowance.work.adopted_bytes += staged.bytes;
            let model = asset.shape.as_ref().map(|shape| (shape.heap_bytes(), shape.model.clip_bytes()));
            let parts = [
                (Category::DecodedTextures, asset.picture_bytes()),
                (Category::CpuMeshes, model.map_or(0, |(all, clips)| all.saturating_sub(clips))),
                (Category::Animations, model.map_or(0, |(_, clips)| clips)),
            ];
            let charges = parts
                .into_iter()
                .filter(|part| part.1 > 0)
                .map(|(kind, bytes)| self.memory_account.charge(kind, bytes as u64));
            let entry = self.entries.entry(hash).or_default();
            (entry.load, entry.used, self.stirred) = (Load::Held(Arc::new(asset), charges.collect()), self.clock, true);
        }
    }

    /// A decoded model, and whether it is on the GPU.
    pub(crate) fn shape(&self, hash: AssetHash) -> Option<(&Arc<Shape>, bool)> {
        let entry = self.entries.get(&hash)?;
        Some((entry.asset()?.shape.as_ref()?, entry.upload == Upload::Resident))
    }

    /// Whether all that is needed is on the GPU, or has been refused.
    pub(crate) fn is_ready(&self) -> bool {
        let settled = |entry: &Entry| match entry.upload {
            Upload::Resident | Upload::Crowded => entry.url.is_none() || entry.asset().is_some(),
            Upload::None | Upload::Queued => false,
        };
        self.entries.values().all(|entry| !entry.is_owned() || matches!(entry.load, Load::Failed) || settled(entry))
    }

    pub(super) fn has_arrivals(&self) -> bool {
        !self.arrivals.is_empty()
    }

    /// Notes what is owned now, for the order of eviction.
    pub(super) fn stamp(&mut self) {
        self.clock += 1;
        self.entries.values_mut().filter(|entry| entry.is_owned()).for_each(|entry| entry.used = self.clock);
    }

    /// Drops decoded assets until each category is within its ceiling: the least recently used unowned one first, and
    /// after those, textures that are on the GPU already.
    pub(super) fn trim(&mut self) {
        let Budgets { decoded_textures, cpu_meshes, animations, .. } = self.budgets;
        let placements =
            self.memory_account.usage(Category::Animations).entries - self.holding(Category::Animations).count() as u64;
        let animations = Usage { entries: animations.entries + placements, ..animations };
        let ceilings = [
            (Category::DecodedTextures, decoded_textures),
            (Category::CpuMeshes, cpu_meshes),
            (Category::Animations, animations),
        ];
        for (category, ceiling) in ceilings {
            let memory_account = self.memory_account.clone();
            if memory_account.usage(category).exceeds(ceiling) {
                let spare =
                    |entry: &&mut Entry| !entry.is_owned() || (entry.url.is_none() && entry.upload == Upload::Resident);
                let mut spares: Vec<_> = self.holding(category).filter(spare).collect();
                spares.sort_by_key(|entry| entry.used);
                let over = spares.into_iter().take_while(|_| memory_account.usage(category).exceeds(ceiling));
                over.for_each(|entry| entry.load = Load::Absent);
            }
        }
        let mut failures = 0;
        self.entries.retain(|_, entry| match entry.load {
            _ if entry.is_owned() || matches!(entry.upload, Upload::Queued | Upload::Resident) => true,
            Load::Absent => false,
            Load::Asked | Load::Held(..) => true,
            Load::Failed => {
                failures += 1;
                failures <= FAILURES_MAX
            }
        });
    }

    fn holding(&mut self, category: Category) -> impl Iterator<Item = &mut Entry> {
        let charged = move |charges: &[Charge]| charges.iter().any(|charge| charge.category == category);
        self.entries.values_mut().filter(move |entry| matches!(&entry.load, Load::Held(_, charges) if charged(charges)))
    }

    /// Forgets all that is not on the GPU, and every owner.
    pub(super) fn release_all(&mut self) {
        self.holders.clear();
        self.arrivals.clear();
        self.entries.retain(|_, entry| entry.upload == Upload::Resident);
        self.entries.values_mut().for_each(|entry| entry.load = Load::Absent);
    }
}
