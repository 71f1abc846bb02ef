//! Turns a path into the moves that a game server sends.

use emberline_proto::v1::Move;
use glam::{DVec3, Quat};

use crate::clock::seconds;

/// Moves go out once in this many updates, with a velocity to bridge the gap.
pub(super) const MOVE_PERIOD_UPDATES: u64 = 3;

/// A move along `path`, which gives a position for each time in seconds. Its velocity reaches the next move's position.
pub(super) fn move_along(id: u64, update: u64, path: impl Fn(f64) -> DVec3) -> Move {
    let here = path(seconds(update));
    let next = path(seconds(update + MOVE_PERIOD_UPDATES));
    let velocity = ((next - here) / seconds(MOVE_PERIOD_UPDATES)).as_vec3();
    // This points the instance's −Z along its velocity.
    let facing = Quat::from_rotation_y((-velocity.x).atan2(-velocity.z));
    Move { rotation: Some(facing.into()), velocity: Some(velocity.into()), ..Move::to(id, here) }
}
