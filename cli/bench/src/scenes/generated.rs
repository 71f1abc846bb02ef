//! The effects and events of the scenes that are made from the starter effect `plaza`.

use emberline_effects::format::{Collision, EffectFile, Emitter};
use emberline_effects::{Effect, Library};
use emberline_proto::v1::{Collider, Event, Move, Spawn, Wind, collider};
use glam::{DVec3, Vec3};

use crate::error::Error;

/// The ground that one `plaza` takes, in metres.
const TILE_SIZE: DVec3 = DVec3::new(20.0, 0.0, 10.0);

/// The swarm is a square with this many emitters along each side.
const SWARM_SIDE: u32 = 100;
const SWARM_SPACING_METRES: f64 = 2.0;
/// The swarm has one effect for each of the emitters in the file of `plaza`.
const SWARM_EFFECTS: u32 = 10;

/// The starter effects, with `gusty`, and with `swarm-0` to `swarm-9`.
pub(super) fn library() -> Result<Library, Error> {
    let mut library = Library::starter();
    let plaza = library.get("plaza").ok_or("the starter library has no plaza")?.file().clone();

    let mut gusty = plaza.clone();
    for emitter in &mut gusty.emitters {
        emitter.motion.wind = 0.5;
        emitter.motion.collision = Some(Collision::default());
    }
    library.insert(Effect::from_definition("gusty", gusty)?);

    for (number, emitter) in plaza.emitters.iter().enumerate() {
        let mut small = Emitter { position: [0.0, 1.0, 0.0], copies: Vec::new(), ..emitter.clone() };
        small.emit.rate = 10.0.into();
        let file = EffectFile { emitters: vec![small], ..plaza.clone() };
        library.insert(Effect::from_definition(&format!("swarm-{number}"), file)?);
    }
    Ok(library)
}

/// One instance of a tiled scene.
struct Tile {
    id: u64,
    position: DVec3,
}

fn tiles(count: u32) -> impl Iterator<Item = Tile> {
    // Tiles are twice as wide as deep, so about twice as many rows as columns make a square.
    let columns = (f64::from(count) / 2.0).sqrt().round().max(1.0) as u32;
    (0..count).map(move |number| Tile { id: u64::from(number) + 1, position: grid_cell(number, columns) * TILE_SIZE })
}

/// The column and the row of a numbered cell, as X and Z.
fn grid_cell(number: u32, columns: u32) -> DVec3 {
    DVec3::new((number % columns).into(), 0.0, (number / columns).into())
}

/// Spawns an effect on each of `count` tiles.
pub(super) fn spawn_tiles(effect: &str, count: u32) -> Vec<Event> {
    tiles(count).map(|tile| Spawn::new(tile.id, effect, tile.position).into()).collect()
}

/// One tick of `gusty`: every tile moves round a circle, the wind veers, and the floor rises or falls.
pub(super) fn gusts(tick: u64, tile_count: u32) -> Vec<Event> {
    let (sin, cos) = (tick as f64 / 20.0).sin_cos();
    let offset = DVec3::new(cos - 1.0, 0.0, sin) * 0.5;
    let mut events: Vec<Event> =
        tiles(tile_count).map(|tile| Move::to(tile.id, tile.position + offset).into()).collect();

    let wind_velocity = Vec3::new(cos as f32, 0.0, (tick as f32 / 7.0).sin()) * 4.0;
    events.push(Wind::new(wind_velocity).into());

    // A plane reaches every source, however many tiles there are.
    let plane = collider::Shape::Plane(collider::Plane {});
    let position = DVec3::Y * 0.1 * (1.0 + sin);
    events.push(Collider { id: 1, position: Some(position.into()), rotation: None, shape: Some(plane) }.into());
    events
}

pub(super) fn spawn_swarm() -> Vec<Event> {
    let spawn = |number| {
        let position = grid_cell(number, SWARM_SIDE) * SWARM_SPACING_METRES;
        Spawn::new(0, &format!("swarm-{}", number % SWARM_EFFECTS), position).into()
    };
    (0..SWARM_SIDE * SWARM_SIDE).map(spawn).collect()
}
