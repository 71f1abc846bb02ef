//! The vertices that the viewer makes of spines and projections.

use emberline_lane::probe::DumpedVertex;
use emberline_proto::v1::{Ground, Move, Spawn, Water};
use emberline_viewer::Scene;
use glam::{DVec3, Vec2, Vec3, Vec4};

use crate::{Studio, looking, scene_on};

fn vertices(studio: &mut Studio, ticks: f32) -> Vec<DumpedVertex> {
    let scene = Scene { camera: looking([0.0, 0.0, 50.0], DVec3::ZERO), ..scene_on(Vec4::W) };
    studio.dump(&scene, ticks).into_iter().flat_map(|draw| draw.vertices).collect()
}

fn playing(text: &str, ticks: usize) -> Studio {
    let mut studio = Studio::with(text, [8, 8]);
    studio.send(Spawn::new(1, "test", DVec3::ZERO));
    studio.run(ticks);
    studio
}

#[track_caller]
fn assert_corner(vertex: &DumpedVertex, position: [f64; 3], uv: [f32; 2]) {
    let near = DVec3::from(vertex.position).abs_diff_eq(position.into(), 0.009)
        && Vec2::from(vertex.uv).abs_diff_eq(uv.into(), 1e-3);
    assert!(near, "{vertex:?} is not at {position:?}, {uv:?}");
}

#[test]
fn a_ribbons_quads_join_its_head_to_older_edges_which_rise_and_take_their_age_for_u() {
    let mut studio = playing("[[ribbon]]\nlife = 1\nabove = 0.5\nbelow = 0.25\ngravity = 4", 1);
    studio.send(Move { id: 1, velocity: Some((Vec3::X * 6.0).into()), ..Move::default() });
    studio.run(30);
    let corners = vertices(&mut studio, 0.0);
    assert_eq!(corners.len(), 30 * 4);
    assert_corner(&corners[0], [3.0, 0.5, 0.0], [0.0, 0.0]);
    assert_corner(&corners[3], [3.0, -0.25, 0.0], [0.0, 1.0]);
    assert_corner(&corners[30 * 4 - 3], [0.0, 0.5 + 4.0 * 0.25, 0.0], [0.5, 0.0]);
    // Between ticks the head is on its way.
    assert_corner(&vertices(&mut studio, -0.25)[0], [2.975, 0.5, 0.0], [0.0, 0.0]);
}

#[test]
fn a_strip_that_faces_the_camera_spreads_across_the_line_of_sight() {
    let mut studio = playing("[[ribbon]]\nrotation = ['90deg', 0, 0]\nabove = 1\nbelow = 1\nface_camera = true", 1);
    studio.send(Move::to(1, DVec3::X));
    studio.run(1);
    assert!(
        vertices(&mut studio, 0.0)
            .iter()
            .all(|corner| (corner.position[1].abs() - 1.0).abs() < 0.01 && corner.position[2].abs() < 0.03)
    );
    let upright = vertices(&mut playing("[[beam]]\ntargets = [[0, 2, 0]]\nnoise = 0\nface_camera = true", 1), 0.0);
    assert!((upright[1].position[0].abs() - 0.4572).abs() < 0.01);
}

#[test]
fn a_beam_spreads_level_tapers_to_its_ends_and_scrolls_by_its_period() {
    for (period, scroll) in [(1.0, 0.25), (0.1, 0.5), (-1.0, -0.25), (0.0, 0.0)] {
        let corners =
            vertices(&mut playing(&format!("[[beam]]\ntargets = [[2, 0, 0]]\nnoise = 0\nperiod = {period}"), 16), 0.0);
        assert_eq!(corners.len(), 8);
        assert_corner(&corners[0], [0.0, 0.0, 0.0], [-scroll, 0.5]);
        assert_corner(&corners[1], [1.0, 0.0, -0.4572], [0.5 - scroll, 0.0]);
        assert_corner(&corners[2], [1.0, 0.0, 0.4572], [0.5 - scroll, 1.0]);
        assert_corner(&corners[5], [2.0, 0.0, 0.0], [1.0 - scroll, 0.5]);
    }
    let upright = vertices(&mut playing("[[beam]]\ntargets = [[0, 2, 0]]\nnoise = 0", 1), 0.0);
    assert!(upright.iter().all(|corner| corner.position[0].hypot(corner.position[2]) < 0.001));
}

#[test]
fn only_the_texture_of_foam_grows() {
    let mut studio = Studio::with("[foam]", [8, 8]);
    studio.send(Ground::at(None));
    studio.send(Water {
        id: 1,
        position: Some((DVec3::Y * 0.2).into()),
        length: 9.0,
        width: 9.0,
        hidden: true,
        color: None,
    });
    studio.send(Spawn::new(1, "test", DVec3::ZERO));
    studio.run(1);
    let projector = studio.stream.replica().sources().next().unwrap().rows().unwrap().uniforms()[1].projector();
    let size = 0.5 / projector.u.length();
    let born = vertices(&mut studio, 0.0);
    studio.run(12);
    for (old, new) in born.iter().zip(&vertices(&mut studio, 0.0)) {
        let expected = new.position[0].hypot(new.position[2]) / (2.0 * (size + projector.growth * size * 0.2));
        assert!(
            old.position == new.position && (f64::from((Vec2::from(new.uv) - 0.5).length()) - expected).abs() < 1e-3
        );
        assert!(old.color[3] == 0.0 && new.color[3] > 0.5);
    }
    assert!(!born.is_empty());
}
