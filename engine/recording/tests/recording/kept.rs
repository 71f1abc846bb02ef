//! Files that a release wrote. They are never made again: every later release must open them as they are.

use emberline_codec::{Moment, Source};
use emberline_proto::{Tick, TickRate, v1};
use emberline_recording::{Cursor, tools};

use crate::files::open;

const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kept/version-1.mcap");

/// What the release that wrote [`VERSION_1`] read in it, as a line of [`describe`] for each source at three ticks.
const VERSION_1_CONTENTS: &str = include_str!("../kept/version-1.txt");

/// One line about a source, with a sum that changes if any particle's position, size or colour does.
fn describe(source: &Source, tick: Tick, rate: TickRate) -> String {
    let samples = source.live_slots().filter_map(|slot| source.sample(slot, Moment::on_tick(rate)));
    let sum: f32 =
        samples.map(|sample| sample.position.element_sum() + sample.scale.x + sample.color.element_sum()).sum();
    let particles = source.live();
    let rows = source.rows().map_or(0, |rows| rows.len());
    let centre = match source.bounds() {
        Some(bounds) if particles == 0 => bounds.centre,
        _ => source.placement(0.0).anchor,
    };
    let name = &source.look().name;
    format!("tick {tick} {name}: {particles} particles summing to {sum:.2}, {rows} rows, at {centre:.3}\n")
}

#[test]
fn version_1_opens_whole() {
    let recording = open(VERSION_1);

    assert_eq!(tools::verify(&recording, |_, _| {}).unwrap(), []);
    let info = tools::info(&recording, |_| {}).unwrap();
    assert_eq!(info.version, 1);
    assert_eq!(info.simulation, 1);
    assert_eq!(info.stage, "main");
    assert_eq!(info.first_tick, 1);
    assert_eq!(info.last_tick, 182);
    assert_eq!(info.events, 6);
    assert_eq!(info.assets, 2);
    assert!(!info.cut);
    assert_eq!(recording.markers(), [v1::TimedMarker { tick: 62, label: "goal".into() }]);

    // The last of the three seeks goes backwards.
    let mut cursor = Cursor::default();
    let mut contents = String::new();
    for ticks_after_first in [60, 150, 90] {
        let tick = Tick(info.first_tick + ticks_after_first);
        cursor.seek(&recording, tick).unwrap();
        for source in cursor.state().replica().sources() {
            contents += &describe(source, tick, recording.description().rate);
        }
    }
    assert!(contents == VERSION_1_CONTENTS.replace("\r\n", "\n"), "it now reads as:\n{contents}");
}

#[test]
fn a_decal_of_version_1_sorts_before_the_smoke_above_it() {
    let recording = open(VERSION_1);
    let mut cursor = Cursor::default();
    cursor.seek(&recording, Tick(61)).unwrap();
    let sort_bias_of = |name: &str| {
        let mut sources = cursor.state().replica().sources();
        let source = sources.find(|source| source.look().name == name).unwrap();
        source.look().material().sort_bias
    };

    assert!(sort_bias_of("ground") < sort_bias_of("kept/decal/0"));
    assert!(sort_bias_of("kept/decal/0") < sort_bias_of("kept/0"));
}
