//! What a daemon's streams bring a viewer, as bytes in and [`Arrival`]s out. Native and browser viewers share it.

use std::collections::BTreeMap;

use bytes::{Bytes, BytesMut};
use emberline_proto::v1::{self, daemon_message, goodbye::Reason, stream_header};
use emberline_proto::{AssetHash, TickRate, framing, limits};

use crate::Error;

/// The daemon's answer to a hello of version `ours`.
pub fn welcome_of(answer: Option<daemon_message::Kind>, ours: u32) -> Result<v1::Welcome, Error> {
    match answer {
        Some(daemon_message::Kind::Welcome(welcome)) if welcome.version == ours => Ok(welcome),
        Some(daemon_message::Kind::Welcome(welcome)) => Err(Error::Version { ours, theirs: welcome.version }),
        Some(daemon_message::Kind::Goodbye(goodbye)) if goodbye.reason() == Reason::WrongVersion => {
            Err(Error::Version { ours, theirs: goodbye.version })
        }
        Some(daemon_message::Kind::Goodbye(goodbye)) => Err(goodbye.into()),
        _ => Err(Error::Protocol("the daemon did not answer the hello with a welcome".into())),
    }
}

/// Something that has come whole.
#[derive(Debug, PartialEq)]
pub enum Arrival {
    /// A view's stream begins.
    Stream {
        /// Whose.
        view: u32,
        /// The stage's.
        rate: TickRate,
        /// That of the playhead that it answers.
        seek: u32,
    },
    /// The stream's next frame.
    Frame {
        /// Whose.
        view: u32,
        /// The frame.
        frame: Box<v1::Frame>,
        /// Its size on the wire.
        bytes: u64,
    },
    /// The answer to a request for the timeline.
    Timeline(v1::Timeline),
    /// An asset's content, not yet checked against its hash, or why it did not come.
    Asset(AssetHash, Result<Bytes, String>),
}

impl Arrival {
    /// What a control message after the welcome means to a viewer, if anything. A goodbye is an error.
    pub fn of_control(message: daemon_message::Kind) -> Result<Option<Self>, Error> {
        Ok(match message {
            daemon_message::Kind::Goodbye(goodbye) => return Err(goodbye.into()),
            daemon_message::Kind::AssetMissing(missing) => {
                Some(Self::Asset(hash_of(&missing.hash)?, Err("the daemon does not have it".into())))
            }
            daemon_message::Kind::Timeline(timeline) => Some(Self::Timeline(timeline)),
            _ => None,
        })
    }
}

fn hash_of(bytes: &[u8]) -> Result<AssetHash, Error> {
    AssetHash::from_bytes(bytes).ok_or_else(|| Error::Protocol("an asset's hash is not 32 bytes".into()))
}

/// One of a view's streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// Whose.
    pub view: u32,
    generation: u32,
}

/// Tells a view's newest stream from those that it has replaced, whose frames may still be on their way.
#[derive(Debug, Default)]
pub struct Generations(BTreeMap<u32, u32>);

impl Generations {
    /// Whether no later stream of the view has been seen. A view past the connection's limit has no stream.
    pub fn is_newest(&mut self, Origin { view, generation }: Origin) -> bool {
        let has_room = self.0.len() < limits::CONNECTION_VIEWS_MAX || self.0.contains_key(&view);
        let raise = |newest: &mut u32| *newest = generation.max(*newest);
        has_room && *self.0.entry(view).and_modify(raise).or_insert(generation) == generation
    }

    /// Frees the place of a view that was closed.
    pub fn forget(&mut self, view: u32) {
        self.0.remove(&view);
    }
}

#[derive(Clone, Copy, Debug, Default)]
enum Part {
    #[default]
    Header,
    Frames(Origin),
    Content(AssetHash, u64),
    /// It has been refused, or is of a kind from a newer daemon.
    Nothing,
}

/// One of the daemon's one-way streams. Its memory grows with the bytes that arrive, never with a declared length.
#[derive(Debug, Default)]
pub struct StreamDecoder {
    buffer: BytesMut,
    part: Part,
    /// Once it has ended, whether it was finished.
    ended: Option<bool>,
}

impl StreamDecoder {
    /// Takes the next bytes. Poll until there is nothing before pushing more.
    pub fn push(&mut self, bytes: &[u8]) {
        if !self.is_done() {
            self.buffer.extend_from_slice(bytes);
        }
    }

    /// Says that the stream has ended: `finished` by the daemon, or else reset, as a view's is to be replaced.
    pub fn end(&mut self, finished: bool) {
        self.ended = Some(finished);
    }

    /// Whether further bytes would be thrown away.
    pub fn is_done(&self) -> bool {
        self.ended.is_some() || matches!(self.part, Part::Nothing)
    }

    /// Whose frames it carries, once that is known.
    pub fn origin(&self) -> Option<Origin> {
        if let Part::Frames(origin) = self.part { Some(origin) } else { None }
    }

