//! Opening a recording that is not going to grow, which takes a cursor to find its two ends.

use std::path::Path;

use emberline_proto::Tick;

use super::cursor::Cursor;
use super::recording::Recording;
use crate::error::Error;

impl Recording {
    /// Opens a file as it is now, whether finished, cut or damaged.
    ///
    /// It reads the headers of the file's records, and decodes ticks only at the two ends.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut recording = Self::follow(path)?;
        let mut cursor = Cursor::default();
        let first_tick = cursor.seek(&recording, Tick(0))?;
        let last_tick = cursor.seek(&recording, Tick(u64::MAX))?;
        recording.span = first_tick.zip(last_tick);
        Ok(recording)
    }
}
