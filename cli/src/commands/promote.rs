//! `emberline promote`: checks a pack, and puts it in place of the one that daemons serve.

use std::path::PathBuf;

use anyhow::Result;
use emberline_effects::pack::{Promoted, promote};

use crate::process::output;

#[derive(clap::Args)]
pub struct Arguments {
    /// The new pack
    pack: PathBuf,
    /// The pack that daemons serve
    #[arg(long, value_name = "FILE")]
    to: PathBuf,
}

pub fn run(Arguments { pack, to }: Arguments) -> Result<()> {
    match promote(&pack, &to)? {
        Promoted::Active => output::line(format_args!("{} is in place", to.display())),
        Promoted::Pending(file) => output::line(format_args!(
            "it needs a newer Emberline, and waits in {} until one serves {}",
            file.display(),
            to.display()
        )),
    }
}
