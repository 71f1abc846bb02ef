//! The thread that takes a stage's entries to disk. It alone ever waits for one.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use emberline_codec::Snapshot;
use emberline_proto::{Tick, v1};

use super::folder::Writing;
use super::{Assets, Folder, RecorderStatus, Writer};
use crate::{Description, Entry, Error, Queue, State, Tap};

/// The thread looks at its queue this often, so that a tick need not wake it.
const POLL_PERIOD: Duration = Duration::from_millis(100);
/// A stage that runs late still has its chunk closed after this long.
const FLUSH_PERIOD: Duration = Duration::from_millis(600);
/// After a failure, another file is tried this much later in the stage.
const RETRY_SECONDS: u64 = 10;

/// The keeper of a recording that the demo made, and that a later demo may therefore replace.
pub const DEMO_KEEPER: &str = "demo";

/// Where a stage is recorded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// In one file, as the demo does. It is replaced if it exists, and has [`DEMO_KEEPER`] as its keeper. After a failure nothing more is written.
    File(PathBuf),
    /// In files that rotate.
    Folder(Folder),
}

/// Records one stage.
#[derive(Debug)]
pub struct Recorder {
    tap: Tap,
    thread: JoinHandle<()>,
}

impl Recorder {
    /// Starts the thread. Up to `queue_bytes_max` may wait for it.
    pub fn start(
        destination: Destination,
        description: Description,
        assets: Assets,
        recorder_status: Arc<RecorderStatus>,
        queue_bytes_max: usize,
    ) -> std::io::Result<Self> {
        let tap = Tap::new(description.rate, queue_bytes_max);
        let (queue, (state, open, retry, gap)) = (tap.queue().clone(), Default::default());
        let scribe = Scribe { destination, description, assets, recorder_status, state, open, retry, gap };
        Ok(Self { tap, thread: thread::Builder::new().name("recorder".into()).spawn(move || scribe.run(&queue))? })
    }

    /// Takes the stage's next tick, without waiting. It must be given every one.
    pub fn record(&mut self, snapshot: &Snapshot<'_>, events: Vec<v1::RecordedEvents>, violations: Vec<v1::Violation>) {
        self.tap.record(snapshot, events, violations);
    }

    /// What waits for the disk.
    pub fn queue(&self) -> &Queue {
        self.tap.queue()
    }

    /// Has the thread look at its queue now, for a stage that runs faster than real time.
    pub fn hurry(&self) {
        self.thread.thread().unpark();
    }

    /// Has the thread write what waits and finish its file.
    pub fn stop(self) -> JoinHandle<()> {
        drop(self.tap);
        self.thread.thread().unpark();
        self.thread
    }
}

/// The file being written.
struct Open {
    writer: Writer,
    path: Writing,
    first: Tick,
    /// The bytes that the ledger has been told of.
    counted: u64,
}

struct Scribe {
    destination: Destination,
    description: Description,
    assets: Assets,
    recorder_status: Arc<RecorderStatus>,
    state: State,
    open: Option<Open>,
    /// No file is begun before this tick.
    retry: Tick,
    /// The first tick of a gap that no file has marked yet, and its cause.
    gap: Option<(Tick, String)>,
}

impl Scribe {
    fn run(mut self, queue: &Queue) {
        let mut flushed = (Instant::now(), 0);
        loop {
            let (head, closed) = queue.head();
            while let Some(entry) = queue.take(head) {
                self.attempt(|scribe| scribe.take(&entry));
            }
            if closed {
                self.note_dropped(head.next());
                return self.attempt(|scribe| scribe.mark_gap(head.next()).and_then(|()| scribe.finish()));
            }
            let bytes = self.open.as_ref().map_or(0, |open| open.writer.bytes());
            if bytes != flushed.1 {
                flushed = (Instant::now(), bytes);
            } else if flushed.0.elapsed() >= FLUSH_PERIOD {
                self.attempt(|scribe| scribe.open.as_mut().map_or(Ok(()), |open| open.writer.flush()));
            }
            thread::park_timeout(POLL_PERIOD);
        }
    }

