//! A game with its own wgpu renderer draws Emberline's effects into its frame, and saves `wgpu-host.png`. Its wall hides
//! part of a campfire, and an aura stays on its running hero, though the daemon hears of the hero ten times a second.
//!
//! `cargo run -p emberline-viewer --example wgpu-host`
//!
//! [`Host::start`] and [`Host::draw`] hold all that a game must add to its engine.

mod engine;
#[path = "../game/mod.rs"]
mod game;
#[cfg(test)]
mod tests;

use emberline_viewer::embed::{Effects, Options, Quat, Shot};
use emberline_viewer::{Camera, Gpu, HostDepth, Orbit, Target};
use glam::{DVec3, Mat4, Vec3, Vec4};
use image::RgbaImage;

use self::engine::{Cuboid, Engine, FORMAT, SIZE};
use self::game::{Game, HERO, Outcome, hero_at};

/// What the values in the host's depth buffer mean.
const DEPTH: HostDepth = HostDepth { near: 0.1, far: 200.0, reversed: false };

/// How long the example waits for its effects to load before it gives up.
const LOADING_SECONDS_MAX: f64 = 60.0;

const GROUND: Cuboid =
    Cuboid { low: Vec3::new(-9.0, -1.0, -9.0), high: Vec3::new(9.0, -0.02, 5.0), color: Vec3::new(0.03, 0.032, 0.04) };
const WALL: Cuboid =
    Cuboid { low: Vec3::new(-5.0, 0.0, -3.2), high: Vec3::new(-1.7, 1.7, -2.9), color: Vec3::new(0.1, 0.09, 0.12) };

fn main() -> Outcome<()> {
    let mut host = Host::start()?;
    let picture = host.play(3.0)?;
    picture.save("wgpu-host.png")?;
    for notice in host.effects.take_notices() {
        eprintln!("{notice}");
    }
    println!("saved wgpu-host.png");
    Ok(())
}

/// A game's client: its own engine, with Emberline's effects drawn over what that draws.
struct Host {
    effects: Effects,
    engine: Engine,
    game: Game,
    /// The boxes that do not move.
    scenery: Vec<Cuboid>,
    /// Whether the host tells the effects where it draws the hero.
    sets_hero_pose: bool,
}

impl Host {
    fn start() -> Outcome<Self> {
        let engine = pollster::block_on(Engine::open())?;
        let game = Game::start()?;
        let gpu = Gpu::adopt(engine.adapter.clone(), engine.device.clone(), engine.queue.clone());
        let effects = Effects::connect(&game.url, Options::default(), &gpu, FORMAT)?;
        Ok(Self { effects, engine, game, scenery: vec![GROUND, WALL], sets_hero_pose: true })
    }

    /// Draws the scene and then the effects, at a time on the game's clock.
    fn draw(&mut self, time: f64) -> Outcome<RgbaImage> {
        let camera = camera();
        let hero_feet = hero_at(time).as_vec3();
        let mut boxes = self.scenery.clone();
        boxes.push(hero_box(hero_feet));
        self.engine.draw(view_projection(camera), &boxes);

        let hero_pose = self.sets_hero_pose.then_some((hero_feet.into(), Quat::IDENTITY));
        self.effects.set_owner_pose(HERO, hero_pose);
        let target = Target { color: &self.engine.color, depth: &self.engine.depth };
        self.effects.draw(target, DEPTH, Shot { camera, game_time: Some(time) })?;
        self.engine.read()
    }

    /// Plays until the game is so many seconds old and everything has loaded, and returns that picture.
    fn play(&mut self, seconds: f64) -> Outcome<RgbaImage> {
        loop {
            let picture = self.draw(self.game.drawn_time())?;
            let seconds_past = self.game.drawn_time() - seconds;
            if seconds_past >= LOADING_SECONDS_MAX {
                return Err(self.effects.trouble().unwrap_or("the effects never loaded").into());
            }
            if seconds_past >= 0.0 && self.effects.is_ready() {
                return Ok(picture);
            }
        }
    }
}

/// The hero, who is a grey box 0.4 m wide and 1.7 m high.
fn hero_box(feet: Vec3) -> Cuboid {
    Cuboid { low: feet - Vec3::new(0.2, 0.0, 0.2), high: feet + Vec3::new(0.2, 1.7, 0.2), color: Vec3::splat(0.25) }
}

fn camera() -> Camera {
    Orbit { target: DVec3::new(0.0, 1.0, -1.0), distance: 9.0, ..Orbit::default() }.camera()
}

/// The host's own projection, which [`DEPTH`] describes: depth runs from 0 at the near plane to 1 at the far one.
fn view_projection(camera: Camera) -> Mat4 {
    let [width, height] = SIZE;
    let focal_length = 1.0 / (camera.fov_y / 2.0).tan();
    let depth_scale = DEPTH.far / (DEPTH.near - DEPTH.far);
    let projection = Mat4::from_cols(
        Vec4::X * focal_length * height as f32 / width as f32,
        Vec4::Y * focal_length,
        Vec4::Z * depth_scale - Vec4::W,
        Vec4::Z * depth_scale * DEPTH.near,
    );
    let view = Mat4::from_rotation_translation(camera.rotation, camera.position.as_vec3()).inverse();
    projection * view
}
