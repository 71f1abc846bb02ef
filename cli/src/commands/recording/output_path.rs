//! The flags that say where a tool writes. No tool overwrites its input, or anything else unless it is forced.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

#[derive(clap::Args)]
pub struct OutputFlags {
    /// Where to write [default: beside the input, under a new name]
    #[arg(long, short, value_name = "PATH")]
    pub(super) out: Option<PathBuf>,
    /// Replace what is there, unless it is the input
    #[arg(long)]
    force: bool,
}

impl OutputFlags {
    /// The path to write. By default it is the input's, with `ending` in place of its extension.
    pub(super) fn path(&self, input: &Path, ending: &str) -> Result<PathBuf> {
        let path = self.out.clone().unwrap_or_else(|| {
            let stem = input.file_stem().unwrap_or_default().to_string_lossy();
            input.with_file_name(format!("{stem}{ending}"))
        });
        // Comparing the paths would miss a link to the input.
        let is_input = same_file::is_same_file(input, &path).unwrap_or(false);
        ensure!(!is_input, "{} is the input, which no tool overwrites", path.display());
        ensure!(
            self.force || !is_occupied(&path),
            "{} exists; give another --out, or --force to replace it",
            path.display()
        );
        Ok(path)
    }
}

/// Whether a path is a folder or a file that is not empty.
fn is_occupied(path: &Path) -> bool {
    match std::fs::read_dir(path) {
        Ok(mut entries) => entries.next().is_some(),
        Err(_) => path.metadata().is_ok_and(|found| found.len() > 0),
    }
}
