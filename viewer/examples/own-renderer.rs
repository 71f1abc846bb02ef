//! A host with a renderer of its own, here a small software one. It links no wgpu, and saves `own-renderer.png`.
//!
//! `cargo run -p emberline-viewer --no-default-features --features quic --example own-renderer`

mod game;

use std::collections::HashMap;
use std::time::Duration;

use emberline_viewer::embed::{AssetHash, Blend, Options, Quat, Shot, Vertices};
use emberline_viewer::{Camera, Expanded, Orbit};
use glam::{DVec3, Vec2, Vec3, Vec4};
use image::{Rgb32FImage, RgbaImage};

use self::game::{Game, HERO, Outcome, hero_at};

const SIZE: Vec2 = Vec2::new(640.0, 360.0);

/// Plays for a while, and paints the last frame.
fn play(seconds: f64) -> Outcome<Rgb32FImage> {
    let game = Game::start()?;
    let (mut stage, mut textures) = (Vertices::connect(&game.url, Options::default())?, HashMap::new());
    let camera = Orbit { target: DVec3::new(0.0, 1.0, -1.0), distance: 9.0, ..Orbit::default() }.camera();
    loop {
        for (hash, asset) in stage.take_assets() {
            textures.extend(asset?.images().next().map(|image| (hash, image.clone())));
        }
        let time = game.drawn_time();
        stage.set_owner_pose(HERO, Some((hero_at(time), Quat::IDENTITY)));
        let frame = stage.expand(Shot { camera, game_time: Some(time) }, SIZE.x / SIZE.y)?;
        let whole = !frame.indices.is_empty() && frame.draws().all(|(draw, _)| textures.contains_key(&draw.texture));
        if time > seconds && whole {
            return Ok(paint(&frame, &textures, &camera));
        }
        if time > seconds + 60.0 {
            return Err(stage.trouble().unwrap_or("nothing came").into());
        }
        std::thread::sleep(Duration::from_millis(16));
    }
}

/// Draws come in order, so they are simply painted over each other. A real renderer also tests them against its depth.
fn paint(frame: &Expanded<'_>, textures: &HashMap<AssetHash, RgbaImage>, camera: &Camera) -> Rgb32FImage {
    let mut picture = Rgb32FImage::from_pixel(SIZE.x as u32, SIZE.y as u32, [0.05, 0.06, 0.09].into());
    let project = |from_eye: Vec3| {
        let seen = camera.rotation.inverse() * from_eye;
        SIZE / 2.0 + Vec2::new(seen.x, -seen.y) / -seen.z * SIZE.y / 2.0 / (camera.fov_y / 2.0).tan()
    };
    for (draw, indices) in frame.draws().filter(|(draw, _)| draw.blend != Blend::Distort) {
        for triangle in frame.indices[indices.start as usize..indices.end as usize].as_chunks::<3>().0 {
            let corners = triangle.map(|index| frame.vertices[index as usize].vertex);
            for (x, y, weights) in covered(corners.map(|corner| project(corner.position.into()))) {
                let mix = || corners.iter().zip(weights);
                let uv: Vec2 = mix().map(|(corner, weight)| Vec2::from(corner.uv) * weight).sum();
                let tint: Vec4 = mix().map(|(corner, weight)| Vec4::from(corner.color) * weight).sum();
                let texel = image::imageops::sample_bilinear(&textures[&draw.texture], uv.x, uv.y);
                let color = tint * texel.map_or(Vec4::ZERO, |texel| Vec4::from(texel.0.map(f32::from)) / 255.0);
                picture[(x, y)].0 = blend(draw.blend, color, picture[(x, y)].0.into()).min(Vec3::ONE).into();
            }
        }
    }
    picture
}

/// The pixels inside a triangle, each with the weights of its corners.
fn covered([a, b, c]: [Vec2; 3]) -> impl Iterator<Item = (u32, u32, [f32; 3])> {
    let [low, high] = [a.min(b).min(c), a.max(b).max(c) + 1.0].map(|corner| corner.clamp(Vec2::ZERO, SIZE).as_uvec2());
    (low.y..high.y).flat_map(move |y| (low.x..high.x).map(move |x| (x, y))).filter_map(move |(x, y)| {
        let point = Vec2::new(x as f32, y as f32) + 0.5;
        let weights =
            [(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).perp_dot(point - from) / (b - a).perp_dot(c - a));
        weights.iter().all(|&weight| weight >= 0.0).then_some((x, y, weights))
    })
}

fn blend(mode: Blend, color: Vec4, behind: Vec3) -> Vec3 {
    let (rgb, alpha) = (color.truncate(), color.w);
    match mode {
        Blend::Add => behind + rgb * alpha,
        Blend::Alpha => behind.lerp(rgb, alpha),
        Blend::AlphaKey if alpha < Blend::ALPHA_KEY_CUTOFF => behind,
        Blend::AlphaKey | Blend::Opaque => rgb,
        Blend::Multiply => behind * Vec3::ONE.lerp(rgb, alpha),
        Blend::Mod2x => 2.0 * rgb * behind,
        Blend::Subtract => behind * (1.0 - rgb * alpha),
        Blend::Minus => (behind - rgb * alpha).max(Vec3::ZERO),
        Blend::Distort => behind,
    }
}

fn main() -> Outcome<()> {
    image::DynamicImage::from(play(3.0)?).into_rgb8().save("own-renderer.png")?;
    println!("saved own-renderer.png");
    Ok(())
}

#[test]
fn the_picture_has_the_fire_and_the_aura() {
    let picture = play(1.5).unwrap();
    let count = |wanted: fn([f32; 3]) -> bool| picture.pixels().filter(|pixel| wanted(pixel.0)).count();
    assert!(count(|[red, _, blue]| red > 0.7 && blue < 0.5) > 200);
    assert!(count(|[red, green, _]| green > red + 0.3) > 200);
}
