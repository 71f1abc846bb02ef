//! One message of a chunk, and its decoding within stated limits.

use bytes::Bytes;
use emberline_proto::v1;
use prost::encoding::{WireType, decode_key, decode_varint};

use super::fields::{take_bytes, take_u16, take_u32, take_u64};
use crate::format::channel::{Channel, ChannelIds};
use crate::format::limits::{NOTE_BYTES_MAX, TICK_FIELDS_MAX, TICK_STRUCTURE_BYTES_MAX};

/// The number of the field `RecordedTick.frame`.
const FRAME_FIELD: u32 = 1;
/// The numbers of the two fields of a `Frame` that hold its blocks and the states of its sources.
const PAYLOAD_FIELDS: [u32; 2] = [8, 9];

/// A message of one of Emberline's channels, not yet decoded.
pub(super) struct Message {
    /// The channel that the message is on.
    pub(super) channel: Channel,
    /// The number of messages that had been written to `/ticks` by then, this one included.
    pub(super) sequence: u32,
    /// The message's MCAP time, which stands for its tick.
    pub(super) time_ns: u64,
    protobuf: Bytes,
}

impl Message {
    /// Parses the body of a message's record. Returns `None` if it is too short, or its channel is not known.
    pub(super) fn parse(mut body: Bytes, channel_ids: &ChannelIds) -> Option<Self> {
        let channel = channel_ids.channel(take_u16(&mut body)?)?;
        let sequence = take_u32(&mut body)?;
        let time_ns = take_u64(&mut body)?;
        let _publish_time = take_u64(&mut body)?;
        Some(Self { channel, sequence, time_ns, protobuf: body })
    }

    /// The length of the message's protobuf.
    pub(super) fn encoded_bytes(&self) -> usize {
        self.protobuf.len()
    }

    /// Decodes a note, which is any message but a tick or a keyframe. An error says how it is damaged.
    pub(super) fn decode_note<Note: prost::Message + Default>(self) -> Result<Note, String> {
        let bytes = self.encoded_bytes();
        if bytes > NOTE_BYTES_MAX {
            return Err(format!("a message of {bytes} bytes is over the limit of {NOTE_BYTES_MAX}"));
        }
        Note::decode(self.protobuf).map_err(|error| error.to_string())
    }

    /// Decodes a tick or a keyframe. An error says how it is damaged.
    pub(super) fn decode_tick(self) -> Result<v1::RecordedTick, String> {
        let cost = DecodingCost::of_tick(self.protobuf.clone()).ok_or("a tick is no protobuf message")?;
        let structure_bytes = self.encoded_bytes() - cost.payload_bytes;
        if cost.fields > TICK_FIELDS_MAX || structure_bytes > TICK_STRUCTURE_BYTES_MAX {
            return Err(format!(
                "a tick has over {TICK_FIELDS_MAX} fields, or over {TICK_STRUCTURE_BYTES_MAX} bytes beside its blocks and sources"
            ));
        }
        prost::Message::decode(self.protobuf).map_err(|error| error.to_string())
    }
}

/// What decoding a tick would take. It is counted first, as an empty field of two bytes may become a struct of hundreds.
#[derive(Default)]
struct DecodingCost {
    /// The number of fields in the tick and in its frame.
    fields: usize,
    /// The bytes of the frame's blocks and keyframes, which decoding does not copy.
    payload_bytes: usize,
}

impl DecodingCost {
    /// Counts a `RecordedTick`. Returns `None` if it is no protobuf message.
    fn of_tick(mut tick: Bytes) -> Option<Self> {
        let mut cost = Self::default();
        while !tick.is_empty() {
            let field = take_field(&mut tick)?;
            cost.fields += 1;
            if field.number == FRAME_FIELD {
                cost.add_frame(field.content)?;
            }
        }
        Some(cost)
    }

    fn add_frame(&mut self, mut frame: Bytes) -> Option<()> {
        while !frame.is_empty() {
            let field = take_field(&mut frame)?;
            self.fields += 1;
            if PAYLOAD_FIELDS.contains(&field.number) {
                self.payload_bytes += field.content.len();
            }
        }
        Some(())
    }
}

/// One field of a protobuf message.
struct Field {
    number: u32,
    /// The field's bytes, which are left empty for a varint.
    content: Bytes,
}

fn take_field(message: &mut Bytes) -> Option<Field> {
    let (number, wire_type) = decode_key(message).ok()?;
    let content_bytes = match wire_type {
        WireType::Varint => {
            decode_varint(message).ok()?;
            0
        }
        WireType::ThirtyTwoBit => 4,
        WireType::SixtyFourBit => 8,
        WireType::LengthDelimited => decode_varint(message).ok()?,
        WireType::StartGroup | WireType::EndGroup => return None,
    };
    Some(Field { number, content: take_bytes(message, content_bytes)? })
}
