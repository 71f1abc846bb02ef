//! A birth's place and direction, and what changes them after the shape has given them.

use std::f32::consts::TAU;

use emberline_effects::format::{Aim, Emitter, ShapeTransform};
use glam::{Mat3, Vec3};

use super::places;
use crate::math::{Random, axes, euler, sin_cos};

/// Returns the level unit vector at `heading` from +X, anticlockwise from above.
#[inline(always)]
pub(super) fn level(heading: f32) -> Vec3 {
    let (sin, cos) = sin_cos(heading);
    Vec3::new(cos, 0.0, -sin)
}

/// Draws a direction, evenly among those whose Y is at least `lowest`.
#[inline(always)]
pub(super) fn within_cap(lowest: f32, random: &mut Random) -> Vec3 {
    let y = random.between([lowest, 1.0]);
    level(TAU * random.unit()) * (1.0 - y * y).max(0.0).sqrt() + Vec3::Y * y
}

/// Where a birth is on its shape, in the emitter's axes.
pub(super) struct Birthplace {
    pub(super) position: Vec3,
    /// The direction that the birth's speed is along.
    pub(super) direction: Vec3,
    /// The way that the shape faces there, for the shapes that say.
    pub(super) axes: Option<Mat3>,
}

impl Birthplace {
    /// Makes a place on a shape that has no axes of its own.
    #[inline(always)]
    pub(super) fn new(position: Vec3, direction: Vec3) -> Self {
        Self { position, direction, axes: None }
    }

    /// Returns the way that the shape faces there.
    pub(super) fn axes(&self) -> Mat3 {
        self.axes.unwrap_or_else(|| places::about_y(self.direction))
    }
}

/// The keys that change what a shape gives, in the order in which they apply.
#[derive(Debug)]
pub(super) struct Adjustment {
    randomize: f32,
    spherize: f32,
    transform: ShapeTransform,
    /// The transform's rotation.
    rotation: Mat3,
    aim: Option<Aim>,
}

impl Adjustment {
    /// Returns `None` if an emitter has none of those keys.
    pub(super) fn of(Emitter { birth, shape_transform, .. }: &Emitter) -> Option<Self> {
        let redirects = birth.aim.is_some() || birth.randomize > 0.0 || birth.spherize > 0.0;
        (redirects || *shape_transform != ShapeTransform::default()).then(|| Self {
            randomize: birth.randomize,
            spherize: birth.spherize,
            transform: *shape_transform,
            rotation: axes(euler(shape_transform.rotation.map(f32::from))),
            aim: birth.aim,
        })
    }

    #[inline(never)]
    pub(super) fn apply(
        &self,
        Birthplace { mut position, mut direction, axes }: Birthplace,
        random: &mut Random,
    ) -> Birthplace {
        if self.randomize > 0.0 {
            direction = turned_towards(direction, within_cap(-1.0, random), self.randomize);
        }
        if self.spherize > 0.0 {
            direction = turned_towards(direction, position.normalize_or(direction), self.spherize);
        }
        if self.transform.jitter > 0.0 {
            position += within_cap(-1.0, random) * (self.transform.jitter * random.unit());
        }

        let scale = Vec3::from(self.transform.scale);
        position = self.rotation * (position * scale) + Vec3::from(self.transform.position);
        // A shape that is flattened across its direction keeps that.
        direction = self.rotation * (direction * scale).normalize_or(direction);
        if let Some(aim) = &self.aim {
            let aimed = aimed(aim, random);
            direction = if aim.relative { about_z(direction) * aimed } else { aimed };
        }
        Birthplace { position, direction, axes: axes.map(|axes| self.rotation * axes) }
    }
}

/// Returns the unit vector towards the point that lies a share of the way from one direction to another.
fn turned_towards(from: Vec3, to: Vec3, share: f32) -> Vec3 {
    (from + (to - from) * share).normalize_or(to)
}

/// Returns axes whose Z is a direction. Their X lies in the XY plane, so a flat effect stays flat.
fn about_z(direction: Vec3) -> Mat3 {
    let z = direction.normalize_or(Vec3::Z);
    let x = Vec3::Z.cross(z).normalize_or(Vec3::Y.cross(z));
    Mat3::from_cols(x, z.cross(x), z)
}

/// Draws a direction of an aim.
fn aimed(aim: &Aim, random: &mut Random) -> Vec3 {
    let ahead = Vec3::from(aim.towards).normalize_or(Vec3::Y);
    let aside = Vec3::from(aim.axis).cross(ahead).try_normalize();
    let aside = aside.unwrap_or_else(|| Vec3::X.cross(ahead).normalize_or(Vec3::Z));
    let (swing_sin, swing_cos) = sin_cos(random.signed() * aim.spread[0].0);
    let (tilt_sin, tilt_cos) = sin_cos(random.signed() * aim.spread[1].0);
    // Even angles would crowd directions towards the poles. The root, which is Godot's, eases that.
    let unraised = tilt_cos.signum() * tilt_cos.abs().sqrt();
    ((ahead * swing_cos + aside * swing_sin) * unraised + ahead.cross(aside) * tilt_sin).normalize_or(ahead)
}
