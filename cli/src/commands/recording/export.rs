//! `emberline recording export`

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use emberline_proto::Tick;
use emberline_recording::{Cursor, Recording};
use emberline_sdk::LineWriter;

use crate::recordings::{self, Output, Part};
use crate::{output, progress};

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

#[derive(clap::Args)]
pub struct Arguments {
    /// The recording
    file: PathBuf,
    /// What to write [default: by --out: events for .jsonl, video for .mp4, .mkv, .mov, .webm or .gif, png for a folder]
    #[arg(long, required_unless_present = "out")]
    format: Option<Format>,
    #[command(flatten)]
    part: Part,
    #[command(flatten)]
    output: Output,
    #[cfg(feature = "viewer")]
    #[command(flatten)]
    shot: super::film::Shot,
}

fn format_of(path: &Path) -> Result<Format> {
    match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
        _ if path.is_dir() => Ok(Format::Png),
        None => Ok(Format::Png),
        Some("jsonl" | "json" | "ndjson") => Ok(Format::Events),
        Some(video) if VIDEO_EXTENSIONS.contains(&video) => Ok(Format::Video),
        Some(other) => bail!("cannot tell what to write to a .{other} file; give --format, or a folder for PNG frames"),
    }
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { file, format, part, output, .. } = &arguments;
    let format = format.map_or_else(|| format_of(output.out.as_deref().unwrap_or(Path::new(""))), Ok)?;
    let recording = recordings::open_playable(file)?;
    let ticks = part.ticks(&recording)?;
    match format {
        Format::Events => events(&recording, ticks, &output.path(file, ".jsonl")?),
        #[cfg(feature = "viewer")]
        Format::Png => arguments.shot.frames(&recording, ticks, &output.path(file, "-frames")?),
        #[cfg(feature = "viewer")]
        Format::Video => arguments.shot.video(&recording, ticks, &output.path(file, ".mp4")?),
        #[cfg(not(feature = "viewer"))]
        Format::Png | Format::Video => bail!("this is a server build, which draws nothing; it exports only events"),
    }
}

fn events(recording: &Recording, (from, to): (Tick, Tick), out: &Path) -> Result<()> {
    if from > Tick(1) {
        tracing::warn!("the stage began before this part, so events that name earlier instances will be refused");
    }
    let count = recordings::write_whole(out, |file| {
        let (mut cursor, mut lines, mut file, mut count) =
            (Cursor::default(), LineWriter::default(), BufWriter::new(file), 0);
        let mut progress = progress::through("exporting", (from, to));
        cursor.seek_before(recording, from)?;
        while let Some(entry) = cursor.advance(recording)?.filter(|entry| entry.tick() <= to) {
            let seconds = recording.seconds_at(entry.tick()) - recording.seconds_at(from);
            for sent in entry.events.iter().filter(|_| entry.tick() >= from) {
                for line in sent.events.iter().filter_map(|event| lines.line(seconds, &sent.sender, event)) {
                    writeln!(file, "{line}")?;
                    count += 1;
                }
            }
            progress(entry.tick());
        }
        cursor
            .take_damage()
            .iter()
            .for_each(|damage| tracing::warn!("{damage}; the events up to the next keyframe are left out"));
        file.flush()?;
        Ok(count)
    })?;
    output::line(format_args!("wrote {count} events to {}", out.display()))
}
