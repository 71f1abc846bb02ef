//! The frames that wait between a stage and one view's stream.
//!
//! The stage never waits: when the backlog passes its bound, the outbox drops all of it and *stalls*. The view's task
//! then resets its stream, opens another, and *resumes*, which has the stage start again from keyframes. While stalled,
//! a view costs the stage nothing.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use emberline_codec::ViewFilter;
use emberline_proto::Tick;
use tokio::sync::Notify;

use crate::lock;

#[derive(Debug)]
pub(crate) struct Outbox {
    state: Mutex<State>,
    changed: Notify,
    bytes_max: usize,
    ticks_max: u64,
    /// What the connection holds unacknowledged at most.
    window_bytes: Arc<AtomicUsize>,
}

#[derive(Debug, Default)]
struct State {
    /// With their ticks. The first stays while it is being written.
    frames: VecDeque<(Tick, Bytes)>,
    is_writing: bool,
    bytes: usize,
    delivered_bytes: u64,
    flow: Flow,
    view_filter: ViewFilter,
    figures: ViewTraffic,
}

/// What a view has been sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct ViewTraffic {
    /// Queued.
    pub frames: u64,
    /// Their size.
    pub frame_bytes: u64,
    /// Waiting now.
    pub backlog_bytes: usize,
    /// Times that its backlog was dropped.
    pub resyncs: u64,
    /// In its list now.
    pub sources: usize,
    /// In sight, and left out for a thin link.
    pub sources_shed: usize,
    /// What its blocks may take; `None` for no limit.
    pub budget_bytes_per_second: Option<u64>,
}

impl State {
    fn delay_ticks(&self, now: Tick) -> u64 {
        self.frames.front().map_or(0, |(tick, _)| now.0.saturating_sub(tick.0))
    }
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
    pub(crate) view_filter: ViewFilter,
    pub(crate) backlog_bytes: usize,
    /// How long its oldest frame has waited.
    pub(crate) delay_ticks: u64,
    /// What this stream has taken.
    pub(crate) delivered_bytes: u64,
    /// For keyframes, so that joining cannot overrun the link by itself.
    pub(crate) room_bytes: usize,
}

impl Outbox {
    pub(crate) fn new(bytes_max: usize, ticks_max: u64, window_bytes: Arc<AtomicUsize>) -> Self {
        Self { state: Mutex::default(), changed: Notify::new(), bytes_max, ticks_max, window_bytes }
    }

    /// [`Flow::Fresh`] is told once.
    pub(crate) fn demand(&self, now: Tick) -> Demand {
        let mut state = lock(&self.state);
        let State { flow, view_filter, bytes, delivered_bytes, .. } = *state;
        if flow == Flow::Fresh {
            state.flow = Flow::Flowing;
        }
        let room_bytes = self.window_bytes.load(Relaxed).min(self.bytes_max / 8).saturating_sub(bytes);
        Demand {
            flow,
            view_filter,
            backlog_bytes: bytes,
            delay_ticks: state.delay_ticks(now),
            delivered_bytes,
            room_bytes,
        }
    }

    /// Queues a frame, which waits for [`Outbox::wake`]. Returns false if that stalled the view. The oldest frame may be of any size.
    ///
    /// With `is_live`, a backlog is bounded in time too. A replay's ticks may jump, and it holds its frames back itself.
    pub(crate) fn push(&self, tick: Tick, frame: Bytes, is_live: bool) -> bool {
        let mut state = lock(&self.state);
        let behind = state.frames.front().map(|(_, oldest)| state.bytes - oldest.len() + frame.len());
        let fits = behind.is_none_or(|bytes| bytes <= self.bytes_max)
            && !(is_live && state.delay_ticks(tick) >= self.ticks_max);
        match state.flow {
            Flow::Flowing if fits => {
                state.figures.frames += 1;
                state.figures.frame_bytes += frame.len() as u64;
                state.bytes += frame.len();
                state.frames.push_back((tick, frame));
            }
            Flow::Flowing => {
                let figures = ViewTraffic { resyncs: state.figures.resyncs + 1, ..state.figures };
                *state = State { view_filter: state.view_filter, figures, ..State::default() };
            }
            Flow::Stalled | Flow::Fresh | Flow::Closed => return true,
        }
        fits
    }

    /// Tells the view's task of what has been pushed.
    pub(crate) fn wake(&self) {
        self.changed.notify_one();
    }

    /// Its flow, and whether a replay, which can wait, should hold its next frame back.
    pub(crate) fn peek(&self) -> (Flow, bool) {
        let state = lock(&self.state);
        (state.flow, state.bytes > self.bytes_max / 8 || state.frames.len() as u64 >= self.ticks_max / 2)
    }

    pub(crate) fn figures(&self) -> ViewTraffic {
        let state = lock(&self.state);
        ViewTraffic { backlog_bytes: state.bytes, ..state.figures }
    }

    pub(crate) fn set_figures(&self, sources: usize, sources_shed: usize, budget_bytes_per_second: Option<u64>) {
        let figures = &mut lock(&self.state).figures;
        *figures = ViewTraffic { sources, sources_shed, budget_bytes_per_second, ..*figures };
    }

    pub(crate) fn view_filter(&self) -> ViewFilter {
        lock(&self.state).view_filter
    }

    pub(crate) fn set_sight(&self, view_filter: ViewFilter) {
        lock(&self.state).view_filter = view_filter;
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

    /// Says that the last frame has been written. Gives the next, or `None` once the stream is to end.
    pub(crate) async fn next(&self) -> Option<Bytes> {
        self.wait_for(|state| {
            let was_writing = state.is_writing;
            if let Some((_, written)) = state.frames.pop_front_if(|_| was_writing) {
                (state.bytes, state.delivered_bytes) =
                    (state.bytes - written.len(), state.delivered_bytes + written.len() as u64);
            }
            state.is_writing = !state.frames.is_empty();
            state.frames.front().map(|(_, frame)| frame.clone())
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

    fn flowing(bytes_max: usize, ticks_max: u64) -> Outbox {
        let outbox = Outbox::new(bytes_max, ticks_max, Arc::new(usize::MAX.into()));
        outbox.resume();
        assert_eq!([(); 2].map(|()| outbox.demand(Tick(0)).flow), [Flow::Fresh, Flow::Flowing]);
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
        assert!(outbox.push(Tick(0), frame(7), true));
        outbox.wake();
        assert!(next.is_woken());
        assert_ready_eq!(next.poll(), Some(frame(7)));
    }

    #[test]
    fn a_backlog_past_either_bound_is_dropped_and_interrupts_a_blocked_write() {
        for outbox in [flowing(50, 10), flowing(1000, 2)] {
            let mut interrupted = task::spawn(outbox.interrupted());
            assert!(outbox.push(Tick(0), frame(50), true) && outbox.push(Tick(1), frame(50), true));
            assert_pending!(interrupted.poll());
            assert!(!outbox.push(Tick(2), frame(1), true));
            outbox.wake();
            assert_ready_eq!(interrupted.poll(), ());
            let demand = outbox.demand(Tick(2));
            assert_eq!((demand.flow, demand.backlog_bytes), (Flow::Stalled, 0));
        }
    }

    #[test]
    fn one_frame_larger_than_the_bound_still_goes_and_holds_keyframes_back() {
        let outbox = flowing(100, 10);
        assert!(outbox.push(Tick(0), frame(500), true) && outbox.demand(Tick(0)).room_bytes == 0);
    }
}
