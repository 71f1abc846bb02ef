//! Keeps an outage from playing effects long after their moment.
//!
//! Only the daemon knows how long an effect lasts. So a spawn with an id says how late it is, and the daemon passes over
//! one whose effect would have ended.

use std::time::Duration;

use emberline_proto::v1::{self, event::Kind};

/// A momentary event that has waited this long for a connection is no longer worth showing.
pub(crate) const STALE: Duration = Duration::from_secs(5);

/// Tells a spawn how long ago the game sent it, if that is long enough to matter.
pub(crate) fn mark_if_late(event: &mut v1::Event, age: Duration) {
    if let Some(Kind::Spawn(spawn)) = &mut event.kind
        && age > STALE
    {
        spawn.late_seconds = age.as_secs_f32();
    }
}
