//! What a file can make the reader allocate. It is a program of its own, since it counts every allocation.

use emberline_recording::{Description, Recording, Writer, tools};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

fn record(opcode: u8, parts: &[&[u8]]) -> Vec<u8> {
    [&[opcode][..], &(parts.concat().len() as u64).to_le_bytes(), &parts.concat()].concat()
}

/// A chunk that claims to unpack to `size`, with one keyframe of this body.
fn chunk(body: &[u8], size: Option<u64>) -> Vec<u8> {
    let records = record(5, &[&[2, 0], &[0; 20], body]);
    let (packed, size) = (zstd::encode_all(&records[..], 1).unwrap(), size.unwrap_or(records.len() as u64));
    let (crc, length) = (crc32fast::hash(&records).to_le_bytes(), (packed.len() as u64).to_le_bytes());
    record(6, &[&[0; 16], &size.to_le_bytes(), &crc, b"\x04\0\0\0zstd", &length, &packed])
}

#[test]
fn no_length_or_count_makes_the_reader_allocate_much_more_than_the_file_holds() {
    let file = tempfile::NamedTempFile::new().unwrap();
    drop(Writer::new(file.reopen().unwrap(), Description::default(), std::sync::Arc::new(|_| None)).unwrap());
    let start = std::fs::read(&file).unwrap();
    let first_chunk = start.windows(8).position(|bytes| bytes == b"\x04\0\0\0zstd").unwrap() - 37;
    // A frame of a million empty keyframes, each of which would decode to some hundred bytes.
    let crowd = [&[0x0a, 0x80, 0x80, 0x80, 0x01][..], &[0x4a, 0].repeat(1 << 20)].concat();
    let mut files = [
        chunk(&crowd, None),
        chunk(b"", Some(200 << 20)),
        chunk(b"", Some(1 << 40)),
        chunk(b"\x0a\xff\xff\xff\xff\x07", None),
    ]
    .map(|tail| [&start[..first_chunk], &tail].concat())
    .to_vec();
    for (at, width) in (8..first_chunk + 60).flat_map(|at| [(at, 4), (at, 8)]) {
        let mut bytes = start.clone();
        bytes[at..at + width].fill(0x7f);
        files.push(bytes);
    }
    for (nth, bytes) in files.iter().enumerate() {
        std::fs::write(&file, bytes).unwrap();
        HEAP.reset_peak_usage();
        let before = HEAP.current_usage();
        let found = Recording::open(file.path()).map(|recording| tools::info(&recording, |_| {}).unwrap());
        assert!(HEAP.peak_usage() - before < 16 << 20, "file {nth} took {} bytes", HEAP.peak_usage() - before);
        assert!(nth > 0 || found.unwrap().damage[0].cause.contains("fields"));
    }
}
