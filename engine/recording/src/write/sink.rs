//! The buffer between the `mcap` crate and the disk.

use std::fs::File;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Hands the disk whole records, and writes nothing more after a failure, so that a file is only ever cut.
pub(super) struct Sink {
    file: File,
    /// The bytes that have been written since the last flush.
    buffer: Vec<u8>,
    /// The bytes that have reached the file. It is shared, since the `mcap` crate's writer owns the sink.
    written_bytes: Arc<AtomicU64>,
    has_failed: bool,
}

impl Sink {
    /// Makes a sink that adds to `written_bytes` whatever reaches the file.
    pub(super) fn new(file: File, written_bytes: Arc<AtomicU64>) -> Self {
        Self { file, buffer: Vec::new(), written_bytes, has_failed: false }
    }

    /// Flushes, and waits until the disk has the whole file.
    pub(super) fn sync(mut self) -> io::Result<()> {
        self.flush()?;
        // A pipe has nothing to wait for.
        if self.file.metadata()?.is_file() {
            self.file.sync_all()?;
        }
        Ok(())
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.buffer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.has_failed {
            return Err(io::Error::other("an earlier write failed"));
        }
        if let Err(error) = self.file.write_all(&self.buffer) {
            self.has_failed = true;
            return Err(error);
        }
        self.written_bytes.fetch_add(self.buffer.len() as u64, Ordering::Relaxed);
        self.buffer.clear();
        Ok(())
    }
}
