//! Files that a release wrote. They are never made again: every later release must open them as they are.

use emberline_codec::Moment;
use emberline_recording::{Cursor, tools};

use super::*;

#[test]
fn version_1_opens_whole() {
    let recording = open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kept/version-1.mcap"));
    assert_eq!(tools::verify(&recording, |_, _| {}).unwrap(), []);
    let info = tools::info(&recording, |_| {}).unwrap();
    assert_eq!(
        (&*info.stage, info.first_tick, info.last_tick, info.events, info.assets, info.cut),
        ("main", 1, 182, 6, 2, false)
    );
    assert_eq!((info.version, info.simulation), (1, 1));
    assert_eq!(recording.markers(), [v1::TimedMarker { tick: 62, label: "goal".into() }]);
    let (mut cursor, mut found) = (Cursor::default(), String::new());
    for tick in [60, 150, 90].map(|ticks| Tick(info.first_tick + ticks)) {
        cursor.seek(&recording, tick).unwrap();
        for source in cursor.state().replica().sources() {
            let samples = source
                .live_slots()
                .filter_map(|slot| source.sample(slot, Moment::on_tick(recording.description().rate)));
            let sum: f32 =
                samples.map(|sample| sample.position.element_sum() + sample.scale.x + sample.color.element_sum()).sum();
            let (rows, bounds) =
                (source.rows().map_or(0, |rows| rows.len()), source.bounds().filter(|_| source.live() == 0));
            let centre = bounds.map_or(source.placement(0.0).anchor, |bounds| bounds.centre);
            found += &format!(
                "tick {tick} {}: {} particles summing to {sum:.2}, {rows} rows, at {centre:.3}\n",
                source.look().name,
                source.live()
            );
        }
    }
    assert!(found == include_str!("../kept/version-1.txt").replace("\r\n", "\n"), "it now reads as:\n{found}");
}

#[test]
fn a_decal_of_version_1_sorts_before_the_smoke_above_it() {
    let recording = open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kept/version-1.mcap"));
    let mut cursor = Cursor::default();
    cursor.seek(&recording, Tick(61)).unwrap();
    let sort_bias = |name: &str| {
        let mut sources = cursor.state().replica().sources();
        sources.find(|source| source.look().name == name).unwrap().look().material().sort_bias
    };
    assert!(sort_bias("ground") < sort_bias("kept/decal/0"));
    assert!(sort_bias("kept/decal/0") < sort_bias("kept/0"));
}
