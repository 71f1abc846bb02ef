//! The frames that wait between a stage and one view's stream.
//!
//! # How it works
//! ```text
//! Stalled ──resume()──▶ Fresh ──demand()──▶ Flowing ──push() past a bound──▶ Stalled
//! ```
//!
//! The stage never waits: when the backlog passes its bound, the outbox drops all of it and *stalls*. The view's task
//! then resets its stream, opens another, and *resumes*, which has the stage start again from keyframes. While it is
//! stalled, a view costs the stage nothing.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use emberline_codec::{HeldVariants, ViewFilter};
use emberline_proto::Tick;
use tokio::sync::Notify;

use crate::mutex::lock;
use crate::telemetry::ViewTraffic;

/// The bounds on a view's backlog.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutboxLimits {
    /// The most bytes that may wait behind the oldest frame, which may itself be of any size.
    pub(crate) bytes_max: usize,
    /// A live view stalls when its oldest frame has waited this many ticks.
    pub(crate) ticks_max: u64,
}

impl OutboxLimits {
    /// The backlog up to which the daemon adds what could wait: keyframes, and a replay's frames. It is far below the
    /// bound, so that these never stall a view by themselves.
    fn comfortable_bytes(self) -> usize {
        self.bytes_max / 8
    }
}

/// One view's queue of frames, which a stage fills and the view's task empties.
#[derive(Debug)]
pub(crate) struct Outbox {
    state: Mutex<State>,
    changed: Notify,
    limits: OutboxLimits,
    /// The connection's send window: the most bytes that it holds unacknowledged.
    window_bytes: Arc<AtomicUsize>,
    /// The variants that the view's viewer has said that it holds.
    pub(super) held_variants: HeldVariants,
}

/// Where a view's stream stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Flow {
    /// There is no stream to take frames.
    #[default]
    Stalled,
    /// There is a new stream, whose first frame must start from nothing.
    Fresh,
    /// The stream has had its first frame, and takes changes.
    Flowing,
    /// The view is gone.
    Closed,
}

/// What a stage needs to know to make a view's next frame.
pub(super) struct Demand {
    pub(super) flow: Flow,
    pub(super) view_filter: ViewFilter,
    pub(super) backlog_bytes: usize,
    /// The number of ticks that the oldest frame has waited.
    pub(super) delay_ticks: u64,
    /// The number of bytes that the present stream has taken.
    pub(super) delivered_bytes: u64,
    /// The bytes that keyframes may take, so that joining cannot overrun the link by itself.
    pub(super) room_bytes: usize,
}

/// What a replay needs to know before it makes a frame.
pub(crate) struct Readiness {
    pub(crate) flow: Flow,
    /// Whether a replay, which can wait, should hold its next frame back.
    pub(crate) is_full: bool,
}

#[derive(Debug)]
struct QueuedFrame {
    tick: Tick,
    bytes: Bytes,
}

#[derive(Debug, Default)]
struct State {
    /// The waiting frames, oldest first. The first stays here while it is being written.
    frames: VecDeque<QueuedFrame>,
    /// Whether the first frame has been handed to the view's task.
    is_writing: bool,
    backlog_bytes: usize,
    delivered_bytes: u64,
    flow: Flow,
    view_filter: ViewFilter,
    traffic: ViewTraffic,
}

impl State {
    fn delay_ticks(&self, now: Tick) -> u64 {
        self.frames.front().map_or(0, |oldest| now.0.saturating_sub(oldest.tick.0))
    }

    fn queue(&mut self, frame: QueuedFrame) {
        self.traffic.frames += 1;
        self.traffic.frame_bytes += frame.bytes.len() as u64;
        self.backlog_bytes += frame.bytes.len();
        self.frames.push_back(frame);
    }

    /// Drops the backlog, and all else that belongs to the present stream.
    fn stall(&mut self) {
        self.traffic.resyncs += 1;
        *self = Self { view_filter: self.view_filter, traffic: self.traffic, ..Self::default() };
    }

    /// Counts the frame that was being written as delivered, and hands over the next one.
    fn start_next_write(&mut self) -> Option<Bytes> {
        if self.is_writing
            && let Some(written) = self.frames.pop_front()
        {
            self.backlog_bytes -= written.bytes.len();
            self.delivered_bytes += written.bytes.len() as u64;
        }
        self.is_writing = !self.frames.is_empty();
        self.frames.front().map(|frame| frame.bytes.clone())
    }
}

/// The stage's side.
impl Outbox {
    /// What the view needs at this tick. [`Flow::Fresh`] is told only once.
    pub(super) fn demand(&self, now: Tick) -> Demand {
        let mut state = lock(&self.state);
        let flow = state.flow;
        if flow == Flow::Fresh {
            state.flow = Flow::Flowing;
        }
        let wanted_backlog_bytes = self.window_bytes.load(Relaxed).min(self.limits.comfortable_bytes());
        Demand {
            flow,
            view_filter: state.view_filter,
            backlog_bytes: state.backlog_bytes,
            delay_ticks: state.delay_ticks(now),
            delivered_bytes: state.delivered_bytes,
            room_bytes: wanted_backlog_bytes.saturating_sub(state.backlog_bytes),
        }
    }

