//! Heads, tails, order and precision, on both paths.
//!
//! A particle at [`AHEAD`] is at the pixel (50, 50), where a metre is ten pixels. A particle's size is half its width.

use std::collections::BTreeSet;

use emberline_proto::v1::{Move, Parameter, Spawn};
use emberline_viewer::Camera;
use glam::{DVec3, Quat};
use image::{Rgba, RgbaImage};

use crate::fixture::{AHEAD, BLACK, BLUE, CAMERA, GREEN, RED, SimulatedStage, WHITE, bounding_box};

fn is_drawn(pixel: &Rgba<u8>) -> bool {
    pixel.0[..3] != BLACK
}

/// Checks that both paths draw exactly in a box: left, top, right and bottom. With `None`, they draw nothing.
#[track_caller]
fn assert_box(stage: &mut SimulatedStage, camera: Camera, expected: Option<[u32; 4]>) {
    for picture in stage.pictures(camera) {
        assert_eq!(bounding_box(&picture, is_drawn), expected);
    }
}

/// Checks that on both paths some pixels are opaque, and have these colours.
#[track_caller]
fn assert_pixels(stage: &mut SimulatedStage, camera: Camera, expected: &[([u32; 2], [u8; 3])]) {
    for picture in stage.pictures(camera) {
        for &([x, y], [red, green, blue]) in expected {
            assert_eq!(picture.get_pixel(x, y).0, [red, green, blue, 255], "at {x}, {y}, from {}", camera.position);
        }
    }
}

#[test]
fn a_head_has_its_half_extent_and_faces_the_camera_lies_in_the_plane_or_stands_upright() {
    let looking_down = Quat::from_rotation_x(-90_f32.to_radians());
    let overhead = Camera { position: DVec3::new(0.0, 5.0, -5.0), rotation: looking_down, ..CAMERA };
    // The head is 2 m wide and 4 m high.
    let whole = Some([40, 30, 60, 70]);
    let edge_on = None;

    for (facing, from_ahead, from_above) in
        [("camera", whole, whole), ("plane", edge_on, whole), ("upright", whole, edge_on)]
    {
        let emitter = format!("emit.burst = 1\nbirth.size = 1\ndraw.aspect = 2\ndraw.head = '{facing}'");
        let mut stage = SimulatedStage::playing(&emitter, AHEAD);
        assert_box(&mut stage, CAMERA, from_ahead);
        assert_box(&mut stage, overhead, from_above);
    }
}

#[test]
fn a_texture_is_upright_and_a_positive_angle_turns_it_anticlockwise() {
    let at_angle = |angle: &str| {
        let emitter = format!("emit.burst = 1\nbirth = {{ size = 2, angle = '{angle}' }}\ndraw.texture = 'cells.png'");
        SimulatedStage::playing(&emitter, AHEAD)
    };

    assert_pixels(&mut at_angle("0deg"), CAMERA, &[([40, 40], RED), ([60, 40], GREEN), ([40, 60], BLUE)]);
    assert_pixels(&mut at_angle("90deg"), CAMERA, &[([40, 60], RED), ([40, 40], GREEN), ([60, 60], BLUE)]);
}

#[test]
fn a_flipbook_runs_along_rows_and_its_rows_wrap() {
    let emitter = "emit.burst = 1
        birth.size = 2
        draw = { texture = 'cells.png', grid = [2, 2], flipbook = [{ cells = [1, 4] }] }";
    let mut stage = SimulatedStage::playing(emitter, AHEAD);

    // Each cell shows for 15 ticks, and is looked at halfway through. Cell 4 is past the last row, and so is cell 0.
    for color in [GREEN, BLUE, WHITE, RED] {
        stage.run(7);
        assert_pixels(&mut stage, CAMERA, &[([45, 55], color)]);
        stage.run(8);
    }
}

#[test]
fn a_tail_reaches_back_from_the_particle_and_is_a_billboard_when_seen_end_on() {
    let with_velocity = |velocity: &str| {
        let emitter = format!(
            "emit.burst = 1
            birth = {{ size = 0.5, velocity = {velocity} }}
            draw = {{ texture = 'cells.png', head = 'none', tail.time = 0.5 }}"
        );
        SimulatedStage::playing(&emitter, AHEAD)
    };

    // Half a second at 6 m/s is 3 m, and the texture's left edge is at the particle.
    let mut sideways = with_velocity("[-6, 0, 0]");
    assert_box(&mut sideways, CAMERA, Some([50, 45, 80, 55]));
    assert_pixels(&mut sideways, CAMERA, &[([56, 47], RED), ([74, 47], GREEN)]);

    let mut end_on = with_velocity("[0.04, 0, 6]");
    assert_box(&mut end_on, CAMERA, Some([45, 45, 55, 55]));
}

#[test]
fn heads_precede_tails() {
    // Two particles lie on each other. Their red heads and their blue tails overlap to the right of pixel 50.
    let emitter = "emit.burst = 2
        birth = { size = 1, velocity = [-6, 0, 0] }
        draw = { texture = 'cells.png', grid = [2, 2], tail = { time = 0.5, flipbook = [{ cells = [2, 2] }] } }";
    let mut stage = SimulatedStage::playing(emitter, AHEAD);

    assert_pixels(&mut stage, CAMERA, &[([45, 50], RED), ([55, 50], BLUE)]);
}

