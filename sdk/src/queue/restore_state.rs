//! The events that would bring an empty stage to a game server's present state.
//!
//! # How it works
//! Each event sets some *aspects* of one subject; the proto crate's [`Facts`] say which. An event is kept until later
//! events have set all its aspects again, so a subject holds a few events however many it has had.
//!
//! | event for instance 1 | sets | what is then kept |
//! | --- | --- | --- |
//! | spawn | existence | spawn |
//! | move A, with a rotation | position, rotation, velocity | spawn, A |
//! | move B | position, velocity | spawn, A for its rotation, B |
//! | move C | position, velocity | spawn, A for its rotation, C |
//! | stop | | nothing |
//!
//! Only the daemon knows when an effect ends by itself, so the client keeps asking it about the instances here.

use std::collections::BTreeMap;
use std::time::Duration;

use emberline_proto::event::{Aspect, Attachment, Facts, Persistence, Subject};
use emberline_proto::v1;

use super::history::{History, OwnerLink};

/// The most memory that the restore state may take. Past it, an event that would add to that is forgotten.
const RESTORE_STATE_BYTES_MAX: usize = 64 << 20;
/// The daemon allows no longer chain of attachments.
const CHAIN_LINKS_MAX: usize = 64;
/// An instance with no id cannot be asked about, and so is never restored.
const ANONYMOUS: Subject = Subject::Instance(0);

/// The history of every subject that a game server has made and not ended.
#[derive(Debug, Default)]
pub(super) struct RestoreState {
    histories: BTreeMap<Subject, History>,
    /// The serial of the newest history.
    last_serial: u64,
    /// The memory of all the histories.
    bytes: usize,
    /// The number of events that there was no room for.
    forgotten: u64,
    /// The id of the last instance that was asked about, or 0 to start again from the first.
    last_inquired_id: u64,
}

impl RestoreState {
    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn forgotten(&self) -> u64 {
        self.forgotten
    }

    /// Takes in an event that the game sent at this time. Returns whether it is one whose result lasts.
    pub(super) fn absorb(&mut self, event: v1::Event, sent_at: Duration) -> bool {
        let Some(kind) = &event.kind else { return false };
        let Facts { subject, persistence, .. } = kind.facts();
        if subject == ANONYMOUS {
            return false;
        }
        match persistence {
            Persistence::Momentary | Persistence::NotRestored | Persistence::DaemonOnly => return false,
            Persistence::ClearsSender { features } => self.clear(features),
            Persistence::Ends => {
                self.remove(subject);
            }
            Persistence::Replaces => {
                self.remove(subject);
                self.keep(event, sent_at);
            }
            Persistence::Describes => self.keep(event, sent_at),
            Persistence::Changes => {
                if self.histories.contains_key(&subject) {
                    self.keep(event, sent_at);
                }
            }
        }
        true
    }

    /// Adds an event to its subject's history, which it starts if there is none.
    fn keep(&mut self, event: v1::Event, sent_at: Duration) {
        let Some(kind) = &event.kind else { return };
        let facts = kind.facts();
        let subject = facts.subject;
        let mut aspects = facts.aspects();

        let earlier_history = self.remove(subject);
        let bytes_before = earlier_history.as_ref().map_or(0, History::bytes);
        // The stage exists without any event, so even its first can become obsolete.
        if earlier_history.is_none() && subject != Subject::Stage {
            aspects.push(Aspect::Existence);
        }
        let mut history = earlier_history.unwrap_or_else(|| self.start_history(&facts));
        match facts.attachment {
            Attachment::Unchanged => {}
            Attachment::Free => history.owner = None,
            Attachment::To(id) => {
                let serial = self.instance(id).map_or(0, |owner| owner.serial);
                history.owner = Some(OwnerLink { id, serial });
            }
        }
        history.push(event, aspects, sent_at);

        let has_grown = history.bytes() > bytes_before;
        if has_grown && self.bytes + history.bytes() > RESTORE_STATE_BYTES_MAX {
            self.forgotten += 1;
            history.forget_latest();
        }
        if !history.is_empty() {
            self.bytes += history.bytes();
            self.histories.insert(subject, history);
        }
    }

    /// An empty history for the subject that an event makes. As in the daemon, the layer defaults to the owner's.
    fn start_history(&mut self, facts: &Facts) -> History {
        let owners_layer = match facts.attachment {
            Attachment::To(id) => self.instance(id).map(|owner| owner.layer),
            Attachment::Unchanged | Attachment::Free => None,
        };
        self.last_serial += 1;
        History::new(self.last_serial, facts.layer.or(owners_layer).unwrap_or(0))
    }

    fn instance(&self, id: u64) -> Option<&History> {
        self.histories.get(&Subject::Instance(id))
    }

    fn remove(&mut self, subject: Subject) -> Option<History> {
        let history = self.histories.remove(&subject)?;
        self.bytes -= history.bytes();
        Some(history)
    }

    fn clear(&mut self, includes_features: bool) {
        self.histories.retain(|subject, _| match subject {
            Subject::Stage => true,
            Subject::Feature(_) | Subject::Preloads { .. } => !includes_features,
            Subject::Instance(_) | Subject::Sightline(_) => false,
        });
        self.bytes = self.histories.values().map(History::bytes).sum();
    }

