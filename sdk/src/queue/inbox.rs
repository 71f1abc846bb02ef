//! The feedback that the game has not taken.

use std::collections::VecDeque;

use emberline_proto::v1;

use crate::feedback::Feedback;

/// Past this many untaken items, the oldest go.
const ITEMS_MAX: usize = 65_536;

#[derive(Debug, Default)]
pub(super) struct Inbox {
    items: VecDeque<Feedback>,
    /// The number of the latest item that has come from the present stage.
    last_number: u64,
    /// The number of items that never came, or that went untaken.
    pub(super) lost: u64,
}

impl Inbox {
    /// Takes the items of a batch that have not come before.
    pub(super) fn receive(&mut self, batch: v1::FeedbackBatch) {
        for (item, number) in batch.items.into_iter().zip(batch.first_number..u64::MAX) {
            if number > self.last_number {
                self.lost = self.lost.saturating_add(number - self.last_number - 1);
                self.last_number = number;
                self.items.extend(Feedback::from_message(item));
            }
        }
        let excess = self.items.len().saturating_sub(ITEMS_MAX);
        self.items.drain(..excess);
        self.lost = self.lost.saturating_add(excess as u64);
    }

    /// Takes what a welcome repeats. A stage that is new, or that has forgotten the session, numbers from 1 again.
    pub(super) fn resume(&mut self, latest: v1::FeedbackBatch, is_same_stage: bool) {
        let next_number = latest.first_number.saturating_add(latest.items.len() as u64);
        if !is_same_stage || next_number <= self.last_number {
            self.last_number = 0;
        }
        self.receive(latest);
    }

    pub(super) fn take(&mut self) -> Vec<Feedback> {
        self.items.drain(..).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    fn batch(numbers: Range<u64>) -> v1::FeedbackBatch {
        let end = |id| v1::feedback::Kind::End(v1::InstanceEnd { id, ..Default::default() });
        let items = numbers.clone().map(|id| v1::Feedback { tick: 0, kind: Some(end(id)) }).collect();
        v1::FeedbackBatch { first_number: numbers.start, items }
    }

    #[test]
    fn feedback_comes_once_across_reconnects_and_what_never_comes_is_counted() {
        let mut inbox = Inbox::default();
        inbox.receive(batch(1..4));
        inbox.resume(batch(2..6), true);
        assert_eq!((inbox.take().len(), inbox.lost), (5, 0));

        inbox.receive(batch(9..10));
        assert_eq!((inbox.take().len(), inbox.lost), (1, 3));

        inbox.resume(batch(1..1), false);
        inbox.receive(batch(1..ITEMS_MAX as u64 + 11));
        assert_eq!((inbox.take().len(), inbox.lost), (ITEMS_MAX, 13));
    }
}
