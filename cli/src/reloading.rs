//! Keeps a running daemon's library in step with its files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use emberline_daemon::Daemon;
use emberline_effects::pack::is_pack;
use tokio::task::spawn_blocking;

use crate::saves::Saves;
use crate::shelves::Shelves;

/// Starts watching, before the files are first read, so that no save is missed.
pub fn watch(paths: &[PathBuf]) -> Saves {
    let mut saves = Saves::named(paths.iter().filter_map(|path| Some(path.file_name()?.into())).collect());
    for path in paths {
        let folder = Path::new(".").join(path).with_file_name("");
        match path.is_dir() {
            true => saves.watch_tree(path),
            false if is_pack(path) => saves.watch([folder].into()),
            false => saves.watch_around(&folder),
        }
    }
    saves
}

/// Never returns. `digest` is that of the library in force.
pub async fn follow(mut saves: Saves, mut shelves: Shelves, mut digest: String, daemon: &Daemon) {
    let mut told = shelves.left_out().to_vec();
    loop {
        saves.begun().await;
        saves.finished().await;
        let read = spawn_blocking(move || (shelves.refresh(), shelves.library(), shelves)).await;
        let Ok((faults, library, refreshed)) = read else {
            tracing::error!("reading the effects failed; they will not be reloaded again");
            return std::future::pending().await;
        };
        for fault in faults.iter().filter(|fault| !told.contains(*fault)) {
            tracing::warn!("{}; the last good version stays in use", fault.to_string().replace(char::is_control, " "));
        }
        (shelves, told) = (refreshed, faults);
        if std::mem::replace(&mut digest, library.digest()) != digest {
            shelves.warn_of_gaps(&library);
            let effects = library.names().count();
            daemon.set_library(Arc::new(library));
            tracing::info!(effects, "reloaded");
        }
    }
}