    /// The ids of up to `count` instances to ask the daemon about. Each call goes on where the last one stopped.
    pub(super) fn next_inquiries(&mut self, count: usize) -> Vec<u64> {
        let first = Subject::Instance(self.last_inquired_id.saturating_add(1));
        let mut ids = Vec::new();
        for (subject, _) in self.histories.range(first..).take(count) {
            if let Subject::Instance(id) = subject {
                ids.push(*id);
            }
        }
        let may_have_more = ids.len() == count;
        self.last_inquired_id = if may_have_more { ids.last().copied().unwrap_or(0) } else { 0 };
        ids
    }

    /// Takes the daemon's answer about the instances that were `asked` about, of which some have `ended`.
    pub(super) fn apply_answer(&mut self, asked: &[u64], ended: &[u64]) {
        for &id in ended {
            self.remove(Subject::Instance(id));
        }
        // An instance that plays on though its owner has gone is free from now on.
        for &id in asked {
            let has_no_owner = self.instance(id).is_some_and(|history| self.owner_of(history).is_none());
            if has_no_owner && let Some(history) = self.histories.get_mut(&Subject::Instance(id)) {
                history.owner = None;
            }
        }
    }

    /// The history of the very instance that this one was attached to, if that is still there.
    fn owner_of(&self, history: &History) -> Option<&History> {
        let link = history.owner?;
        self.instance(link.id).filter(|owner| owner.serial == link.serial)
    }

    /// The number of owners above a subject, or `None` if it has gone with one of them.
    ///
    /// An effect goes with its owner. A bare owner does not: it stays, attached to nothing.
    fn depth(&self, history: &History, links_left: usize) -> Option<usize> {
        if links_left > 0
            && let Some(owner) = self.owner_of(history)
            && let Some(owners_depth) = self.depth(owner, links_left - 1)
        {
            return Some(owners_depth + 1);
        }
        let has_gone_with_owner = history.owner.is_some() && history.is_effect();
        if has_gone_with_owner { None } else { Some(0) }
    }

    /// The events to send `now`: the world's first, and each owner's before those of what is attached to it.
    pub(super) fn events(&self, now: Duration) -> Vec<v1::Event> {
        let mut histories_by_depth: BTreeMap<usize, Vec<&History>> = BTreeMap::new();
        for history in self.histories.values() {
            if let Some(depth) = self.depth(history, CHAIN_LINKS_MAX) {
                histories_by_depth.entry(depth).or_default().push(history);
            }
        }

        let mut events = Vec::new();
        for (depth, histories) in histories_by_depth {
            let has_owner = depth > 0;
            for history in histories {
                events.extend(history.events(now, has_owner));
            }
        }
        events
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is restored 25 s after these events were sent.
    fn restored(events: &[v1::Event]) -> Vec<v1::Event> {
        let mut state = RestoreState::default();
        for event in events {
            state.absorb(event.clone(), Duration::ZERO);
        }
        state.events(Duration::from_secs(25))
    }

    #[test]
    fn only_the_latest_of_each_aspect_is_kept_and_the_days_clock_runs_on() {
        let time_of_day = |fraction| v1::Event::from(v1::TimeOfDay { fraction, day_seconds: 100.0 });
        let spawn = v1::Spawn::new(1, "fire", [0.0; 3]);
        let mut events = vec![spawn.clone().into(), time_of_day(0.1), time_of_day(0.5)];
        for step in 0..1000 {
            events.push(v1::Move::to(1, [f64::from(step); 3]).into());
        }

        let late_spawn = v1::Spawn { late_seconds: 25.0, ..spawn };
        let last_move = v1::Move { teleport: true, ..v1::Move::to(1, [999.0; 3]) };
        // A quarter of a day of 100 s has passed.
        assert_eq!(restored(&events), [time_of_day(0.75), late_spawn.into(), last_move.into()]);
    }

    #[test]
    fn owners_come_first_their_effects_go_with_them_and_a_detached_one_keeps_its_layer() {
        let owner = v1::Event::from(v1::Owner { layer: Some(5), ..v1::Owner::at(9, [0.0; 3]) });
        let aura = v1::Spawn { late_seconds: 25.0, ..v1::Spawn::new(1, "aura", [0.0; 3]) };
        let attached_aura = v1::Event::from(v1::Spawn { attach: Some(v1::Socket::new(9, "")), ..aura.clone() });
        let kill_owner = v1::Event::from(v1::Kill { id: 9 });
        let detach_aura = v1::Event::from(v1::Detach { id: 1 });

        let mut events = vec![owner, attached_aura];
        assert_eq!(restored(&events), events);

        events.push(kill_owner);
        assert_eq!(restored(&events), []);

        // The aura is detached just before its owner is killed.
        events.insert(2, detach_aura.clone());
        assert_eq!(restored(&events), [v1::Spawn { layer: Some(5), ..aura }.into(), detach_aura]);
    }

    #[test]
    fn it_stays_within_its_limit_and_counts_what_it_forgets() {
        let mut state = RestoreState::default();
        for id in 1..=100 {
            let batch = v1::Batch { id, positions: vec![0.0; 250_000], ..Default::default() };
            state.absorb(batch.into(), Duration::ZERO);
        }
        assert!(state.bytes <= RESTORE_STATE_BYTES_MAX, "{}", state.bytes);
        // 64 MiB holds 67 batches of a million bytes.
        assert_eq!(state.forgotten, 33);
    }
}
