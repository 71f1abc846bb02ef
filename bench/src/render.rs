//! The cost of a whole frame on the GPU path, beside the lane path and a bare draw of the same quads.

use std::fmt;
use std::time::Instant;

use bytes::{Bytes, BytesMut};
use emberline_codec::{Moment, Replica};
use emberline_proto::{TickRate, framing, limits};
use emberline_sim::{Loopback, Options};
use emberline_viewer::agreement::{self, fraction_differing};
use emberline_viewer::{Backdrop, Gpu, Offscreen, Orbit, Path, Renderer, Survey};

use crate::scene::WARM_UP_TICKS;
use crate::statistics::median;
use crate::{Error, ROUNDS, Scene};

pub(crate) const SIZE: [u32; 2] = [1920, 1080];
const ROUND_FRAMES: usize = 12;
/// Frames drawn before timing starts: the first uploads everything, and a driver may compile its pipelines then.
const SETTLING_FRAMES: usize = 2;

/// Means over a round's frames, and medians of the rounds. A frame's time runs from its bytes to the GPU's finishing.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// What was played.
    pub scene: Scene,
    /// How many tiles of it.
    pub scale: u32,
    /// What drew it.
    pub adapter: String,
    /// In the last frame.
    pub particles: u64,
    /// In the last frame.
    pub draw_calls: u64,
    /// Decode, sort, upload and draw, on the GPU path.
    pub frame_ms: f64,
    /// One instanced draw of the same quads, already on the GPU.
    pub floor_frame_ms: f64,
    /// Decode, expand, sort, upload and draw, on the lane path.
    pub lane_path_frame_ms: f64,
    /// A frame, on the GPU path.
    pub upload_bytes: f64,
    /// A frame, on the lane path.
    pub lane_path_upload_bytes: f64,
    /// The fraction of the last frame's pixels at which the two paths differ by more than 3/255.
    pub pixels_differing: f64,
}

/// One path, and what each of its frames cost.
struct Runner {
    renderer: Renderer,
    replica: Replica,
    offscreen: Offscreen,
    milliseconds: Vec<f64>,
    upload_bytes: Vec<f64>,
}

impl Runner {
    fn new(gpu: &Gpu, path: Path, replica: &Replica) -> Result<Self, Error> {
        let (renderer, offscreen) = (Renderer::new(gpu, Offscreen::FORMAT, path), Offscreen::new(gpu, SIZE)?);
        Ok(Self { renderer, replica: replica.clone(), offscreen, milliseconds: Vec::new(), upload_bytes: Vec::new() })
    }

    fn frame(
        &mut self,
        gpu: &Gpu,
        bytes: &Bytes,
        scene: &emberline_viewer::Scene,
    ) -> Result<emberline_proto::v1::LaneCounters, Error> {
        let start = Instant::now();
        if let Some(frame) = framing::decode(&mut BytesMut::from(&bytes[..]), limits::FRAME_BYTES_MAX)? {
            self.replica.apply(frame)?;
        }
        let moment = Moment { ticks: -0.5, rate: TickRate::default() };
        let counters = self.renderer.draw_replica(&mut self.replica, moment, self.offscreen.target(), scene)?;
        gpu.finish()?;
        self.milliseconds.push(start.elapsed().as_secs_f64() * 1e3);
        self.upload_bytes.push(counters.upload_bytes as f64);
        Ok(counters)
    }
}

/// Looks down at 30° from where all just fits, against black.
pub(crate) fn overlook(replica: &Replica) -> Result<emberline_viewer::Scene, Error> {
    let focus = Survey::default().look(replica, TickRate::default()).focus(0.0).ok_or("the scene is empty")?;
    let orbit = Orbit { pitch: 30_f32.to_radians(), fov_y: 60_f32.to_radians(), ..Orbit::default() };
    let camera = orbit.fitted(&focus, SIZE[0] as f32 / SIZE[1] as f32).camera();
    Ok(emberline_viewer::Scene {
        backdrop: Backdrop::Plain([0.0, 0.0, 0.0, 1.0]),
        ..emberline_viewer::Scene::of(replica, camera)
    })
}

