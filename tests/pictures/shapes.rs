//! The vertices that the viewer makes of spines and projections.

use emberline_lane::probe::DumpedVertex;
use emberline_proto::v1::{Ground, Move, Spawn, Water};
use glam::{DVec3, Vec2, Vec3};

use crate::fixture::{SimulatedStage, look_at, on_black};

/// Half the width of a beam that does not set one, in metres.
const BEAM_HALF_WIDTH: f64 = 0.4572;

/// Plays an effect at the origin for some ticks.
fn play(effect: &str, ticks: usize) -> SimulatedStage {
    let mut stage = SimulatedStage::with_effect(effect, [8, 8]);
    stage.send(Spawn::new(1, "test", DVec3::ZERO));
    stage.run(ticks);
    stage
}

/// All the vertices of a moment, for a camera far out on +Z.
fn vertices(stage: &mut SimulatedStage, ticks_after: f32) -> Vec<DumpedVertex> {
    let scene = on_black(look_at([0.0, 0.0, 50.0], DVec3::ZERO));
    let draws = stage.dump_vertices(&scene, ticks_after);
    draws.into_iter().flat_map(|draw| draw.vertices).collect()
}

/// Checks a vertex, allowing its position a little over the stream's tolerance of 8 mm.
#[track_caller]
fn assert_vertex(vertex: &DumpedVertex, position: [f64; 3], uv: [f32; 2]) {
    assert!(DVec3::from(vertex.position).abs_diff_eq(position.into(), 0.009), "{vertex:?} is not at {position:?}");
    assert!(Vec2::from(vertex.uv).abs_diff_eq(uv.into(), 1e-3), "{vertex:?} does not have the uv {uv:?}");
}

fn distance_from_y_axis(vertex: &DumpedVertex) -> f64 {
    let [x, _, z] = vertex.position;
    x.hypot(z)
}

#[test]
fn a_ribbons_quads_join_its_head_to_older_edges_which_rise_and_take_their_age_for_u() {
    let mut stage = play("[[ribbon]]\nlife = 1\nabove = 0.5\nbelow = 0.25\ngravity = 4", 1);
    stage.send(Move { id: 1, velocity: Some((Vec3::X * 6.0).into()), ..Move::default() });

    stage.run(30);

    // In half a second the head has gone 3 m, and has left a quad for each tick.
    let corners = vertices(&mut stage, 0.0);
    assert_eq!(corners.len(), 30 * 4);
    assert_vertex(&corners[0], [3.0, 0.5, 0.0], [0.0, 0.0]);
    assert_vertex(&corners[3], [3.0, -0.25, 0.0], [0.0, 1.0]);
    // The oldest edge has risen by its gravity times the square of its age.
    assert_vertex(&corners[30 * 4 - 3], [0.0, 0.5 + 4.0 * 0.25, 0.0], [0.5, 0.0]);
    // A quarter of a tick earlier, the head was 25 mm short of that.
    assert_vertex(&vertices(&mut stage, -0.25)[0], [2.975, 0.5, 0.0], [0.0, 0.0]);
}

#[test]
fn a_strip_that_faces_the_camera_spreads_across_the_line_of_sight() {
    // Its rotation alone would spread this ribbon along Z, towards the camera.
    let mut ribbon = play("[[ribbon]]\nrotation = ['90deg', 0, 0]\nabove = 1\nbelow = 1\nface_camera = true", 1);
    ribbon.send(Move::to(1, DVec3::X));
    ribbon.run(1);
    for corner in vertices(&mut ribbon, 0.0) {
        let [_, y, z] = corner.position;
        assert!((y.abs() - 1.0).abs() < 0.01, "{corner:?}");
        assert!(z.abs() < 0.03, "{corner:?}");
    }

    let mut upright_beam = play("[[beam]]\ntargets = [[0, 2, 0]]\nnoise = 0\nface_camera = true", 1);
    let [x, ..] = vertices(&mut upright_beam, 0.0)[1].position;
    assert!((x.abs() - BEAM_HALF_WIDTH).abs() < 0.01);
}

#[test]
fn a_beam_spreads_level_tapers_to_its_ends_and_scrolls_by_its_period() {
    // The beam is 0.25 s old, and its scroll is the fractional part of that over its period.
    for (period, scroll) in [(1.0, 0.25), (0.1, 0.5), (-1.0, -0.25), (0.0, 0.0)] {
        let mut beam = play(&format!("[[beam]]\ntargets = [[2, 0, 0]]\nnoise = 0\nperiod = {period}"), 16);

        let corners = vertices(&mut beam, 0.0);

        assert_eq!(corners.len(), 8);
        assert_vertex(&corners[0], [0.0, 0.0, 0.0], [-scroll, 0.5]);
        assert_vertex(&corners[1], [1.0, 0.0, -BEAM_HALF_WIDTH], [0.5 - scroll, 0.0]);
        assert_vertex(&corners[2], [1.0, 0.0, BEAM_HALF_WIDTH], [0.5 - scroll, 1.0]);
        assert_vertex(&corners[5], [2.0, 0.0, 0.0], [1.0 - scroll, 0.5]);
    }

    // An upright beam has no level direction to spread in.
    let mut upright_beam = play("[[beam]]\ntargets = [[0, 2, 0]]\nnoise = 0", 1);
    assert!(vertices(&mut upright_beam, 0.0).iter().all(|corner| distance_from_y_axis(corner) < 0.001));
}

#[test]
fn only_the_texture_of_foam_grows() {
    let mut stage = SimulatedStage::with_effect("[foam]", [8, 8]);
    stage.send(Ground::at(None));
    let position = Some((DVec3::Y * 0.2).into());
    stage.send(Water { id: 1, position, length: 9.0, width: 9.0, hidden: true, color: None });
    stage.send(Spawn::new(1, "test", DVec3::ZERO));
    stage.run(1);
    let foam = stage.replica().sources().next().unwrap();
    let projector = foam.rows().unwrap().uniforms()[1].projector();
    let first_radius = 0.5 / projector.u.length();
    let at_birth = vertices(&mut stage, 0.0);
    assert!(!at_birth.is_empty());

    // Twelve ticks are 0.2 s.
    stage.run(12);
    let grown_radius = first_radius + projector.growth * first_radius * 0.2;

    for (old, new) in at_birth.iter().zip(&vertices(&mut stage, 0.0)) {
        assert_eq!(new.position, old.position);
        let uv_from_middle = f64::from((Vec2::from(new.uv) - 0.5).length());
        assert!((uv_from_middle - distance_from_y_axis(new) / (2.0 * grown_radius)).abs() < 1e-3);
        assert_eq!(old.color[3], 0.0);
        assert!(new.color[3] > 0.5);
    }
}
