//! Terrain, water and colliders: what particles do on them, and what viewers get of them and of the sky.

use std::f32::consts::FRAC_PI_4;

use emberline_proto::v1::{collider::Shape, refusal::Reason, *};
use glam::{DVec3, Quat, Vec3};

use crate::harness::{Pair, assert_close, assert_near, assert_refusal, terrain_of};

fn collider(position: impl Into<DVec3>, rotation: Quat, shape: Shape) -> Collider {
    Collider { id: 1, position: Some(position.into().into()), rotation: Some(rotation.into()), shape: Some(shape) }
}

#[test]
fn a_particle_is_mirrored_by_a_plane_a_sphere_a_box_and_a_slope() {
    let ahead = [3.0, 1.0, 0.0];
    let leaning = Quat::from_rotation_z(FRAC_PI_4);
    // A sphere that is this far to the side is met at 45°.
    let ahead_and_aside = [3.0, 1.0, 0.5_f64.sqrt()];
    let thin_slab = Shape::BoxSize(Vec3::new(2.0, 0.002, 2.0).into());
    for (obstacle, velocity) in [
        (Event::from(collider(ahead, leaning, Shape::Plane(collider::Plane {}))), [0.0, 6.0, 0.0]),
        (collider(ahead_and_aside, Quat::IDENTITY, Shape::SphereRadius(1.0)).into(), [0.0, 0.0, -6.0]),
        (collider(ahead, Quat::IDENTITY, Shape::BoxSize(Vec3::ONE.into())).into(), [-6.0, 0.0, 0.0]),
        (collider(ahead, leaning, thin_slab).into(), [0.0, 6.0, 0.0]),
        (terrain_of(1, |x, _| x - 2.05).into(), [0.0, 6.0, 0.0]),
    ] {
        // The particle has no forces, and keeps all its speed in a bounce.
        let mut pair = Pair::playing(
            "position = [0, 1, 0]
            emit.burst = 1
            birth = { life = 9, velocity = [6, 0, 0] }
            motion.collision = { bounce = 1, slide = 1 }",
        );
        pair.send(Ground::at(None));
        pair.send(obstacle);
        assert_close(pair.particles_after(50)[0].velocity.as_dvec3(), velocity, 0.01);
    }
}

#[test]
fn a_particle_comes_to_rest_on_a_gentle_slope_and_then_costs_nothing() {
    let mut pair = Pair::playing(
        "position = [0, 3, 0]
        emit.burst = 50
        birth = { life = 99, speed = 1 }
        motion = { gravity = 9.81, collision = {} }",
    );
    pair.send(terrain_of(1, |x, _| 1.0 + x / 8.0));
    for particle in pair.particles_after(400) {
        assert_near(particle.position.y, 1.0 + particle.position.x / 8.0, 0.001);
    }
    let segments = pair.encoder_counters().segments;
    pair.run(200);
    assert_eq!(pair.encoder_counters().segments, segments);

    pair.send(Remove { id: 1 });
    assert!(pair.particles_after(200).iter().all(|particle| particle.position.y < 0.01));
}

#[test]
fn a_roof_catches_what_falls_on_it_and_not_what_is_under_it() {
    for (start_height, resting_height) in [(5.0, 3.0), (2.0, 0.0)] {
        let mut pair = Pair::playing(&format!(
            "position = [0, {start_height}, 0]
            emit.burst = 1
            birth.life = 9
            motion = {{ gravity = 9.81, collision.bounce = 0 }}"
        ));
        pair.send(terrain_of(1, |_, _| 3.0));
        assert_near(pair.particles_after(120)[0].position.y, resting_height, 0.001);
    }
}

#[test]
fn a_birth_snaps_to_the_terrain_under_it() {
    let mut pair = Pair::playing("position = [4, 9, 0]\nemit.burst = 1\nbirth = { size = 0.25, ground_snap = true }");
    pair.send(terrain_of(1, |x, _| x / 2.0));
    assert_near(pair.particles_after(1)[0].position.y, 2.25, 1e-5);
}

/// What a fountain has cost while a collider moved.
#[derive(Debug, PartialEq)]
struct FountainCost {
    bytes_of_each_tick: Vec<usize>,
    final_horizon: u32,
}

/// Plays a fountain at the origin, with a sphere that rises in every tick at some distance along +X, or with none.
fn fountain_cost(sphere_x: Option<f64>) -> FountainCost {
    let mut pair = Pair::playing(
        "position = [0, 2, 0]
        emit.rate = 100
        birth = { life = 2, speed = 1 }
        motion = { gravity = 1, collision = {} }",
    );
    let mut bytes_of_each_tick = Vec::new();
    for tick in 0..90 {
        if let Some(x) = sphere_x {
            pair.send(collider([x, 1.0 + f64::from(tick) / 100.0, 0.0], Quat::IDENTITY, Shape::SphereRadius(1.0)));
        }
        bytes_of_each_tick.push(pair.run(1));
    }
    FountainCost { bytes_of_each_tick, final_horizon: pair.sources("particles")[0].horizon() }
}

#[test]
fn a_change_reaches_only_the_sources_near_it() {
    assert_eq!(fountain_cost(Some(20.0)), fountain_cost(None));
    assert_eq!(fountain_cost(Some(0.5)).final_horizon, 1);
}

