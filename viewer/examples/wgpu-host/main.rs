//! A game with its own wgpu renderer draws Emberline's effects into its frame, and saves `wgpu-host.png`. Its wall hides
//! part of a campfire, and an aura stays on its running hero, though the daemon hears of the hero ten times a second.
//!
//! `cargo run -p emberline-viewer --example wgpu-host`

mod engine;
#[path = "../game/mod.rs"]
mod game;
#[cfg(test)]
mod tests;

use emberline_viewer::embed::{Effects, Options, Quat, Shot};
use emberline_viewer::{Camera, Gpu, HostDepth, Orbit, Target};
use glam::{DVec3, Mat4, Vec3, Vec4};
use image::RgbaImage;

use self::engine::{Block, Engine, FORMAT, SIZE};
use self::game::{Game, HERO, Outcome, hero_at};

const DEPTH: HostDepth = HostDepth { near: 0.1, far: 200.0, reversed: false };
const GROUND: Block = [Vec3::new(-9.0, -1.0, -9.0), Vec3::new(9.0, -0.02, 5.0), Vec3::new(0.03, 0.032, 0.04)];
const WALL: Block = [Vec3::new(-5.0, 0.0, -3.2), Vec3::new(-1.7, 1.7, -2.9), Vec3::new(0.1, 0.09, 0.12)];

fn camera() -> Camera {
    Orbit { target: DVec3::new(0.0, 1.0, -1.0), distance: 9.0, ..Orbit::default() }.camera()
}

/// The host's own projection, which [`DEPTH`] describes.
fn view_projection(Camera { position, rotation, fov_y, .. }: Camera) -> Mat4 {
    let (focal, range) = (1.0 / (fov_y / 2.0).tan(), DEPTH.far / (DEPTH.near - DEPTH.far));
    let columns = [Vec4::X * focal * SIZE[1] as f32 / SIZE[0] as f32, Vec4::Y * focal, Vec4::Z * range - Vec4::W];
    Mat4::from_cols(columns[0], columns[1], columns[2], Vec4::Z * range * DEPTH.near)
        * Mat4::from_rotation_translation(rotation, position.as_vec3()).inverse()
}

struct Host {
    effects: Effects,
    engine: Engine,
    game: Game,
    blocks: Vec<Block>,
    /// Whether the host tells the effects where it draws the hero.
    overrides: bool,
}

impl Host {
    fn start() -> Outcome<Self> {
        let (engine, game) = (pollster::block_on(Engine::open())?, Game::start()?);
        let gpu = Gpu::adopt(engine.adapter.clone(), engine.device.clone(), engine.queue.clone());
        let effects = Effects::connect(&game.url, Options::default(), &gpu, FORMAT)?;
        Ok(Self { effects, engine, game, blocks: vec![GROUND, WALL], overrides: true })
    }

    /// Draws the scene and then the effects. Returns the picture, and where the hero is in it.
    fn frame(&mut self) -> Outcome<(RgbaImage, Vec3)> {
        let (time, camera) = (self.game.drawn_time(), camera());
        let feet = hero_at(time).as_vec3();
        let hero = [feet - Vec3::new(0.2, 0.0, 0.2), feet + Vec3::new(0.2, 1.7, 0.2), Vec3::splat(0.25)];
        self.engine.draw(view_projection(camera), &[&self.blocks[..], &[hero]].concat());

        self.effects.set_owner_pose(HERO, self.overrides.then_some((feet.into(), Quat::IDENTITY)));
        let target = Target { color: &self.engine.color, depth: &self.engine.depth };
        self.effects.draw(target, DEPTH, Shot { camera, game_time: Some(time) })?;
        Ok((self.engine.read()?, feet))
    }

    /// Plays until the game is so many seconds old, and everything has loaded.
    fn play(&mut self, seconds: f64) -> Outcome<RgbaImage> {
        loop {
            let (picture, _) = self.frame()?;
            match self.game.drawn_time() - seconds {
                60.0.. => return Err(self.effects.trouble().unwrap_or("the effects never loaded").into()),
                0.0.. if self.effects.is_ready() => return Ok(picture),
                _ => {}
            }
        }
    }
}

fn main() -> Outcome<()> {
    let mut host = Host::start()?;
    host.play(3.0)?.save("wgpu-host.png")?;
    host.effects.take_notices().iter().for_each(|notice| eprintln!("{notice}"));
    println!("saved wgpu-host.png");
    Ok(())
}
