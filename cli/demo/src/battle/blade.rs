//! The blade of light that the duellist whirls, twice in each round.

use emberline_proto::v1::{Event, Owner, Part, Socket, Spawn, Stop, Trigger};
use glam::{DVec3, Quat, Vec3};

use super::mages::{DUELLIST, TORCH_CARRIER};
use super::round::ROUND_UPDATES;
use crate::clock::seconds;

const BLADE_ID: u64 = 21;
/// The name of the duellist's part that the blade is attached to.
const HILT: &str = "hilt";
const RADIANS_PER_SECOND: f32 = 13.0;

const PERIOD_UPDATES: u64 = ROUND_UPDATES / 2;
// These are updates of that period.
const APPEARS: u64 = 25;
const HITS: u64 = 70;
const STOPS: u64 = 85;

/// Adds the blade's events of one update.
pub(super) fn add_events(update: u64, events: &mut Vec<Event>) {
    let in_period = update % PERIOD_UPDATES;
    // The hilt moves in every update, and not only with the mages, so that the blade's arc is smooth.
    if (APPEARS..=STOPS).contains(&in_period) {
        events.push(Owner { id: DUELLIST.id, parts: vec![hilt(update)], ..Owner::default() }.into());
    }
    match in_period {
        APPEARS => {
            let attach = Some(Socket::new(DUELLIST.id, HILT));
            events.push(Spawn { attach, ..Spawn::new(BLADE_ID, "slash", DVec3::ZERO) }.into());
        }
        HITS => events.push(Trigger { id: TORCH_CARRIER.id, kind: "hit".into(), intensity: 0.3 }.into()),
        STOPS => events.push(Stop { id: BLADE_ID }.into()),
        _ => {}
    }
}

fn hilt(update: u64) -> Part {
    let heading = seconds(update) as f32 * RADIANS_PER_SECOND;
    let tilt = 1.3 + 0.4 * (0.31 * heading).sin();
    let rotation = Quat::from_rotation_y(heading) * Quat::from_rotation_z(tilt);
    Part { name: HILT.into(), position: Some(Vec3::Y.into()), rotation: Some(rotation.into()) }
}
