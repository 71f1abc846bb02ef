//! `emberline pack` and `emberline promote`

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use emberline_effects::pack::{self, Baking, Pack, Promoted};
use emberline_effects::{Effect, Library};

use crate::scale::Scale;
use crate::{effects, output, progress};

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
    /// Threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    workers: Option<u16>,
    #[command(flatten)]
    scale: Scale,
}

pub fn run(Arguments { folder, out, base, workers, scale }: Arguments) -> Result<()> {
    ensure!(folder.is_dir(), "{} is not a folder", folder.display());
    let (base, bar) = (base.as_deref().map(Pack::open).transpose()?, RefCell::new(None));
    let check = |file: &Path, effect: &Effect| {
        effects::print_notes(file, effect.notes());
        emberline_sim::check(effect).map_err(|error| error.to_string())
    };
    let progress = |done: usize, all: usize| {
        bar.borrow_mut().get_or_insert_with(|| progress::counting("baking", all as u64))(done as u64)
    };
    let baked = pack::bake(
        &folder,
        &out,
        Baking {
            base: base.as_ref(),
            workers: workers.unwrap_or(0).into(),
            units: scale.units(),
            check: &check,
            progress: &progress,
        },
    );
    drop(bar);
    let baked = baked.map_err(|faults| {
        faults.iter().for_each(|fault| eprintln!("{fault}"));
        anyhow!("{} was not written", out.display())
    })?;
    for name in baked.needs.iter().filter(|name| Library::starter().get(name).is_none()) {
        tracing::warn!("a script names {name:?}, which is neither in the pack nor a starter effect");
    }
    output::line(format_args!(
        "{}: {} effects, {} bytes, revision {}",
        out.display(),
        baked.effects,
        out.metadata()?.len(),
        baked.revision
    ))
}

#[derive(clap::Args)]
pub struct Promotion {
    /// The new pack
    pack: PathBuf,
    /// The pack that daemons serve
    #[arg(long, value_name = "FILE")]
    to: PathBuf,
}

pub fn promote(Promotion { pack, to }: Promotion) -> Result<()> {
    match pack::promote(&pack, &to)? {
        Promoted::Active => output::line(format_args!("{} is in place", to.display())),
        Promoted::Pending(file) => output::line(format_args!(
            "it needs a newer Emberline, and waits in {} until one serves {}",
            file.display(),
            to.display()
        )),
    }
}
