//! All that a client knows, with no socket and no clock: the events that the daemon has not acknowledged, the state that
//! the others have made, and the refusals and feedback that the game has not taken.
//!
//! # How it works
//! An event has two numbers. The game is given its *number*, which never changes. On the wire it has a *sequence*
//! number, which is its place in the queue, and which a reconnect may change, since stale events leave and restoring
//! events join.
//!
//! ```text
//!  in the restore state │ in `entries`
//! sequence     … 40  41 │ 42  43  44 │ 45  46
//!                       │ sent       │ unsent         base_sequence = 41, sent_count = 3
//! ```
//!
//! An acknowledgement moves events from the front of the queue into the restore state. After a reconnect, the daemon's
//! welcome says how far the stage got, and the rest is sent again. If the stage has lost its state, the events that
//! restore it go first.

mod entry;
mod history;
mod inbox;
mod lateness;
mod moves;
mod restore_state;
mod status;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::Duration;

use emberline_proto::limits::{CONTROL_BYTES_MAX, EVENT_BATCH_EVENTS_MAX, EVENT_BYTES_MAX};
use emberline_proto::v1::{self, event::Kind};
use prost::Message;

use self::entry::{Entry, RESTORATION_NUMBER, memory_bytes};
use self::inbox::Inbox;
use self::lateness::{is_stale, mark_if_late};
use self::moves::{MoveIndex, as_mergeable};
use self::restore_state::RestoreState;
pub use self::status::Status;
use crate::error::Error;
use crate::feedback::Feedback;
use crate::refusal::Refusal;

/// The most memory that the game's unacknowledged events may take.
const QUEUE_BYTES_MAX: usize = 16 << 20;
/// An event batch takes no more events once it would pass this size, which leaves room for inquiries.
const EVENT_BATCH_FILL_BYTES: usize = CONTROL_BYTES_MAX / 2;
/// Past this many untaken refusals, the oldest go.
const REFUSALS_MAX: usize = 65_536;
/// How often the daemon is asked which instances have ended.
const INQUIRY_PERIOD: Duration = Duration::from_millis(500);
/// The highest sequence number that is taken from a welcome, so that counting on from it cannot overflow.
const WELCOME_SEQUENCE_MAX: u64 = u64::MAX / 4;

/// A client's state machine. It is public only for Emberline's own tests, which run it in virtual time.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Queue {
    /// The time since the queue was made, which its owner keeps up to date.
    pub now: Duration,
    /// The game's clock, from when the game gives it until an event batch carries it.
    pub(crate) game_time: Option<f64>,
    /// Why nothing more will ever be acknowledged, once that is so.
    pub(crate) failure: Option<Error>,

    /// The unacknowledged events, oldest first.
    entries: VecDeque<Entry>,
    /// The memory that `entries` is charged.
    entries_bytes: usize,
    /// The sequence number of the event before the first entry.
    base_sequence: u64,
    /// How many entries, from the front, have been written to the latest connection.
    sent_count: usize,
    /// The number that the game was given for its latest event.
    last_number: u64,
    moves: MoveIndex,

    /// The game's state as it was before the first entry.
    restore_state: RestoreState,
    /// Whether the restore state has taken in events that the daemon may never have had.
    is_restore_state_ahead: bool,
    /// The epoch of the stage on the latest connection. Another epoch means that the stage has restarted.
    epoch: Option<u64>,
    /// The instances that each unanswered event batch asked about, oldest first.
    open_inquiries: VecDeque<Vec<u64>>,
    /// When the daemon was last asked which instances have ended.
    last_inquiry_at: Duration,

    /// The refusals that the game has not taken, oldest first.
    refusals: VecDeque<Refusal>,
    inbox: Inbox,
    /// The parts of the status that cannot be worked out from the other fields.
    status: Status,
}

// What the game does.
impl Queue {
    /// Queues one of the game's events, and returns its number.
    pub fn push(&mut self, mut event: v1::Event) -> Result<u64, Error> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        if let Some(movement) = as_mergeable(&event)
            && let Some(number) = self.merge_move(movement)
        {
            return Ok(number);
        }

        if let Some(Kind::Sight(sight)) = &mut event.kind {
            sight.number = self.last_number + 1;
        }
        let bytes = memory_bytes(&event);
        let encoded_bytes = bytes - size_of::<Entry>();
        if encoded_bytes > EVENT_BYTES_MAX {
            return Err(Error::Invalid(format!("the event is {encoded_bytes} bytes; the limit is {EVENT_BYTES_MAX}")));
        }
        self.make_room(bytes)?;

