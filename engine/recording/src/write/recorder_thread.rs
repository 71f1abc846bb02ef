//! The thread that takes a stage's entries to disk. It alone ever waits for a disk.
//!
//! # How it works
//!
//! The thread applies every entry to its state, whether or not a file is open, so that a new file can start at any
//! tick with a keyframe. A file that is full ends with the tick that the next one starts with. After a failure, the
//! ticks until the next try are lost, and the next file marks them as a gap:
//!
//! ```text
//! ticks   1 ────── 3601 ────── 5000 (the disk fails) ┄┄ 10 s ┄┄ 5600 ──────
//! files   └─ first ─┴─ second, left cut ─┘                      └─ third, with the gap 5000 to 5599
//! ```

use std::fs::File;
use std::io;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use emberline_proto::Tick;

use super::destination::{DEMO_KEEPER, Destination};
use super::folder::Folder;
use super::open_path::OpenPath;
use super::recorder_status::RecorderStatus;
use super::writer::{Assets, Writer};
use crate::description::Description;
use crate::error::Error;
use crate::stream::{Entry, Queue, State};

/// The thread looks at its queue this often, so that a tick need not wake it.
const POLL_PERIOD: Duration = Duration::from_millis(100);
/// A stage that runs late still has its chunk closed after this long.
const FLUSH_PERIOD: Duration = Duration::from_millis(600);
/// After a failure, another file is tried this many of the stage's seconds later.
const RETRY_SECONDS: u64 = 10;

/// The file that is being written.
struct OpenFile {
    writer: Writer,
    path: OpenPath,
    first_tick: Tick,
    /// The file's bytes that have been added to the recorder's status.
    reported_bytes: u64,
}

/// Lost ticks that no file has marked yet. They end just before the next tick that is written.
struct UnmarkedGap {
    first_tick: Tick,
    cause: String,
}

/// All that the recorder's thread holds.
pub(super) struct RecorderThread {
    destination: Destination,
    description: Description,
    assets: Assets,
    status: Arc<RecorderStatus>,
    /// The stage after the latest entry, from which keyframes are made.
    state: State,
    file: Option<OpenFile>,
    /// The tick before which no file is begun.
    retry_tick: Tick,
    gap: Option<UnmarkedGap>,
}

impl RecorderThread {
    /// Makes the thread's state. No file is begun until the first entry comes.
    pub(super) fn new(
        destination: Destination,
        description: Description,
        assets: Assets,
        status: Arc<RecorderStatus>,
    ) -> Self {
        let state = State::default();
        Self { destination, description, assets, status, state, file: None, retry_tick: Tick(0), gap: None }
    }

    /// Writes the queue's entries until it is closed, and then finishes the file.
    pub(super) fn run(mut self, queue: &Queue) {
        let mut last_size_bytes = 0;
        let mut last_growth = Instant::now();
        loop {
            let (latest_tick, is_closed) = queue.head();
            while let Some(entry) = queue.take(latest_tick) {
                let outcome = self.record(&entry);
                self.report(outcome);
            }
            if is_closed {
                let outcome = self.close(latest_tick);
                self.report(outcome);
                return;
            }

            // A file grows only when a chunk is closed, so one that has not grown for a while has an old chunk open.
            let size_bytes = self.file.as_ref().map_or(0, |file| file.writer.bytes());
            if size_bytes != last_size_bytes {
                last_size_bytes = size_bytes;
                last_growth = Instant::now();
            } else if last_growth.elapsed() >= FLUSH_PERIOD
                && let Some(file) = &mut self.file
            {
                let outcome = file.writer.flush();
                self.report(outcome);
            }
            thread::park_timeout(POLL_PERIOD);
        }
    }

    /// Applies one entry, and writes it if a file is open or can be begun.
    fn record(&mut self, entry: &Entry) -> Result<(), Error> {
        let tick = entry.tick();
        self.note_ticks_dropped_before(tick);
        self.state.apply(entry).map_err(io::Error::other)?;

        let starts_a_second = tick.0.is_multiple_of(self.description.rate.per_second().into());
        if self.file.is_some()
            && starts_a_second
            && let Err(disk_full) = self.check_free_space()
        {
            // There is still room for the file's end, so it is finished and not cut.
            self.finish_file()?;
            return Err(disk_full);
        }
        if self.file.is_none() && tick >= self.retry_tick {
            self.begin_file(tick)?;
        }

        self.mark_gap_before(tick)?;
        let Some(file) = &mut self.file else {
            self.status.update(|progress| progress.ticks_lost += 1);
            return Ok(());
        };
        file.writer.write(entry, &self.state)?;
        for marker in entry.markers() {
            self.status.add_marker(marker);
        }

        if self.is_file_full(tick) {
            self.rotate(entry)?;
        }
        Ok(())
    }

    /// Marks the ticks that were lost at the very end, and finishes the file.
    fn close(&mut self, last_tick: Tick) -> Result<(), Error> {
        self.note_ticks_dropped_before(last_tick.next());
        self.mark_gap_before(last_tick.next())?;
        self.finish_file()
    }

    /// Adds what a step has written to the status, and handles its failure.
    fn report(&mut self, outcome: Result<(), Error>) {
        if let Some(file) = &mut self.file {
            let added_bytes = file.writer.bytes() - file.reported_bytes;
            file.reported_bytes += added_bytes;
            self.status.update(|progress| progress.bytes += added_bytes);
        }
        if let Err(error) = outcome {
            self.abandon_file(error.to_string());
        }
    }

