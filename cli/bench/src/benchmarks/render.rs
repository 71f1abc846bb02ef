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

use crate::error::{Error, NO_PARTICLES};
use crate::measuring::{ROUNDS, median, milliseconds_since};
use crate::scenes::{Scene, Script, WARM_UP_TICKS};

pub(super) const PICTURE_SIZE: [u32; 2] = [1920, 1080];
const ROUND_FRAMES: usize = 12;
/// Frames drawn before timing starts: the first uploads everything, and a driver may compile its pipelines then.
const SETTLING_FRAMES: usize = 2;

/// Means over a round's frames, and medians of the rounds. A frame's time runs from its bytes to the GPU's finishing.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// The scene that was played.
    pub scene: Scene,
    /// The number of tiles of the scene.
    pub scale: u32,
    /// The name of the graphics adapter that drew it.
    pub adapter: String,
    /// The number of particles in the last frame.
    pub particles: u64,
    /// The number of draw calls in the last frame.
    pub draw_calls: u64,
    /// The time to decode, sort, upload and draw a frame on the GPU path.
    pub frame_ms: f64,
    /// How many frames of the GPU path fit a second, if each waits for the last to finish.
    pub frames_per_second: f64,
    /// The part of a frame from its bytes to the submit, without the wait for the GPU.
    pub cpu_frame_ms: f64,
    /// The time of one instanced draw of the same quads, already on the GPU.
    pub floor_frame_ms: f64,
    /// The time to decode, expand, sort, upload and draw a frame on the lane path.
    pub lane_path_frame_ms: f64,
    /// The bytes that the GPU path uploads for a frame.
    pub upload_bytes: f64,
    /// The bytes that the lane path uploads for a frame.
    pub lane_path_upload_bytes: f64,
    /// The fraction of the last frame's pixels at which the two paths differ by more than 3/255.
    pub pixels_differing: f64,
}

/// Runs the benchmark. It fails if the paths' pictures differ, or a draw is dropped.
pub fn run(script: &Script) -> Result<Report, Error> {
    let gpu = Gpu::headless()?;
    if !gpu.has_compute() {
        return Err(format!("{} cannot run the GPU path", gpu.name()).into());
    }
    let mut stream = Loopback::new(script.stage(Options::default()));
    for _ in 0..WARM_UP_TICKS {
        next_frame(script, &mut stream)?;
    }
    let view = overlook(stream.replica())?;
    let mut gpu_path = PathRunner::new(&gpu, &script.library, Path::Gpu, stream.replica())?;
    let mut lane_path = PathRunner::new(&gpu, &script.library, Path::Lane, stream.replica())?;

    // A GPU that waits for the CPU lowers its clocks. So all frames are simulated first, and the lane path goes last.
    let mut frames = Vec::new();
    for _ in 0..SETTLING_FRAMES + ROUNDS * ROUND_FRAMES {
        frames.push(next_frame(script, &mut stream)?);
    }
    let floor_times_ms = gpu_path.draw_beside_floor(&frames, &view)?;
    for frame in &frames {
        lane_path.draw(frame, &view)?;
    }
    let pixels_differing = check_pictures(&mut gpu_path, &mut lane_path, stream.replica().particles())?;

    let counters = gpu_path.last_counters();
    let frame_ms = gpu_path.typical(|sample| sample.whole_ms);
    Ok(Report {
        scene: script.scene,
        scale: script.scale,
        adapter: gpu.name(),
        particles: counters.particles,
        draw_calls: counters.draw_calls,
        frame_ms,
        frames_per_second: 1e3 / frame_ms,
        cpu_frame_ms: gpu_path.typical(|sample| sample.cpu_ms),
        floor_frame_ms: median_of_round_means(&floor_times_ms),
        lane_path_frame_ms: lane_path.typical(|sample| sample.whole_ms),
        upload_bytes: gpu_path.typical(|sample| sample.counters.upload_bytes as f64),
        lane_path_upload_bytes: lane_path.typical(|sample| sample.counters.upload_bytes as f64),
        pixels_differing,
    })
}

fn next_frame(script: &Script, stream: &mut Loopback) -> Result<Bytes, Error> {
    script.apply_next_events(&mut stream.stage)?;
    Ok(stream.step()?)
}

/// A view that looks down at 30° from where all just fits, against black.
pub(super) fn overlook(replica: &Replica) -> Result<emberline_viewer::Scene, Error> {
    let focus = Survey::default().look(replica, TickRate::default()).focus(0.0).ok_or(NO_PARTICLES)?;
    let orbit = Orbit { pitch: 30_f32.to_radians(), fov_y: 60_f32.to_radians(), ..Orbit::default() };
    let [width, height] = PICTURE_SIZE;
    let camera = orbit.fitted(&focus, width as f32 / height as f32).camera();
    let backdrop = Backdrop::Plain([0.0, 0.0, 0.0, 1.0]);
    Ok(emberline_viewer::Scene { backdrop, ..emberline_viewer::Scene::of(replica, camera) })
}

