//! A host with a renderer of its own, here a small software one. It links no wgpu, and saves `own-renderer.png`.
//!
//! `cargo run -p emberline-viewer --no-default-features --features quic --example own-renderer`
//!
//! [`play`] is all that touches Emberline: for each picture it takes the textures that have arrived, says where the
//! hero is, and gets triangles back. The rest of the file stands for whatever draws triangles in a real engine.

mod game;

use std::collections::HashMap;
use std::time::Duration;

use emberline_viewer::embed::{AssetHash, Blend, Draw, Options, Quat, Shot, Vertices, tinted};
use emberline_viewer::{Camera, Expanded, Orbit};
use glam::{DVec3, Vec2, Vec3, Vec4};
use image::{Rgb32FImage, RgbaImage};

use self::game::{Game, HERO, Outcome, hero_at};

/// The picture's width and height in pixels.
const SIZE: Vec2 = Vec2::new(640.0, 360.0);
const NIGHT_SKY: [f32; 3] = [0.05, 0.06, 0.09];
/// The time between two pictures, for about 60 a second.
const PICTURE_PERIOD: Duration = Duration::from_millis(16);
/// How long the example waits for its effects to load before it gives up.
const LOADING_SECONDS_MAX: f64 = 60.0;

fn main() -> Outcome<()> {
    let picture = play(3.0)?;
    image::DynamicImage::from(picture).into_rgb8().save("own-renderer.png")?;
    println!("saved own-renderer.png");
    Ok(())
}

/// Plays until the game is so many seconds old and everything has loaded, and paints that moment.
fn play(seconds: f64) -> Outcome<Rgb32FImage> {
    let game = Game::start()?;
    let mut stage = Vertices::connect(&game.url, Options::default())?;
    let mut textures = HashMap::new();
    let camera = Orbit { target: DVec3::new(0.0, 1.0, -1.0), distance: 9.0, ..Orbit::default() }.camera();

    loop {
        for (hash, asset) in stage.take_assets() {
            if let Some(image) = asset?.images().next() {
                textures.insert(hash, image.clone());
            }
        }

        let time = game.drawn_time();
        stage.set_owner_pose(HERO, Some((hero_at(time), Quat::IDENTITY)));
        let expanded = stage.expand(Shot { camera, game_time: Some(time) }, SIZE.x / SIZE.y)?;

        let has_textures = expanded.draws().all(|(draw, _)| textures.contains_key(&draw.texture));
        if time > seconds && !expanded.indices.is_empty() && has_textures {
            return Ok(paint(&expanded, &textures, &camera));
        }
        if time > seconds + LOADING_SECONDS_MAX {
            return Err(stage.trouble().unwrap_or("nothing came").into());
        }
        std::thread::sleep(PICTURE_PERIOD);
    }
}

/// Paints the draws over each other, in the order in which they come. A real renderer also tests them against its depth.
fn paint(expanded: &Expanded<'_>, textures: &HashMap<AssetHash, RgbaImage>, camera: &Camera) -> Rgb32FImage {
    let mut picture = Rgb32FImage::from_pixel(SIZE.x as u32, SIZE.y as u32, NIGHT_SKY.into());
    for (draw, index_range) in expanded.draws() {
        // Heat haze moves the pixels behind it, which this renderer cannot do.
        if draw.blend == Blend::Distort {
            continue;
        }
        let indices = &expanded.indices[index_range.start as usize..index_range.end as usize];
        let (triangles, _) = indices.as_chunks::<3>();
        for triangle in triangles {
            let corners = triangle.map(|index| {
                let vertex = expanded.vertices[index as usize].vertex;
                Corner {
                    pixel: project(vertex.position.into(), camera),
                    uv: vertex.uv.into(),
                    tint: vertex.color.into(),
                }
            });
            paint_triangle(&mut picture, corners, &textures[&draw.texture], draw);
        }
    }
    picture
}

/// One corner of a triangle in the picture.
struct Corner {
    pixel: Vec2,
    uv: Vec2,
    tint: Vec4,
}

/// Finds the pixel of a vertex. A vertex's position has the world's axes, but is measured from the eye.
fn project(from_eye: Vec3, camera: &Camera) -> Vec2 {
    let in_view_space = camera.rotation.inverse() * from_eye;
    // The camera looks along −Z, and the picture's rows run downwards.
    let at_unit_depth = Vec2::new(in_view_space.x, -in_view_space.y) / -in_view_space.z;
    SIZE / 2.0 + at_unit_depth * SIZE.y / 2.0 / (camera.fov_y / 2.0).tan()
}

fn paint_triangle(picture: &mut Rgb32FImage, corners: [Corner; 3], texture: &RgbaImage, draw: &Draw) {
    let [first, second, third] = corners.each_ref().map(|corner| corner.pixel);
    let top_left = first.min(second).min(third).clamp(Vec2::ZERO, SIZE).as_uvec2();
    let bottom_right = (first.max(second).max(third) + 1.0).clamp(Vec2::ZERO, SIZE).as_uvec2();

    for y in top_left.y..bottom_right.y {
        for x in top_left.x..bottom_right.x {
            let pixel_centre = Vec2::new(x as f32, y as f32) + 0.5;
            let Some(weights) = corner_weights([first, second, third], pixel_centre) else { continue };
            let mut uv = Vec2::ZERO;
            let mut tint = Vec4::ZERO;
            for (corner, weight) in corners.iter().zip(weights) {
                uv += corner.uv * weight;
                tint += corner.tint * weight;
            }
            let mut texel = sample(texture, uv);
            if draw.optics.field_edge > 0.0 {
                // A text's alpha is a distance from its edge.
                texel.w = f32::from(texel.w > draw.optics.field_edge);
            }
            let color = tint * texel;
            let color = tinted(color.truncate(), draw.tint).extend(color.w);
            let pixel = &mut picture[(x, y)].0;
            let blended = blend(draw.blend, color, Vec3::from(*pixel));
            *pixel = blended.min(Vec3::ONE).into();
        }
    }
}

/// The barycentric weights of a triangle's corners at a point, or `None` if the point is outside it.
fn corner_weights([first, second, third]: [Vec2; 3], point: Vec2) -> Option<[f32; 3]> {
    // A corner's weight is the share of the area that lies between the point and the opposite edge.
    let double_area = (second - first).perp_dot(third - first);
    let share_towards = |start: Vec2, end: Vec2| (end - start).perp_dot(point - start) / double_area;
    let weights = [share_towards(second, third), share_towards(third, first), share_towards(first, second)];
    weights.iter().all(|&weight| weight >= 0.0).then_some(weights)
}

/// A texture's colour at a point, with each channel from 0 to 1. Outside the texture it is transparent.
fn sample(texture: &RgbaImage, uv: Vec2) -> Vec4 {
    match image::imageops::sample_bilinear(texture, uv.x, uv.y) {
        Some(texel) => Vec4::from(texel.0.map(f32::from)) / 255.0,
        None => Vec4::ZERO,
    }
}

/// What a fragment makes of the colour behind it.
fn blend(mode: Blend, color: Vec4, behind: Vec3) -> Vec3 {
    let rgb = color.truncate();
    let alpha = color.w;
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

#[test]
fn the_picture_has_the_fire_and_the_aura() {
    let picture = play(1.5).unwrap();

    let colors = || picture.pixels().map(|pixel| pixel.0);
    let fiery_pixels = colors().filter(|&[red, _, blue]| red > 0.7 && blue < 0.5).count();
    let green_pixels = colors().filter(|&[red, green, _]| green > red + 0.3).count();
    assert!(fiery_pixels > 200);
    assert!(green_pixels > 200);
}
