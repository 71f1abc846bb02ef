//! An hour's recording, made and read as fast as the machine can, beside the same stage unrecorded.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use emberline_codec::{SpatialIndex, ViewEncoder, ViewFilter};
use emberline_proto::{Tick, TickRate, framing, v1};
use emberline_recording::{Cursor, Description, Destination, Recorder, RecorderStatus, Recording};
use emberline_sim::{Options, Sender, Stage};

use crate::live::resident_bytes;
use crate::scene::{Script, WARM_UP_TICKS};
use crate::statistics::median;
use crate::{Error, Scene};

const MINUTE_TICKS: u64 = 3600;
/// Stages take turns of this many ticks: what a recorder's thread takes at a time.
const TURN_TICKS: u64 = 6;
const TURNS: usize = 1000;
/// Seeks to each of the two minutes, evenly through it, since their time depends on how far a keyframe is.
const SEEKS: u64 = 60;

/// Pairs are for minutes 6 and 60 of memory, and for minutes 1 and 50 of seeks.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// What was played.
    pub scene: Scene,
    /// The whole file.
    pub file_bytes: u64,
    /// That over the frames of a view that sees everything, without its textures.
    pub size_over_live_stream: f64,
    /// A tick's time with a recorder over its time without, when one view watches.
    pub tick_time_ratio: f64,
    /// The same with no view, when the recorder alone needs a snapshot.
    pub tick_time_ratio_unwatched: f64,
    /// Opening the file.
    pub open_ms: f64,
    /// The mean seek.
    pub seek_ms: [f64; 2],
    /// The longest of all.
    pub seek_ms_max: f64,
    /// The process's resident memory while it records. It is only known on Linux.
    pub recording_resident_bytes: [Option<u64>; 2],
    /// The same, while it plays the file through.
    pub replay_resident_bytes: [Option<u64>; 2],
}

/// A stage, ticked as the daemon ticks it.
struct Rig<'a> {
    script: &'a Script,
    stage: Stage,
    view: Option<ViewEncoder>,
    recorder: Option<(Recorder, Arc<RecorderStatus>)>,
    stream_bytes: u64,
}

impl<'a> Rig<'a> {
    fn new(script: &'a Script, watched: bool, file: Option<&Path>) -> Result<Self, Error> {
        let (library, recorder_status) = (script.library.clone(), Arc::<RecorderStatus>::default());
        let assets = Arc::new(move |hash| library.asset(hash).cloned());
        let start = |path: &Path| {
            Recorder::start(
                Destination::File(path.into()),
                Description::default(),
                assets,
                recorder_status.clone(),
                64 << 20,
            )
        };
        let recorder = file.map(start).transpose()?.map(|recorder| (recorder, recorder_status));
        let view = watched.then(|| ViewEncoder::new(TickRate::default()));
        Ok(Self { script, stage: script.stage(Options::default()), view, recorder, stream_bytes: 0 })
    }

    /// Returns the seconds of the ticks. Then it waits for the recorder, as real time would.
    fn run(&mut self, ticks: u64) -> Result<f64, Error> {
        let mut seconds = 0.0;
        for _ in 0..ticks {
            let (events, start) = (self.script.events(self.stage.tick().0), Instant::now());
            events.iter().try_for_each(|event| self.stage.apply(&Sender::default(), event))?;
            self.stage.step();
            if self.view.is_some() || self.recorder.is_some() {
                let snapshot = self.stage.snapshot();
                let frame = self
                    .view
                    .as_mut()
                    .and_then(|view| view.frame(&snapshot, &ViewFilter::everything(), &SpatialIndex::default()));
                self.stream_bytes += frame.map_or(0, |frame| framing::encode(&frame).len() as u64);
                if let Some((recorder, _)) = &mut self.recorder {
                    let sent = (!events.is_empty()).then(|| v1::RecordedEvents {
                        tick: snapshot.tick.0,
                        sender: String::new(),
                        events,
                        ..Default::default()
                    });
                    recorder.record(&snapshot, sent.into_iter().collect(), Vec::new());
                }
            }
            seconds += start.elapsed().as_secs_f64();
        }
        while let Some((recorder, _)) = self.recorder.as_ref().filter(|(recorder, _)| recorder.queue().bytes() > 0) {
            recorder.hurry();
            std::thread::sleep(Duration::from_micros(200));
        }
        Ok(seconds)
    }

    fn finish(&mut self) -> Result<(), Error> {
        let Some((recorder, recorder_status)) = self.recorder.take() else { return Ok(()) };
        recorder.stop().join().map_err(|_| "the recorder's thread failed")?;
        match recorder_status.progress() {
            progress if progress.ticks_lost == 0 && progress.error.is_none() => Ok(()),
            progress => Err(format!("the recording is not whole: {progress:?}").into()),
        }
    }
}

