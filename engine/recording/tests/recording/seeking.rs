//! Playing, seeking and cutting undamaged recordings.

use std::sync::LazyLock;

use emberline_effects::Library;
use emberline_proto::{Tick, v1};
use emberline_recording::{Cursor, tools};
use mcap::records::op;
use proptest::prelude::*;
use tempfile::NamedTempFile;

use crate::files::{find_chunks, find_records, open, open_bytes};
use crate::recorded_game::{RecordedGame, SMALL_GAME, drip_library};

/// Twelve seconds of the demo, which has every family, and rain from its eighth second.
static DEMO_GAME: LazyLock<RecordedGame> =
    LazyLock::new(|| RecordedGame::play(Library::starter(), 720, emberline_demo::events));

#[test]
fn playing_through_gives_the_live_viewers_state_at_every_tick() {
    for game in [&*SMALL_GAME, &*DEMO_GAME] {
        let recording = open_bytes(&game.bytes);
        assert_eq!(recording.span().unwrap(), (Tick(1), Tick(game.last_tick())));

        let mut cursor = Cursor::default();
        for tick in 1..=game.last_tick() {
            let entry = cursor.advance(&recording).unwrap().unwrap();
            assert_eq!(entry.tick(), Tick(tick));
            game.assert_matches_live(cursor.state());
            // The game sets its time after each tick, so a tick shows the time that was set after the one before.
            if tick > 1 {
                let expected_time = 100.0 + (tick - 1) as f64 / 60.0;
                assert!((cursor.state().replica().game_time().unwrap() - expected_time).abs() < 1e-6);
            }
        }

        assert_eq!(cursor.advance(&recording).unwrap(), None);
        assert_eq!(tools::verify(&recording, |_, _| {}).unwrap(), []);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_order_of_seeks_and_steps_gives_the_live_viewers_state(
        // Some of these ticks are before the games' starts, and some after their ends.
        moves in prop::collection::vec((0..760_u64, 0..4), 8),
    ) {
        for game in [&*SMALL_GAME, &*DEMO_GAME] {
            let recording = open_bytes(&game.bytes);
            let mut cursor = Cursor::default();
            for &(wanted_tick, steps) in &moves {
                let reached = cursor.seek(&recording, Tick(wanted_tick)).unwrap();
                assert_eq!(reached, Some(Tick(wanted_tick.clamp(1, game.last_tick()))));
                for _ in 0..=steps {
                    game.assert_matches_live(cursor.state());
                    cursor.advance(&recording).unwrap();
                }
            }
        }
    }
}

#[test]
fn a_seek_reads_nothing_before_its_keyframe() {
    // The damaged chunk holds ticks 32 to 61, between the first keyframe and the second.
    let mut bytes = SMALL_GAME.bytes.clone();
    let in_fourth_chunk = find_chunks(&bytes)[3].start + 60;
    bytes[in_fourth_chunk] ^= 1;
    let recording = open_bytes(&bytes);
    let mut cursor = Cursor::default();

    assert_eq!(cursor.seek(&recording, Tick(590)).unwrap(), Some(Tick(590)));
    assert_eq!(cursor.take_damage(), []);

    cursor.seek(&recording, Tick(110)).unwrap();
    assert_eq!(cursor.take_damage().len(), 1);
}

#[test]
fn a_cut_holds_its_ticks_events_markers_and_assets_and_no_others() {
    let whole = open_bytes(&SMALL_GAME.bytes);
    let output = NamedTempFile::new().unwrap();

    let damage = tools::copy(&whole, Tick(401)..=Tick(500), output.reopen().unwrap(), |_| {}).unwrap();

    assert_eq!(damage, []);
    let part = open(&output);
    assert_eq!(tools::verify(&part, |_, state| SMALL_GAME.assert_matches_live(state)).unwrap(), []);
    let info = tools::info(&part, |_| {}).unwrap();
    assert_eq!(info.first_tick, 401);
    assert_eq!(info.last_tick, 500);
    assert!(!info.cut);
    // The events are the second drip's spawn, a marker, and the ground's removal.
    assert_eq!(info.events, 3);
    assert_eq!(info.assets, 1);
    assert_eq!(part.markers(), [v1::TimedMarker { tick: 450, label: "boss dies".into() }]);
    assert_eq!(info.sources[0].name, "drip/0");
    assert_eq!(info.sources[0].count, 1);
}

#[test]
fn each_asset_is_held_once_and_a_quiet_stage_takes_next_to_nothing() {
    let distinct_assets = open_bytes(&DEMO_GAME.bytes).assets().count();
    assert!(distinct_assets > 10);
    assert_eq!(find_records(&DEMO_GAME.bytes, op::ATTACHMENT).len(), distinct_assets);

    // The two lengths are 60 s apart, so their difference leaves out what every file has.
    let quiet_file_bytes = |ticks| RecordedGame::play(drip_library(), ticks, |_| Vec::new()).bytes.len();
    let bytes_per_second = (quiet_file_bytes(3660) - quiet_file_bytes(60)) / 60;
    assert!(bytes_per_second < 600, "{bytes_per_second} bytes a second");
}
