//! A particle's row of numbers: which columns it has, where rows are kept, and how a birth draws them.

mod curve;
mod draws;
mod gradient;
mod layout;
mod number;
mod table;

pub(crate) use curve::{Clocks, SharedCurve};
pub(crate) use draws::{BirthRandomness, Draw, Operand, RandomSource};
pub(crate) use gradient::BirthGradient;
pub(crate) use layout::Layout;
pub(crate) use number::{Drivers, Number, wire_beyond, wire_keys};
pub(crate) use table::{Attributes, Column, RowTable};
