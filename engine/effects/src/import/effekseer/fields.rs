//! A node's force fields.

use super::super::Work;
use super::super::table::{Item, Table, Unit};
use super::super::xml::Element;
use super::Project;

fn triple(value: &Element, unit: Unit) -> [Item; 3] {
    ["X", "Y", "Z"].map(|axis| unit.one(value.number(axis, 0.0)))
}

impl Project<'_> {
    pub(super) fn fields(&self, group: &Element, work: &mut Work<'_>) -> Vec<Table> {
        let mut fields: Vec<_> =
            (1..=4).filter_map(|nth| self.field(group.at(&format!("LocalForceField{nth}")), work)).collect();
        if self.tool < 1.6 && fields.len() < 4 {
            fields.extend(match group.choice("Type", 0) {
                1 => self.gravity(group),
                2 => Some(self.attractor(group, group.number("AttractiveForce/Force", 0.0))),
                _ => None,
            });
        }
        fields
    }

    fn gravity(&self, holder: &Element) -> Option<Table> {
        let vector = triple(holder.at("Gravity/Gravity"), self.metres.times(3600.0));
        (vector != [0.0; 3].map(Item::from)).then(|| Table::new().with("type", "gravity").with("vector", vector))
    }

    fn attractor(&self, holder: &Element, power: f64) -> Table {
        let (force, table) = (
            holder.at("AttractiveForce"),
            Table::new().with("type", "attractor").with("strength", self.metres.one(power * 3600.0)),
        );
        let fade = ["MinRange", "MaxRange"].map(|key| self.metres.one(force.number(key, 0.0)));
        table
            .unless("steering", force.number("Control", 1.0).clamp(-1000.0, 1000.0), 0.0)
            .unless("fade", fade, [0.0; 2])
    }

    fn falloff(&self, falloff: &Element) -> Table {
        let term = |holder: &Element, [least, most, power]: [&str; 3], widest: f64, unit: Unit| {
            [
                unit.one(holder.number(least, 0.0)),
                unit.one(holder.number(most, widest)),
                holder.number(power, 1.0).into(),
            ]
        };
        let table =
            Table::new().with("distance", term(falloff, ["MinDistance", "MaxDistance", "Power"], 1.0, self.metres));
        match falloff.choice("Type", 0) {
            1 => table,
            2 => table
                .with("radius", term(falloff.at("Tube"), ["MinRadius", "MaxRadius", "RadiusPower"], 1.0, self.metres)),
            3 => table.with(
                "angle",
                term(
                    falloff.at("Cone"),
                    ["MinAngle", "MaxAngle", "AnglePower"],
                    180.0,
                    Unit(1.0_f64.to_radians(), false),
                ),
            ),
            _ => Table::new(),
        }
    }

    fn field(&self, field: &Element, work: &mut Work<'_>) -> Option<Table> {
        let (power, metres) = (field.number("Power", 1.0), self.metres.0);
        let of = |kind: &str, strength: f64| Table::new().with("type", kind).with("strength", strength);
        let table = match field.choice("Type", 0) {
            0 => return None,
            1 => {
                work.note("turbulence has another pattern");
                let noise = field.at("Turbulence");
                let power = if self.tool < 1.6 { 10.0 * noise.number("Strength", 0.1) } else { power };
                let table = of("turbulence", power * 6.0 * metres)
                    .with("wavelength", (noise.number("FieldScale", 4.0) * metres).clamp(0.001, 1e5));
                table.with("seed", noise.number("Seed", 1.0).clamp(0.0, 1e6).floor())
            }
            2 if field.flag("Force/Gravitation", false) => of("repel", power * 60.0 * metres * metres),
            2 => of("push", power * 60.0 * metres),
            3 => of("wind", power * 60.0 * metres),
            4 if field.choice("Vortex/VortexType", 0) == 1 => of("current", power * 5.0 * metres),
            4 => of("vortex", power * 5.0),
            7 => of("drag", power),
            8 => self.gravity(field)?,
            9 => self.attractor(field, power),
            other => {
                work.note(format!("the force field of type {other} is left out"));
                return None;
            }
        };
        let placed = table.unless("position", triple(field.at("Position"), self.metres), [0.0; 3]);
        Some(
            placed
                .unless("rotation", triple(field.at("Rotation"), Unit::DEGREES), [0.0; 3])
                .with("falloff", self.falloff(field.at("Falloff"))),
        )
    }
}
