//! One viewer's place in a recording, or in the files of a stage that is being recorded.

use std::path::PathBuf;
use std::sync::Arc;

use emberline_proto::Tick;
use emberline_recording::{Cursor, Error, RecorderStatus, Recording, State};

pub(crate) struct Reel {
    /// For a running stage.
    recorder_status: Option<Arc<RecorderStatus>>,
    /// A running stage's file has its path.
    open: Option<(Option<PathBuf>, Recording)>,
    cursor: Cursor,
    /// The offsets of the damage that has been logged.
    named: std::collections::BTreeSet<u64>,
}

impl Reel {
    pub(crate) fn of_file(recording: Recording) -> Self {
        Self {
            recorder_status: None,
            open: Some((None, recording)),
            cursor: Cursor::default(),
            named: Default::default(),
        }
    }

    pub(crate) fn of_stage(recorder_status: Arc<RecorderStatus>) -> Self {
        Self {
            recorder_status: Some(recorder_status),
            open: None,
            cursor: Cursor::default(),
            named: Default::default(),
        }
    }

    pub(super) fn grows(&self) -> bool {
        self.recorder_status.is_some()
    }

    pub(super) fn state(&self) -> &State {
        self.cursor.state()
    }

    /// Returns false if the tick has not been written yet.
    pub(super) fn seek(&mut self, tick: Tick) -> Result<bool, Error> {
        let files = self.recorder_status.as_ref().map_or_else(Vec::new, |recorder_status| recorder_status.files());
        // Files that were removed, or that end before the tick, give way to later ones.
        for (_, path) in &files[files.partition_point(|(first, _)| *first <= tick).saturating_sub(1)..] {
            if self.switch_to(path) && self.seek_within(tick)? >= Some(tick) {
                return Ok(true);
            }
        }
        Ok(!self.grows() && self.seek_within(tick)?.is_some())
    }

    /// Goes to the next tick, if there is one yet. Returns whether any were skipped.
    pub(super) fn advance(&mut self) -> Result<Option<bool>, Error> {
        if let Some(skipped) = self.advance_within()? {
            return Ok(Some(skipped));
        }
        let (Some(recorder_status), Some((Some(path), recording)), Some(now)) =
            (&self.recorder_status, &mut self.open, self.cursor.state().tick())
        else {
            return Ok(None);
        };
        // A later file exists only once this one is complete, so the list comes before the last look at this one.
        let later: Vec<_> =
            recorder_status.files().into_iter().filter(|(first, other)| *first >= now && other != path).collect();
        recording.refresh()?;
        if let Some(skipped) = self.advance_within()? {
            return Ok(Some(skipped));
        }
        for (_, path) in later {
            let Ok(recording) = Recording::follow(&path) else { continue };
            let mut cursor = Cursor::default();
            if let Some(reached) = cursor.seek(&recording, now.next())?.filter(|&reached| reached > now) {
                // A file that began in the tick that the last one ended in carries on from it.
                let skipped = reached > now.next() || cursor.is_fresh();
                (self.open, self.cursor) = (Some((Some(path), recording)), cursor);
                return Ok(Some(skipped));
            }
        }
        Ok(None)
    }

    /// Returns false if it is gone.
    fn switch_to(&mut self, path: &PathBuf) -> bool {
        if let Some((Some(open), recording)) = &mut self.open
            && open == path
        {
            return recording.refresh().is_ok();
        }
        let Ok(recording) = Recording::follow(path) else { return false };
        (self.open, self.cursor) = (Some((Some(path.clone()), recording)), Cursor::default());
        true
    }

    fn seek_within(&mut self, tick: Tick) -> Result<Option<Tick>, Error> {
        let Some((_, recording)) = &self.open else { return Ok(None) };
        let reached = self.cursor.seek(recording, tick)?;
        self.name_damage();
        Ok(reached)
    }

    fn advance_within(&mut self) -> Result<Option<bool>, Error> {
        let Some((_, recording)) = &self.open else { return Ok(None) };
        let entry = self.cursor.advance(recording)?;
        self.name_damage();
        Ok(entry.map(|entry| entry.fresh))
    }

    fn name_damage(&mut self) {
        for damage in self.cursor.take_damage() {
            if self.named.len() < emberline_recording::MARKERS_MAX && self.named.insert(damage.offset) {
                tracing::warn!("{damage}; the replay skips to the next keyframe");
            }
        }
    }
}
