//! A tick visits only what changes. What is still sleeps, and views get it as if it did not.

use emberline_proto::v1::{Kill, Move, Spawn, Terrain};

use crate::harness::{Pair, View, terrain_of};

const STILL_EFFECTS: [(&str, &str); 3] = [
    ("decal", "[[decal]]"),
    ("scorch", "[[decal]]\nlife = 5"),
    ("glow", "[[emitter]]\nspace = 'anchored'\nemit.burst = 1\nbirth = { life = 3600, speed = 0 }"),
];

/// Returns a stage in which one of each still effect has had time to fall asleep.
fn still_stage() -> Pair {
    let mut pair = Pair::with_effects(&STILL_EFFECTS);
    for (id, (name, _)) in (1..).zip(STILL_EFFECTS) {
        pair.send(Spawn::new(id, name, [0.0, 0.0, -5.0]));
    }
    pair.run(70);
    pair
}

fn awake_owners(pair: &Pair) -> Vec<u64> {
    pair.stream.stage.snapshot().sources.iter().map(|published| published.source.header().owner).collect()
}

#[test]
fn still_sources_leave_the_snapshot_but_stay_in_views_old_and_new() {
    let pair = still_stage();
    assert!(awake_owners(&pair).is_empty());
    assert_eq!(pair.replica().sources().count(), 3);
    for mut late in [View::of_everything(), View::ahead()] {
        late.follow(&pair.stream.stage);
        assert!(
            late.replica
                .sources()
                .map(|source| source.keyframe())
                .eq(pair.replica().sources().map(|source| source.keyframe()))
        );
    }
}

#[test]
fn an_event_wakes_only_its_own_instance_and_shows_in_the_next_tick() {
    let mut pair = still_stage();
    pair.send(Move::to(1, [3.0, 0.0, -5.0]));
    pair.send(Kill { id: 3 });
    pair.run(1);
    assert_eq!(awake_owners(&pair), [1]);
    let mut places: Vec<_> = pair.replica().sources().map(|source| source.pose().anchor().x).collect();
    places.sort_by(f64::total_cmp);
    assert_eq!(places, [0.0, 3.0]);
}

#[test]
fn a_timed_decal_ends_on_time_though_it_has_slept() {
    let mut pair = still_stage();
    pair.run(5 * 60 - 70);
    assert_eq!(pair.replica().sources().count(), 3);
    pair.run(1);
    assert_eq!(pair.replica().sources().count(), 2);
}

#[test]
fn new_hidden_ground_under_a_sleeping_decal_is_sent() {
    let mut pair = still_stage();
    pair.send(Terrain { hidden: true, ..terrain_of(1, |_, _| 0.2) });
    pair.run(1);
    assert!(!pair.sources("hidden-ground").is_empty());
}

#[test]
fn a_still_view_of_a_still_stage_examines_nothing() {
    let mut pair = still_stage();
    let mut view = View::ahead();
    for _ in 0..3 {
        pair.run(1);
        view.follow(&pair.stream.stage);
    }
    assert_eq!((view.encoder.listed(), view.encoder.examined()), (3, 0));
}
