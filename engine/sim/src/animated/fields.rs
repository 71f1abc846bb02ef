//! The forces on an animated particle. Each keeps a velocity of its own.

use emberline_effects::format::{self, Falloff, FieldKind};
use glam::{Mat3, Vec3};

use crate::math::{Random, axes, derive_seed, euler, sin_cos};

pub(super) const FIELDS_MAX: usize = 4;
const TINY: f32 = 1e-7;

#[derive(Clone, Copy, Debug)]
pub(super) struct Field {
    rule: format::Field,
    axes: Mat3,
    /// Of the waves of turbulence.
    phases: [f32; 6],
}

/// What a field acts on in one tick.
#[derive(Clone, Copy)]
pub(super) struct Subject {
    /// In the parent's frame or, for a field of the instance's, in that.
    pub(super) position: Vec3,
    /// What this field has given it so far.
    pub(super) own_velocity: Vec3,
    pub(super) whole_velocity: Vec3,
    /// Turns the world's axes into the instance's.
    pub(super) from_world: Mat3,
    pub(super) strength: f32,
    pub(super) seconds: f32,
}

impl Field {
    pub(super) fn new(rule: &format::Field) -> Self {
        let random = &mut Random::new(derive_seed(0, rule.seed.into()));
        Self {
            rule: *rule,
            axes: axes(euler(rule.rotation.map(f32::from))),
            phases: [(); 6].map(|()| 6.3 * random.unit()),
        }
    }

    pub(super) fn draw_strength(&self, random: &mut Random) -> f32 {
        random.between(self.rule.strength.ends())
    }

    /// Whether it acts in the instance's frame, and not the parent's.
    pub(super) fn is_outer(&self) -> bool {
        matches!(self.rule.kind, FieldKind::Gravity | FieldKind::Attractor)
    }

    /// The change of its velocity.
    pub(super) fn kick(&self, subject: Subject) -> Vec3 {
        let (Subject { strength, seconds, .. }, into) = (subject, self.axes.transpose());
        let (at, own) = (into * subject.position - Vec3::from(self.rule.position), into * subject.own_velocity);
        let distance = at.length() + TINY;
        let kick = match self.rule.kind {
            FieldKind::Gravity => subject.from_world * Vec3::from(self.rule.vector) * seconds,
            FieldKind::Attractor => into * self.attract(subject),
            FieldKind::Push => at * (strength * seconds / distance),
            FieldKind::Repel => at * (strength * seconds / (distance * distance)),
            FieldKind::Wind => Vec3::Y * (strength * seconds),
            FieldKind::Swirl => Vec3::Z.cross(at).normalize_or_zero() * (strength * seconds),
            FieldKind::Drag => into * subject.whole_velocity * -(strength * seconds).min(1.0),
            FieldKind::Vortex | FieldKind::Current => {
                let (arm, radius) = (at.with_y(0.0).normalize_or_zero(), at.with_y(0.0).length().max(TINY));
                // A chord of the circle, so that the particle does not spiral outwards.
                let chord = strength * seconds * if self.rule.kind == FieldKind::Vortex { radius } else { 1.0 };
                let inward = (chord * chord / (2.0 * radius)).min(chord.abs());
                (Vec3::Y.cross(arm) * (chord * chord - inward * inward).sqrt().copysign(chord) - arm * inward) / seconds
                    - own
            }
            FieldKind::Turbulence => self.swirls(at / self.rule.wavelength.unwrap_or(1.0)) * strength - own,
        };
        self.axes * kick * self.rule.falloff.map_or(1.0, |falloff| weakening(falloff, at))
    }

    fn attract(&self, Subject { position, own_velocity, strength, seconds, .. }: Subject) -> Vec3 {
        let Some(toward) = (-position).try_normalize() else { return Vec3::ZERO };
        let share = self
            .rule
            .fade
            .map_or(1.0, |[near, far]| ((far - position.length()) / (far - near).max(TINY)).clamp(0.0, 1.0));
        let (velocity, steering) = (
            own_velocity + toward * (strength * share * seconds),
            (self.rule.steering * 60.0 * seconds).min(self.rule.steering.max(1.0)),
        );
        toward * (velocity.length() * steering) + velocity * (1.0 - steering) - own_velocity
    }

    /// No component varies along its own axis, so nothing gathers or thins out.
    fn swirls(&self, at: Vec3) -> Vec3 {
        let wave = |along: f32, across: f32, nth: usize| sin_cos(3.1 * along + 1.7 * across + self.phases[nth]).0;
        let pair = |a: f32, b: f32, nth: usize| 0.6 * (wave(a, b, nth) + wave(1.37 * b, -1.9 * a, nth + 3));
        Vec3::new(pair(at.y, at.z, 0), pair(at.z, at.x, 1), pair(at.x, at.y, 2))
    }
}

fn weakening(Falloff { distance, radius, angle }: Falloff, at: Vec3) -> f32 {
    let term = |limits: Option<[f32; 3]>, value: f32, relative: bool| {
        limits.map_or(1.0, |[least, most, power]| {
            let excess = (value - least) / if relative { (most - least).max(TINY) } else { 1.0 };
            if (least..=most).contains(&value) { libm::powf(1.0 + excess, -power) } else { 0.0 }
        })
    };
    let off_axis = at.with_y(0.0).length();
    term(distance, at.length(), false) * term(radius, off_axis, false) * term(angle, libm::atan2f(off_axis, at.y), true)
}
