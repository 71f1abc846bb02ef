//! All that a client knows, with no socket and no clock: the events that the daemon has not acknowledged, the state that
//! the others have made, and the refusals that the caller has not taken.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use emberline_proto::limits::{self, EVENT_BYTES_MAX};
use emberline_proto::v1::{self, event::Kind};
use prost::Message;

use crate::lateness::{STALE, mark_if_late};
use crate::ledger::Ledger;
use crate::{Error, Refusal};

/// The memory of unacknowledged events.
const QUEUE_BYTES_MAX: usize = 16 << 20;
/// Past this many untaken refusals, the oldest go.
const REFUSALS_MAX: usize = 65_536;
/// How often the daemon is asked which instances have ended.
const INQUIRY_PERIOD: Duration = Duration::from_millis(500);

/// How a client is doing. Counts are since it was made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// Whether it has a connection now, as far as it knows.
    pub connected: bool,
    /// Why the last connection or attempt ended, while it has none.
    pub fault: Option<Error>,
    /// Events that wait to be acknowledged.
    pub queued: usize,
    /// The memory of those, and of the state that it would restore.
    pub bytes: usize,
    /// Events that will never show: momentary ones that an outage outlasted, and any that met a full queue.
    pub dropped: u64,
    /// Moves that joined an unsent one.
    pub merged: u64,
    /// Events that the daemon refused.
    pub refused: u64,
    /// Times that it has sent its state again.
    pub restorations: u64,
    /// Events that it had no room to remember, and will not restore.
    pub forgotten: u64,
}

#[derive(Debug)]
struct Entry {
    /// The caller's; 0 for part of a restoration.
    number: u64,
    event: v1::Event,
    at: Duration,
}

/// For Emberline's own tests, which run it in virtual time.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Queue {
    /// The time since it was made, which its owner keeps.
    pub now: Duration,
    entries: VecDeque<Entry>,
    bytes: usize,
    /// The wire's number of the event before the first entry.
    base: u64,
    /// The entries that were written to the latest connection.
    written: usize,
    last_number: u64,
    /// The wire's number of each instance's latest move. One past `barrier` may take in a later one.
    moves: HashMap<u64, u64>,
    barrier: u64,
    /// The state before the first entry.
    ledger: Ledger,
    /// The ledger has events that the daemon may never have had.
    is_ahead: bool,
    epoch: Option<u64>,
    /// The inquiries of each unanswered batch.
    asked: VecDeque<Vec<u64>>,
    inquired: Duration,
    pub(crate) game_time: Option<f64>,
    refusals: VecDeque<Refusal>,
    status: Status,
    /// Why no more will be acknowledged.
    pub(crate) failure: Option<Error>,
}

pub(crate) fn cost(event: &v1::Event) -> usize {
    size_of::<Entry>() + event.encoded_len()
}

fn is_momentary(event: &v1::Event) -> bool {
    matches!(
        event.kind,
        Some(Kind::Spawn(v1::Spawn { id: 0, .. }) | Kind::Play(_) | Kind::Trigger(_) | Kind::Footfall(_))
    )
}

/// One that the daemon would refuse must not take a sound one with it.
fn is_sound(v1::Move { position, rotation, velocity, .. }: &v1::Move) -> bool {
    position.is_none_or(|p| [p.x, p.y, p.z].iter().all(|axis| axis.abs() <= limits::WORLD_METRES_MAX))
        && rotation.is_none_or(|q| (q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w).is_normal())
        && velocity.is_none_or(|v| (v.x + v.y + v.z).is_finite())
}

