//! The stage's side of a recording or a delay: each tick as an entry, in a queue that never makes it wait.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use emberline_codec::{Bounds, Snapshot, SpatialIndex, ViewEncoder, ViewFilter};
use emberline_proto::{Tick, TickRate, v1};
use prost::Message;

use crate::lock;
use crate::state::{recorded_cues, recorded_interiors};

/// One tick of a whole stage.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    /// What changed.
    pub change: v1::RecordedTick,
    /// The change is from an empty stage: this is the first entry, or some before it were lost.
    pub fresh: bool,
    /// Those that were applied, in order.
    pub events: Vec<v1::RecordedEvents>,
    /// Those that were raised or reported.
    pub violations: Vec<v1::Violation>,
}

impl Entry {
    /// A tick in which nothing happens.
    pub(crate) fn quiet(tick: Tick, game_time: Option<f64>) -> Self {
        let frame = Some(v1::Frame { tick: tick.0, game_time, ..v1::Frame::default() });
        Self { change: v1::RecordedTick { frame, ..v1::RecordedTick::default() }, ..Self::default() }
    }

    /// Which tick.
    pub fn tick(&self) -> Tick {
        Tick(self.change.frame.as_ref().map_or(0, |frame| frame.tick))
    }

    pub(crate) fn game_time(&self) -> Option<f64> {
        self.change.frame.as_ref()?.game_time
    }

    /// The markers among its events.
    pub fn markers(&self) -> impl Iterator<Item = v1::TimedMarker> + '_ {
        self.events.iter().flat_map(|sent| &sent.events).filter_map(|event| match &event.kind {
            Some(v1::event::Kind::Marker(marker)) => {
                Some(v1::TimedMarker { tick: self.tick().0, label: marker.label.clone() })
            }
            _ => None,
        })
    }

    /// Whether the stage took another library before this tick.
    pub fn has_reload(&self) -> bool {
        self.events.iter().any(|sent| !sent.reloaded_library.is_empty())
    }

    /// About the memory that it holds.
    fn bytes(&self) -> usize {
        let events = self.events.iter().map(|sent| sent.encoded_len() + size_of_val(&*sent.events));
        let frame = self.change.frame.iter().map(|frame| size_of_val(&*frame.blocks) + size_of_val(&*frame.entered));
        size_of::<Self>() + self.change.encoded_len() + events.chain(frame).sum::<usize>()
    }
}

/// The entries between a stage and one taker. When it is full, ticks are dropped until half of it is free.
#[derive(Debug)]
pub struct Queue {
    waiting: Mutex<Waiting>,
    bytes_max: usize,
}

#[derive(Debug, Default)]
struct Waiting {
    entries: VecDeque<(Entry, usize)>,
    bytes: usize,
    /// The stage's latest tick, whether it was queued or dropped.
    offered: Tick,
    dropped: u64,
    closed: bool,
}

impl Queue {
    /// The oldest entry, unless it is after `until`.
    pub fn take(&self, until: Tick) -> Option<Entry> {
        let mut waiting = lock(&self.waiting);
        let (entry, bytes) = waiting.entries.pop_front_if(|(entry, _)| entry.tick() <= until)?;
        waiting.bytes -= bytes;
        Some(entry)
    }

    /// The stage's latest tick, and whether it will be the last.
    pub fn head(&self) -> (Tick, bool) {
        let waiting = lock(&self.waiting);
        (waiting.offered, waiting.closed)
    }

    /// The memory that waits.
    pub fn bytes(&self) -> usize {
        lock(&self.waiting).bytes
    }

    /// How many ticks found it full.
    pub fn dropped(&self) -> u64 {
        lock(&self.waiting).dropped
    }

    /// Returns whether there was an entry, and room for it. One always fits an empty queue.
    fn offer(&self, tick: Tick, entry: Option<Entry>) -> bool {
        let sized = entry.map(|entry| (entry.bytes(), entry));
        let mut waiting = lock(&self.waiting);
        waiting.offered = tick;
        let Some((bytes, entry)) =
            sized.filter(|(bytes, _)| waiting.bytes == 0 || waiting.bytes + bytes <= self.bytes_max)
        else {
            waiting.dropped += 1;
            return false;
        };
        waiting.bytes += bytes;
        waiting.entries.push_back((entry, bytes));
        true
    }
}

/// Feeds a queue from a stage. Dropping it closes the queue.
#[derive(Debug)]
pub struct Tap {
    rate: TickRate,
    queue: Arc<Queue>,
    /// With the interiors that it last gave. `None` at first, and after a drop.
    encoder: Option<(ViewEncoder, Vec<Bounds>)>,
}

impl Tap {
    /// A tap whose queue holds up to `bytes_max`.
    pub fn new(rate: TickRate, bytes_max: usize) -> Self {
        Self { rate, queue: Arc::new(Queue { waiting: Mutex::default(), bytes_max }), encoder: None }
    }

    /// For the taker.
    pub fn queue(&self) -> &Arc<Queue> {
        &self.queue
    }

    /// Says that it will miss a tick, so that its next entry is fresh.
    pub fn skip(&mut self) {
        self.encoder = None;
    }

    /// Takes the stage's next tick. It must be given every one.
    pub fn record(&mut self, snapshot: &Snapshot<'_>, events: Vec<v1::RecordedEvents>, violations: Vec<v1::Violation>) {
        let fresh = self.encoder.is_none();
        let entry = (!fresh || self.queue.bytes() <= self.queue.bytes_max / 2).then(|| Entry {
            change: self.change(snapshot),
            fresh,
            events,
            violations,
        });
        if !self.queue.offer(snapshot.tick, entry) {
            self.encoder = None;
        }
    }

    fn change(&mut self, snapshot: &Snapshot<'_>) -> v1::RecordedTick {
        let (encoder, interiors) =
            self.encoder.get_or_insert_with(|| (ViewEncoder::whole(self.rate, usize::MAX), Vec::new()));
        let mut frame = encoder.frame(snapshot, &ViewFilter::everything(), &SpatialIndex::default());
        frame.iter_mut().for_each(|frame| frame.cues.clear());
        let changed = interiors != snapshot.interiors;
        if changed {
            *interiors = snapshot.interiors.into();
        }
        v1::RecordedTick {
            frame,
            interiors: changed.then(|| recorded_interiors(interiors)),
            sounds: recorded_cues(snapshot.cues),
        }
    }
}

impl Drop for Tap {
    fn drop(&mut self) {
        lock(&self.queue.waiting).closed = true;
    }
}
