//! An open recording, and what can be told of it without reading its ticks.

use std::path::Path;

use bytes::Bytes;
use emberline_codec::VariantName;
use emberline_proto::{AssetHash, Tick, v1};

use super::file::McapFile;
use super::header::Header;
use super::index::{Index, KeyframeLocation};
use crate::description::Description;
use crate::error::{Damage, Error};

/// An open file. A clone shares its handle.
#[derive(Clone, Debug)]
pub struct Recording {
    /// The file, from which cursors read records.
    pub(crate) file: McapFile,
    description: Description,
    version: u64,
    /// The offset of the first record after the header.
    pub(super) records_offset: u64,
    index: Index,
    /// The first and last ticks that can be read. Only [`Recording::open`] finds them.
    pub(super) span: Option<(Tick, Tick)>,
}

impl Recording {
    /// Opens a file that may still grow. It has no [`Recording::span`].
    pub fn follow(path: &Path) -> Result<Self, Error> {
        let mut file = McapFile::open(path)?;
        let Header { description, version, records_offset } = file.read_header()?;
        file.learn_channel_ids()?;
        let index = Index::starting_at(records_offset);
        let mut recording = Self { file, description, version, records_offset, index, span: None };
        recording.refresh()?;
        Ok(recording)
    }

    /// Takes in what has been written to the file since it was opened or last refreshed.
    pub fn refresh(&mut self) -> Result<(), Error> {
        self.file.measure()?;
        self.index.catch_up(&self.file, &self.description)?;
        Ok(())
    }

    /// The stage that the recording is of.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The version of the format that the recording was written in.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The first and last ticks that can be read.
    pub fn span(&self) -> Result<(Tick, Tick), Error> {
        self.span.ok_or(Error::Empty)
    }

    /// The seconds from the recording's first tick to this one.
    pub fn seconds_at(&self, tick: Tick) -> f64 {
        let ticks = tick.0.saturating_sub(self.first_tick().0);
        ticks as f64 / f64::from(self.description.rate.per_second())
    }

    /// The tick that is nearest to so many seconds after the recording's first.
    pub fn tick_at(&self, seconds: f64) -> Tick {
        let ticks = (seconds * f64::from(self.description.rate.per_second())).round() as u64;
        Tick(ticks.saturating_add(self.first_tick().0))
    }

    /// The file's size in bytes.
    pub fn bytes(&self) -> u64 {
        self.file.size_bytes
    }

    /// Whether the file lacks its end: its writer was killed, ran out of room, or is still at work.
    pub fn is_cut(&self) -> bool {
        !self.index.is_finished
    }

    /// The recording's first 4,096 markers, in order.
    pub fn markers(&self) -> &[v1::TimedMarker] {
        &self.index.markers
    }

    /// The first 4,096 gaps that the recording's writer marked, in order.
    pub fn gaps(&self) -> &[v1::Gap] {
        &self.index.gaps
    }

    /// The hash of each of the recording's assets, with its size in bytes.
    pub fn assets(&self) -> impl Iterator<Item = (AssetHash, usize)> + '_ {
        self.index.assets.iter().map(|(&hash, content)| (hash, content.bytes))
    }

    /// Whether the recording holds an asset.
    pub fn has_asset(&self, hash: AssetHash) -> bool {
        self.index.assets.contains_key(&hash)
    }

    /// Reads an asset, without checking it against its hash.
    pub fn asset(&self, hash: AssetHash) -> Option<Bytes> {
        let content = self.index.assets.get(&hash)?;
        self.file.read(content.offset, content.bytes).ok()
    }

    /// Reads an asset, if its content has its hash.
    pub(crate) fn intact_asset(&self, hash: AssetHash) -> Option<Bytes> {
        self.asset(hash).filter(|content| AssetHash::of(content) == hash)
    }

    /// Reads every asset, and names each one whose content does not have its hash.
    pub(crate) fn damaged_assets(&self) -> Vec<Damage> {
        let mut damage = Vec::new();
        for (&hash, content) in &self.index.assets {
            if self.intact_asset(hash).is_none() {
                damage.push(Damage::new("asset", content.offset, format!("its content does not have the hash {hash}")));
            }
        }
        damage
    }

    /// The marked gap that starts at a tick.
    pub(crate) fn gap_starting_at(&self, tick: Tick) -> Option<&v1::Gap> {
        self.gaps().iter().find(|gap| gap.first_tick == tick.0)
    }

    /// The keyframes at or before a tick, in order.
    pub(super) fn keyframes_until(&self, tick: Tick) -> &[KeyframeLocation] {
        let count = self.index.keyframes.partition_point(|keyframe| keyframe.tick <= tick);
        &self.index.keyframes[..count]
    }

    /// The offsets of the chunks that have pages of a variant, up to and including the one at `last_offset`.
    pub(super) fn chunks_of_variant(&self, name: VariantName, last_offset: u64) -> impl Iterator<Item = u64> {
        self.index.variant_chunks.range((name, 0)..=(name, last_offset)).map(|&(_, offset)| offset)
    }

    fn first_tick(&self) -> Tick {
        self.span.map_or(Tick(0), |(first, _)| first)
    }
}
