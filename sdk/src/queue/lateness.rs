//! Keeps an outage from playing effects long after their moment.
//!
//! A momentary event that has waited too long is dropped. But only the daemon knows how long an effect lasts. So a spawn
//! with an id says how late it is, and the daemon passes over one whose effect would have ended.

use std::time::Duration;

use emberline_proto::event::Persistence;
use emberline_proto::v1::{self, event::Kind};

/// An event that has waited longer than this for a connection is late.
const WAIT_MAX: Duration = Duration::from_secs(5);

/// Whether an event of this age is a momentary one that is no longer worth showing.
pub(super) fn is_stale(event: &v1::Event, age: Duration) -> bool {
    age > WAIT_MAX && event.kind.as_ref().is_some_and(|kind| kind.facts().persistence == Persistence::Momentary)
}

/// Tells a spawn how long ago the game sent it, if that is long enough to matter.
pub(super) fn mark_if_late(event: &mut v1::Event, age: Duration) {
    if let Some(Kind::Spawn(spawn)) = &mut event.kind
        && age > WAIT_MAX
    {
        spawn.late_seconds = age.as_secs_f32();
    }
}
