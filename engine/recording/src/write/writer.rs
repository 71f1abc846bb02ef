//! Writing one file.
//!
//! # How it works
//!
//! A tick's messages go in this order: the assets and the pages of variants that it is the first to use, its events, markers and violations, the
//! tick itself, and a keyframe if one is due. A quiet tick is left out, since a reader can make it up, unless it is the
//! last of a chunk. At 60 ticks a second, a stage in which nothing happens is written as:
//!
//! ```text
//! keyframe 1 │ tick 31 │ tick 61 │ tick 91 │ …        where each │ is the end of a chunk
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use emberline_codec::VariantName;
use emberline_proto::{AssetHash, Tick, v1};
use mcap::records::{MessageHeader, Metadata};
use mcap::write::NoSeek;
use prost::Message;

use super::sink::Sink;
use crate::description::Description;
use crate::error::Error;
use crate::format::PROFILE;
use crate::format::channel::Channel;
use crate::stream::{Entry, State};

/// A keyframe is due once the ticks since the last take this many times its size.
///
/// That keeps keyframes to a fifth of a file.
const TICK_BYTES_PER_KEYFRAME_BYTE: usize = 4;
/// The least time between two keyframes, however large the ticks are.
const KEYFRAME_SECONDS_MIN: u64 = 2;
/// The most time between two keyframes, which bounds a seek.
const KEYFRAME_SECONDS_MAX: u64 = 30;
/// The number of chunks in a second of the stage. A killed daemon loses the open one.
const CHUNKS_PER_SECOND: u32 = 2;
/// The size at which a busy stage's chunk is closed early.
const CHUNK_BYTES: u64 = 4 << 20;
/// How far a left-out tick's game time may be from the one that a reader makes up.
const GAME_TIME_TOLERANCE_SECONDS: f64 = 1e-6;
/// MCAP's name for the encoding of every schema and message.
const ENCODING: &str = "protobuf";

/// A function that finds an asset's content by its hash.
pub type Assets = Arc<dyn Fn(AssetHash) -> Option<Bytes> + Send + Sync>;

/// The latest keyframe, and the ticks that have been written after it.
struct KeyframeRun {
    keyframe_tick: Tick,
    keyframe_bytes: usize,
    /// The bytes of all the ticks since the keyframe.
    tick_bytes: usize,
    /// The latest tick that has a message.
    last_written_tick: Tick,
    /// The game time of the latest tick that has a message.
    last_written_game_time: Option<f64>,
}

/// One recording, while it is written.
pub struct Writer {
    mcap: mcap::Writer<NoSeek<Sink>>,
    description: Description,
    assets: Assets,
    /// The assets that have been looked for, each of which is written at most once.
    seen_assets: BTreeSet<AssetHash>,
    /// The number of pages that have been written of each variant.
    written_pages: BTreeMap<VariantName, usize>,
    /// The bytes that have reached the file.
    written_bytes: Arc<AtomicU64>,
    /// The number of messages on `/ticks`, by which a reader can tell that one is missing.
    sequence: u32,
    /// The run that the next tick continues. It is `None` if the next tick must be written as a keyframe.
    run: Option<KeyframeRun>,
    /// The latest tick, if it was quiet and has no message yet.
    deferred: Option<Entry>,
    /// The last tick of the latest chunk that was flushed, or 0 before any was.
    flushed_tick: Tick,
    /// The buffer in which each message is encoded, which is kept for its memory.
    encoded: Vec<u8>,
}

