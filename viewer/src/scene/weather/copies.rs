//! Repeats each drop of a tile of weather in every tile near the eye.
//!
//! Each copy of each drop is shifted by its own hash, on all three axes, so no pattern repeats. The shift depends on
//! the copy's place in the world and not on the camera, so the weather stays put while the camera moves through it.

use emberline_codec::{SUBTICKS, Source};
use emberline_proto::v1::Precipitation;
use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

use super::landing::Surfaces;
use crate::scene::viewpoint::Viewpoint;

/// How long a copy that has landed leaves a mark. `docs/protocol.md` gives this and the next.
pub(super) const MARK_SECONDS: f32 = 0.25;
/// The length of a streak of rain in metres, which is the furthest that any shape reaches from its copy.
pub(super) const STREAK_LENGTH: f32 = 1.829;

/// The bits of a copy's hash that shift it along each axis.
const SHIFT_BITS: u32 = 20;

/// One copy of one drop.
#[derive(Clone, Copy, Debug)]
pub(super) struct DropCopy {
    /// Its position from the eye. Once it has landed, it stays where it did.
    pub(super) position: Vec3,
    pub(super) velocity: Vec3,
    /// The seconds since its birth.
    pub(super) age: f32,
    /// The seconds until its death.
    pub(super) seconds_left: f32,
    /// The seconds since it landed, if it has.
    pub(super) since_landing: Option<f32>,
    /// Its hash, of which the top four bits are not used for its shift.
    pub(super) random: u64,
}

/// Calls `visit` with every copy that is falling, or has just landed, in or near the view.
pub(super) fn for_each_copy(
    source: &Source,
    precipitation: &Precipitation,
    surfaces: &Surfaces<'_>,
    view: &Viewpoint,
    mut visit: impl FnMut(DropCopy),
) {
    let tick_rate = view.moment.rate.per_second() as f32;
    let slopes = Vec2::new(view.aspect, 1.0) * view.camera.vertical_slope();
    let is_near_view = |point: Vec3, margin: f32| {
        // This tests the four sides of the view's frustum, each moved out by the margin.
        let off_axis = Vec2::new(point.dot(view.axes.right), point.dot(view.axes.up)).abs();
        off_axis.cmple(slopes * point.dot(view.axes.forward) + margin * (1.0 + slopes)).all()
    };
    for slot in source.live_slots() {
        let Some(sample) = source.sample(slot, view.moment) else { continue };
        let particle = source.particle(slot);
        let velocity = segment_travel(source, slot) * tick_rate / particle.span.max(1) as f32;
        let age = sample.age;
        let seconds_left = particle.life() as f32 / (SUBTICKS as f32 * tick_rate) - age;
        // This is far enough for a streak's length, and for a drop that has fallen on below its mark.
        let margin = STREAK_LENGTH + velocity.length() * MARK_SECONDS;

        let from_eye = sample.position.as_dvec3() - view.camera.position;
        for_each_tile(precipitation, particle.index, from_eye, |position, random| {
            if !is_near_view(position, margin) {
                return;
            }
            let since_landing = surfaces.since_landing(position, velocity);
            let position = position - velocity * since_landing.unwrap_or(0.0);
            // A copy that would have landed before its birth was born under a surface, and leaves no mark.
            let shows = since_landing.is_none_or(|since| since < MARK_SECONDS.min(age));
            if shows && is_near_view(position, STREAK_LENGTH) {
                visit(DropCopy { position, velocity, age, seconds_left, since_landing, random });
            }
        });
    }
}

/// How far a drop goes in its present segments, which are straight.
fn segment_travel(source: &Source, slot: usize) -> Vec3 {
    let segments = source.segments(slot);
    let steps = &source.look().track_steps;
    Vec3::from([0, 1, 2].map(|axis| segments[axis].delta as f32 * steps[axis]))
}

/// Calls `visit` with the position from the eye, and the hash, of each copy of one drop in the square around the eye.
fn for_each_tile(precipitation: &Precipitation, drop_index: u32, from_eye: DVec3, mut visit: impl FnMut(Vec3, u64)) {
    let Precipitation { tile, half_width, lift, .. } = *precipitation;
    let tile_at = |edge: f32| ((f64::from(edge) - from_eye.xz()) / f64::from(tile)).floor().as_i64vec2();
    let first = tile_at(-half_width);
    let last = tile_at(half_width);
    // Heights wrap, so that copies always fill the layer from `lift` above the eye to as far below.
    let height = from_eye.y.rem_euclid(2.0 * f64::from(lift)) as f32;
    for row in first.y..=last.y {
        for column in first.x..=last.x {
            let random = hash_copy(drop_index, column, row);
            let shift = shift_of(random);
            let unshifted = (from_eye + DVec3::new(column as f64, 0.0, row as f64) * f64::from(tile)).as_vec3();
            let layers = height / (2.0 * lift) + shift.y + 0.5;
            let within_layer = layers - (layers as i32) as f32;
            let position = (unshifted + shift * tile).with_y((within_layer - 0.5) * 2.0 * lift);
            // The outermost tiles reach past the square.
            if position.xz().abs().max_element() <= half_width {
                visit(position, random);
            }
        }
    }
}

/// Three numbers from 0 to 1, from the low 60 bits of a hash.
fn shift_of(random: u64) -> Vec3 {
    let range = 1 << SHIFT_BITS;
    Vec3::from([0, 1, 2].map(|axis| ((random >> (axis * SHIFT_BITS)) % range) as f32 / range as f32))
}

/// Hashes a drop and a tile. The last three lines are SplitMix64's finaliser.
fn hash_copy(drop_index: u32, column: i64, row: i64) -> u64 {
    let mixed = (column as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        ^ (row as u64).wrapping_mul(0xc2b2_ae3d_27d4_eb4f)
        ^ (u64::from(drop_index) << 20);
    let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}
