//! The six mages, each of which walks round an oval of its own.

use std::f64::consts::TAU;

use emberline_proto::v1::{Animate, Move};
use glam::{DVec2, DVec3, Quat};

use super::movement::move_along;
use super::round::{cast_progress, seconds_spent_casting};
use crate::clock::seconds;
use crate::landscape::ground;

/// How long one of a mage's animations takes to blend into the next.
pub(super) const FADE_SECONDS: f32 = 0.15;
/// A mage faces the point that it will reach after walking for this long.
const LOOK_AHEAD_SECONDS: f64 = 0.1;
const RED_MODEL: &str = "mage-red";
const BLUE_MODEL: &str = "mage-blue";

pub(super) struct Mage {
    /// The id of the mage's instance and of its model.
    pub(super) id: u64,
    /// The name of the starter model that it is drawn with.
    pub(super) model: &'static str,
    /// The X and Z of the middle of its oval.
    centre: DVec2,
    /// The oval's radii along X and Z, in metres.
    radii: DVec2,
    /// The time of one lap of the oval. It is negative for a mage that walks the other way round.
    lap_seconds: f64,
}

pub(super) const FIREBALL_THROWER: Mage =
    Mage { id: 1, model: RED_MODEL, centre: DVec2::new(-2.6, 4.2), radii: DVec2::new(1.3, 1.1), lap_seconds: 7.0 };
pub(super) const TORCH_CARRIER: Mage =
    Mage { id: 2, model: RED_MODEL, centre: DVec2::new(-4.6, 0.2), radii: DVec2::new(1.5, 1.2), lap_seconds: -9.0 };
const BYSTANDER: Mage =
    Mage { id: 3, model: RED_MODEL, centre: DVec2::new(-4.0, -4.5), radii: DVec2::new(1.8, 1.3), lap_seconds: 10.0 };
pub(super) const CASTER: Mage =
    Mage { id: 4, model: BLUE_MODEL, centre: DVec2::new(2.9, 4.6), radii: DVec2::new(1.4, 1.2), lap_seconds: -8.0 };
pub(super) const WADER: Mage =
    Mage { id: 5, model: BLUE_MODEL, centre: DVec2::new(7.0, -2.0), radii: DVec2::new(2.4, 1.7), lap_seconds: 9.0 };
pub(super) const DUELLIST: Mage =
    Mage { id: 6, model: BLUE_MODEL, centre: DVec2::new(0.4, 0.6), radii: DVec2::new(1.1, 1.4), lap_seconds: 7.5 };

pub(super) const MAGES: [Mage; 6] = [FIREBALL_THROWER, TORCH_CARRIER, BYSTANDER, CASTER, WADER, DUELLIST];

impl Mage {
    /// Where the mage's feet are at `time`.
    pub(super) fn position(&self, time: f64) -> DVec3 {
        self.position_after_walking(self.seconds_walked(time))
    }

    /// The mage's move in an update. A mage faces where it is going, but the caster turns to its foes as it casts.
    pub(super) fn move_at(&self, update: u64) -> Move {
        let time = seconds(update);
        let here = self.position(time);
        let ahead = self.position_after_walking(self.seconds_walked(time) + LOOK_AHEAD_SECONDS);
        let foe = FIREBALL_THROWER.position(time);
        let rotation = facing(ahead - here).slerp(facing(foe - here), self.share_facing_foes(time));
        Move { rotation: Some(rotation.into()), ..move_along(self.id, update, |time| self.position(time)) }
    }

    /// Starts the walking animation, at the speed of the mage's own pace.
    pub(super) fn walk_animation(&self) -> Animate {
        // The clip is made for 1 m/s, so its speed is the mage's in metres a second.
        let lap_metres = TAU * self.radii.x.midpoint(self.radii.y);
        let speed = (lap_metres / self.lap_seconds.abs()) as f32;
        // Each starts elsewhere in the clip, so that they do not march in step.
        let from = self.id as f32 * 0.13;
        Animate { speed: Some(speed), from: Some(from), fade: FADE_SECONDS, ..Animate::new(self.id, "walk") }
    }

    fn is_caster(&self) -> bool {
        self.id == CASTER.id
    }

    fn seconds_walked(&self, time: f64) -> f64 {
        if self.is_caster() { time - seconds_spent_casting(time) } else { time }
    }

    fn position_after_walking(&self, seconds_walked: f64) -> DVec3 {
        let start_angle = self.id as f64 * 2.0;
        let angle = seconds_walked * TAU / self.lap_seconds + start_angle;
        let place = self.centre + self.radii * DVec2::from_angle(angle);
        ground(place.x, place.y)
    }

    /// From 0, when the mage faces where it is going, to 1, when it faces its foes.
    fn share_facing_foes(&self, time: f64) -> f32 {
        if !self.is_caster() {
            return 0.0;
        }
        // It swings round in the first quarter of a cast, and back in the last.
        let shares = cast_progress(time).map(|progress| (4.0 * progress.min(1.0 - progress)).min(1.0));
        shares.iter().sum::<f64>() as f32
    }
}

/// The rotation about the vertical that points a model's +Z along `direction`.
fn facing(direction: DVec3) -> Quat {
    Quat::from_rotation_y(direction.x.atan2(direction.z) as f32)
}
