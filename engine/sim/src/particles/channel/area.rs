//! Adds a curve of rates up over the life.

use emberline_codec::{curve_of_keys, curve_value};
use emberline_proto::v1::{self, Key};

/// The area is exact at the ends of this many even parts of the life, and straight between them. Under a rate that goes
/// from 0 to 1 it is then off by 1/32768 at most.
const PIECES: u16 = 64;
/// The rate is read at the middles of this many strips of each piece.
const STRIPS_PER_PIECE: u16 = 16;

/// Returns the curve of the area under `rate`, from a life fraction of 0 on.
pub(super) fn area_under(rate: &[Key]) -> v1::Curve {
    let is_steady = rate.iter().all(|key| key.value == rate[0].value);
    let pieces = if is_steady { 1 } else { PIECES };
    let strip_width = 1.0 / f32::from(pieces * STRIPS_PER_PIECE);

    let mut keys = vec![Key::default()];
    let mut area = 0.0_f64;
    for piece in 0..pieces {
        for strip in piece * STRIPS_PER_PIECE..(piece + 1) * STRIPS_PER_PIECE {
            let middle = (f32::from(strip) + 0.5) * strip_width;
            area += f64::from(curve_value(rate, middle) * strip_width);
        }
        keys.push(Key { at: f32::from(piece + 1) / f32::from(pieces), value: area as f32, ..Key::default() });
    }
    curve_of_keys(&keys)
}
