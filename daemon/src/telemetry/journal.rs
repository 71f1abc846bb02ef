//! A stage's latest events and refusals.

use std::collections::VecDeque;

use emberline_proto::v1::{self, event::Kind};
use emberline_proto::{Tick, limits};
use emberline_sim::{Refused, Sender};

use super::text::truncated;

/// The most rows of applied events that are kept.
const EVENTS_KEPT: usize = 64;
/// The most rows of refused events that are kept.
const REFUSALS_KEPT: usize = 256;
/// An applied event joins a like one among this many of the latest rows, so that moves do not push all else out.
const EVENTS_MERGED: usize = 4;

/// Some events of one kind, sender and effect.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct EventRow {
    /// The tick of the latest of these events.
    pub tick: u64,
    /// The name of the game server that sent them.
    pub sender: String,
    /// The kind of the events, as JSON lines name it.
    pub kind: &'static str,
    /// The id that the latest of these events was about, or 0 if it was about none.
    pub id: u64,
    /// The effect's name if the events are spawns, and otherwise empty.
    pub effect: String,
    /// The number of events that this row stands for.
    pub count: u64,
    /// Why the latest of these events was refused, if it was.
    pub refusal: Option<String>,
}

/// A stage's latest events, with like ones merged.
#[derive(Debug, Default)]
pub(crate) struct Journal {
    /// The events that were applied, newest first.
    pub(crate) events: VecDeque<EventRow>,
    /// The events that were refused, newest first.
    pub(crate) refusals: VecDeque<EventRow>,
}

impl Journal {
    /// Adds an event that was applied, or else refused.
    pub(crate) fn note(&mut self, tick: Tick, sender: &Sender, event: &v1::Event, refused: Option<&Refused>) {
        let (kind, id) = event.subject();
        let effect = spawned_effect(event);
        let rows = if refused.is_some() { &mut self.refusals } else { &mut self.events };
        let rows_merged = if refused.is_some() { REFUSALS_KEPT } else { EVENTS_MERGED };
        let rows_kept = if refused.is_some() { REFUSALS_KEPT } else { EVENTS_KEPT };

        // A like row keeps its strings, so a flood of moves allocates nothing.
        let is_like = |row: &EventRow| row.kind == kind && row.effect == effect && row.sender == sender.name();
        let like_index = rows.iter().take(rows_merged).position(is_like);
        let mut row = like_index.and_then(|index| rows.remove(index)).unwrap_or_else(|| EventRow {
            tick: 0,
            sender: sender.name().into(),
            kind,
            id: 0,
            effect: effect.into(),
            count: 0,
            refusal: None,
        });
        row.tick = tick.0;
        row.id = id;
        row.count += 1;
        row.refusal = refused.map(|refused| truncated(&refused.message, limits::NOTICE_BYTES_MAX));

        rows.truncate(rows_kept - 1);
        rows.push_front(row);
    }
}

/// The effect that a spawn names, within the bound on a name. It is empty for any other event.
fn spawned_effect(event: &v1::Event) -> &str {
    let Some(Kind::Spawn(spawn)) = &event.kind else { return "" };
    &spawn.effect[..spawn.effect.floor_char_boundary(limits::EFFECT_NAME_BYTES_MAX)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_moves_is_one_row_and_a_flood_of_refusals_is_bounded() {
        let mut journal = Journal::default();
        let sender = Sender::from("game");
        let refused = Refused { reason: v1::refusal::Reason::UnknownEffect, message: "é".repeat(9000) };
        journal.note(Tick(1), &sender, &v1::Spawn::new(1, "fire", [0.0; 3]).into(), None);
        for id in 0..1000 {
            journal.note(Tick(2), &sender, &v1::Move::to(id, [0.0; 3]).into(), None);
            journal.note(Tick(2), &sender, &v1::Spawn::new(id, &id.to_string(), [0.0; 3]).into(), Some(&refused));
        }
        let rows: Vec<_> = journal.events.iter().map(|row| (row.kind, row.count, row.id)).collect();
        assert_eq!(rows, [("move", 1000, 999), ("spawn", 1, 1)]);
        assert_eq!(journal.refusals.len(), REFUSALS_KEPT);
        assert_eq!(journal.refusals[0].refusal.as_ref().unwrap().len(), 512);
    }
}
