//! Walls of terrain and solid models, which even fast particles do not pass.

use std::sync::Arc;

use emberline_effects::{Effect, Library};
use emberline_proto::v1::refusal::Reason;
use emberline_proto::v1::{Ground, Kill, Mesh, Model, Move, Spawn, Terrain, terrain};
use emberline_sim::Options;
use glam::{DQuat, DVec3, Quat};

use crate::gltf::File;
use crate::harness::{Pair, assert_close, assert_refusal, terrain_of};

const ROOM_ID: u64 = 2;
/// Half the room's width inside.
const ROOM_METRES: f32 = 2.0;
const WALL_METRES: f32 = 0.05;

/// The corners of the twelve triangles of a cube about the origin.
fn cube(half_side: f32) -> Vec<f32> {
    let mut numbers = Vec::new();
    for axis in 0..3 {
        for side in [-1.0, 1.0] {
            for [across, up] in [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]] {
                let mut corner = [side, across, up].map(|sign| sign * half_side);
                corner.rotate_right(axis);
                numbers.extend(corner);
            }
        }
    }
    numbers
}

/// An empty stage with no ground, whose library has `room.glb` and the effect `test` of these lines.
fn stage_with_room(emitter: &str) -> Pair {
    let mut room = File::triangle();
    let positions = room.floats("VEC3", &[cube(ROOM_METRES), cube(ROOM_METRES + WALL_METRES)].concat());
    *room.primitive() = serde_json::json!({ "attributes": { "POSITION": positions } });
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("room.glb"), room.glb()).unwrap();

    let mut library = Library::default();
    library.insert(Effect::read(&folder.path().join("room.glb")).unwrap());
    library.insert(Effect::from_toml("test", &format!("version = 1\n[[emitter]]\n{emitter}")).unwrap());
    let mut pair = Pair::new(Arc::new(library), Options::default());
    pair.send(Ground::at(None));
    pair
}

fn solid_room(position: impl Into<DVec3>) -> Model {
    Model { solid: true, ..Model::at(ROOM_ID, "room.glb", position) }
}

/// One particle that flies along +X at 6 m/s, and keeps all its speed in a bounce.
const BALL: &str =
    "emit.burst = 1\nbirth = { life = 9, velocity = [6, 0, 0] }\nmotion.collision = { bounce = 1, slide = 1 }";

#[test]
fn sparks_at_50_metres_a_second_stay_inside_a_turned_room_with_walls_5_cm_thick() {
    let centre = DVec3::new(700.0, 3.0, -40.0);
    let rotation = Quat::from_rotation_y(0.7) * Quat::from_rotation_x(0.2);
    for collision in ["{ bounce = 1, slide = 1 }", "{}"] {
        let sparks = format!(
            "emit.burst = 400\nbirth = {{ life = 9, speed = 50 }}\nmotion = {{ gravity = 9.81, collision = {collision} }}"
        );
        let mut pair = stage_with_room(&sparks);
        pair.send(Model { rotation: Some(rotation.into()), ..solid_room(centre) });
        pair.send(Spawn::new(1, "test", centre));
        let to_room_axes: DQuat = rotation.as_dquat().inverse();
        for _ in 0..200 {
            let particles = pair.particles_after(1);
            assert_eq!(particles.len(), 400);
            for particle in particles {
                let within = to_room_axes * (particle.position - centre);
                assert!(within.abs().max_element() < ROOM_METRES.into(), "{within} with {collision}");
            }
        }
    }
}

#[test]
fn a_solid_model_has_its_scale_follows_its_instance_and_goes_with_it() {
    let speed_after = |change: fn(&mut Pair)| {
        let mut pair = stage_with_room(BALL);
        pair.send(solid_room([0.0; 3]));
        pair.send(Spawn::new(1, "test", [0.0; 3]));
        pair.run(5);
        change(&mut pair);
        // By then the particle has flown 3 m.
        pair.particles_after(25)[0].velocity.x
    };
    assert_eq!(speed_after(|_| {}), -6.0);
    assert_eq!(speed_after(|pair| pair.send(Model { scale: Some(2.0), ..solid_room([0.0; 3]) })), 6.0);
    assert_eq!(speed_after(|pair| pair.send(Move::to(ROOM_ID, [1.5, 0.0, 0.0]))), 6.0);
    assert_eq!(speed_after(|pair| pair.send(Model::at(ROOM_ID, "room.glb", [0.0; 3]))), 6.0);
    assert_eq!(speed_after(|pair| pair.send(Kill { id: ROOM_ID })), 6.0);
}

#[test]
fn a_solid_model_outside_layer_0_is_refused_since_bounces_would_give_it_away() {
    let refused = stage_with_room(BALL).refusal_of(Model { layer: Some(3), ..solid_room([0.0; 3]) });
    assert_refusal(&refused, Reason::InvalidValue, "must be in layer 0");
}

#[test]
fn an_upright_wall_of_terrain_stops_a_particle_on_either_side() {
    for wall_x in [2.0, -2.0] {
        let vertices = vec![wall_x, -5.0, -5.0, wall_x, -5.0, 5.0, wall_x, 5.0, 0.0];
        let shape = terrain::Shape::Mesh(Mesh { positions: vertices, indices: vec![0, 1, 2] });
        let mut pair = stage_with_room(&BALL.replace("[6,", &format!("[{},", 3.0 * wall_x)));
        pair.send(Terrain { id: 1, shape: Some(shape), ..Terrain::default() });
        pair.send(Spawn::new(1, "test", [0.0; 3]));
        assert_close(pair.particles_after(30)[0].velocity.as_dvec3(), [-3.0 * f64::from(wall_x), 0.0, 0.0], 0.01);
    }
}

#[test]
fn a_cliff_turns_a_fast_particle_back_and_does_not_lift_it() {
    let mut pair = stage_with_room(&BALL.replace("[6,", "[50,"));
    pair.send(terrain_of(1, |x, _| 30.0 * (x - 2.0).max(0.0) - 1.0));
    pair.send(Spawn::new(1, "test", [0.0; 3]));
    let particle = pair.particles_after(4).remove(0);
    assert!(particle.velocity.x < -49.0 && particle.position.y < 0.2, "{particle:?}");
}
