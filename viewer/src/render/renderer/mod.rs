//! Draws a lane. The renderer knows nothing of windows, clocks or connections.

mod backdrop;
pub(crate) mod binding;
pub(crate) mod buffer;
pub(crate) mod compiling;
pub(crate) mod copies;
mod device;
mod loading;
mod meshes;
mod pass;
mod pipelines;
mod reporting;
mod shading;
pub(crate) mod target;

use emberline_codec::{Moment, Replica};
use emberline_lane::{Feed, Lane, Plan, Run, probe};
use emberline_proto::Tick;
use emberline_proto::v1::LaneCounters;
use glam::{DVec3, Quat};

use self::buffer::Meter;
use self::device::{Device, Kept};
use self::pass::{Frame, Route, filtering_blend};
pub use self::target::{Offscreen, Target};
use crate::models::{Loading, Models};
use crate::notice::{Notices, Subject};
use crate::particles::Compute;
use crate::post::Chain;
use crate::producers::Walked;
use crate::residency::{Allowance, Catalog, Charge};
use crate::viewpoint::{Overrides, Viewpoint, set_override};
use crate::{
    Backdrop, Budgets, Camera, Category, Error, Findings, Gpu, ModelHit, Notice, PostPass, Probes, Scene, Work, probes,
};

/// Where particles become quads, rings, strips and meshes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Path {
    /// On the GPU, which keeps their segments. An adapter without compute shaders takes the lane path instead.
    #[default]
    Gpu,
    /// On the CPU, which uploads all their vertices in each frame.
    Lane,
}

/// What a test may pretend that a back end lacks.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Lacks {
    /// The chain's target cannot hold the background.
    pub background: bool,
    pub half_floats: bool,
}

/// Draws frames: [`begin`](Self::begin), then any producers, then [`draw`](Self::draw).
#[derive(Debug)]
pub struct Renderer {
    device: Device,
    path: Path,
    lane: Lane,
    plan: Plan,
    catalog: Catalog,
    models: Models,
    chain: Chain,
    notices: Notices,
    overrides: Overrides,
    probes: Probes,
    lacks: Lacks,
    /// No frame waits for loading or compiling.
    paced: bool,
    /// A frame with sources has been whole.
    arrived: bool,
    allowance: Allowance,
    walked: Walked,
    /// The stage's clock, modulo 64.
    seconds: f32,
    sorting: Option<Charge>,
}

