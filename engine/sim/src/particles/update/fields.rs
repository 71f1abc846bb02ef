//! The fields of `animate`. Each keeps a velocity of its own for each particle.

use emberline_effects::format::{self, Falloff, FieldKind, Pattern};
use emberline_effects::noise::{CurlField, LatticeField};
use glam::{Mat3, Vec3};

use crate::math::{M3, Random, Real, V3, axes, derive_seed, euler, out_of_line, sin_turns};

/// A length that is added to a distance, so that nothing is divided by zero.
const TINY: f32 = 1e-7;
/// A field's `steering` is a share of the way in each of these parts of a second.
const STEERS_PER_SECOND: f32 = 60.0;

/// The pattern of a field of turbulence.
#[derive(Debug)]
enum Swirls {
    /// Waves, with these phases in radians.
    Waves([f32; 6]),
    Curl(Box<CurlField>),
    Lattice(LatticeField),
}

impl Swirls {
    fn new(rule: &format::Field) -> Self {
        let octaves = rule.octaves.unwrap_or(1);
        let random = &mut Random::new(derive_seed(0, rule.seed.into()));
        match rule.pattern {
            Pattern::Waves => Self::Waves([(); 6].map(|()| 6.3 * random.unit())),
            Pattern::Curl => Self::Curl(Box::new(CurlField::new(rule.seed, octaves))),
            Pattern::Lattice => Self::Lattice(LatticeField::new(rule.seed, octaves)),
            Pattern::EvenLattice => Self::Lattice(LatticeField::even(rule.seed, octaves)),
        }
    }

    /// Returns the velocity at a place, which is given in wavelengths.
    #[inline(always)]
    fn at<R: Real>(&self, V3 { x, y, z }: V3<R>) -> V3<R> {
        let [x, y, z] = match self {
            // No part varies along its own axis, so nothing gathers or thins out.
            Self::Waves(phases) => [waves(y, z, phases, 0), waves(z, x, phases, 1), waves(x, y, phases, 2)],
            Self::Curl(field) => R::map_simd_lanes([x, y, z], |place| field.at(place.into()).into()),
            Self::Lattice(field) => R::map_simd_lanes([x, y, z], |place| field.at(place.into()).into()),
        };
        V3 { x, y, z }
    }
}

/// Sums two waves at uneven angles and lengths, so that the pattern does not visibly repeat.
#[inline(always)]
fn waves<R: Real>(first: R, second: R, phases: &[f32; 6], axis: usize) -> R {
    const TURNS_PER_RADIAN: f32 = 1.0 / std::f32::consts::TAU;
    let long = first * 3.1 + second * 1.7 + phases[axis];
    let short = second * (3.1 * 1.37) - first * (1.7 * 1.9) + phases[axis + 3];
    (sin_turns(long * TURNS_PER_RADIAN) + sin_turns(short * TURNS_PER_RADIAN)) * 0.6
}

/// Whether a field acts in the instance's space, and not the parent's.
pub(super) fn is_outer(rule: &format::Field) -> bool {
    matches!(rule.kind, FieldKind::Gravity | FieldKind::Attractor)
}

/// One field of a file, ready to act.
#[derive(Debug)]
pub(super) struct Field {
    rule: format::Field,
    /// The field's own axes.
    axes: Mat3,
    swirls: Swirls,
}

/// What a field acts on in one tick.
#[derive(Clone, Copy)]
pub(super) struct FieldInput<R> {
    /// The particle's position in its parent's space or, for an outer field, in the instance's.
    pub(super) position: V3<R>,
    /// The velocity that this field has given the particle so far.
    pub(super) own_velocity: V3<R>,
    /// The particle's whole velocity within its base.
    pub(super) whole_velocity: V3<R>,
    /// The instance's axes in the world's, as they were at the birth.
    pub(super) instance_axes: M3<R>,
    pub(super) strength: R,
}

impl Field {
    pub(super) fn new(rule: &format::Field) -> Self {
        Self { rule: *rule, axes: axes(euler(rule.rotation.map(f32::from))), swirls: Swirls::new(rule) }
    }

    /// Whether the field acts in the instance's space, and not the parent's.
    pub(super) fn is_outer(&self) -> bool {
        is_outer(&self.rule)
    }

    /// Returns the change of the field's velocity in a tick of `seconds`.
    #[inline(always)]
    pub(super) fn kick<R: Real>(&self, input: &FieldInput<R>, seconds: f32) -> V3<R> {
        out_of_line!(input.strength, {
            let strength = input.strength;
            let impulse = strength * seconds;
            let axes = M3::splat(strength, self.axes);
            // The kick is worked out in the field's own axes, and rotated back at the end.
            let offset = axes.turn_back(input.position) - V3::splat(strength, self.rule.position.into());
            let own = axes.turn_back(input.own_velocity);
            let distance = offset.length() + TINY;
            let nothing = V3::splat(strength, Vec3::ZERO);
            let kick = match self.rule.kind {
                FieldKind::Gravity => {
                    input.instance_axes.turn_back(V3::splat(strength, Vec3::from(self.rule.vector) * seconds))
                }
                FieldKind::Attractor => axes.turn_back(self.attract(input, seconds)),
                FieldKind::Push => offset * (impulse / distance),
                FieldKind::Repel => offset * (impulse / (distance * distance)),
                FieldKind::Wind => V3 { y: impulse, ..nothing },
                FieldKind::Swirl => V3::splat(strength, Vec3::Z).cross(offset).normalize_or(nothing) * impulse,
                FieldKind::Drag => axes.turn_back(input.whole_velocity) * (impulse.least(impulse.constant(1.0)) * -1.0),
                FieldKind::Vortex | FieldKind::Current => {
                    self.circling(offset, impulse) * strength.constant(1.0 / seconds) - own
                }
                FieldKind::Turbulence => {
                    self.swirls.at(offset * strength.constant(1.0 / self.rule.wavelength.unwrap_or(1.0))) * strength
                        - own
                }
            };
            match &self.rule.falloff {
                Some(falloff) => axes * kick * weakening(falloff, offset),
                None => axes * kick,
            }
        })
    }

    /// Returns a step around Y. It is a chord of the circle, so that the particle does not spiral outwards.
    #[inline(always)]
    fn circling<R: Real>(&self, offset: V3<R>, impulse: R) -> V3<R> {
        let level = V3 { y: impulse.constant(0.0), ..offset };
        let arm = level.normalize_or(V3::splat(impulse, Vec3::ZERO));
        let radius = level.length().most(impulse.constant(TINY));
        let chord = if self.rule.kind == FieldKind::Vortex { impulse * radius } else { impulse };
        let inward = (chord * chord / (radius * 2.0)).least(chord.magnitude());
        let onward = (chord * chord - inward * inward).root() * chord.sign();
        V3::splat(impulse, Vec3::Y).cross(arm) * onward - arm * inward
    }

    #[inline(always)]
    fn attract<R: Real>(&self, input: &FieldInput<R>, seconds: f32) -> V3<R> {
        let &FieldInput { position, own_velocity, strength, .. } = input;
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
}

/// Returns the share of a field that acts at a place in its own axes.
#[inline(always)]
fn weakening<R: Real>(falloff: &Falloff, offset: V3<R>) -> R {
    let off_axis = (offset.x * offset.x + offset.z * offset.z).root();
    off_axis.zip_simd_lanes(offset.y, |off_axis, along| weakening_at(falloff, off_axis, along))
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
