//! The register of the files that this process is writing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::lock::lock;

/// The files that this process is writing. On disk, one of those looks the same as one that a crash has cut.
static OPEN_PATHS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// The path of a file that is being written. No size limit removes the file while this lives.
#[derive(Debug)]
pub(super) struct OpenPath(PathBuf);

impl OpenPath {
    /// Enters a path in the register, until the result is dropped.
    pub(super) fn register(path: PathBuf) -> Self {
        lock(&OPEN_PATHS).insert(path.clone());
        Self(path)
    }

    /// Whether any recorder of this process is writing to a path.
    pub(super) fn is_registered(path: &Path) -> bool {
        lock(&OPEN_PATHS).contains(path)
    }

    /// The file's path.
    pub(super) fn as_path(&self) -> &Path {
        &self.0
    }
}

impl Drop for OpenPath {
    fn drop(&mut self) {
        lock(&OPEN_PATHS).remove(&self.0);
    }
}
