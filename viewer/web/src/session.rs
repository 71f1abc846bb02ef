//! One WebTransport session, as bytes in and events out. The page owns the streams, and numbers them.

use std::collections::BTreeMap;

use bytes::{Bytes, BytesMut};
use emberline_proto::v1::{self, client_message::Kind};
use emberline_proto::{AssetHash, STREAM_VERSION, framing, limits};
use emberline_transport::{Arrival, Error, Generations, StreamDecoder, welcome_of};
use emberline_viewer::{Asset, Update};
use web_time::Instant;

/// The number of the one two-way stream.
pub const CONTROL_STREAM: u32 = 0;
/// One-way streams that are being read. A browser would take many more than a native client does.
const STREAMS_MAX: usize = 32;

/// What a session's bytes come to.
#[derive(Debug)]
pub enum Event {
    /// The daemon has accepted the hello.
    Welcome(v1::Welcome),
    /// For the player.
    Update(Update),
    /// An asset has come over the network, and is worth keeping.
    Download(AssetHash, Bytes),
}

/// One session, from its hello.
#[derive(Debug, Default)]
pub struct Session {
    is_welcomed: bool,
    control: BytesMut,
    streams: BTreeMap<u32, StreamDecoder>,
    generations: Generations,
    outgoing: Vec<u8>,
    /// Assets that the cache has yet to be asked for.
    lookups: Vec<AssetHash>,
}

impl Session {
    /// A session that has its hello to send.
    pub fn new(stage: &str, token: &str) -> Self {
        let (mut session, role) = (Self::default(), v1::hello::Role::Viewer.into());
        let hello =
            v1::Hello { version: STREAM_VERSION, role, stage: stage.into(), token: token.into(), ..Default::default() };
        session.write(Kind::Hello(hello));
        session
    }

    fn write(&mut self, kind: Kind) {
        self.outgoing.extend(framing::encode(&v1::ClientMessage { kind: Some(kind) }));
    }

    /// Queues a message. A request for an asset goes to the cache first.
    pub fn send(&mut self, kind: Kind) {
        match kind {
            Kind::AssetRequest(request) => self.lookups.extend(AssetHash::from_bytes(&request.hash)),
            other => self.write(other),
        }
    }

    /// The bytes to write to the control stream.
    pub fn take_outgoing(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.outgoing)
    }

    /// The assets to look for in the cache. Each must be answered with [`Self::looked_up`].
    pub fn take_lookups(&mut self) -> Vec<AssetHash> {
        std::mem::take(&mut self.lookups)
    }

    /// Takes what the cache had. The daemon is asked for an asset that was missing or damaged.
    pub fn looked_up(&mut self, hash: AssetHash, content: Option<&[u8]>) -> Option<Event> {
        let asset = content.and_then(|content| Asset::decode(hash, content).ok());
        if asset.is_none() {
            self.write(Kind::AssetRequest(v1::AssetRequest { hash: hash.to_bytes() }));
        }
        asset.map(|asset| Event::Update(Update::Asset(hash, Ok(asset))))
    }

    /// Takes a stream's next bytes. An error, which may be the daemon's goodbye, ends the session.
    pub fn receive(&mut self, stream: u32, bytes: &[u8], events: &mut Vec<Event>) -> Result<(), Error> {
        if stream == CONTROL_STREAM {
            self.control.extend_from_slice(bytes);
            return self.read_control(events);
        }
        if self.streams.len() >= STREAMS_MAX && !self.streams.contains_key(&stream) {
            return Err(Error::Protocol(format!("the daemon has over {STREAMS_MAX} streams open")));
        }
        self.streams.entry(stream).or_default().push(bytes);
        self.read_stream(stream, events)
    }

    /// Says that a one-way stream has ended: `finished` by the daemon, or else reset.
    pub fn end(&mut self, stream: u32, finished: bool, events: &mut Vec<Event>) -> Result<(), Error> {
        self.streams.get_mut(&stream).into_iter().for_each(|decoder| decoder.end(finished));
        let read = self.read_stream(stream, events);
        self.streams.remove(&stream);
        read
    }

    fn read_control(&mut self, events: &mut Vec<Event>) -> Result<(), Error> {
        while let Some(message) = framing::decode::<v1::DaemonMessage>(&mut self.control, limits::CONTROL_BYTES_MAX)? {
            if !std::mem::replace(&mut self.is_welcomed, true) {
                events.push(Event::Welcome(welcome_of(message.kind, STREAM_VERSION)?));
            } else if let Some(arrival) = message.kind.map(Arrival::of_control).transpose()?.flatten() {
                announce(arrival, events);
            }
        }
        Ok(())
    }

    fn read_stream(&mut self, stream: u32, events: &mut Vec<Event>) -> Result<(), Error> {
        let Some(decoder) = self.streams.get_mut(&stream) else { return Ok(()) };
        while let Some(arrival) = decoder.poll()? {
            if decoder.origin().is_none_or(|origin| self.generations.is_newest(origin)) {
                announce(arrival, events);
            }
        }
        Ok(())
    }
}

