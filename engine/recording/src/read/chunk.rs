//! Decompressing a chunk, and taking its messages one by one.

use std::io::{self, Read};

use bytes::Bytes;
use mcap::records::op;

use super::fields::take_record;
use super::file::McapFile;
use super::message::Message;
use super::record::{Chunk, Compression, NO_CRC};
use crate::format::channel::ChannelIds;

/// The most that zstd may allocate for a chunk, as a power of two: 32 MiB.
const WINDOW_LOG_MAX: u32 = 25;

/// The messages of one chunk that have not been taken yet.
#[derive(Debug, Default)]
pub(super) struct ChunkMessages {
    records: Bytes,
    channel_ids: ChannelIds,
}

impl ChunkMessages {
    /// Reads and decompresses a chunk. The outer error is the disk's, and the inner one says how the chunk is damaged.
    pub(super) fn read(file: &McapFile, chunk: &Chunk) -> io::Result<Result<Self, String>> {
        let compressed = file.read(chunk.compressed.offset, chunk.compressed.bytes)?;
        let decoder = decoder(chunk.compression, &compressed)?;

        // The buffer grows with what is really there, not with what the header claims.
        let mut records = Vec::new();
        if let Err(error) = decoder.take(chunk.uncompressed_bytes as u64).read_to_end(&mut records) {
            return Ok(Err(format!("it does not decompress ({error})")));
        }
        let is_intact = records.len() == chunk.uncompressed_bytes
            && (chunk.crc == NO_CRC || chunk.crc == crc32fast::hash(&records));
        if !is_intact {
            return Ok(Err("its checksum differs".into()));
        }
        Ok(Ok(Self { records: records.into(), channel_ids: file.channel_ids }))
    }
}

impl Iterator for ChunkMessages {
    type Item = Message;

    /// Takes the next message. It passes over schemas, channels, and the messages of channels that a later release adds.
    fn next(&mut self) -> Option<Message> {
        loop {
            let record = take_record(&mut self.records)?;
            if record.opcode == op::MESSAGE
                && let Some(message) = Message::parse(record.body, &self.channel_ids)
            {
                return Some(message);
            }
        }
    }
}

fn decoder(compression: Compression, compressed: &[u8]) -> io::Result<Box<dyn Read + '_>> {
    Ok(match compression {
        Compression::None => Box::new(compressed),
        Compression::Lz4 => Box::new(lz4_flex::frame::FrameDecoder::new(compressed)),
        Compression::Zstd => {
            let mut decoder = zstd::Decoder::with_buffer(compressed)?;
            decoder.window_log_max(WINDOW_LOG_MAX)?;
            Box::new(decoder)
        }
    })
}
