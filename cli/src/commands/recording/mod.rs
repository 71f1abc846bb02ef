//! `emberline recording`: the tools that look into, check, repair, cut and export recordings.

mod export;
mod output_path;
mod verify;

use std::path::{Path, PathBuf};

use anyhow::Result;
use emberline_proto::clock;
use emberline_recording::tools;

use self::output_path::OutputFlags;
use crate::files::write_whole;
use crate::process::output;
use crate::recordings::{self, PartFlags, TickSpan};

#[derive(clap::Subcommand)]
pub enum Tool {
    /// Print a recording's length, its markers and the size of each source
    Info {
        /// The recording to describe
        file: PathBuf,
        /// Print one line of JSON
        #[arg(long)]
        json: bool,
    },
    /// Check a recording's checksums, decode all of it, and simulate its events again
    Verify(verify::Arguments),
    /// Write what can be read of a cut or damaged recording as a finished file
    Recover {
        /// The recording to recover
        file: PathBuf,
        #[command(flatten)]
        output: OutputFlags,
    },
    /// Write a part of a recording as a file of its own
    Cut {
        /// The recording to take the part from
        file: PathBuf,
        #[command(flatten)]
        part: PartFlags,
        #[command(flatten)]
        output: OutputFlags,
    },
    /// Write a recording as PNG frames, as video, or as JSON-line events
    Export(Box<export::Arguments>),
}

pub fn run(tool: Tool) -> Result<()> {
    match tool {
        Tool::Info { file, json } => print_info(&file, json),
        Tool::Verify(arguments) => verify::run(arguments),
        Tool::Recover { file, output } => copy(&file, &PartFlags::default(), &output.path(&file, "-recovered.mcap")?),
        Tool::Cut { file, part, output } => copy(&file, &part, &output.path(&file, "-cut.mcap")?),
        Tool::Export(arguments) => export::run(*arguments),
    }
}

fn print_info(file: &Path, json: bool) -> Result<()> {
    let recording = recordings::open(file)?;
    let ticks = TickSpan::of(&recording).unwrap_or_default();
    let info = tools::info(&recording, ticks.progress("reading"))?;
    output::report(&info, json)
}

/// Writes a part of `input` as a finished file, leaving out what is damaged.
fn copy(input: &Path, part: &PartFlags, out: &Path) -> Result<()> {
    let recording = recordings::open_playable(input)?;
    let ticks = part.ticks(&recording)?;
    let damages = write_whole(out, |file| {
        Ok(tools::copy(&recording, ticks.first..=ticks.last, file.reopen()?, ticks.progress("copying"))?)
    })?;
    for damage in damages {
        tracing::warn!("{damage}; it is left out");
    }
    let written = recordings::open(out)?;
    let seconds = written.seconds_at(TickSpan::of(&written)?.last);
    output::line(format_args!("wrote {} to {}", clock(seconds), out.display()))
}
