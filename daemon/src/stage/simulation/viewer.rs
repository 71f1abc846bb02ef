//! A viewer on a link that thins and stalls, which checks each frame against the stage's own state.

use std::sync::Arc;

use bytes::Bytes;
use emberline_codec::{Replica, ViewFilter};
use emberline_proto::{framing, limits, v1};
use futures_util::FutureExt;

use super::Daemon;
use super::link::{Dice, Link};
use crate::outbox::{Flow, Outbox};

const BACKLOG_BYTES_MAX: usize = 16 << 10;
const WINDOW_BYTES: usize = 1000;

struct Stream {
    outbox: Arc<Outbox>,
    /// The frame that is being written, and its bytes that are left.
    writing: Option<(Bytes, u64)>,
    link: Link<Bytes>,
    replica: Replica,
}

pub(super) struct Viewer {
    layers: u64,
    /// What its link takes in a tick, during the storm.
    bytes_per_tick: u64,
    stream: Option<Stream>,
}

impl Viewer {
    pub(super) fn new(dice: &mut Dice) -> Self {
        Self { layers: dice.below(2) << 1, bytes_per_tick: 10_000, stream: None }
    }

    pub(super) fn lose_connection(&mut self) {
        self.stream.take().inspect(|stream| stream.outbox.close());
    }

    fn open(&self, daemon: &Daemon, dice: &mut Dice) -> Stream {
        let outbox = Arc::new(Outbox::new(BACKLOG_BYTES_MAX, 240, Arc::new(WINDOW_BYTES.into())));
        outbox.set_sight(
            ViewFilter::new(&v1::SetView { everything: true, layers: self.layers, ..Default::default() }).unwrap(),
        );
        daemon.handle.add_view(outbox.clone()).now_or_never().expect("the inbox has room");
        Stream { outbox, writing: None, link: Link::new(dice), replica: Replica::default() }
    }

    pub(super) fn step(&mut self, now: u64, is_stormy: bool, daemon: Option<&Daemon>, dice: &mut Dice) {
        let Some(daemon) = daemon else { return };
        if is_stormy && dice.one_in(200) {
            self.bytes_per_tick = [0, 15, 40, 10_000][dice.below(4) as usize];
        }
        if is_stormy && dice.one_in(500) {
            self.lose_connection();
        }
        let mut stream = self.stream.take().unwrap_or_else(|| self.open(daemon, dice));
        if stream.outbox.peek().0 == Flow::Stalled {
            stream = Stream { writing: None, link: Link::new(dice), replica: Replica::default(), ..stream };
            stream.outbox.resume();
        }
        let mut room = if is_stormy { self.bytes_per_tick } else { u64::MAX };
        let next =
            |outbox: &Outbox| outbox.next().now_or_never().flatten().map(|frame| (frame.clone(), frame.len() as u64));
        while let Some((frame, left)) = stream.writing.take().or_else(|| next(&stream.outbox)) {
            if left > room {
                stream.writing = Some((frame, left - room));
                break;
            }
            room -= left;
            stream.link.send(frame, now, is_stormy, dice);
        }
        while let Some(frame) = stream.link.receive(now) {
            stream
                .replica
                .apply(framing::decode(&mut frame.into(), limits::FRAME_BYTES_MAX).unwrap().unwrap())
                .unwrap();
            let truth = daemon.truth(stream.replica.tick().unwrap());
            for source in stream.replica.sources() {
                assert_eq!(
                    Some(&source.keyframe()),
                    truth.get(&source.header().id.0),
                    "a viewer's state is not the stage's"
                );
                assert!((self.layers | 1) >> source.header().audience.layer & 1 == 1, "a viewer sees another layer");
            }
        }
        assert!(crate::lock(&daemon.handle.board).status.backlog_bytes <= 4 * 2 * BACKLOG_BYTES_MAX);
        self.stream = Some(stream);
    }

    /// It is live, and has every source of its layers.
    pub(super) fn check_settled(&self, daemon: &Daemon) {
        let replica = &self.stream.as_ref().unwrap().replica;
        let tick = replica.tick().unwrap();
        let wanted = daemon
            .truth(tick)
            .values()
            .filter(|source| (self.layers | 1) >> source.layer & 1 == 1)
            .map(|source| source.id);
        assert_eq!(
            replica.sources().map(|source| source.header().id.0).collect::<Vec<_>>(),
            wanted.collect::<Vec<_>>()
        );
        assert!(daemon.core.stage.tick().0 - tick.0 < 75);
    }
}
