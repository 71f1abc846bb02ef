//! Where a node's particles are born, and how they move, turn and grow.

use super::super::Work;
use super::super::table::{Item, Table, Unit};
use super::super::xml::Element;
use super::Project;
use super::values::{Quantity, range};

const AXES: [(&str, &str); 3] = [("x", "X"), ("y", "Y"), ("z", "Z")];

fn vector(unit: Unit, default: f64, channel: impl Fn(Quantity) -> Item) -> Table {
    AXES.into_iter()
        .fold(Table::new(), |table, (key, axis)| table.with(key, channel(Quantity::new(axis, unit, default))))
}

fn ranges(value: &Element, unit: Unit, defaults: [f64; 3]) -> [Item; 3] {
    [0, 1, 2].map(|at| unit.range(range(value.at(AXES[at].1), defaults[at])))
}

impl Project<'_> {
    /// The first three types of any group, whose start is called `start`; or its curves.
    fn axes(
        &self,
        group: &Element,
        (start, curves): (&str, Option<&str>),
        unit: Unit,
        default: f64,
        groups: f64,
    ) -> Table {
        vector(unit, default, |quantity| match (curves, group.choice("Type", 0)) {
            (Some(curves), _) => quantity.keyed(group.at(curves).at("FCurve"), self),
            (_, 1) => quantity.accelerated(group.at("PVA"), start),
            (_, 2) => quantity.eased(group.at("Easing"), groups),
            _ => quantity.steady(group.at("Fixed").at(start)),
        })
    }

    pub(super) fn motion(&self, node: &Element, work: &mut Work<'_>) -> Table {
        let [location, rotation, scaling] =
            ["LocationValues", "RotationValues", "ScalingValues"].map(|group| node.at(group));
        let mut animate = Table::new();
        match location.choice("Type", 0) {
            kind @ 0..=3 => animate.set(
                "position",
                self.axes(location, ("Location", (kind == 3).then_some("LocationFCurve")), self.metres, 0.0, 10.0),
            ),
            4 => work.note("the NURBS path is left out"),
            _ => work.note("the offset from the view is left out"),
        }
        let turn = |value: &Element, angle: Item| {
            Table::new().with("axis", ranges(value.at("Axis"), Unit::PLAIN, [0.0, 1.0, 0.0])).with("angle", angle)
        };
        let (angle, size) = (Quantity::new("", Unit::DEGREES, 0.0), Quantity::new("", Unit::PLAIN, 1.0));
        match rotation.choice("Type", 0) {
            kind @ (0..=2 | 5) => animate.set(
                "rotation",
                self.axes(rotation, ("Rotation", (kind == 5).then_some("RotationFCurve")), Unit::DEGREES, 0.0, 20.0),
            ),
            3 => {
                animate.set("turn", turn(rotation.at("AxisPVA"), angle.accelerated(rotation.at("AxisPVA"), "Rotation")))
            }
            4 => animate
                .set("turn", turn(rotation.at("AxisEasing"), angle.eased(rotation.at("AxisEasing/Easing"), 20.0))),
            _ => work.note("turning to the viewer, or along the velocity, is left out"),
        }
        match scaling.choice("Type", 0) {
            3 => animate.with("size", size.accelerated(scaling.at("SinglePVA"), "Scale")),
            4 => animate.with("size", size.eased(scaling.at("SingleEasing"), 30.0)),
            6 => animate.with("size", size.keyed(scaling.at("SingleFCurve"), self)),
            kind => animate
                .with("scale", self.axes(scaling, ("Scale", (kind == 5).then_some("FCurve")), Unit::PLAIN, 1.0, 30.0)),
        }
    }

    pub(super) fn shape(&self, group: &Element, work: &mut Work<'_>) -> Table {
        let value = |table: Table, key, element: &Element, unit: Unit, default: f64| {
            table.unless(key, unit.range(range(element, default)), unit.one(default))
        };
        let places = |shape: &Element| {
            let order = ["forward", "backward"].get((shape.choice("Type", 0) as usize).wrapping_sub(1)).copied();
            Table::new().with("places", shape.number("Division", 8.0).clamp(1.0, 1e6).floor()).maybe("order", order)
        };
        match group.choice("Type", 0) {
            1 => {
                let sphere = group.at("Sphere");
                let keys = [
                    ("radius", "Radius", self.metres),
                    ("pitch", "RotationX", Unit::DEGREES),
                    ("heading", "RotationY", Unit::DEGREES),
                ];
                Table::new().with(
                    "spoke",
                    keys.into_iter()
                        .fold(Table::new(), |table, (key, name, unit)| value(table, key, sphere.at(name), unit, 0.0)),
                )
            }
            2 => {
                let (model, kind) = (group.at("Model"), group.choice("Model/Type", 0));
                let Some((mesh, _)) = self.mesh(model, None, work) else { return Table::new() };
                let surface = Table::new()
                    .with("mesh", mesh)
                    .maybe("pick", (kind > 0).then_some(if kind < 3 { "vertices" } else { "faces" }));
                Table::new().with("surface", surface.maybe("order", (kind % 2 == 1).then_some("forward")))
            }
            3 => {
                let circle = group.at("Circle");
                let arc =
                    places(circle).maybe("axis", ["x", "y"].get(circle.choice("AxisDirection", 2) as usize).copied());
                let keys = [
                    ("radius", "Radius", self.metres, 0.0),
                    ("start", "AngleStart", Unit::DEGREES, 0.0),
                    ("end", "AngleEnd", Unit::DEGREES, 360.0),
                    ("noise", "AngleNoize", Unit::DEGREES, 0.0),
                ];
                Table::new().with(
                    "arc",
                    keys.into_iter().fold(arc, |table, (key, name, unit, default)| {
                        value(table, key, circle.at(name), unit, default)
                    }),
                )
            }
            4 => {
                let line = group.at("Line");
                let [start, end] =
                    ["PositionStart", "PositionEnd"].map(|end| ranges(line.at(end), self.metres, [0.0; 3]));
                let is_point = start == end && start.iter().all(|axis| matches!(axis, Item::Word(_)));
                let segment = value(
                    places(line).unless("start", start, [0.0; 3]).unless("end", end, [0.0; 3]),
                    "noise",
                    line.at("PositionNoize"),
                    self.metres,
                    0.0,
                );
                Table::new().maybe("segment", (!is_point).then_some(segment))
            }
            _ => {
                let point = Table::new().with("scatter", ranges(group.at("Point/Location"), self.metres, [0.0; 3]));
                if group.flag("EffectsRotation", false) || point.get("scatter") != Some(&[0.0; 3].into()) {
                    point
                } else {
                    Table::new()
                }
            }
        }
    }
}
