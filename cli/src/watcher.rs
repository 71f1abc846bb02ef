//! Tells when an effect, a texture or a pack has changed.
//!
//! # How it works
//! It lists the files under each watched path a few times a second, and compares their sizes and times with the last
//! listing. So it follows the *path*, whatever happens to it: an editor's rename, `git checkout`, a folder that is moved
//! into place, or a link that is turned. The system's own notifications follow the folder that was there at first, and
//! never come from a network share or from a folder that is mounted in a container.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use tokio::sync::watch;

/// The time from one listing to the next, at least.
const PERIOD_MIN: Duration = Duration::from_millis(100);
/// The pause after a listing is this many times as long as the listing took, so a huge library takes a twentieth of a core.
const PAUSE_PER_LISTING: u32 = 20;
/// A save is many changes, and is over when a listing finds no more. Files that never rest are reloaded this often.
const SAVE_MAX: Duration = Duration::from_secs(2);

/// How much to watch at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// The path itself, whatever its name, and all under it if it is a folder.
    Tree,
    /// A folder, which may be anyone's home, and the nearest under it, where a file's textures may be.
    Nearby,
    /// The files of one folder.
    #[cfg(feature = "viewer")]
    Folder,
}

impl Reach {
    /// The most folders and files that are listed, nearest first. It also ends a loop of links.
    fn limits(self) -> (usize, usize) {
        match self {
            Self::Tree => (100_000, 1_000_000),
            Self::Nearby => (64, 10_000),
            #[cfg(feature = "viewer")]
            Self::Folder => (1, 10_000),
        }
    }
}

pub type Watched = BTreeSet<(PathBuf, Reach)>;

/// Watches on a thread of its own, which ends when this is dropped.
pub struct Watcher {
    #[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only a preview adds paths"))]
    watched: watch::Sender<Watched>,
    saves: watch::Receiver<()>,
}

impl Watcher {
    /// Takes the first listing before it returns, so that no later change is missed.
    pub fn start(watched: Watched) -> std::io::Result<Self> {
        let first = Listing::take(&watched, &Listing::default());
        let (watched, paths) = watch::channel(watched);
        let (announce, saves) = watch::channel(());
        std::thread::Builder::new().name("watcher".into()).spawn(move || poll(first, &paths, &announce))?;
        Ok(Self { watched, saves })
    }

    /// Watches these too.
    #[cfg(feature = "viewer")]
    pub fn extend(&self, more: Watched) {
        self.watched.send_modify(|watched| watched.extend(more));
    }

    /// Waits until something has been saved. Cancelling it loses nothing.
    pub async fn saved(&mut self) {
        if self.saves.changed().await.is_err() {
            std::future::pending().await
        }
    }
}

fn poll(mut listing: Listing, paths: &watch::Receiver<Watched>, announce: &watch::Sender<()>) {
    let mut pause = PERIOD_MIN;
    let mut save_began = None;
    while !announce.is_closed() {
        std::thread::sleep(pause);
        let started = Instant::now();
        let watched = paths.borrow().clone();
        let next = Listing::take(&watched, &listing);
        let has_changed = !next.inputs().eq(listing.inputs());
        listing = next;
        if has_changed {
            save_began.get_or_insert(started);
        }
        if save_began.take_if(|began| !has_changed || began.elapsed() > SAVE_MAX).is_some() {
            announce.send_replace(());
        }
        pause = if save_began.is_some() { PERIOD_MIN } else { PERIOD_MIN.max(started.elapsed() * PAUSE_PER_LISTING) };
    }
}

/// What tells one state of a file from another, without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Stamp {
    bytes: u64,
    modified: Option<SystemTime>,
    /// `rsync`, `tar` and `cp -p` can give a new file the size and time of the old one, but not its inode and change time.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            bytes: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Listed {
    stamp: Stamp,
    /// False for what no effect can be read from, such as a log or a recording that grows in the same folder.
    is_input: bool,
}

/// Every watched file at one moment.
#[derive(Debug, Default)]
struct Listing(BTreeMap<PathBuf, Listed>);

impl Listing {
    fn take(watched: &Watched, before: &Self) -> Self {
        let mut listing = Self::default();
        for (path, reach) in watched {
            match path.metadata() {
                Ok(metadata) if metadata.is_dir() => listing.add_folder(path, *reach, before),
                Ok(metadata) => {
                    listing.0.insert(path.clone(), Listed { stamp: Stamp::of(&metadata), is_input: true });
                }
                // It lists as empty until it returns.
                Err(_) => {}
            }
        }
        listing
    }

    fn add_folder(&mut self, root: &Path, reach: Reach, before: &Self) {
        let (folders_max, mut entries_left) = reach.limits();
        let mut folders = VecDeque::from([root.to_owned()]);
        for _ in 0..folders_max {
            let Some(folder) = folders.pop_front() else { return };
            for entry in folder.read_dir().into_iter().flatten().flatten().take(entries_left) {
                entries_left -= 1;
                if entry.file_name().as_encoded_bytes().starts_with(b".") {
                    continue;
                }
                // The path's metadata follows a link, as reading the effect does, and the entry's does not.
                let path = entry.path();
                match path.metadata() {
                    Ok(metadata) if metadata.is_dir() => folders.push_back(path),
                    Ok(metadata) if metadata.is_file() => self.add_file(path, Stamp::of(&metadata), before),
                    _ => {}
                }
            }
        }
    }

    fn add_file(&mut self, path: PathBuf, stamp: Stamp, before: &Self) {
        // Telling whether it is an input may mean reading its start, so that is done only when it has changed.
        let is_input = match before.0.get(&path) {
            Some(known) if known.stamp == stamp => known.is_input,
            _ => emberline_effects::may_be_input(&path),
        };
        self.0.entry(path).or_insert(Listed { stamp, is_input });
    }

    fn inputs(&self) -> impl Iterator<Item = (&PathBuf, Stamp)> {
        self.0.iter().filter(|(_, listed)| listed.is_input).map(|(path, listed)| (path, listed.stamp))
    }
}
