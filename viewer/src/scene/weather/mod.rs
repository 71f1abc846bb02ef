//! Repeats a tile of rain or snow around the camera, and lands it on the stage's highest surfaces.
//!
//! Each copy of each drop is shifted by its own hash, on all three axes, so no pattern repeats. The shift depends on
//! the copy's place in the world and not on the camera, so the weather stays put while the camera moves through it.

mod landing;

use std::f32::consts::FRAC_PI_4;

use emberline_codec::{Replica, SUBTICKS, Source};
use emberline_lane::{Lane, Vertex};
use emberline_proto::v1::{Precipitation, precipitation::Kind};
use glam::{DVec3, Quat, Vec2, Vec3, Vec3Swizzles};

use self::landing::Surfaces;
use crate::viewpoint::Viewpoint;

const MARK_SECONDS: f32 = 0.25;
const MARKS_MAX: usize = 6144;
const STREAK_HALF_WIDTH: f32 = 0.0457;
const STREAK_LENGTH: f32 = 1.829;
/// A camera this fast tilts streaks by the most.
const TILT_SPEED: f32 = 27.432;
const PATTER_HALF_WIDTH: f32 = 0.0762;
/// From this distance a flake is at its least size.
const FLAKE_METRES: f32 = 45.72;

/// One copy of one drop.
#[derive(Clone, Copy, Debug)]
struct Drop {
    /// From the eye.
    position: Vec3,
    velocity: Vec3,
    /// Seconds since its birth, and until its death.
    age: f32,
    left: f32,
    /// Seconds since it landed, which is where it then stays.
    landed: Option<f32>,
    random: u64,
}