impl Renderer {
    /// A renderer for targets of `format`, whose frames wait for whatever uploads and pipelines they need.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, path: Path) -> Self {
        Self { paced: false, ..Self::paced(gpu, format, path, Budgets::default()) }
    }

    /// A renderer for real time. It spreads loading over frames and compiles in the background, and meanwhile leaves out
    /// what is not ready.
    pub fn paced(gpu: &Gpu, format: wgpu::TextureFormat, path: Path, budgets: Budgets) -> Self {
        let mut catalog = Catalog::new(budgets);
        let device = Device::new(gpu, format, path, &mut catalog);
        let (models, chain, notices, overrides, probes, lacks, allowance, walked, sorting) = Default::default();
        let (lane, paced, arrived, seconds) = (device.lane(), true, false, 0.0);
        Self {
            device,
            path,
            lane,
            plan: Plan::mixing(),
            catalog,
            models,
            chain,
            notices,
            overrides,
            probes,
            lacks,
            paced,
            arrived,
            allowance,
            walked,
            seconds,
            sorting,
        }
    }

    /// Goes on with another device or format. The chain stays, and decoded assets are uploaded again without a request.
    pub fn restart(&mut self, gpu: &Gpu, format: wgpu::TextureFormat) {
        self.chain.release();
        self.models.restart();
        self.device = Device::new(gpu, format, self.path, &mut self.catalog);
        let mut before = std::mem::replace(&mut self.lane, self.device.lane());
        std::mem::swap(self.lane.violations(), before.violations());
        (self.plan, self.arrived) = (Plan::mixing(), false);
    }

    #[doc(hidden)]
    pub fn pretend(&mut self, lacks: Lacks) {
        (self.lacks, self.chain.changed) = (lacks, true);
    }

    /// Replaces the post chain, of up to 16 passes. An empty one costs nothing.
    pub fn set_chain(&mut self, passes: Vec<PostPass>) {
        self.chain.set(passes);
    }

    /// Puts a position and rotation in place of a hosted owner's, for all that follows it; `None` leaves the stream's.
    pub fn set_owner_pose(&mut self, owner: u64, pose: Option<(DVec3, Quat)>) {
        set_override(&mut self.overrides, owner, pose);
    }

    /// Turns probes on and off.
    pub fn set_probes(&mut self, probes: Probes) {
        self.probes = probes;
    }

    /// What the probes that are on find in the last frame, which was drawn from this replica and camera.
    pub fn findings(&mut self, replica: &Replica, camera: &Camera) -> Result<Findings, Error> {
        let (frame, probes, store) = (self.lane.take()?, self.probes, &self.device.store);
        let resident = |hash| store.slot(hash).is_some() || store.buffers(hash).is_some();
        Ok(Findings {
            trace: probes.trace.then(|| probe::trace(frame, &self.plan)),
            depth_dump: probes.depth_dump.then(|| probe::depth_dump(frame, &self.plan, &camera.eye())),
            census: probes.census.then(|| probes::census(replica, camera, resident)),
        })
    }

    /// The degradations that have first occurred since the last call.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.notices.take()
    }

    /// What the last frame did.
    pub fn work(&self) -> Work {
        self.allowance.work
    }

    fn is_compiling(&self) -> bool {
        self.chain.is_compiling() || self.device.pass.pipelines.is_compiling()
    }

    /// Whether the next frame may differ from the last though the scene does not: the chain has changed, or something is
    /// still loading or compiling.
    pub fn wants_frame(&self) -> bool {
        self.chain.changed || self.is_compiling() || self.models.waiting || self.device.store.is_busy(&self.catalog)
    }

    /// Whether the last frame had water, a clip or a scrolling texture, which move though their sources do not change.
    pub fn moves_with_time(&self) -> bool {
        self.walked.water || self.models.moving
    }

    /// The least and greatest corners of an owner's model in the last frame. `None` if it has none that is drawn.
    pub fn model_bounds(&self, owner: u64) -> Option<[DVec3; 2]> {
        self.models.bounds(owner)
    }

    /// The nearest model that a ray meets, as it was posed in the last frame.
    pub fn pick(&self, origin: DVec3, direction: DVec3) -> Option<ModelHit> {
        self.models.pick(origin, direction)
    }

    /// Starts the frame of `tick`.
    pub fn begin(&mut self, tick: Tick) {
        self.lane.clear(tick);
        self.models.begin();
        self.device.pass.pipelines.collect(false);
        self.walked = Walked::default();
        self.allowance = Allowance::new(self.paced.then_some(self.catalog.budgets.pace), !self.arrived);
    }

    /// For producers to write to, and for its violations.
    pub fn lane(&mut self) -> &mut Lane {
        &mut self.lane
    }

    /// Commits a draw for each of a replica's sources. A renderer follows one replica, whose changes it takes.
    pub fn add_sources(&mut self, replica: &mut Replica, moment: Moment, scene: &Scene, aspect: f32) {
        let Self { device, catalog, models, notices, allowance, lane, .. } = self;
        catalog.follow(replica.sources());
        device.store.publish(&device.gpu, catalog, allowance, notices);
        let view = &Viewpoint::new(replica, moment, scene, aspect, &self.overrides);
        let ticks = replica.tick().unwrap_or_default().0 as f64 + f64::from(moment.ticks);
        self.seconds = (ticks * moment.rate.tick_seconds()).rem_euclid(64.0) as f32;
        device.compute.iter_mut().for_each(|compute| compute.begin(replica, moment, &view.axes));
        let loading = Loading { catalog, allowance, notices };
        let kept = &mut Kept { compute: device.compute.as_mut(), store: &device.store, models, loading };
        self.walked = device.producers.commit(lane, replica, view, !matches!(scene.backdrop, Backdrop::Host(_)), kept);
        device.compute.iter_mut().for_each(|compute| compute.gather(replica));
        (allowance.work.visits, allowance.work.rows_written) =
            (self.walked.sources, models.end(lane, scene.camera.position));
        self.arrived = self.walked.sources > 0 && (self.arrived || catalog.is_ready());
    }

    /// The chain's target for a planned frame, and whether it lacks the background. `None` if the frame goes without.
    fn bind_chain(&mut self, target: Target<'_>, scene: &Scene) -> Option<(wgpu::TextureView, bool)> {
        let Self { device, chain, notices, probes, lacks, .. } = self;
        chain.changed = false;
        if !chain.passes().is_empty() && (lacks.half_floats || !device.half_floats) {
            notices.raise(Subject::HalfFloat, || Notice::PostUnavailable);
            return None;
        }
        if !chain.is_ready(&device.gpu, device.format, self.paced) || probes.flat || probes.no_depth {
            return None;
        }
        let limited = lacks.background || matches!(scene.backdrop, Backdrop::Host(_));
        if let Some(blend) = limited.then(|| filtering_blend(self.plan.runs())).flatten() {
            notices.raise(Subject::Blending, || Notice::EffectsRefusedBlending { blend });
            return None;
        }
        Some((chain.bind(&device.gpu, target::size_of_view(target.color), &self.catalog, notices)?, limited))
    }

    /// Sorts, merges, uploads and submits the frame. Its uploads are of geometry: uniforms and assets are not counted.
    pub fn draw(&mut self, target: Target<'_>, scene: &Scene) -> Result<LaneCounters, Error> {
        let (eye, frame, mut meter) = (scene.camera.eye(), self.lane.take()?, Meter::default());
        self.plan.sort(frame.draws, &eye, |hash| self.device.store.slot(hash));
        self.plan.merge(frame.draws);
        let mut encoder =
            self.device.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame") });
        let vertices = self.device.upload(&mut encoder, (frame, &self.plan), &eye, &mut self.models, &mut meter);
        let (draws_recorded, draw_calls) = (frame.draws.len() as u64, self.plan.runs().len() as u64);
        let bound = self.bind_chain(target, scene);
        let route =
            bound.as_ref().map_or(
                Route::Target,
                |(canvas, limited)| if *limited { Route::Layer(canvas) } else { Route::Chain(canvas) },
            );
        self.submit(encoder, target, route, scene, None)?;
        let scratch = self.device.trim_scratch(self.catalog.budgets.sorting_bytes);
        self.sorting = (scratch > 0).then(|| self.catalog.memory_account.charge(Category::Sorting, scratch));
        Ok(LaneCounters {
            vertices,
            draws_recorded,
            draws_merged: self.plan.items().len() as u64 - draw_calls,
            draw_calls,
            uploads: meter.writes,
            upload_bytes: meter.bytes,
            particles: self.walked.particles,
        })
    }

    /// Draws the plan's runs, or `only` these, and then runs the chain if the route is through it.
    fn submit(
        &mut self,
        mut encoder: wgpu::CommandEncoder,
        target: Target<'_>,
        route: Route<'_>,
        scene: &Scene,
        only: Option<&[Run]>,
    ) -> Result<(), Error> {
        let Self {
            device: Device { gpu, pass, store, compute, .. },
            models,
            plan,
            allowance: Allowance { work, .. },
            ..
        } = self;
        let runs = only.unwrap_or(plan.runs());
        let expansions = compute.as_ref().and_then(Compute::expansions);
        let (probes, seconds, paced) = (self.probes, self.seconds, self.paced);
        let frame = Frame { target, route, scene, runs, expansions, store, models, probes, seconds, paced };
        if frame.loses_distortion() {
            self.notices.raise(Subject::Distortion, || Notice::DistortionUnavailable);
        }
        pass.encode(gpu, &mut encoder, frame, work)?;
        if !matches!(route, Route::Target) {
            work.passes += self.chain.run(&mut encoder, target.color, matches!(route, Route::Layer(_)));
            work.post_processed = true;
        }
        gpu.queue.submit([encoder.finish()]);
        store.end_frame(gpu);
        gpu.check()
    }

    /// Draws a frame that holds a replica's sources and nothing else.
    pub fn draw_replica(
        &mut self,
        replica: &mut Replica,
        moment: Moment,
        target: Target<'_>,
        scene: &Scene,
    ) -> Result<LaneCounters, Error> {
        self.begin(replica.tick().unwrap_or_default());
        self.add_sources(replica, moment, scene, target.aspect());
        self.draw(target, scene)
    }

    /// The benchmarks' floor: the last frame's GPU-path quads again in one bare instanced call, with nothing decoded,
    /// sorted, uploaded or computed.
    pub fn draw_floor(&mut self, target: Target<'_>, scene: &Scene) -> Result<(), Error> {
        let mut expanded = self.plan.runs().iter().filter(|run| run.pipeline.feed == Feed::Expanded);
        let whole = expanded.next_back().map(|last| Run { elements: 0..last.elements.end, ..*last });
        let encoder =
            self.device.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("floor") });
        self.submit(encoder, target, Route::Target, scene, Some(whole.as_slice()))
    }
}

