//! Exports a recording as video, by piping raw pictures to ffmpeg, which then adds the sound.

use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use emberline_recording::Recording;
use emberline_viewer::OfflineMixer;

use super::pictures::{DEFAULT_FPS, DrawnPicture, ExportPictureFlags, draw_pictures};
use super::sound_track::SoundTrack;
use crate::files::write_whole;
use crate::process::output;
use crate::recordings::TickSpan;

/// A GIF counts in hundredths of a second, so its default rate is a whole number of them.
const GIF_DEFAULT_FPS: u32 = 25;
/// Browsers slow down any delay under two hundredths of a second.
const GIF_FPS_MAX: u32 = 50;

/// A GIF gets a palette that is made from its own pictures.
const GIF_OPTIONS: &[&str] = &["-vf", "split[a][b];[a]palettegen[p];[b][p]paletteuse"];
/// Players need 4:2:0, which needs even sides; and they assume BT.709 at these sizes.
const VIDEO_OPTIONS: &[&str] = &[
    "-vf",
    "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p",
    "-crf",
    "18",
    "-colorspace",
    "bt709",
];

pub(super) fn export(recording: &Recording, ticks: TickSpan, flags: &ExportPictureFlags, out: &Path) -> Result<()> {
    let is_gif = out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gif"));
    let fps = flags.fps.unwrap_or(if is_gif { GIF_DEFAULT_FPS } else { DEFAULT_FPS });
    ensure!(!is_gif || fps <= GIF_FPS_MAX, "a GIF plays at most {GIF_FPS_MAX} pictures a second; lower --fps");

    let count = write_whole(out, |file| {
        if is_gif {
            return encode_pictures(recording, ticks, flags, fps, GIF_OPTIONS, file.path(), |_| Ok(()));
        }
        let seconds_of = |picture_count: u64| picture_count as f64 / f64::from(fps);
        let mut sound_track = SoundTrack::new(recording)?;
        let count = encode_pictures(recording, ticks, flags, fps, VIDEO_OPTIONS, file.path(), |picture| {
            sound_track.hear(picture.cues, &picture.camera, seconds_of(picture.number))
        })?;
        if let Some(samples) = sound_track.finish(seconds_of(count))? {
            write_whole(file.path(), |with_sound| join_sound(file.path(), samples.path(), with_sound.path()))?;
        }
        Ok(count)
    })?;
    output::line(format_args!("wrote {count} frames to {}", out.display()))
}

/// Writes a silent video, and returns the number of its pictures. Each is then given to `on_picture`.
fn encode_pictures(
    recording: &Recording,
    ticks: TickSpan,
    flags: &ExportPictureFlags,
    fps: u32,
    output_options: &[&str],
    out: &Path,
    mut on_picture: impl FnMut(DrawnPicture) -> Result<()>,
) -> Result<u64> {
    let mut ffmpeg = start_ffmpeg(flags.size, fps, output_options, out)?;
    let mut pipe = ffmpeg.stdin.take().context("ffmpeg has no input")?;
    let drawn = draw_pictures(recording, ticks, flags, fps, |picture| {
        pipe.write_all(&picture.image)?;
        on_picture(picture)
    });
    // ffmpeg finishes when its input is closed. If it has failed, that is the cause of any broken pipe.
    drop(pipe);
    let status = ffmpeg.wait()?;
    ensure!(status.success(), "ffmpeg failed ({status})");
    drawn
}

/// Writes a copy of a silent video with a sound track of raw samples. ffmpeg chooses the codec that suits the file.
fn join_sound(video: &Path, samples: &Path, out: &Path) -> Result<()> {
    let status = Command::new("ffmpeg")
        .args(["-v", "error", "-nostdin", "-y", "-i"])
        .arg(std::path::absolute(video)?)
        .args(["-f", "f32le"])
        .args(["-ar", &OfflineMixer::SAMPLE_RATE.to_string()])
        .args(["-ac", &OfflineMixer::CHANNELS.to_string()])
        .arg("-i")
        .arg(samples)
        .args(["-codec:v", "copy"])
        .arg(std::path::absolute(out)?)
        .status()?;
    ensure!(status.success(), "ffmpeg failed to add the sound ({status})");
    Ok(())
}

fn start_ffmpeg([width, height]: [u32; 2], fps: u32, output_options: &[&str], out: &Path) -> Result<Child> {
    Command::new("ffmpeg")
        .args(["-v", "error", "-y"])
        .args(["-f", "rawvideo", "-pixel_format", "rgba"])
        .args(["-video_size", &format!("{width}x{height}")])
        .args(["-framerate", &fps.to_string()])
        .args(["-i", "-"])
        .args(output_options)
        .arg(std::path::absolute(out)?)
        .stdin(Stdio::piped())
        .spawn()
        .context("cannot run ffmpeg; install it, or export PNG frames")
}
