//! Files that are cut, growing, damaged, or no recordings at all.

use emberline_proto::Tick;
use emberline_recording::{Cursor, Damage, Error, Recording, tools};
use mcap::records::op;
use proptest::prelude::*;
use tempfile::NamedTempFile;

use crate::files::{find_chunks, find_records, open, open_bytes, temporary_file};
use crate::recorded_game::SMALL_GAME;

/// What verifying a copy of the small game found.
#[derive(Debug, PartialEq)]
struct Verified {
    /// The ticks that could be read, each of which matched the live viewer's.
    ticks: Vec<u64>,
    damage: Vec<Damage>,
}

fn verify(recording: &Recording) -> Verified {
    let mut ticks = Vec::new();
    let damage = tools::verify(recording, |entry, state| {
        SMALL_GAME.assert_matches_live(state);
        ticks.push(entry.tick().0);
    });
    Verified { ticks, damage: damage.unwrap() }
}

#[test]
fn a_file_cut_at_any_byte_opens_with_every_whole_chunk_and_says_that_it_is_cut() {
    let bytes = &SMALL_GAME.bytes;
    let chunks = find_chunks(bytes);
    let mut lengths = Vec::new();
    for chunk in &chunks {
        lengths.extend([chunk.start, chunk.start + 20, chunk.end - 1, chunk.end, chunk.end + 12]);
    }
    lengths.extend((chunks[0].start..bytes.len()).step_by(1999));
    lengths.push(bytes.len() - 1);

    for length in lengths {
        let recording = open_bytes(&bytes[..length]);

        // The first chunk has the schemas and the second tick 1; each later one is half a second.
        let whole_chunks = chunks.iter().filter(|chunk| chunk.end <= length).count() as u64;
        let last_tick = if whole_chunks < 2 { 0 } else { (1 + 30 * (whole_chunks - 2)).min(600) };
        assert!(recording.is_cut());
        let expected = Verified { ticks: (1..=last_tick).collect(), damage: Vec::new() };
        assert_eq!(verify(&recording), expected, "cut at {length}");
        assert_eq!(recording.span().ok(), (last_tick > 0).then_some((Tick(1), Tick(last_tick))));
    }
}

#[test]
fn a_growing_file_is_followed() {
    let bytes = &SMALL_GAME.bytes;
    let file = temporary_file(&bytes[..1000]);
    let mut recording = Recording::follow(file.path()).unwrap();
    let mut cursor = Cursor::default();

    let mut ticks_read = 0;
    for length in (1000..bytes.len()).step_by(97) {
        std::fs::write(&file, &bytes[..length]).unwrap();
        recording.refresh().unwrap();
        while let Some(entry) = cursor.advance(&recording).unwrap() {
            ticks_read += 1;
            assert_eq!(entry.tick(), Tick(ticks_read));
            assert_eq!(entry.fresh, ticks_read == 1);
        }
    }

    assert_eq!(ticks_read, 600);
    assert_eq!(recording.markers().len(), 2);
    assert_eq!(cursor.take_damage(), []);
}

#[test]
fn a_damaged_chunk_is_named_and_skipped_to_the_next_keyframe_and_recovery_marks_the_gap() {
    // This chunk holds ticks 32 to 61.
    let chunk = find_chunks(&SMALL_GAME.bytes)[3].clone();
    let in_content = chunk.end - 5;
    let in_length = chunk.start + 3;
    let in_opcode = chunk.start;

    for offset in [in_content, in_length, in_opcode] {
        let mut bytes = SMALL_GAME.bytes.clone();
        bytes[offset] ^= 0x40;
        let damaged = open_bytes(&bytes);

        // Keyframes are at least 2 s apart, so the second is at tick 121 or soon after.
        let Verified { ticks, damage } = verify(&damaged);
        let resumed_tick = ticks[31];
        assert!((121..240).contains(&resumed_tick), "{ticks:?}");
        assert_eq!(ticks, Vec::from_iter((1..=31).chain(resumed_tick..=600)));
        assert_eq!(damage.len(), 1, "{damage:?}");
        assert_eq!(damage[0].offset, chunk.start as u64);
        assert_eq!(Cursor::default().seek(&damaged, Tick(50)).unwrap(), Some(Tick(resumed_tick)));

        let output = NamedTempFile::new().unwrap();
        tools::copy(&damaged, Tick(1)..=Tick(600), output.reopen().unwrap(), |_| {}).unwrap();
        let recovered = open(&output);
        assert_eq!(verify(&recovered), Verified { ticks, damage: Vec::new() });
        let [gap] = recovered.gaps() else { panic!("{:?}", recovered.gaps()) };
        assert_eq!(gap.first_tick, 32);
        assert_eq!(gap.last_tick + 1, resumed_tick);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_changed_bit_goes_unnoticed_or_gives_a_wrong_tick(
        share_of_length in 0.0..1.0_f64,
        bit in 0..8_u8,
        may_be_in_summary in prop::bool::weighted(0.1),
    ) {
        let mut bytes = SMALL_GAME.bytes.clone();
        let data_end = find_records(&bytes, op::DATA_END)[0].end;
        let length = if may_be_in_summary { bytes.len() } else { data_end };
        let offset = (share_of_length * length as f64) as usize;

        bytes[offset] ^= 1_u8 << bit;

        // A file that does not open at all has been noticed too.
        if let Ok(recording) = Recording::open(temporary_file(&bytes).path()) {
            let is_damaged = !verify(&recording).damage.is_empty();
            assert!(is_damaged || recording.is_cut(), "byte {offset}");
        }
    }
}

#[test]
fn what_is_no_recording_or_is_newer_gets_its_own_error() {
    let error_for = |bytes: &[u8]| Recording::open(temporary_file(bytes).path()).unwrap_err();
    let mut foreign_mcap = std::io::Cursor::new(Vec::new());
    mcap::Writer::new(&mut foreign_mcap).unwrap().finish().unwrap();

    let cases = [
        (&b""[..], "it is empty"),
        (b"{\"at\": 0}", "does not start as an MCAP"),
        (foreign_mcap.get_ref(), "another program"),
        (&SMALL_GAME.bytes[..60], "header is cut"),
    ];
    for (bytes, cause) in cases {
        let error = error_for(bytes);
        assert!(error.to_string().contains(cause), "{error}");
    }

    // In the metadata, a key is followed by its value's 32-bit length and then the value.
    let mut newer = SMALL_GAME.bytes.clone();
    let key = b"version";
    let key_offset = newer.windows(key.len()).position(|bytes| bytes == key).unwrap();
    newer[key_offset + key.len() + 4] = b'3';
    assert!(matches!(error_for(&newer), Error::Newer(3)));
}
