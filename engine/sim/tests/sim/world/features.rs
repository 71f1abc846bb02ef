use emberline_proto::v1::{collider::Shape, refusal::Reason, *};
use glam::{DVec3, Quat, Vec3};

use crate::{Pair, assert_close, assert_near, terrain_of};

/// One particle that goes along +X from 1 m up, with no forces, and keeps all its speed in a bounce.
fn shot(speed: f32) -> Pair {
    let mut pair = Pair::playing(&format!(
        "position = [0, 1, 0]\nemit.burst = 1\nbirth = {{ life = 9, velocity = [{speed}, 0, 0] }}\nmotion.collision = {{ bounce = 1, slide = 1 }}"
    ));
    pair.send(Ground::at(None));
    pair
}

fn collider(at: impl Into<DVec3>, rotation: Quat, shape: Shape) -> Collider {
    Collider { id: 1, position: Some(at.into().into()), rotation: Some(rotation.into()), shape: Some(shape) }
}

#[test]
fn a_particle_is_mirrored_by_a_plane_a_sphere_a_box_and_a_slope() {
    let (leaning, diagonal) = (Quat::from_rotation_z(std::f32::consts::FRAC_PI_4), 0.5_f64.sqrt());
    let table: [(Event, [f64; 3]); 5] = [
        (collider([3.0, 1.0, 0.0], leaning, Shape::Plane(collider::Plane {})).into(), [0.0, 6.0, 0.0]),
        (collider([3.0, 1.0, diagonal], Quat::IDENTITY, Shape::SphereRadius(1.0)).into(), [0.0, 0.0, -6.0]),
        (collider([3.0, 1.0, 0.0], Quat::IDENTITY, Shape::BoxSize(Vec3::ONE.into())).into(), [-6.0, 0.0, 0.0]),
        (collider([3.0, 1.0, 0.0], leaning, Shape::BoxSize(Vec3::new(2.0, 0.002, 2.0).into())).into(), [0.0, 6.0, 0.0]),
        (terrain_of(1, |x, _| x - 2.05).into(), [0.0, 6.0, 0.0]),
    ];
    for (obstacle, velocity) in table {
        let mut pair = shot(6.0);
        pair.send(obstacle);
        assert_close(pair.after(50)[0].velocity.as_dvec3(), velocity, 0.01);
    }
}

#[test]
fn a_particle_comes_to_rest_on_a_gentle_slope_and_then_costs_nothing() {
    let mut pair = Pair::playing(
        "position = [0, 3, 0]\nemit.burst = 50\nbirth = { life = 99, speed = 1 }\nmotion = { gravity = 9.81, collision = {} }",
    );
    pair.send(terrain_of(1, |x, _| 1.0 + x / 8.0));
    for particle in pair.after(400) {
        assert_near(particle.position.y, 1.0 + particle.position.x / 8.0, 0.001);
    }
    let segments = pair.stream.stage.counters().segments;
    pair.run(200);
    assert_eq!(pair.stream.stage.counters().segments, segments);
    pair.send(Remove { id: 1 });
    assert!(pair.after(200).iter().all(|particle| particle.position.y < 0.01));
}

#[test]
fn a_roof_catches_what_falls_on_it_and_not_what_is_under_it() {
    for (start, rests) in [(5.0, 3.0), (2.0, 0.0)] {
        let mut pair = Pair::playing(&format!(
            "position = [0, {start}, 0]\nemit.burst = 1\nbirth.life = 9\nmotion = {{ gravity = 9.81, collision.bounce = 0 }}"
        ));
        pair.send(terrain_of(1, |_, _| 3.0));
        assert_near(pair.after(120)[0].position.y, rests, 0.001);
    }
}

#[test]
fn a_birth_snaps_to_the_terrain_under_it() {
    let mut pair = Pair::playing("position = [4, 9, 0]\nemit.burst = 1\nbirth = { size = 0.25, ground_snap = true }");
    pair.send(terrain_of(1, |x, _| x / 2.0));
    assert_near(pair.after(1)[0].position.y, 2.25, 1e-5);
}

#[test]
fn a_change_reaches_only_the_sources_near_it() {
    let run = |x: Option<f64>| {
        let mut pair = Pair::playing(
            "position = [0, 2, 0]\nemit.rate = 100\nbirth = { life = 2, speed = 1 }\nmotion = { gravity = 1, collision = {} }",
        );
        let bytes = (0..90).map(|tick| {
            x.into_iter().for_each(|x| {
                pair.send(collider([x, 1.0 + f64::from(tick) / 100.0, 0.0], Quat::IDENTITY, Shape::SphereRadius(1.0)))
            });
            pair.run(1)
        });
        (bytes.collect::<Vec<_>>(), pair.sources("particles")[0].horizon())
    };
    assert_eq!(run(Some(20.0)), run(None));
    assert_eq!(run(Some(0.5)).1, 1);
}