    /// After a failure the file stays as it is, which is cut.
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<(), Error>) {
        let outcome = work(self);
        if let Some(Open { writer, counted, .. }) = &mut self.open {
            let added = writer.bytes() - std::mem::replace(counted, writer.bytes());
            self.recorder_status.update(|progress| progress.bytes += added);
        }
        let Err(error) = outcome else { return };
        let (tick, cause, file) = (
            self.state.tick().unwrap_or_default(),
            error.to_string(),
            self.open.take().map(|open| open.path.0.clone()),
        );
        if self.recorder_status.update(|progress| progress.error.replace(cause.clone())).as_ref() != Some(&cause) {
            tracing::error!(stage = ?self.description.stage, ?file, "cannot write the recording: {cause}");
        }
        self.gap.get_or_insert((tick, cause));
        self.retry = match self.destination {
            Destination::File(_) => Tick(u64::MAX),
            Destination::Folder(_) => Tick(tick.0 + RETRY_SECONDS * u64::from(self.description.rate.per_second())),
        };
    }

    /// Notes the ticks before `next` that the queue had no room for.
    fn note_dropped(&mut self, next: Tick) {
        let Some(first) = self.state.tick().map(Tick::next).filter(|&first| first < next) else { return };
        tracing::warn!(stage = ?self.description.stage, from = first.0, to = next.0 - 1, "the disk was too slow, so the recording has a gap");
        self.recorder_status.update(|progress| progress.ticks_lost += next.0 - first.0);
        self.gap.get_or_insert((first, "the disk was too slow".into()));
    }

    fn mark_gap(&mut self, next: Tick) -> Result<(), Error> {
        let Some(open) = &mut self.open else { return Ok(()) };
        self.gap.take().map_or(Ok(()), |(first, cause)| open.writer.mark_gap(first, Tick(next.0 - 1), &cause))
    }

    fn take(&mut self, entry: &Entry) -> Result<(), Error> {
        let tick = entry.tick();
        self.note_dropped(tick);
        self.state.apply(entry).map_err(std::io::Error::other)?;
        let is_new_second = tick.0.is_multiple_of(self.description.rate.per_second().into());
        if self.open.is_some()
            && is_new_second
            && let Err(full) = self.check_free_space()
        {
            // There is still room for the file's end, so it is finished and not cut.
            self.finish()?;
            return Err(full);
        }
        if self.open.is_none() && tick >= self.retry {
            self.begin(tick)?;
        }
        self.mark_gap(tick)?;
        let Some(open) = &mut self.open else {
            self.recorder_status.update(|progress| progress.ticks_lost += 1);
            return Ok(());
        };
        open.writer.write(entry, &self.state)?;
        entry.markers().for_each(|marker| self.recorder_status.add_marker(marker));

        let seconds = (tick.0 - open.first.0) / u64::from(self.description.rate.per_second());
        let is_full =
            |folder: &Folder| seconds >= folder.file_seconds_max || open.writer.bytes() >= folder.file_bytes();
        // A file is at least a second long, however large its first keyframe is.
        if matches!(&self.destination, Destination::Folder(folder) if seconds > 0 && is_full(folder)) {
            self.finish()?;
            self.begin(tick)?;
            let again = Entry::quiet(tick, entry.game_time());
            self.open.iter_mut().try_for_each(|open| open.writer.write(&again, &self.state))?;
        }
        Ok(())
    }

    fn begin(&mut self, first: Tick) -> Result<(), Error> {
        self.make_room(true);
        self.check_free_space()?;
        let (number, assets) = (self.recorder_status.progress().files + 1, self.assets.clone());
        self.recorder_status.update(|progress| progress.files = number);
        let (path, writer) = match &self.destination {
            Destination::File(path) => {
                let description = Description { keeper: DEMO_KEEPER.into(), ..self.description.clone() };
                (Writing::new(path.clone()), Writer::new(File::create(path)?, description, assets)?)
            }
            Destination::Folder(folder) => folder.begin(&self.description, first, number, assets)?,
        };
        tracing::info!(stage = ?self.description.stage, file = ?path.0, "recording");
        self.recorder_status.add_file(first, path.0.clone());
        self.open = Some(Open { writer, path, first, counted: 0 });
        Ok(())
    }

    fn finish(&mut self) -> Result<(), Error> {
        let Some(Open { writer, path, counted, .. }) = self.open.take() else { return Ok(()) };
        let bytes = writer.finish()?;
        self.recorder_status.update(|progress| progress.bytes += bytes - counted);
        tracing::info!(file = ?path.0, bytes, "finished a recording");
        drop(path);
        self.make_room(false);
        Ok(())
    }

    fn check_free_space(&self) -> Result<(), Error> {
        match &self.destination {
            Destination::Folder(folder) => Ok(folder.check_free_space()?),
            Destination::File(_) => Ok(()),
        }
    }

    fn make_room(&self, for_a_file: bool) {
        let Destination::Folder(folder) = &self.destination else { return };
        match folder.make_room(if for_a_file { folder.file_bytes() } else { 0 }) {
            Ok(removed) => self.recorder_status.update(|progress| progress.files_removed += removed),
            Err(error) => tracing::warn!(folder = ?folder.path, "cannot remove old recordings: {error}"),
        }
    }
}
