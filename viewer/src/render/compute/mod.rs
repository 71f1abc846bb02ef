//! The GPU path: one upload of what is new, and compute passes that evaluate, sort and expand every particle.
//!
//! # How it works
//! Looks, particles and groups stay in the [`Arena`], and a frame uploads only those that blocks wrote. It also uploads
//! a [`Job`] for each draw, in drawing order. The CPU thus works for each source and each change, and for no particle.
//! The plays of a variant share one copy of it, and upload nothing but their jobs.
//!
//! ```text
//!                               ┌─ expand_quads ─────────────────────────────▶ quads
//! apply_patches ─▶ sort_tiles ──┼─ evaluate_heads ─▶ heads ─▶ expand_rows ───▶ quads, vertices
//!                               └─ expand_meshes ────────────────────────────▶ instances
//! ```
//!
//! `quads` is one list of instances for every shape but meshes, so neighbouring draws merge whatever their shapes. A
//! plain quad's record is its centre, sides, colour and cell, in 56 bytes. A quad of an outline has four free corners,
//! each with a colour, and they would nearly double that. So its record only names four of `vertices`, which the vertex
//! stage fetches, and a million sparks pay nothing for the ring beside them.
//!
//! Each shape has a pass of its own, because one pass would give every thread the registers that the largest needs.
//! Outlines take two: a strip's point needs its neighbours, and a ring is too much work for one thread.
//!
//! The shaders follow the lane path in `scene::particles` function for function, so a change to one needs the other.

mod arena;
mod buffers;
mod counts;
mod formula_words;
mod job;
mod look_words;
mod particle_words;
mod passes;
mod patches;
mod row_shape;
mod strand_words;

use std::ops::Range;

use emberline_codec::{CameraAxes, Moment, Replica, Source};

use self::arena::Arena;
use self::buffers::{Buffers, FrameUniforms};
pub(super) use self::buffers::{ComputeOutput, QUAD_BYTES};
use self::counts::{Counts, SHAPE_COUNT};
use self::job::Job;
use self::passes::Passes;
use super::gpu::Gpu;
use super::gpu::buffer::UploadCounter;
use super::models::instance::ParticleInstance;
use crate::scene::particles::SourceView;
use crate::scene::producers::GpuQuads;

/// The most jobs in one frame. With their parts they are 16 MiB, an eighth of the smallest binding that WebGPU
/// allows.
const JOBS_MAX: usize = 1 << 16;

/// A job that has been added, and that the lane has yet to sort.
#[derive(Clone, Copy, Debug)]
struct PendingJob {
    job: Job,
    /// The room that it takes in the buffers.
    counts: Counts,
}

/// What the lane's plan says of one job.
#[derive(Clone, Copy, Debug)]
pub(super) struct PlannedJob {
    /// The handle that the job was given when it was added.
    pub(super) handle: u32,
    /// Its texture's layer, with the lane's bits above that.
    pub(super) layer: u32,
}

/// The buffers and passes of the GPU path on one device.
#[derive(Debug)]
pub(super) struct ParticleCompute {
    arena: Arena,
    frame: FrameUniforms,
    /// This frame's jobs, by their handles.
    jobs: Vec<PendingJob>,
    /// The parts of models that the jobs name.
    parts: Vec<ParticleInstance>,
    /// The room that all the jobs take.
    taken: Counts,
    /// The most that the device has room for.
    counts_max: Counts,
    /// The words of this frame's upload: the jobs in drawing order, the parts, and the patches.
    upload: Vec<u32>,
    /// The words of the jobs and parts that the GPU has.
    uploaded: Vec<u32>,
    buffers: Buffers,
    passes: Passes,
}

