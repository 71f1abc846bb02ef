//! The events that still matter to one subject: the stage, a feature or an instance.

use std::time::Duration;

use emberline_proto::event::Aspect;
use emberline_proto::v1::{self, event::Kind};

use super::entry::memory_bytes;
use super::lateness::mark_if_late;

/// An event that later ones have not made obsolete.
#[derive(Debug)]
struct KeptEvent {
    event: v1::Event,
    /// The aspects of its subject that no later event has set again.
    aspects: Vec<Aspect>,
    /// The queue's time when the game sent the event.
    sent_at: Duration,
}

/// The owner that an instance is attached to.
#[derive(Clone, Copy, Debug)]
pub(super) struct OwnerLink {
    pub(super) id: u64,
    /// The serial of the owner's history, since a later instance may take the same id. It is 0 if there was no history.
    pub(super) serial: u64,
}

/// The events that would bring one subject to its present state.
#[derive(Debug)]
pub(super) struct History {
    /// A number, from 1, that tells this subject from earlier ones that had its id.
    pub(super) serial: u64,
    /// The layer that the instance was made in, which it may have taken from its owner.
    pub(super) layer: u32,
    /// What the instance is attached to, if anything.
    pub(super) owner: Option<OwnerLink>,
    /// The kept events, oldest first.
    kept: Vec<KeptEvent>,
}

impl History {
    pub(super) fn new(serial: u64, layer: u32) -> Self {
        Self { serial, layer, owner: None, kept: Vec::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// An estimate of the memory that this history takes.
    pub(super) fn bytes(&self) -> usize {
        let event_bytes = self.kept.iter().map(|kept| memory_bytes(&kept.event) + size_of_val(kept.aspects.as_slice()));
        size_of::<Self>() + event_bytes.sum::<usize>()
    }

    /// Whether the subject is an instance of an effect, and not a bare owner, a feature or the stage.
    pub(super) fn is_effect(&self) -> bool {
        self.kept.first().is_some_and(|first| matches!(first.event.kind, Some(Kind::Spawn(_))))
    }

    /// Adds an event that sets these aspects, and lets go of the events that it makes obsolete.
    pub(super) fn push(&mut self, event: v1::Event, aspects: Vec<Aspect>, sent_at: Duration) {
        for kept in &mut self.kept {
            kept.aspects.retain(|aspect| !aspects.contains(aspect));
        }
        self.kept.retain(|kept| !kept.aspects.is_empty());
        if !aspects.is_empty() {
            self.kept.push(KeptEvent { event, aspects, sent_at });
        }
    }

    pub(super) fn forget_latest(&mut self) {
        self.kept.pop();
    }

    /// The kept events, as they are to be sent `now`. Unless `has_owner`, they attach the instance to nothing.
    pub(super) fn events(&self, now: Duration, has_owner: bool) -> Vec<v1::Event> {
        // The owner that a spawn named may be gone, if the instance has lost it or been attached to another since.
        let was_reattached = self.kept.iter().any(|kept| matches!(kept.event.kind, Some(Kind::Attach(_))));
        let keeps_first_owner = has_owner && !was_reattached;

        let mut events = Vec::new();
        for kept in &self.kept {
            let age = now.saturating_sub(kept.sent_at);
            let mut event = kept.event.clone();
            mark_if_late(&mut event, age);
            let Some(kind) = &mut event.kind else { continue };
            kind.prepare_to_restore(age);

            if matches!(kind, Kind::Attach(_)) && !has_owner {
                continue;
            }
            if let Kind::Spawn(spawn) = kind
                && spawn.attach.is_some()
                && !keeps_first_owner
            {
                spawn.attach = None;
                // The instance may have taken its layer from that owner, and must not fall into layer 0 without it.
                spawn.layer = Some(self.layer);
            }
            events.push(event);
        }
        events
    }
}
