//! The frames that wait between a stage and one view's stream.
//!
//! The stage never waits: when the backlog passes its bound, the outbox drops all of it and *stalls*. The view's task
//! then resets its stream, opens another, and *resumes*, which has the stage start again from keyframes. While stalled,
//! a view costs the stage nothing.

use std::collections::VecDeque;
use std::sync::Mutex;

use bytes::Bytes;
use emberline_codec::Sight;
use tokio::sync::Notify;

use crate::lock;

#[derive(Debug)]
pub(crate) struct Outbox {
    state: Mutex<State>,
    changed: Notify,
    bytes_max: usize,
    frames_max: usize,
}

#[derive(Debug, Default)]
struct State {
    frames: VecDeque<Bytes>,
    bytes: usize,
    flow: Flow,
    sight: Sight,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Flow {
    /// There is no stream to take frames.
    #[default]
    Stalled,
    /// There is a new stream, whose first frame must start from nothing.
    Fresh,
    Flowing,
    /// The view is gone.
    Closed,
}

/// What a stage needs to know to make a view's next frame.
pub(crate) struct Demand {
    pub(crate) flow: Flow,
    pub(crate) sight: Sight,
    pub(crate) backlog_bytes: usize,
    /// The backlog is far enough towards its bound that keyframes should wait.
    pub(crate) congested: bool,
}

impl Outbox {
    pub(crate) fn new(bytes_max: usize, frames_max: usize) -> Self {
        Self { state: Mutex::default(), changed: Notify::new(), bytes_max, frames_max }
    }

    /// [`Flow::Fresh`] is told once.
    pub(crate) fn demand(&self) -> Demand {
        let mut state = lock(&self.state);
        let State { flow, sight, bytes, .. } = *state;
        if flow == Flow::Fresh {
            state.flow = Flow::Flowing;
        }
        Demand { flow, sight, backlog_bytes: bytes, congested: bytes > self.bytes_max / 8 }
    }

    /// Queues a frame. Returns false if that stalled the view. One frame always fits an empty outbox.
    pub(crate) fn push(&self, frame: Bytes) -> bool {
        let mut state = lock(&self.state);
        let full = state.bytes + frame.len() > self.bytes_max || state.frames.len() >= self.frames_max;
        let fits = !full || state.frames.is_empty();
        match state.flow {
            Flow::Flowing if fits => {
                state.bytes += frame.len();
                state.frames.push_back(frame);
            }
            Flow::Flowing => *state = State { sight: state.sight, ..State::default() },
            Flow::Stalled | Flow::Fresh | Flow::Closed => return true,
        }
        self.changed.notify_one();
        fits
    }

    /// Its flow, and whether a replay, which can wait, should hold its next frame back.
    pub(crate) fn peek(&self) -> (Flow, bool) {
        let state = lock(&self.state);
        (state.flow, state.bytes > self.bytes_max / 8 || state.frames.len() >= self.frames_max / 2)
    }

    pub(crate) fn sight(&self) -> Sight {
        lock(&self.state).sight
    }

    pub(crate) fn set_sight(&self, sight: Sight) {
        lock(&self.state).sight = sight;
    }

    /// Says that a new stream is open.
    pub(crate) fn resume(&self) {
        let mut state = lock(&self.state);
        if state.flow == Flow::Stalled {
            state.flow = Flow::Fresh;
        }
    }

    pub(crate) fn close(&self) {
        *lock(&self.state) = State { flow: Flow::Closed, ..State::default() };
        self.changed.notify_one();
    }

    pub(crate) fn is_closed(&self) -> bool {
        lock(&self.state).flow == Flow::Closed
    }

    /// The next frame, or `None` once the stream is to end.
    pub(crate) async fn next(&self) -> Option<Bytes> {
        self.wait_for(|state| {
            let frame = state.frames.pop_front()?;
            state.bytes -= frame.len();
            Some(frame)
        })
        .await
    }

    /// Waits until the stream is to end.
    pub(crate) async fn interrupted(&self) {
        self.wait_for(|_| None::<()>).await;
    }

    /// Only the view's task waits, and on one thing at a time, so the notification's one stored permit loses nothing.
    async fn wait_for<T>(&self, mut take: impl FnMut(&mut State) -> Option<T>) -> Option<T> {
        loop {
            {
                let mut state = lock(&self.state);
                if matches!(state.flow, Flow::Stalled | Flow::Closed) {
                    return None;
                }
                if let Some(taken) = take(&mut state) {
                    return Some(taken);
                }
            }
            self.changed.notified().await;
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio_test::{assert_pending, assert_ready_eq, task};

    use super::*;

    fn flowing(bytes_max: usize, frames_max: usize) -> Outbox {
        let outbox = Outbox::new(bytes_max, frames_max);
        outbox.resume();
        assert_eq!([outbox.demand().flow, outbox.demand().flow], [Flow::Fresh, Flow::Flowing]);
        outbox
    }

    fn frame(bytes: usize) -> Bytes {
        vec![0; bytes].into()
    }

    #[test]
    fn a_frame_wakes_the_views_task() {
        let outbox = flowing(100, 10);
        let mut next = task::spawn(outbox.next());
        assert_pending!(next.poll());
        assert!(outbox.push(frame(7)) && next.is_woken());
        assert_ready_eq!(next.poll(), Some(frame(7)));
    }

    #[test]
    fn a_backlog_past_either_bound_is_dropped_and_interrupts_a_blocked_write() {
        for outbox in [flowing(100, 10), flowing(1000, 2)] {
            let mut interrupted = task::spawn(outbox.interrupted());
            assert!(outbox.push(frame(50)) && outbox.push(frame(50)));
            assert_pending!(interrupted.poll());
            assert!(!outbox.push(frame(1)));
            assert_ready_eq!(interrupted.poll(), ());
            let demand = outbox.demand();
            assert_eq!((demand.flow, demand.backlog_bytes), (Flow::Stalled, 0));
        }
    }

    #[test]
    fn one_frame_larger_than_the_bound_still_goes_and_holds_keyframes_back() {
        let outbox = flowing(100, 10);
        assert!(outbox.push(frame(500)) && outbox.demand().congested);
    }
}