fn announce(arrival: Arrival, events: &mut Vec<Event>) {
    let update = match arrival {
        Arrival::Stream { view, rate, seek } => Update::Stream { view, rate, seek },
        Arrival::Frame { view, frame, bytes } => Update::Frame { view, frame, bytes, arrived: Instant::now() },
        Arrival::Timeline(timeline) => Update::Timeline(timeline),
        Arrival::Asset(hash, content) => {
            let keep =
                |content: Bytes| Asset::decode(hash, &content).inspect(|_| events.push(Event::Download(hash, content)));
            Update::Asset(hash, content.and_then(keep))
        }
    };
    events.push(Event::Update(update));
}

#[cfg(test)]
mod tests {
    use v1::{daemon_message, goodbye::Reason, stream_header};

    use super::*;

    fn said(kind: daemon_message::Kind) -> Bytes {
        framing::encode(&v1::DaemonMessage { kind: Some(kind) })
    }

    fn view_stream(generation: u32) -> Bytes {
        let view = v1::ViewStream { generation, tick_rate: 60, ..Default::default() };
        framing::encode(&v1::StreamHeader { kind: Some(stream_header::Kind::View(view)) })
    }

    #[test]
    fn a_goodbye_ends_the_session_after_what_came_before_it() {
        let welcome = daemon_message::Kind::Welcome(v1::Welcome { version: STREAM_VERSION, ..Default::default() });
        let goodbye = daemon_message::Kind::Goodbye(v1::Goodbye { reason: Reason::Limit.into(), ..Default::default() });
        let mut events = Vec::new();
        let end =
            Session::new("main", "").receive(CONTROL_STREAM, &[said(welcome), said(goodbye)].concat(), &mut events);
        assert!(matches!((&events[..], end), ([Event::Welcome(_)], Err(Error::Goodbye { reason: Reason::Limit, .. }))));
    }

    #[test]
    fn frames_of_a_replaced_stream_are_left_out() {
        let (mut session, mut events, frame) = (Session::default(), Vec::new(), framing::encode(&v1::Frame::default()));
        for (stream, bytes) in [(1, view_stream(0)), (2, view_stream(1)), (1, frame.clone()), (2, frame)] {
            session.receive(stream, &bytes, &mut events).unwrap();
        }
        let frames = events.iter().filter(|event| matches!(event, Event::Update(Update::Frame { .. })));
        assert_eq!((events.len(), frames.count()), (3, 1));
    }

    #[test]
    fn only_streams_that_are_open_count_against_the_limit() {
        let (mut session, events) = (Session::default(), &mut Vec::new());
        (1..=32).for_each(|stream| session.receive(stream, &[9], events).unwrap());
        assert!(session.receive(33, &[9], events).is_err());
        session.end(1, false, events).unwrap();
        session.receive(33, &[9], events).unwrap();
    }

    #[test]
    fn the_daemon_is_asked_for_an_asset_only_once_the_cache_has_failed() {
        let (mut session, hash) = (Session::default(), AssetHash::of(b"whole"));
        let request = Kind::AssetRequest(v1::AssetRequest { hash: hash.to_bytes() });
        session.send(request.clone());
        assert_eq!((session.take_outgoing(), session.take_lookups()), (Vec::new(), vec![hash]));
        assert!(session.looked_up(hash, Some(b"damaged")).is_none());
        assert_eq!(session.take_outgoing(), framing::encode(&v1::ClientMessage { kind: Some(request) }));
    }
}
