//! A node's force fields.

use super::super::Work;
use super::super::element::Element;
use super::super::unit::{DEGREES, Unit, rounded};
use super::Project;
use super::values::{AXES, FRAMES_A_SECOND};
use crate::format::{Falloff, Field, FieldKind, Range, Scalar};

const FIELDS_MAX: usize = 4;
/// From a change of velocity a frame, in units a frame, to an acceleration in units a second squared.
const PER_FRAME_SQUARED: f64 = FRAMES_A_SECOND * FRAMES_A_SECOND;

fn vector<T: Scalar>(value: &Element, unit: Unit<T>) -> [T; 3] {
    AXES.map(|axis| unit.one(value.number(axis, 0.0)))
}

fn of_strength(kind: FieldKind, strength: f64) -> Field {
    Field { strength: Range::fixed(rounded(strength)), ..Field::new(kind) }
}

/// The least, the most and the power of one measure of a falloff.
fn reach(holder: &Element, [least, most, power]: [&str; 3], default_most: f64, unit: Unit) -> [f32; 3] {
    [
        unit.one(holder.number(least, 0.0)),
        unit.one(holder.number(most, default_most)),
        rounded(holder.number(power, 1.0)),
    ]
}

impl Project<'_> {
    /// `group` is the node's `LocationAbsValues`.
    pub(super) fn fields(&self, group: &Element, work: &mut Work<'_>) -> Vec<Field> {
        let slots = (1..=FIELDS_MAX).map(|nth| group.at(&format!("LocalForceField{nth}")));
        let mut fields: Vec<_> = slots.filter_map(|slot| self.field(slot, work)).collect();
        // Older files keep one force in the group itself.
        if self.tool < 1.6 && fields.len() < FIELDS_MAX {
            match group.choice("Type", 0) {
                1 => fields.extend(self.gravity(group)),
                2 => fields.push(self.attractor(group, group.number("AttractiveForce/Force", 0.0))),
                _ => {}
            }
        }
        fields
    }

    fn gravity(&self, holder: &Element) -> Option<Field> {
        let vector = vector(holder.at("Gravity/Gravity"), self.metres.times(PER_FRAME_SQUARED));
        (vector != [0.0; 3]).then(|| Field { vector, ..Field::new(FieldKind::Gravity) })
    }

    fn attractor(&self, holder: &Element, power: f64) -> Field {
        let force = holder.at("AttractiveForce");
        let fade = ["MinRange", "MaxRange"].map(|key| self.metres.one(force.number(key, 0.0)));
        Field {
            steering: rounded(force.number("Control", 1.0).clamp(-1000.0, 1000.0)),
            fade: (fade != [0.0; 2]).then_some(fade),
            ..of_strength(FieldKind::Attractor, power * PER_FRAME_SQUARED * self.metres.factor)
        }
    }

    fn turbulence(&self, noise: &Element, power: f64) -> Field {
        let metres = self.metres.factor;
        let power = if self.tool < 1.6 { 10.0 * noise.number("Strength", 0.1) } else { power };
        Field {
            wavelength: Some(rounded((noise.number("FieldScale", 4.0) * metres).clamp(0.001, 1e5))),
            seed: noise.number("Seed", 1.0).clamp(0.0, 1e6) as u32,
            // It moves a particle by a tenth of its power in each frame.
            ..of_strength(FieldKind::Turbulence, power * FRAMES_A_SECOND / 10.0 * metres)
        }
    }

    fn falloff(&self, falloff: &Element) -> Option<Falloff> {
        let distance = reach(falloff, ["MinDistance", "MaxDistance", "Power"], 1.0, self.metres);
        let sphere = Falloff { distance: Some(distance), ..Falloff::default() };
        match falloff.choice("Type", 0) {
            1 => Some(sphere),
            2 => {
                let radius = reach(falloff.at("Tube"), ["MinRadius", "MaxRadius", "RadiusPower"], 1.0, self.metres);
                Some(Falloff { radius: Some(radius), ..sphere })
            }
            3 => {
                let radians = Unit::scaled(1.0_f64.to_radians());
                let angle = reach(falloff.at("Cone"), ["MinAngle", "MaxAngle", "AnglePower"], 180.0, radians);
                Some(Falloff { angle: Some(angle), ..sphere })
            }
            _ => {
                falloff.pass_over();
                None
            }
        }
    }

    fn field(&self, slot: &Element, work: &mut Work<'_>) -> Option<Field> {
        let power = slot.number("Power", 1.0);
        let metres = self.metres.factor;
        // In each frame a force adds a sixtieth of its power to the velocity, and a vortex moves by a twelfth.
        let acceleration = power * FRAMES_A_SECOND * metres;
        let turning = power * FRAMES_A_SECOND / 12.0;
        let field = match slot.choice("Type", 0) {
            0 => {
                slot.pass_over();
                return None;
            }
            1 => {
                work.note("turbulence has another pattern");
                self.turbulence(slot.at("Turbulence"), power)
            }
            2 if slot.flag("Force/Gravitation", false) => of_strength(FieldKind::Repel, acceleration * metres),
            2 => of_strength(FieldKind::Push, acceleration),
            3 => of_strength(FieldKind::Wind, acceleration),
            4 if slot.choice("Vortex/VortexType", 0) == 1 => of_strength(FieldKind::Current, turning * metres),
            4 => of_strength(FieldKind::Vortex, turning),
            7 => of_strength(FieldKind::Drag, power),
            8 => self.gravity(slot)?,
            9 => self.attractor(slot, power),
            other => {
                work.note(format!("the force field of type {other} is left out"));
                return None;
            }
        };
        Some(Field {
            position: vector(slot.at("Position"), self.metres),
            rotation: vector(slot.at("Rotation"), DEGREES),
            falloff: self.falloff(slot.at("Falloff")),
            ..field
        })
    }
}
