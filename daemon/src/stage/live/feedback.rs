//! One session's feedback, on its way to its game server.
//!
//! # How it works
//! Items are numbered, and go to the connection at the end of their tick. A connection that has no room misses them, so
//! that no stage waits for a game server. The latest are kept for the next welcome, which makes up for a short outage.
//! The SDK passes over the numbers that it has had, and counts those that never come.

use std::collections::VecDeque;

use emberline_proto::{limits, v1};
use tokio::sync::mpsc;

/// A welcome repeats this many of a session's latest items.
const ITEMS_KEPT: usize = 256;

#[derive(Default)]
pub(super) struct FeedbackLog {
    /// The number of the latest item that has been sent or missed.
    last_number: u64,
    /// The latest of those, oldest first.
    kept: VecDeque<v1::Feedback>,
    /// The items of the tick in hand.
    unsent: Vec<v1::Feedback>,
}

impl FeedbackLog {
    pub(super) fn add(&mut self, item: v1::Feedback) {
        self.unsent.push(item);
    }

    /// Numbers the tick's items, and hands them to the connection if there is one. Returns how many it had no room for.
    pub(super) fn flush(&mut self, connection: Option<&mpsc::Sender<v1::FeedbackBatch>>) -> u64 {
        let mut missed = 0;
        for items in std::mem::take(&mut self.unsent).chunks(limits::FEEDBACK_BATCH_ITEMS_MAX) {
            let batch = v1::FeedbackBatch { first_number: self.last_number + 1, items: items.to_vec() };
            self.last_number += items.len() as u64;
            if connection.is_some_and(|connection| connection.try_send(batch).is_err()) {
                missed += items.len() as u64;
            }
            self.kept.extend(items[items.len().saturating_sub(ITEMS_KEPT)..].iter().cloned());
            self.kept.drain(..self.kept.len().saturating_sub(ITEMS_KEPT));
        }
        missed
    }

    /// The latest items, for a welcome.
    pub(super) fn latest(&self) -> v1::FeedbackBatch {
        v1::FeedbackBatch {
            first_number: self.last_number + 1 - self.kept.len() as u64,
            items: self.kept.clone().into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_connection_with_no_room_misses_feedback_and_the_next_welcome_has_the_latest() {
        let (connection, mut received) = mpsc::channel(1);
        let mut log = FeedbackLog::default();
        let mut missed = 0;
        for tick in 1..=1000 {
            log.add(v1::Feedback { tick, kind: None });
            missed += log.flush(Some(&connection));
        }

        assert_eq!(received.try_recv().unwrap().first_number, 1);
        assert_eq!(missed, 999);
        let latest = log.latest();
        assert_eq!((latest.first_number, latest.items[0].tick, latest.items.len()), (745, 745, 256));
    }
}