fn tick_time_ratio(script: &Script, watched: bool, file: &Path) -> Result<f64, Error> {
    let (mut plain, mut recorded) = (Rig::new(script, watched, None)?, Rig::new(script, watched, Some(file))?);
    plain.run(WARM_UP_TICKS)?;
    recorded.run(WARM_UP_TICKS)?;
    let mut turn = || {
        // Each turn starts after a sleep, as a real tick does.
        std::thread::sleep(Duration::from_micros(200));
        let with = recorded.run(TURN_TICKS)?;
        Ok(with / plain.run(TURN_TICKS)?)
    };
    let ratios = (0..TURNS).map(|_| turn()).collect::<Result<Vec<_>, Error>>()?;
    recorded.finish().map(|()| median(ratios))
}

/// Runs the benchmark, in the system's temporary folder. It fails unless the replay ends in the stage's own state.
pub fn run(scene: Scene, scale: u32) -> Result<Report, Error> {
    let (script, folder) = (scene.script(scale)?, tempfile::tempdir()?);
    let path = folder.path().join("hour.mcap");
    let (tick_time_ratio, tick_time_ratio_unwatched) =
        (tick_time_ratio(&script, true, &path)?, tick_time_ratio(&script, false, &path)?);

    let (mut rig, mut memory) = (Rig::new(&script, true, Some(&path))?, Vec::new());
    for minute in 1..=60 {
        (0..60).try_for_each(|_| rig.run(MINUTE_TICKS / 60).map(drop))?;
        memory.push(resident_bytes());
        if minute % 10 == 0 {
            tracing::info!("recorded {minute} of 60 minutes");
        }
    }
    rig.finish()?;

    let start = Instant::now();
    let recording = Recording::open(&path)?;
    let (open_ms, mut seeks) = (start.elapsed().as_secs_f64() * 1e3, [Vec::new(), Vec::new()]);
    for (nth, (times, minute)) in (0..SEEKS).flat_map(|nth| [(0, 1), (1, 50)].map(|which| (nth, which))) {
        let (tick, start) = (Tick(minute * MINUTE_TICKS + nth * MINUTE_TICKS / SEEKS), Instant::now());
        (Cursor::default().seek(&recording, tick)? == Some(tick)).then_some(()).ok_or("a seek missed its tick")?;
        seeks[times].push(start.elapsed().as_secs_f64() * 1e3);
    }

    let (mut cursor, mut replay_memory) = (Cursor::default(), Vec::new());
    while let Some(entry) = cursor.advance(&recording)? {
        replay_memory.extend((entry.tick().0 % MINUTE_TICKS == 0).then(resident_bytes));
    }
    let drawn = |snapshot: emberline_codec::Snapshot<'_>| {
        let sources = snapshot.sources.iter().filter(|published| published.source.bounds().is_some());
        sources.map(|published| published.source.keyframe()).collect::<Vec<_>>()
    };
    if replay_memory.len() != 60 || drawn(cursor.state().snapshot()) != drawn(rig.stage.snapshot()) {
        return Err("the replay does not end as the stage did".into());
    }
    Ok(Report {
        scene,
        file_bytes: recording.bytes(),
        size_over_live_stream: recording.bytes() as f64 / rig.stream_bytes as f64,
        tick_time_ratio,
        tick_time_ratio_unwatched,
        open_ms,
        seek_ms_max: seeks.iter().flatten().copied().fold(0.0, f64::max),
        seek_ms: seeks.map(|times| times.iter().sum::<f64>() / times.len() as f64),
        recording_resident_bytes: [memory[5], memory[59]],
        replay_resident_bytes: [replay_memory[5], replay_memory[59]],
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            scene,
            tick_time_ratio,
            tick_time_ratio_unwatched,
            open_ms,
            seek_ms: [early, late],
            seek_ms_max,
            ..
        } = self;
        let megabytes = |pair: [Option<u64>; 2]| {
            pair.map(|bytes| bytes.map_or("unknown".into(), |bytes| format!("{:.1} MB", bytes as f64 / 1e6)))
                .join(" and ")
        };
        writeln!(
            f,
            "an hour of {scene:?} is {} bytes, {:.2} times its live stream",
            self.file_bytes, self.size_over_live_stream
        )?;
        writeln!(
            f,
            "recording makes a tick {tick_time_ratio:.3} times as long with one view, and {tick_time_ratio_unwatched:.3} with none"
        )?;
        writeln!(
            f,
            "opening takes {open_ms:.0} ms; a seek to minute 1 {early:.1} ms, to minute 50 {late:.1} ms, at most {seek_ms_max:.1} ms"
        )?;
        write!(
            f,
            "resident at minutes 6 and 60: {} recording, {} replaying",
            megabytes(self.recording_resident_bytes),
            megabytes(self.replay_resident_bytes)
        )
    }
}
