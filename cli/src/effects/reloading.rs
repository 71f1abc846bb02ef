//! Keeps a running daemon's library in step with its files.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use emberline_daemon::Daemon;
use emberline_effects::pack::is_pack;
use emberline_effects::{EffectError, Library, Units};
use tokio::task::block_in_place;

use super::loader::LibraryLoader;
use super::watcher::{Reach, WatchedPaths, Watcher};
use crate::process::output::printable;

/// A daemon's library, with what it takes to read that again after each save.
pub struct Reloader {
    watcher: Watcher,
    loader: LibraryLoader,
    /// The library that the daemon has now.
    library: Arc<Library>,
    /// The faults of the last reading, which are not logged again while they last.
    logged_faults: Vec<EffectError>,
}

/// The outcome of reading all the files again.
struct Reading {
    faults: Vec<EffectError>,
    library: Library,
}

impl Reloader {
    /// Reads the effects at `paths` for a daemon to serve, and watches them.
    pub fn start(paths: &[PathBuf], units: Units) -> Result<Self> {
        // Watching starts before the files are first read, so that no save is missed.
        let watcher = Watcher::start(paths_to_watch(paths))?;
        let loader = LibraryLoader::read_to_serve(paths, units)?;
        let library = loader.library();
        loader.log_warnings(&library);
        let logged_faults = loader.left_out().to_vec();
        Ok(Self { watcher, loader, library: Arc::new(library), logged_faults })
    }

    /// The library as it was last read.
    pub fn library(&self) -> &Arc<Library> {
        &self.library
    }

    /// Gives the daemon a new library after each save that changes it. It never returns.
    pub async fn run(mut self, daemon: &Daemon) {
        loop {
            self.watcher.saved().await;
            // A file that makes an importer panic must not end reloading for good.
            match block_in_place(|| catch_unwind(AssertUnwindSafe(|| self.read_again()))) {
                Ok(reading) => self.apply(reading, daemon),
                Err(_) => {
                    tracing::error!("reading the effects failed; the last good ones stay in use until the next save");
                }
            }
        }
    }

    fn read_again(&mut self) -> Reading {
        let faults = self.loader.refresh();
        Reading { faults, library: self.loader.library() }
    }

    fn apply(&mut self, Reading { faults, library }: Reading, daemon: &Daemon) {
        for fault in faults.iter().filter(|fault| !self.logged_faults.contains(*fault)) {
            tracing::warn!("{}; the last good version stays in use", printable(fault));
        }
        self.logged_faults = faults;

        // A pack that was copied over itself has the same digest, but reads that met the copy have failed.
        if library.digest() != self.library.digest() || self.library.has_failed_reads() {
            self.loader.log_warnings(&library);
            self.library = Arc::new(library);
            daemon.set_library(self.library.clone());
            tracing::info!(effects = self.library.names().count(), "reloaded");
        }
    }
}

fn paths_to_watch(paths: &[PathBuf]) -> WatchedPaths {
    let mut watched = WatchedPaths::default();
    for path in paths {
        watched.add(path, Reach::Tree);
        if !is_pack(path) {
            watched.add_project_of(path);
        }
        // A single effect's textures are somewhere about it.
        if path.is_file() && !is_pack(path) {
            let folder = Path::new(".").join(path).with_file_name("");
            watched.add(folder, Reach::Nearby);
        }
    }
    watched
}
