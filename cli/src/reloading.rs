//! Keeps a running daemon's library in step with its files.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use emberline_daemon::Daemon;
use emberline_effects::Library;
use emberline_effects::pack::is_pack;
use tokio::task::block_in_place;

use crate::shelves::Shelves;
use crate::watcher::{Reach, Watched, Watcher};

/// Starts watching, before the files are first read, so that no save is missed.
pub fn watch(paths: &[PathBuf]) -> std::io::Result<Watcher> {
    let mut watched = Watched::new();
    for path in paths {
        watched.insert((path.clone(), Reach::Tree));
        // A single effect's textures are somewhere about it.
        if path.is_file() && !is_pack(path) {
            watched.insert((Path::new(".").join(path).with_file_name(""), Reach::Nearby));
        }
    }
    Watcher::start(watched)
}

/// Reloads after each save, and never returns.
pub async fn follow(mut watcher: Watcher, mut shelves: Shelves, mut in_force: Arc<Library>, daemon: &Daemon) {
    let mut reported = shelves.left_out().to_vec();
    loop {
        watcher.saved().await;
        // A file that makes an importer panic must not end reloading for good.
        let read = block_in_place(|| catch_unwind(AssertUnwindSafe(|| (shelves.refresh(), shelves.library()))));
        let Ok((faults, library)) = read else {
            tracing::error!("reading the effects failed; the last good ones stay in use until the next save");
            continue;
        };
        for fault in faults.iter().filter(|fault| !reported.contains(*fault)) {
            tracing::warn!("{}; the last good version stays in use", fault.to_string().replace(char::is_control, " "));
        }
        reported = faults;
        // A pack that was copied over itself has the same digest, but reads that met the copy have failed.
        if library.digest() != in_force.digest() || in_force.has_failed_reads() {
            shelves.warn_of_gaps(&library);
            in_force = Arc::new(library);
            daemon.set_library(in_force.clone());
            tracing::info!(effects = in_force.names().count(), "reloaded");
        }
    }
}
