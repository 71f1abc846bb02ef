//! One WebTransport session, as bytes in and events out. The page owns the streams, and numbers them.

use std::collections::BTreeMap;

use bytes::{Bytes, BytesMut};
use emberline_proto::v1::{self, client_message::Kind};
use emberline_proto::{AssetHash, STREAM_VERSION, framing, limits};
use emberline_transport::{Arrival, Error, Generations, StreamDecoder, welcome_of};
use emberline_viewer::{Asset, Update};
use web_time::Instant;

/// The number of the session's one two-way stream.
pub const CONTROL_STREAM: u32 = 0;

/// The most one-way streams that are read at a time. A browser would take many more than a native client does.
const STREAMS_MAX: usize = 32;

/// Something that a session has made of the bytes that it received.
#[derive(Debug)]
pub enum Event {
    /// The daemon has accepted the hello.
    Welcome(v1::Welcome),
    /// There is a new stream, frame, timeline or asset for the player.
    Update(Update),
    /// An asset has come over the network, and is worth keeping in the cache.
    Download(AssetHash, Bytes),
}

/// The state of one session, from its hello to its end.
#[derive(Debug, Default)]
pub struct Session {
    /// Whether the daemon's answer to the hello has been read.
    has_handshake_ended: bool,
    /// The bytes of the control stream that do not yet make a whole message.
    unread_control: BytesMut,
    /// The decoder of each one-way stream that is open, by the page's number for it.
    streams: BTreeMap<u32, StreamDecoder>,
    /// The record of which stream is each view's newest.
    generations: Generations,
    /// The bytes that the page has yet to write to the control stream.
    outgoing: Vec<u8>,
    /// The assets that the cache has yet to be asked for.
    lookups: Vec<AssetHash>,
}

impl Session {
    /// Makes a session that has its hello to send.
    pub fn new(stage: &str, token: &str) -> Self {
        let hello = v1::Hello {
            version: STREAM_VERSION,
            role: v1::hello::Role::Viewer.into(),
            stage: stage.into(),
            token: token.into(),
            ..Default::default()
        };
        let mut session = Self::default();
        session.write(Kind::Hello(hello));
        session
    }

    /// Queues a message for the daemon. A request for an asset goes to the cache first.
    pub fn send(&mut self, kind: Kind) {
        match kind {
            Kind::AssetRequest(request) => {
                if let Some(hash) = AssetHash::from_bytes(&request.hash) {
                    self.lookups.push(hash);
                }
            }
            other => self.write(other),
        }
    }

    /// Takes the bytes to write to the control stream.
    pub fn take_outgoing(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.outgoing)
    }

    /// Takes the assets to look for in the cache. Each must be answered with [`Self::looked_up`].
    pub fn take_lookups(&mut self) -> Vec<AssetHash> {
        std::mem::take(&mut self.lookups)
    }

    /// Handles what the cache had for an asset. The daemon is asked for one that was missing or damaged.
    pub fn looked_up(&mut self, hash: AssetHash, content: Option<&[u8]>) -> Option<Event> {
        if let Some(content) = content
            && let Ok(asset) = Asset::decode(hash, content)
        {
            return Some(Event::Update(Update::Asset(hash, Ok(asset))));
        }
        self.write(Kind::AssetRequest(v1::AssetRequest { hash: hash.to_bytes() }));
        None
    }

    /// Handles a stream's next bytes. An error, which may be the daemon's goodbye, ends the session.
    pub fn receive(&mut self, stream: u32, bytes: &[u8], events: &mut Vec<Event>) -> Result<(), Error> {
        if stream == CONTROL_STREAM {
            self.unread_control.extend_from_slice(bytes);
            return self.read_control(events);
        }
        let is_new = !self.streams.contains_key(&stream);
        if is_new && self.streams.len() >= STREAMS_MAX {
            return Err(Error::Protocol(format!("the daemon has over {STREAMS_MAX} streams open")));
        }
        self.streams.entry(stream).or_default().push(bytes);
        self.read_stream(stream, events)
    }

    /// Handles the end of a one-way stream, which the daemon has either `finished` or reset.
    pub fn end(&mut self, stream: u32, finished: bool, events: &mut Vec<Event>) -> Result<(), Error> {
        if let Some(decoder) = self.streams.get_mut(&stream) {
            decoder.end(finished);
        }
        let outcome = self.read_stream(stream, events);
        self.streams.remove(&stream);
        outcome
    }

    fn write(&mut self, kind: Kind) {
        self.outgoing.extend(framing::encode(&v1::ClientMessage { kind: Some(kind) }));
    }

    fn read_control(&mut self, events: &mut Vec<Event>) -> Result<(), Error> {
        while let Some(message) =
            framing::decode::<v1::DaemonMessage>(&mut self.unread_control, limits::CONTROL_BYTES_MAX)?
        {
            if !self.has_handshake_ended {
                self.has_handshake_ended = true;
                events.push(Event::Welcome(welcome_of(message.kind, STREAM_VERSION)?));
            } else if let Some(kind) = message.kind
                && let Some(arrival) = Arrival::of_control(kind)?
            {
                push_events(arrival, events);
            }
        }
        Ok(())
    }

    fn read_stream(&mut self, stream: u32, events: &mut Vec<Event>) -> Result<(), Error> {
        let Some(decoder) = self.streams.get_mut(&stream) else { return Ok(()) };
        while let Some(arrival) = decoder.poll()? {
            // Streams are not ordered among themselves, so a replaced one may still deliver frames.
            let is_current = decoder.stream_id().is_none_or(|stream_id| self.generations.is_newest(stream_id));
            if is_current {
                push_events(arrival, events);
            }
        }
        Ok(())
    }
}

