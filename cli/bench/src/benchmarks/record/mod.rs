//! An hour's recording, made and read as fast as the machine can, beside the same stage unrecorded.

mod ticked_stage;

use std::fmt;
use std::path::Path;
use std::time::Instant;

use emberline_codec::Snapshot;
use emberline_proto::{Tick, v1};
use emberline_recording::{Cursor, Recording};

use self::ticked_stage::{Audience, SHORT_SLEEP, TickedStage};
use crate::error::Error;
use crate::measuring::{median, milliseconds_since, resident_bytes};
use crate::scenes::{Scene, Script, TICKS_PER_SECOND, WARM_UP_TICKS};

const MINUTES: usize = 60;
const TICKS_PER_MINUTE: u64 = 60 * TICKS_PER_SECOND;
/// The minutes, counted from 1, at whose ends memory is reported.
const MEMORY_MINUTES: [usize; 2] = [6, 60];
/// The minutes that seeks go to.
const SEEK_MINUTES: [u64; 2] = [1, 50];
/// Seeks go evenly through each of those minutes, since their time depends on how far a keyframe is.
const SEEKS_PER_MINUTE: u64 = 60;

/// A recorded and an unrecorded stage alternate in rounds of this many ticks: what a recorder's thread takes at a time.
const ROUND_TICKS: u64 = 6;
const TICK_TIME_ROUNDS: usize = 1000;

/// What recording and replaying an hour cost.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// The scene that was played.
    pub scene: Scene,
    /// The size of the whole file.
    pub file_bytes: u64,
    /// The file's size over that of the frames of a view that sees everything, without its textures.
    pub size_over_live_stream: f64,
    /// A tick's time with a recorder over its time without, when one view watches.
    pub tick_time_ratio: f64,
    /// A tick's time with a recorder over its time without, when no view watches and the recorder alone needs a snapshot.
    pub tick_time_ratio_unwatched: f64,
    /// The time to open the file.
    pub open_ms: f64,
    /// The mean time of a seek to minute 1, and of one to minute 50.
    pub seek_ms: [f64; 2],
    /// The time of the longest seek.
    pub seek_ms_max: f64,
    /// The process's resident memory at minutes 6 and 60, while it records. It is only known on Linux.
    pub recording_resident_bytes: [Option<u64>; 2],
    /// The process's resident memory at minutes 6 and 60, while it plays the file through. It is only known on Linux.
    pub replay_resident_bytes: [Option<u64>; 2],
}

/// The process's resident memory at the end of each minute.
type MemoryByMinute = Vec<Option<u64>>;

/// Runs the benchmark, in the system's temporary folder. It fails unless the replay ends in the stage's own state.
pub fn run(scene: Scene, scale: u32) -> Result<Report, Error> {
    let script = scene.script(scale)?;
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("hour.mcap");
    let tick_time_ratio = measure_tick_time_ratio(&script, Audience::OneView, &path)?;
    let tick_time_ratio_unwatched = measure_tick_time_ratio(&script, Audience::Nobody, &path)?;

    let mut live = TickedStage::recorded(&script, Audience::OneView, &path)?;
    let recording_memory = record_hour(&mut live)?;

    let opening = Instant::now();
    let recording = Recording::open(&path)?;
    let open_ms = milliseconds_since(opening);
    let seek_times = time_seeks(&recording)?;
    let replay_memory = replay_and_compare(&recording, &mut live)?;

    Ok(Report {
        scene,
        file_bytes: recording.bytes(),
        size_over_live_stream: recording.bytes() as f64 / live.stream_bytes as f64,
        tick_time_ratio,
        tick_time_ratio_unwatched,
        open_ms,
        seek_ms_max: seek_times.iter().flatten().copied().fold(0.0, f64::max),
        seek_ms: seek_times.map(|times| times.iter().sum::<f64>() / times.len() as f64),
        recording_resident_bytes: MEMORY_MINUTES.map(|minute| recording_memory[minute - 1]),
        replay_resident_bytes: MEMORY_MINUTES.map(|minute| replay_memory[minute - 1]),
    })
}

