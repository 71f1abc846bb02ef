//! The fireball that a red mage throws in each round.

use emberline_proto::v1::{Event, Marker, Move, Spawn, Stop};
use glam::{DVec2, DVec3};

use super::mages::FIREBALL_THROWER;
use super::movement::{MOVE_PERIOD_UPDATES, move_along};
use super::round::ROUND_UPDATES;
use crate::clock::seconds;
use crate::landscape::ground;

const FIREBALL_ID: u64 = 20;
/// The X and Z of the places where fireballs land, one round after another.
const TARGETS: [DVec2; 3] = [DVec2::new(0.5, -12.0), DVec2::new(1.5, -7.5), DVec2::new(-1.5, -14.0)];
/// The update of a round at which the fireball is thrown.
const THROWN: u64 = 160;
/// The update of a round at which the fireball lands.
const LANDS: u64 = 238;
const HAND_HEIGHT_METRES: f64 = 1.7;
/// Four times the arc's offset from a straight line at the middle of the flight, in metres.
const BULGE: DVec3 = DVec3::new(7.0, 11.0, 0.0);

/// The flight of one round's fireball.
struct Flight {
    from: DVec3,
    to: DVec3,
    start_seconds: f64,
    end_seconds: f64,
}

impl Flight {
    fn of_round(round: u64) -> Self {
        let round_start = round * ROUND_UPDATES;
        let start_seconds = seconds(round_start + THROWN);
        let target = TARGETS[round as usize % TARGETS.len()];
        Self {
            from: FIREBALL_THROWER.position(start_seconds) + DVec3::Y * HAND_HEIGHT_METRES,
            to: ground(target.x, target.y),
            start_seconds,
            end_seconds: seconds(round_start + LANDS),
        }
    }

    fn position(&self, time: f64) -> DVec3 {
        let along = (time - self.start_seconds) / (self.end_seconds - self.start_seconds);
        self.from.lerp(self.to, along) + BULGE * along * (1.0 - along)
    }
}

/// Adds the fireball's events of one update.
pub(super) fn add_events(update: u64, events: &mut Vec<Event>) {
    let flight = Flight::of_round(update / ROUND_UPDATES);
    let in_round = update % ROUND_UPDATES;
    if in_round == THROWN {
        events.push(Spawn::new(FIREBALL_ID, "fireball", flight.from).into());
    }
    if (THROWN..LANDS).contains(&in_round) && in_round.is_multiple_of(MOVE_PERIOD_UPDATES) {
        events.push(move_along(FIREBALL_ID, update, |time| flight.position(time)).into());
    }
    if in_round == LANDS {
        events.extend([
            Move::to(FIREBALL_ID, flight.to).into(),
            Stop { id: FIREBALL_ID }.into(),
            Spawn::new(0, "explosion", flight.to).into(),
            Marker { label: "fireball lands".into() }.into(),
        ]);
    }
}
