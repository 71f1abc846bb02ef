use emberline_recording::{Cursor, tools};
use proptest::prelude::*;

use super::*;

/// The demo has every family, and rain from its eighth second.
static DEMO: LazyLock<Match> = LazyLock::new(|| Match::play(Library::starter(), 720, emberline_demo::events));

#[test]
fn playing_through_gives_the_live_viewers_state_at_every_tick() {
    for played in [&*SMALL, &*DEMO] {
        let (recording, mut cursor) = (open(file_of(&played.bytes)), Cursor::default());
        assert_eq!(recording.span().unwrap(), (Tick(1), Tick(played.live.len() as u64)));
        for tick in 1..=played.live.len() as u64 {
            assert_eq!(cursor.advance(&recording).unwrap().unwrap().tick(), Tick(tick));
            played.assert_live(cursor.state());
            assert!(
                tick == 1
                    || (cursor.state().replica().game_time().unwrap() - 100.0 - (tick - 1) as f64 / 60.0).abs() < 1e-6
            );
        }
        assert_eq!(cursor.advance(&recording).unwrap(), None);
        assert_eq!(tools::verify(&recording, |_, _| {}).unwrap(), []);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn so_does_any_order_of_seeks_and_steps(moves in prop::collection::vec((0..760_u64, 0..4), 8)) {
        for played in [&*SMALL, &*DEMO] {
            let (recording, mut cursor) = (open(file_of(&played.bytes)), Cursor::default());
            for &(tick, steps) in &moves {
                assert_eq!(cursor.seek(&recording, Tick(tick)).unwrap(), Some(Tick(tick.clamp(1, played.live.len() as u64))));
                for _ in 0..=steps {
                    played.assert_live(cursor.state());
                    cursor.advance(&recording).unwrap();
                }
            }
        }
    }
}

#[test]
fn a_seek_reads_nothing_before_its_keyframe() {
    let mut bytes = SMALL.bytes.clone();
    let chunks = faults::chunks(&bytes);
    bytes[chunks[3].start + 60] ^= 1;
    let (recording, mut cursor) = (open(file_of(&bytes)), Cursor::default());
    assert_eq!((cursor.seek(&recording, Tick(590)).unwrap(), cursor.take_damage()), (Some(Tick(590)), Vec::new()));
    cursor.seek(&recording, Tick(110)).unwrap();
    assert_eq!(cursor.take_damage().len(), 1);
}

#[test]
fn a_cut_holds_its_ticks_events_markers_and_assets_and_no_others() {
    let (whole, out) = (open(file_of(&SMALL.bytes)), NamedTempFile::new().unwrap());
    assert_eq!(tools::copy(&whole, Tick(401)..=Tick(500), out.reopen().unwrap(), |_| {}).unwrap(), []);
    let part = open(&out);
    assert_eq!(tools::verify(&part, |_, state| SMALL.assert_live(state)).unwrap(), []);
    let info = tools::info(&part, |_| {}).unwrap();
    assert_eq!((info.first_tick, info.last_tick, info.events, info.assets, info.cut), (401, 500, 3, 1, false));
    assert_eq!(part.markers(), [v1::TimedMarker { tick: 450, label: "boss dies".into() }]);
    assert_eq!((&*info.sources[0].name, info.sources[0].count), ("drip/0", 1));
}

#[test]
fn each_asset_is_held_once_and_a_quiet_stage_takes_next_to_nothing() {
    let recording = open(file_of(&DEMO.bytes));
    assert!(recording.assets().count() > 10);
    assert_eq!(faults::records(&DEMO.bytes, mcap::records::op::ATTACHMENT).len(), recording.assets().count());
    let [short, long] = [60, 3660].map(|ticks| Match::play(drips(), ticks, |_| Vec::new()).bytes.len());
    assert!((long - short) / 60 < 600, "{} bytes a second", (long - short) / 60);
}
