//! Heads, tails, order and precision, on both paths. At depth 5, a metre is ten pixels.

use emberline_proto::v1::{Move, Spawn};
use emberline_viewer::Camera;
use glam::{DVec3, Quat};
use image::RgbaImage;

use crate::{CAMERA, Studio};

const AHEAD: [f64; 3] = [0.0, 0.0, -5.0];
const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn lit(picture: &RgbaImage) -> impl Iterator<Item = (u32, u32)> {
    picture.enumerate_pixels().filter(|(.., pixel)| pixel.0[..3] != [0; 3]).map(|(x, y, _)| (x, y))
}

/// Both paths must light exactly this box: left, top, right and bottom.
#[track_caller]
fn assert_box(studio: &mut Studio, camera: Camera, expected: [u32; 4]) {
    for picture in studio.pictures(camera) {
        let found = lit(&picture)
            .fold([u32::MAX, u32::MAX, 0, 0], |[l, t, r, b], (x, y)| [l.min(x), t.min(y), r.max(x + 1), b.max(y + 1)]);
        assert_eq!(found, expected);
    }
}

#[track_caller]
fn assert_pixels(studio: &mut Studio, expected: &[([u32; 2], [u8; 4])]) {
    for picture in studio.pictures(CAMERA) {
        expected.iter().for_each(|&([x, y], color)| assert_eq!(picture.get_pixel(x, y).0, color, "at {x}, {y}"));
    }
}

/// Five metres from `AHEAD`, looking straight down at it.
fn overhead() -> Camera {
    Camera { position: DVec3::new(0.0, 5.0, -5.0), rotation: Quat::from_rotation_x(-90_f32.to_radians()), ..CAMERA }
}

#[test]
fn a_head_has_its_half_extent_and_faces_the_camera_lies_in_the_plane_or_stands_upright() {
    let head = |facing: &str| {
        Studio::playing(&format!("emit.burst = 1\nbirth.size = 1\ndraw.aspect = 2\ndraw.head = '{facing}'"), AHEAD)
    };
    let (whole, edge_on) = ([40, 30, 60, 70], [u32::MAX, u32::MAX, 0, 0]);
    for (facing, from_ahead, from_above) in
        [("camera", whole, whole), ("plane", edge_on, whole), ("upright", whole, edge_on)]
    {
        let mut studio = head(facing);
        assert_box(&mut studio, CAMERA, from_ahead);
        assert_box(&mut studio, overhead(), from_above);
    }
}

#[test]
fn a_texture_is_upright_and_a_positive_angle_turns_it_anticlockwise() {
    let turned = |angle: &str| {
        Studio::playing(
            &format!("emit.burst = 1\nbirth = {{ size = 2, angle = '{angle}' }}\ndraw.texture = 'cells.png'"),
            AHEAD,
        )
    };
    assert_pixels(&mut turned("0deg"), &[([40, 40], RED), ([60, 40], GREEN), ([40, 60], BLUE)]);
    assert_pixels(&mut turned("90deg"), &[([40, 60], RED), ([40, 40], GREEN), ([60, 60], BLUE)]);
}

#[test]
fn a_flipbook_runs_along_rows_and_its_rows_wrap() {
    let flipbook = "emit.burst = 1\nbirth.size = 2\ndraw = { texture = 'cells.png', grid = [2, 2], flipbook = [{ cells = [1, 4] }] }";
    let mut studio = Studio::playing(flipbook, AHEAD);
    for color in [GREEN, BLUE, [255; 4], RED] {
        studio.run(7);
        assert_pixels(&mut studio, &[([45, 55], color)]);
        studio.run(8);
    }
}

#[test]
fn a_tail_reaches_back_from_the_particle_and_is_a_billboard_when_seen_end_on() {
    let tail = |velocity: &str| {
        let draw = "draw = { texture = 'cells.png', head = 'none', tail.time = 0.5 }";
        Studio::playing(&format!("emit.burst = 1\nbirth = {{ size = 0.5, velocity = {velocity} }}\n{draw}"), AHEAD)
    };
    let mut sideways = tail("[-6, 0, 0]");
    assert_box(&mut sideways, CAMERA, [50, 45, 80, 55]);
    assert_pixels(&mut sideways, &[([56, 47], RED), ([74, 47], GREEN)]);
    assert_box(&mut tail("[0.04, 0, 6]"), CAMERA, [45, 45, 55, 55]);
}

#[test]
fn heads_precede_tails() {
    let draw =
        "draw = { texture = 'cells.png', grid = [2, 2], tail = { time = 0.5, flipbook = [{ cells = [2, 2] }] } }";
    let mut studio =
        Studio::playing(&format!("emit.burst = 2\nbirth = {{ size = 1, velocity = [-6, 0, 0] }}\n{draw}"), AHEAD);
    assert_pixels(&mut studio, &[([45, 50], RED), ([55, 50], BLUE)]);
}