/// Adds the update that an arrival makes, and before it the download of an asset that decodes.
fn push_events(arrival: Arrival, events: &mut Vec<Event>) {
    let update = match arrival {
        Arrival::Stream { view, rate, seek } => Update::Stream { view, rate, seek },
        Arrival::Frame { view, frame, bytes } => Update::Frame { view, frame, bytes, arrived: Instant::now() },
        Arrival::Timeline(timeline) => Update::Timeline(timeline),
        Arrival::Asset(hash, Ok(content)) => {
            let asset = Asset::decode(hash, &content);
            if asset.is_ok() {
                events.push(Event::Download(hash, content));
            }
            Update::Asset(hash, asset)
        }
        Arrival::Asset(hash, Err(cause)) => Update::Asset(hash, Err(cause)),
    };
    events.push(Event::Update(update));
}

#[cfg(test)]
mod tests {
    use v1::{daemon_message, goodbye::Reason, stream_header};

    use super::*;

    fn control_message(kind: daemon_message::Kind) -> Bytes {
        framing::encode(&v1::DaemonMessage { kind: Some(kind) })
    }

    fn view_stream_header(generation: u32) -> Bytes {
        let view = v1::ViewStream { generation, tick_rate: 60, ..Default::default() };
        framing::encode(&v1::StreamHeader { kind: Some(stream_header::Kind::View(view)) })
    }

    #[test]
    fn a_goodbye_ends_the_session_after_what_came_before_it() {
        let welcome = daemon_message::Kind::Welcome(v1::Welcome { version: STREAM_VERSION, ..Default::default() });
        let goodbye = daemon_message::Kind::Goodbye(v1::Goodbye { reason: Reason::Limit.into(), ..Default::default() });
        let bytes = [control_message(welcome), control_message(goodbye)].concat();
        let mut events = Vec::new();

        let outcome = Session::new("main", "").receive(CONTROL_STREAM, &bytes, &mut events);

        assert!(matches!(events[..], [Event::Welcome(_)]));
        assert!(matches!(outcome, Err(Error::Goodbye { reason: Reason::Limit, .. })));
    }

    #[test]
    fn frames_of_a_replaced_stream_are_left_out() {
        let mut session = Session::default();
        let mut events = Vec::new();
        let frame = framing::encode(&v1::Frame::default());

        session.receive(1, &view_stream_header(0), &mut events).unwrap();
        session.receive(2, &view_stream_header(1), &mut events).unwrap();
        session.receive(1, &frame, &mut events).unwrap();
        session.receive(2, &frame, &mut events).unwrap();

        // The events are the starts of the two streams, and the second one's frame.
        assert_eq!(events.len(), 3);
        let frames = events.iter().filter(|event| matches!(event, Event::Update(Update::Frame { .. })));
        assert_eq!(frames.count(), 1);
    }

    #[test]
    fn only_streams_that_are_open_count_against_the_limit() {
        let mut session = Session::default();
        let events = &mut Vec::new();
        // This is the length of a header that never comes, so each stream stays open.
        let first_byte = [9];
        for stream in 1..=32 {
            session.receive(stream, &first_byte, events).unwrap();
        }
        assert!(session.receive(33, &first_byte, events).is_err());

        session.end(1, false, events).unwrap();

        session.receive(33, &first_byte, events).unwrap();
    }

    #[test]
    fn the_daemon_is_asked_for_an_asset_only_once_the_cache_has_failed() {
        let mut session = Session::default();
        let hash = AssetHash::of(b"whole");
        let request = Kind::AssetRequest(v1::AssetRequest { hash: hash.to_bytes() });

        session.send(request.clone());
        assert!(session.take_outgoing().is_empty());
        assert_eq!(session.take_lookups(), [hash]);

        assert!(session.looked_up(hash, Some(b"damaged")).is_none());
        assert_eq!(session.take_outgoing(), framing::encode(&v1::ClientMessage { kind: Some(request) }));
    }
}
