//! Uploads owned assets a slice at a time, evicts unowned ones, and retires their memory when the GPU has done with it.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use emberline_lane::TextureSlot;
use emberline_proto::AssetHash;

use super::catalog::{Lease, Upload};
use super::meshes::{MeshHome, Meshes};
use super::textures::Textures;
use super::{Allowance, Catalog, Category, Charge, Usage};
use crate::notice::Notices;
use crate::{Asset, Gpu};

/// The most that is written before the clock is read again.
const SLICE_BYTES: u64 = 1 << 20;

/// Puts an item in the first vacant place of a list, and returns that place.
pub(super) fn occupy<T>(places: &mut Vec<Option<T>>, item: T) -> usize {
    let at = places.iter().position(Option::is_none).unwrap_or(places.len());
    places.resize_with(places.len().max(at + 1), || None);
    places[at] = Some(item);
    at
}

/// One asset's memory on the GPU.
#[derive(Debug, Default)]
struct Home {
    textures: Vec<(AssetHash, TextureSlot)>,
    mesh: Option<MeshHome>,
}

#[derive(Debug)]
struct Job {
    hash: AssetHash,
    asset: Arc<Asset>,
    home: Home,
    /// Mipmap levels, and then parts' vertices and indices, that are done; and the bytes that are of the next.
    done: (usize, u64),
    _charge: Charge,
}

#[derive(Debug)]
pub(crate) struct Store {
    textures: Textures,
    meshes: Meshes,
    homes: HashMap<AssetHash, Home>,
    /// Of each resident texture, and each image of a resident model.
    slots: HashMap<AssetHash, TextureSlot>,
    jobs: VecDeque<Job>,
    /// Each with the frames that had been submitted when it was withdrawn; the charge is of an array that has grown.
    retiring: VecDeque<(u64, Home, Option<Charge>)>,
    submitted: u64,
    finished: Arc<AtomicU64>,
    pins: HashMap<AssetHash, Lease>,
}

impl Store {
    /// Whatever the catalog had on another device is uploaded again.
    pub(crate) fn new(gpu: &Gpu, catalog: &mut Catalog) -> Self {
        catalog.entries.values_mut().for_each(|entry| entry.upload = Upload::None);
        catalog.stirred = true;
        let (meshes, homes, slots, jobs, retiring, finished, pins) = Default::default();
        Self { textures: Textures::new(gpu), meshes, homes, slots, jobs, retiring, submitted: 0, finished, pins }
    }

    pub(crate) fn layout(&self) -> &wgpu::BindGroupLayout {
        &self.textures.layout
    }

    pub(crate) fn slot(&self, hash: AssetHash) -> Option<TextureSlot> {
        self.slots.get(&hash).copied()
    }

    pub(crate) fn group(&self, array: u32) -> Option<&wgpu::BindGroup> {
        self.textures.group(array)
    }

    /// The buffers of a resident model's vertices and indices, and where in them it starts.
    pub(crate) fn buffers(&self, model: AssetHash) -> Option<[(&wgpu::Buffer, u64); 2]> {
        let home = self.homes.get(&model)?.mesh.as_ref()?;
        Some([self.meshes.buffer(home, 0)?, self.meshes.buffer(home, 1)?])
    }

    /// Owns a texture for a producer that has no source.
    pub(crate) fn pin(&mut self, hash: AssetHash, catalog: &mut Catalog) {
        self.pins.insert(hash, catalog.lease(hash, 0, None));
    }

    /// Whether later frames have loading or retiring to do.
    pub(crate) fn is_busy(&self, catalog: &Catalog) -> bool {
        catalog.stirred || catalog.has_arrivals() || !self.jobs.is_empty() || !self.retiring.is_empty()
    }

    /// Says that a frame has been submitted.
    pub(crate) fn end_frame(&mut self, gpu: &Gpu) {
        self.submitted += 1;
        let (finished, frame) = (self.finished.clone(), self.submitted);
        gpu.queue.on_submitted_work_done(move || _ = finished.fetch_max(frame, Relaxed));
    }

