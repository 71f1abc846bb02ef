//! The numbers that a node gives its material's graph for each particle.

use crate::format::{Channel, Range, Terms, Value};
use crate::import::builders::{PLAIN, Unit};
use crate::import::context::ImportContext;
use crate::import::importers::effekseer::project::Project;
use crate::import::importers::effekseer::quantity::{NO_GROUPS, Quantity};
use crate::import::syntax::Element;

// The types of custom data. The first four have two numbers, and the rest four.
const FIXED: i32 = 20;
const RANDOM: i32 = 21;
const EASING: i32 = 22;
const FCURVE: i32 = 23;
const FIXED_FOUR: i32 = 40;
const FCURVE_COLOR: i32 = 53;
const DYNAMIC_INPUTS: i32 = 60;

impl Project<'_> {
    /// Converts one component, from 0 to 3, of a node's `CustomData1` or `CustomData2`.
    pub(super) fn custom_data(&self, group: &Element, component: usize, context: &mut ImportContext<'_>) -> Channel {
        let quantity = Quantity::new(["X", "Y", "Z", "W"][component], PLAIN, 0.0);
        match group.choice("CustomData", 0) {
            FIXED_FOUR => quantity.steady(group.get("Fixed4")),
            FCURVE_COLOR => {
                let channel = Quantity::new(["R", "G", "B", "A"][component], Unit::scaled(1.0 / 255.0), 255.0);
                channel.with_neutral(0.0).keyed(group.get("FCurveColor"), self)
            }
            DYNAMIC_INPUTS => {
                let parameter = Some(self.inputs.declare(component, context));
                let driven = Value { parameter, ..Range::fixed(1.0).into() };
                Channel(Box::new(Terms { driven: Some(driven), ..Terms::default() }))
            }
            _ if component >= 2 => Channel::default(),
            FIXED => quantity.steady(group.get("Fixed")),
            RANDOM => quantity.steady(group.get("Random")),
            EASING => quantity.eased(group.get("Easing"), NO_GROUPS),
            FCURVE => quantity.keyed(group.get("FCurve"), self),
            _ => Channel::default(),
        }
    }
}
