//! Unpacks a chunk, and decodes its messages within stated limits.

use std::io::{self, Read};

use bytes::{Buf, Bytes};
use emberline_proto::v1;
use mcap::records::op;
use prost::encoding::{WireType, decode_key, decode_varint};

use super::records::{Chunk, Compression, Disk, NO_CRC, split, take};
use crate::layout::{Channel, ChannelIds, NOTE_BYTES_MAX, TICK_FIELDS_MAX, TICK_STRUCTURE_BYTES_MAX};

/// The most that zstd may allocate for a chunk, as a power of two.
const WINDOW_LOG_MAX: u32 = 25;

pub(super) struct Message {
    pub(super) channel: Channel,
    pub(super) sequence: u32,
    pub(super) time: u64,
    body: Bytes,
}

/// The records of one chunk that have not been taken yet.
#[derive(Debug, Default)]
pub(super) struct Messages {
    records: Bytes,
    channel_ids: ChannelIds,
}

impl Messages {
    /// The inner error is damage.
    pub(super) fn unpack(disk: &Disk, chunk: &Chunk) -> io::Result<Result<Self, String>> {
        let packed = disk.read(chunk.packed.0, chunk.packed.1)?;
        let decoder: Box<dyn Read> = match chunk.compression {
            Compression::None => Box::new(&packed[..]),
            Compression::Lz4 => Box::new(lz4_flex::frame::FrameDecoder::new(&packed[..])),
            Compression::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(&packed[..])?;
                decoder.window_log_max(WINDOW_LOG_MAX)?;
                Box::new(decoder)
            }
        };
        let mut records = Vec::new();
        // The buffer grows with what is really there, not with what the header claims.
        Ok(match decoder.take(chunk.size as u64).read_to_end(&mut records) {
            Err(error) => Err(format!("it does not decompress ({error})")),
            Ok(size) if size != chunk.size || (chunk.crc != NO_CRC && chunk.crc != crc32fast::hash(&records)) => {
                Err("its checksum differs".into())
            }
            Ok(_) => Ok(Self { records: records.into(), channel_ids: disk.channel_ids }),
        })
    }
}

impl Iterator for Messages {
    type Item = Message;

    /// Passes over schemas, channels, and the messages of channels that a later release adds.
    fn next(&mut self) -> Option<Message> {
        loop {
            let (opcode, mut body) = split(&mut self.records)?;
            if opcode == op::MESSAGE
                && let Some(mut header) = take(&mut body, 22)
                && let Some(channel) = self.channel_ids.channel(header.get_u16_le())
            {
                return Some(Message { channel, sequence: header.get_u32_le(), time: header.get_u64_le(), body });
            }
        }
    }
}

impl Message {
    pub(super) fn len(&self) -> usize {
        self.body.len()
    }

    /// Any message but a tick or a keyframe.
    pub(super) fn note<M: prost::Message + Default>(self) -> Result<M, String> {
        if self.len() > NOTE_BYTES_MAX {
            return Err(format!("a message of {} bytes is over the limit of {NOTE_BYTES_MAX}", self.len()));
        }
        M::decode(self.body).map_err(|error| error.to_string())
    }

    pub(super) fn tick(self) -> Result<v1::RecordedTick, String> {
        let mut weight = Weight::default();
        weight.add(self.body.clone(), 0).ok_or("a tick is no protobuf message")?;
        if weight.fields > TICK_FIELDS_MAX || self.len() - weight.payload > TICK_STRUCTURE_BYTES_MAX {
            return Err(format!(
                "a tick has over {TICK_FIELDS_MAX} fields, or over {TICK_STRUCTURE_BYTES_MAX} bytes beside its blocks and sources"
            ));
        }
        prost::Message::decode(self.body).map_err(|error| error.to_string())
    }
}

/// What decoding a tick would take. An empty field of two bytes may become a struct of hundreds.
#[derive(Default)]
struct Weight {
    fields: usize,
    /// Blocks and keyframes, which decoding does not copy.
    payload: usize,
}

impl Weight {
    /// Adds a `RecordedTick` at depth 0, or its `Frame` at depth 1.
    fn add(&mut self, mut message: Bytes, depth: u32) -> Option<()> {
        while !message.is_empty() {
            self.fields += 1;
            let (number, kind) = decode_key(&mut message).ok()?;
            let length = match kind {
                WireType::Varint => decode_varint(&mut message).ok().map(|_| 0)?,
                WireType::ThirtyTwoBit => 4,
                WireType::SixtyFourBit => 8,
                WireType::LengthDelimited => decode_varint(&mut message).ok()?,
                WireType::StartGroup | WireType::EndGroup => return None,
            };
            match (depth, number, take(&mut message, length)?) {
                (0, 1, frame) => self.add(frame, 1)?,
                (1, 8 | 9, payload) => self.payload += payload.len(),
                _ => {}
            }
        }
        Some(())
    }
}