    /// Does one frame's share of loading.
    pub(crate) fn publish(
        &mut self,
        gpu: &Gpu,
        catalog: &mut Catalog,
        allowance: &mut Allowance,
        notices: &mut Notices,
    ) {
        catalog.stirred |= self.retire(allowance);
        catalog.admit(allowance);
        if std::mem::take(&mut catalog.stirred) {
            catalog.stamp();
            self.trim(catalog);
            self.queue(gpu, catalog, notices);
            catalog.trim();
        }
        let mut background_bytes = 0;
        for destination in [true, false] {
            for mut job in std::mem::take(&mut self.jobs) {
                let entry = catalog.entries.entry(job.hash).or_default();
                let spent = (!destination).then_some(&mut background_bytes);
                if entry.is_owned() == destination && self.advance(gpu, &mut job, allowance, spent) {
                    self.slots.extend(job.home.textures.iter().copied());
                    self.homes.insert(job.hash, job.home);
                    (entry.upload, catalog.stirred) = (Upload::Resident, true);
                } else {
                    self.jobs.push_back(job);
                }
            }
        }
    }

    /// Returns whether anything was freed.
    fn retire(&mut self, allowance: &mut Allowance) -> bool {
        let (finished, before) = (self.finished.load(Relaxed), self.retiring.len());
        let due = |frame: u64, allowance: &Allowance| {
            frame <= finished && allowance.allows(allowance.work.retirements, 1, |pace| pace.retirements)
        };
        while let Some((_, home, _charge)) = self.retiring.pop_front_if(|retired| due(retired.0, allowance)) {
            allowance.work.retirements += 1;
            self.free(home);
        }
        self.retiring.len() < before
    }

    fn free(&mut self, home: Home) {
        home.textures.into_iter().for_each(|(_, slot)| self.textures.free(slot));
        home.mesh.into_iter().for_each(|mesh| self.meshes.free(mesh));
    }

    fn evict(&mut self, hash: AssetHash, catalog: &mut Catalog) {
        let Some(home) = self.homes.remove(&hash) else { return };
        home.textures.iter().for_each(|(key, _)| _ = self.slots.remove(key));
        self.retiring.push_back((self.submitted, home, None));
        catalog.entries.entry(hash).or_default().upload = Upload::None;
    }

    /// The resident assets that nothing owns, the most recently used first.
    fn unowned(catalog: &Catalog) -> Vec<AssetHash> {
        let spare = catalog.entries.iter().filter(|(_, entry)| entry.upload == Upload::Resident && !entry.is_owned());
        let mut spare: Vec<_> = spare.map(|(&hash, entry)| (std::cmp::Reverse(entry.used), hash)).collect();
        spare.sort_unstable();
        spare.into_iter().map(|(_, hash)| hash).collect()
    }

    /// Keeps the most recently used of the unowned, as far as each ceiling allows.
    fn trim(&mut self, catalog: &mut Catalog) {
        let budgets = catalog.budgets;
        let layers = Usage { bytes: budgets.unowned_array_bytes, entries: u64::MAX };
        let (ceilings, mut kept) = ([layers, budgets.single_textures, budgets.gpu_meshes], [Usage::default(); 3]);
        for hash in Self::unowned(catalog) {
            let Some(home) = self.homes.get(&hash) else { continue };
            let textures = home.textures.iter().map(|&(_, slot)| self.textures.layer(slot));
            let parts =
                textures.map(|(single, bytes)| (usize::from(single), bytes)).chain(home.mesh.iter().map(|_| (2, 0)));
            let mut over = false;
            for (kind, bytes) in parts {
                kept[kind] = kept[kind].and(bytes);
                over |= kept[kind].exceeds(ceilings[kind]);
            }
            if over {
                self.evict(hash, catalog);
            }
        }
    }

    /// Starts the upload of each owned asset that is decoded, while staging has room.
    fn queue(&mut self, gpu: &Gpu, catalog: &mut Catalog, notices: &mut Notices) {
        let waiting = catalog
            .entries
            .iter()
            .filter(|(_, entry)| entry.is_owned() && matches!(entry.upload, Upload::None | Upload::Crowded));
        for (hash, asset) in
            waiting.filter_map(|(&hash, entry)| Some((hash, entry.asset()?.clone()))).collect::<Vec<_>>()
        {
            let bytes = asset.heap_bytes() as u64;
            if !self.jobs.is_empty()
                && catalog.memory_account.usage(Category::Staging).and(bytes).exceeds(catalog.budgets.staging)
            {
                break;
            }
            let upload = match self.allocate(gpu, catalog, &asset) {
                Ok(home) => {
                    let _charge = catalog.memory_account.charge(Category::Staging, bytes);
                    self.jobs.push_back(Job { hash, asset, home, done: (0, 0), _charge });
                    Upload::Queued
                }
                Err(cause) => {
                    let oldest = Self::unowned(catalog).pop().filter(|_| self.retiring.is_empty());
                    oldest.into_iter().for_each(|oldest| self.evict(oldest, catalog));
                    if !self.retiring.is_empty() {
                        continue;
                    }
                    catalog.entries[&hash].report(hash, &cause, notices);
                    Upload::Crowded
                }
            };
            catalog.entries.entry(hash).or_default().upload = upload;
        }
    }