impl Queue {
    /// Returns the event's number.
    pub fn push(&mut self, event: v1::Event) -> Result<u64, Error> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let mergeable = if let Some(Kind::Move(moved)) = &event.kind { Some(*moved).filter(is_sound) } else { None };
        if let Some(number) = mergeable.and_then(|moved| self.merge(moved)) {
            return Ok(number);
        }
        let bytes = cost(&event);
        if bytes - size_of::<Entry>() > EVENT_BYTES_MAX {
            return Err(Error::Invalid(format!(
                "the event is {} bytes; the limit is {EVENT_BYTES_MAX}",
                event.encoded_len()
            )));
        }
        while self.bytes + bytes > QUEUE_BYTES_MAX {
            if self.status.connected {
                self.status.dropped += 1;
                return Err(Error::QueueFull);
            }
            self.evict();
        }
        let place = self.base + self.entries.len() as u64 + 1;
        match mergeable {
            Some(moved) => _ = self.moves.insert(moved.id, place),
            None if is_momentary(&event) || matches!(event.kind, Some(Kind::SetParameter(_))) => {}
            None => self.barrier = place,
        }
        (self.bytes, self.last_number) = (self.bytes + bytes, self.last_number + 1);
        self.entries.push_back(Entry { number: self.last_number, event, at: self.now });
        Ok(self.last_number)
    }

    fn merge(&mut self, new: v1::Move) -> Option<u64> {
        let place =
            self.moves.get(&new.id).filter(|&&place| place > self.barrier.max(self.base + self.written as u64))?;
        let entry = &mut self.entries[(place - self.base - 1) as usize];
        let Some(Kind::Move(old)) = entry.event.kind else { return None };
        let (position, rotation, before) =
            (new.position.or(old.position), new.rotation.or(old.rotation), cost(&entry.event));
        entry.event = v1::Move { position, rotation, teleport: old.teleport || new.teleport, ..new }.into();
        (self.bytes, self.status.merged) = (self.bytes + cost(&entry.event) - before, self.status.merged + 1);
        Some(entry.number)
    }

    fn pop(&mut self) -> Option<Entry> {
        let entry = self.entries.pop_front()?;
        (self.base, self.written) = (self.base + 1, self.written.saturating_sub(1));
        self.bytes -= if entry.number == 0 { 0 } else { cost(&entry.event) };
        if let Some(Kind::Move(moved)) = &entry.event.kind
            && self.moves.get(&moved.id) == Some(&self.base)
        {
            self.moves.remove(&moved.id);
        }
        Some(entry)
    }

    /// Makes room during an outage. What lasts goes into the ledger.
    fn evict(&mut self) {
        let Some(Entry { number, event, at }) = self.pop() else { return };
        let lasts = number == 0 || self.ledger.fold(event, at);
        (self.is_ahead, self.status.dropped) = (self.is_ahead || lasts, self.status.dropped + u64::from(!lasts));
    }

    /// The number of the latest event.
    pub(crate) fn last(&self) -> u64 {
        self.last_number
    }

    /// Whether no event up to this one still waits.
    pub(crate) fn has_settled(&self, number: u64) -> bool {
        self.entries.front().is_none_or(|first| first.number > number)
    }

    /// The events that the present connection has not had.
    pub(crate) fn unsent(&self) -> usize {
        self.entries.len() - self.written
    }

    /// As many unsent events as one message holds, if there is anything to say.
    pub fn next_batch(&mut self) -> Option<v1::EventBatch> {
        let mut bytes = 0;
        let fitting = self.entries.range(self.written..).take(limits::BATCH_EVENTS_MAX).take_while(|entry| {
            // The first always fits, and one that is large goes alone.
            let first = bytes == 0;
            bytes += entry.event.encoded_len();
            first || bytes <= limits::CONTROL_BYTES_MAX / 2
        });
        let (first_sequence, events): (_, Vec<_>) =
            (self.base + self.written as u64 + 1, fitting.map(|entry| entry.event.clone()).collect());
        self.written += events.len();
        // What has not been restored yet would seem to have ended.
        let inquires =
            self.unsent() == 0 && bytes <= limits::CONTROL_BYTES_MAX && self.now >= self.inquired + INQUIRY_PERIOD;
        let inquiries = if inquires { self.ledger.inquiries(limits::BATCH_EVENTS_MAX) } else { Vec::new() };
        self.inquired = if inquires { self.now } else { self.inquired };
        let batch = v1::EventBatch { first_sequence, events, game_time: self.game_time.take(), inquiries };
        let is_empty = batch.events.is_empty() && batch.game_time.is_none() && batch.inquiries.is_empty();
        Some(batch).filter(|_| !is_empty).inspect(|batch| self.asked.push_back(batch.inquiries.clone()))
    }

    /// Takes the answer to the oldest unanswered batch.
    pub fn acknowledge(&mut self, acknowledgement: v1::Acknowledgement) {
        self.settle(acknowledgement.sequence, acknowledgement.refusals);
        self.ledger.hear(&self.asked.pop_front().unwrap_or_default(), &acknowledgement.ended);
    }

    /// Lets go of the events that the stage has taken.
    fn settle(&mut self, taken: u64, refusals: Vec<v1::Refusal>) {
        let mut refusals = refusals.into_iter().peekable();
        while self.base < taken && self.written > 0 {
            let Some(Entry { number, event, at }) = self.pop() else { break };
            while refusals.next_if(|refusal| refusal.sequence < self.base).is_some() {}
            match refusals.next_if(|refusal| refusal.sequence == self.base) {
                Some(refusal) if refusal.reason() == v1::refusal::Reason::Late => self.status.dropped += 1,
                Some(refusal) => {
                    self.refusals.push_back(Refusal::from_message(v1::Refusal { sequence: number, ..refusal }));
                    self.status.refused += 1;
                }
                None if number == 0 => {}
                None => _ = self.ledger.fold(event, at),
            }
        }
        self.refusals.drain(..self.refusals.len().saturating_sub(REFUSALS_MAX));
    }

    /// Says that there is no connection, and why.
    pub fn disconnect(&mut self, fault: Error) {
        (self.status.connected, self.status.fault) = (false, Some(fault));
    }

    /// Starts a new connection. What its stage has not taken is sent again, after the ledger if the stage lacks that.
    pub fn resume(&mut self, welcome: &v1::Welcome) {
        let is_same = self.epoch.replace(welcome.epoch) == Some(welcome.epoch);
        if is_same {
            self.settle(welcome.acknowledged, welcome.refusals.clone());
        }
        // The daemon ignores earlier connections from now on, so the rest can be numbered afresh.
        (self.base, self.written, self.barrier) = (self.base.max(welcome.acknowledged.min(u64::MAX / 4)), 0, 0);
        (self.moves, self.asked) = Default::default();
        let (now, before) = (self.now, self.entries.len());
        self.entries.retain(|entry| !(is_momentary(&entry.event) && now - entry.at > STALE));
        self.status.dropped += (before - self.entries.len()) as u64;
        for entry in &mut self.entries {
            mark_if_late(&mut entry.event, now - entry.at);
        }
        self.bytes = self.entries.iter().filter(|entry| entry.number != 0).map(|entry| cost(&entry.event)).sum();
        if std::mem::take(&mut self.is_ahead) || !is_same || welcome.cleared {
            let clearing = is_same.then(|| v1::Clear { features: true }.into());
            let events: Vec<_> = clearing.into_iter().chain(self.ledger.restoration(now)).collect();
            self.status.restorations += u64::from(!events.is_empty());
            self.entries.retain(|entry| entry.number != 0);
            events.into_iter().rev().for_each(|event| self.entries.push_front(Entry { number: 0, event, at: now }));
        }
        (self.status.connected, self.status.fault) = (true, None);
    }

    /// The refusals that have come since they were last taken.
    pub fn take_refusals(&mut self) -> Vec<Refusal> {
        self.refusals.drain(..).collect()
    }

    /// How it is doing.
    pub fn status(&self) -> Status {
        Status {
            queued: self.entries.len(),
            bytes: self.bytes + self.ledger.bytes,
            forgotten: self.ledger.forgotten,
            ..self.status.clone()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stop(id: u64) -> v1::Event {
        v1::Stop { id }.into()
    }

    fn welcome(acknowledged: u64) -> v1::Welcome {
        v1::Welcome { acknowledged, ..Default::default() }
    }

    fn connected() -> Queue {
        let mut queue = Queue::default();
        queue.resume(&welcome(0));
        queue
    }

    #[test]
    fn a_reconnect_sends_again_exactly_what_the_stage_did_not_take() {
        let mut queue = connected();
        assert_eq!([1, 2, 3, 4].map(|id| queue.push(stop(id)).unwrap()), [1, 2, 3, 4]);
        assert_eq!(queue.next_batch().unwrap().events.len(), 4);
        assert_eq!(queue.next_batch(), None);
        queue.acknowledge(v1::Acknowledgement { sequence: 1, ..Default::default() });
        queue.resume(&welcome(2));
        let batch = queue.next_batch().unwrap();
        assert_eq!((batch.first_sequence, batch.events), (3, vec![stop(3), stop(4)]));
    }

    #[test]
    fn a_spawn_says_how_long_an_outage_held_it_up_and_one_that_is_over_counts_as_dropped() {
        let mut queue = Queue::default();
        queue.push(v1::Spawn::new(1, "explosion", [0.0; 3]).into()).unwrap();
        queue.now = Duration::from_secs(8);
        queue.resume(&welcome(0));
        let late = v1::Spawn { late_seconds: 8.0, ..v1::Spawn::new(1, "explosion", [0.0; 3]) };
        assert_eq!(queue.next_batch().unwrap().events, [late.into()]);

        let refusal = v1::Refusal { sequence: 1, reason: v1::refusal::Reason::Late.into(), ..Default::default() };
        queue.acknowledge(v1::Acknowledgement { sequence: 1, refusals: vec![refusal], ..Default::default() });
        assert_eq!(queue.status().dropped, 1);
        assert!(queue.take_refusals().is_empty());
    }

    #[test]
    fn a_full_queue_refuses_events_until_some_are_acknowledged() {
        let mut queue = connected();
        while queue.push(stop(1)).is_ok() {}
        assert_eq!((queue.push(stop(1)), queue.status().dropped), (Err(Error::QueueFull), 2));
        assert_eq!(queue.next_batch().unwrap().events.len(), limits::BATCH_EVENTS_MAX);
        queue.acknowledge(v1::Acknowledgement { sequence: 1, ..Default::default() });
        assert!(queue.push(stop(1)).is_ok());
    }

    #[test]
    fn a_move_joins_an_unsent_one_unless_it_is_unsound_or_their_order_matters() {
        let (mut queue, to) = (connected(), |x: f64| v1::Event::from(v1::Move::to(1, [x; 3])));
        let jump = |x| v1::Event::from(v1::Move { teleport: true, ..v1::Move::to(1, [x; 3]) });
        let numbers =
            [jump(1.0), to(2.0), stop(5), to(3.0), to(f64::INFINITY), to(4.0)].map(|event| queue.push(event).unwrap());
        assert_eq!(numbers, [1, 1, 2, 3, 4, 5]);
        assert_eq!(queue.next_batch().unwrap().events, [jump(2.0), stop(5), to(3.0), to(f64::INFINITY), to(4.0)]);
        assert_eq!((queue.push(to(5.0)), queue.status().merged), (Ok(6), 1));
    }
}
