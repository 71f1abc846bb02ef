//! Runs the binary in temporary folders: to its end, in the background, or as a daemon.

mod daemon;
mod folder;
mod process;

use std::time::{Duration, Instant};

use serde_json::Value;

pub use self::daemon::{Daemon, FREE_PORT};
pub use self::folder::Folder;
#[cfg(feature = "viewer")]
pub use self::process::VirtualDisplay;
pub use self::process::{Background, Finished};

/// The manual's first example of events, which lasts two seconds.
pub const EXAMPLE_EVENTS: &str = include_str!("../../../../docs/campfire.jsonl");
/// The manual's long example of events.
pub const LAKESIDE_EVENTS: &str = include_str!("../../../../docs/lakeside.jsonl");

/// Only a broken build takes this long to reach a state, however busy the machine is.
const WAIT_LIMIT: Duration = Duration::from_secs(120);
const POLL_PERIOD: Duration = Duration::from_millis(50);

/// Waits until `holds` returns true.
#[track_caller]
pub fn wait_until(what: &str, holds: impl FnMut() -> bool) {
    wait_at_most(WAIT_LIMIT, what, holds);
}

/// Waits until `holds` returns true, and fails if that takes longer than `limit`.
#[track_caller]
pub fn wait_at_most(limit: Duration, what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + limit;
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(POLL_PERIOD);
    }
}

/// A line of events without its time, so that it is sent at once. It ends with a line break.
pub fn without_time(mut line: serde_json::Map<String, Value>) -> String {
    line.remove("at");
    format!("{}\n", Value::from(line))
}
