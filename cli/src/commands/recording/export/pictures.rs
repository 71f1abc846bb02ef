//! Draws a recording picture by picture, for PNG files or for ffmpeg. It takes as long as it needs, and drops nothing.
//!
//! # How it works
//! Each tick of the recording is culled and decoded as it would be for a live view. Pictures are a fixed number of ticks
//! apart, and each is drawn from the first tick that is not before it. With 60 ticks and 24 pictures a second:
//!
//! ```text
//! picture             0    1      2    3
//! is due at tick      1    3.5    6    8.5
//! is drawn from tick  1    4      6    9
//! at an offset of     0    −0.5   0    −0.5
//! ```

use anyhow::{Result, anyhow, bail, ensure};
use emberline_codec::{Moment, Replica, Snapshot, SpatialIndex, ViewEncoder, ViewFilter};
use emberline_proto::v1::Cue;
use emberline_recording::{Cursor, Recording};
use emberline_viewer::{Camera, CameraController, Gpu, Offscreen, Renderer, Scene};
use image::RgbaImage;

use crate::recordings::TickSpan;
use crate::viewing::flags::{CameraFlags, PostFlags, aspect_of, parse_size, parse_speed};

pub(super) const DEFAULT_FPS: u32 = 60;
/// A picture that is due this little after a tick counts as on it, since its time is rounded.
const TICK_TOLERANCE: f64 = 1e-6;

#[derive(clap::Args)]
#[command(next_help_heading = "Pictures")]
pub struct ExportPictureFlags {
    /// The number of pictures a second; a GIF has at most 50 [default: 60, or 25 for a GIF]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=240))]
    pub(super) fps: Option<u32>,
    /// Play from 0.1 to 8 times as fast
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_speed)]
    speed: f64,
    /// The pictures' size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    pub(super) size: [u32; 2],
    #[command(flatten)]
    camera: CameraFlags,
    #[command(flatten)]
    post: PostFlags,
}

/// One picture of an export.
pub(super) struct DrawnPicture {
    /// Its place among the pictures, from 0.
    pub(super) number: u64,
    pub(super) image: RgbaImage,
    pub(super) camera: Camera,
    /// The sounds that have started since the picture before.
    pub(super) cues: Vec<Cue>,
}

/// Gives each picture to `on_picture`, and returns how many there were. Gaps are passed over.
pub(super) fn draw_pictures(
    recording: &Recording,
    ticks: TickSpan,
    flags: &ExportPictureFlags,
    fps: u32,
    mut on_picture: impl FnMut(DrawnPicture) -> Result<()>,
) -> Result<u64> {
    let rate = recording.description().rate;
    let ticks_per_picture = flags.speed * f64::from(rate.per_second()) / f64::from(fps);
    let mut view = OfflineView::new(recording, ticks, flags)?;
    let mut show_progress = ticks.progress("drawing");
    let mut cursor = Cursor::default();
    let mut start_tick = cursor.seek(recording, ticks.first)?.unwrap_or(ticks.first).0 as f64;
    let mut count = 0;

    while let Some(tick) = cursor.state().tick()
        && tick <= ticks.last
    {
        view.receive(&cursor.state().snapshot())?;
        loop {
            let ticks_played = count as f64 * ticks_per_picture;
            let offset_ticks = start_tick + ticks_played - tick.0 as f64;
            if offset_ticks > TICK_TOLERANCE {
                break;
            }
            // The camera keeps the recording's time, so that it trails an owner by as much at any speed.
            let image = view.draw(ticks_played * rate.tick_seconds(), Moment { ticks: offset_ticks as f32, rate })?;
            let cues = view.replica.take_cues().collect();
            on_picture(DrawnPicture { number: count, image, camera: view.camera.camera(), cues })?;
            count += 1;
        }
        show_progress(tick);

        let Some(next) = cursor.advance(recording)? else { break };
        if next.fresh {
            // After a gap, every source starts from a keyframe, and the missing ticks take no time.
            view.encoder.relist();
            start_tick += (next.tick().0 - tick.0 - 1) as f64;
        }
    }

    for damage in cursor.take_damage() {
        tracing::warn!("{damage}; the pictures skip to the next keyframe");
    }
    view.finish(count)?;
    Ok(count)
}

/// Both ends of one view, with no connection between them: the daemon's cull, and a viewer that draws off screen.
struct OfflineView<'a> {
    recording: &'a Recording,
    flags: &'a ExportPictureFlags,
    camera: CameraController,
    index: SpatialIndex,
    encoder: ViewEncoder,
    /// The sources that the view sees.
    replica: Replica,
    offscreen: Offscreen,
    renderer: Renderer,
    /// The device is dropped last, after all that was made on it.
    _gpu: Gpu,
}

impl<'a> OfflineView<'a> {
    fn new(recording: &'a Recording, ticks: TickSpan, flags: &'a ExportPictureFlags) -> Result<Self> {
        let camera = flags.camera.controller_in(recording, ticks, aspect_of(flags.size))?;
        let gpu = Gpu::headless()?;
        let mut renderer = Renderer::new(&gpu, Offscreen::FORMAT, Default::default());
        let offscreen = Offscreen::new(&gpu, flags.size)?;
        renderer.set_chain(flags.post.chain());
        Ok(Self {
            recording,
            flags,
            camera,
            index: SpatialIndex::default(),
            encoder: ViewEncoder::for_recording(recording.description().rate, usize::MAX),
            replica: Replica::default(),
            offscreen,
            renderer,
            _gpu: gpu,
        })
    }

    /// Takes in what the camera sees of one tick, with the textures and models that it needs.
    fn receive(&mut self, snapshot: &Snapshot<'_>) -> Result<()> {
        self.index.update(snapshot);
        let view = self.camera.view(self.flags.camera.view(), aspect_of(self.flags.size));
        let view_filter = ViewFilter::new(&view).map_err(|part| anyhow!("the {part} is out of range"))?;
        if let Some(frame) = self.encoder.frame(snapshot, &view_filter, &self.index) {
            self.replica.apply(frame)?;
        }
        self.replica.play_to(0.0);
        self.renderer.load_assets(&self.replica, |hash| self.recording.asset(hash))?;
        Ok(())
    }

    fn draw(&mut self, camera_seconds: f64, moment: Moment) -> Result<RgbaImage> {
        self.camera.aim(camera_seconds, &self.replica, moment, aspect_of(self.flags.size));
        let scene = Scene::of(&self.replica, self.camera.camera());
        self.renderer.draw_replica(&mut self.replica, moment, self.offscreen.target(), &scene)?;
        Ok(self.offscreen.read()?)
    }

    /// Logs the renderer's notices, and fails if the pictures cannot have shown what was asked for.
    fn finish(mut self, picture_count: u64) -> Result<()> {
        for notice in self.renderer.take_notices() {
            tracing::warn!("{notice}");
        }
        ensure!(picture_count > 0, "that part lies within a gap of the recording, so it has no picture");
        if let Some(owner) = self.camera.awaited_owner() {
            bail!("owner {owner} shows nothing in that part and those layers, so the camera could not follow it");
        }
        Ok(())
    }
}
