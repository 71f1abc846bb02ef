//! Decodes one of the daemon's one-way streams.
//!
//! # How it works
//! A stream's header says what the rest of it is.
//!
//! ```text
//!           ┌─▶ Frames, for as long as the stream lasts
//! Header ───┼─▶ Asset, until the stream ends or is too long ──┐
//!           └─────────────────────────────────────────────────┴─▶ Ignoring
//! ```

use bytes::{Bytes, BytesMut};
use emberline_proto::v1::{self, stream_header};
use emberline_proto::{AssetHash, TickRate, framing, limits};

use super::arrival::{Arrival, read_asset_hash};
use super::generations::ViewStreamId;
use crate::error::Error;

/// What the next bytes of a stream are.
#[derive(Clone, Copy, Debug, Default)]
enum State {
    #[default]
    Header,
    Frames(ViewStreamId),
    Asset {
        hash: AssetHash,
        declared_bytes: u64,
    },
    /// The stream's asset has been delivered or refused, or the stream is of a kind from a newer daemon.
    Ignoring,
}

/// How a stream ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ending {
    /// The daemon wrote all that it meant to.
    Finished,
    /// The daemon abandoned the stream, which may cut a message short.
    Reset,
}

/// Decodes one of the daemon's one-way streams. Its memory grows with the bytes that arrive, never with a declared length.
#[derive(Debug, Default)]
pub struct StreamDecoder {
    buffer: BytesMut,
    state: State,
    ending: Option<Ending>,
}

impl StreamDecoder {
    /// Takes the stream's next bytes. Poll until there is nothing before pushing more.
    pub fn push(&mut self, bytes: &[u8]) {
        if !self.is_done() {
            self.buffer.extend_from_slice(bytes);
        }
    }

    /// Says that the stream has ended: `finished` by the daemon, or else reset, as a view's stream is to be replaced.
    pub fn end(&mut self, finished: bool) {
        self.ending = Some(if finished { Ending::Finished } else { Ending::Reset });
    }

    /// Whether further bytes would be thrown away.
    pub fn is_done(&self) -> bool {
        self.ending.is_some() || matches!(self.state, State::Ignoring)
    }

    /// Which view's stream this is, once its header has said that it carries frames.
    pub fn stream_id(&self) -> Option<ViewStreamId> {
        match self.state {
            State::Frames(stream_id) => Some(stream_id),
            State::Header | State::Asset { .. } | State::Ignoring => None,
        }
    }

    /// The next thing that has come whole. An error is the whole connection's; an asset's own is in its arrival.
    pub fn poll(&mut self) -> Result<Option<Arrival>, Error> {
        match self.state {
            State::Header => self.poll_header(),
            State::Frames(stream_id) => self.poll_frame(stream_id.view),
            State::Asset { hash, declared_bytes } => {
                let content = self.poll_asset(declared_bytes);
                Ok(content.map(|content| Arrival::Asset(hash, content)))
            }
            State::Ignoring => Ok(None),
        }
    }

    fn poll_header(&mut self) -> Result<Option<Arrival>, Error> {
        let Some(header) = self.take_message::<v1::StreamHeader>(limits::CONTROL_BYTES_MAX)? else { return Ok(None) };
        match header.kind {
            Some(stream_header::Kind::View(stream)) => {
                let Some(rate) = TickRate::new(stream.tick_rate) else {
                    return Err(Error::Protocol("a tick rate is out of range".into()));
                };
                self.state = State::Frames(ViewStreamId { view: stream.view, generation: stream.generation });
                Ok(Some(Arrival::Stream { view: stream.view, rate, seek: stream.seek }))
            }
            Some(stream_header::Kind::Asset(stream)) => {
                self.state = State::Asset { hash: read_asset_hash(&stream.hash)?, declared_bytes: stream.size_bytes };
                // The header is no arrival by itself, and the asset's outcome may be known already.
                self.poll()
            }
            None => {
                self.state = State::Ignoring;
                Ok(None)
            }
        }
    }

    fn poll_frame(&mut self, view: u32) -> Result<Option<Arrival>, Error> {
        let buffered_before = self.buffer.len();
        let Some(frame) = self.take_message(limits::FRAME_BYTES_MAX)? else { return Ok(None) };
        let bytes = (buffered_before - self.buffer.len()) as u64;
        Ok(Some(Arrival::Frame { view, frame, bytes }))
    }

