//! Decals on terrain, effects in water, and what still geometry costs.

use emberline_proto::v1::{Ground, Move, Spawn, Terrain, Water};
use emberline_viewer::{Camera, Scene};
use glam::{DVec3, Vec3};
use image::RgbaImage;

use crate::fixture::{SimulatedStage, look_at, on_black, terrain_of};

/// Whether each pixel is red, row by row.
fn red_mask(picture: &RgbaImage) -> Vec<bool> {
    picture.pixels().map(|pixel| pixel[0] > 200 && pixel[1] < 60).collect()
}

/// The height of a sloping plane, at an offset from its centre.
fn slope(x: f32, z: f32) -> f32 {
    0.25 * x - 0.125 * z
}

/// A stage with a red decal at the centre of the [`slope`], with some further keys in its `draw` table.
fn red_decal_on_slope(centre: DVec3, draw_keys: &str) -> SimulatedStage {
    let decal =
        format!("[[decal]]\nradius = 4\ndraw = {{ {draw_keys} texture = 'solid', blend = 'opaque', color = '#f00' }}");
    let mut stage = SimulatedStage::with_effect(&decal, [320, 240]);
    stage.send(Ground::at(None));
    stage.send(terrain_of(centre, slope));
    stage.send(Spawn::new(1, "test", centre));
    stage.run(2);
    stage
}

#[test]
fn a_decal_on_a_slope_neither_flickers_nor_hovers_at_a_grazing_angle() {
    for centre in [DVec3::ZERO, DVec3::new(100_000.3, 50.0, -70_000.7)] {
        let mut tested = red_decal_on_slope(centre, "");
        // With no depth test, every pixel that the decal covers shows.
        let mut untested = red_decal_on_slope(centre, "depth_test = false,");

        for step in 0..8 {
            // The eye creeps forward, about 2° above the slope.
            let distance = 12.0 - f64::from(step) * 0.013;
            let eye = centre + DVec3::new(0.0, 0.42 - 0.125 * distance, distance);
            let camera = Camera { fov_y: 0.35, ..look_at(eye, centre) };
            for (tested, untested) in tested.pictures(camera).iter().zip(&untested.pictures(camera)) {
                let covered = red_mask(untested);
                assert!(covered.iter().filter(|&&is_red| is_red).count() > 2000);
                assert!(red_mask(tested) == covered, "the ground shows through at step {step}");
            }
        }

        // Terrain's corner is rounded to 1/1024 m when it arrives.
        let half_terrain = DVec3::new(16.0, 0.0, 16.0);
        let rounded_centre = ((centre - half_terrain) * 1024.0).round() / 1024.0 + half_terrain;
        let draws = tested.dump_vertices(&on_black(look_at(centre + DVec3::ONE, centre)), 0.0);
        for vertex in &draws[0].vertices {
            let offset = DVec3::from(vertex.position) - rounded_centre;
            let height_over_slope = offset.y - 0.25 * offset.x + 0.125 * offset.z;
            assert!(height_over_slope.abs() < 1e-4, "a corner is off the ground: {offset}");
        }
    }
}

#[test]
fn water_tints_an_effect_on_its_far_side_and_not_one_on_the_eyes_side() {
    let red_square = "[[emitter]]
        space = 'anchored'
        emit.burst = 1
        birth = { life = 9, size = 0.3 }
        draw = { texture = 'solid', color = '#f00', unlit = true, fog = 'off' }";
    let mut stage = SimulatedStage::with_effect(red_square, [9, 9]);
    stage.send(Ground::at(None));
    let blue = Some(Vec3::Z.into());
    stage.send(Water { id: 1, position: None, length: 40.0, width: 40.0, color: blue, hidden: false });
    stage.send(Spawn::new(1, "test", DVec3::ZERO));

    // The water's surface is at a height of 0.
    let cases = [(3.0, -1.0, true), (3.0, 1.0, false), (-3.0, 1.0, true), (-3.0, -1.0, false)];
    for (eye_height, effect_height, is_tinted) in cases {
        let position = DVec3::Y * effect_height;
        stage.send(Move::to(1, position));
        stage.run(1);

        for picture in stage.pictures(look_at([0.0, eye_height, 1.0], position)) {
            let [red, _, blue, _] = picture.get_pixel(4, 4).0;
            let what = format!("from {eye_height} at {effect_height}: {red}, {blue}");
            if is_tinted {
                assert!((30..200).contains(&red) && blue > 80, "{what}");
            } else {
                assert!(red == 255 && blue == 0, "{what}");
            }
        }
    }
}

