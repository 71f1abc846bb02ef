//! Draws a recording frame by frame, for PNG files or for ffmpeg. It takes as long as it needs, and drops nothing.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use emberline_codec::{Moment, Replica, SpatialIndex, ViewEncoder, ViewFilter};
use emberline_proto::Tick;
use emberline_recording::{Cursor, Recording};
use emberline_viewer::{Gpu, Offscreen, Renderer, Scene};
use image::RgbaImage;

use crate::viewing::{self, Grading, Looking};
use crate::{output, progress, recordings};

const FPS: u32 = 60;
/// A GIF counts in hundredths of a second, and browsers slow down any delay under two of them.
const GIF_FPS: u32 = 25;
const GIF_FPS_MAX: u32 = 50;

#[derive(clap::Args)]
#[command(next_help_heading = "Pictures")]
pub struct Shot {
    /// Pictures a second; a GIF has at most 50 [default: 60, or 25 for a GIF]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=240))]
    fps: Option<u32>,
    /// From 0.1 to 8 times as fast
    #[arg(long, value_name = "N", default_value = "1", value_parser = viewing::speed)]
    speed: f64,
    /// Their size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = viewing::size)]
    size: [u32; 2],
    #[command(flatten)]
    looking: Looking,
    #[command(flatten)]
    grading: Grading,
}

/// Removes the frames of an earlier, longer export, from number `first` on.
fn remove_frames(folder: &Path, first: u64) -> Result<()> {
    let mut stale = (first..).map(|number| frame_path(folder, number)).take_while(|path| path.is_file());
    stale.try_for_each(|path| std::fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display())))
}

fn frame_path(folder: &Path, number: u64) -> PathBuf {
    folder.join(format!("{number:06}.png"))
}

impl Shot {
    pub fn frames(&self, recording: &Recording, ticks: (Tick, Tick), folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
        let save = |number, picture| viewing::write_png(picture, &frame_path(folder, number));
        let count = self.shoot(recording, ticks, self.fps.unwrap_or(FPS), save)?;
        remove_frames(folder, count)?;
        output::line(format_args!("wrote {count} frames to {}", folder.display()))
    }

    pub fn video(&self, recording: &Recording, ticks: (Tick, Tick), out: &Path) -> Result<()> {
        let [width, height] = self.size;
        let is_gif = out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gif"));
        let fps = self.fps.unwrap_or(if is_gif { GIF_FPS } else { FPS });
        ensure!(!is_gif || fps <= GIF_FPS_MAX, "a GIF plays at most {GIF_FPS_MAX} pictures a second; lower --fps");
        // Players need 4:2:0, which needs even sides; and they assume BT.709 at these sizes.
        let filter = if is_gif {
            "split[a][b];[a]palettegen[p];[b][p]paletteuse"
        } else {
            "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p"
        };
        let count = recordings::write_whole(out, |file| {
            let mut ffmpeg = Command::new("ffmpeg")
                .args(["-v", "error", "-y", "-f", "rawvideo", "-pixel_format", "rgba"])
                .args([
                    "-video_size",
                    &format!("{width}x{height}"),
                    "-framerate",
                    &fps.to_string(),
                    "-i",
                    "-",
                    "-vf",
                    filter,
                ])
                .args(if is_gif { &[][..] } else { &["-crf", "18", "-colorspace", "bt709"] })
                .arg(std::path::absolute(file.path())?)
                .stdin(Stdio::piped())
                .spawn()
                .context("cannot run ffmpeg; install it, or export PNG frames")?;
            let mut input = ffmpeg.stdin.take().context("ffmpeg has no input")?;
            let shot = self.shoot(recording, ticks, fps, |_, picture| Ok(input.write_all(&picture)?));
            drop(input);
            let status = ffmpeg.wait()?;
            ensure!(status.success(), "ffmpeg failed ({status})");
            shot
        })?;
        output::line(format_args!("wrote {count} frames to {}", out.display()))
    }

    /// Returns how many pictures it took. Gaps are passed over.
    fn shoot(
        &self,
        recording: &Recording,
        (from, to): (Tick, Tick),
        fps: u32,
        mut take: impl FnMut(u64, RgbaImage) -> Result<()>,
    ) -> Result<u64> {
        let (rate, aspect) = (recording.description().rate, self.size[0] as f32 / self.size[1] as f32);
        let mut camera = self.looking.camera_in(recording, (from, to), aspect)?;
        let gpu = Gpu::headless()?;
        let (mut renderer, offscreen) =
            (Renderer::new(&gpu, Offscreen::FORMAT, Default::default()), Offscreen::new(&gpu, self.size)?);
        renderer.set_chain(self.grading.chain());
        let (mut cursor, mut encoder, mut index) =
            (Cursor::default(), ViewEncoder::whole(rate, usize::MAX), SpatialIndex::default());
        let (mut replica, mut progress) = (Replica::default(), progress::through("drawing", (from, to)));
        let step = self.speed * f64::from(rate.per_second()) / f64::from(fps);
        let (mut start, mut count) = (cursor.seek(recording, from)?.unwrap_or(from).0 as f64, 0);
        while let Some(tick) = cursor.state().tick().filter(|&tick| tick <= to) {
            let snapshot = cursor.state().snapshot();
            index.update(&snapshot);
            let view_filter = ViewFilter::new(&camera.view(self.looking.view(), aspect))
                .map_err(|part| anyhow::anyhow!("the {part} is out of range"))?;
            encoder.frame(&snapshot, &view_filter, &index).map_or(Ok(()), |frame| replica.apply(frame))?;
            renderer.load_assets(&replica, |hash| recording.asset(hash))?;
            while let ticks @ ..=1e-6 = start + count as f64 * step - tick.0 as f64 {
                let moment = Moment { ticks: ticks as f32, rate };
                // The camera keeps the recording's time, so that it trails an owner by as much at any speed.
                camera.aim(count as f64 * step * rate.tick_seconds(), &replica, moment, aspect);
                let scene = Scene::of(&replica, camera.camera());
                renderer.draw_replica(&mut replica, moment, offscreen.target(), &scene)?;
                take(count, offscreen.read()?)?;
                count += 1;
            }
            progress(tick);
            let Some(next) = cursor.advance(recording)? else { break };
            if next.fresh {
                encoder.relist();
                start += (next.tick().0 - tick.0 - 1) as f64;
            }
        }
        cursor
            .take_damage()
            .iter()
            .for_each(|damage| tracing::warn!("{damage}; the pictures skip to the next keyframe"));
        renderer.take_notices().iter().for_each(|notice| tracing::warn!("{notice}"));
        ensure!(count > 0, "that part lies within a gap of the recording, so it has no picture");
        if let Some(owner) = camera.awaited_owner() {
            bail!("owner {owner} shows nothing in that part and those layers, so the camera could not follow it");
        }
        Ok(count)
    }
}