        let sequence = self.base_sequence + self.entries.len() as u64 + 1;
        self.moves.note_queued(&event, sequence);
        self.entries_bytes += bytes;
        self.last_number += 1;
        self.entries.push_back(Entry { number: self.last_number, event, sent_at: self.now });
        Ok(self.last_number)
    }

    /// Takes the refusals that have come since they were last taken.
    pub fn take_refusals(&mut self) -> Vec<Refusal> {
        self.refusals.drain(..).collect()
    }

    /// Takes the feedback that has come since it was last taken.
    pub fn take_feedback(&mut self) -> Vec<Feedback> {
        self.inbox.take()
    }

    /// How the client is doing.
    pub fn status(&self) -> Status {
        Status {
            queued: self.entries.len(),
            bytes: self.entries_bytes + self.restore_state.bytes(),
            forgotten: self.restore_state.forgotten(),
            feedback_lost: self.inbox.lost,
            ..self.status.clone()
        }
    }

    /// The number of the game's latest event.
    pub(crate) fn last_number(&self) -> u64 {
        self.last_number
    }

    /// Whether no event up to the one with this number still waits.
    pub(crate) fn has_settled(&self, number: u64) -> bool {
        self.entries.front().is_none_or(|first| first.number > number)
    }

    /// Merges a move into an unsent one, if it can, and returns that one's number.
    fn merge_move(&mut self, later: v1::Move) -> Option<u64> {
        let sequence = self.moves.merge_target(later.id, self.last_sent_sequence())?;
        let index = (sequence - self.base_sequence - 1) as usize;
        let entry = &mut self.entries[index];
        let Some(Kind::Move(earlier)) = entry.event.kind else { return None };

        self.entries_bytes -= memory_bytes(&entry.event);
        entry.event = moves::merge(earlier, later).into();
        self.entries_bytes += memory_bytes(&entry.event);
        self.status.merged += 1;
        Some(entry.number)
    }

    /// With a connection, a full queue is the game's to deal with. In an outage, the oldest events make room.
    fn make_room(&mut self, bytes: usize) -> Result<(), Error> {
        while self.entries_bytes + bytes > QUEUE_BYTES_MAX {
            if self.status.connected {
                self.status.dropped += 1;
                return Err(Error::QueueFull);
            }
            self.evict_oldest();
        }
        Ok(())
    }

    /// Takes the oldest event out unacknowledged. What lasts of it goes into the restore state.
    fn evict_oldest(&mut self) {
        let Some(entry) = self.pop_oldest() else { return };
        // A restoring event came from the restore state, which still has it.
        let lasts = entry.is_restoration() || self.restore_state.absorb(entry.event, entry.sent_at);
        if lasts {
            self.is_restore_state_ahead = true;
        } else {
            self.status.dropped += 1;
        }
    }

    fn pop_oldest(&mut self) -> Option<Entry> {
        let entry = self.entries.pop_front()?;
        self.base_sequence += 1;
        self.sent_count = self.sent_count.saturating_sub(1);
        self.entries_bytes -= entry.charged_bytes();
        self.moves.note_removed(&entry.event, self.base_sequence);
        Some(entry)
    }
}

// What a connection does.
impl Queue {
    /// The number of events that the present connection has not had.
    pub(crate) fn unsent_count(&self) -> usize {
        self.entries.len() - self.sent_count
    }

    fn last_sent_sequence(&self) -> u64 {
        self.base_sequence + self.sent_count as u64
    }

    /// The next message for the daemon, with as many unsent events as it holds, if there is anything to say.
    pub fn next_event_batch(&mut self) -> Option<v1::EventBatch> {
        let first_sequence = self.last_sent_sequence() + 1;
        let mut events = Vec::new();
        let mut events_bytes = 0;
        for entry in self.entries.range(self.sent_count..).take(EVENT_BATCH_EVENTS_MAX) {
            // The first always fits, and one that is large goes alone.
            let is_first = events_bytes == 0;
            events_bytes += entry.event.encoded_len();
            if !is_first && events_bytes > EVENT_BATCH_FILL_BYTES {
                break;
            }
            events.push(entry.event.clone());
        }
        self.sent_count += events.len();

        let has_room_for_inquiries = events_bytes <= CONTROL_BYTES_MAX;
        let inquiries = if has_room_for_inquiries { self.take_due_inquiries() } else { Vec::new() };
        let game_time = self.game_time.take();
        if events.is_empty() && game_time.is_none() && inquiries.is_empty() {
            return None;
        }
        self.open_inquiries.push_back(inquiries.clone());
        Some(v1::EventBatch { first_sequence, events, game_time, inquiries })
    }

