//! The GPU path: one upload of what is new, and compute passes that evaluate, sort and expand every particle.
//!
//! # How it works
//! Looks, particles and groups stay in the [`Arena`], and a frame uploads only those that blocks wrote. It also uploads
//! a [`Job`] for each draw, in drawing order. The CPU thus works for each source and each change, and for no particle.
//!
//! ```text
//!                               ┌─ expand_quads ─────────────────────────────▶ quads
//! apply_patches ─▶ sort_tiles ──┼─ evaluate_heads ─▶ heads ─▶ expand_rows ───▶ quads, vertices
//!                               └─ expand_meshes ────────────────────────────▶ copies
//! ```
//!
//! `quads` is one list of instances for every shape but meshes, so neighbouring draws merge whatever their shapes. A
//! plain quad's record is its centre, sides, colour and cell, in 56 bytes. A quad of an outline has four free corners,
//! each with a colour, and they would nearly double that. So its record only names four of `vertices`, which the vertex
//! stage fetches, and a million sparks pay nothing for the ring beside them.
//!
//! Each shape has a pass of its own, because one pass would give every thread the registers that the largest needs.
//! Outlines take two: a strip's point needs its neighbours, and a ring is too much work for one thread.

mod arena;
mod buffers;
mod formula_words;
mod job;
mod look_words;
mod particle_words;
mod passes;
mod patches;
mod row_shape;

use std::ops::Range;

use emberline_codec::{Moment, Replica, Source};

use self::arena::Arena;
use self::buffers::{Buffers, FrameUniforms};
pub(crate) use self::buffers::{Expansions, QUAD_BYTES, STORAGE_BUFFERS};
use self::job::{Counts, Job};
use self::passes::Passes;
use super::{KeptQuads, Seen};
use crate::Gpu;
use crate::models::parts::ParticleCopy;
use crate::render::buffer::Meter;
use crate::viewpoint::Axes;

/// The threads of a workgroup, which sort that many slots of one source.
const TILE: u32 = 256;

/// The jobs of one frame. With their parts they are 15 MiB, under an eighth of the smallest binding that WebGPU allows.
const JOBS_MAX: usize = 1 << 16;

#[derive(Debug)]
pub(crate) struct Compute {
    arena: Arena,
    frame: FrameUniforms,
    /// By handle, each of this frame's jobs and what it takes.
    jobs: Vec<(Job, Counts)>,
    /// The parts of models that they name.
    parts: Vec<ParticleCopy>,
    /// What all of them take, and the most that the device has room for.
    taken: Counts,
    counts_max: Counts,
    /// The jobs in drawing order, the parts, and the patches.
    upload: Vec<u32>,
    /// The jobs and parts that the GPU has.
    uploaded: Vec<u32>,
    buffers: Buffers,
    passes: Passes,
}

impl Compute {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let buffers = Buffers::new(gpu);
        // A frame may upload the whole arena in one binding, with its jobs, and with two words for each patch of five.
        let arena_bytes_max = buffers::binding_bytes_max(gpu) / 8 * 5;
        Self {
            arena: Arena::new((arena_bytes_max / 4) as u32),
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

    /// Of the group that gives the vertex stage the vertices of outlines.
    pub(crate) fn vertex_layout(&self) -> &wgpu::BindGroupLayout {
        &self.buffers.vertex_layout
    }

    /// What the last [`Compute::run`] made.
    pub(crate) fn expansions(&self) -> Option<Expansions<'_>> {
        self.buffers.expansions()
    }

    pub(crate) fn begin(&mut self, replica: &mut Replica, moment: Moment, axes: &Axes) {
        self.arena.sweep(replica);
        self.jobs.clear();
        self.parts.clear();
        self.taken = Counts::default();
        self.frame = FrameUniforms {
            right: axes.right,
            up: axes.up,
            forward: axes.forward,
            level_right: axes.level_right,
            ticks: moment.ticks,
            tick_rate: moment.rate.per_second() as f32,
            tick: replica.tick().unwrap_or_default().0 as u32,
            ..FrameUniforms::default()
        };
    }

    /// Adds the job of a source that is drawn as quads. `None` if there is no room for it.
    pub(crate) fn add_quads(&mut self, source: &Source, seen: &Seen) -> Option<KeptQuads> {
        let (job, counts) = self.admit(source, seen, 1)?;
        let handle = self.jobs.len() as u32;
        self.jobs.push((job, counts));
        Some(KeptQuads { handle, quads: counts.quads })
    }

    /// Adds a job for each part of a source's model, and returns their handles. `None` if there is no room for them.
    pub(crate) fn add_meshes(
        &mut self,
        source: &Source,
        seen: &Seen,
        parts: impl ExactSizeIterator<Item = ParticleCopy>,
    ) -> Option<Range<u32>> {
        let (mut job, counts) = self.admit(source, seen, parts.len())?;
        let first_handle = self.jobs.len() as u32;
        for part in parts {
            job.part = self.parts.len() as u32;
            self.parts.push(part);
            self.jobs.push((job, counts));
        }
        Some(first_handle..self.jobs.len() as u32)
    }

    /// Takes room for some draws of a source, and returns the job of one and what it takes.
    fn admit(&mut self, source: &Source, seen: &Seen, draws: usize) -> Option<(Job, Counts)> {
        let counts = Counts::of(source);
        let taken = self.taken + counts.times(draws as u32);
        if self.jobs.len() + draws > JOBS_MAX || !taken.fit_within(self.counts_max) {
            return None;
        }
        let home = self.arena.house(source)?;
        self.taken = taken;
        Some((Job::new(source, seen, &home), counts))
    }

    /// Takes the changes of the sources that have been added.
    pub(crate) fn gather(&mut self, replica: &mut Replica) {
        self.arena.gather(replica);
    }

    /// Encodes the passes for `draws`, which are handles and texture layers in drawing order. Returns how many quads
    /// they make.
    pub(crate) fn run(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        draws: impl Iterator<Item = (u32, u32)>,
        meter: &mut Meter,
    ) -> u32 {
        let mut frame = self.frame;
        let mut total = Counts::default();
        let mut has_shape = [false; 3];
        self.upload.clear();
        for (handle, layer) in draws {
            let Some(&(mut job, counts)) = self.jobs.get(handle as usize) else { continue };
            job.layer = layer;
            job.first = total;
            self.upload.extend_from_slice(bytemuck::cast_slice(&[job]));
            has_shape[job.shape as usize] = true;
            frame.jobs += 1;
            total = total + counts;
        }
        self.upload.extend_from_slice(bytemuck::cast_slice(&self.parts));
        frame.tiles = total.tiles;
        frame.rows = total.rows;
        frame.patches = self.arena.patches() as u32;
        frame.patch_list = self.upload.len() as u32;

        self.send(gpu, meter);
        self.buffers.grow_arena(gpu, encoder, self.arena.words());
        self.buffers.reserve(gpu, total);
        self.buffers.frame.set(gpu, frame);
        self.passes.encode(encoder, self.buffers.bind(gpu), &frame, |shape| has_shape[shape as usize]);
        total.quads
    }

    /// Uploads the jobs, the parts and the patches in one write, unless nothing changed.
    fn send(&mut self, gpu: &Gpu, meter: &mut Meter) {
        if self.arena.patches() == 0 && self.upload == self.uploaded {
            return;
        }
        self.uploaded.clone_from(&self.upload);
        self.arena.take_patches(&mut self.upload);
        self.buffers.write_upload(gpu, &self.upload, meter);
    }
}
