//! Messages on a byte stream: each is preceded by its length as a protobuf varint.

use bytes::{Buf, Bytes, BytesMut};
use prost::Message;

/// Why a stream's bytes are no message. The stream cannot be read further.
#[derive(Debug, thiserror::Error)]
pub enum FramingError {
    /// The length prefix is over the limit.
    #[error("a message of {length_bytes} bytes is over the limit of {limit_bytes}")]
    TooLong {
        /// What the prefix declares.
        length_bytes: usize,
        /// What the stream allows.
        limit_bytes: usize,
    },
    /// It would decode to far more memory than its size suggests.
    #[error("a message has more parts than the limit of {0}")]
    TooIntricate(usize),
    /// The prefix or the body is not protobuf of the expected type.
    #[error("the bytes are no valid message: {0}")]
    Malformed(#[from] prost::DecodeError),
}

/// A varint of 64 bits takes at most this.
const PREFIX_BYTES_MAX: usize = 10;

/// A message may have one part for each this many bytes of its limit. An empty part is two bytes, and decodes to up to 200.
const BYTES_PER_PART: usize = 16;
/// Past that of any message here.
const DEPTH_MAX: u32 = 12;

/// Counts the fields that have a length, at any depth. With no schema, text and packed numbers may add a few.
fn parts(mut body: &[u8], depth: u32) -> usize {
    use prost::encoding::{WireType, decode_key, decode_varint};
    let mut count = 0;
    while let Ok((_, kind)) = decode_key(&mut body) {
        let length = match kind {
            WireType::Varint => decode_varint(&mut body).map(|_| 0).ok(),
            WireType::LengthDelimited => prost::decode_length_delimiter(&mut body).ok(),
            WireType::SixtyFourBit => Some(8),
            WireType::ThirtyTwoBit => Some(4),
            WireType::StartGroup | WireType::EndGroup => Some(0),
        };
        let Some(field) = length.and_then(|length| body.split_off(..length)) else { break };
        if kind == WireType::LengthDelimited {
            count += 1 + if depth < DEPTH_MAX && length > Some(1) { parts(field, depth + 1) } else { 0 };
        }
    }
    count
}

/// A message with its length prefix.
pub fn encode(message: &impl Message) -> Bytes {
    message.encode_length_delimited_to_vec().into()
}

/// Takes the first message off `buffer`, or returns `None` if not all of it has arrived.
///
/// A length is checked against `limit_bytes` as soon as it is known, and allocates nothing by itself.
pub fn decode<M: Message + Default>(buffer: &mut BytesMut, limit_bytes: usize) -> Result<Option<M>, FramingError> {
    if buffer.len() < PREFIX_BYTES_MAX && buffer.iter().all(|byte| byte & 0x80 != 0) {
        return Ok(None);
    }
    let mut body = &buffer[..];
    let length_bytes = prost::decode_length_delimiter(&mut body)?;
    if length_bytes > limit_bytes {
        return Err(FramingError::TooLong { length_bytes, limit_bytes });
    }
    if body.len() < length_bytes {
        return Ok(None);
    }
    let parts_max = limit_bytes / BYTES_PER_PART;
    if length_bytes / 2 > parts_max && parts(&body[..length_bytes], 0) > parts_max {
        return Err(FramingError::TooIntricate(parts_max));
    }
    buffer.advance(buffer.len() - body.len());
    Ok(Some(M::decode(buffer.split_to(length_bytes).freeze())?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::v1::Hello;

    #[test]
    fn a_message_is_taken_only_when_its_last_byte_arrives() {
        let hello = Hello { stage: "s".repeat(300), ..Hello::default() };
        let bytes = encode(&hello);
        let mut buffer = BytesMut::new();
        for (at, byte) in bytes.iter().enumerate() {
            buffer.extend_from_slice(&[*byte]);
            let taken = decode::<Hello>(&mut buffer, 1000).unwrap();
            assert_eq!(taken, (at == bytes.len() - 1).then(|| hello.clone()));
        }
        assert!(buffer.is_empty());
    }

    #[test]
    fn a_length_over_the_limit_is_refused_before_its_body() {
        let error = decode::<Hello>(&mut BytesMut::from(&[0xe9, 0x07][..]), 1000).unwrap_err();
        assert_eq!(error.to_string(), "a message of 1001 bytes is over the limit of 1000");
    }

    #[test]
    fn a_small_message_of_very_many_empty_parts_is_refused_before_it_is_decoded() {
        use crate::v1::{EventBatch, Spawn};
        let nested = |count| EventBatch {
            events: vec![Spawn { targets: vec![Default::default(); count], ..Default::default() }.into()],
            ..Default::default()
        };
        let take = |batch| decode::<EventBatch>(&mut encode(&batch).into(), 1600);
        assert!(take(nested(98)).is_ok() && matches!(take(nested(99)), Err(FramingError::TooIntricate(100))));
    }

    #[test]
    fn an_endless_prefix_and_a_bad_body_are_malformed() {
        for bytes in [&[0xff; 10][..], &[2, 0xff, 0xff]] {
            assert!(matches!(decode::<Hello>(&mut BytesMut::from(bytes), 1000), Err(FramingError::Malformed(_))));
        }
    }
}