impl Writer {
    /// Starts a recording in a file, and writes its description and its channels.
    pub fn new(file: File, description: Description, assets: Assets) -> Result<Self, Error> {
        let written_bytes = Arc::<AtomicU64>::default();
        let options = mcap::WriteOptions::new()
            .profile(PROFILE)
            .library(concat!("emberline ", env!("CARGO_PKG_VERSION")))
            .compression(Some(mcap::Compression::Zstd))
            .compression_level(1)
            .compression_threads(0)
            .chunk_size(Some(CHUNK_BYTES))
            .disable_seeking(true);
        let mut mcap = options.create(NoSeek::new(Sink::new(file, written_bytes.clone())))?;

        mcap.write_metadata(&Metadata { name: PROFILE.into(), metadata: description.to_metadata() })?;
        for channel in Channel::ALL {
            let schema = mcap.add_schema(channel.message_name(), ENCODING, emberline_proto::DESCRIPTORS)?;
            mcap.add_channel_with_id(channel as u16, schema, channel.topic(), ENCODING, &BTreeMap::new())?;
        }
        mcap.flush()?;

        Ok(Self {
            mcap,
            description,
            assets,
            seen_assets: BTreeSet::new(),
            written_pages: BTreeMap::new(),
            written_bytes,
            sequence: 0,
            run: None,
            deferred: None,
            flushed_tick: Tick(0),
            encoded: Vec::new(),
        })
    }

    /// The number of bytes that have reached the file.
    pub fn bytes(&self) -> u64 {
        self.written_bytes.load(Ordering::Relaxed)
    }

    /// Writes the next tick. Its entry must have been applied to `state`.
    pub fn write(&mut self, entry: &Entry, state: &State) -> Result<(), Error> {
        let tick = entry.tick();
        if entry.fresh {
            self.write_deferred()?;
            self.run = None;
        }
        if self.run.is_none() || entry.may_name_new_assets() {
            self.write_new_assets(tick, state)?;
        }
        self.write_new_pages(tick, state)?;
        self.write_notes(entry)?;

        let ticks_per_chunk = u64::from(self.description.rate.per_second() / CHUNKS_PER_SECOND);
        let ends_chunk = tick.0.saturating_sub(self.flushed_tick.0) >= ticks_per_chunk;
        let is_keyframe_due = self.is_keyframe_due(tick);
        // Either way, an earlier deferred tick is now implied by this one.
        if !is_keyframe_due && !ends_chunk && self.is_implied(entry) {
            self.deferred = Some(entry.clone());
        } else {
            self.deferred = None;
            self.write_tick(entry)?;
        }
        if is_keyframe_due {
            self.write_keyframe(entry, state)?;
        }

        // The first tick is flushed at once, so that the file can be read from the start.
        if ends_chunk || self.flushed_tick == Tick(0) {
            self.flush()?;
        }
        Ok(())
    }

    /// Says that the ticks from `first` to `last` are missing. The next entry must be fresh.
    pub fn mark_gap(&mut self, first: Tick, last: Tick, cause: &str) -> Result<(), Error> {
        self.write_deferred()?;
        let gap = v1::Gap { first_tick: first.0, last_tick: last.0, cause: cause.into() };
        self.write_message(Channel::Gaps, last, &gap)?;
        Ok(())
    }

