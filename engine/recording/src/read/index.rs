//! Where a file's keyframes and assets are, and what its markers and gaps say.
//!
//! The message indexes after a chunk tell which channels it has, so most chunks need not be unpacked. They have no
//! checksum, so a chunk is unpacked too whenever they are missing or disagree with it.

use std::collections::BTreeMap;
use std::io;

use bytes::{Buf, Bytes};
use emberline_proto::{AssetHash, Tick, limits, v1};

use super::chunk::Messages;
use super::records::{Chunk, Disk, Record};
use crate::layout::{Channel, INDEXED_MAX};
use crate::{Description, MARKERS_MAX};

/// A time and an offset.
const LISTED_BYTES: usize = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    /// In order, each with its chunk's offset.
    pub(super) keyframes: Vec<(Tick, u64)>,
    pub(super) assets: BTreeMap<AssetHash, (u64, usize)>,
    pub(super) markers: Vec<v1::TimedMarker>,
    pub(super) gaps: Vec<v1::Gap>,
    pub(super) finished: bool,
    /// The first record that has not been seen whole.
    next: u64,
}

/// A chunk, and what its message indexes have said so far.
struct Listed {
    chunk: Chunk,
    keyframe_time: Option<u64>,
    has_ticks: bool,
    must_unpack: bool,
}

impl Listed {
    fn add(&mut self, channel: Option<Channel>, bytes: usize, mut list: Bytes) {
        let [start, end] = self.chunk.times;
        let first_time = list.try_get_u64_le().ok().filter(|time| (start..=end).contains(time));
        match channel {
            Some(Channel::Keyframes) if bytes == LISTED_BYTES => self.keyframe_time = first_time,
            Some(Channel::Ticks) => self.has_ticks = true,
            Some(Channel::Events | Channel::Violations) => {}
            _ => self.must_unpack = true,
        }
        self.must_unpack |= first_time.is_none();
    }
}

impl Index {
    pub(super) fn at(start: u64) -> Self {
        Self { next: start, ..Self::default() }
    }

    pub(super) fn extend(&mut self, disk: &Disk, description: &Description) -> io::Result<()> {
        let mut listed: Option<Listed> = None;
        while !self.finished {
            let (record, next) = disk.record(self.next)?;
            self.next = next;
            if let Record::MessageIndex { channel, list, peeked } = record {
                listed
                    .iter_mut()
                    .for_each(|listed| listed.add(disk.channel_ids.channel(channel), list.1, peeked.clone()));
                continue;
            }
            if let Some(listed) = listed.take() {
                let whole = !matches!(record, Record::Damage | Record::Cut) && listed.has_ticks && !listed.must_unpack;
                match listed.keyframe_time {
                    _ if !whole => self.unpack(disk, &listed.chunk, description)?,
                    Some(time) => self.add_keyframe(description.tick_at(time), listed.chunk.offset),
                    None => {}
                }
            }
            match record {
                Record::Chunk(chunk) => {
                    listed = Some(Listed { chunk, keyframe_time: None, has_ticks: false, must_unpack: false })
                }
                Record::Asset { hash, content } if self.assets.len() < INDEXED_MAX => {
                    _ = self.assets.insert(hash, content)
                }
                Record::End { .. } | Record::Cut => {
                    self.finished = disk.has_end()?;
                    break;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add_keyframe(&mut self, tick: Tick, offset: u64) {
        if self.keyframes.len() < INDEXED_MAX && self.keyframes.last().is_none_or(|&(last, _)| last < tick) {
            self.keyframes.push((tick, offset));
        }
    }

    /// A cursor names the damage, when it gets there.
    fn unpack(&mut self, disk: &Disk, chunk: &Chunk, description: &Description) -> io::Result<()> {
        for message in Messages::unpack(disk, chunk)?.unwrap_or_default() {
            match message.channel {
                Channel::Keyframes => self.add_keyframe(description.tick_at(message.time), chunk.offset),
                Channel::Markers if self.markers.len() < MARKERS_MAX => {
                    self.markers.extend(
                        message
                            .note()
                            .ok()
                            .filter(|marker: &v1::TimedMarker| marker.label.len() <= limits::NAME_BYTES_MAX),
                    );
                }
                Channel::Gaps if self.gaps.len() < MARKERS_MAX => {
                    self.gaps.extend(message.note().ok().map(|mut gap: v1::Gap| {
                        gap.cause.truncate(gap.cause.floor_char_boundary(limits::NAME_BYTES_MAX));
                        gap.cause.shrink_to_fit();
                        gap
                    }))
                }
                _ => {}
            }
        }
        Ok(())
    }
}
