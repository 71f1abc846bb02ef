//! Tells when an effect, a texture or a pack has changed.
//!
//! # How it works
//! It lists the files under each watched path up to ten times a second, and compares their sizes and times with the last
//! listing. So it follows the *path*, whatever happens to it: an editor's rename, `git checkout`, a folder that is moved
//! into place, or a link that is pointed elsewhere. The system's own notifications follow the folder that was there at
//! first, and never come from a network share or from a folder that is mounted in a container.
//!
//! One save is often several changes, so it is announced at the first listing that finds no more:
//!
//! ```text
//! listing at     0 ms   100 ms    200 ms    300 ms
//! finds          same   changed   changed   same: a save is announced
//! ```

mod listing;

use std::time::{Duration, Instant};

use tokio::sync::watch;

use self::listing::Listing;
pub use self::listing::{Reach, WatchedPaths};

/// The time from one listing to the next, at least.
const PERIOD_MIN: Duration = Duration::from_millis(100);
/// The longest period that is chosen only to save work. A save is still announced well within a second.
const PROMPT_PERIOD_MAX: Duration = Duration::from_millis(600);
/// The pause is this many times as long as a listing took, if that is prompt. Watching then takes a 500th of a core.
const THRIFTY_PAUSE_PER_LISTING: u32 = 500;
/// The pause is at least this many times as long as a listing took, so a huge library takes a twentieth of a core.
const PAUSE_PER_LISTING_MIN: u32 = 20;
/// The longest that one save may last. Files that never rest are reloaded this often.
const SAVE_MAX: Duration = Duration::from_secs(2);

/// Watches on a thread of its own, which ends when this is dropped.
pub struct Watcher {
    /// The paths that the thread lists.
    #[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only a preview adds paths"))]
    paths: watch::Sender<WatchedPaths>,
    /// The thread marks this as changed after each save.
    saves: watch::Receiver<()>,
}

impl Watcher {
    /// Starts watching. It takes the first listing before it returns, so that no later change is missed.
    pub fn start(paths: WatchedPaths) -> std::io::Result<Self> {
        let first_listing = Listing::take(&paths, &Listing::default());
        let (path_sender, path_receiver) = watch::channel(paths);
        let (save_sender, save_receiver) = watch::channel(());
        let thread = std::thread::Builder::new().name("watcher".into());
        thread.spawn(move || poll(first_listing, &path_receiver, &save_sender))?;
        Ok(Self { paths: path_sender, saves: save_receiver })
    }

    /// Watches these paths too.
    #[cfg(feature = "viewer")]
    pub fn extend(&self, more: WatchedPaths) {
        self.paths.send_modify(|paths| paths.extend(more));
    }

    /// Waits until something has been saved. Cancelling the wait loses nothing.
    pub async fn saved(&mut self) {
        let has_thread_ended = self.saves.changed().await.is_err();
        if has_thread_ended {
            std::future::pending().await
        }
    }
}

/// Lists the paths again and again, until nobody waits for saves.
fn poll(mut listing: Listing, paths: &watch::Receiver<WatchedPaths>, saves: &watch::Sender<()>) {
    let mut pause = PERIOD_MIN;
    let mut save_began = None;
    while !saves.is_closed() {
        std::thread::sleep(pause);
        let started = Instant::now();
        // A copy, so that adding a path never waits for a listing.
        let watched = paths.borrow().clone();
        let next = Listing::take(&watched, &listing);
        let has_changed = !next.has_same_inputs(&listing);
        listing = next;

        if has_changed && save_began.is_none() {
            save_began = Some(started);
        }
        let is_save_over = save_began.is_some_and(|began| !has_changed || began.elapsed() > SAVE_MAX);
        if is_save_over {
            save_began = None;
            saves.send_replace(());
        }
        pause = if save_began.is_some() { PERIOD_MIN } else { pause_after(started.elapsed()) };
    }
}

/// Returns how long to wait after a listing that took this long and found no save under way.
fn pause_after(listing: Duration) -> Duration {
    let thrifty = (listing * THRIFTY_PAUSE_PER_LISTING).clamp(PERIOD_MIN, PROMPT_PERIOD_MAX);
    thrifty.max(listing * PAUSE_PER_LISTING_MIN)
}