#[test]
fn a_thousand_still_decals_draw_in_one_call_and_upload_nothing() {
    let mut stage = SimulatedStage::with_effect("[[decal]]\nradius = 0.3", [64, 64]);
    stage.send(Ground::at(None));
    stage.send(terrain_of(DVec3::ZERO, |x, z| 0.1 * (x * z).sin()));
    for row in 0..25 {
        for column in 0..40 {
            stage.send(Spawn::new(0, "test", [f64::from(column) * 0.7 - 14.0, 0.0, f64::from(row) - 12.0]));
        }
    }
    stage.run(2);
    let camera = look_at([0.0, 20.0, 20.0], DVec3::ZERO);
    let first = stage.draw(&on_black(camera), 0.0);

    stage.run(90);
    let later = stage.draw(&on_black(camera), 0.0);

    for (first, later) in [(&first.gpu, &later.gpu), (&first.lane, &later.lane)] {
        assert!(first.counters.upload_bytes > 100_000);
        assert!(later.picture == first.picture);
        // The terrain is one draw and one call more.
        assert_eq!(later.counters.draws_recorded, 1001);
        assert_eq!(later.counters.draw_calls, 2);
        assert_eq!(later.counters.uploads, 0);
    }

    // The GPU path subtracts the camera itself, so not even a move uploads anything.
    let moved = stage.draw(&on_black(Camera { position: camera.position + DVec3::X * 3.0, ..camera }), 0.0);
    assert_eq!(moved.gpu.counters.uploads, 0);
    assert!(moved.gpu.picture == moved.lane.picture);
    assert!(moved.gpu.picture != first.gpu.picture);
}

/// Runs two ticks, and returns both paths' pictures of the stage under its own sky.
fn pictures_under_the_sky(stage: &mut SimulatedStage, camera: Camera) -> [RgbaImage; 2] {
    stage.run(2);
    let scene = Scene::of(stage.replica(), camera);
    stage.draw(&scene, 0.0).pictures()
}

#[test]
fn smoke_hides_the_shadow_and_the_ring_that_are_behind_it() {
    let decals = "[[decal]]\ntype = 'shadow'\n[[decal]]\ntype = 'ring'\n[[decal]]";
    let smoke = "[[emitter]]
        position = [0, 1, 3]
        emit.burst = 1
        birth.size = 9
        draw = { texture = 'solid', unlit = true }";
    let pictures_of = |lines: &str| {
        let mut stage = SimulatedStage::with_effect(&format!("[owner]\n{lines}"), [64, 64]);
        stage.send(Spawn::new(1, "test", DVec3::ZERO));
        pictures_under_the_sky(&mut stage, look_at([0.0, 3.0, 8.0], DVec3::ZERO))
    };

    assert!(pictures_of(decals) != pictures_of(""), "the decals do not show");
    assert!(pictures_of(&format!("{smoke}\n{decals}")) == pictures_of(smoke), "the decals show through the smoke");
}

#[test]
fn terrain_below_a_stages_first_ground_shows_and_ground_that_the_game_has_set_hides_it() {
    let is_red_in_the_middle = |picture: &RgbaImage| {
        let [red, green, ..] = picture.get_pixel(32, 32).0;
        red / 3 > green
    };
    let camera = look_at([0.0, 6.0, 8.0], DVec3::ZERO);
    let mut stage = SimulatedStage::with_effect("[owner]", [64, 64]);

    stage.send(Terrain { colors: vec![1.0, 0.0, 0.0], ..terrain_of(DVec3::ZERO, |_, _| -2.0) });
    assert!(pictures_under_the_sky(&mut stage, camera).iter().all(is_red_in_the_middle));

    stage.send(Ground::at(Some(0.0)));
    assert!(!pictures_under_the_sky(&mut stage, camera).iter().any(is_red_in_the_middle));
}
