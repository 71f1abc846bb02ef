//! What a file can make the reader allocate. It is a program of its own, since it counts every allocation.

use std::sync::Arc;

use emberline_recording::{Description, Recording, Writer, tools};
use mcap::records::op;
use peak_alloc::PeakAlloc;
use tempfile::NamedTempFile;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// The most that reading any of these small files may allocate.
const HEAP_BYTES_MAX: usize = 16 << 20;

/// A chunk's compression field, which is the string `zstd` after its length.
const ZSTD_FIELD: &[u8] = b"\x04\0\0\0zstd";
/// How far into a chunk's record that field is: after an opcode, a length, two times, a size and a checksum.
const ZSTD_FIELD_OFFSET: usize = 1 + 4 * 8 + 4;

/// An MCAP record with these fields.
fn record(opcode: u8, fields: &[&[u8]]) -> Vec<u8> {
    let body = fields.concat();
    let length = (body.len() as u64).to_le_bytes();
    [&[opcode][..], &length, &body].concat()
}

/// A chunk that holds one keyframe. It gives its true uncompressed size, unless it is to claim another.
fn chunk_with_keyframe(keyframe: &[u8], claimed_bytes: Option<u64>) -> Vec<u8> {
    let keyframes_channel = 2_u16.to_le_bytes();
    let sequence_and_times = [0; 20];
    let message = record(op::MESSAGE, &[&keyframes_channel, &sequence_and_times, keyframe]);

    let times = [0; 16];
    let size = claimed_bytes.unwrap_or(message.len() as u64).to_le_bytes();
    let crc = crc32fast::hash(&message).to_le_bytes();
    let compressed = zstd::encode_all(&message[..], 1).unwrap();
    let compressed_size = (compressed.len() as u64).to_le_bytes();
    record(op::CHUNK, &[&times, &size, &crc, ZSTD_FIELD, &compressed_size, &compressed])
}

/// Writes a file and reads all of it, checking the peak of the heap. Returns its summary, if it opens.
#[track_caller]
fn read_within_limit(file: &NamedTempFile, bytes: &[u8], what: &str) -> Option<tools::Info> {
    std::fs::write(file, bytes).unwrap();
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();

    let info = Recording::open(file.path()).ok().map(|recording| tools::info(&recording, |_| {}).unwrap());

    let peak_bytes = HEAP.peak_usage() - before;
    assert!(peak_bytes < HEAP_BYTES_MAX, "{what} took {peak_bytes} bytes");
    info
}

#[test]
fn no_length_or_count_makes_the_reader_allocate_much_more_than_the_file_holds() {
    let file = NamedTempFile::new().unwrap();
    drop(Writer::new(file.reopen().unwrap(), Description::default(), Arc::new(|_| None)).unwrap());
    let empty_recording = std::fs::read(&file).unwrap();
    let zstd_field = empty_recording.windows(ZSTD_FIELD.len()).position(|bytes| bytes == ZSTD_FIELD).unwrap();
    let first_chunk = zstd_field - ZSTD_FIELD_OFFSET;
    let after_header = |chunk: Vec<u8>| [&empty_recording[..first_chunk], &chunk].concat();

    // This is a frame of 2 MiB: a million empty keyframes, each of which would decode to some hundred bytes.
    let million_sources = [&[0x0a, 0x80, 0x80, 0x80, 0x01][..], &[0x4a, 0].repeat(1 << 20)].concat();
    let crowded = after_header(chunk_with_keyframe(&million_sources, None));
    let info = read_within_limit(&file, &crowded, "a million sources").unwrap();
    assert!(info.damage[0].cause.contains("fields"));

    let false_claims = [
        ("a chunk of 200 MiB", chunk_with_keyframe(b"", Some(200 << 20))),
        ("a chunk of 1 TiB", chunk_with_keyframe(b"", Some(1 << 40))),
        ("a frame of 2 GiB", chunk_with_keyframe(b"\x0a\xff\xff\xff\xff\x07", None)),
    ];
    for (claim, chunk) in false_claims {
        read_within_limit(&file, &after_header(chunk), claim);
    }

    // Every place after the magic, up to the end of the first chunk's header, gets a huge 32-bit and 64-bit number.
    for offset in 8..first_chunk + 60 {
        for width in [4, 8] {
            let mut bytes = empty_recording.clone();
            bytes[offset..offset + width].fill(0x7f);
            read_within_limit(&file, &bytes, &format!("{width} bytes at {offset}"));
        }
    }
}
