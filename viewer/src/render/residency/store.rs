//! Uploads owned assets a slice at a time, evicts unowned ones, and retires their memory when the GPU has done with it.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use emberline_lane::TextureSlot;
use emberline_proto::AssetHash;

use super::catalog::Catalog;
use super::entry::{Lease, UploadState};
use super::memory_account::{Category, Charge, Usage};
use super::mesh_pages::{BufferOffset, MeshPages};
use super::texture_arrays::{NewSlot, TextureArrays};
use super::upload_job::{Allocation, NamedSlot, UploadJob};
use super::work::{Priority, WorkMeter};
use crate::assets::Asset;
use crate::assets::shared_model::MeshBuffers;
use crate::notice::Notices;
use crate::render::gpu::Gpu;

/// Memory that has been withdrawn, and that frames in flight may still use.
#[derive(Debug)]
struct Retiring {
    /// The number of frames that had been submitted when it was withdrawn.
    after_frames: u64,
    /// The room of an evicted asset.
    allocation: Allocation,
    /// The charge of a texture array that has been outgrown.
    _outgrown: Option<Charge>,
}

/// Adds up the unowned assets of one kind against their ceiling.
struct Tally {
    usage: Usage,
    ceiling: Usage,
}

impl Tally {
    fn new(ceiling: Usage) -> Self {
        Self { usage: Usage::default(), ceiling }
    }

    /// Adds an entry, and returns whether that is past the ceiling.
    fn add(&mut self, bytes: u64) -> bool {
        self.usage = self.usage.with_entry(bytes);
        self.usage.exceeds(self.ceiling)
    }
}

/// The assets on one graphics device.
#[derive(Debug)]
pub(crate) struct Store {
    textures: TextureArrays,
    meshes: MeshPages,
    /// The memory of each asset that is wholly uploaded.
    residents: HashMap<AssetHash, Allocation>,
    /// The slot of each resident texture, and of each image of a resident model.
    slots: HashMap<AssetHash, TextureSlot>,
    jobs: VecDeque<UploadJob>,
    retiring: VecDeque<Retiring>,
    frames_submitted: u64,
    /// The number of frames that the GPU has finished, which its callbacks raise.
    frames_finished: Arc<AtomicU64>,
    /// The leases on textures that belong to no source.
    pins: HashMap<AssetHash, Lease>,
}

impl Store {
    /// An empty store. Whatever the catalog had on another device is uploaded again.
    pub(crate) fn new(gpu: &Gpu, catalog: &mut Catalog) -> Self {
        for entry in catalog.entries.values_mut() {
            entry.upload = UploadState::Absent;
        }
        catalog.is_dirty = true;
        Self {
            textures: TextureArrays::new(gpu),
            meshes: MeshPages::default(),
            residents: HashMap::new(),
            slots: HashMap::new(),
            jobs: VecDeque::new(),
            retiring: VecDeque::new(),
            frames_submitted: 0,
            frames_finished: Arc::default(),
            pins: HashMap::new(),
        }
    }

    /// The layout of the groups that bind texture arrays.
    pub(crate) fn texture_layout(&self) -> &wgpu::BindGroupLayout {
        &self.textures.layout
    }

    /// The group that binds one texture array.
    pub(crate) fn texture_group(&self, array: u32) -> Option<&wgpu::BindGroup> {
        self.textures.group(array)
    }

    /// The view of one texture array, for a group that binds several.
    pub(crate) fn texture_view(&self, array: u32) -> Option<&wgpu::TextureView> {
        self.textures.view(array)
    }

    /// The array and the layer of a resident texture.
    pub(crate) fn slot(&self, texture: AssetHash) -> Option<TextureSlot> {
        self.slots.get(&texture).copied()
    }

