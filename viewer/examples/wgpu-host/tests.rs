//! What the example claims, checked on its pixels.

use glam::Vec2;

use super::*;

fn pixel_of(point: Vec3) -> Vec2 {
    let clip = view_projection(camera()).project_point3(point);
    Vec2::new(1.0 + clip.x, 1.0 - clip.y) / 2.0 * Vec2::from(SIZE.map(|side| side as f32))
}

#[test]
fn the_hosts_wall_hides_the_fire_behind_it() {
    let mut host = Host::start().unwrap();
    let [x, y] = pixel_of(game::CAMPFIRE.as_vec3() + Vec3::new(-0.1, 0.5, 0.0)).as_uvec2().to_array();
    let fiery = |picture: &RgbaImage| {
        let patch = image::imageops::crop_imm(picture, x - 6, y - 6, 12, 12).to_image();
        patch.pixels().filter(|pixel| pixel[0] > 200).count()
    };
    assert_eq!(fiery(&host.play(2.0).unwrap()), 0);
    host.blocks = vec![GROUND];
    assert!(fiery(&host.frame().unwrap().0) > 100);
}

/// The furthest that the aura's middle strays from the hero's, sideways, in pixels.
fn worst_slip(host: &mut Host) -> f32 {
    let (until, mut slips) = (host.game.drawn_time() + 1.6, Vec::new());
    while host.game.drawn_time() < until || slips.len() < 20 {
        let (picture, feet) = host.frame().unwrap();
        let green = picture.enumerate_pixels().filter(|(.., pixel)| pixel[1] > pixel[0].saturating_add(50));
        let columns: Vec<_> = green.map(|(x, ..)| x as f32).collect();
        assert!(columns.len() > 200, "the aura is missing");
        let [left, right] = [f32::min, f32::max].map(|end| columns.iter().copied().reduce(end).unwrap());
        slips.push((left.midpoint(right) - pixel_of(feet + Vec3::Y * 0.6).x).abs());
    }
    slips.into_iter().fold(0.0, f32::max)
}

#[test]
fn the_aura_stays_on_the_running_hero_and_would_not_without_the_hosts_pose() {
    let mut host = Host::start().unwrap();
    host.play(1.5).unwrap();
    let kept = worst_slip(&mut host);
    host.overrides = false;
    let loose = worst_slip(&mut host);
    assert!(kept < 6.0 && loose > 12.0, "{kept} pixels with the pose, and {loose} without");
}