    /// Closes the chunk, and hands all of it to the system, where it outlives the process.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.write_deferred()?;
        if let Some(run) = &self.run {
            self.flushed_tick = run.last_written_tick;
        }
        self.mcap.flush()?;
        Ok(())
    }

    /// Writes the summary, and waits for the disk. Returns the file's size in bytes.
    pub fn finish(mut self) -> Result<u64, Error> {
        self.flush()?;
        self.mcap.finish()?;
        let sink = self.mcap.into_inner().into_inner();
        sink.sync()?;
        Ok(self.written_bytes.load(Ordering::Relaxed))
    }

    fn is_keyframe_due(&self, tick: Tick) -> bool {
        let Some(run) = &self.run else { return true };
        let is_worth_its_size = run.tick_bytes >= TICK_BYTES_PER_KEYFRAME_BYTE * run.keyframe_bytes;
        let interval_seconds = if is_worth_its_size { KEYFRAME_SECONDS_MIN } else { KEYFRAME_SECONDS_MAX };
        self.description.whole_seconds_between(run.keyframe_tick, tick) >= interval_seconds
    }

    /// Whether a reader would make up the same entry, to within a microsecond of game time.
    fn is_implied(&self, entry: &Entry) -> bool {
        let Some(run) = &self.run else { return false };
        let is_on_time = match (run.last_written_game_time, entry.game_time()) {
            (Some(last_written), Some(actual)) => {
                let ticks_since = entry.tick().0 - run.last_written_tick.0;
                let implied = last_written + ticks_since as f64 * self.description.rate.tick_seconds();
                (implied - actual).abs() < GAME_TIME_TOLERANCE_SECONDS
            }
            (None, None) => true,
            (Some(_), None) | (None, Some(_)) => false,
        };
        is_on_time && *entry == Entry::quiet(entry.tick(), entry.game_time())
    }

    /// Writes the assets that the state's looks use, and that have not been looked for yet.
    fn write_new_assets(&mut self, tick: Tick, state: &State) -> Result<(), Error> {
        for hash in state.assets() {
            let is_new = self.seen_assets.insert(hash);
            if is_new && let Some(content) = (self.assets)(hash) {
                // An attachment closes the chunk, which must end with its last tick.
                self.write_deferred()?;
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

    /// Writes the pages that the state's plays have reached, and that the file lacks.
    fn write_new_pages(&mut self, tick: Tick, state: &State) -> Result<(), Error> {
        for play in state.replica().streamed().filter_map(|source| source.play()) {
            let Some(variant) = play.variant() else { continue };
            let written = self.written_pages.get(&variant.name()).copied().unwrap_or(0);
            for number in written..play.pages_needed(tick) {
                self.write_message(Channel::Variants, tick, &variant.to_stored(number..number + 1))?;
                self.written_pages.insert(variant.name(), number + 1);
            }
        }
        Ok(())
    }

    /// Writes an entry's events, markers and violations.
    fn write_notes(&mut self, entry: &Entry) -> Result<(), Error> {
        let tick = entry.tick();
        for events in &entry.events {
            self.write_message(Channel::Events, tick, events)?;
        }
        for marker in entry.markers() {
            self.write_message(Channel::Markers, tick, &marker)?;
        }
        for violation in &entry.violations {
            self.write_message(Channel::Violations, tick, violation)?;
        }
        Ok(())
    }

    fn write_deferred(&mut self) -> Result<(), Error> {
        if let Some(entry) = self.deferred.take() {
            self.write_tick(&entry)?;
        }
        Ok(())
    }

    /// Writes an entry's change. A tick with no keyframe before it is written only as a keyframe, and so not here.
    fn write_tick(&mut self, entry: &Entry) -> Result<(), Error> {
        // The run is put back only if the write succeeds, so that a keyframe follows a failure.
        let Some(mut run) = self.run.take() else { return Ok(()) };
        self.sequence = self.sequence.wrapping_add(1);
        run.tick_bytes += self.write_message(Channel::Ticks, entry.tick(), &without_variants(entry.change.clone()))?;
        run.last_written_tick = entry.tick();
        run.last_written_game_time = entry.game_time();
        self.run = Some(run);
        Ok(())
    }

    fn write_keyframe(&mut self, entry: &Entry, state: &State) -> Result<(), Error> {
        let keyframe_bytes =
            self.write_message(Channel::Keyframes, entry.tick(), &without_variants(state.keyframe()))?;
        self.run = Some(KeyframeRun {
            keyframe_tick: entry.tick(),
            keyframe_bytes,
            tick_bytes: 0,
            last_written_tick: entry.tick(),
            last_written_game_time: entry.game_time(),
        });
        Ok(())
    }

    /// Writes one message at a tick's time, and returns its encoded size.
    fn write_message(&mut self, channel: Channel, tick: Tick, message: &impl Message) -> Result<usize, Error> {
        self.encoded.clear();
        message.encode(&mut self.encoded).map_err(io::Error::other)?;
        let time_ns = self.description.time_ns(tick);
        let header = MessageHeader {
            channel_id: channel as u16,
            sequence: self.sequence,
            log_time: time_ns,
            publish_time: time_ns,
        };
        self.mcap.write_to_known_channel(&header, &self.encoded)?;
        Ok(self.encoded.len())
    }
}

/// A tick or a keyframe as the file holds it. Variants have a channel of their own, so that no keyframe repeats them.
fn without_variants(mut change: v1::RecordedTick) -> v1::RecordedTick {
    if let Some(frame) = &mut change.frame {
        frame.variants.clear();
        frame.forgotten_variants.clear();
    }
    change
}
