//! A node's force fields.

use super::project::Project;
use super::values::{AXES, FRAMES_A_SECOND, MAGNITUDE_MAX};
use crate::format::{Falloff, Field, FieldKind, Pattern, Range, Scalar};
use crate::import::builders::{DEGREES, Unit, bounded, rounded};
use crate::import::notes::Notes;
use crate::import::syntax::Element;
use crate::noise::OCTAVES_MAX;

/// A node has this many slots for fields, which is also the format's limit.
const FIELDS_MAX: usize = 4;
/// The factor from a change of velocity a frame, in units a frame, to an acceleration in units a second squared.
const PER_FRAME_SQUARED: f64 = FRAMES_A_SECOND * FRAMES_A_SECOND;
/// In each frame, a vortex moves a particle by its power over this.
const VORTEX_POWER_PER_STEP: f64 = 12.0;
/// In each frame, turbulence moves a particle by its power over this. Before version 1.6, the file gave that step
/// itself.
const TURBULENCE_POWER_PER_STEP: f64 = 10.0;
/// The type of turbulence that reads a lattice. The other computes its noise afresh.
const SIMPLE_TURBULENCE: i32 = 0;
/// Effekseer multiplies the vectors of its lattice by this.
const SIMPLE_TURBULENCE_GAIN: f64 = 4.0;

// The format's range for the size of turbulence's swirls, in metres.
const WAVELENGTH_MIN: f64 = 0.001;
const WAVELENGTH_MAX: f64 = 1e5;

// The types of field.
const NO_FIELD: i32 = 0;
const TURBULENCE: i32 = 1;
const FORCE: i32 = 2;
const WIND: i32 = 3;
const VORTEX: i32 = 4;
const DRAG: i32 = 7;
const GRAVITY: i32 = 8;
const ATTRACTOR: i32 = 9;
// The types of the one force that a node had before version 1.6.
const OLD_GRAVITY: i32 = 1;
const OLD_ATTRACTOR: i32 = 2;
// What is the same at any distance from a vortex's axis.
const CONSTANT_ANGLE: i32 = 0;
const CONSTANT_SPEED: i32 = 1;
// The types of falloff.
const NO_FALLOFF: i32 = 0;
const SPHERE: i32 = 1;
const TUBE: i32 = 2;
const CONE: i32 = 3;