#[test]
fn terrain_and_water_reach_viewers_unless_the_game_draws_them() {
    let mut pair = Pair::with(&[]);
    pair.send(terrain_of(1, |x, _| x / 4.0));
    pair.send(Water { id: 2, position: None, length: 8.0, width: 4.0, ..Water::default() });
    pair.run(1);
    let (ground, water) = (pair.rows::<9>("ground"), pair.rows::<9>("water"));
    assert!(
        ground.len() == 16 * 16 * 6
            && ground.iter().all(|row| row[1] == row[0] / 4.0 && (row[3] + 0.25 / 1.0625_f64.sqrt()).abs() < 1e-9)
    );
    assert!(water.len() == 8 * 8 * 6 && water.iter().all(|row| row[0] <= 0.0 && row[3] == -row[0] / 4.0));
    pair.send(Terrain { hidden: true, ..terrain_of(1, |_, _| -1.0) });
    pair.run(1);
    assert_eq!((pair.sources("ground").len(), pair.rows::<9>("water").len()), (0, 16 * 8 * 6));
}

#[test]
fn the_time_of_day_gives_the_light_unless_a_game_sets_one_and_frames_carry_only_changes() {
    let mut pair = Pair::with(&[]);
    let mut after = |event: Event| {
        pair.send(event);
        pair.run(2);
        assert_eq!(pair.run(10), 0);
        *pair.stream.replica().environment()
    };
    let [noon, midnight] = [0.5, 0.0].map(|fraction| after(TimeOfDay { fraction, day_seconds: 0.0 }.into()));
    assert!(noon.light.unwrap().ambient.unwrap().red > 2.0 * midnight.light.unwrap().ambient.unwrap().red);
    assert_eq!([noon, midnight].map(|environment| environment.sky.unwrap().stars), [0.0, 1.0]);
    let light = Some(Light { ambient: Some(Vec3::X.into()), ..Light::default() });
    assert_eq!(
        [after(SetLight { light }.into()).light, after(SetLight { light: None }.into()).light],
        [light, midnight.light]
    );
    let fog = Fog { color: None, start: 5.0, end: 50.0 };
    assert_eq!(after(fog.into()).fog, Some(Fog { color: midnight.sky.unwrap().horizon, ..fog }));
    assert_eq!(after(Fog::default().into()), midnight);
    pair.send(TimeOfDay { fraction: 0.0, day_seconds: 4.0 });
    pair.run(121);
    assert_eq!(*pair.stream.replica().environment(), noon);
}

#[test]
fn a_bad_world_event_is_refused_with_its_cause() {
    let mesh = |positions: &[f32], indices: &[u32]| Terrain {
        shape: Some(terrain::Shape::Mesh(Mesh { positions: positions.into(), indices: indices.into() })),
        ..Terrain::default()
    };
    let map = |columns, count| Terrain {
        shape: Some(terrain::Shape::HeightMap(HeightMap { columns, spacing: 1.0, heights: vec![0.0; count] })),
        ..Terrain::default()
    };
    let table: [(Event, Reason, &str); 13] = [
        (Terrain::default().into(), Reason::InvalidValue, "mesh or a height map"),
        (mesh(&[0.0; 9], &[0, 1, 3]).into(), Reason::InvalidValue, "index 3"),
        (mesh(&[f32::NAN; 9], &[0, 1, 2]).into(), Reason::InvalidValue, "finite"),
        (Terrain { colors: vec![0.0; 6], ..mesh(&[0.0; 9], &[0, 1, 2]) }.into(), Reason::InvalidValue, "colors"),
        (map(0, 4).into(), Reason::InvalidValue, "whole rows"),
        (map(258, 258 * 258).into(), Reason::Limit, "131072"),
        (Water::default().into(), Reason::InvalidValue, "length"),
        (collider([0.0; 3], Quat::IDENTITY, Shape::SphereRadius(-1.0)).into(), Reason::InvalidValue, "radius"),
        (Remove { id: 9 }.into(), Reason::UnknownId, "id 9"),
        (
            SetLight { light: Some(Light { direction: Some(Vec3::ZERO.into()), ..Light::default() }) }.into(),
            Reason::InvalidValue,
            "direction",
        ),
        (Fog { color: None, start: 9.0, end: 1.0 }.into(), Reason::InvalidValue, "fog"),
        (Weather { rain: 2.0, ..Weather::default() }.into(), Reason::InvalidValue, "rain is 2"),
        (TimeOfDay { fraction: f64::NAN, day_seconds: 0.0 }.into(), Reason::InvalidValue, "fraction"),
    ];
    let mut pair = Pair::with(&[]);
    for (event, reason, cause) in table {
        let refused = pair.try_send(event).unwrap_err();
        assert!(refused.reason == reason && refused.message.contains(cause), "{refused}");
    }
    pair.run(1);
    assert_eq!(pair.reference.counters().sources, 0);
}