#[test]
fn particles_go_far_to_near_unless_the_effect_asks_for_birth_order_or_its_reverse() {
    // Three particles have a size, those of 0 s, 2 s and 4 s. The first is red and furthest, the second green and
    // nearest, and the last blue. A crowd with no size between them spreads them over several of the GPU path's tiles.
    let three_in_a_crowd = "emit.duration = 4.03
        emit.rate.value = 180
        emit.rate.over_time = [[0.02, 0.34], [0.02, 1], [1.99, 1], [1.99, 0.34], [2.01, 0.34], [2.01, 1]]
        birth.life = 9
        birth.size.over_time = [[0.02, 1], [0.02, 0], [2, 0], [2, 1], [2.01, 1], [2.01, 0], [4, 0], [4, 1]]
        birth.cell.over_time = [[1, 0], [1, 1], [3, 1], [3, 2]]";

    for (order, on_top) in [("depth", GREEN), ("oldest_first", BLUE), ("newest_first", RED)] {
        let draw = format!("draw = {{ texture = 'cells.png', grid = [2, 2], order = '{order}' }}");
        let mut stage = SimulatedStage::playing(&format!("{three_in_a_crowd}\n{draw}"), [0.0, 0.0, -9.0]);
        for z in [-3.0, -6.0] {
            stage.run(60);
            stage.send(Move::to(1, [0.0, 0.0, z]));
            stage.run(60);
        }
        stage.run(5);

        assert!(stage.replica().particles() > 600);
        assert_pixels(&mut stage, CAMERA, &[([50, 50], on_top)]);
    }
}

#[test]
fn two_alpha_clouds_at_the_same_depth_never_change_places() {
    // The parameter picks the cell, and the second cloud's is the blue one.
    let cloud = "emit.rate = 60
        birth = { size = 3, cell.parameter = 'density' }
        draw = { texture = 'cells.png', grid = [2, 2] }";
    let mut stage = SimulatedStage::playing(cloud, [-0.3, 0.0, -5.0]);
    let parameters = vec![Parameter { name: "density".into(), value: 2.0, color: None }];
    stage.send(Spawn { parameters, ..Spawn::new(2, "test", [0.7, 0.0, -5.0]) });

    for step in 0..40 {
        stage.run(1);
        let creeping = Camera { position: DVec3::new(0.013, 0.007, 0.031) * f64::from(step), ..CAMERA };
        assert_pixels(&mut stage, creeping, &[([50, 50], BLUE)]);
    }
}

/// Which of 200 places round a circle show, in a picture 400 pixels square with the circle in its middle.
fn places_shown(picture: &RgbaImage) -> BTreeSet<u32> {
    let mut places = BTreeSet::new();
    for (x, y, pixel) in picture.enumerate_pixels() {
        if is_drawn(pixel) {
            let degrees = (199.5 - y as f32).atan2(x as f32 - 199.5).to_degrees();
            places.insert((degrees / 1.8).round().rem_euclid(200.0) as u32);
        }
    }
    places
}

#[test]
fn a_distant_source_is_thinned_to_its_fraction_by_birth_index() {
    let circle = "emit.burst = 200
        shape.circle = { radius = 0.9, places = 200 }
        rotation = ['90deg', 0, 0]
        birth.size = 0.006
        draw.thin = true";
    let mut stage = SimulatedStage::playing(circle, [0.0; 3]);
    stage.paths.resize([400, 400]);
    let mut shown_from = |distance: f64| {
        // The lens narrows with distance, so that the circle keeps its size.
        let fov_y = 2.0 * (1.0 / distance as f32).atan();
        let [gpu, lane] = stage.pictures(Camera { position: DVec3::Z * distance, fov_y, ..CAMERA });
        let places = places_shown(&gpu);
        assert_eq!(places, places_shown(&lane));
        places
    };

    // Thinning starts at 45.72 m. It leaves a half at one and a half times that, and never less than a quarter.
    let near = shown_from(45.0);
    let middle = shown_from(1.5 * 45.72);
    let far = shown_from(500.0);

    assert_eq!(near.len(), 200);
    assert!(middle.len().abs_diff(100) <= 2, "{}", middle.len());
    assert!(far.len().abs_diff(50) <= 2, "{}", far.len());
    assert!(far.is_subset(&middle));
}

#[test]
fn millimetre_geometry_a_hundred_kilometres_out_draws_exactly_as_at_the_origin() {
    const FAR_OUT: f64 = 100_000.0;
    let flakes = "emit.burst = 40
        shape.box.size = [0.02, 0.02, 0.02]
        birth = { size = 0.001, angle = [0, 6] }
        draw.texture = 'cells.png'";
    let mut at_origin = SimulatedStage::playing(flakes, [0.0, 0.0, -0.3]);
    let mut far_out = SimulatedStage::playing(flakes, [FAR_OUT, 0.0, FAR_OUT - 0.3]);

    for step in 0..8 {
        // A step of 2⁻¹³ m is exact in both places, and is 64 times finer than an f32 resolves at 100 km.
        let sidestep = f64::from(step) / 8192.0;
        let camera =
            |offset: f64| Camera { position: DVec3::new(offset + sidestep, 0.0, offset), fov_y: 0.1, ..CAMERA };

        let expected = at_origin.pictures(camera(0.0));
        assert!(expected[0].pixels().filter(|pixel| is_drawn(pixel)).count() > 500);
        assert!(far_out.pictures(camera(FAR_OUT)) == expected, "at step {step}");
    }
}