impl Project<'_> {
    /// Converts the fields of a node's `LocationAbsValues`.
    pub(super) fn fields(&self, group: &Element, notes: &mut Notes) -> Vec<Field> {
        let mut fields = Vec::new();
        for slot_number in 1..=FIELDS_MAX {
            if let Some(field) = self.field(group.get(&format!("LocalForceField{slot_number}")), notes) {
                fields.push(field);
            }
        }
        if self.is_older_than(1.6)
            && fields.len() < FIELDS_MAX
            && let Some(field) = self.old_force(group)
        {
            fields.push(field);
        }
        fields
    }

    /// Converts the one force that older files keep in the group itself.
    fn old_force(&self, group: &Element) -> Option<Field> {
        match group.choice("Type", NO_FIELD) {
            OLD_GRAVITY => self.gravity(group),
            OLD_ATTRACTOR => Some(self.attractor(group, group.number("AttractiveForce/Force", 0.0))),
            _ => None,
        }
    }

    fn field(&self, slot: &Element, notes: &mut Notes) -> Option<Field> {
        let power = slot.number("Power", 1.0);
        let metres = self.length.factor;
        // In each frame a force adds a sixtieth of its power to the velocity.
        let acceleration = power * FRAMES_A_SECOND * metres;
        let vortex_rate = power * FRAMES_A_SECOND / VORTEX_POWER_PER_STEP;
        let field = match slot.choice("Type", NO_FIELD) {
            NO_FIELD => {
                slot.mark_all_read();
                return None;
            }
            TURBULENCE => self.turbulence(slot.get("Turbulence"), power),
            // This one is divided by a distance, so the unit of length counts twice.
            FORCE if slot.flag("Force/Gravitation", false) => with_strength(FieldKind::Repel, acceleration * metres),
            FORCE => with_strength(FieldKind::Push, acceleration),
            WIND => with_strength(FieldKind::Wind, acceleration),
            VORTEX if slot.choice("Vortex/VortexType", CONSTANT_ANGLE) == CONSTANT_SPEED => {
                with_strength(FieldKind::Current, vortex_rate * metres)
            }
            VORTEX => with_strength(FieldKind::Vortex, vortex_rate),
            DRAG => with_strength(FieldKind::Drag, power),
            GRAVITY => self.gravity(slot)?,
            ATTRACTOR => self.attractor(slot, power),
            other => {
                notes.add(format!("the force field of type {other} is left out"));
                return None;
            }
        };
        Some(Field {
            position: vector(slot.get("Position"), self.length),
            rotation: vector(slot.get("Rotation"), DEGREES),
            falloff: self.falloff(slot.get("Falloff")),
            ..field
        })
    }

    /// Converts the `Gravity` of a slot or a group, or returns `None` if it is zero.
    fn gravity(&self, holder: &Element) -> Option<Field> {
        let vector = vector(holder.get("Gravity/Gravity"), self.length.times(PER_FRAME_SQUARED));
        if vector == [0.0; 3] {
            return None;
        }
        Some(Field { vector, ..Field::new(FieldKind::Gravity) })
    }

    /// Converts the `AttractiveForce` of a slot or a group.
    fn attractor(&self, holder: &Element, power: f64) -> Field {
        let force = holder.get("AttractiveForce");
        let fade = ["MinRange", "MaxRange"].map(|key| self.length.convert(force.number(key, 0.0)));
        Field {
            steering: bounded(force.number("Control", 1.0)),
            fade: (fade != [0.0; 2]).then_some(fade),
            ..with_strength(FieldKind::Attractor, power * PER_FRAME_SQUARED * self.length.factor)
        }
    }

    fn turbulence(&self, noise: &Element, slot_power: f64) -> Field {
        let metres = self.length.factor;
        let power = if self.is_older_than(1.6) {
            TURBULENCE_POWER_PER_STEP * noise.number("Strength", 0.1)
        } else {
            slot_power
        };
        let is_simple =
            !self.is_older_than(1.6) && noise.choice("TurbulenceType", SIMPLE_TURBULENCE) == SIMPLE_TURBULENCE;
        let power = if is_simple { power * SIMPLE_TURBULENCE_GAIN } else { power };
        let lattice = if self.is_older_than(1.8) { Pattern::Lattice } else { Pattern::EvenLattice };
        let octaves = noise.number("Octave", 1.0).clamp(1.0, OCTAVES_MAX.into()) as u32;
        let wavelength = noise.number("FieldScale", 4.0) * metres;
        Field {
            wavelength: Some(rounded(wavelength.clamp(WAVELENGTH_MIN, WAVELENGTH_MAX))),
            pattern: if is_simple { lattice } else { Pattern::Curl },
            octaves: (octaves > 1).then_some(octaves),
            seed: noise.number("Seed", 1.0).clamp(0.0, MAGNITUDE_MAX) as u32,
            ..with_strength(FieldKind::Turbulence, power * FRAMES_A_SECOND / TURBULENCE_POWER_PER_STEP * metres)
        }
    }

    fn falloff(&self, group: &Element) -> Option<Falloff> {
        let distance = falloff_measure(group, ["MinDistance", "MaxDistance", "Power"], 1.0, self.length);
        let mut falloff = Falloff { distance: Some(distance), ..Falloff::default() };
        match group.choice("Type", NO_FALLOFF) {
            SPHERE => {}
            TUBE => {
                let keys = ["MinRadius", "MaxRadius", "RadiusPower"];
                falloff.radius = Some(falloff_measure(group.get("Tube"), keys, 1.0, self.length));
            }
            CONE => {
                let keys = ["MinAngle", "MaxAngle", "AnglePower"];
                let degrees_to_radians = Unit::scaled(1.0_f64.to_radians());
                falloff.angle = Some(falloff_measure(group.get("Cone"), keys, 180.0, degrees_to_radians));
            }
            _ => {
                group.mark_all_read();
                return None;
            }
        }
        Some(falloff)
    }
}

fn vector<T: Scalar>(value: &Element, unit: Unit<T>) -> [T; 3] {
    AXES.map(|axis| unit.convert(value.number(axis, 0.0)))
}

fn with_strength(kind: FieldKind, strength: f64) -> Field {
    Field { strength: Range::fixed(rounded(strength)), ..Field::new(kind) }
}

/// Returns the least, the most and the power of one measure of a falloff, from the three keys that hold them.
fn falloff_measure(
    group: &Element,
    [least_key, most_key, power_key]: [&str; 3],
    default_most: f64,
    unit: Unit,
) -> [f32; 3] {
    let least = unit.convert(group.number(least_key, 0.0));
    let most = unit.convert(group.number(most_key, default_most));
    let power = rounded(group.number(power_key, 1.0));
    [least, most, power]
}