#[cfg(all(test, feature = "native"))]
mod tests {
    use emberline_lane::{Atmosphere, Blend, Vertex, ViewId};
    use emberline_proto::AssetHash;

    use super::*;

    #[test]
    fn a_filtering_draw_that_gets_past_the_check_is_a_named_error_at_the_chains_target() {
        let (gpu, hash) = (Gpu::headless().unwrap(), AssetHash::of_texture(b"white"));
        let (mut renderer, offscreen) =
            (Renderer::new(&gpu, Offscreen::FORMAT, Path::Lane), Offscreen::new(&gpu, [4, 4]).unwrap());
        let (camera, backdrop) = (crate::Orbit::default().camera(), Backdrop::Plain([0.0; 4]));
        let (scene, target) = (
            Scene { camera, camera_velocity: glam::Vec3::ZERO, atmosphere: Atmosphere::default(), backdrop },
            offscreen.target(),
        );
        renderer.add_texture(hash, &image::RgbaImage::new(1, 1).into()).unwrap();
        let mut draw = renderer.lane().begin("test", ViewId(0), hash).blend(Blend::Minus);
        draw.push(&[Vertex::default(); 4]);
        draw.quads();
        renderer.draw(target, &scene).unwrap();
        let encoder = gpu.device.create_command_encoder(&Default::default());
        let refused = renderer.submit(encoder, target, Route::Layer(target.color), &scene, None);
        assert!(matches!(refused, Err(Error::UnsupportedMaterial(Blend::Minus))), "{refused:?}");
    }
}