fn typical(frames: &[f64]) -> f64 {
    median(frames[SETTLING_FRAMES..].chunks(ROUND_FRAMES).map(|round| round.iter().sum::<f64>() / round.len() as f64))
}

/// Runs the benchmark. It fails if the paths' pictures differ, or a draw is dropped.
pub fn run(scene: Scene, scale: u32) -> Result<Report, Error> {
    let (script, gpu) = (scene.script(scale)?, Gpu::headless()?);
    if !gpu.has_compute() {
        return Err(format!("{} cannot run the GPU path", gpu.name()).into());
    }
    let mut stream = Loopback::new(script.stage(Options::default()));
    for _ in 0..WARM_UP_TICKS {
        script.play(&mut stream.stage)?;
        stream.step()?;
    }
    let view = overlook(stream.replica())?;

    let (mut on_gpu, mut on_lane) =
        (Runner::new(&gpu, Path::Gpu, stream.replica())?, Runner::new(&gpu, Path::Lane, stream.replica())?);
    let (floor_target, mut floor_milliseconds, mut counters) =
        (Offscreen::new(&gpu, SIZE)?, Vec::new(), Default::default());
    for frames in std::iter::once(SETTLING_FRAMES).chain([ROUND_FRAMES; ROUNDS]) {
        let round = (0..frames).map(|_| script.play(&mut stream.stage).and_then(|()| Ok(stream.step()?)));
        let round = round.collect::<Result<Vec<_>, _>>()?;
        for runner in [&mut on_lane, &mut on_gpu] {
            runner.renderer.load_assets(stream.replica(), |hash| script.library.asset(hash))?;
            for bytes in &round {
                counters = runner.frame(&gpu, bytes, &view)?;
            }
        }
        for _ in 0..frames {
            let start = Instant::now();
            on_gpu.renderer.draw_floor(floor_target.target(), &view)?;
            gpu.finish()?;
            floor_milliseconds.push(start.elapsed().as_secs_f64() * 1e3);
        }
    }

    let picture = on_gpu.offscreen.read()?;
    let pixels_differing = fraction_differing(&picture, &on_lane.offscreen.read()?);
    let dropped = on_gpu.renderer.lane().violations().total() + on_lane.renderer.lane().violations().total();
    let blank = picture.pixels().all(|pixel| pixel.0[..3] == [0; 3]);
    if pixels_differing > agreement::FRACTION_MAX
        || dropped > 0
        || blank
        || counters.particles != stream.replica().particles() as u64
    {
        return Err(format!(
            "the picture is wrong: {pixels_differing} of its pixels differ, {dropped} draws were dropped, {counters:?}"
        )
        .into());
    }
    Ok(Report {
        scene,
        scale: script.scale,
        adapter: gpu.name(),
        particles: counters.particles,
        draw_calls: counters.draw_calls,
        frame_ms: typical(&on_gpu.milliseconds),
        floor_frame_ms: typical(&floor_milliseconds),
        lane_path_frame_ms: typical(&on_lane.milliseconds),
        upload_bytes: typical(&on_gpu.upload_bytes),
        lane_path_upload_bytes: typical(&on_lane.upload_bytes),
        pixels_differing,
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scene, scale, particles, draw_calls, adapter, .. } = self;
        writeln!(f, "{scene:?} at scale {scale}: {particles} particles in {draw_calls} calls, on {adapter}")?;
        writeln!(f, "GPU path   {:8.2} ms  {:12.0} bytes uploaded", self.frame_ms, self.upload_bytes)?;
        writeln!(
            f,
            "lane path  {:8.2} ms  {:12.0} bytes uploaded",
            self.lane_path_frame_ms, self.lane_path_upload_bytes
        )?;
        write!(f, "floor      {:8.2} ms", self.floor_frame_ms)
    }
}
