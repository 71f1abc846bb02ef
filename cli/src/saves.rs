//! Tells when an effect or a texture has been saved.
//!
//! It watches folders and not files, since many editors save by renaming a new file into place.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::watch;
use tokio::time::timeout;

const EXTENSIONS: &str = "toml png jpg jpeg dds ktx2 tga tif tiff gltf glb bin efkproj efkefc efkmodel p plist pex";
/// A save is several events, and is over when none has come for this long.
const QUIET: Duration = Duration::from_millis(100);
const FOLDERS_MAX: usize = 256;

pub struct Saves {
    /// `None` where the system refuses one.
    watcher: Option<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
    touched: watch::Receiver<()>,
}

/// What has no extension may be a folder of effects that came or went.
fn matters(event: &Event, names: &[OsString]) -> bool {
    let ours = |path: &PathBuf| {
        path.extension().is_none_or(|extension| EXTENSIONS.split(' ').any(|ours| extension.eq_ignore_ascii_case(ours)))
            || names.iter().any(|name| path.ends_with(name))
    };
    event.need_rescan() || (event.paths.iter().any(ours) && !event.kind.is_access())
}

impl Saves {
    /// Files of these names count too, whatever their extensions.
    pub fn named(names: Vec<OsString>) -> Self {
        let (touch, touched) = watch::channel(());
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if event.is_ok_and(|event| matters(&event, &names)) {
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

    /// Watches all that is or comes to be under a folder.
    pub fn watch_tree(&mut self, folder: &Path) {
        if let Some(Err(error)) = self.watcher.as_mut().map(|watcher| watcher.watch(folder, RecursiveMode::Recursive)) {
            tracing::warn!("saving in {} will not reload its effects: {error}", folder.display());
        }
    }

    /// Watches a folder, which may be anyone's home, and the nearest under it, where a file's textures may be.
    pub fn watch_around(&mut self, folder: &Path) {
        let (mut found, mut at) = (vec![folder.to_owned()], 0);
        while at < found.len() && found.len() < FOLDERS_MAX / 4 {
            let entries = found[at].read_dir().into_iter().flatten().flatten();
            let shown = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
            found.extend(shown.map(|entry| entry.path()).filter(|path| path.is_dir()).take(FOLDERS_MAX / 4));
            at += 1;
        }
        self.watch(found.into_iter().collect());
    }

    /// Waits until a save has begun. Cancelling it loses nothing.
    pub async fn begun(&mut self) {
        if self.touched.changed().await.is_err() {
            std::future::pending().await
        }
    }

    /// Waits until it is over, or for two seconds in a folder that never rests.
    pub async fn finished(&mut self) {
        _ = timeout(QUIET * 20, async { while timeout(QUIET, self.begun()).await.is_ok() {} }).await;
    }
}