    /// Where a resident model's vertices and its indices start.
    pub(crate) fn mesh_buffers(&self, model: AssetHash) -> Option<MeshBuffers<BufferOffset<'_>>> {
        self.meshes.buffers(self.residents.get(&model)?.mesh.as_ref()?)
    }

    /// Whether a texture or a model can be drawn.
    pub(crate) fn has(&self, hash: AssetHash) -> bool {
        self.slot(hash).is_some() || self.mesh_buffers(hash).is_some()
    }

    /// Owns a texture for a producer that has no source.
    pub(crate) fn pin(&mut self, texture: AssetHash, catalog: &mut Catalog) {
        self.pins.insert(texture, catalog.lease(texture, 0, None));
    }

    /// Whether later frames have loading or retiring to do.
    pub(crate) fn is_busy(&self, catalog: &Catalog) -> bool {
        catalog.is_dirty || catalog.has_arrivals() || !self.jobs.is_empty() || !self.retiring.is_empty()
    }

    /// Says that a frame has been submitted.
    pub(crate) fn end_frame(&mut self, gpu: &Gpu) {
        self.frames_submitted += 1;
        let frames_submitted = self.frames_submitted;
        let frames_finished = self.frames_finished.clone();
        gpu.queue.on_submitted_work_done(move || {
            frames_finished.fetch_max(frames_submitted, Relaxed);
        });
    }

    /// Does one frame's share of loading.
    pub(crate) fn update(&mut self, gpu: &Gpu, catalog: &mut Catalog, meter: &mut WorkMeter, notices: &mut Notices) {
        // Memory that is freed may make room for an asset that had none.
        catalog.is_dirty |= self.retire(meter);
        catalog.admit(meter);
        // These visit every entry, so a frame in which nothing changed skips them.
        if std::mem::take(&mut catalog.is_dirty) {
            catalog.note_owned();
            self.trim(catalog);
            self.queue_uploads(gpu, catalog, notices);
            catalog.trim();
        }
        meter.begin_uploads();
        // What the view needs goes first, and the rest get what is left.
        self.advance_jobs(gpu, catalog, meter, Priority::Needed);
        self.advance_jobs(gpu, catalog, meter, Priority::Background);
    }

    /// Goes on with the jobs of one priority. An asset whose job ends becomes resident.
    fn advance_jobs(&mut self, gpu: &Gpu, catalog: &mut Catalog, meter: &mut WorkMeter, priority: Priority) {
        for mut job in std::mem::take(&mut self.jobs) {
            let entry = catalog.entries.entry(job.hash).or_default();
            let job_priority = if entry.is_owned() { Priority::Needed } else { Priority::Background };
            let is_done = job_priority == priority && job.advance(gpu, &self.textures, &self.meshes, meter, priority);
            if !is_done {
                self.jobs.push_back(job);
                continue;
            }
            // Only now can draws find the asset, so none sees half of it.
            for texture in &job.allocation.textures {
                self.slots.insert(texture.name, texture.slot);
            }
            self.residents.insert(job.hash, job.allocation);
            entry.upload = UploadState::Resident;
            catalog.is_dirty = true;
        }
    }

    /// Frees what no frame in flight can use, as far as the meter allows. Returns whether anything was freed.
    fn retire(&mut self, meter: &mut WorkMeter) -> bool {
        let frames_finished = self.frames_finished.load(Relaxed);
        let mut has_freed = false;
        while let Some(retired) =
            self.retiring.pop_front_if(|oldest| oldest.after_frames <= frames_finished && meter.allows_retirement())
        {
            meter.work.retirements += 1;
            self.free(retired.allocation);
            has_freed = true;
        }
        has_freed
    }

    fn free(&mut self, allocation: Allocation) {
        for texture in allocation.textures {
            self.textures.free(texture.slot);
        }
        if let Some(mesh) = allocation.mesh {
            self.meshes.free(mesh);
        }
    }

    fn evict(&mut self, hash: AssetHash, catalog: &mut Catalog) {
        let Some(allocation) = self.residents.remove(&hash) else { return };
        for texture in &allocation.textures {
            self.slots.remove(&texture.name);
        }
        self.retiring.push_back(Retiring { after_frames: self.frames_submitted, allocation, _outgrown: None });
        catalog.set_upload_state(hash, UploadState::Absent);
    }

    /// Keeps the most recently used of the unowned assets, as far as each ceiling allows, and evicts the rest.
    fn trim(&mut self, catalog: &mut Catalog) {
        let mut shared_layers = Tally::new(Usage { bytes: catalog.budgets.unowned_array_bytes, entries: u64::MAX });
        let mut single_textures = Tally::new(catalog.budgets.single_textures);
        let mut meshes = Tally::new(catalog.budgets.gpu_meshes);
        for hash in catalog.unowned_residents() {
            let Some(allocation) = self.residents.get(&hash) else { continue };
            let mut is_over = false;
            for texture in &allocation.textures {
                let usage = self.textures.usage(texture.slot);
                let tally = if usage.is_shared { &mut shared_layers } else { &mut single_textures };
                is_over |= tally.add(usage.bytes);
            }
            // Only their number counts here: the ceiling on meshes' bytes is kept when a page is made.
            if allocation.mesh.is_some() {
                is_over |= meshes.add(0);
            }
            if is_over {
                self.evict(hash, catalog);
            }
        }
    }

    /// Starts the upload of each owned asset that is decoded, while staging has room.
    fn queue_uploads(&mut self, gpu: &Gpu, catalog: &mut Catalog, notices: &mut Notices) {
        // They are listed first, since starting an upload changes the catalog.
        let mut waiting = Vec::new();
        for (&hash, entry) in &catalog.entries {
            if entry.is_owned()
                && matches!(entry.upload, UploadState::Absent | UploadState::NoRoom)
                && let Some(asset) = entry.asset()
            {
                waiting.push((hash, asset.clone()));
            }
        }
        for (hash, asset) in waiting {
            let bytes = asset.heap_bytes() as u64;
            // One job is always allowed, or an asset that is larger than staging would never load.
            if !self.jobs.is_empty() && catalog.would_overfill_staging(bytes) {
                break;
            }
            match self.allocate(gpu, catalog, &asset) {
                Ok(allocation) => {
                    let staging_charge = catalog.memory_account.charge(Category::Staging, bytes);
                    self.jobs.push_back(UploadJob::new(hash, asset, allocation, staging_charge));
                    catalog.set_upload_state(hash, UploadState::Queued);
                }
                Err(cause) => self.make_room_or_refuse(hash, &cause, catalog, notices),
            }
        }
    }

    /// Deals with an asset that found no room. While any memory is retiring, it is simply tried again after that.
    fn make_room_or_refuse(&mut self, hash: AssetHash, cause: &str, catalog: &mut Catalog, notices: &mut Notices) {
        if self.retiring.is_empty()
            && let Some(oldest) = catalog.unowned_residents().pop()
        {
            self.evict(oldest, catalog);
        }
        if self.retiring.is_empty() {
            catalog.entries[&hash].report_unusable(hash, cause, notices);
            catalog.set_upload_state(hash, UploadState::NoRoom);
        }
    }

    /// Takes room for all of an asset, or for none of it.
    fn allocate(&mut self, gpu: &Gpu, catalog: &Catalog, asset: &Asset) -> Result<Allocation, String> {
        let Catalog { memory_account, budgets, .. } = catalog;
        let mut allocation = Allocation::default();
        if let Some(model) = &asset.model {
            let bytes_max = budgets.gpu_meshes.bytes;
            allocation.mesh = self.meshes.allocate(gpu, memory_account, bytes_max, model.buffer_bytes);
            if allocation.mesh.is_none() {
                return Err(format!("it does not fit in the limit of {bytes_max} bytes of meshes"));
            }
        }
        for named in &asset.pictures {
            match self.textures.allocate(gpu, memory_account, budgets.array_bytes, &named.picture) {
                Ok(NewSlot { slot, outgrown }) => {
                    allocation.textures.push(NamedSlot { name: named.name, slot });
                    if outgrown.is_some() {
                        self.retiring.push_back(Retiring {
                            after_frames: self.frames_submitted,
                            allocation: Allocation::default(),
                            _outgrown: outgrown,
                        });
                    }
                }
                Err(cause) => {
                    self.free(allocation);
                    return Err(cause);
                }
            }
        }
        Ok(allocation)
    }

    /// Drops every lease and evicts everything. The GPU must have finished.
    pub(crate) fn release_all(&mut self, catalog: &mut Catalog) {
        self.pins.clear();
        catalog.release_all();
        for job in std::mem::take(&mut self.jobs) {
            self.free(job.allocation);
        }
        for hash in catalog.unowned_residents() {
            self.evict(hash, catalog);
        }
        // The last frames' callbacks may not have run yet.
        self.frames_finished.fetch_max(self.frames_submitted, Relaxed);
        self.retire(&mut WorkMeter::default());
        catalog.trim();
    }
}
