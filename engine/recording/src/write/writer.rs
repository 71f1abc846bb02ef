//! Writes one file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;
use emberline_proto::{AssetHash, Tick, v1};
use mcap::records::{MessageHeader, Metadata};
use mcap::write::NoSeek;
use prost::Message;

use crate::layout::{Channel, PROFILE};
use crate::{Description, Entry, Error, State};

/// A keyframe is due once the ticks since the last take this many times its size, which keeps keyframes to a fifth of a
/// file; but no sooner or later than these seconds, which bounds a seek.
const TICKS_PER_KEYFRAME_BYTES: usize = 4;
const KEYFRAME_SECONDS: std::ops::RangeInclusive<u64> = 2..=30;
/// Chunks in a second of the stage. A killed daemon loses the open one.
const CHUNKS_PER_SECOND: u32 = 2;
/// A busy stage's chunk is closed early at this size.
const CHUNK_BYTES: u64 = 4 << 20;

/// Finds an asset's content.
pub type Assets = Arc<dyn Fn(AssetHash) -> Option<Bytes> + Send + Sync>;

/// Hands the disk whole records, and writes nothing more after a failure, so that a file is only ever cut.
struct Sink {
    file: File,
    buffer: Vec<u8>,
    written: Arc<AtomicU64>,
    failed: bool,
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.buffer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.failed, true) {
            return Err(io::Error::other("an earlier write failed"));
        }
        self.file.write_all(&self.buffer)?;
        self.written.fetch_add(self.buffer.len() as u64, Relaxed);
        self.buffer.clear();
        self.failed = false;
        Ok(())
    }
}

/// The latest keyframe, and what has followed it.
struct Since {
    keyframe: Tick,
    keyframe_bytes: usize,
    tick_bytes: usize,
    /// The latest tick that has a message, and its game time.
    written: (Tick, Option<f64>),
}

/// One recording, while it is written.
pub struct Writer {
    mcap: mcap::Writer<NoSeek<Sink>>,
    description: Description,
    assets: Assets,
    attached: BTreeSet<AssetHash>,
    written: Arc<AtomicU64>,
    /// Counts the messages of `/ticks`, so that a reader can tell that one is missing.
    sequence: u32,
    since: Option<Since>,
    /// The latest tick, if it was quiet and has no message yet.
    unwritten: Option<Entry>,
    flushed: Tick,
    message: Vec<u8>,
}

impl Writer {
    /// Writes the file's description.
    pub fn new(file: File, description: Description, assets: Assets) -> Result<Self, Error> {
        let written = Arc::<AtomicU64>::default();
        let sink = Sink { file, buffer: Vec::new(), written: written.clone(), failed: false };
        let options = mcap::WriteOptions::new()
            .profile(PROFILE)
            .library(concat!("emberline ", env!("CARGO_PKG_VERSION")))
            .compression(Some(mcap::Compression::Zstd))
            .compression_level(1)
            .compression_threads(0)
            .chunk_size(Some(CHUNK_BYTES))
            .disable_seeking(true);
        let mut mcap = options.create(NoSeek::new(sink))?;
        mcap.write_metadata(&Metadata { name: PROFILE.into(), metadata: description.to_map() })?;
        for (channel, topic, message) in Channel::ALL {
            let schema = mcap.add_schema(message, "protobuf", emberline_proto::DESCRIPTORS)?;
            mcap.add_channel_with_id(channel as u16, schema, topic, "protobuf", &BTreeMap::new())?;
        }
        mcap.flush()?;
        let (attached, sequence, since, unwritten, flushed, message) = Default::default();
        Ok(Self { mcap, description, assets, attached, written, sequence, since, unwritten, flushed, message })
    }

    /// What has reached the file.
    pub fn bytes(&self) -> u64 {
        self.written.load(Relaxed)
    }

    /// Writes the next tick. `state` has had it applied.
    pub fn write(&mut self, entry: &Entry, state: &State) -> Result<(), Error> {
        let tick = entry.tick();
        if entry.fresh {
            self.write_unwritten()?;
            self.since = None;
        }
        if self.since.is_none() || entry.change.frame.as_ref().is_some_and(|frame| !frame.looks.is_empty()) {
            self.attach(tick, state)?;
        }
        entry.events.iter().try_for_each(|events| self.put(Channel::Events, tick, events).map(drop))?;
        entry.markers().try_for_each(|marker| self.put(Channel::Markers, tick, &marker).map(drop))?;
        entry.violations.iter().try_for_each(|violation| self.put(Channel::Violations, tick, violation).map(drop))?;

        let chunk_ends =
            tick.0.saturating_sub(self.flushed.0) >= (self.description.rate.per_second() / CHUNKS_PER_SECOND).into();
        let keyframe = self.keyframe_is_due(tick);
        self.unwritten = (!keyframe && !chunk_ends && self.is_implied(entry)).then(|| entry.clone());
        if self.unwritten.is_none() {
            self.write_tick(entry)?;
        }
        if keyframe {
            let keyframe_bytes = self.put(Channel::Keyframes, tick, &state.keyframe())?;
            self.since =
                Some(Since { keyframe: tick, keyframe_bytes, tick_bytes: 0, written: (tick, entry.game_time()) });
        }
        if chunk_ends || self.flushed == Tick(0) { self.flush() } else { Ok(()) }
    }

