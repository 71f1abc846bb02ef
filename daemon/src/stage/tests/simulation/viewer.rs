//! A viewer on a link that thins and stalls, which checks each frame against the stage's own state.

use std::sync::Arc;

use bytes::Bytes;
use emberline_codec::{Replica, ViewFilter};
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
}

impl Stream {
    fn new(outbox: Arc<Outbox>, random: &mut Random) -> Self {
        Self { outbox, writing: None, link: Link::new(random), replica: Replica::default() }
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
    stream: Option<Stream>,
}

impl Viewer {
    pub(super) fn new(random: &mut Random) -> Self {
        Self { layers: random.below(2) << 1, bytes_per_tick: 10_000, stream: None }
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
        let outbox = Arc::new(Outbox::new(limits, Arc::new(WINDOW_BYTES.into())));
        let settings = v1::SetView { everything: true, layers: self.layers, ..Default::default() };
        outbox.set_view_filter(ViewFilter::new(&settings).unwrap());
        daemon.handle.add_view(outbox.clone()).now_or_never().expect("the inbox has room");
        Stream::new(outbox, random)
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
            stream = Stream::new(stream.outbox, random);
            stream.outbox.resume();
        }
        let room_bytes = if now.has_faults { self.bytes_per_tick } else { u64::MAX };
        stream.write(room_bytes, now, random);
        while let Some(bytes) = stream.link.receive(now) {
            let frame = framing::decode(&mut bytes.into(), limits::FRAME_BYTES_MAX).unwrap().unwrap();
            stream.replica.apply(frame).unwrap();
            self.check_replica(&stream.replica, daemon);
        }
        assert!(daemon.handle.telemetry().status.backlog_bytes <= 4 * 2 * BACKLOG_BYTES_MAX);
        self.stream = Some(stream);
    }

    fn check_replica(&self, replica: &Replica, daemon: &Daemon) {
        let truth = daemon.truth(replica.tick().unwrap());
        for source in replica.sources() {
            let header = source.header();
            assert_eq!(Some(&source.keyframe()), truth.get(&header.id.0), "a viewer's state is not the stage's");
            assert!(self.sees_layer(header.audience.layer), "a viewer sees another layer");
        }
    }

    /// Checks that the viewer is live, and has every source of its layers.
    pub(super) fn check_settled(&self, daemon: &Daemon) {
        let replica = &self.stream.as_ref().unwrap().replica;
        let tick = replica.tick().unwrap();
        let visible = daemon.truth(tick).values().filter(|source| self.sees_layer(source.layer));
        let wanted: Vec<_> = visible.map(|source| source.id).collect();
        let held: Vec<_> = replica.sources().map(|source| source.header().id.0).collect();
        assert_eq!(held, wanted);
        assert!(daemon.stage.simulation().tick().0 - tick.0 < 75);
    }
}
