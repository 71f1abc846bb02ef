//! Opening recordings, and finding the records in their bytes without the crate's own reader.

use std::ops::Range;
use std::path::Path;

use emberline_recording::Recording;
use tempfile::NamedTempFile;

/// The bytes of a record's opcode and length.
const PREFIX_BYTES: usize = 9;

/// A temporary file that holds some bytes.
pub fn temporary_file(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

/// Opens a file that must be a recording.
pub fn open(path: impl AsRef<Path>) -> Recording {
    Recording::open(path.as_ref()).unwrap()
}

/// Opens bytes that must be a recording. The open handle outlives the temporary file's name.
pub fn open_bytes(bytes: &[u8]) -> Recording {
    open(temporary_file(bytes))
}

/// Where an undamaged file's top-level records of one kind are.
pub fn find_records(bytes: &[u8], opcode: u8) -> Vec<Range<usize>> {
    let mut records = Vec::new();
    let mut start = mcap::MAGIC.len();
    // The closing magic is shorter than a prefix, so the walk ends there.
    while let Some(prefix) = bytes.get(start..start + PREFIX_BYTES) {
        let body_bytes = u64::from_le_bytes(prefix[1..].try_into().unwrap()) as usize;
        let end = start + PREFIX_BYTES + body_bytes;
        if prefix[0] == opcode {
            records.push(start..end);
        }
        start = end;
    }
    records
}

/// Where an undamaged file's chunks are.
pub fn find_chunks(bytes: &[u8]) -> Vec<Range<usize>> {
    find_records(bytes, mcap::records::op::CHUNK)
}
