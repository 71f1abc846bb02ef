//! A viewer on a link that thins and stalls, which checks each frame against the stage's own state.

use std::sync::Arc;

use bytes::Bytes;
use emberline_codec::{HeldVariants, Replica, VariantStore, ViewFilter};
use emberline_proto::{framing, limits, v1};
use futures_util::FutureExt;

use super::daemon::Daemon;
use super::link::{Link, Moment, Random};
use crate::fanout::{Flow, Outbox, OutboxLimits};

const BACKLOG_BYTES_MAX: usize = 16 << 10;
const WINDOW_BYTES: usize = 1000;

/// A frame that is being written.
struct PartialWrite {
    frame: Bytes,
    bytes_left: u64,
}

/// One stream of a view's frames, with both of its ends.
struct Stream {
    outbox: Arc<Outbox>,
    writing: Option<PartialWrite>,
    link: Link<Bytes>,
    replica: Replica,
    /// What the daemon has been told that the viewer holds.
    held: HeldVariants,
    /// What is on its way to tell it more.
    announcements: Link<v1::HeldVariants>,
}

impl Stream {
    /// Goes on with a new stream of the same connection.
    fn restart(&mut self, random: &mut Random) {
        self.writing = None;
        self.link = Link::new(random);
        self.replica.restart();
        self.outbox.resume();
    }

    /// Tells the daemon, after a delay, how the viewer's store has changed.
    fn announce(&mut self, store: &VariantStore, now: Moment, random: &mut Random) {
        let news = store.take_news();
        if !news.added.is_empty() || !news.removed.is_empty() {
            let added = news.added.iter().map(|variant| variant.name().0).collect();
            let removed = news.removed.iter().map(|name| name.0).collect();
            self.announcements.send(v1::HeldVariants { added, removed }, now, random);
        }
        while let Some(change) = self.announcements.receive(now) {
            self.held.update(&change);
        }
    }

    /// Moves up to `room_bytes` from the outbox onto the link.
    fn write(&mut self, mut room_bytes: u64, now: Moment, random: &mut Random) {
        while let Some(PartialWrite { frame, bytes_left }) = self.writing.take().or_else(|| self.start_write()) {
            if bytes_left > room_bytes {
                self.writing = Some(PartialWrite { frame, bytes_left: bytes_left - room_bytes });
                break;
            }
            room_bytes -= bytes_left;
            self.link.send(frame, now, random);
        }
    }

    fn start_write(&self) -> Option<PartialWrite> {
        let frame = self.outbox.next().now_or_never().flatten()?;
        Some(PartialWrite { bytes_left: frame.len() as u64, frame })
    }
}

pub(super) struct Viewer {
    /// The layers that the viewer asks for, beside layer 0.
    layers: u64,
    /// What the viewer's link takes in a tick, while there are faults.
    bytes_per_tick: u64,
    /// The variants that outlast its connections.
    store: VariantStore,
    stream: Option<Stream>,
}

impl Viewer {
    pub(super) fn new(random: &mut Random) -> Self {
        // The smaller store holds about one lamp's variant, so it is for ever evicting.
        let store = VariantStore::new([3000, usize::MAX][random.below(2) as usize]);
        Self { layers: random.below(2) << 1, bytes_per_tick: 10_000, store, stream: None }
    }

    pub(super) fn lose_connection(&mut self) {
        if let Some(stream) = self.stream.take() {
            stream.outbox.close();
        }
    }

    fn sees_layer(&self, layer: u32) -> bool {
        (self.layers | 1) >> layer & 1 == 1
    }

    fn open(&self, daemon: &Daemon, random: &mut Random) -> Stream {
        let limits = OutboxLimits { bytes_max: BACKLOG_BYTES_MAX, ticks_max: 240 };
        let held = HeldVariants::default();
        held.update(&v1::HeldVariants {
            added: self.store.names().iter().map(|name| name.0).collect(),
            removed: Vec::new(),
        });
        let outbox = Arc::new(Outbox::new(limits, Arc::new(WINDOW_BYTES.into()), held.clone()));
        let settings = v1::SetView { everything: true, layers: self.layers, ..Default::default() };
        outbox.set_view_filter(ViewFilter::new(&settings).unwrap());
        daemon.handle.add_view(outbox.clone()).now_or_never().expect("the inbox has room");
        let replica = Replica::with_store(self.store.clone());
        Stream { outbox, writing: None, link: Link::new(random), replica, held, announcements: Link::new(random) }
    }

    pub(super) fn step(&mut self, now: Moment, daemon: &Daemon, random: &mut Random) {
        if now.has_faults && random.one_in(200) {
            self.bytes_per_tick = [0, 15, 40, 10_000][random.below(4) as usize];
        }
        if now.has_faults && random.one_in(500) {
            self.lose_connection();
        }
        let mut stream = self.stream.take().unwrap_or_else(|| self.open(daemon, random));
        if stream.outbox.readiness().flow == Flow::Stalled {
            stream.restart(random);
        }
        let room_bytes = if now.has_faults { self.bytes_per_tick } else { u64::MAX };
        stream.write(room_bytes, now, random);
        while let Some(bytes) = stream.link.receive(now) {
            let frame = framing::decode(&mut bytes.into(), limits::FRAME_BYTES_MAX).unwrap().unwrap();
            stream.replica.apply(frame).unwrap();
            stream.replica.play_to(0.0);
            assert_eq!(stream.replica.take_variant_faults(), []);
            self.check_replica(&stream.replica, daemon);
        }
        stream.announce(&self.store, now, random);
        assert!(daemon.handle.telemetry().status.backlog_bytes <= 4 * 2 * BACKLOG_BYTES_MAX);
        self.stream = Some(stream);
    }

    fn check_replica(&self, replica: &Replica, daemon: &Daemon) {
        let truth = daemon.truth(replica.tick().unwrap());
        for source in replica.streamed() {
            let header = source.header();
            assert_eq!(Some(&source.keyframe()), truth.get(&header.id.0), "a viewer's state is not the stage's");
            assert!(self.sees_layer(header.audience.layer), "a viewer sees another layer");
        }
    }

    /// Checks that the viewer is live, and has every source of its layers with its variant.
    pub(super) fn check_settled(&self, daemon: &Daemon) {
        let replica = &self.stream.as_ref().unwrap().replica;
        let tick = replica.tick().unwrap();
        let visible = daemon.truth(tick).values().filter(|source| self.sees_layer(source.layer));
        let wanted: Vec<_> = visible.map(|source| source.id).collect();
        let held: Vec<_> = replica.streamed().map(|source| source.header().id.0).collect();
        assert_eq!(held, wanted);
        for play in replica.streamed().filter_map(|source| source.play()) {
            let pages = play.variant().map(|variant| variant.page_count());
            assert!(!play.lacks_pages(tick), "a play has nothing to draw: {pages:?} pages at age {}", play.age(tick));
        }
        assert!(daemon.stage.simulation().tick().0 - tick.0 < 75);
    }
}