    /// Queues a frame, which waits for [`Outbox::wake`]. Returns false if that stalled the view.
    ///
    /// With `is_live`, the backlog is bounded in time too. A replay's ticks may jump, and it holds its frames back
    /// itself.
    pub(super) fn push(&self, tick: Tick, bytes: Bytes, is_live: bool) -> bool {
        let mut state = lock(&self.state);
        if state.flow != Flow::Flowing {
            return true;
        }
        let is_too_large = state.frames.front().is_some_and(|oldest| {
            let bytes_behind_oldest = state.backlog_bytes - oldest.bytes.len() + bytes.len();
            bytes_behind_oldest > self.limits.bytes_max
        });
        let is_too_late = is_live && state.delay_ticks(tick) >= self.limits.ticks_max;
        if is_too_large || is_too_late {
            state.stall();
            return false;
        }
        state.queue(QueuedFrame { tick, bytes });
        true
    }

    /// Tells the view's task of what has been pushed.
    pub(super) fn wake(&self) {
        self.changed.notify_one();
    }

    /// Looks at the view without changing its flow, as [`Outbox::demand`] does.
    pub(crate) fn readiness(&self) -> Readiness {
        let state = lock(&self.state);
        let has_many_bytes = state.backlog_bytes > self.limits.comfortable_bytes();
        let has_many_frames = state.frames.len() as u64 >= self.limits.ticks_max / 2;
        Readiness { flow: state.flow, is_full: has_many_bytes || has_many_frames }
    }

    /// Changes those of the view's counters that only its encoder knows.
    pub(super) fn update_traffic(&self, update: impl FnOnce(&mut ViewTraffic)) {
        update(&mut lock(&self.state).traffic);
    }
}

/// The connection's side.
impl Outbox {
    /// Makes an outbox that is stalled until its first stream is open.
    pub(crate) fn new(limits: OutboxLimits, window_bytes: Arc<AtomicUsize>, held_variants: HeldVariants) -> Self {
        Self { state: Mutex::default(), changed: Notify::new(), limits, window_bytes, held_variants }
    }

    pub(crate) fn traffic(&self) -> ViewTraffic {
        let state = lock(&self.state);
        ViewTraffic { backlog_bytes: state.backlog_bytes, ..state.traffic }
    }

    pub(crate) fn view_filter(&self) -> ViewFilter {
        lock(&self.state).view_filter
    }

    /// Sets the camera and the layers that the view's next frames are culled for.
    pub(crate) fn set_view_filter(&self, view_filter: ViewFilter) {
        lock(&self.state).view_filter = view_filter;
    }

    /// Says that a new stream is open.
    pub(crate) fn resume(&self) {
        let mut state = lock(&self.state);
        if state.flow == Flow::Stalled {
            state.flow = Flow::Fresh;
        }
    }

    /// Ends the view for good. Its stage lets go of it at the next tick.
    pub(crate) fn close(&self) {
        *lock(&self.state) = State { flow: Flow::Closed, ..State::default() };
        self.changed.notify_one();
    }

    pub(crate) fn is_closed(&self) -> bool {
        lock(&self.state).flow == Flow::Closed
    }

    /// Says that the last frame has been written, and waits for the next. Returns `None` once the stream is to end.
    pub(crate) async fn next(&self) -> Option<Bytes> {
        self.wait_for(State::start_next_write).await
    }

    /// Waits until the stream is to end.
    pub(crate) async fn interrupted(&self) {
        self.wait_for(|_| None::<()>).await;
    }

    /// Waits until `take` gives something, or the stream is to end.
    ///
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
        let outbox =
            Outbox::new(OutboxLimits { bytes_max, ticks_max }, Arc::new(usize::MAX.into()), HeldVariants::default());
        outbox.resume();
        assert_eq!(outbox.demand(Tick(0)).flow, Flow::Fresh);
        assert_eq!(outbox.demand(Tick(0)).flow, Flow::Flowing);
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
            assert!(outbox.push(Tick(0), frame(50), true));
            assert!(outbox.push(Tick(1), frame(50), true));
            assert_pending!(interrupted.poll());

            assert!(!outbox.push(Tick(2), frame(1), true));
            outbox.wake();
            assert_ready_eq!(interrupted.poll(), ());
            let demand = outbox.demand(Tick(2));
            assert_eq!(demand.flow, Flow::Stalled);
            assert_eq!(demand.backlog_bytes, 0);
        }
    }

    #[test]
    fn one_frame_larger_than_the_bound_still_goes_and_holds_keyframes_back() {
        let outbox = flowing(100, 10);
        assert!(outbox.push(Tick(0), frame(500), true));
        assert_eq!(outbox.demand(Tick(0)).room_bytes, 0);
    }
}
