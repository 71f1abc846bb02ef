//! `emberline pack`: bakes a folder of effects into one file.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use emberline_effects::pack::{BakeOptions, Pack, bake};
use emberline_effects::{Effect, Library};

use crate::effects::{ScaleFlags, print_notes};
use crate::process::output;
use crate::process::progress::Progress;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder of effect files
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The pack to write; one that is there is replaced only when the new one is complete
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Write an overlay, which holds only what differs from this pack
    #[arg(long, value_name = "FILE")]
    base: Option<PathBuf>,
    /// The number of threads to bake on [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    workers: Option<u16>,
    #[command(flatten)]
    scale: ScaleFlags,
}

pub fn run(Arguments { folder, out, base, workers, scale }: Arguments) -> Result<()> {
    ensure!(folder.is_dir(), "{} is not a folder", folder.display());
    let base = base.as_deref().map(Pack::open).transpose()?;

    // The number of effects is known only at the first report, so the bar is made then.
    let progress = RefCell::new(None);
    let show_progress = |done: usize, total: usize| {
        let mut progress = progress.borrow_mut();
        progress.get_or_insert_with(|| Progress::new("baking", total as u64)).set(done as u64);
    };
    let baking = BakeOptions {
        base: base.as_ref(),
        workers: workers.unwrap_or(0).into(),
        units: scale.units(),
        check: &check_effect,
        progress: &show_progress,
    };
    let outcome = bake(&folder, &out, baking);
    // This clears the bar before anything else is printed.
    drop(progress);

    let baked = match outcome {
        Ok(baked) => baked,
        Err(faults) => {
            for fault in faults {
                eprintln!("{fault}");
            }
            bail!("{} was not written", out.display());
        }
    };
    for name in baked.needs.iter().filter(|name| Library::starter().get(name).is_none()) {
        tracing::warn!("a script names {name:?}, which is neither in the pack nor a starter effect");
    }
    let bytes = out.metadata()?.len();
    output::line(format_args!(
        "{}: {} effects, {bytes} bytes, revision {}",
        out.display(),
        baked.effects,
        baked.revision
    ))
}

fn check_effect(file: &Path, effect: &Effect) -> Result<(), String> {
    print_notes(file, effect.notes());
    emberline_sim::check(effect).map_err(|error| error.to_string())
}
