//! The demo's scripted game: two bands of mages fight on uneven ground beside a lake, while the day and the weather turn.
//! It uses every family of effect.

mod banner;
mod battle;

mod land;
mod scenery;

use emberline_proto::v1::Event;
use glam::DVec3;

/// How often the game speaks. Like most game servers, it sends its moves less often than that.
pub const UPDATES_PER_SECOND: u64 = 60;

/// A point for a camera to look at, its distance from there towards +Z, and how far it looks down.
pub const CAMERA: (DVec3, f64, f32) = (DVec3::new(0.0, 2.5, 0.0), 14.5, 0.17);

/// The events of the game's update number `update`, from 0.
pub fn events(update: u64) -> Vec<Event> {
    let mut events = Vec::new();
    land::events(update, &mut events);
    if update == 0 {
        events.extend(scenery::sky().chain(scenery::woods()));
    }
    battle::events(update, &mut events);
    events
}

fn seconds(update: u64) -> f64 {
    update as f64 / UPDATES_PER_SECOND as f64
}