#[test]
fn particles_go_far_to_near_unless_the_effect_asks_for_birth_order_or_its_reverse() {
    // The first is red and furthest, the second green and nearest, and the last blue. A crowd between them and out of
    // sight spreads the three over several of the GPU path's tiles.
    let birth = "birth = { life = 9, size = { over_time = [[0.02, 1], [0.02, 0], [2, 0], [2, 1], [2.01, 1], [2.01, 0], [4, 0], [4, 1]] }, cell.over_time = [[1, 0], [1, 1], [3, 1], [3, 2]] }";
    let emit = "emit = { rate = { value = 180, over_time = [[0.02, 0.34], [0.02, 1], [1.99, 1], [1.99, 0.34], [2.01, 0.34], [2.01, 1]] }, duration = 4.03 }";
    for (order, expected) in [("depth", GREEN), ("oldest_first", BLUE), ("newest_first", RED)] {
        let draw = format!("draw = {{ texture = 'cells.png', grid = [2, 2], order = '{order}' }}");
        let mut studio = Studio::playing(&format!("{emit}\n{birth}\n{draw}"), [0.0, 0.0, -9.0]);
        for depth in [-3.0, -6.0] {
            studio.run(60);
            studio.send(Move::to(1, [0.0, 0.0, depth]));
            studio.run(60);
        }
        studio.run(5);
        assert!(studio.stream.replica().particles() > 600);
        assert_pixels(&mut studio, &[([50, 50], expected)]);
    }
}

#[test]
fn two_alpha_clouds_at_the_same_depth_never_change_places() {
    let cloud = "emit.rate = 60\nbirth = { size = 3, cell.parameter = 'density' }\ndraw = { texture = 'cells.png', grid = [2, 2] }";
    let mut studio = Studio::playing(cloud, [-0.3, 0.0, -5.0]);
    let parameters = vec![emberline_proto::v1::Parameter { name: "density".into(), value: 2.0 }];
    studio.send(Spawn { parameters, ..Spawn::new(2, "test", [0.7, 0.0, -5.0]) });
    for step in 0..40 {
        studio.run(1);
        let camera = Camera { position: DVec3::new(0.013, 0.007, 0.031) * f64::from(step), ..CAMERA };
        assert!(studio.pictures(camera).iter().all(|picture| picture.get_pixel(50, 50).0 == BLUE), "at step {step}");
    }
}

#[test]
fn a_distant_source_is_thinned_to_its_fraction_by_birth_index() {
    let row = "emit.burst = 200\nshape.circle = { radius = 0.9, places = 200 }\nrotation = ['90deg', 0, 0]\nbirth.size = 0.006\ndraw.thin = true";
    let mut studio = Studio::playing(row, [0.0; 3]);
    studio.offscreen = emberline_viewer::Offscreen::new(&crate::GPU, [400, 400]).unwrap();
    // The lens narrows with distance, so that the ring keeps its size.
    let mut shown = |distance: f64| {
        let pictures = studio.pictures(Camera {
            position: DVec3::Z * distance,
            fov_y: 2.0 * (1.0 / distance as f32).atan(),
            ..CAMERA
        });
        let place = |(x, y): (u32, u32)| {
            ((199.5 - y as f32).atan2(x as f32 - 199.5).to_degrees() / 1.8).round().rem_euclid(200.0) as u32
        };
        let [gpu, lane] = pictures.map(|picture| lit(&picture).map(place).collect::<std::collections::BTreeSet<_>>());
        assert_eq!(gpu, lane);
        gpu
    };
    let [near, middle, far] = [45.0, 1.5 * 45.72, 500.0].map(&mut shown);
    assert!(
        near.len() == 200 && middle.len().abs_diff(100) <= 2 && far.len().abs_diff(50) <= 2 && far.is_subset(&middle)
    );
}

#[test]
fn millimetre_geometry_a_hundred_kilometres_out_draws_exactly_as_at_the_origin() {
    let flakes = "emit.burst = 40\nshape.box.size = [0.02, 0.02, 0.02]\nbirth = { size = 0.001, angle = [0, 6] }\ndraw.texture = 'cells.png'";
    let [mut here, mut there] = [0.0, 100_000.0].map(|out| Studio::playing(flakes, [out, 0.0, out - 0.3]));
    for step in 0..8 {
        let camera =
            |out: f64| Camera { position: DVec3::new(out + f64::from(step) / 8192.0, 0.0, out), fov_y: 0.1, ..CAMERA };
        let expected = here.pictures(camera(0.0));
        assert!(lit(&expected[0]).count() > 500);
        assert!(there.pictures(camera(100_000.0)) == expected, "at step {step}");
    }
}
