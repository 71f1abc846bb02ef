//! How a renderer begins, fills and draws a frame.

use emberline_codec::{Moment, PointLight, Replica};
use emberline_lane::{Feed, Run};
use emberline_proto::Tick;
use emberline_proto::v1::LaneCounters;

use super::Renderer;
use super::backend::RenderBackend;
use super::resources::DeviceResources;
use crate::error::Error;
use crate::notice::{Notice, Subject};
use crate::render::compute::ParticleCompute;
use crate::render::gpu::Target;
use crate::render::gpu::buffer::UploadCounter;
use crate::render::models::Loading;
use crate::render::pass::{Frame, Route, filtering_blend, glows};
use crate::render::residency::{Category, WorkMeter};
use crate::scene::Scene;
use crate::scene::producers::WalkSummary;
use crate::scene::viewpoint::{Viewpoint, stage_seconds};
use crate::shading::lamp::Lamp;

impl Renderer {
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

    /// Starts the frame of `tick`.
    pub fn begin(&mut self, tick: Tick) {
        self.lane.clear(tick);
        self.models.begin_frame();
        self.resources.pass.pipelines.begin_frame();
        self.walk = WalkSummary::default();
        self.meter = if self.is_paced {
            WorkMeter::paced(self.catalog.budgets.pace, !self.has_been_whole)
        } else {
            WorkMeter::default()
        };
    }

    /// Commits a draw for each of a replica's sources. A renderer follows one replica, whose changes it takes.
    pub fn add_sources(&mut self, replica: &mut Replica, moment: Moment, scene: &Scene, aspect: f32) {
        let DeviceResources { gpu, producers, compute, store, .. } = &mut self.resources;
        replica.play_to(moment.ticks);
        self.notices.raise_variant_faults(replica);
        self.catalog.follow(replica.sources());
        store.update(gpu, &mut self.catalog, &mut self.meter, &mut self.notices);
        self.catalog.follow_preloads(replica);

        let view = Viewpoint::new(replica, moment, scene, aspect, &self.owner_poses);
        self.seconds = stage_seconds(replica, moment);

        if let Some(compute) = compute {
            compute.begin_frame(replica, moment, &view.axes);
        }
        let mut backend = RenderBackend {
            draws_scenery: !scene.backdrop.is_host(),
            compute: compute.as_mut(),
            store,
            models: &mut self.models,
            loading: Loading { catalog: &self.catalog, meter: &mut self.meter, notices: &mut self.notices },
        };
        self.walk = producers.commit(&mut self.lane, replica, &view, &mut backend);
        if let Some(compute) = compute {
            // This follows the walk, which has given new sources their room in the arena.
            compute.gather_changes(replica);
        }
        self.models.lamps.extend(producers.lights.iter().map(|light| Lamp::of_effect(light, scene.camera.position)));
        self.models.end_frame(&mut self.lane, scene.camera.position);

        self.meter.work.visits = self.walk.sources;
        self.meter.work.rows_written = self.models.table.rows_written;
        self.has_been_whole = self.walk.sources > 0 && (self.has_been_whole || self.catalog.is_ready());
    }

    /// The lights of the effects that were last added, in no order.
    pub fn lights(&self) -> &[PointLight] {
        &self.resources.producers.lights
    }

    /// Sorts, merges, uploads and submits the frame. Its uploads are of geometry: uniforms and assets are not counted.
    pub fn draw(&mut self, target: Target<'_>, scene: &Scene) -> Result<LaneCounters, Error> {
        let eye = scene.camera.eye();
        let frame = self.lane.take()?;
        // A draw whose texture is not resident has no slot, and is left out of the plan.
        self.plan.sort(frame.draws, &eye, |texture| self.resources.store.slot(texture));
        self.plan.merge(frame.draws);

        let mut encoder = self.resources.gpu.encoder("frame");
        let mut uploads = UploadCounter::default();
        let vertices = self.resources.upload(&mut encoder, frame, &self.plan, &eye, &mut self.models, &mut uploads);
        let draw_calls = self.plan.runs().len() as u64;
        let counters = LaneCounters {
            vertices,
            draws_recorded: frame.draws.len() as u64,
            draws_merged: self.plan.items().len() as u64 - draw_calls,
            draw_calls,
            uploads: uploads.writes,
            upload_bytes: uploads.bytes,
            particles: self.walk.particles,
        };

        // Over a host's picture, only the effects are post-processed.
        let is_layer = self.lacks.background || scene.backdrop.is_host();
        let chain_input = self.prepare_chain(target, is_layer);
        let route = match &chain_input {
            None => Route::Direct,
            Some(input) if is_layer => Route::Layer(input),
            Some(input) => Route::Chain(input),
        };
        self.submit(encoder, target, route, scene, None)?;

        let sorting_bytes = self.resources.trim_scratch(self.catalog.budgets.sorting_bytes);
        self.sorting_charge =
            (sorting_bytes > 0).then(|| self.catalog.memory_account.charge(Category::Sorting, sorting_bytes));
        Ok(counters)
    }

