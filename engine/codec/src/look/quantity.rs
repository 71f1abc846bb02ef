//! The index of each number of a particle that a look can give a formula for.
//!
//! A particle's quantities are one flat array of [`COUNT`] numbers, and each constant here names a part of it.

use std::ops::Range;

use emberline_proto::v1::Quantity;

/// The x, y and z of the particle's position, in the source's space.
pub const POSITION: Range<usize> = indices(Quantity::PositionUnspecified, 3);
/// The vector from the particle's position to the end of its tail.
pub const TAIL: Range<usize> = indices(Quantity::Tail, 3);
/// The particle's Euler angles about X, Y and Z.
pub const ROTATION: Range<usize> = indices(Quantity::Rotation, 3);
/// The particle's half-extents along X, Y and Z.
pub const SCALE: Range<usize> = indices(Quantity::Scale, 3);
/// The particle's red, green, blue and alpha.
pub const COLOR: Range<usize> = indices(Quantity::Color, 4);
/// The first texture cell that the particle shows.
pub const CELL: usize = Quantity::Cell as usize;
/// The left, top, width and height of the part of the texture that the particle shows.
pub const WINDOW: Range<usize> = indices(Quantity::Window, 4);
/// The 3 by 3 matrix, column by column, that applies last to an oriented particle.
pub const BASIS: Range<usize> = indices(Quantity::Basis, 9);
/// The quaternion that applies just before the basis.
pub const OUTER_TURN: Range<usize> = indices(Quantity::OuterTurn, 4);
/// The quaternion that applies before [`OUTER_TURN`], and just after the Euler angles.
pub const INNER_TURN: Range<usize> = indices(Quantity::InnerTurn, 4);
/// A ring's outer radius and z, its inner radius and z, its middle circle's share, and its start and end angles.
pub const RING: Range<usize> = indices(Quantity::Ring, 7);
/// The six colours, each with alpha, that multiply the parts of an outline.
pub const SHADES: Range<usize> = indices(Quantity::Shades, 24);
/// The numbers that only the look's graph reads.
pub const DATA: Range<usize> = indices(Quantity::Data, DATA_COUNT);
/// The number of quantities in [`DATA`].
pub const DATA_COUNT: usize = 8;
/// The number of quantities.
pub const COUNT: usize = DATA.end;

/// The value that each quantity has if no formula names it.
pub const DEFAULTS: [f32; COUNT] = {
    let mut values = [0.0; COUNT];
    set_ones(&mut values, SCALE, 1);
    set_ones(&mut values, COLOR, 1);
    // A width and a height of 1 show the whole texture.
    set_ones(&mut values, WINDOW.start + 2..WINDOW.end, 1);
    // Every fourth entry of a 3 by 3 matrix is on its diagonal.
    set_ones(&mut values, BASIS, 4);
    // The identity quaternion has a 1 in its last component, w.
    values[OUTER_TURN.end - 1] = 1.0;
    values[INNER_TURN.end - 1] = 1.0;
    set_ones(&mut values, SHADES, 1);
    values
};

/// The `count` indices that begin at the protocol's number for `first`.
const fn indices(first: Quantity, count: usize) -> Range<usize> {
    first as usize..first as usize + count
}

/// Sets every `stride`th of the values in `range` to 1.
const fn set_ones(values: &mut [f32; COUNT], range: Range<usize>, stride: usize) {
    let mut index = range.start;
    while index < range.end {
        values[index] = 1.0;
        index += stride;
    }
}
