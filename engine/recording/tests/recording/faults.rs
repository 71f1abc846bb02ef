use std::ops::Range;

use emberline_recording::{Cursor, Error, tools};
use proptest::prelude::*;

use super::*;

/// Where a sound file's top-level records of one kind are.
pub fn records(bytes: &[u8], opcode: u8) -> Vec<Range<usize>> {
    let at = |start: usize| {
        Some(start..start + 9 + u64::from_le_bytes(bytes.get(start + 1..start + 9)?.try_into().ok()?) as usize)
    };
    std::iter::successors(at(8), |record| at(record.end)).filter(|record| bytes[record.start] == opcode).collect()
}

pub fn chunks(bytes: &[u8]) -> Vec<Range<usize>> {
    records(bytes, mcap::records::op::CHUNK)
}

/// The ticks that can be read, each of which must be right, and what verifying finds.
fn read_all(recording: &Recording) -> (Vec<u64>, Vec<emberline_recording::Damage>) {
    let mut ticks = Vec::new();
    let damage = tools::verify(recording, |entry, state| {
        SMALL.assert_live(state);
        ticks.push(entry.tick().0);
    });
    (ticks, damage.unwrap())
}

#[test]
fn a_file_cut_at_any_byte_opens_with_every_whole_chunk_and_says_that_it_is_cut() {
    let chunks = chunks(&SMALL.bytes);
    let ends =
        chunks.iter().flat_map(|chunk| [chunk.start, chunk.start + 20, chunk.end - 1, chunk.end, chunk.end + 12]);
    for length in ends.chain((chunks[0].start..SMALL.bytes.len()).step_by(1999)).chain([SMALL.bytes.len() - 1]) {
        let recording = open(file_of(&SMALL.bytes[..length]));
        // The first chunk has the schemas and the second tick 1; each later one is half a second.
        let whole = chunks.iter().filter(|chunk| chunk.end <= length).count() as u64;
        let last = if whole < 2 { 0 } else { (1 + 30 * (whole - 2)).min(600) };
        assert!(recording.is_cut());
        assert_eq!(read_all(&recording), ((1..=last).collect(), Vec::new()), "cut at {length}");
        assert_eq!(recording.span().ok(), (last > 0).then_some((Tick(1), Tick(last))));
    }
}

#[test]
fn a_growing_file_is_followed() {
    let (file, mut cursor, mut ticks) = (file_of(&SMALL.bytes[..1000]), Cursor::default(), 0);
    let mut recording = Recording::follow(file.path()).unwrap();
    for length in (1000..SMALL.bytes.len()).step_by(97) {
        std::fs::write(&file, &SMALL.bytes[..length]).unwrap();
        recording.refresh().unwrap();
        while let Some(entry) = cursor.advance(&recording).unwrap() {
            ticks += 1;
            assert_eq!((entry.tick().0, entry.fresh), (ticks, ticks == 1));
        }
    }
    assert_eq!((ticks, recording.markers().len(), cursor.take_damage()), (600, 2, Vec::new()));
}

#[test]
fn a_damaged_chunk_is_named_and_skipped_to_the_next_keyframe_and_recovery_marks_the_gap() {
    let chunk = chunks(&SMALL.bytes)[3].clone();
    // In its content, its length and its opcode.
    for at in [chunk.end - 5, chunk.start + 3, chunk.start] {
        let mut bytes = SMALL.bytes.clone();
        bytes[at] ^= 0x40;
        let (recording, out) = (open(file_of(&bytes)), NamedTempFile::new().unwrap());
        let (ticks, damage) = read_all(&recording);
        let resumed = ticks[31];
        assert!(
            (121..240).contains(&resumed) && ticks == (1..=31).chain(resumed..=600).collect::<Vec<_>>(),
            "{ticks:?}"
        );
        assert_eq!(damage.iter().map(|damage| damage.offset).collect::<Vec<_>>(), [chunk.start as u64]);
        assert_eq!(Cursor::default().seek(&recording, Tick(50)).unwrap(), Some(Tick(resumed)));

        tools::copy(&recording, Tick(1)..=Tick(600), out.reopen().unwrap(), |_| {}).unwrap();
        let recovered = open(&out);
        assert_eq!(read_all(&recovered), (ticks, Vec::new()));
        assert_eq!(
            recovered.gaps().iter().map(|gap| (gap.first_tick, gap.last_tick + 1)).collect::<Vec<_>>(),
            [(32, resumed)]
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_changed_bit_goes_unnoticed_or_gives_a_wrong_tick(place in 0.0..1.0_f64, bit in 0..8_u8, in_summary in prop::bool::weighted(0.1)) {
        let (mut bytes, data_end) = (SMALL.bytes.clone(), records(&SMALL.bytes, mcap::records::op::DATA_END)[0].end);
        let at = (place * if in_summary { bytes.len() } else { data_end } as f64) as usize;
        bytes[at] ^= 1_u8 << bit;
        if let Ok(recording) = Recording::open(file_of(&bytes).path()) {
            assert!(!read_all(&recording).1.is_empty() || recording.is_cut(), "byte {at}");
        }
    }
}

#[test]
fn what_is_no_recording_or_is_newer_gets_its_own_error() {
    let error = |bytes: &[u8]| Recording::open(file_of(bytes).path()).unwrap_err();
    let mut foreign = std::io::Cursor::new(Vec::new());
    mcap::Writer::new(&mut foreign).unwrap().finish().unwrap();
    for (bytes, cause) in [
        (&b""[..], "it is empty"),
        (b"{\"at\": 0}", "does not start as an MCAP"),
        (foreign.get_ref(), "another program"),
        (&SMALL.bytes[..60], "header is cut"),
    ] {
        assert!(error(bytes).to_string().contains(cause), "{}", error(bytes));
    }
    let mut newer = SMALL.bytes.clone();
    let at = newer.windows(7).position(|word| word == b"version").unwrap();
    newer[at + 11] = b'3';
    assert!(matches!(error(&newer), Error::Newer(3)));
}
