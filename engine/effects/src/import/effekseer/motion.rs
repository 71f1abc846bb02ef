//! How a node's particles move, turn and grow.

use super::super::Work;
use super::super::element::Element;
use super::super::unit::PLAIN;
use super::Project;
use super::values::{AXES, Quantity, ranges};
use crate::format::{Angle, Animation, Axes, Channel, Scalar, Turn};

/// The first of the groups of random draws that the axes of each may share.
const POSITION_GROUPS: u8 = 10;
const ROTATION_GROUPS: u8 = 20;
const SCALE_GROUPS: u8 = 30;

fn axes<T: Scalar>(channel: impl Fn(&'static str) -> Channel<T>) -> Axes<T> {
    let [x, y, z] = AXES.map(channel);
    Axes { x, y, z }
}

/// The first three types of any group, whose value at birth is called `start`.
fn formula<T: Scalar>(quantity: Quantity<T>, group: &Element, start: &str, first_group: u8) -> Channel<T> {
    match group.choice("Type", 0) {
        1 => quantity.accelerated(group.at("PVA"), start),
        2 => quantity.eased(group.at("Easing"), first_group),
        _ => quantity.steady(group.at("Fixed").at(start)),
    }
}

fn turn(holder: &Element, angle: Channel<Angle>) -> Turn {
    Turn { axis: ranges(holder.at("Axis"), PLAIN, [0.0, 1.0, 0.0]), angle }
}

impl Project<'_> {
    pub(super) fn motion(&self, node: &Element, work: &mut Work<'_>) -> Animation {
        let mut animate = Animation::default();

        let group = node.at("LocationValues");
        let length = |axis| Quantity::new(axis, self.metres, 0.0);
        match group.choice("Type", 0) {
            0..=2 => animate.position = axes(|axis| formula(length(axis), group, "Location", POSITION_GROUPS)),
            3 => animate.position = axes(|axis| length(axis).keyed(group.at("LocationFCurve/FCurve"), self)),
            4 => work.note("the NURBS path is left out"),
            _ => work.note("the offset from the view is left out"),
        }

        let group = node.at("RotationValues");
        let angle = |axis| Quantity::angle(axis, 0.0);
        match group.choice("Type", 0) {
            0..=2 => animate.rotation = axes(|axis| formula(angle(axis), group, "Rotation", ROTATION_GROUPS)),
            3 => {
                let holder = group.at("AxisPVA");
                animate.turn = Some(turn(holder, angle("").accelerated(holder, "Rotation")));
            }
            4 => {
                let holder = group.at("AxisEasing");
                animate.turn = Some(turn(holder, angle("").eased(holder.at("Easing"), ROTATION_GROUPS)));
            }
            5 => animate.rotation = axes(|axis| angle(axis).keyed(group.at("RotationFCurve/FCurve"), self)),
            _ => work.note("turning to the viewer, or along the velocity, is left out"),
        }

        let group = node.at("ScalingValues");
        let factor = |axis| Quantity::new(axis, PLAIN, 1.0);
        match group.choice("Type", 0) {
            3 => animate.size = factor("").accelerated(group.at("SinglePVA"), "Scale"),
            4 => animate.size = factor("").eased(group.at("SingleEasing"), SCALE_GROUPS),
            5 => animate.scale = axes(|axis| factor(axis).keyed(group.at("FCurve/FCurve"), self)),
            6 => animate.size = factor("").keyed(group.at("SingleFCurve"), self),
            _ => animate.scale = axes(|axis| formula(factor(axis), group, "Scale", SCALE_GROUPS)),
        }
        animate
    }
}
