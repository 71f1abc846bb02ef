//! Short ways to write the events that many tests send.

use emberline_proto::v1::{Ground, HeightMap, Move, Rotation, SetParameter, Socket, Spawn, Terrain, terrain};
use glam::{DVec3, Quat, Vec3};

/// Spawns the effect `test` at the origin.
pub fn spawn(id: u64) -> Spawn {
    Spawn::new(id, "test", DVec3::ZERO)
}

/// Spawns an anonymous effect on an owner's part.
pub fn attached(owner: u64, part: &str, effect: &str) -> Spawn {
    Spawn { attach: Some(Socket::new(owner, part)), ..Spawn::new(0, effect, DVec3::ZERO) }
}

/// Gives an instance a velocity, from wherever it is.
pub fn coasting(id: u64, velocity: impl Into<Vec3>) -> Move {
    Move { id, velocity: Some(velocity.into().into()), ..Move::default() }
}

pub fn rotation_about_y(radians: f32) -> Option<Rotation> {
    Some(Quat::from_rotation_y(radians).into())
}

/// Gives an instance a rotation about Y, wherever it is.
pub fn yawed(id: u64, radians: f32) -> Move {
    Move { id, rotation: rotation_about_y(radians), ..Move::default() }
}

/// Sets a parameter of instance 1.
pub fn set_parameter(name: &str, value: f32) -> SetParameter {
    SetParameter { id: 1, name: name.into(), value, color: None }
}

/// Sets level ground at height 0 that takes footprints.
pub fn soft_ground() -> Ground {
    Ground { height: Some(0.0), soft: true }
}

/// Adds soft terrain 16 m square about the origin, with a corner every metre. `height` takes a corner's x and z.
pub fn terrain_of(id: u64, height: impl Fn(f32, f32) -> f32) -> Terrain {
    let mut heights = Vec::new();
    for z in -8..=8_i8 {
        for x in -8..=8_i8 {
            heights.push(height(x.into(), z.into()));
        }
    }
    let shape = Some(terrain::Shape::HeightMap(HeightMap { columns: 17, spacing: 1.0, heights }));
    Terrain { id, position: Some(DVec3::new(-8.0, 0.0, -8.0).into()), shape, soft: true, ..Terrain::default() }
}
