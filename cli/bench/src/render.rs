//! The cost of a whole frame on the GPU path, beside the lane path and a bare draw of the same quads.

use std::fmt;
use std::time::Instant;

use bytes::{Bytes, BytesMut};
use emberline_codec::{Moment, Replica};
use emberline_effects::Library;
use emberline_proto::{TickRate, framing, limits, v1};
use emberline_sim::{Loopback, Options};
use emberline_viewer::agreement::{self, fraction_differing};
use emberline_viewer::{Backdrop, Gpu, Offscreen, Orbit, Path, Renderer, Survey};

use crate::scene::{NO_PARTICLES, Script, WARM_UP_TICKS};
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
    /// How many such frames fit a second, if each waits for the last to finish.
    pub frames_per_second: f64,
    /// The part of a frame from its bytes to the submit, without the wait for the GPU.
    pub cpu_frame_ms: f64,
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

/// What one frame cost.
struct FrameSample {
    cpu_ms: f64,
    whole_ms: f64,
    counters: v1::LaneCounters,
}

/// One path, and what each of its frames cost.
struct Runner<'a> {
    gpu: &'a Gpu,
    library: &'a Library,
    renderer: Renderer,
    replica: Replica,
    offscreen: Offscreen,
    frames: Vec<FrameSample>,
}

impl<'a> Runner<'a> {
    fn new(gpu: &'a Gpu, library: &'a Library, path: Path, replica: &Replica) -> Result<Self, Error> {
        let renderer = Renderer::new(gpu, Offscreen::FORMAT, path);
        let offscreen = Offscreen::new(gpu, SIZE)?;
        Ok(Self { gpu, library, renderer, replica: replica.clone(), offscreen, frames: Vec::new() })
    }

    fn frame(&mut self, bytes: &Bytes, scene: &emberline_viewer::Scene) -> Result<(), Error> {
        let decoding = Instant::now();
        if let Some(frame) = framing::decode(&mut BytesMut::from(&bytes[..]), limits::FRAME_BYTES_MAX)? {
            self.replica.apply(frame)?;
        }
        let decode_ms = milliseconds_since(decoding);

        // A viewer loads textures in the background, so that is no part of a frame.
        self.renderer.load_assets(&self.replica, |hash| self.library.asset(hash))?;

        let drawing = Instant::now();
        let moment = Moment { ticks: -0.5, rate: TickRate::default() };
        let counters = self.renderer.draw_replica(&mut self.replica, moment, self.offscreen.target(), scene)?;
        let cpu_ms = decode_ms + milliseconds_since(drawing);
        self.gpu.finish()?;
        let whole_ms = decode_ms + milliseconds_since(drawing);
        self.frames.push(FrameSample { cpu_ms, whole_ms, counters });
        Ok(())
    }

    fn typical(&self, figure: fn(&FrameSample) -> f64) -> f64 {
        typical(&self.frames.iter().map(figure).collect::<Vec<_>>())
    }
}

fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

/// Looks down at 30° from where all just fits, against black.
pub(crate) fn overlook(replica: &Replica) -> Result<emberline_viewer::Scene, Error> {
    let focus = Survey::default().look(replica, TickRate::default()).focus(0.0).ok_or(NO_PARTICLES)?;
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
pub fn run(script: &Script) -> Result<Report, Error> {
    let gpu = Gpu::headless()?;
    if !gpu.has_compute() {
        return Err(format!("{} cannot run the GPU path", gpu.name()).into());
    }
    let mut stream = Loopback::new(script.stage(Options::default()));
    for _ in 0..WARM_UP_TICKS {
        script.play(&mut stream.stage)?;
        stream.step()?;
    }
    let view = overlook(stream.replica())?;

    let mut on_gpu = Runner::new(&gpu, &script.library, Path::Gpu, stream.replica())?;
    let mut on_lane = Runner::new(&gpu, &script.library, Path::Lane, stream.replica())?;

    // A GPU that waits for the CPU lowers its clocks. So all frames are simulated first, and the lane path goes last.
    let mut frames = Vec::new();
    for _ in 0..SETTLING_FRAMES + ROUNDS * ROUND_FRAMES {
        script.play(&mut stream.stage)?;
        frames.push(stream.step()?);
    }
    let floor_target = Offscreen::new(&gpu, SIZE)?;
    let mut floor_milliseconds = Vec::new();
    let (settling, measured) = frames.split_at(SETTLING_FRAMES);
    for round in std::iter::once(settling).chain(measured.chunks(ROUND_FRAMES)) {
        for bytes in round {
            on_gpu.frame(bytes, &view)?;
        }
        for _ in round {
            let start = Instant::now();
            on_gpu.renderer.draw_floor(floor_target.target(), &view)?;
            gpu.finish()?;
            floor_milliseconds.push(milliseconds_since(start));
        }
    }
    for bytes in &frames {
        on_lane.frame(bytes, &view)?;
    }

    let counters = on_gpu.frames.last().map(|frame| frame.counters).unwrap_or_default();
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
    let frame_ms = on_gpu.typical(|frame| frame.whole_ms);
    Ok(Report {
        scene: script.scene,
        scale: script.scale,
        adapter: gpu.name(),
        particles: counters.particles,
        draw_calls: counters.draw_calls,
        frame_ms,
        frames_per_second: 1e3 / frame_ms,
        cpu_frame_ms: on_gpu.typical(|frame| frame.cpu_ms),
        floor_frame_ms: typical(&floor_milliseconds),
        lane_path_frame_ms: on_lane.typical(|frame| frame.whole_ms),
        upload_bytes: on_gpu.typical(|frame| frame.counters.upload_bytes as f64),
        lane_path_upload_bytes: on_lane.typical(|frame| frame.counters.upload_bytes as f64),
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
        writeln!(f, "floor      {:8.2} ms", self.floor_frame_ms)?;
        let Self { frames_per_second, cpu_frame_ms, .. } = self;
        write!(
            f,
            "the GPU path draws {frames_per_second:.0} frames a second, with {cpu_frame_ms:.2} ms of CPU for each"
        )
    }
}
