//! The demo's scripted game: two bands of mages fight on uneven ground beside a lake, while the day and the weather change.
//! It uses every family of effect.
//!
//! # How it works
//! The game has no state. [`events`] computes what a game server would send in any update from that update's number
//! alone, so the demo, the benchmarks and the tests all play exactly the same game.
//!
//! ```text
//! update 0             the ground, the lake, the sky, the trees and the mages appear, and the spells are preloaded
//! every 3rd update     the mages move, and the banners wave
//! every 6th update     the rain, the snow and the fog change
//! every 240 updates    a round of the fight repeats
//! every 1,560 updates  the weather repeats: it is clear, it rains, and it snows
//! ```

mod battle;
mod clock;
mod landscape;

use emberline_proto::v1::Event;
use glam::DVec3;

pub use self::clock::UPDATES_PER_SECOND;

/// A place for a camera that looks along −Z.
#[derive(Clone, Copy, Debug)]
pub struct Viewpoint {
    /// The point that the camera looks at.
    pub target: DVec3,
    /// The camera's distance from its target, in metres.
    pub distance: f64,
    /// How far the camera looks down, in radians.
    pub pitch: f32,
}

/// Where the demo's camera starts.
pub const CAMERA: Viewpoint = Viewpoint { target: DVec3::new(0.0, 2.5, 0.0), distance: 14.5, pitch: 0.17 };

/// The events of the game's update number `update`, from 0.
pub fn events(update: u64) -> Vec<Event> {
    let mut events = Vec::new();
    landscape::add_events(update, &mut events);
    battle::add_events(update, &mut events);
    events
}
