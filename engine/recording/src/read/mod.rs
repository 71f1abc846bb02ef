//! Reading: the file's records, the messages in its chunks, where its keyframes are, and its ticks in order.

mod chunk;
mod cursor;
mod index;
pub(crate) mod records;

use std::path::Path;

use bytes::Bytes;
use emberline_proto::{AssetHash, Tick, v1};

pub use self::cursor::Cursor;
use self::index::Index;
use self::records::{Disk, Header};
use crate::{Damage, Description, Error};

/// A file's description alone.
pub(crate) fn glance(path: &Path) -> Result<Description, Error> {
    Ok(Disk::open(path)?.header()?.description)
}

/// An open file. A clone shares its handle.
#[derive(Clone, Debug)]
pub struct Recording {
    pub(crate) disk: Disk,
    description: Description,
    version: u64,
    /// Where the records after the header begin.
    start: u64,
    index: Index,
    span: Option<(Tick, Tick)>,
}

impl Recording {
    /// Opens a file as it is now, whether finished, cut or damaged. It reads the headers of its records, and decodes
    /// only at the two ends.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut recording = Self::follow(path)?;
        let mut cursor = Cursor::default();
        let first = cursor.seek(&recording, Tick(0))?;
        recording.span = first.zip(cursor.seek(&recording, Tick(u64::MAX))?);
        Ok(recording)
    }

    /// Opens a file that may still grow. It has no [`Recording::span`].
    pub fn follow(path: &Path) -> Result<Self, Error> {
        let mut disk = Disk::open(path)?;
        let Header { description, version, end: start } = disk.header()?;
        disk.learn_channel_ids()?;
        let mut recording = Self { disk, description, version, start, index: Index::at(start), span: None };
        recording.refresh()?;
        Ok(recording)
    }

    /// Takes in what has been written since.
    pub fn refresh(&mut self) -> Result<(), Error> {
        self.disk.measure()?;
        Ok(self.index.extend(&self.disk, &self.description)?)
    }

    /// The stage that it is of.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The version of the format that it was written in.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The first and last ticks that can be read.
    pub fn span(&self) -> Result<(Tick, Tick), Error> {
        self.span.ok_or(Error::Empty)
    }

    /// Seconds from its first tick.
    pub fn seconds_at(&self, tick: Tick) -> f64 {
        tick.0.saturating_sub(self.span.map_or(0, |(first, _)| first.0)) as f64
            / f64::from(self.description.rate.per_second())
    }

    /// The nearest tick to a time from its first.
    pub fn tick_at(&self, seconds: f64) -> Tick {
        let ticks = (seconds * f64::from(self.description.rate.per_second())).round() as u64;
        Tick(ticks.saturating_add(self.span.map_or(0, |(first, _)| first.0)))
    }

    /// The file's size.
    pub fn bytes(&self) -> u64 {
        self.disk.len
    }

    /// Whether it lacks its end: its writer was killed, ran out of room, or is still at work.
    pub fn is_cut(&self) -> bool {
        !self.index.finished
    }

    /// The first 4,096, in order.
    pub fn markers(&self) -> &[v1::TimedMarker] {
        &self.index.markers
    }

    /// The first 4,096 that its writer marked, in order.
    pub fn gaps(&self) -> &[v1::Gap] {
        &self.index.gaps
    }

    /// The hashes of its assets, each with its size.
    pub fn assets(&self) -> impl Iterator<Item = (AssetHash, usize)> + '_ {
        self.index.assets.iter().map(|(hash, place)| (*hash, place.1))
    }

    /// Whether it holds an asset.
    pub fn has_asset(&self, hash: AssetHash) -> bool {
        self.index.assets.contains_key(&hash)
    }

    /// Reads an asset, without checking it against its hash.
    pub fn asset(&self, hash: AssetHash) -> Option<Bytes> {
        let &(offset, bytes) = self.index.assets.get(&hash)?;
        self.disk.read(offset, bytes).ok()
    }

    /// Each asset whose content does not have its hash.
    pub(crate) fn damaged_assets(&self) -> impl Iterator<Item = Damage> + '_ {
        let damaged = self
            .index
            .assets
            .iter()
            .filter(|(hash, _)| self.asset(**hash).is_none_or(|content| AssetHash::of(&content) != **hash));
        damaged.map(|(hash, place)| {
            Damage::new("asset", place.0, format_args!("its content does not have the hash {hash}"))
        })
    }
}
