//! The viewer lays decals on the ground that it holds, and tints them as it draws.

use emberline_codec::Moment;
use emberline_lane::{Lane, Rule};
use emberline_proto::TickRate;
use emberline_proto::v1::{Event, Ground, HeightMap, Move, Owner, Remove, Spawn, Terrain, terrain};
use emberline_viewer::Expansion;
use glam::{DVec3, Quat, Vec3};

use crate::fixture::{SimulatedStage, look_at, on_black, terrain_of};

/// A red decal 2 m square.
const RED_SQUARE: &str = "[[decal]]\nradius = 1\ndraw = { texture = 'solid', color = '#f00' }";

fn slope(x: f32, _: f32) -> f32 {
    0.25 * x
}

/// The positions that a host with its own renderer gets for a moment.
fn host_positions(host: &mut Expansion, stage: &mut SimulatedStage, ticks: f32) -> Vec<DVec3> {
    let eye = DVec3::new(0.0, 5.0, 5.0);
    let moment = Moment { ticks, rate: TickRate::default() };
    let expanded =
        host.expand(&mut stage.paths.lane.replica, moment, &on_black(look_at(eye, DVec3::ZERO)), 1.0).unwrap();
    expanded.vertices.iter().map(|uploaded| eye + Vec3::from(uploaded.vertex.position).as_dvec3()).collect()
}

/// Checks that some corners lie on the [`slope`], and reach 1 m along X to each side of `middle_x`.
#[track_caller]
fn assert_on_slope_about(positions: &[DVec3], middle_x: f64) {
    assert!(positions.iter().all(|position| (position.y - 0.25 * position.x).abs() < 1e-4), "{positions:?}");
    let xs = positions.iter().map(|position| position.x);
    assert!((xs.clone().fold(f64::MAX, f64::min) - (middle_x - 1.0)).abs() < 1e-4, "{positions:?}");
    assert!((xs.fold(f64::MIN, f64::max) - (middle_x + 1.0)).abs() < 1e-4, "{positions:?}");
}

#[test]
fn a_host_gets_a_decal_on_the_terrain_between_ticks_and_under_its_own_pose_for_the_owner() {
    for hidden in [false, true] {
        let mut stage = SimulatedStage::with_effect(RED_SQUARE, [8, 8]);
        stage.send(Ground::at(None));
        stage.send(Terrain { hidden, ..terrain_of(DVec3::ZERO, slope) });
        stage.send(Spawn::new(1, "test", DVec3::ZERO));
        stage.send(Owner { id: 1, hosted: Some(true), ..Owner::default() });
        stage.run(1);
        stage.send(Move::to(1, DVec3::X));
        stage.run(1);

        let mut host = Expansion::default();
        assert_on_slope_about(&host_positions(&mut host, &mut stage, -0.75), 0.25);
        assert_on_slope_about(&host_positions(&mut host, &mut stage, 0.0), 1.0);
        host.set_owner_pose(1, Some((DVec3::X * 2.5, Quat::IDENTITY)));
        assert_on_slope_about(&host_positions(&mut host, &mut stage, 0.0), 2.5);
    }
}

/// The red of the middle pixel on each path, as seen from straight above the origin.
fn middle_reds(stage: &mut SimulatedStage) -> [u8; 2] {
    stage.pictures(look_at([0.0, 5.0, 0.01], DVec3::ZERO)).map(|picture| picture.get_pixel(4, 4)[0])
}

#[test]
fn a_still_decal_is_laid_again_when_its_ground_comes_changes_or_goes() {
    let mut stage = SimulatedStage::with_effect(RED_SQUARE, [9, 9]);
    stage.send(Ground::at(None));
    stage.send(Spawn::new(1, "test", DVec3::ZERO));
    let hidden_at = |height: f32| Terrain { id: 7, hidden: true, ..terrain_of(DVec3::ZERO, |_, _| height) };
    // The box reaches 2 m up and down, and the decal has faded to a half at 1.25 m.
    for (event, red) in [
        (hidden_at(0.0).into(), 255),
        (hidden_at(1.25).into(), 128),
        (Remove { id: 7 }.into(), 0),
        (Ground::at(Some(0.0)).into(), 255),
        (Event::from(Ground::at(Some(-1.25))), 128),
    ] {
        stage.send(event.clone());
        stage.run(3);
        assert!(middle_reds(&mut stage).iter().all(|drawn| drawn.abs_diff(red) <= 2), "after {event:?}");
    }
}

#[test]
fn a_still_decal_fades_on_both_paths_with_no_block_and_then_stays_in_the_gpus_buffer() {
    let text = "[[decal]]\ndraw = { texture = 'solid', color = '#f00', opacity.over_time = [[0, 1], [1, 0.2]] }";
    let mut stage = SimulatedStage::with_effect(text, [9, 9]);
    stage.send(Spawn::new(1, "test", DVec3::ZERO));
    stage.run(1);
    for red in [255, 204, 153, 102, 51, 51] {
        let reds = middle_reds(&mut stage);
        assert!(reds.iter().all(|drawn| drawn.abs_diff(red) <= 2), "{reds:?} is not {red}");
        stage.run(15);
    }

    stage.run(60);
    middle_reds(&mut stage);
    let from_elsewhere = stage.draw(&on_black(look_at([1.0, 5.0, 1.0], DVec3::ZERO)), 0.0);
    assert_eq!(from_elsewhere.gpu.counters.uploads, 0);
}

#[test]
fn a_decal_past_the_vertex_limit_trips_the_viewers_tripwire_once_a_second_and_the_others_are_drawn() {
    let mut stage = SimulatedStage::with_effect(&format!("[[decal]]\nradius = 20\n{RED_SQUARE}"), [9, 9]);
    for path in [&mut stage.paths.gpu, &mut stage.paths.lane] {
        *path.renderer.lane() = Lane::default();
    }
    stage.send(Ground::at(None));
    // Its 28,322 triangles have more than 65,536 corners.
    let fine_grid = HeightMap { columns: 120, spacing: 0.1, heights: vec![0.0; 120 * 120] };
    let position = Some(DVec3::new(-6.0, 0.0, -6.0).into());
    let shape = Some(terrain::Shape::HeightMap(fine_grid));
    stage.send(Terrain { id: 1, position, shape, hidden: true, ..Terrain::default() });
    stage.send(Spawn::new(1, "test", DVec3::ZERO));

    for (ticks, trips) in [(1, 1), (30, 0), (60, 1)] {
        stage.run(ticks);
        assert_eq!(middle_reds(&mut stage), [255; 2]);
        let violations = stage.paths.lane.renderer.lane().violations().take();
        assert_eq!(violations.len(), trips);
        assert!(violations.iter().all(|trip| trip.rule == Rule::VertexLimit && &*trip.producer == "test/decal/0"));
    }
}
