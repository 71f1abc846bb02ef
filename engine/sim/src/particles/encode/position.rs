//! What a node's positions and tails need sent: a path, or tracks.

use std::sync::Arc;

use emberline_codec::{Interval, quantity};

use super::constant::Constant;
use super::look_builder::{Need, Number, Share};
use super::path::LinearPath;
use super::signal::Signal;
use crate::particles::row::SharedCurve;
use crate::particles::tail::Tail;

const KEY: &str = "its position";

/// Returns what a path needs sent, for a particle that starts within `reach`.
pub(super) fn path_shares(path: &LinearPath, reach: f32) -> Vec<Share> {
    let share = |nth: usize, bounds: [Interval; 3], curve: Option<&Arc<SharedCurve>>| {
        let need = |axis: usize| {
            let number = Number::at_birth(Constant::Path(path.clone()), 3 * nth + axis, bounds[axis]);
            Need { curve: curve.cloned(), ..Need::new(quantity::POSITION.start + axis, number, 1.0, KEY) }
        };
        (0..3).map(need).collect()
    };
    let mut shares = vec![share(0, [[-reach, reach].into(); 3], None)];
    for ((curve, bounds), nth) in path.legs().zip(1..) {
        shares.push(share(nth, bounds, Some(curve)));
    }
    shares
}

/// Returns the three tracks of a position that is kept within `reach`.
pub(super) fn tracked_position(reach: f32) -> Share {
    let number = |axis| Number::tracked(Signal::Position(axis), [-reach, reach].into());
    (0..3).map(|axis| Need::new(quantity::POSITION.start + axis, number(axis), 1.0, KEY)).collect()
}

/// Returns the three tracks of a tail that is kept within `length`.
pub(super) fn tracked_tail(tail: &Tail, length: f32) -> Share {
    let number = |axis| Number::tracked(Signal::Tail(axis, tail.clone()), [-length, length].into());
    (0..3).map(|axis| Need::new(quantity::TAIL.start + axis, number(axis), 1.0, "draw.tail")).collect()
}
