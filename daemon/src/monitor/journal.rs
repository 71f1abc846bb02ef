//! A stage's latest events and refusals.

use std::collections::VecDeque;

use emberline_proto::v1::{self, event::Kind};
use emberline_proto::{Tick, limits};
use emberline_sim::{Refused, Sender};

use super::cut;

const EVENTS_KEPT: usize = 64;
const REFUSALS_KEPT: usize = 256;
/// An event joins a like one among this many of the latest rows, so that moves do not push all else out.
const EVENTS_MERGED: usize = 4;

/// Events of one kind, sender and effect.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct EventRow {
    /// The latest one's.
    pub tick: u64,
    /// The game server's name.
    pub sender: String,
    /// As JSON lines name it.
    pub kind: &'static str,
    /// What the latest was about; 0 for none.
    pub id: u64,
    /// For a spawn.
    pub effect: String,
    /// How many.
    pub count: u64,
    /// Why the latest was refused, if it was.
    pub refusal: Option<String>,
}

/// Both are newest first.
#[derive(Debug, Default)]
pub(crate) struct Journal {
    pub(crate) events: VecDeque<EventRow>,
    pub(crate) refusals: VecDeque<EventRow>,
}

impl Journal {
    pub(crate) fn note(&mut self, tick: Tick, sender: &Sender, event: &v1::Event, refused: Option<&Refused>) {
        let (kind, id) = event.subject();
        let effect = if let Some(Kind::Spawn(spawn)) = &event.kind { &*spawn.effect } else { "" };
        let effect = &effect[..effect.floor_char_boundary(limits::NAME_BYTES_MAX)];
        let (rows, merged, kept) = match refused {
            None => (&mut self.events, EVENTS_MERGED, EVENTS_KEPT),
            Some(_) => (&mut self.refusals, REFUSALS_KEPT, REFUSALS_KEPT),
        };
        let is_like = |row: &EventRow| row.kind == kind && row.effect == effect && row.sender == sender.name();
        let like = rows.iter().take(merged).position(is_like).and_then(|at| rows.remove(at));
        let (sender, effect, count) =
            like.map_or_else(|| (sender.name().into(), effect.into(), 0), |row| (row.sender, row.effect, row.count));
        let refusal = refused.map(|refused| cut(refused.message.clone(), limits::NOTICE_BYTES_MAX));
        rows.truncate(kept - 1);
        rows.push_front(EventRow { tick: tick.0, sender, kind, id, effect, count: count + 1, refusal });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_moves_is_one_row_and_a_flood_of_refusals_is_bounded() {
        let (mut journal, sender) = (Journal::default(), Sender::from("game"));
        let refused = Refused { reason: v1::refusal::Reason::UnknownEffect, message: "é".repeat(9000) };
        journal.note(Tick(1), &sender, &v1::Spawn::new(1, "fire", [0.0; 3]).into(), None);
        for id in 0..1000 {
            journal.note(Tick(2), &sender, &v1::Move::to(id, [0.0; 3]).into(), None);
            journal.note(Tick(2), &sender, &v1::Spawn::new(id, &id.to_string(), [0.0; 3]).into(), Some(&refused));
        }
        let rows: Vec<_> = journal.events.iter().map(|row| (row.kind, row.count, row.id)).collect();
        assert_eq!(rows, [("move", 1000, 999), ("spawn", 1, 1)]);
        assert_eq!((journal.refusals.len(), journal.refusals[0].refusal.as_ref().unwrap().len()), (REFUSALS_KEPT, 512));
    }
}
