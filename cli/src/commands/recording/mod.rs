//! `emberline recording`

mod export;
#[cfg(feature = "viewer")]
mod film;
mod verify;

use std::path::{Path, PathBuf};

use anyhow::Result;
use emberline_proto::clock;
use emberline_recording::tools;

use crate::recordings::{self, Output, Part};
use crate::{output, progress};

#[derive(clap::Subcommand)]
pub enum Tool {
    /// Print its length, its markers and the size of each source
    Info {
        /// The recording
        file: PathBuf,
        /// Print one line of JSON
        #[arg(long)]
        json: bool,
    },
    /// Check its checksums, decode all of it, and simulate its events again
    Verify(verify::Arguments),
    /// Write what can be read of a cut or damaged one as a finished file
    Recover {
        /// The recording
        file: PathBuf,
        #[command(flatten)]
        output: Output,
    },
    /// Write a part of it as a file of its own
    Cut {
        /// The recording
        file: PathBuf,
        #[command(flatten)]
        part: Part,
        #[command(flatten)]
        output: Output,
    },
    /// Write it as PNG frames, as video, or as JSON-line events
    Export(Box<export::Arguments>),
}

pub fn run(tool: Tool) -> Result<()> {
    match tool {
        Tool::Info { file, json } => {
            let recording = recordings::open(&file)?;
            output::report(
                &tools::info(&recording, progress::through("reading", recording.span().unwrap_or_default()))?,
                json,
            )
        }
        Tool::Verify(arguments) => verify::run(arguments),
        Tool::Recover { file, output } => {
            copy(&file, &Part { from: None, to: None }, &output.path(&file, "-recovered.mcap")?)
        }
        Tool::Cut { file, part, output } => copy(&file, &part, &output.path(&file, "-cut.mcap")?),
        Tool::Export(arguments) => export::run(*arguments),
    }
}

fn copy(input: &Path, part: &Part, out: &Path) -> Result<()> {
    let recording = recordings::open_playable(input)?;
    let (from, to) = part.ticks(&recording)?;
    let damage = recordings::write_whole(out, |file| {
        Ok(tools::copy(&recording, from..=to, file.reopen()?, progress::through("copying", (from, to)))?)
    })?;
    damage.iter().for_each(|damage| tracing::warn!("{damage}; it is left out"));
    let copy = recordings::open(out)?;
    output::line(format_args!("wrote {} to {}", clock(copy.seconds_at(copy.span()?.1)), out.display()))
}
