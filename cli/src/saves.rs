//! Tells when an effect or a texture has been saved.
//!
//! It watches folders and not files, since many editors save by renaming a new file into place.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::watch;
use tokio::time::timeout;

const EXTENSIONS: [&str; 5] = ["toml", "png", "gltf", "glb", "bin"];
/// A save is several events, and is over when none has come for this long.
const QUIET: Duration = Duration::from_millis(100);
const FOLDERS_MAX: usize = 256;

pub struct Saves {
    /// `None` where the system refuses one.
    watcher: Option<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
    touched: watch::Receiver<()>,
}

fn matters(event: &Event) -> bool {
    let mut extensions = event.paths.iter().filter_map(|path| path.extension());
    let ours = extensions.any(|extension| EXTENSIONS.iter().any(|ours| extension.eq_ignore_ascii_case(ours)));
    event.need_rescan() || (ours && !event.kind.is_access())
}

impl Saves {
    pub fn new() -> Self {
        let (touch, touched) = watch::channel(());
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if event.is_ok_and(|event| matters(&event)) {
                touch.send_replace(());
            }
        });
        let watcher = watcher.inspect_err(|error| tracing::warn!("saving will not reload the effect: {error}")).ok();
        Self { watcher, folders: BTreeSet::new(), touched }
    }

    /// Watches these folders too.
    pub fn watch(&mut self, folders: BTreeSet<PathBuf>) {
        let Some(watcher) = &mut self.watcher else { return };
        for folder in folders {
            if self.folders.len() < FOLDERS_MAX
                && self.folders.insert(folder.clone())
                && let Err(error) = watcher.watch(&folder, RecursiveMode::NonRecursive)
            {
                tracing::warn!("saving in {} will not reload the effect: {error}", folder.display());
            }
        }
    }

    /// Waits until a save has begun. Cancelling it loses nothing.
    pub async fn begun(&mut self) {
        if self.touched.changed().await.is_err() {
            std::future::pending().await
        }
    }

    /// Waits until it is over.
    pub async fn finished(&mut self) {
        while timeout(QUIET, self.begun()).await.is_ok() {}
    }
}
