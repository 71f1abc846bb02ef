//! `emberline recording export`: writes a part of a recording as PNG frames, as video, or as events.

mod events;
#[cfg(feature = "viewer")]
mod pictures;
#[cfg(feature = "viewer")]
mod png_frames;
#[cfg(feature = "viewer")]
mod sound_track;
#[cfg(feature = "viewer")]
mod video;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::output_path::OutputFlags;
use crate::recordings::{self, PartFlags};

const EVENT_EXTENSIONS: [&str; 3] = ["jsonl", "json", "ndjson"];
const VIDEO_EXTENSIONS: [&str; 5] = ["mp4", "mkv", "mov", "webm", "gif"];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// A folder of numbered PNG files
    #[value(alias = "frames")]
    Png,
    /// A video, through ffmpeg
    Video,
    /// JSON lines that `send` plays
    #[value(alias = "jsonl")]
    Events,
}

impl Format {
    /// The format that the path of `--out` implies.
    fn of_path(path: &Path) -> Result<Self> {
        let Some(extension) = path.extension().filter(|_| !path.is_dir()) else { return Ok(Self::Png) };
        let extension = extension.to_string_lossy().to_lowercase();
        if EVENT_EXTENSIONS.contains(&extension.as_str()) {
            Ok(Self::Events)
        } else if VIDEO_EXTENSIONS.contains(&extension.as_str()) {
            Ok(Self::Video)
        } else {
            bail!("cannot tell what to write to a .{extension} file; give --format, or a folder for PNG frames")
        }
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The recording to export
    file: PathBuf,
    /// What to write [default: by --out: events for .jsonl, video for .mp4, .mkv, .mov, .webm or .gif, png for a folder]
    #[arg(long, required_unless_present = "out")]
    format: Option<Format>,
    #[command(flatten)]
    part: PartFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[cfg(feature = "viewer")]
    #[command(flatten)]
    pictures: pictures::ExportPictureFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { file, format, part, output, .. } = &arguments;
    let format = match format {
        Some(format) => *format,
        None => Format::of_path(output.out.as_deref().unwrap_or(Path::new("")))?,
    };
    let recording = recordings::open_playable(file)?;
    let ticks = part.ticks(&recording)?;
    match format {
        Format::Events => events::export(&recording, ticks, &output.path(file, ".jsonl")?),
        #[cfg(feature = "viewer")]
        Format::Png => png_frames::export(&recording, ticks, &arguments.pictures, &output.path(file, "-frames")?),
        #[cfg(feature = "viewer")]
        Format::Video => video::export(&recording, ticks, &arguments.pictures, &output.path(file, ".mp4")?),
        #[cfg(not(feature = "viewer"))]
        Format::Png | Format::Video => bail!("this is a server build, which draws nothing; it exports only events"),
    }
}
