//! How a node's particles move, rotate and grow.

use super::project::Project;
use super::quantity::{Quantity, SCALAR};
use super::values::{AXES, vector_ranges};
use crate::format::{Angle, Animation, Axes, Channel, Scalar, Turn};
use crate::import::builders::PLAIN;
use crate::import::notes::Notes;
use crate::import::syntax::Element;

// The first of the ten groups of random draws that the axes of each may share.
const POSITION_GROUPS: u8 = 10;
const ROTATION_GROUPS: u8 = 20;
const SCALE_GROUPS: u8 = 30;

// The types that location, rotation and scaling all have. PVA is position, velocity and acceleration.
const FIXED: i32 = 0;
const PVA: i32 = 1;
const EASING: i32 = 2;
// The further types of each.
const LOCATION_FCURVE: i32 = 3;
const LOCATION_NURBS: i32 = 4;
const ROTATION_AXIS_PVA: i32 = 3;
const ROTATION_AXIS_EASING: i32 = 4;
const ROTATION_FCURVE: i32 = 5;
const SCALING_SINGLE_PVA: i32 = 3;
const SCALING_SINGLE_EASING: i32 = 4;
const SCALING_FCURVE: i32 = 5;
const SCALING_SINGLE_FCURVE: i32 = 6;

impl Project<'_> {
    /// Returns an animation that has only a node's position, rotation and scale.
    pub(super) fn motion(&self, node: &Element, notes: &mut Notes) -> Animation {
        let mut animation = Animation::default();
        self.set_position(&mut animation, node.get("LocationValues"), notes);
        self.set_rotation(&mut animation, node.get("RotationValues"), notes);
        self.set_scale(&mut animation, node.get("ScalingValues"));
        animation
    }

    fn set_position(&self, animation: &mut Animation, group: &Element, notes: &mut Notes) {
        let length = |axis| Quantity::new(axis, self.length, 0.0);
        match group.choice("Type", FIXED) {
            FIXED | PVA | EASING => {
                animation.position = each_axis(|axis| shared_type(length(axis), group, "Location", POSITION_GROUPS));
            }
            LOCATION_FCURVE => {
                animation.position = each_axis(|axis| length(axis).keyed(group.get("LocationFCurve/FCurve"), self));
            }
            LOCATION_NURBS => notes.add("the NURBS path is left out"),
            _ => notes.add("the offset from the view is left out"),
        }
    }

    fn set_rotation(&self, animation: &mut Animation, group: &Element, notes: &mut Notes) {
        let angle = |axis| Quantity::angle(axis, 0.0);
        match group.choice("Type", FIXED) {
            FIXED | PVA | EASING => {
                animation.rotation = each_axis(|axis| shared_type(angle(axis), group, "Rotation", ROTATION_GROUPS));
            }
            ROTATION_AXIS_PVA => {
                let values = group.get("AxisPVA");
                animation.turn = Some(about_axis(values, angle(SCALAR).accelerated(values, "Rotation")));
            }
            ROTATION_AXIS_EASING => {
                let values = group.get("AxisEasing");
                animation.turn = Some(about_axis(values, angle(SCALAR).eased(values.get("Easing"), ROTATION_GROUPS)));
            }
            ROTATION_FCURVE => {
                animation.rotation = each_axis(|axis| angle(axis).keyed(group.get("RotationFCurve/FCurve"), self));
            }
            _ => notes.add("turning to the viewer, or along the velocity, is left out"),
        }
    }

    fn set_scale(&self, animation: &mut Animation, group: &Element) {
        let factor = |axis| Quantity::new(axis, PLAIN, 1.0);
        match group.choice("Type", FIXED) {
            SCALING_SINGLE_PVA => animation.size = factor(SCALAR).accelerated(group.get("SinglePVA"), "Scale"),
            SCALING_SINGLE_EASING => animation.size = factor(SCALAR).eased(group.get("SingleEasing"), SCALE_GROUPS),
            SCALING_SINGLE_FCURVE => animation.size = factor(SCALAR).keyed(group.get("SingleFCurve"), self),
            SCALING_FCURVE => animation.scale = each_axis(|axis| factor(axis).keyed(group.get("FCurve/FCurve"), self)),
            _ => animation.scale = each_axis(|axis| shared_type(factor(axis), group, "Scale", SCALE_GROUPS)),
        }
    }
}

fn each_axis<T: Scalar>(channel: impl Fn(&'static str) -> Channel<T>) -> Axes<T> {
    let [x, y, z] = AXES.map(channel);
    Axes { x, y, z }
}

/// Converts one of the three types that every group has. The value at birth is under `start_key`.
fn shared_type<T: Scalar>(quantity: Quantity<T>, group: &Element, start_key: &str, first_group: u8) -> Channel<T> {
    match group.choice("Type", FIXED) {
        PVA => quantity.accelerated(group.get("PVA"), start_key),
        EASING => quantity.eased(group.get("Easing"), first_group),
        _ => quantity.steady(group.get("Fixed").get(start_key)),
    }
}

/// Returns a rotation about the `Axis` of `values`, which is +Y by default.
fn about_axis(values: &Element, angle: Channel<Angle>) -> Turn {
    Turn { axis: vector_ranges(values.get("Axis"), PLAIN, [0.0, 1.0, 0.0]), angle }
}
