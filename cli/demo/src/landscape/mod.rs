//! Everything around the fight: the ground, the lake, the camp, the sky, the woods and the weather.

mod curves;
mod sky;
mod terrain;
mod weather;
mod woods;

use emberline_proto::v1::{Event, Ground, Spawn, TimeOfDay, Water};
use glam::{DVec3, Quat};

pub(crate) use self::terrain::ground;
use self::terrain::{CAMP, LAKE};

/// Adds the landscape's events of one update.
pub(crate) fn add_events(update: u64, events: &mut Vec<Event>) {
    if update == 0 {
        events.extend(set_the_scene());
    }
    weather::add_events(update, events);
    if update == 0 {
        events.extend(sky::objects());
        events.extend(woods::models());
    }
}

/// The ground, the water, the time of day, and the effects that play for ever.
fn set_the_scene() -> [Event; 8] {
    let lake_centre = DVec3::new(LAKE.x, 0.0, LAKE.y);
    let lake = Water { id: 2, position: Some(lake_centre.into()), length: 38.0, width: 48.0, ..Water::default() };
    let portal_rotation = Quat::from_rotation_y(0.5);
    let portal = Spawn { rotation: Some(portal_rotation.into()), ..Spawn::new(0, "portal", ground(-10.0, -6.5)) };
    [
        // The terrain takes the place of the stage's level ground.
        Ground::at(None).into(),
        terrain::terrain().into(),
        lake.into(),
        TimeOfDay { fraction: 0.728, day_seconds: 240.0 }.into(),
        Spawn::new(0, "campfire", ground(CAMP.x, CAMP.y)).into(),
        portal.into(),
        Spawn::new(0, "fireflies", ground(-8.0, 1.0)).into(),
        Spawn::new(0, "fireflies", ground(9.0, -7.0).with_y(0.0)).into(),
    ]
}