    /// The post chain's input for a planned frame, or `None` if the frame goes without the chain.
    ///
    /// With `is_layer` the input will not hold the background.
    fn prepare_chain(&mut self, target: Target<'_>, is_layer: bool) -> Option<wgpu::TextureView> {
        let DeviceResources { gpu, format, has_half_floats, .. } = &self.resources;
        self.chain.has_changed = false;
        if !self.chain.is_empty() && (self.lacks.half_floats || !has_half_floats) {
            self.notices.raise(Subject::HalfFloat, || Notice::PostUnavailable);
            return None;
        }
        let is_ready = self.chain.prepare_programs(gpu, *format, self.is_paced);
        // These two probes are to show exactly what was drawn.
        if !is_ready || self.probes.flat || self.probes.no_depth {
            return None;
        }
        if is_layer && let Some(blend) = filtering_blend(self.plan.runs()) {
            self.notices.raise(Subject::Blending, || Notice::EffectsRefusedBlending { blend });
            return None;
        }
        let has_glow = self.plan.runs().iter().any(glows);
        self.chain.prepare_input(gpu, target.size(), has_glow, &self.catalog, &mut self.notices)
    }

    /// Draws the plan's runs, or `other_runs` in their place, and then runs the chain if the route is through it.
    fn submit(
        &mut self,
        mut encoder: wgpu::CommandEncoder,
        target: Target<'_>,
        route: Route<'_>,
        scene: &Scene,
        other_runs: Option<&[Run]>,
    ) -> Result<(), Error> {
        let DeviceResources { gpu, pass, store, compute, .. } = &mut self.resources;
        let work = &mut self.meter.work;
        let frame = Frame {
            target,
            route,
            scene,
            runs: other_runs.unwrap_or(self.plan.runs()),
            compute_output: compute.as_ref().and_then(ParticleCompute::output),
            store,
            models: &self.models,
            probes: self.probes,
            seconds: self.seconds,
            glow: route.chain_input().and(self.chain.glow()),
            is_paced: self.is_paced,
        };
        // The frame is still drawn, without those runs.
        if frame.loses_distortion() {
            self.notices.raise(Subject::Distortion, || Notice::DistortionUnavailable);
        }
        pass.encode(gpu, &mut encoder, &frame, work)?;
        if route.chain_input().is_some() {
            work.passes += self.chain.encode(&mut encoder, target.color, matches!(route, Route::Layer(_)));
            work.post_processed = true;
        }
        gpu.submit(encoder);
        store.end_frame(gpu);
        gpu.check()
    }

    /// The benchmarks' floor: the last frame's GPU-path quads again in one bare instanced call, with nothing decoded,
    /// sorted, uploaded or computed.
    pub fn draw_floor(&mut self, target: Target<'_>, scene: &Scene) -> Result<(), Error> {
        let last_run = self.plan.runs().iter().rfind(|run| run.pipeline.feed == Feed::Expanded);
        let all_quads = last_run.map(|last| Run { elements: 0..last.elements.end, ..*last });
        let encoder = self.resources.gpu.encoder("floor");
        self.submit(encoder, target, Route::Direct, scene, Some(all_quads.as_slice()))
    }
}

#[cfg(all(test, feature = "native"))]
mod tests {
    use emberline_lane::{Atmosphere, Blend, Vertex, ViewId};
    use emberline_proto::AssetHash;
    use glam::Vec3;

    use super::*;
    use crate::{Backdrop, Gpu, Offscreen, Orbit, Path};

    #[test]
    fn a_filtering_draw_that_gets_past_the_check_is_a_named_error_at_the_chains_target() {
        let gpu = Gpu::headless().unwrap();
        let mut renderer = Renderer::new(&gpu, Offscreen::FORMAT, Path::Lane);
        let offscreen = Offscreen::new(&gpu, [4, 4]).unwrap();
        let target = offscreen.target();
        let scene = Scene {
            camera: Orbit::default().camera(),
            camera_velocity: Vec3::ZERO,
            atmosphere: Atmosphere::default(),
            backdrop: Backdrop::Plain([0.0; 4]),
        };
        let texture = AssetHash::of_texture(b"white");
        renderer.add_texture(texture, &image::RgbaImage::new(1, 1).into()).unwrap();
        let mut draw = renderer.lane().begin("test", ViewId(0), texture).blend(Blend::Minus);
        draw.push(&[Vertex::default(); 4]);
        draw.quads();
        renderer.draw(target, &scene).unwrap();

        // The same runs are submitted again, by a route that `draw` would have refused them.
        let refused = renderer.submit(gpu.encoder("test"), target, Route::Layer(target.color), &scene, None);
        assert!(matches!(refused, Err(Error::UnsupportedMaterial(Blend::Minus))), "{refused:?}");
    }
}