    /// The asset's content, or why it is refused. Returns `None` until that is known.
    fn poll_asset(&mut self, declared_bytes: u64) -> Option<Result<Bytes, String>> {
        let limit_bytes = limits::ASSET_BYTES_MAX as u64;
        let received_bytes = self.buffer.len() as u64;
        let could_still_succeed = declared_bytes <= limit_bytes && received_bytes <= declared_bytes;
        if self.ending.is_none() && could_still_succeed {
            return None;
        }

        self.state = State::Ignoring;
        let content = std::mem::take(&mut self.buffer).freeze();
        Some(if declared_bytes > limit_bytes {
            Err(format!("it is {declared_bytes} bytes; the limit is {limit_bytes}"))
        } else if self.ending == Some(Ending::Reset) {
            Err(Error::Reset.to_string())
        } else if received_bytes != declared_bytes {
            Err(format!("its stream is not the {declared_bytes} bytes that its header declares"))
        } else {
            Ok(content)
        })
    }

    fn take_message<M: prost::Message + Default>(&mut self, limit_bytes: usize) -> Result<Option<M>, Error> {
        let message = framing::decode(&mut self.buffer, limit_bytes)?;
        let has_partial_message = message.is_none() && !self.buffer.is_empty();
        if has_partial_message && self.ending == Some(Ending::Finished) {
            return Err(Error::truncated_message());
        }
        Ok(message)
    }
}

#[cfg(test)]
mod tests {
    use super::Ending::{Finished, Reset};
    use super::*;

    fn header(kind: stream_header::Kind) -> Bytes {
        framing::encode(&v1::StreamHeader { kind: Some(kind) })
    }

    fn poll_all(decoder: &mut StreamDecoder, arrivals: &mut Vec<Arrival>) -> Result<(), Error> {
        while let Some(arrival) = decoder.poll()? {
            arrivals.push(arrival);
        }
        Ok(())
    }

    /// All that a stream brings, when its bytes come in these chunks and it then ends.
    fn decode(chunks: &[&[u8]], ending: Ending) -> Result<Vec<Arrival>, Error> {
        let mut decoder = StreamDecoder::default();
        let mut arrivals = Vec::new();
        for chunk in chunks {
            decoder.push(chunk);
            poll_all(&mut decoder, &mut arrivals)?;
        }
        decoder.end(ending == Finished);
        poll_all(&mut decoder, &mut arrivals)?;
        Ok(arrivals)
    }

    #[test]
    fn frames_come_whole_however_the_bytes_are_cut_and_only_a_reset_may_cut_one() {
        let stream = v1::ViewStream { view: 3, tick_rate: 60, seek: 2, ..Default::default() };
        let frame = v1::Frame { tick: 7, ..Default::default() };
        let encoded_frame = framing::encode(&frame);
        let bytes = [header(stream_header::Kind::View(stream)), encoded_frame.clone()].concat();
        let expected = [
            Arrival::Stream { view: 3, rate: TickRate::new(60).unwrap(), seek: 2 },
            Arrival::Frame { view: 3, frame: frame.into(), bytes: encoded_frame.len() as u64 },
        ];
        for cut in 0..bytes.len() {
            assert_eq!(decode(&[&bytes[..cut], &bytes[cut..]], Finished).unwrap(), expected);
        }

        let all_but_the_last_byte = [&bytes[..bytes.len() - 1]];
        assert_eq!(decode(&all_but_the_last_byte, Reset).unwrap(), expected[..1]);
        assert!(matches!(decode(&all_but_the_last_byte, Finished), Err(Error::Protocol(_))));
    }

    #[test]
    fn an_asset_of_another_size_or_over_the_limit_or_reset_fails_alone_and_once() {
        let hash = AssetHash::of(b"abc");
        for (size_bytes, ending, expected_fault) in [
            (3, Finished, None),
            (2, Finished, Some("not the 2 bytes")),
            (4, Finished, Some("not the 4 bytes")),
            (3, Reset, Some("reset")),
            (u64::MAX, Finished, Some("the limit is")),
        ] {
            let header = header(stream_header::Kind::Asset(v1::AssetStream { hash: hash.to_bytes(), size_bytes }));
            let arrivals = decode(&[&header, b"a", b"bc"], ending).unwrap();
            let [Arrival::Asset(_, outcome)] = &arrivals[..] else { panic!("{arrivals:?}") };
            match expected_fault {
                None => assert_eq!(outcome.as_ref().unwrap()[..], *b"abc"),
                Some(fault) => assert!(outcome.as_ref().unwrap_err().contains(fault), "{outcome:?}"),
            }
        }
    }

    #[test]
    fn a_stream_of_an_unknown_kind_is_passed_over() {
        let empty_header = [0];
        assert_eq!(decode(&[&empty_header, &[0xff; 20]], Finished).unwrap(), []);
    }
}
