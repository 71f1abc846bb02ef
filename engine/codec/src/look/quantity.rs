//! Where each of a particle's numbers is among all that a look can give formulas for.

use std::ops::Range;

use emberline_proto::v1::Quantity;

const fn run(first: Quantity, length: usize) -> Range<usize> {
    first as usize..first as usize + length
}

/// In the source's space.
pub const POSITION: Range<usize> = run(Quantity::PositionUnspecified, 3);
/// From the position to the tail's end.
pub const TAIL: Range<usize> = run(Quantity::Tail, 3);
/// Euler angles about X, Y and Z.
pub const ROTATION: Range<usize> = run(Quantity::Rotation, 3);
/// Half-extents.
pub const SCALE: Range<usize> = run(Quantity::Scale, 3);
/// Red, green, blue and alpha.
pub const COLOR: Range<usize> = run(Quantity::Color, 4);
/// The first texture cell.
pub const CELL: usize = Quantity::Cell as usize;
/// The left, top, width and height of the part of the texture that shows.
pub const WINDOW: Range<usize> = run(Quantity::Window, 4);
/// A matrix, column by column.
pub const BASIS: Range<usize> = run(Quantity::Basis, 9);
/// The quaternion that applies just before the basis.
pub const OUTER_TURN: Range<usize> = run(Quantity::OuterTurn, 4);
/// The quaternion that applies before that, and just after the Euler angles.
pub const INNER_TURN: Range<usize> = run(Quantity::InnerTurn, 4);
/// A ring's outer radius and z, inner radius and z, middle share, and start and end angles.
pub const RING: Range<usize> = run(Quantity::Ring, 7);
/// Six colours with alpha.
pub const SHADES: Range<usize> = run(Quantity::Shades, 24);
/// How many there are.
pub const COUNT: usize = SHADES.end;

/// The value of each quantity that no formula names.
pub const DEFAULTS: [f32; COUNT] = {
    const fn set_ones(values: &mut [f32; COUNT], run: Range<usize>, stride: usize) {
        let mut at = run.start;
        while at < run.end {
            values[at] = 1.0;
            at += stride;
        }
    }
    let mut values = [0.0; COUNT];
    set_ones(&mut values, SCALE, 1);
    set_ones(&mut values, COLOR, 1);
    set_ones(&mut values, WINDOW.start + 2..WINDOW.end, 1);
    // Every fourth entry of a 3 by 3 matrix is on its diagonal.
    set_ones(&mut values, BASIS, 4);
    values[OUTER_TURN.end - 1] = 1.0;
    values[INNER_TURN.end - 1] = 1.0;
    set_ones(&mut values, SHADES, 1);
    values
};
