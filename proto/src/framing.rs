//! Puts messages on a byte stream, and takes them off it.
//!
//! # How it works
//! Each message is preceded by its length, as a protobuf varint. A message of 300 bytes takes 302:
//!
//! ```text
//! | ac 02 | 300 bytes of protobuf | the next length…
//! ```
//!
//! A limit on the length does not bound the memory that decoding takes: an empty nested message is 2 bytes on the wire,
//! and decodes to a struct of up to 200. So before a long message is decoded its *parts*, which are its fields that
//! have a length, are counted against a limit too.

use bytes::{Buf, Bytes, BytesMut};
use prost::Message;
use prost::encoding::{WireType, decode_key, decode_varint};

/// The longest varint: 64 bits, at 7 bits a byte.
const PREFIX_BYTES_MAX: usize = 10;
/// The bit of a varint's byte that says that another byte follows.
const VARINT_CONTINUES: u8 = 0x80;
/// The size of an empty part: one byte for its key, and one for its length.
const PART_BYTES_MIN: usize = 2;
/// A message may have one part for each this many bytes of its limit.
const LIMIT_BYTES_PER_PART: usize = 16;
/// Parts are counted to this depth, which is past that of any message in the protocol.
const DEPTH_MAX: u32 = 12;

/// Why a stream's bytes are no message. The stream cannot be read further.
#[derive(Debug, thiserror::Error)]
pub enum FramingError {
    /// The length prefix is over the limit.
    #[error("a message of {length_bytes} bytes is over the limit of {limit_bytes}")]
    TooLong {
        /// The length that the prefix declares.
        length_bytes: usize,
        /// The longest message that the stream allows.
        limit_bytes: usize,
    },
    /// The message has more parts than this limit, so it would decode to far more memory than its size suggests.
    #[error("a message has more parts than the limit of {0}")]
    TooManyParts(usize),
    /// The prefix or the body is not protobuf of the expected type.
    #[error("the bytes are no valid message: {0}")]
    Malformed(#[from] prost::DecodeError),
}

/// Encodes a message with its length prefix.
pub fn encode(message: &impl Message) -> Bytes {
    message.encode_length_delimited_to_vec().into()
}

/// Takes the first message off `buffer`, or returns `None` if not all of it has arrived.
///
/// A length is checked against `limit_bytes` as soon as it is known, and allocates nothing by itself.
pub fn decode<M: Message + Default>(buffer: &mut BytesMut, limit_bytes: usize) -> Result<Option<M>, FramingError> {
    if is_unfinished_prefix(buffer) {
        return Ok(None);
    }
    let mut after_prefix = &buffer[..];
    let length_bytes = prost::decode_length_delimiter(&mut after_prefix)?;
    if length_bytes > limit_bytes {
        return Err(FramingError::TooLong { length_bytes, limit_bytes });
    }
    let Some(body) = after_prefix.get(..length_bytes) else { return Ok(None) };
    check_parts(body, limit_bytes / LIMIT_BYTES_PER_PART)?;

    let prefix_bytes = buffer.len() - after_prefix.len();
    buffer.advance(prefix_bytes);
    // Decoding from `Bytes` lets the message's blocks share the buffer's memory.
    let body = buffer.split_to(length_bytes).freeze();
    Ok(Some(M::decode(body)?))
}

/// Whether the bytes could be the start of a length prefix whose last byte has yet to arrive.
fn is_unfinished_prefix(bytes: &[u8]) -> bool {
    bytes.len() < PREFIX_BYTES_MAX && bytes.iter().all(|byte| byte & VARINT_CONTINUES != 0)
}

fn check_parts(body: &[u8], parts_max: usize) -> Result<(), FramingError> {
    // Most messages are too short to hold that many parts, and need no counting.
    let could_have_too_many = body.len() / PART_BYTES_MIN > parts_max;
    if could_have_too_many && count_parts(body, 0) > parts_max {
        return Err(FramingError::TooManyParts(parts_max));
    }
    Ok(())
}

/// Counts the fields that have a length, at any depth.
///
/// With no schema, text and packed numbers look like nested messages, and may add a few to the count.
fn count_parts(mut body: &[u8], depth: u32) -> usize {
    let mut count = 0;
    while let Ok((_, wire_type)) = decode_key(&mut body) {
        let Some(content) = take_field_content(&mut body, wire_type) else { break };
        if wire_type != WireType::LengthDelimited {
            continue;
        }
        count += 1;
        if depth < DEPTH_MAX && content.len() >= PART_BYTES_MIN {
            count += count_parts(content, depth + 1);
        }
    }
    count
}

/// Takes what follows a field's key off `body`. Returns `None` if that is cut short or malformed.
fn take_field_content<'a>(body: &mut &'a [u8], wire_type: WireType) -> Option<&'a [u8]> {
    let length = match wire_type {
        WireType::Varint => {
            // Reading a varint passes over it, so nothing of the field is left.
            decode_varint(body).ok()?;
            0
        }
        WireType::LengthDelimited => prost::decode_length_delimiter(&mut *body).ok()?,
        WireType::SixtyFourBit => size_of::<u64>(),
        WireType::ThirtyTwoBit => size_of::<u32>(),
        WireType::StartGroup | WireType::EndGroup => 0,
    };
    body.split_off(..length)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::v1::{EventBatch, Hello, Spawn, Target};

    #[test]
    fn a_message_is_taken_only_when_its_last_byte_arrives() {
        let hello = Hello { stage: "s".repeat(300), ..Hello::default() };
        let bytes = encode(&hello);
        let (last_byte, earlier_bytes) = bytes.split_last().unwrap();

        let mut buffer = BytesMut::new();
        for byte in earlier_bytes {
            buffer.extend_from_slice(&[*byte]);
            assert_eq!(decode::<Hello>(&mut buffer, 1000).unwrap(), None);
        }
        buffer.extend_from_slice(&[*last_byte]);
        assert_eq!(decode::<Hello>(&mut buffer, 1000).unwrap(), Some(hello));
        assert!(buffer.is_empty());
    }

    #[test]
    fn a_length_over_the_limit_is_refused_before_its_body() {
        // The varint of 1,001, which is 0x69 + 7 × 128.
        let mut prefix = BytesMut::from(&[0xe9, 0x07][..]);
        let error = decode::<Hello>(&mut prefix, 1000).unwrap_err();
        assert_eq!(error.to_string(), "a message of 1001 bytes is over the limit of 1000");
    }

    #[test]
    fn a_small_message_of_very_many_empty_parts_is_refused_before_it_is_decoded() {
        let decode_with_targets = |count| {
            let spawn = Spawn { targets: vec![Target::default(); count], ..Spawn::default() };
            let event_batch = EventBatch { events: vec![spawn.into()], ..EventBatch::default() };
            decode::<EventBatch>(&mut encode(&event_batch).into(), 1600)
        };
        // A limit of 1,600 bytes allows 100 parts, of which the event and its spawn are two.
        assert!(decode_with_targets(98).is_ok());
        assert!(matches!(decode_with_targets(99), Err(FramingError::TooManyParts(100))));
    }

    #[test]
    fn an_endless_prefix_and_a_bad_body_are_malformed() {
        for bytes in [&[0xff; 10][..], &[2, 0xff, 0xff]] {
            let decoded = decode::<Hello>(&mut BytesMut::from(bytes), 1000);
            assert!(matches!(decoded, Err(FramingError::Malformed(_))));
        }
    }
}
