//! The events that the daemon has not acknowledged, and the refusals that the caller has not taken.

use std::collections::VecDeque;

use emberline_proto::limits::{self, EVENT_BYTES_MAX};
use emberline_proto::v1;
use prost::Message;

use crate::{Error, Refusal};

/// The memory of unacknowledged events.
const QUEUE_BYTES_MAX: usize = 16 << 20;

/// Past this many untaken refusals, the oldest go.
const REFUSALS_MAX: usize = 65_536;

#[derive(Debug, Default)]
pub(crate) struct Queue {
    /// Event number `acknowledged + 1` is first.
    events: VecDeque<v1::Event>,
    bytes: usize,
    acknowledged: u64,
    /// The last event written to the present connection.
    sent: u64,
    pub(crate) game_time: Option<f64>,
    pub(crate) refusals: VecDeque<Refusal>,
    /// Why no more will be acknowledged.
    pub(crate) failure: Option<Error>,
}

fn cost(event: &v1::Event) -> usize {
    size_of::<v1::Event>() + event.encoded_len()
}

impl Queue {
    /// Returns the event's number.
    pub(crate) fn push(&mut self, event: v1::Event) -> Result<u64, Error> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        if event.encoded_len() > EVENT_BYTES_MAX {
            return Err(Error::Invalid(format!(
                "the event is {} bytes; the limit is {EVENT_BYTES_MAX}",
                event.encoded_len()
            )));
        }
        if self.bytes + cost(&event) > QUEUE_BYTES_MAX {
            return Err(Error::QueueFull);
        }
        self.bytes += cost(&event);
        self.events.push_back(event);
        Ok(self.last())
    }

    /// The number of the latest event.
    pub(crate) fn last(&self) -> u64 {
        self.acknowledged + self.events.len() as u64
    }

    pub(crate) fn acknowledged(&self) -> u64 {
        self.acknowledged
    }

    /// As many unsent events as one message holds, if there is anything to say.
    pub(crate) fn next_batch(&mut self) -> Option<v1::EventBatch> {
        let unsent = self.events.range((self.sent - self.acknowledged) as usize..).take(limits::BATCH_EVENTS_MAX);
        let mut bytes = 0;
        let fitting = unsent.take_while(|event| {
            // The first always fits, and one that is large goes alone.
            let first = bytes == 0;
            bytes += event.encoded_len();
            first || bytes <= limits::CONTROL_BYTES_MAX / 2
        });
        let batch = v1::EventBatch {
            first_sequence: self.sent + 1,
            events: fitting.cloned().collect(),
            game_time: self.game_time.take(),
        };
        self.sent += batch.events.len() as u64;
        (!batch.events.is_empty() || batch.game_time.is_some()).then_some(batch)
    }

    pub(crate) fn acknowledge(&mut self, sequence: u64, refusals: Vec<v1::Refusal>) {
        let count = sequence.min(self.sent).saturating_sub(self.acknowledged);
        self.bytes -= self.events.drain(..count as usize).map(|event| cost(&event)).sum::<usize>();
        self.acknowledged += count;
        self.refusals.extend(refusals.into_iter().map(Refusal::from_message));
        self.refusals.drain(..self.refusals.len().saturating_sub(REFUSALS_MAX));
    }

    /// Starts a new connection, whose stage has taken the events up to `taken`. The rest are sent again.
    pub(crate) fn resume(&mut self, taken: u64) {
        self.acknowledge(taken, Vec::new());
        self.sent = self.acknowledged;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stop(id: u64) -> v1::Event {
        v1::Stop { id }.into()
    }

    #[test]
    fn a_reconnect_sends_again_exactly_what_the_stage_did_not_take() {
        let mut queue = Queue::default();
        assert_eq!([1, 2, 3, 4].map(|id| queue.push(stop(id)).unwrap()), [1, 2, 3, 4]);
        assert_eq!(queue.next_batch().unwrap().events.len(), 4);
        assert_eq!(queue.next_batch(), None);
        queue.acknowledge(1, Vec::new());
        queue.resume(2);
        let batch = queue.next_batch().unwrap();
        assert_eq!((batch.first_sequence, batch.events), (3, vec![stop(3), stop(4)]));
    }

    #[test]
    fn a_full_queue_refuses_events_until_some_are_acknowledged() {
        let mut queue = Queue::default();
        while queue.push(stop(1)).is_ok() {}
        assert_eq!(queue.push(stop(1)), Err(Error::QueueFull));
        assert_eq!(queue.next_batch().unwrap().events.len(), limits::BATCH_EVENTS_MAX);
        queue.acknowledge(1, Vec::new());
        assert!(queue.push(stop(1)).is_ok());
    }
}