impl ParticleCompute {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let buffers = Buffers::new(gpu);
        // A frame may upload the whole arena in one binding, with its jobs, and with two words for each patch of five.
        let arena_bytes_max = buffers::binding_bytes_max(gpu) / 8 * 5;
        Self {
            arena: Arena::new((arena_bytes_max / buffers::WORD_BYTES) as u32),
            frame: FrameUniforms::default(),
            jobs: Vec::new(),
            parts: Vec::new(),
            taken: Counts::default(),
            counts_max: buffers::counts_max(gpu),
            upload: Vec::new(),
            uploaded: Vec::new(),
            passes: Passes::new(gpu, &buffers.compute_layout),
            buffers,
        }
    }

    /// The layout of the group that gives the vertex stage the vertices of outlines.
    pub(super) fn outline_vertex_layout(&self) -> &wgpu::BindGroupLayout {
        &self.buffers.vertex_layout
    }

    /// What the last [`Self::encode`] made.
    pub(super) fn output(&self) -> Option<ComputeOutput<'_>> {
        self.buffers.output()
    }

    pub(super) fn begin_frame(&mut self, replica: &mut Replica, moment: Moment, camera: &CameraAxes) {
        self.arena.sweep(replica);
        self.jobs.clear();
        self.parts.clear();
        self.taken = Counts::default();
        self.frame = FrameUniforms {
            right: camera.right,
            up: camera.up,
            forward: camera.forward,
            level_right: camera.level_right,
            ticks: moment.ticks,
            tick_rate: moment.rate.per_second() as f32,
            tick: replica.tick().unwrap_or_default().0 as u32,
            ..FrameUniforms::default()
        };
    }

    /// Adds the job of a source that is drawn as quads. `None` if there is no room for it.
    pub(super) fn add_quads(&mut self, source: &Source, source_view: &SourceView) -> Option<GpuQuads> {
        let pending = self.admit(source, source_view, 1)?;
        let handle = self.jobs.len() as u32;
        self.jobs.push(pending);
        Some(GpuQuads { handle, count: pending.counts.quads })
    }

    /// Adds a job for each part of a source's model, and returns their handles. `None` if there is no room for them.
    pub(super) fn add_meshes(
        &mut self,
        source: &Source,
        source_view: &SourceView,
        parts: impl ExactSizeIterator<Item = ParticleInstance>,
    ) -> Option<Range<u32>> {
        let mut pending = self.admit(source, source_view, parts.len())?;
        let first_handle = self.jobs.len() as u32;
        for part in parts {
            pending.job.part = self.parts.len() as u32;
            self.parts.push(part);
            self.jobs.push(pending);
        }
        Some(first_handle..self.jobs.len() as u32)
    }

    /// Takes room for some draws of a source, and returns the job of one.
    fn admit(&mut self, source: &Source, source_view: &SourceView, draw_count: usize) -> Option<PendingJob> {
        let counts = Counts::of(source);
        let taken = self.taken + counts.times(draw_count as u32);
        if self.jobs.len() + draw_count > JOBS_MAX || !taken.fit_within(self.counts_max) {
            return None;
        }
        let allocation = self.arena.place_source(source)?;
        self.taken = taken;
        Some(PendingJob { job: Job::new(source, source_view, &allocation, self.frame.tick), counts })
    }

    /// Takes the changes of the sources that have been added.
    pub(super) fn gather_changes(&mut self, replica: &mut Replica) {
        self.arena.gather_changes(replica);
    }

    /// Uploads what is new, and encodes the passes for jobs that come in drawing order. Returns how many quads they make.
    pub(super) fn encode(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        planned_jobs: impl Iterator<Item = PlannedJob>,
        uploads: &mut UploadCounter,
    ) -> u32 {
        let mut frame = self.frame;
        let mut total = Counts::default();
        let mut has_shape = [false; SHAPE_COUNT];
        self.upload.clear();
        for PlannedJob { handle, layer } in planned_jobs {
            let Some(&PendingJob { mut job, counts }) = self.jobs.get(handle as usize) else { continue };
            job.layer = layer;
            // Each job's output follows that of the one before, so the draws of a merged run are one range.
            job.first = total;
            self.upload.extend_from_slice(bytemuck::cast_slice(&[job]));
            has_shape[job.shape as usize] = true;
            frame.jobs += 1;
            total = total + counts;
        }
        self.upload.extend_from_slice(bytemuck::cast_slice(&self.parts));
        frame.tiles = total.tiles;
        frame.rows = total.rows;
        frame.patches = self.arena.patch_count() as u32;
        frame.patch_list = self.upload.len() as u32;

        self.write_upload(gpu, uploads);
        self.buffers.grow_arena(gpu, encoder, self.arena.word_count());
        self.buffers.reserve(gpu, total);
        self.buffers.frame.set(gpu, frame);
        self.passes.encode(encoder, self.buffers.bind(gpu), &frame, |shape| has_shape[shape as usize]);
        total.quads
    }

    /// Uploads the jobs, the parts and the patches in one write, unless nothing changed.
    fn write_upload(&mut self, gpu: &Gpu, uploads: &mut UploadCounter) {
        if self.arena.patch_count() == 0 && self.upload == self.uploaded {
            return;
        }
        // Patches apply only once, so they are no part of what the next frame is compared with.
        self.uploaded.clone_from(&self.upload);
        self.arena.take_patches(&mut self.upload);
        self.buffers.write_upload(gpu, &self.upload, uploads);
    }
}