#[test]
fn terrain_and_water_reach_viewers_unless_the_game_draws_them() {
    const ROWS_PER_CELL: usize = 6;
    let mut pair = Pair::empty();
    pair.send(terrain_of(1, |x, _| x / 4.0));
    pair.send(Water { id: 2, position: None, length: 8.0, width: 4.0, ..Water::default() });
    pair.run(1);

    let ground = pair.rows::<9>("ground");
    assert_eq!(ground.len(), 16 * 16 * ROWS_PER_CELL);
    for [x, y, _, normal_x, ..] in ground {
        assert_eq!(y, x / 4.0);
        assert!((normal_x + 0.25 / 1.0625_f64.sqrt()).abs() < 1e-9);
    }
    // Only the half of the water that is over the slope's low side is wet.
    let water = pair.rows::<9>("water");
    assert_eq!(water.len(), 8 * 8 * ROWS_PER_CELL);
    for [x, _, _, depth, ..] in water {
        assert!(x <= 0.0);
        assert_eq!(depth, -x / 4.0);
    }

    pair.send(Terrain { hidden: true, ..terrain_of(1, |_, _| -1.0) });
    pair.run(1);
    assert_eq!(pair.sources("ground").len(), 0);
    assert_eq!(pair.rows::<9>("water").len(), 16 * 8 * ROWS_PER_CELL);
}

/// Sends an event, asserts that the stream then falls quiet, and returns the environment that the viewer has.
#[track_caller]
fn environment_after(pair: &mut Pair, event: impl Into<Event>) -> Environment {
    pair.send(event);
    pair.run(2);
    assert_eq!(pair.run(10), 0);
    *pair.replica().environment()
}

#[test]
fn the_time_of_day_gives_the_light_unless_a_game_sets_one_and_frames_carry_only_changes() {
    let pair = &mut Pair::empty();
    let noon = environment_after(pair, TimeOfDay { fraction: 0.5, day_seconds: 0.0 });
    let midnight = environment_after(pair, TimeOfDay { fraction: 0.0, day_seconds: 0.0 });
    assert!(noon.light.unwrap().ambient.unwrap().red > 2.0 * midnight.light.unwrap().ambient.unwrap().red);
    assert_eq!(noon.sky.unwrap().stars, 0.0);
    assert_eq!(midnight.sky.unwrap().stars, 1.0);

    let light = Some(Light { ambient: Some(Vec3::X.into()), ..Light::default() });
    assert_eq!(environment_after(pair, SetLight { light }).light, light);
    assert_eq!(environment_after(pair, SetLight { light: None }).light, midnight.light);

    let fog = Fog { color: None, start: 5.0, end: 50.0 };
    assert_eq!(environment_after(pair, fog).fog, Some(Fog { color: midnight.sky.unwrap().horizon, ..fog }));
    assert_eq!(environment_after(pair, Fog::default()), midnight);

    pair.send(TimeOfDay { fraction: 0.0, day_seconds: 4.0 });
    pair.run(121);
    assert_eq!(*pair.replica().environment(), noon);
}

#[test]
fn a_bad_world_event_is_refused_with_its_cause() {
    let mesh = |positions: &[f32], indices: &[u32]| Terrain {
        shape: Some(terrain::Shape::Mesh(Mesh { positions: positions.into(), indices: indices.into() })),
        ..Terrain::default()
    };
    let height_map = |columns, count| Terrain {
        shape: Some(terrain::Shape::HeightMap(HeightMap { columns, spacing: 1.0, heights: vec![0.0; count] })),
        ..Terrain::default()
    };
    let aimless_light = Light { direction: Some(Vec3::ZERO.into()), ..Light::default() };
    let mut pair = Pair::empty();
    for (event, reason, cause) in [
        (Event::from(Terrain::default()), Reason::InvalidValue, "mesh or a height map"),
        (mesh(&[0.0; 9], &[0, 1, 3]).into(), Reason::InvalidValue, "index 3"),
        (mesh(&[f32::NAN; 9], &[0, 1, 2]).into(), Reason::InvalidValue, "finite"),
        (Terrain { colors: vec![0.0; 6], ..mesh(&[0.0; 9], &[0, 1, 2]) }.into(), Reason::InvalidValue, "colors"),
        (height_map(0, 4).into(), Reason::InvalidValue, "whole rows"),
        (height_map(258, 258 * 258).into(), Reason::Limit, "131072"),
        (Water::default().into(), Reason::InvalidValue, "length"),
        (collider([0.0; 3], Quat::IDENTITY, Shape::SphereRadius(-1.0)).into(), Reason::InvalidValue, "radius"),
        (Remove { id: 9 }.into(), Reason::UnknownId, "id 9"),
        (SetLight { light: Some(aimless_light) }.into(), Reason::InvalidValue, "direction"),
        (Fog { color: None, start: 9.0, end: 1.0 }.into(), Reason::InvalidValue, "fog"),
        (Weather { rain: 2.0, ..Weather::default() }.into(), Reason::InvalidValue, "rain is 2"),
        (TimeOfDay { fraction: f64::NAN, day_seconds: 0.0 }.into(), Reason::InvalidValue, "fraction"),
    ] {
        assert_refusal(&pair.refusal_of(event), reason, cause);
    }
    pair.run(1);
    assert_eq!(pair.counters().sources, 0);
}