    /// The instances to ask the daemon about now, if it is time to ask.
    fn take_due_inquiries(&mut self) -> Vec<u64> {
        // An instance that has not been restored yet would seem to have ended, so all events must have been sent.
        if self.unsent_count() > 0 || self.now < self.last_inquiry_at + INQUIRY_PERIOD {
            return Vec::new();
        }
        self.last_inquiry_at = self.now;
        self.restore_state.next_inquiries(EVENT_BATCH_EVENTS_MAX)
    }

    /// Takes feedback from the daemon.
    pub fn receive_feedback(&mut self, batch: v1::FeedbackBatch) {
        self.inbox.receive(batch);
    }

    /// Takes the daemon's answer to the oldest unanswered event batch.
    pub fn acknowledge(&mut self, acknowledgement: v1::Acknowledgement) {
        self.settle(acknowledgement.sequence, acknowledgement.refusals);
        let asked = self.open_inquiries.pop_front().unwrap_or_default();
        self.restore_state.apply_answer(&asked, &acknowledgement.ended);
    }

    /// Lets go of the sent events up to `last_sequence`, which the stage has taken. `refusals` is in order of sequence.
    fn settle(&mut self, last_sequence: u64, refusals: Vec<v1::Refusal>) {
        let mut refusals = refusals.into_iter().peekable();
        while self.base_sequence < last_sequence && self.sent_count > 0 {
            let Some(entry) = self.pop_oldest() else { break };
            let sequence = self.base_sequence;
            // A welcome repeats refusals of events that may have been settled already.
            while refusals.next_if(|refusal| refusal.sequence < sequence).is_some() {}

            if let Some(refusal) = refusals.next_if(|refusal| refusal.sequence == sequence) {
                self.note_refusal(refusal, entry.number);
            } else if !entry.is_restoration() {
                self.restore_state.absorb(entry.event, entry.sent_at);
            }
        }
        let excess = self.refusals.len().saturating_sub(REFUSALS_MAX);
        self.refusals.drain(..excess);
    }

    fn note_refusal(&mut self, refusal: v1::Refusal, number: u64) {
        // A late spawn is the outage's doing, and no mistake of the game's.
        if refusal.reason() == v1::refusal::Reason::Late {
            self.status.dropped += 1;
            return;
        }
        self.refusals.push_back(Refusal::from_message(v1::Refusal { sequence: number, ..refusal }));
        self.status.refused += 1;
    }
}

// What happens between connections.
impl Queue {
    /// Says that there is no connection, and why.
    pub fn disconnect(&mut self, fault: Error) {
        self.status.connected = false;
        self.status.fault = Some(fault);
    }

    /// Starts a new connection. What its stage has not taken is sent again, after the restore state if it lacks that.
    pub fn resume(&mut self, welcome: &v1::Welcome) {
        let is_same_stage = self.epoch == Some(welcome.epoch);
        self.epoch = Some(welcome.epoch);
        self.inbox.resume(welcome.feedback.clone().unwrap_or_default(), is_same_stage);
        if is_same_stage {
            self.settle(welcome.acknowledged, welcome.refusals.clone());
        }

        // The daemon ignores earlier connections from now on, so the rest can be numbered afresh.
        self.base_sequence = self.base_sequence.max(welcome.acknowledged.min(WELCOME_SEQUENCE_MAX));
        self.sent_count = 0;
        self.moves = MoveIndex::default();
        self.open_inquiries.clear();
        self.handle_late_entries();

        if self.is_restore_state_ahead || !is_same_stage || welcome.cleared {
            self.queue_restoration(is_same_stage);
        }
        self.is_restore_state_ahead = false;
        self.status.connected = true;
        self.status.fault = None;
    }

    /// Drops the momentary events that an outage has outlasted, and tells the spawns that remain how late they are.
    fn handle_late_entries(&mut self) {
        let count_before = self.entries.len();
        self.entries.retain(|entry| !is_stale(&entry.event, self.now - entry.sent_at));
        self.status.dropped += (count_before - self.entries.len()) as u64;

        for entry in &mut self.entries {
            mark_if_late(&mut entry.event, self.now - entry.sent_at);
        }
        self.entries_bytes = self.entries.iter().map(Entry::charged_bytes).sum();
    }

    /// Puts the events that restore the game's state at the front of the queue.
    fn queue_restoration(&mut self, is_same_stage: bool) {
        let mut events = Vec::new();
        if is_same_stage {
            // The stage may still hold things that the game has ended since.
            events.push(v1::Clear { features: true }.into());
        }
        events.extend(self.restore_state.events(self.now));
        if !events.is_empty() {
            self.status.restorations += 1;
        }

        // This restoration replaces what is left of an earlier one.
        self.entries.retain(|entry| !entry.is_restoration());
        for event in events.into_iter().rev() {
            self.entries.push_front(Entry { number: RESTORATION_NUMBER, event, sent_at: self.now });
        }
    }
}
