//! The fields of `animate`. Each keeps a velocity of its own for each particle.

use emberline_effects::format::{self, Falloff, FieldKind};
use glam::{Mat3, Vec3};

use crate::math::{M3, Random, Real, V3, apart, axes, derive_seed, euler, sin_turns};

const TINY: f32 = 1e-7;
/// `steering` is a share of the way in each of these parts of a second.
const STEERS_PER_SECOND: f32 = 60.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Field {
    rule: format::Field,
    axes: Mat3,
    /// Of the waves of turbulence, in radians.
    phases: [f32; 6],
}

/// What a field acts on in one tick.
#[derive(Clone, Copy)]
pub(super) struct Subject<R> {
    /// In the parent's frame or, for a field of the instance's, in that.
    pub(super) position: V3<R>,
    /// What this field has given it so far.
    pub(super) own_velocity: V3<R>,
    pub(super) whole_velocity: V3<R>,
    /// The instance's axes in the world's, as they were at the birth.
    pub(super) instance_axes: M3<R>,
    pub(super) strength: R,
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

    /// Whether it acts in the instance's frame, and not the parent's.
    pub(super) fn is_outer(&self) -> bool {
        matches!(self.rule.kind, FieldKind::Gravity | FieldKind::Attractor)
    }

    /// The change of its velocity in a tick of `seconds`.
    #[inline(always)]
    pub(super) fn kick<R: Real>(&self, subject: &Subject<R>, seconds: f32) -> V3<R> {
        apart!(subject.strength, {
            let strength = subject.strength;
            let impulse = strength * seconds;
            let axes = M3::splat(strength, self.axes);
            let at = axes.turn_back(subject.position) - V3::splat(strength, self.rule.position.into());
            let own = axes.turn_back(subject.own_velocity);
            let distance = at.length() + TINY;
            let nothing = V3::splat(strength, Vec3::ZERO);
            let kick = match self.rule.kind {
                FieldKind::Gravity => {
                    subject.instance_axes.turn_back(V3::splat(strength, Vec3::from(self.rule.vector) * seconds))
                }
                FieldKind::Attractor => axes.turn_back(self.attract(subject, seconds)),
                FieldKind::Push => at * (impulse / distance),
                FieldKind::Repel => at * (impulse / (distance * distance)),
                FieldKind::Wind => V3 { y: impulse, ..nothing },
                FieldKind::Swirl => V3::splat(strength, Vec3::Z).cross(at).normalize_or(nothing) * impulse,
                FieldKind::Drag => {
                    axes.turn_back(subject.whole_velocity) * (impulse.least(impulse.constant(1.0)) * -1.0)
                }
                FieldKind::Vortex | FieldKind::Current => {
                    self.circling(at, impulse) * strength.constant(1.0 / seconds) - own
                }
                FieldKind::Turbulence => {
                    self.swirls(at * strength.constant(1.0 / self.rule.wavelength.unwrap_or(1.0))) * strength - own
                }
            };
            match &self.rule.falloff {
                Some(falloff) => axes * kick * weakening(falloff, at),
                None => axes * kick,
            }
        })
    }

    /// A step around Y. It is a chord of the circle, so that the particle does not spiral outwards.
    #[inline(always)]
    fn circling<R: Real>(&self, at: V3<R>, impulse: R) -> V3<R> {
        let level = V3 { y: impulse.constant(0.0), ..at };
        let arm = level.normalize_or(V3::splat(impulse, Vec3::ZERO));
        let radius = level.length().most(impulse.constant(TINY));
        let chord = if self.rule.kind == FieldKind::Vortex { impulse * radius } else { impulse };
        let inward = (chord * chord / (radius * 2.0)).least(chord.magnitude());
        let onward = (chord * chord - inward * inward).root() * chord.sign();
        V3::splat(impulse, Vec3::Y).cross(arm) * onward - arm * inward
    }

    #[inline(always)]
    fn attract<R: Real>(&self, subject: &Subject<R>, seconds: f32) -> V3<R> {
        let &Subject { position, own_velocity, strength, .. } = subject;
        let nothing = V3::splat(strength, Vec3::ZERO);
        let distance = position.length();
        let toward = (nothing - position).normalize_or(nothing);
        let share = match self.rule.fade {
            Some([near, far]) => {
                ((distance.constant(far) - distance) * (1.0 / (far - near).max(TINY))).within(0.0, 1.0)
            }
            None => distance.constant(1.0),
        };
        let velocity = own_velocity + toward * (strength * share * seconds);
        let steering = (self.rule.steering * STEERS_PER_SECOND * seconds).min(self.rule.steering.max(1.0));
        let steered = toward * (velocity.length() * steering) + velocity * distance.constant(1.0 - steering);
        V3::choose(distance.constant(0.0).below(distance), steered - own_velocity, nothing)
    }

    /// No component varies along its own axis, so nothing gathers or thins out.
    #[inline(always)]
    fn swirls<R: Real>(&self, at: V3<R>) -> V3<R> {
        V3 { x: self.waves(at.y, at.z, 0), y: self.waves(at.z, at.x, 1), z: self.waves(at.x, at.y, 2) }
    }

    /// Two waves at uneven angles and lengths, so that the pattern does not visibly repeat.
    #[inline(always)]
    fn waves<R: Real>(&self, first: R, second: R, axis: usize) -> R {
        const TURNS_PER_RADIAN: f32 = 1.0 / std::f32::consts::TAU;
        let long = first * 3.1 + second * 1.7 + self.phases[axis];
        let short = second * (3.1 * 1.37) - first * (1.7 * 1.9) + self.phases[axis + 3];
        (sin_turns(long * TURNS_PER_RADIAN) + sin_turns(short * TURNS_PER_RADIAN)) * 0.6
    }
}

/// The share of a field that acts at a place in its own axes.
#[inline(always)]
fn weakening<R: Real>(falloff: &Falloff, at: V3<R>) -> R {
    let off_axis = (at.x * at.x + at.z * at.z).root();
    off_axis.zip_lanes(at.y, |off_axis, along| weakening_at(falloff, off_axis, along))
}

#[inline(never)]
fn weakening_at(&Falloff { distance, radius, angle }: &Falloff, off_axis: f32, along: f32) -> f32 {
    let share = |[least, most, power]: [f32; 3], value: f32, unit: f32| {
        if (least..=most).contains(&value) { libm::powf(1.0 + (value - least) / unit, -power) } else { 0.0 }
    };
    let by_distance = distance.map_or(1.0, |limits| share(limits, (off_axis * off_axis + along * along).sqrt(), 1.0));
    let by_radius = radius.map_or(1.0, |limits| share(limits, off_axis, 1.0));
    let by_angle = angle.map_or(1.0, |limits @ [least, most, _]| {
        share(limits, libm::atan2f(off_axis, along), (most - least).max(TINY))
    });
    by_distance * by_radius * by_angle
}