    fn allocate(&mut self, gpu: &Gpu, catalog: &Catalog, asset: &Asset) -> Result<Home, String> {
        let (mut home, Catalog { memory_account, budgets, .. }) = (Home::default(), catalog);
        if let Some(shape) = &asset.shape {
            let ceiling = budgets.gpu_meshes.bytes;
            let mesh = self.meshes.allocate(gpu, memory_account, ceiling, shape.buffer_bytes);
            home.mesh = Some(mesh.ok_or_else(|| format!("it does not fit in the limit of {ceiling} bytes of meshes"))?);
        }
        for (key, picture) in &asset.pictures {
            match self.textures.allocate(gpu, memory_account, budgets.array_bytes, picture) {
                Ok((slot, outgrown)) => {
                    home.textures.push((*key, slot));
                    self.retiring.extend(outgrown.map(|charge| (self.submitted, Home::default(), Some(charge))));
                }
                Err(cause) => {
                    self.free(home);
                    return Err(cause);
                }
            }
        }
        Ok(home)
    }

    /// Goes on from where a job stopped. Returns whether it is done. `background` counts the bytes of unowned jobs.
    fn advance(&self, gpu: &Gpu, job: &mut Job, allowance: &mut Allowance, mut background: Option<&mut u64>) -> bool {
        let Job { asset, home, done: (step, offset), .. } = job;
        let pictures = asset.pictures.iter().zip(&home.textures);
        let levels = pictures.flat_map(|((_, picture), &(_, slot))| {
            let levels = super::textures::levels(gpu, picture).into_iter().zip(0..);
            levels.map(move |((row_bytes, bytes), level)| (Place::Level(slot, level, row_bytes), bytes))
        });
        let parts = asset.shape.iter().flat_map(|shape| shape.slices()).filter_map(|(half, start, bytes)| {
            let (buffer, base) = self.meshes.buffer(home.mesh.as_ref()?, half)?;
            Some((Place::Buffer(buffer, base + start), bytes))
        });
        for (place, bytes) in levels.chain(parts).skip(*step) {
            let unit = if let Place::Level(_, _, row_bytes) = place { row_bytes.into() } else { 4 };
            while *offset < bytes.len() as u64 {
                let room = allowance.upload_room(background.as_deref().copied()).min(SLICE_BYTES) / unit * unit;
                let room = if allowance.work.upload_bytes == 0 { room.max(unit) } else { room };
                let slice = &bytes[*offset as usize..(*offset + room).min(bytes.len() as u64) as usize];
                match place {
                    _ if slice.is_empty() => return false,
                    Place::Level(slot, level, row_bytes) => {
                        self.textures.write(gpu, slot, level, [row_bytes, (*offset / unit) as u32], slice)
                    }
                    Place::Buffer(buffer, start) => gpu.queue.write_buffer(buffer, start + *offset, slice),
                }
                for count in
                    [&mut *offset, &mut allowance.work.upload_bytes].into_iter().chain(background.as_deref_mut())
                {
                    *count += slice.len() as u64;
                }
            }
            (*step, *offset) = (*step + 1, 0);
        }
        true
    }

    /// Lets go of every owner and evicts everything. The GPU must have finished.
    pub(crate) fn release_all(&mut self, catalog: &mut Catalog) {
        self.pins.clear();
        catalog.release_all();
        std::mem::take(&mut self.jobs).into_iter().for_each(|job| self.free(job.home));
        Self::unowned(catalog).into_iter().for_each(|hash| self.evict(hash, catalog));
        self.finished.fetch_max(self.submitted, Relaxed);
        self.retire(&mut Allowance::default());
        catalog.trim();
    }
}

/// Where some bytes go: a texture's mipmap level of this width, or a buffer from this offset.
#[derive(Clone, Copy)]
enum Place<'a> {
    Level(TextureSlot, u32, u32),
    Buffer(&'a wgpu::Buffer, u64),
}
