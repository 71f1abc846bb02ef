//! Merges a move into an earlier move of the same instance that has not been sent.
//!
//! # How it works
//! A game may move an instance many times between two event batches, and only the last pose matters. But merging takes
//! the later move ahead of the events between the two, so an event whose order could matter is a *barrier*.
//!
//! ```text
//! sent by the game:  move 1 to A,  move 1 to B,  stop 5,  move 1 to C
//! queued:            move 1 to B,                stop 5,  move 1 to C
//! ```

use std::collections::HashMap;

use emberline_proto::limits::WORLD_METRES_MAX;
use emberline_proto::v1::{self, event::Kind};

/// Finds the queued move that a new one may be merged into.
#[derive(Debug, Default)]
pub(super) struct MoveIndex {
    /// The sequence number of each instance's latest queued move.
    latest_by_instance: HashMap<u64, u64>,
    /// The sequence number of the latest event that a move may not pass.
    barrier: u64,
}

impl MoveIndex {
    /// Notes an event that has joined the queue with this sequence number.
    pub(super) fn note_queued(&mut self, event: &v1::Event, sequence: u64) {
        if let Some(movement) = as_mergeable(event) {
            self.latest_by_instance.insert(movement.id, sequence);
        } else if !event.kind.as_ref().is_some_and(|kind| kind.facts().lets_moves_pass) {
            self.barrier = sequence;
        }
    }

    /// Notes that the event with this sequence number has left the queue.
    pub(super) fn note_removed(&mut self, event: &v1::Event, sequence: u64) {
        if let Some(Kind::Move(movement)) = &event.kind
            && self.latest_by_instance.get(&movement.id) == Some(&sequence)
        {
            self.latest_by_instance.remove(&movement.id);
        }
    }

    /// The sequence number of this instance's latest move, if that is unsent and no barrier follows it.
    pub(super) fn merge_target(&self, instance: u64, last_sent_sequence: u64) -> Option<u64> {
        let sequence = *self.latest_by_instance.get(&instance)?;
        (sequence > self.barrier && sequence > last_sent_sequence).then_some(sequence)
    }
}

/// The move that an event is, unless its numbers are invalid. A move that the daemon would refuse must not take a valid
/// one with it.
pub(super) fn as_mergeable(event: &v1::Event) -> Option<v1::Move> {
    let Some(Kind::Move(movement)) = event.kind else { return None };
    let is_valid = movement.position.is_none_or(is_in_world)
        && movement.rotation.is_none_or(can_be_normalized)
        && movement.velocity.is_none_or(is_finite);
    is_valid.then_some(movement)
}

fn is_in_world(v1::Position { x, y, z }: v1::Position) -> bool {
    [x, y, z].iter().all(|coordinate| coordinate.abs() <= WORLD_METRES_MAX)
}

fn can_be_normalized(v1::Rotation { x, y, z, w }: v1::Rotation) -> bool {
    let length_squared = x * x + y * y + z * z + w * w;
    length_squared.is_normal()
}

fn is_finite(v1::Vector { x, y, z }: v1::Vector) -> bool {
    // A sum is finite only if all its terms are.
    (x + y + z).is_finite()
}

/// One move that does what both do. An absent position or rotation keeps the earlier one, but an absent velocity is rest.
pub(super) fn merge(earlier: v1::Move, later: v1::Move) -> v1::Move {
    v1::Move {
        id: later.id,
        position: later.position.or(earlier.position),
        rotation: later.rotation.or(earlier.rotation),
        velocity: later.velocity,
        teleport: earlier.teleport || later.teleport,
    }
}
