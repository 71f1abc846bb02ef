//! What a child takes, at its birth, of how its parent particle is drawn.

use std::f32::consts::TAU;

use emberline_codec::Interval;
use emberline_effects::format::InheritLook;

use super::appearance::Appearance;
use super::channel::{Channel, CurveReader, DrawnKind};
use super::row::{Attributes, Clocks, Column, Layout};

const KEY: &str = "birth.inherit_look";

/// Returns the channels whose product is half the width of a particle's head.
fn width_factors(appearance: &Appearance) -> impl Iterator<Item = &Channel> {
    appearance.sizes.iter().chain([&appearance.scale[0]])
}

/// The columns in which a node's particles keep what they take.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ParentLook {
    /// The column of the parent's size, and the range of that.
    size: Option<(Column, Interval)>,
    angle: Option<Column>,
    /// The first of the columns of red, green, blue and alpha.
    color: Option<Column>,
}

impl ParentLook {
    /// Asks for those columns, and adds them to the channels of the child's own appearance.
    pub(crate) fn new(taken: InheritLook, parent: &Appearance, own: &mut Appearance, layout: &mut Layout) -> Self {
        let size_range = width_factors(parent).fold(Interval::ONE, |range, factor| range * factor.bounds.abs());
        let look = Self {
            size: taken.size.then(|| (layout.constant(1), size_range)),
            angle: taken.angle.then(|| layout.constant(1)),
            color: taken.color.then(|| layout.constant(4)),
        };
        let channel = |column: Column, range: Interval| match range.only_value() {
            Some(value) => Channel::constant(value),
            None => Channel::of_column(column, range, DrawnKind::Random, KEY),
        };
        if let Some((column, range)) = look.size {
            own.multiply_size(channel(column, range));
        }
        if let Some(column) = look.angle {
            own.spin[2] = own.spin[2].clone().plus(channel(column, [0.0, TAU].into()));
        }
        if let Some(first) = look.color {
            for (part, factors) in own.colors.iter_mut().enumerate() {
                factors.push(channel(first.plus(part), [0.0, 1.0].into()));
            }
        }
        look
    }

    /// Fills those columns of a newborn's row, from a parent's whole row and its clocks.
    pub(crate) fn take(&self, row: &mut [f32], parent: &Appearance, parent_row: &[f32], clocks: &Clocks<f32>) {
        let value = |channel: &Channel| channel.value(parent_row, &mut CurveReader::new(clocks));
        if let Some((column, range)) = self.size {
            let size: f32 = width_factors(parent).map(value).product();
            // Rounding must not take it outside what its attribute can carry.
            row.set(column, size.abs().clamp(range.low, range.high));
        }
        if let Some(column) = self.angle {
            row.set(column, value(&parent.spin[2]).rem_euclid(TAU));
        }
        if let Some(first) = self.color {
            let tint = parent.tint.value(parent_row, &mut CurveReader::new(clocks));
            for (part, factors) in parent.colors.iter().enumerate() {
                let product: f32 = factors.iter().map(value).product();
                row.set(first.plus(part), (product * tint[part]).clamp(0.0, 1.0));
            }
        }
    }
}
