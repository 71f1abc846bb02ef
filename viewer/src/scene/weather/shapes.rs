//! The vertices of a streak of rain, its patter, and a flake of snow. `docs/protocol.md` gives all the sizes.

use std::f32::consts::FRAC_PI_4;

use emberline_lane::Vertex;
use glam::{Quat, Vec2, Vec3};

use super::copies::{DropCopy, MARK_SECONDS, STREAK_LENGTH};
use crate::scene::viewpoint::Viewpoint;

/// Half the width of a streak at its drop, in metres.
const STREAK_HALF_WIDTH: f32 = 0.0457;
/// A camera that moves at this many metres a second tilts streaks by the most, which is 45°.
const FULL_TILT_SPEED: f32 = 27.432;
/// Half the width of a patter, in metres. It is as high as it is wide.
const PATTER_HALF_WIDTH: f32 = 0.0762;
/// The patters' atlas has this many rows, each an animation of as many cells.
const PATTER_ATLAS_SIDE: f32 = 4.0;
/// A flake's width is in pixels of a picture that is this high.
const FLAKE_PICTURE_PIXELS: f32 = 800.0;
/// A flake at the eye is this many of those pixels wide.
const FLAKE_PIXELS_MAX: f32 = 14.0;
/// A flake's width falls as if to nothing at this distance, but stops at one pixel.
const FLAKE_RANGE_METRES: f32 = 45.72;

/// The rotation that leans streaks into a camera's level motion.
pub(super) fn streak_tilt(camera_velocity: Vec3) -> Quat {
    let level_velocity = camera_velocity.with_y(0.0);
    let axis = Vec3::Y.cross(level_velocity).normalize_or_zero();
    Quat::from_scaled_axis(axis * FRAC_PI_4 * (level_velocity.length() / FULL_TILT_SPEED).min(1.0))
}

/// A triangle that faces the eye, and points back the way that the drop came.
pub(super) fn streak(copy: &DropCopy, tilt: Quat) -> [Vertex; 3] {
    let backwards = tilt * -copy.velocity.normalize_or(Vec3::NEG_Y);
    let across = copy.position.cross(backwards).normalize_or_zero();
    triangle(copy.position, across * STREAK_HALF_WIDTH, backwards * STREAK_LENGTH, |uv| uv)
}

/// An upright triangle that plays one random row of the atlas while its mark lasts.
pub(super) fn patter(copy: &DropCopy, view: &Viewpoint) -> [Vertex; 3] {
    let column = (PATTER_ATLAS_SIDE * copy.since_landing.unwrap_or(0.0) / MARK_SECONDS).floor();
    // The top two bits choose among the four rows.
    let row = (copy.random >> 62) as f32;
    let cell = Vec2::new(column, row);
    let half_base = view.axes.level_right * PATTER_HALF_WIDTH;
    triangle(copy.position, half_base, Vec3::Y * 2.0 * PATTER_HALF_WIDTH, |uv| (cell + uv) / PATTER_ATLAS_SIDE)
}

/// A billboard whose size is a share of the picture's height, so it ignores the resolution. `None` behind the eye.
pub(super) fn flake(copy: &DropCopy, view: &Viewpoint) -> Option<[Vertex; 4]> {
    let depth = copy.position.dot(view.axes.forward);
    let is_in_front = depth > 0.0;
    if !is_in_front {
        return None;
    }
    let pixels = (FLAKE_PIXELS_MAX * (1.0 - copy.position.length() / FLAKE_RANGE_METRES)).max(1.0);
    let half_extent = pixels * depth * view.camera.vertical_slope() / FLAKE_PICTURE_PIXELS;
    // A copy's life ends in mid-air, so it fades out as it faded in, over a second.
    let life_fade = copy.age.min(copy.seconds_left).min(1.0);
    let landing_fade = copy.since_landing.map_or(1.0, |since| 1.0 - since / MARK_SECONDS);
    let corner = |uv: Vec2| {
        let direction = view.axes.right * (2.0 * uv.x - 1.0) + view.axes.up * (1.0 - 2.0 * uv.y);
        white_vertex(copy.position + direction * half_extent, uv, life_fade * landing_fade)
    };
    Some([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(corner))
}

/// A triangle whose base is a cell's bottom edge, and whose apex is the middle of its top.
///
/// `to_texture` takes coordinates within the cell to those of the whole texture.
fn triangle(base: Vec3, half_base: Vec3, to_apex: Vec3, to_texture: impl Fn(Vec2) -> Vec2) -> [Vertex; 3] {
    [
        white_vertex(base - half_base, to_texture(Vec2::Y), 1.0),
        white_vertex(base + half_base, to_texture(Vec2::ONE), 1.0),
        white_vertex(base + to_apex, to_texture(Vec2::X / 2.0), 1.0),
    ]
}

fn white_vertex(position: Vec3, uv: Vec2, alpha: f32) -> Vertex {
    Vertex { position: position.into(), uv: uv.into(), color: [1.0, 1.0, 1.0, alpha] }
}
