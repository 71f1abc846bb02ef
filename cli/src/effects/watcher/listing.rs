//! The state of every watched file at one moment.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ffi::OsString;
use std::fs::Metadata;
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// How much to watch at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// The path itself, whatever its name, and all under it if it is a folder.
    Tree,
    /// A folder, which may be anyone's home, and the nearest folders under it, where a file's textures may be.
    Nearby,
    /// The files of one folder.
    #[cfg(feature = "viewer")]
    Folder,
}

impl Reach {
    /// The most folders that are listed, nearest first. The limit also ends a loop of links.
    fn folders_max(self) -> usize {
        match self {
            Self::Tree => 100_000,
            Self::Nearby => 64,
            #[cfg(feature = "viewer")]
            Self::Folder => 1,
        }
    }

    /// The most entries that are listed in all those folders together.
    fn entries_max(self) -> usize {
        if self == Self::Tree { 1_000_000 } else { 10_000 }
    }
}

/// Some paths, each with how much to watch there.
#[derive(Clone, Default)]
pub struct WatchedPaths(BTreeSet<(PathBuf, Reach)>);

impl WatchedPaths {
    pub fn add(&mut self, path: impl Into<PathBuf>, reach: Reach) {
        self.0.insert((path.into(), reach));
    }

    /// Watches the whole of the game's project that holds a path, since its effects' materials may be anywhere there.
    pub fn add_project_of(&mut self, path: &Path) {
        let Some(project) = emberline_effects::project_folder(path) else { return };
        let is_project_itself = path.canonicalize().is_ok_and(|path| path == project);
        if !is_project_itself {
            self.add(project, Reach::Tree);
        }
    }

    #[cfg(feature = "viewer")]
    pub(super) fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }
}

/// What tells one state of a file from another, without reading it.
///
/// `rsync`, `tar` and `cp -p` can give a new file the size and time of the old one, but not its inode and change time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Stamp {
    bytes: u64,
    modified: Option<SystemTime>,
    #[cfg(unix)]
    inode: u64,
    /// The whole seconds of the time at which the inode last changed.
    #[cfg(unix)]
    change_seconds: i64,
    /// The fraction of a second of that time.
    #[cfg(unix)]
    change_nanoseconds: i64,
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self {
            bytes: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: metadata.ino(),
            #[cfg(unix)]
            change_seconds: metadata.ctime(),
            #[cfg(unix)]
            change_nanoseconds: metadata.ctime_nsec(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct ListedFile {
    stamp: Stamp,
    /// Whether an effect could be read from the file. A log or a recording that grows in the same folder is no input.
    is_input: bool,
}

/// Every watched file at one moment.
#[derive(Debug, Default)]
pub(super) struct Listing {
    /// The key is the path as text, which compares many times faster than a path does.
    files: BTreeMap<OsString, ListedFile>,
}

impl Listing {
    /// Lists the files as they are now. The listing from `before` spares it reading those that have not changed.
    pub(super) fn take(paths: &WatchedPaths, before: &Self) -> Self {
        let mut listing = Self::default();
        for (path, reach) in &paths.0 {
            // A path that is missing lists as empty until it returns.
            let Ok(metadata) = path.metadata() else { continue };
            if metadata.is_dir() {
                listing.add_folder(path, *reach, before);
            } else {
                listing.files.insert(path.into(), ListedFile { stamp: Stamp::of(&metadata), is_input: true });
            }
        }
        listing
    }

    /// Whether every file that an effect could be read from is the same in both listings.
    pub(super) fn has_same_inputs(&self, other: &Self) -> bool {
        self.inputs().eq(other.inputs())
    }

    fn inputs(&self) -> impl Iterator<Item = (&OsString, Stamp)> {
        self.files.iter().filter(|(_, file)| file.is_input).map(|(path, file)| (path, file.stamp))
    }

    fn add_folder(&mut self, root: &Path, reach: Reach, before: &Self) {
        let mut entries_left = reach.entries_max();
        let mut folders = VecDeque::from([root.to_owned()]);
        for _ in 0..reach.folders_max() {
            let Some(folder) = folders.pop_front() else { return };
            let Ok(entries) = folder.read_dir() else { continue };
            for entry in entries.flatten().take(entries_left) {
                entries_left -= 1;
                let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
                if is_hidden {
                    continue;
                }
                // The entry's metadata is quicker to get, but only the path's follows a link, as reading an effect does.
                let path = entry.path();
                let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
                let metadata = if is_link { path.metadata() } else { entry.metadata() };
                match metadata {
                    Ok(metadata) if metadata.is_dir() && !emberline_effects::is_engine_cache(&path) => {
                        folders.push_back(path)
                    }
                    Ok(metadata) if metadata.is_file() => self.add_file(path, Stamp::of(&metadata), before),
                    _ => {}
                }
            }
        }
    }

    fn add_file(&mut self, path: PathBuf, stamp: Stamp, before: &Self) {
        // Telling whether it is an input may mean reading its start, so that is done only when it has changed.
        let is_input = match before.files.get(path.as_os_str()) {
            Some(known) if known.stamp == stamp => known.is_input,
            _ => emberline_effects::may_be_input(&path),
        };
        self.files.entry(path.into()).or_insert(ListedFile { stamp, is_input });
    }
}
