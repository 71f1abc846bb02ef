//! What the example claims, checked on its pixels.

use glam::{Vec2, Vec3};
use image::RgbaImage;

use crate::engine::SIZE;
use crate::game::{CAMPFIRE, hero_at};
use crate::{GROUND, Host, camera, view_projection};

/// The pixel at which a point of the world shows.
fn pixel_of(point: Vec3) -> Vec2 {
    let clip = view_projection(camera()).project_point3(point);
    let share_of_picture = Vec2::new(1.0 + clip.x, 1.0 - clip.y) / 2.0;
    share_of_picture * Vec2::from(SIZE.map(|side| side as f32))
}

/// The number of bright pixels among the 144 round a part of the flames that is behind the wall.
fn fiery_pixels(picture: &RgbaImage) -> usize {
    let flames = pixel_of(CAMPFIRE.as_vec3() + Vec3::new(-0.1, 0.5, 0.0)).as_uvec2();
    let patch = image::imageops::crop_imm(picture, flames.x - 6, flames.y - 6, 12, 12).to_image();
    patch.pixels().filter(|pixel| pixel[0] > 200).count()
}

#[test]
fn the_hosts_wall_hides_the_fire_behind_it() {
    let mut host = Host::start().unwrap();
    let with_wall = host.play(2.0).unwrap();
    assert_eq!(fiery_pixels(&with_wall), 0);

    host.scenery = vec![GROUND];
    let without_wall = host.draw(host.game.drawn_time()).unwrap();
    assert!(fiery_pixels(&without_wall) > 100);
}

/// The column halfway between the aura's leftmost pixel and its rightmost.
fn aura_middle(picture: &RgbaImage) -> f32 {
    let green_pixels = picture.enumerate_pixels().filter(|(.., pixel)| pixel[1] > pixel[0].saturating_add(50));
    let mut columns: Vec<_> = green_pixels.map(|(column, ..)| column).collect();
    assert!(columns.len() > 200, "the aura is missing");
    columns.sort_unstable();
    (columns[0] + columns[columns.len() - 1]) as f32 / 2.0
}

/// The furthest that the aura's middle strays sideways from the hero's, in pixels.
fn worst_slip(host: &mut Host) -> f32 {
    // In 1.6 s the hero runs half of its circle, and so at some time straight across the picture.
    let end_time = host.game.drawn_time() + 1.6;
    let mut slips = Vec::new();
    while host.game.drawn_time() < end_time || slips.len() < 20 {
        let time = host.game.drawn_time();
        let picture = host.draw(time).unwrap();
        let hero_middle = pixel_of(hero_at(time).as_vec3() + Vec3::Y * 0.6).x;
        slips.push((aura_middle(&picture) - hero_middle).abs());
    }
    slips.into_iter().fold(0.0, f32::max)
}

#[test]
fn the_aura_stays_on_the_running_hero_and_would_not_without_the_hosts_pose() {
    let mut host = Host::start().unwrap();
    host.play(1.5).unwrap();

    let slip_with_pose = worst_slip(&mut host);
    host.sets_hero_pose = false;
    let slip_without_pose = worst_slip(&mut host);

    assert!(slip_with_pose < 6.0, "{slip_with_pose} pixels with the pose");
    assert!(slip_without_pose > 12.0, "{slip_without_pose} pixels without the pose");
}