/// The median of a tick's time with a recorder over its time without.
fn measure_tick_time_ratio(script: &Script, audience: Audience, file: &Path) -> Result<f64, Error> {
    let mut unrecorded = TickedStage::unrecorded(script, audience);
    let mut recorded = TickedStage::recorded(script, audience, file)?;
    unrecorded.run(WARM_UP_TICKS)?;
    recorded.run(WARM_UP_TICKS)?;

    let mut ratios = Vec::new();
    for _ in 0..TICK_TIME_ROUNDS {
        // Each round starts after a sleep, as a real tick does.
        std::thread::sleep(SHORT_SLEEP);
        let recorded_seconds = recorded.run(ROUND_TICKS)?;
        let unrecorded_seconds = unrecorded.run(ROUND_TICKS)?;
        ratios.push(recorded_seconds / unrecorded_seconds);
    }
    recorded.finish_recording()?;
    Ok(median(ratios))
}

fn record_hour(stage: &mut TickedStage<'_>) -> Result<MemoryByMinute, Error> {
    let mut memory = Vec::new();
    for minute in 1..=MINUTES {
        // A second at a time, so that the recorder catches up before its queue is full.
        for _ in 0..TICKS_PER_MINUTE / TICKS_PER_SECOND {
            stage.run(TICKS_PER_SECOND)?;
        }
        memory.push(resident_bytes());
        if minute.is_multiple_of(10) {
            tracing::info!("recorded {minute} of {MINUTES} minutes");
        }
    }
    stage.finish_recording()?;
    Ok(memory)
}

/// The milliseconds of each seek, from a new cursor, to each of the two minutes. The minutes alternate.
fn time_seeks(recording: &Recording) -> Result<[Vec<f64>; 2], Error> {
    let mut times_by_minute = [Vec::new(), Vec::new()];
    for seek in 0..SEEKS_PER_MINUTE {
        for (times, minute) in times_by_minute.iter_mut().zip(SEEK_MINUTES) {
            let tick = Tick(minute * TICKS_PER_MINUTE + seek * TICKS_PER_MINUTE / SEEKS_PER_MINUTE);
            let start = Instant::now();
            if Cursor::default().seek(recording, tick)? != Some(tick) {
                return Err("a seek missed its tick".into());
            }
            times.push(milliseconds_since(start));
        }
    }
    Ok(times_by_minute)
}

/// Plays the recording through, and fails unless it ends as the stage that made it did.
fn replay_and_compare(recording: &Recording, live: &mut TickedStage<'_>) -> Result<MemoryByMinute, Error> {
    let mut cursor = Cursor::default();
    let mut memory = Vec::new();
    while let Some(entry) = cursor.advance(recording)? {
        if entry.tick().0.is_multiple_of(TICKS_PER_MINUTE) {
            memory.push(resident_bytes());
        }
    }
    if memory.len() != MINUTES || drawn_sources(&cursor.state().snapshot()) != drawn_sources(&live.stage.snapshot()) {
        return Err("the replay does not end as the stage did".into());
    }
    Ok(memory)
}

/// The whole state of each source that has something to draw.
fn drawn_sources(snapshot: &Snapshot<'_>) -> Vec<v1::Keyframe> {
    let drawn = snapshot.sources.iter().filter(|published| published.source.bounds().is_some());
    drawn.map(|published| published.source.keyframe()).collect()
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scene, file_bytes, size_over_live_stream, tick_time_ratio, tick_time_ratio_unwatched, .. } = self;
        writeln!(f, "an hour of {scene:?} is {file_bytes} bytes, {size_over_live_stream:.2} times its live stream")?;
        write!(f, "recording makes a tick {tick_time_ratio:.3} times as long with one view, ")?;
        writeln!(f, "and {tick_time_ratio_unwatched:.3} with none")?;

        let Self { open_ms, seek_ms: [early_ms, late_ms], seek_ms_max, .. } = self;
        write!(f, "opening takes {open_ms:.0} ms; ")?;
        writeln!(f, "a seek to minute 1 {early_ms:.1} ms, to minute 50 {late_ms:.1} ms, at most {seek_ms_max:.1} ms")?;

        let recording = self.recording_resident_bytes.map(megabytes).join(" and ");
        let replaying = self.replay_resident_bytes.map(megabytes).join(" and ");
        write!(f, "resident at minutes 6 and 60: {recording} recording, {replaying} replaying")
    }
}

fn megabytes(bytes: Option<u64>) -> String {
    match bytes {
        Some(bytes) => format!("{:.1} MB", bytes as f64 / 1e6),
        None => "unknown".into(),
    }
}
