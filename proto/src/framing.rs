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
    /// The prefix or the body is not protobuf of the expected type.
    #[error("the bytes are no valid message: {0}")]
    Malformed(#[from] prost::DecodeError),
}

/// A varint of 64 bits takes at most this.
const PREFIX_BYTES_MAX: usize = 10;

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
    fn an_endless_prefix_and_a_bad_body_are_malformed() {
        for bytes in [&[0xff; 10][..], &[2, 0xff, 0xff]] {
            assert!(matches!(decode::<Hello>(&mut BytesMut::from(bytes), 1000), Err(FramingError::Malformed(_))));
        }
    }
}
