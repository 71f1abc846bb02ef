//! Terrain that the game draws itself: viewers get its shape only near decals.

use emberline_proto::v1::{Ground, HeightMap, Kill, Move, Owner, SetView, Terrain, terrain};
use glam::DVec3;

use crate::harness::{Pair, View, area, assert_near, attached, laid_rows, spawn};

/// Makes a stage whose only ground is a hidden plain 128 m square, 0.25 m up, and whose effect is a 2 m decal.
fn on_hidden_plain() -> Pair {
    let mut pair = Pair::with_effects(&[("test", "[[decal]]\nradius = 1")]);
    pair.send(Ground::at(None));
    pair.send(hidden_plain(0.25));
    pair
}

fn hidden_plain(height: f32) -> Terrain {
    let plain = HeightMap { columns: 65, spacing: 2.0, heights: vec![height; 65 * 65] };
    let position = Some(DVec3::new(-64.0, 0.0, -64.0).into());
    Terrain { id: 1, position, shape: Some(terrain::Shape::HeightMap(plain)), hidden: true, ..Terrain::default() }
}

#[track_caller]
fn assert_lies_at(pair: &Pair, height: f64) {
    let rows = laid_rows(pair.replica(), "ground-effect");
    assert_near(area(&rows), 4.0, 1e-6);
    assert!(rows.iter().all(|&[_, y, ..]| y == height));
}

#[test]
fn a_decal_lies_on_hidden_terrain_from_its_first_tick_wherever_it_goes_and_when_that_is_replaced() {
    let mut pair = on_hidden_plain();
    pair.send(spawn(1));
    for step in 0..20 {
        pair.send(Move::to(1, DVec3::X * 3.0 * f64::from(step)));
        pair.run(1);
        assert_lies_at(&pair, 0.25);
    }
    pair.send(hidden_plain(-0.5));
    pair.run(1);
    assert_lies_at(&pair, -0.5);
    assert!(pair.sources("ground").is_empty());
}

#[test]
fn only_the_pieces_near_a_decal_are_sent_and_they_go_ten_seconds_after_it() {
    let mut pair = on_hidden_plain();
    pair.run(1);
    assert_eq!(pair.replica().sources().count(), 0);

    // Four of the 256 pieces meet at the origin.
    pair.send(spawn(1));
    pair.run(12 * 60);
    assert_eq!(pair.sources("hidden-ground").len(), 4);

    pair.send(Kill { id: 1 });
    pair.run(10 * 60 - 1);
    assert_eq!(pair.sources("hidden-ground").len(), 4);
    pair.run(61);
    assert_eq!(pair.replica().sources().count(), 0);
}

#[test]
fn a_secret_decal_brings_no_ground_to_other_views_and_none_twice_to_its_own() {
    let mut pair = on_hidden_plain();
    pair.send(Owner { layer: Some(5), ..Owner::at(2, DVec3::ZERO) });
    pair.send(attached(2, "", "test"));
    pair.run(1);
    let mut public_view = View::new(SetView { everything: true, ..SetView::default() });
    public_view.follow(&pair.stream.stage);
    assert_eq!(public_view.replica.sources().count(), 0);
    assert_lies_at(&pair, 0.25);

    pair.send(spawn(1));
    pair.run(1);
    assert_lies_at(&pair, 0.25);
}