/// Fails unless both paths drew all of the last frame alike. It returns the fraction of their pixels that differ.
fn check_pictures(
    gpu_path: &mut PathRunner<'_>,
    lane_path: &mut PathRunner<'_>,
    particles: usize,
) -> Result<f64, Error> {
    let counters = gpu_path.last_counters();
    let picture = gpu_path.offscreen.read()?;
    let pixels_differing = fraction_differing(&picture, &lane_path.offscreen.read()?);
    let dropped = gpu_path.renderer.lane().violations().total() + lane_path.renderer.lane().violations().total();
    let is_blank = picture.pixels().all(|pixel| pixel.0[..3] == [0; 3]);
    let has_every_particle = counters.particles == particles as u64;
    if pixels_differing > agreement::FRACTION_MAX || dropped > 0 || is_blank || !has_every_particle {
        let cause = format!("{pixels_differing} of its pixels differ, {dropped} draws were dropped, {counters:?}");
        return Err(format!("the picture is wrong: {cause}").into());
    }
    Ok(pixels_differing)
}

/// Sums up a measurement of every frame, leaving out the settling ones.
fn median_of_round_means(by_frame: &[f64]) -> f64 {
    let rounds = by_frame[SETTLING_FRAMES..].chunks(ROUND_FRAMES);
    median(rounds.map(|round| round.iter().sum::<f64>() / round.len() as f64))
}

/// What one frame cost.
struct FrameSample {
    /// The time from the frame's bytes to the submit.
    cpu_ms: f64,
    /// The time from the frame's bytes to the GPU's finishing.
    whole_ms: f64,
    counters: v1::LaneCounters,
}

/// Draws frames on one path, and keeps what each cost.
struct PathRunner<'a> {
    gpu: &'a Gpu,
    library: &'a Library,
    renderer: Renderer,
    replica: Replica,
    offscreen: Offscreen,
    samples: Vec<FrameSample>,
}

impl<'a> PathRunner<'a> {
    fn new(gpu: &'a Gpu, library: &'a Library, path: Path, replica: &Replica) -> Result<Self, Error> {
        let renderer = Renderer::new(gpu, Offscreen::FORMAT, path);
        let offscreen = Offscreen::new(gpu, PICTURE_SIZE)?;
        Ok(Self { gpu, library, renderer, replica: replica.clone(), offscreen, samples: Vec::new() })
    }

    fn draw(&mut self, bytes: &Bytes, view: &emberline_viewer::Scene) -> Result<(), Error> {
        let decoding = Instant::now();
        if let Some(frame) = framing::decode(&mut BytesMut::from(&bytes[..]), limits::FRAME_BYTES_MAX)? {
            self.replica.apply(frame)?;
        }
        let between_ticks = Moment { ticks: -0.5, rate: TickRate::default() };
        self.replica.play_to(between_ticks.ticks);
        let decode_ms = milliseconds_since(decoding);

        // A viewer loads textures in the background, so that is no part of a frame.
        self.renderer.load_assets(&self.replica, |hash| self.library.asset(hash))?;

        let drawing = Instant::now();
        let counters = self.renderer.draw_replica(&mut self.replica, between_ticks, self.offscreen.target(), view)?;
        let cpu_ms = decode_ms + milliseconds_since(drawing);
        self.gpu.finish()?;
        let whole_ms = decode_ms + milliseconds_since(drawing);
        self.samples.push(FrameSample { cpu_ms, whole_ms, counters });
        Ok(())
    }

    /// Draws the frames round by round, and after each round as many bare draws. It returns the times of those.
    fn draw_beside_floor(&mut self, frames: &[Bytes], view: &emberline_viewer::Scene) -> Result<Vec<f64>, Error> {
        let floor_target = Offscreen::new(self.gpu, PICTURE_SIZE)?;
        let mut floor_times_ms = Vec::new();
        let (settling, measured) = frames.split_at(SETTLING_FRAMES);
        for round in std::iter::once(settling).chain(measured.chunks(ROUND_FRAMES)) {
            for frame in round {
                self.draw(frame, view)?;
            }
            for _ in round {
                let start = Instant::now();
                self.renderer.draw_floor(floor_target.target(), view)?;
                self.gpu.finish()?;
                floor_times_ms.push(milliseconds_since(start));
            }
        }
        Ok(floor_times_ms)
    }

    fn last_counters(&self) -> v1::LaneCounters {
        self.samples.last().map(|sample| sample.counters).unwrap_or_default()
    }

    fn typical(&self, measurement: fn(&FrameSample) -> f64) -> f64 {
        let by_frame: Vec<_> = self.samples.iter().map(measurement).collect();
        median_of_round_means(&by_frame)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scene, scale, particles, draw_calls, adapter, frames_per_second, cpu_frame_ms, .. } = self;
        writeln!(f, "{scene:?} at scale {scale}: {particles} particles in {draw_calls} calls, on {adapter}")?;
        let mut write_row =
            |path: &str, ms: f64, bytes: f64| writeln!(f, "{path:11}{ms:8.2} ms  {bytes:12.0} bytes uploaded");
        write_row("GPU path", self.frame_ms, self.upload_bytes)?;
        write_row("lane path", self.lane_path_frame_ms, self.lane_path_upload_bytes)?;
        writeln!(f, "floor      {:8.2} ms", self.floor_frame_ms)?;
        write!(f, "the GPU path draws {frames_per_second:.0} frames a second, ")?;
        write!(f, "with {cpu_frame_ms:.2} ms of CPU for each")
    }
}