    /// Says that the ticks from `first` to `last` are missing. The next entry must be fresh.
    pub fn mark_gap(&mut self, first: Tick, last: Tick, cause: &str) -> Result<(), Error> {
        self.write_unwritten()?;
        self.put(Channel::Gaps, last, &v1::Gap { first_tick: first.0, last_tick: last.0, cause: cause.into() })
            .map(drop)
    }

    /// Closes the chunk, and hands all of it to the system, where it outlives the process.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.write_unwritten()?;
        self.flushed = self.since.as_ref().map_or(self.flushed, |since| since.written.0);
        Ok(self.mcap.flush()?)
    }

    /// Writes the summary, and waits for the disk. Returns the file's size.
    pub fn finish(mut self) -> Result<u64, Error> {
        self.flush()?;
        self.mcap.finish()?;
        let mut sink = self.mcap.into_inner().into_inner();
        sink.flush()?;
        // A pipe has nothing to wait for.
        if sink.file.metadata()?.is_file() {
            sink.file.sync_all()?;
        }
        Ok(self.written.load(Relaxed))
    }

    fn keyframe_is_due(&self, tick: Tick) -> bool {
        self.since.as_ref().is_none_or(|since| {
            let seconds = (tick.0 - since.keyframe.0) / u64::from(self.description.rate.per_second());
            let earned = since.tick_bytes >= TICKS_PER_KEYFRAME_BYTES * since.keyframe_bytes;
            seconds >= *if earned { KEYFRAME_SECONDS.start() } else { KEYFRAME_SECONDS.end() }
        })
    }

    /// Whether a reader would make up the same entry, to within a microsecond of game time.
    fn is_implied(&self, entry: &Entry) -> bool {
        let Some(Since { written: (tick, game_time), .. }) = self.since else { return false };
        let expected =
            game_time.map(|seconds| seconds + (entry.tick().0 - tick.0) as f64 * self.description.rate.tick_seconds());
        let on_time =
            expected.zip(entry.game_time()).map_or(expected == entry.game_time(), |(a, b)| (a - b).abs() < 1e-6);
        on_time && *entry == Entry::quiet(entry.tick(), entry.game_time())
    }

    fn write_unwritten(&mut self) -> Result<(), Error> {
        self.unwritten.take().map_or(Ok(()), |entry| self.write_tick(&entry))
    }

    /// A tick with no keyframe before it is only written as one.
    fn write_tick(&mut self, entry: &Entry) -> Result<(), Error> {
        let Some(since) = self.since.take() else { return Ok(()) };
        self.sequence = self.sequence.wrapping_add(1);
        let tick_bytes = since.tick_bytes + self.put(Channel::Ticks, entry.tick(), &entry.change)?;
        self.since = Some(Since { tick_bytes, written: (entry.tick(), entry.game_time()), ..since });
        Ok(())
    }

    fn attach(&mut self, tick: Tick, state: &State) -> Result<(), Error> {
        for hash in state.replica().looks().flat_map(|look| look.textures()) {
            if self.attached.insert(hash)
                && let Some(content) = (self.assets)(hash)
            {
                self.write_unwritten()?;
                self.mcap.attach(&mcap::Attachment {
                    log_time: self.description.time_ns(tick),
                    create_time: 0,
                    name: hash.to_string(),
                    media_type: emberline_proto::media_type(&content).into(),
                    data: content[..].into(),
                })?;
            }
        }
        Ok(())
    }

    fn put(&mut self, channel: Channel, tick: Tick, message: &impl Message) -> Result<usize, Error> {
        self.message.clear();
        message.encode(&mut self.message).map_err(io::Error::other)?;
        let time = self.description.time_ns(tick);
        let header =
            MessageHeader { channel_id: channel as u16, sequence: self.sequence, log_time: time, publish_time: time };
        self.mcap.write_to_known_channel(&header, &self.message)?;
        Ok(self.message.len())
    }
}
