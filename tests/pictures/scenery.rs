//! Decals on terrain, effects in water, and what still geometry costs.

use emberline_proto::v1::{Ground, Move, Spawn, Water};
use emberline_viewer::{Camera, Scene};
use glam::{DVec3, Vec4};
use image::RgbaImage;

use crate::{Studio, looking, scene_on, terrain_of};

fn on_black(camera: Camera) -> Scene {
    Scene { camera, ..scene_on(Vec4::W) }
}

fn is_red(pixel: &image::Rgba<u8>) -> bool {
    pixel[0] > 200 && pixel[1] < 60
}

fn red_pixels(picture: &RgbaImage) -> Vec<bool> {
    picture.pixels().map(is_red).collect()
}

#[test]
fn a_decal_on_a_slope_neither_flickers_nor_hovers_at_a_grazing_angle() {
    let decal = "[[decal]]\nradius = 4\ndraw = { texture = 'solid', blend = 'opaque', color = '#f00' }";
    for centre in [DVec3::ZERO, DVec3::new(100_000.3, 50.0, -70_000.7)] {
        let slope = |x: f32, z: f32| 0.25 * x - 0.125 * z;
        let [mut tested, mut untested] =
            [decal.into(), decal.replace("color", "depth_test = false, color")].map(|text: String| {
                let mut studio = Studio::with(&text, [320, 240]);
                studio.send(Ground::at(None));
                studio.send(terrain_of(centre, slope));
                studio.send(Spawn::new(1, "test", centre));
                studio.run(2);
                studio
            });
        // From about 2° above the slope, creeping forward. With no depth test, every pixel that it covers shows.
        for step in 0..8 {
            let back = 12.0 - f64::from(step) * 0.013;
            let scene = on_black(Camera {
                fov_y: 0.35,
                ..looking(centre + DVec3::new(0.0, 0.42 - 0.125 * back, back), centre)
            });
            for ((tested, _), (untested, _)) in tested.draw(&scene, 0.0).iter().zip(&untested.draw(&scene, 0.0)) {
                assert!(red_pixels(untested).iter().filter(|&&red| red).count() > 2000);
                assert!(red_pixels(tested) == red_pixels(untested), "the ground shows through at step {step}");
            }
        }
        let ground =
            terrain_of(centre, slope).position.map(|corner| (DVec3::from(corner) * 1024.0).round() / 1024.0).unwrap()
                + DVec3::new(16.0, 0.0, 16.0);
        for vertex in &tested.dump(&on_black(looking(centre + DVec3::ONE, centre)), 0.0)[0].vertices {
            let offset = DVec3::from(vertex.position) - ground;
            assert!(
                (offset.y - 0.25 * offset.x + 0.125 * offset.z).abs() < 1e-4,
                "a corner is off the ground: {offset}"
            );
        }
    }
}

#[test]
fn water_tints_an_effect_on_its_far_side_and_not_one_on_the_eyes_side() {
    let red = "[[emitter]]\nspace = 'anchored'\nemit.burst = 1\nbirth = { life = 9, size = 0.3 }\ndraw = { texture = 'solid', color = '#f00', unlit = true, fog = 'off' }";
    let mut studio = Studio::with(red, [9, 9]);
    studio.send(Ground::at(None));
    studio.send(Water {
        id: 1,
        position: None,
        length: 40.0,
        width: 40.0,
        color: Some(glam::Vec3::Z.into()),
        hidden: false,
    });
    studio.send(Spawn::new(1, "test", DVec3::ZERO));
    for (eye, effect, tinted) in [(3.0, -1.0, true), (3.0, 1.0, false), (-3.0, 1.0, true), (-3.0, -1.0, false)] {
        studio.send(Move::to(1, DVec3::Y * effect));
        studio.run(1);
        for (picture, _) in studio.draw(&on_black(looking([0.0, eye, 1.0], DVec3::Y * effect)), 0.0) {
            let [red, _, blue, _] = picture.get_pixel(4, 4).0;
            assert!(
                if tinted { (30..200).contains(&red) && blue > 80 } else { (red, blue) == (255, 0) },
                "from {eye} at {effect}: {red}, {blue}"
            );
        }
    }
}

#[test]
fn a_thousand_still_decals_draw_in_one_call_and_upload_nothing() {
    let mut studio = Studio::with("[[decal]]\nradius = 0.3", [64, 64]);
    studio.send(Ground::at(None));
    studio.send(terrain_of(DVec3::ZERO, |x, z| 0.1 * (x * z).sin()));
    (0..1000).for_each(|at| {
        studio.send(Spawn::new(0, "test", [f64::from(at % 40) * 0.7 - 14.0, 0.0, f64::from(at / 40) - 12.0]))
    });
    studio.run(2);
    let camera = looking([0.0, 20.0, 20.0], DVec3::ZERO);
    let first = studio.draw(&on_black(camera), 0.0);
    studio.run(90);
    for ((picture, cost), (first_picture, first_cost)) in studio.draw(&on_black(camera), 0.0).iter().zip(&first) {
        assert!(first_cost.upload_bytes > 100_000 && picture == first_picture);
        assert_eq!((cost.draws_recorded, cost.draw_calls, cost.uploads), (1001, 2, 0));
    }
    // The GPU path subtracts the camera itself.
    let [(moved, cost), (reference, _)] =
        studio.draw(&on_black(Camera { position: camera.position + DVec3::X * 3.0, ..camera }), 0.0);
    assert!(cost.uploads == 0 && moved == reference && moved != first[0].0);
}

/// Both paths' pictures of the stage under its own sky.
fn under_the_sky(studio: &mut Studio, camera: Camera) -> [RgbaImage; 2] {
    studio.run(2);
    let scene = Scene::of(studio.stream.replica(), camera);
    studio.draw(&scene, 0.0).map(|(picture, _)| picture)
}

#[test]
fn smoke_hides_the_shadow_and_the_ring_that_are_behind_it() {
    let marks = "[[decal]]\ntype = 'shadow'\n[[decal]]\ntype = 'ring'\n[[decal]]";
    let smoke =
        "[[emitter]]\nposition = [0, 1, 3]\nemit.burst = 1\nbirth.size = 9\ndraw = { texture = 'solid', unlit = true }";
    let camera = looking([0.0, 3.0, 8.0], DVec3::ZERO);
    let pictures_of = |text: &str| {
        let mut studio = Studio::with(&format!("[owner]\n{text}"), [64, 64]);
        studio.send(Spawn::new(1, "test", DVec3::ZERO));
        under_the_sky(&mut studio, camera)
    };
    assert!(pictures_of(marks) != pictures_of(""), "the marks do not show");
    assert!(pictures_of(&format!("{smoke}\n{marks}")) == pictures_of(smoke), "the marks show through the smoke");
}

#[test]
fn terrain_below_a_stages_first_ground_shows_and_ground_that_the_game_has_set_hides_it() {
    let red_terrain =
        emberline_proto::v1::Terrain { colors: vec![1.0, 0.0, 0.0], ..terrain_of(DVec3::ZERO, |_, _| -2.0) };
    let is_red = |picture: &RgbaImage| {
        let [red, green, ..] = picture.get_pixel(32, 32).0;
        red / 3 > green
    };
    let camera = looking([0.0, 6.0, 8.0], DVec3::ZERO);
    let mut studio = Studio::with("[owner]", [64, 64]);
    studio.send(red_terrain);
    assert!(under_the_sky(&mut studio, camera).iter().all(is_red));
    studio.send(emberline_proto::v1::Ground::at(Some(0.0)));
    assert!(!under_the_sky(&mut studio, camera).iter().any(is_red));
}