    /// Leaves the file as it is after a failure, which is cut, and decides when to try another.
    fn abandon_file(&mut self, cause: String) {
        let tick = self.state.tick().unwrap_or_default();
        let path = self.file.take().map(|file| file.path.as_path().to_owned());
        // A failure that lasts is logged once, and not at every try.
        let previous_cause = self.status.update(|progress| progress.error.replace(cause.clone()));
        if previous_cause.as_ref() != Some(&cause) {
            tracing::error!(stage = ?self.description.stage, file = ?path, "cannot write the recording: {cause}");
        }

        self.start_gap(tick, cause);
        self.retry_tick = match self.destination {
            // Another try would replace what has been written.
            Destination::File(_) => Tick(u64::MAX),
            Destination::Folder(_) => Tick(tick.0 + self.description.ticks_in(RETRY_SECONDS)),
        };
    }

    /// Notes the ticks between the state's and `next_tick`, for which the queue had no room.
    fn note_ticks_dropped_before(&mut self, next_tick: Tick) {
        let Some(first_dropped) = self.state.tick().map(Tick::next) else { return };
        if first_dropped >= next_tick {
            return;
        }
        tracing::warn!(
            stage = ?self.description.stage,
            from = first_dropped.0,
            to = next_tick.0 - 1,
            "the disk was too slow, so the recording has a gap"
        );
        self.status.update(|progress| progress.ticks_lost += next_tick.0 - first_dropped.0);
        self.start_gap(first_dropped, "the disk was too slow".into());
    }

    /// Starts a gap, unless one is waiting to be marked. That one then goes on, with its own cause.
    fn start_gap(&mut self, first_tick: Tick, cause: String) {
        if self.gap.is_none() {
            self.gap = Some(UnmarkedGap { first_tick, cause });
        }
    }

    /// Marks the gap that ends just before `next_tick`, if there is one and a file to mark it in.
    fn mark_gap_before(&mut self, next_tick: Tick) -> Result<(), Error> {
        if let Some(file) = &mut self.file
            && let Some(gap) = self.gap.take()
        {
            file.writer.mark_gap(gap.first_tick, Tick(next_tick.0 - 1), &gap.cause)?;
        }
        Ok(())
    }

    /// Whether a folder's open file has reached its length or its size.
    fn is_file_full(&self, tick: Tick) -> bool {
        let Some(folder) = self.folder() else { return false };
        let Some(file) = &self.file else { return false };
        let seconds = self.description.whole_seconds_between(file.first_tick, tick);
        // A file is at least a second long, however large its first keyframe is.
        seconds > 0 && (seconds >= folder.file_seconds_max || file.writer.bytes() >= folder.rotation_bytes())
    }

    /// Finishes the file after an entry, and begins the next with a keyframe of the same tick.
    fn rotate(&mut self, last_entry: &Entry) -> Result<(), Error> {
        self.finish_file()?;
        self.begin_file(last_entry.tick())?;
        if let Some(file) = &mut self.file {
            // A quiet entry has none of the tick's events, which are in the last file already.
            let same_tick = Entry::quiet(last_entry.tick(), last_entry.game_time());
            file.writer.write(&same_tick, &self.state)?;
        }
        Ok(())
    }

    fn begin_file(&mut self, first_tick: Tick) -> Result<(), Error> {
        if let Some(folder) = self.folder() {
            self.make_room(folder, folder.rotation_bytes());
        }
        self.check_free_space()?;

        let number = self.status.progress().files + 1;
        self.status.update(|progress| progress.files = number);
        let assets = self.assets.clone();
        let (path, writer) = match &self.destination {
            Destination::File(path) => {
                let description = Description { keeper: DEMO_KEEPER.into(), ..self.description.clone() };
                let open_path = OpenPath::register(path.clone());
                let writer = Writer::new(File::create(path)?, description, assets)?;
                (open_path, writer)
            }
            Destination::Folder(folder) => folder.begin_file(&self.description, first_tick, number, assets)?,
        };

        tracing::info!(stage = ?self.description.stage, file = ?path.as_path(), "recording");
        self.status.add_file(first_tick, path.as_path().to_owned());
        self.file = Some(OpenFile { writer, path, first_tick, reported_bytes: 0 });
        Ok(())
    }

    fn finish_file(&mut self) -> Result<(), Error> {
        let Some(OpenFile { writer, path, reported_bytes, .. }) = self.file.take() else { return Ok(()) };
        let bytes = writer.finish()?;
        self.status.update(|progress| progress.bytes += bytes - reported_bytes);
        tracing::info!(file = ?path.as_path(), bytes, "finished a recording");

        // From here on the size limit may remove this file too.
        drop(path);
        if let Some(folder) = self.folder() {
            self.make_room(folder, 0);
        }
        Ok(())
    }

    fn folder(&self) -> Option<&Folder> {
        match &self.destination {
            Destination::Folder(folder) => Some(folder),
            Destination::File(_) => None,
        }
    }

    fn check_free_space(&self) -> Result<(), Error> {
        if let Some(folder) = self.folder() {
            folder.check_free_space()?;
        }
        Ok(())
    }

    /// Removes old files until `wanted_bytes` more would fit. A failure to do so does not stop the recording.
    fn make_room(&self, folder: &Folder, wanted_bytes: u64) {
        match folder.make_room(wanted_bytes) {
            Ok(removed) => self.status.update(|progress| progress.files_removed += removed),
            Err(error) => tracing::warn!(folder = ?folder.path, "cannot remove old recordings: {error}"),
        }
    }
}