fn scramble(index: u32, column: i64, row: i64) -> u64 {
    let mixed = (column as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        ^ (row as u64).wrapping_mul(0xc2b2_ae3d_27d4_eb4f)
        ^ u64::from(index) << 20;
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

/// Calls `each` with every copy that is falling, or has just landed, in or near the view.
fn for_each_drop(
    source: &Source,
    fall: &Precipitation,
    surfaces: &Surfaces<'_>,
    view: &Viewpoint,
    mut each: impl FnMut(Drop),
) {
    let (eye, rate, axes) = (view.camera.position, view.moment.rate.per_second() as f32, &view.axes);
    let (tile, slopes) = (f64::from(fall.tile), Vec2::new(view.aspect, 1.0) * (view.camera.fov_y / 2.0).tan());
    // Far enough for a streak's length, and for a drop that has fallen on below its mark.
    let is_near_view = |point: Vec3, margin: f32| {
        let side = Vec2::new(point.dot(axes.right), point.dot(axes.up)).abs();
        side.cmple(slopes * point.dot(axes.forward) + margin * (1.0 + slopes)).all()
    };
    for slot in source.live_slots() {
        let (particle, segments, steps) = (source.particle(slot), source.segments(slot), &source.look().track_steps);
        let Some(sample) = source.sample(slot, view.moment) else { continue };
        let velocity = Vec3::from([0, 1, 2].map(|axis| segments[axis].delta as f32 * steps[axis])) * rate
            / particle.span.max(1) as f32;
        let (age, left) = (sample.age, particle.life() as f32 / (SUBTICKS as f32 * rate) - sample.age);
        let from_eye = sample.position.as_dvec3() - eye;
        let [first, last] =
            [-1.0, 1.0].map(|side| ((side * f64::from(fall.half_width) - from_eye.xz()) / tile).floor().as_i64vec2());
        let height = from_eye.y.rem_euclid(2.0 * f64::from(fall.lift)) as f32;
        for (row, column) in (first.y..=last.y).flat_map(|row| (first.x..=last.x).map(move |column| (row, column))) {
            let random = scramble(particle.index, column, row);
            let shift = Vec3::from([0, 20, 40].map(|bit| (random >> bit & 0xf_ffff) as f32 / (1 << 20) as f32));
            let corner = (from_eye + DVec3::new(column as f64, 0.0, row as f64) * tile).as_vec3();
            let turns = height / (2.0 * fall.lift) + shift.y + 0.5;
            let position = (corner + shift * fall.tile).with_y((turns - (turns as i32) as f32 - 0.5) * 2.0 * fall.lift);
            let inside = position.xz().abs().max_element() <= fall.half_width;
            if inside && is_near_view(position, STREAK_LENGTH + velocity.length() * MARK_SECONDS) {
                let landed = surfaces.since_landing(position, velocity);
                let position = position - velocity * landed.unwrap_or(0.0);
                if landed.is_none_or(|since| since < MARK_SECONDS.min(age)) && is_near_view(position, STREAK_LENGTH) {
                    each(Drop { position, velocity, age, left, landed, random });
                }
            }
        }
    }
}

fn vertex(position: Vec3, uv: Vec2, alpha: f32) -> Vertex {
    Vertex { position: position.into(), uv: uv.into(), color: [1.0, 1.0, 1.0, alpha] }
}

/// A triangle whose base is a cell's bottom edge, and whose apex is the middle of its top.
fn triangle(base: Vec3, half_base: Vec3, to_apex: Vec3, (cell, cells): (Vec2, f32)) -> [Vertex; 3] {
    [(base - half_base, Vec2::Y), (base + half_base, Vec2::ONE), (base + to_apex, Vec2::X / 2.0)]
        .map(|(at, uv)| vertex(at, (cell + uv) / cells, 1.0))
}

fn streak(drop: &Drop, tilt: Quat) -> [Vertex; 3] {
    let back = tilt * -drop.velocity.normalize_or(Vec3::NEG_Y);
    triangle(
        drop.position,
        drop.position.cross(back).normalize_or_zero() * STREAK_HALF_WIDTH,
        back * STREAK_LENGTH,
        (Vec2::ZERO, 1.0),
    )
}

fn patter(drop: &Drop, since: f32, view: &Viewpoint) -> [Vertex; 3] {
    let cell = Vec2::new((4.0 * since / MARK_SECONDS).floor(), (drop.random >> 62) as f32);
    triangle(drop.position, view.axes.level_right * PATTER_HALF_WIDTH, Vec3::Y * 2.0 * PATTER_HALF_WIDTH, (cell, 4.0))
}

/// Its size is a share of the picture's height, so it ignores the resolution. `None` behind the eye.
fn flake(drop: &Drop, view: &Viewpoint) -> Option<[Vertex; 4]> {
    let depth = Some(drop.position.dot(view.axes.forward)).filter(|&depth| depth > 0.0)?;
    let half =
        (14.0 * (1.0 - drop.position.length() / FLAKE_METRES)).max(1.0) * depth * (view.camera.fov_y / 2.0).tan()
            / 800.0;
    // A copy's life ends in mid-air, so it fades out as it faded in.
    let alpha = drop.age.min(drop.left).min(1.0) * drop.landed.map_or(1.0, |since| 1.0 - since / MARK_SECONDS);
    let corner = |uv: Vec2| {
        vertex(
            drop.position + (view.axes.right * (2.0 * uv.x - 1.0) + view.axes.up * (1.0 - 2.0 * uv.y)) * half,
            uv,
            alpha,
        )
    };
    Some([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(corner))
}

/// Keeps its list of marks from frame to frame.
#[derive(Debug, Default)]
pub(crate) struct Weather {
    marks: Vec<Drop>,
}

impl Weather {
    /// Commits the draws of each tile of weather in a replica. Returns how many drops the tiles hold.
    pub(crate) fn commit(&mut self, lane: &mut Lane, replica: &Replica, view: &Viewpoint) -> u64 {
        let mut live = 0;
        for (source, fall) in
            replica.sources().filter_map(|source| Some((source, source.look().precipitation.as_ref()?)))
        {
            live += source.live() as u64;
            let (surfaces, look, eye) =
                (Surfaces::around(replica, view.camera.position), source.look(), view.camera.position);
            let (travel, snow) = (view.velocity.with_y(0.0), fall.kind() == Kind::Snow);
            let tilt = Quat::from_scaled_axis(
                Vec3::Y.cross(travel).normalize_or_zero() * FRAC_PI_4 * (travel.length() / TILT_SPEED).min(1.0),
            );
            let mut draw = view.begin_draw(lane, source, look.texture(), eye);
            self.marks.clear();
            for_each_drop(source, fall, &surfaces, view, |drop| match drop.landed {
                Some(_) => self.marks.push(drop),
                None if snow => flake(&drop, view).iter().for_each(|quad| draw.push(quad)),
                None => draw.push(&streak(&drop, tilt)),
            });
            if self.marks.len() > MARKS_MAX {
                self.marks.select_nth_unstable_by(MARKS_MAX, |a, b| {
                    a.position.length_squared().total_cmp(&b.position.length_squared())
                });
                self.marks.truncate(MARKS_MAX);
            }
            if snow {
                draw.extend(self.marks.iter().filter_map(|mark| flake(mark, view)).flatten());
                draw.quads();
                continue;
            }
            draw.tris();
            let mut draw = view.begin_draw(lane, source, look.mark_texture().unwrap_or(look.texture()), eye);
            draw.extend(self.marks.iter().flat_map(|mark| patter(mark, mark.landed.unwrap_or(0.0), view)));
            draw.tris();
        }
        live
    }
}