    /// The next thing that has come whole. An error is the whole connection's; an asset's own is in its arrival.
    pub fn poll(&mut self) -> Result<Option<Arrival>, Error> {
        let held = self.buffer.len();
        match self.part {
            Part::Header => match self.message::<v1::StreamHeader>(limits::CONTROL_BYTES_MAX)? {
                Some(header) => self.begin(header),
                None => Ok(None),
            },
            Part::Frames(Origin { view, .. }) => {
                let frame = self.message(limits::FRAME_BYTES_MAX)?;
                Ok(frame.map(|frame| Arrival::Frame { view, frame, bytes: (held - self.buffer.len()) as u64 }))
            }
            Part::Content(hash, size_bytes) => {
                Ok(self.content(size_bytes).map(|content| Arrival::Asset(hash, content)))
            }
            Part::Nothing => Ok(None),
        }
    }

    fn message<M: prost::Message + Default>(&mut self, limit_bytes: usize) -> Result<Option<M>, Error> {
        match framing::decode(&mut self.buffer, limit_bytes)? {
            None if self.ended == Some(true) && !self.buffer.is_empty() => {
                Err(Error::Protocol("the stream ends within a message".into()))
            }
            message => Ok(message),
        }
    }

    fn begin(&mut self, header: v1::StreamHeader) -> Result<Option<Arrival>, Error> {
        match header.kind {
            Some(stream_header::Kind::View(v1::ViewStream { view, generation, tick_rate, seek, .. })) => {
                let rate =
                    TickRate::new(tick_rate).ok_or_else(|| Error::Protocol("a tick rate is out of range".into()))?;
                self.part = Part::Frames(Origin { view, generation });
                return Ok(Some(Arrival::Stream { view, rate, seek }));
            }
            Some(stream_header::Kind::Asset(asset)) => {
                self.part = Part::Content(hash_of(&asset.hash)?, asset.size_bytes)
            }
            None => self.part = Part::Nothing,
        }
        self.poll()
    }

    /// `None` until its outcome is known.
    fn content(&mut self, size_bytes: u64) -> Option<Result<Bytes, String>> {
        let (held, limit) = (self.buffer.len() as u64, limits::ASSET_BYTES_MAX as u64);
        let outcome = match self.ended {
            _ if size_bytes > limit => Err(format!("it is {size_bytes} bytes; the limit is {limit}")),
            None if held <= size_bytes => return None,
            Some(false) => Err(Error::Reset.to_string()),
            _ if held != size_bytes => {
                Err(format!("its stream is not the {size_bytes} bytes that its header declares"))
            }
            _ => Ok(()),
        };
        self.part = Part::Nothing;
        let content = std::mem::take(&mut self.buffer).freeze();
        Some(outcome.map(|()| content))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn header(kind: stream_header::Kind) -> Bytes {
        framing::encode(&v1::StreamHeader { kind: Some(kind) })
    }

    fn decode(chunks: &[&[u8]], finished: bool) -> Result<Vec<Arrival>, Error> {
        let (mut decoder, mut arrivals) = (StreamDecoder::default(), Vec::new());
        for chunk in chunks.iter().map(Some).chain([None]) {
            match chunk {
                Some(bytes) => decoder.push(bytes),
                None => decoder.end(finished),
            }
            while let Some(arrival) = decoder.poll()? {
                arrivals.push(arrival);
            }
        }
        Ok(arrivals)
    }

    #[test]
    fn frames_come_whole_however_the_bytes_are_cut_and_only_a_reset_may_cut_one() {
        let view = v1::ViewStream { view: 3, tick_rate: 60, seek: 2, ..Default::default() };
        let frame = v1::Frame { tick: 7, ..Default::default() };
        let encoded = framing::encode(&frame);
        let bytes = [header(stream_header::Kind::View(view)), encoded.clone()].concat();
        let whole = [
            Arrival::Stream { view: 3, rate: TickRate::new(60).unwrap(), seek: 2 },
            Arrival::Frame { view: 3, frame: frame.into(), bytes: encoded.len() as u64 },
        ];
        for cut in 0..bytes.len() {
            assert_eq!(decode(&[&bytes[..cut], &bytes[cut..]], true).unwrap(), whole);
        }
        let cut = [&bytes[..bytes.len() - 1]];
        assert_eq!(decode(&cut, false).unwrap(), whole[..1]);
        assert!(matches!(decode(&cut, true), Err(Error::Protocol(_))));
    }

    #[test]
    fn an_asset_of_another_size_or_over_the_limit_or_reset_fails_alone_and_once() {
        let hash = AssetHash::of(b"abc");
        for (size_bytes, finished, fault) in [
            (3, true, None),
            (2, true, Some("not the 2 bytes")),
            (4, true, Some("not the 4 bytes")),
            (3, false, Some("reset")),
            (u64::MAX, true, Some("the limit is")),
        ] {
            let header = header(stream_header::Kind::Asset(v1::AssetStream { hash: hash.to_bytes(), size_bytes }));
            match (&decode(&[&header, b"a", b"bc"], finished).unwrap()[..], fault) {
                ([Arrival::Asset(_, Ok(content))], None) => assert_eq!(content[..], *b"abc"),
                ([Arrival::Asset(_, Err(cause))], Some(fault)) => assert!(cause.contains(fault), "{cause}"),
                other => panic!("{other:?}"),
            }
        }
    }

    #[test]
    fn a_stream_of_an_unknown_kind_is_passed_over() {
        assert_eq!(decode(&[&[0], &[0xff; 20]], true).unwrap(), []);
    }
}
