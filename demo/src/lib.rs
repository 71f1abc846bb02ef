//! The demo's scripted game: a small night scene that uses every starter effect but `plaza`, and every kind of event.

use std::f64::consts::{FRAC_PI_2, TAU};

use emberline_proto::v1::{Event, Move, SetParameter, Spawn, Wind};
use glam::{DVec3, Quat};

/// How often the game speaks. Like most game servers, it does so less often than a stage ticks.
pub const UPDATES_PER_SECOND: u64 = 20;

/// A point for a camera to look at, and its distance from there along +Z.
pub const CAMERA: (DVec3, f64) = (DVec3::new(0.0, 2.9, 0.0), 13.5);

const CAMPFIRE: u64 = 1;
const FOUNTAIN: u64 = 2;
const PORTAL: u64 = 3;
const FIREWORKS: u64 = 4;
const SPARKS: u64 = 5;

const EXPLOSION_PERIOD: u64 = 4 * UPDATES_PER_SECOND;
const EXPLOSION_SITES: [[f64; 3]; 3] = [[2.2, 0.0, -9.0], [-13.0, 0.0, -11.0], [-3.0, 0.0, -13.0]];

/// The events of the game's update number `update`, from 0.
pub fn events(update: u64) -> Vec<Event> {
    let seconds = update as f64 / UPDATES_PER_SECOND as f64;
    let mut events = if update == 0 { set_the_scene() } else { Vec::new() };

    let (position, velocity) = sparkler(seconds);
    events.push(Move { velocity: Some(velocity.as_vec3().into()), ..Move::to(SPARKS, position) }.into());
    if update.is_multiple_of(UPDATES_PER_SECOND) {
        let gust = (seconds * 0.7).sin() as f32;
        events.push(Wind::new([0.5 + 0.5 * gust, 0.0, -0.2 * gust]).into());
        let value = 1.0 + 0.15 * (seconds * 0.5).sin() as f32;
        events.push(SetParameter { id: FOUNTAIN, name: "pressure".into(), value }.into());
    }
    if update % EXPLOSION_PERIOD == 10 {
        let site = (update / EXPLOSION_PERIOD) as usize;
        events.push(Spawn::new(0, "explosion", EXPLOSION_SITES[(site + 2) % EXPLOSION_SITES.len()]).into());
    }
    events
}

fn set_the_scene() -> Vec<Event> {
    let facing_in = Quat::from_rotation_y(-0.45);
    vec![
        Spawn { scale: Some(1.25), ..Spawn::new(CAMPFIRE, "campfire", [-0.6, 0.0, 4.2]) }.into(),
        Spawn::new(FOUNTAIN, "fountain", [-5.6, 0.0, 0.0]).into(),
        Spawn { rotation: Some(facing_in.into()), ..Spawn::new(PORTAL, "portal", [5.4, 0.0, 1.0]) }.into(),
        Spawn::new(FIREWORKS, "fireworks", [-7.0, 0.0, -30.0]).into(),
        Spawn::new(SPARKS, "sparks", sparkler(0.0).0).into(),
    ]
}

/// The position and velocity of something that circles the fire, throwing sparks.
fn sparkler(seconds: f64) -> (DVec3, DVec3) {
    const RADIUS: f64 = 2.4;
    const RADIANS_PER_SECOND: f64 = TAU / 9.0;
    let (sin, cos) = (seconds * RADIANS_PER_SECOND - FRAC_PI_2).sin_cos();
    let position = DVec3::new(-0.6 + RADIUS * cos, 1.3, 1.5 + RADIUS * sin);
    (position, DVec3::new(-sin, 0.0, cos) * RADIUS * RADIANS_PER_SECOND)
}
