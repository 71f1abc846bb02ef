//! A recording holds each variant once, and finds it from any tick.

use std::sync::LazyLock;

use emberline_effects::Effect;
use emberline_proto::{Tick, v1};
use emberline_recording::{Cursor, tools};
use prost::Message;
use tempfile::NamedTempFile;

use crate::files::{open, open_bytes};
use crate::recorded_game::{RecordedGame, drip_library, spawn_drip};

const PUFF: &str = "version = 1
[[emitter]]
emit = { rate = 200, duration = 1 }
birth = { life = 1, speed = [1, 3] }";

/// A hundred seconds of one endless drip and a puff in each second, which is long enough for several keyframes.
static CACHED_GAME: LazyLock<RecordedGame> = LazyLock::new(|| {
    let mut library = drip_library();
    library.insert(Effect::from_toml("puff", PUFF).unwrap());
    RecordedGame::play_with_variants(2, library, 6000, |tick| match tick {
        0 => vec![spawn_drip()],
        3000 => vec![v1::Preload { effects: vec!["drip".into()], ..Default::default() }.into()],
        _ if tick % 60 == 7 => vec![v1::Spawn::new(0, "puff", [0.0; 3]).into()],
        _ => Vec::new(),
    })
});

#[test]
fn each_page_is_held_once() {
    let messages = mcap::MessageStream::new(&CACHED_GAME.bytes).unwrap().map(Result::unwrap);
    let mut pages = Vec::new();
    for message in messages {
        match message.channel.topic.as_str() {
            "/variants" => {
                let stored = v1::StoredVariant::decode(&*message.data).unwrap().pages.unwrap();
                pages.push((stored.name, stored.first));
            }
            "/ticks" | "/keyframes" => {
                assert_eq!(v1::RecordedTick::decode(&*message.data).unwrap().frame.unwrap().variants, []);
            }
            _ => {}
        }
    }
    pages.sort_unstable();
    assert!(pages.is_sorted_by(|earlier, later| earlier < later));
    // There are two variants of each effect.
    assert_eq!(pages.iter().filter(|(_, number)| *number == 0).count(), 4);
}

#[test]
fn playing_and_seeking_show_the_particles_that_the_live_viewer_did() {
    let recording = open_bytes(&CACHED_GAME.bytes);
    let mut walker = Cursor::default();
    for tick in [5000, 3, 2000, 200, 5990, 1790] {
        let mut newcomer = Cursor::default();
        for cursor in [&mut walker, &mut newcomer] {
            cursor.seek(&recording, Tick(tick)).unwrap();
            for _ in 0..70 {
                CACHED_GAME.assert_matches_live(cursor.state());
                cursor.advance(&recording).unwrap();
            }
        }
    }
    assert_eq!(tools::verify(&recording, |_, _| {}).unwrap(), []);
}

#[test]
fn a_cut_carries_the_variants_that_it_plays() {
    let output = NamedTempFile::new().unwrap();
    tools::copy(&open_bytes(&CACHED_GAME.bytes), Tick(4000)..=Tick(4200), output.reopen().unwrap(), |_| {}).unwrap();
    assert_eq!(tools::verify(&open(&output), |_, state| CACHED_GAME.assert_matches_live(state)).unwrap(), []);
}
