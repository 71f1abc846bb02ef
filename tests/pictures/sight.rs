//! What a stage says of a line of sight is what a viewer at its start draws.
//!
//! A pixel's transmittance is how much brighter it gets when the background behind it does.

use emberline_effects::{Effect, Library};
use emberline_proto::v1::{Sight, Spawn, Target, Wind};
use emberline_viewer::{Camera, Scene};
use glam::{DVec3, Vec3, Vec4};

use crate::fixture::{SimulatedStage, color_at, look_at, scene_on};

const SIDE_PIXELS: u32 = 256;
const EYES: usize = 10;
const LINES_PER_EYE: usize = 20;
/// The brighter background is grey, so that sparks in front of it do not reach white.
const GREY: f32 = 0.5;

/// A kind of smoke, and when and where it is looked through.
struct Smoke {
    name: &'static str,
    /// Its emitter's lines; none for a starter effect.
    emitter: &'static str,
    ticks: usize,
    centre: [f64; 3],
    radius: f64,
}

const SMOKES: [Smoke; 5] = [
    Smoke {
        name: "grenade",
        emitter: "emit.rate = 60
            shape.sphere.radius = 1
            birth = { life = [2, 4], speed = [0.3, 1.2], size = [0.5, 0.9], angle = [0, 6.28], spin = [-1, 1], cell = [0, 4] }
            motion = { drag = 0.6, wind = 0.2 }
            draw = { texture = 'smoke', scale_size = true, size = [0.6, 1.4], alpha = [0, 0.6, 0.4, 0] }",
        ticks: 240,
        centre: [0.0; 3],
        radius: 3.0,
    },
    Smoke {
        name: "haze",
        emitter: "emit.burst = 60
            shape.sphere.radius = 4
            birth = { life = 9, speed = 0.1, size = [1.5, 3] }
            draw = { texture = 'glow', alpha = 0.15 }",
        ticks: 60,
        centre: [0.0; 3],
        radius: 4.0,
    },
    Smoke {
        name: "steam jet",
        emitter: "emit.rate = 120
            shape.cone.angle = '25deg'
            birth = { life = [0.8, 1.2], speed = [3, 6], size = [0.15, 0.3] }
            motion = { drag = 1, turbulence = { strength = 2, wavelength = 2 } }
            draw = { texture = 'smoke', head = 'none', tail.time = 0.3, size = [0.5, 2], alpha = [0.7, 0] }",
        ticks: 100,
        centre: [0.0, 1.8, 0.0],
        radius: 1.2,
    },
    Smoke { name: "explosion", emitter: "", ticks: 130, centre: [0.0, 3.0, 0.0], radius: 3.5 },
    Smoke { name: "campfire", emitter: "", ticks: 400, centre: [0.3, 2.5, 0.0], radius: 0.8 },
];

/// The transmittance of one line, both ways.
#[derive(Debug)]
struct Reading {
    answered: f32,
    drawn: f32,
}

fn in_unit_ball(random: &mut fastrand::Rng) -> DVec3 {
    let mut points = std::iter::repeat_with(|| DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0);
    points.find(|point| point.length() < 1.0).unwrap()
}

/// The size of a pixel at a depth of 1 m.
fn pixel_metres(camera: &Camera) -> f32 {
    2.0 * (camera.fov_y / 2.0).tan() / SIDE_PIXELS as f32
}

/// The pixel that shows a point, or the nearest one.
fn pixel_of(camera: &Camera, point: DVec3) -> [u32; 2] {
    let seen = camera.rotation.inverse() * (point - camera.position).as_vec3();
    let from_middle = [seen.x, -seen.y].map(|metres| metres / -seen.z / pixel_metres(camera));
    from_middle.map(|pixels| ((SIDE_PIXELS as f32 / 2.0 + pixels) as u32).min(SIDE_PIXELS - 1))
}

/// A point far beyond all the smoke, that the middle of a pixel shows.
fn far_point_of(camera: &Camera, pixel: [u32; 2]) -> DVec3 {
    let [right, down] = pixel.map(|pixel| (pixel as f32 + 0.5 - SIDE_PIXELS as f32 / 2.0) * pixel_metres(camera));
    camera.position + (camera.rotation * Vec3::new(right, -down, -1.0)).as_dvec3() * 50.0
}

fn look_through(smoke: &Smoke, variants: u32, random: &mut fastrand::Rng) -> Vec<Reading> {
    let mut library = Library::starter();
    if !smoke.emitter.is_empty() {
        library.insert(Effect::from_toml(smoke.name, &format!("version = 1\n[[emitter]]\n{}", smoke.emitter)).unwrap());
    }
    let mut stage = SimulatedStage::with_variants(library, [SIDE_PIXELS; 2], variants);
    // With no ground there are no decals, which are drawn but hide nothing.
    stage.send(emberline_proto::v1::Ground::at(None));
    stage.send(Wind::new(Vec3::X * 0.3));
    stage.send(Spawn::new(1, smoke.name, DVec3::ZERO));
    stage.run(smoke.ticks);

    let centre = DVec3::from(smoke.centre);
    let mut readings = Vec::new();
    for _ in 0..EYES {
        let eye = centre + in_unit_ball(random).normalize() * smoke.radius * (2.0 + 2.0 * random.f64());
        let camera = look_at(eye, centre);
        let pixels: Vec<_> =
            (0..LINES_PER_EYE).map(|_| pixel_of(&camera, centre + in_unit_ball(random) * smoke.radius)).collect();
        for &pixel in &pixels {
            let to = Some(Target::at(far_point_of(&camera, pixel)));
            stage.send(Sight { from: Some(Target::at(eye)), to, ..Sight::default() });
        }
        stage.run(1);

        let answers = stage.stage().take_feedback().answers;
        let [on_black, on_grey] = [0.0, GREY].map(|level| {
            let scene = Scene { camera, ..scene_on(Vec4::new(level, level, level, 1.0)) };
            stage.draw(&scene, 0.0).gpu.picture
        });
        for (answer, [x, y]) in answers.iter().zip(pixels) {
            let drawn = (color_at(&on_grey, x, y) - color_at(&on_black, x, y)).z / GREY;
            readings.push(Reading { answered: answer.transmittance, drawn });
        }
    }
    readings
}

#[test]
fn of_1000_lines_through_five_kinds_of_smoke_95_in_100_are_within_0_15_of_the_picture() {
    for variants in [0, 8] {
        let mut random = fastrand::Rng::with_seed(18);
        let mut close_in_all = 0;
        for smoke in &SMOKES {
            let readings = look_through(smoke, variants, &mut random);
            let count = |test: fn(&Reading) -> bool| readings.iter().filter(|reading| test(reading)).count();
            let close = count(|reading| (reading.answered - reading.drawn).abs() <= 0.15);
            let dimmed = count(|reading| reading.drawn < 0.85);
            println!(
                "{} with {variants} variants: {close} of {} are close; smoke dims {dimmed}",
                smoke.name,
                readings.len()
            );

            assert_eq!(readings.len(), 200);
            assert!(dimmed >= 40, "{}: lines that miss the smoke prove nothing", smoke.name);
            assert!(close >= 180, "{}: {readings:?}", smoke.name);
            close_in_all += close;
        }
        assert!(close_in_all >= 950, "{close_in_all}");
    }
}
