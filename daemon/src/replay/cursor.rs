//! One viewer's position in a recording, or in the files of a stage that is being recorded.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use emberline_proto::Tick;
use emberline_recording::{Cursor, Error, RecorderStatus, Recording, State};

/// How the tick that a cursor has come to follows from the one before.
pub(super) enum Step {
    Next,
    /// Ticks were skipped, so the views must list their sources afresh.
    AfterGap,
}

impl Step {
    fn new(is_after_gap: bool) -> Self {
        if is_after_gap { Self::AfterGap } else { Self::Next }
    }
}

struct OpenFile {
    recording: Recording,
    /// The file's path, if it is one of a running stage's files.
    path: Option<PathBuf>,
}

/// A position in one file, which moves on to a running stage's later files.
#[derive(Default)]
pub(crate) struct ReplayCursor {
    /// The list of a running stage's files. It is `None` for a single recording.
    recorder_status: Option<Arc<RecorderStatus>>,
    file: Option<OpenFile>,
    cursor: Cursor,
    /// The offsets of the damage that has been logged, so that each is logged once.
    logged_damage: BTreeSet<u64>,
}

impl ReplayCursor {
    pub(crate) fn of_file(recording: Recording) -> Self {
        Self { file: Some(OpenFile { recording, path: None }), ..Self::default() }
    }

    pub(crate) fn of_stage(recorder_status: Arc<RecorderStatus>) -> Self {
        Self { recorder_status: Some(recorder_status), ..Self::default() }
    }

    /// Whether more ticks may yet be written.
    pub(super) fn is_growing(&self) -> bool {
        self.recorder_status.is_some()
    }

    /// The stage at the tick in hand.
    pub(super) fn state(&self) -> &State {
        self.cursor.state()
    }

    /// Goes to a tick. Returns false if that has not been written yet.
    pub(super) fn seek(&mut self, tick: Tick) -> Result<bool, Error> {
        let Some(recorder_status) = &self.recorder_status else {
            return Ok(self.seek_within_file(tick)?.is_some());
        };
        let files = recorder_status.files();
        let files_begun = files.partition_point(|(first_tick, _)| *first_tick <= tick);
        // Files that were removed, or that end before the tick, give way to later ones.
        for (_, path) in &files[files_begun.saturating_sub(1)..] {
            if self.switch_to(path) && self.seek_within_file(tick)? >= Some(tick) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Goes to the next tick, if there is one yet.
    pub(super) fn advance(&mut self) -> Result<Option<Step>, Error> {
        if let Some(step) = self.advance_within_file()? {
            return Ok(Some(step));
        }
        let Some(recorder_status) = &self.recorder_status else { return Ok(None) };
        let Some(OpenFile { recording, path: Some(open_path) }) = &mut self.file else { return Ok(None) };
        let Some(now) = self.cursor.state().tick() else { return Ok(None) };

        // A later file exists only once this one is complete, so the list comes before the last look at this one.
        let mut later_files = recorder_status.files();
        later_files.retain(|(first_tick, path)| *first_tick >= now && path != open_path);
        recording.refresh()?;
        if let Some(step) = self.advance_within_file()? {
            return Ok(Some(step));
        }
        for (_, path) in later_files {
            if let Some(step) = self.continue_in(path, now)? {
                return Ok(Some(step));
            }
        }
        Ok(None)
    }

    /// Moves to another file, if that has a tick after `now`.
    fn continue_in(&mut self, path: PathBuf, now: Tick) -> Result<Option<Step>, Error> {
        let Ok(recording) = Recording::follow(&path) else { return Ok(None) };
        let mut cursor = Cursor::default();
        let Some(reached) = cursor.seek(&recording, now.next())?.filter(|&reached| reached > now) else {
            return Ok(None);
        };
        // A file that began in the tick that the last one ended in carries on from it.
        let step = Step::new(reached > now.next() || cursor.is_fresh());
        self.file = Some(OpenFile { recording, path: Some(path) });
        self.cursor = cursor;
        Ok(Some(step))
    }

    /// Opens one of a running stage's files, or catches up with it if it is open. Returns false if it is gone.
    fn switch_to(&mut self, path: &Path) -> bool {
        if let Some(file) = &mut self.file
            && file.path.as_deref() == Some(path)
        {
            return file.recording.refresh().is_ok();
        }
        let Ok(recording) = Recording::follow(path) else { return false };
        self.file = Some(OpenFile { recording, path: Some(path.into()) });
        self.cursor = Cursor::default();
        true
    }

    fn seek_within_file(&mut self, tick: Tick) -> Result<Option<Tick>, Error> {
        let Some(file) = &self.file else { return Ok(None) };
        let reached = self.cursor.seek(&file.recording, tick)?;
        self.log_damage();
        Ok(reached)
    }

    fn advance_within_file(&mut self) -> Result<Option<Step>, Error> {
        let Some(file) = &self.file else { return Ok(None) };
        let entry = self.cursor.advance(&file.recording)?;
        self.log_damage();
        Ok(entry.map(|entry| Step::new(entry.fresh)))
    }

    fn log_damage(&mut self) {
        for damage in self.cursor.take_damage() {
            let has_room = self.logged_damage.len() < emberline_recording::MARKERS_MAX;
            if has_room && self.logged_damage.insert(damage.offset) {
                tracing::warn!("{damage}; the replay skips to the next keyframe");
            }
        }
    }
}
