//! The end of a finished file: its summary, of which only the channels' ids are used, and its footer.

use std::io;

use bytes::Buf;
use mcap::records::op;

use super::fields::{PREFIX_BYTES, take_bytes, take_string};
use super::file::{ENDING_BYTES, FOOTER_OFFSETS_BYTES, McapFile};
use super::record::{CRC_BYTES, NO_CRC};
use crate::format::channel::ChannelIds;

impl McapFile {
    /// Takes the channels' ids from the summary. Without an intact one, they stay those that Emberline writes.
    pub(super) fn learn_channel_ids(&mut self) -> io::Result<()> {
        if self.size_bytes < ENDING_BYTES || !self.has_ending()? {
            return Ok(());
        }
        // The footer's first field is the summary's offset.
        let summary_offset = self.read(self.footer_body_offset(), size_of::<u64>())?.get_u64_le();
        let ids = self.read_channel_ids(summary_offset)?;
        // The checksum costs a read of the whole summary, so it is checked only if the ids would change.
        if ids != self.channel_ids && ids != ChannelIds::NONE && self.is_summary_intact(summary_offset)? {
            self.channel_ids = ids;
        }
        Ok(())
    }

    /// Whether a finished file's bytes from `summary_offset` on have the footer's checksum, if it gives one.
    pub(crate) fn is_summary_intact(&self, summary_offset: u64) -> io::Result<bool> {
        // The checksum follows the footer's two offsets, and covers them.
        let crc_offset = self.footer_body_offset() + FOOTER_OFFSETS_BYTES;
        let stored_crc = self.read(crc_offset, CRC_BYTES as usize)?.get_u32_le();
        Ok(stored_crc == NO_CRC || stored_crc == self.crc(summary_offset..crc_offset)?)
    }

    fn footer_body_offset(&self) -> u64 {
        self.size_bytes - ENDING_BYTES + PREFIX_BYTES
    }

    /// Reads the channels that are among the schemas and statistics at the summary's start.
    fn read_channel_ids(&self, mut offset: u64) -> io::Result<ChannelIds> {
        let mut ids = ChannelIds::NONE;
        while let Some(record) = self.outline_at(offset)? {
            match record.opcode {
                op::CHANNEL => {
                    // A channel's record starts with its own id, its schema's id, and its topic.
                    let mut body = self.read_small_body(&record)?;
                    let id = take_bytes(&mut body, 4).map(|mut both_ids| both_ids.get_u16_le());
                    let topic = take_string(&mut body).unwrap_or_default();
                    ids.set(&topic, id);
                }
                op::SCHEMA | op::STATISTICS => {}
                _ => break,
            }
            offset = record.body.end;
        }
        Ok(ids)
    }
}
