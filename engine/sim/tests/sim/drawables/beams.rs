//! Chain beams: their hops, strands, targets and ends.

use emberline_proto::v1::{Aim, Kill, Move, Owner, Spawn, Stop, Target, material};
use glam::{DVec3, Vec4};

use crate::harness::{Pair, assert_close, assert_fills, assert_near, attached};

/// Returns the points of each strand of the newest beam.
fn strands(pair: &Pair) -> Vec<Vec<DVec3>> {
    let mut strands: Vec<Vec<DVec3>> = Vec::new();
    for [x, y, z, starts_strand] in pair.rows("beam") {
        if starts_strand != 0.0 {
            strands.push(Vec::new());
        }
        strands.last_mut().unwrap().push(DVec3::new(x, y, z));
    }
    strands
}

/// Returns the X at which each strand starts.
fn strand_starts(pair: &Pair) -> Vec<f64> {
    strands(pair).iter().map(|strand| strand[0].x).collect()
}

#[test]
fn by_default_each_hop_shows_from_its_stagger_for_its_life_and_the_beam_ends_at_hops_times_life() {
    let mut pair = Pair::playing_file("[[beam]]\ntargets = [[10, 0, 0], [20, 0, 0], [30, 0, 0]]", DVec3::ZERO);
    let mut instances = Vec::new();
    for tick in 0..=180 {
        pair.run(1);
        let starts = strand_starts(&pair);
        for (start, shown_ticks) in [(0.0, 0..60), (10.0, 18..78), (20.0, 36..96)] {
            assert_eq!(starts.contains(&start), shown_ticks.contains(&tick), "the hop from {start} at tick {tick}");
        }
        instances.push(pair.counters().instances);
    }
    assert_eq!(instances[179], 1);
    assert_eq!(instances[180], 0);
}

#[test]
fn it_is_white_added_and_unfogged_and_sorts_by_the_mean_of_its_hops_middles() {
    let mut pair = Pair::playing_file("[[beam]]\ntargets = [[10, 0, 0], [10, 6, 0]]\nstagger = 0", DVec3::ZERO);
    pair.run(1);
    let source = pair.sources("beam")[0];
    assert_close(source.placement(0.0).anchor, [7.5, 1.5, 0.0], 1e-4);
    assert_eq!(source.pose().standing().rung, 0);

    let material = source.look().material();
    assert_eq!(material.blend(), material::Blend::Add);
    assert_eq!(material.fog(), material::Fog::Off);
    assert_eq!(material.sort_bias, 0.0);
    let vertices = source.look().vertices.unwrap();
    assert_eq!(vertices.half_width, 0.4572);
    assert_eq!(vertices.scroll_period, 1.0);
    let (color, _) = source.look().over_life(0.5);
    assert_eq!(color, Vec4::ONE);
}

#[test]
fn a_hop_has_its_length_over_the_segment_plus_two_pieces_from_2_to_256() {
    for (length, pieces) in [(0.0, 2), (2.5, 2), (2.6, 3), (25.0, 11), (1000.0, 256)] {
        let mut pair = Pair::playing_file(&format!("[[beam]]\ntargets = [[{length}, 0, 0]]"), DVec3::ZERO);
        pair.run(1);
        assert_eq!(strands(&pair)[0].len(), pieces + 1, "at {length} m");
    }
}

#[test]
fn inner_points_crawl_a_quarter_of_the_way_to_random_places_and_strands_are_independent() {
    let mut pair = Pair::playing_file("[[beam]]\ntargets = [[500, 0, 0]]\nstrands = 3", DVec3::ZERO);
    pair.run(1);
    let before = strands(&pair);
    pair.run(1);
    let after = strands(&pair);

    assert_eq!(before.len(), 3);
    assert_ne!(before[0], before[1]);
    assert_ne!(before[1], before[2]);
    assert_eq!(after[2].first(), Some(&DVec3::ZERO));
    assert_eq!(after[2].last(), Some(&(DVec3::X * 500.0)));

    // By default a goal strays by up to 4% of the hop's length.
    let goals = before.concat().into_iter().zip(after.concat()).map(|(old, new)| (new - 0.75 * old) / 0.25);
    assert_fills(goals.map(|goal| goal.y), -500.0 * 0.04, 500.0 * 0.04);
}

#[test]
fn targets_are_resolved_in_every_step_and_a_missing_one_hides_only_its_own_hops() {
    let mut pair = Pair::with_effects(&[("test", "[[beam]]\npersistent = true\nstagger = 0")]);
    let mut targets = Vec::new();
    for id in 2..=4 {
        pair.send(Owner::at(id, DVec3::X * id as f64));
        targets.push(Target::on(id, ""));
    }
    targets.push(Target::at(DVec3::X * 5.0));
    pair.send(Spawn { targets, ..Spawn::new(1, "test", DVec3::X) });
    pair.run(600);
    assert_eq!(strand_starts(&pair), [1.0, 2.0, 3.0, 4.0]);

    pair.send(Kill { id: 3 });
    pair.send(Move::to(4, DVec3::X * 4.5));
    pair.run(1);
    assert_eq!(strand_starts(&pair), [1.0, 4.5]);

    pair.send(Aim { id: 1, targets: vec![Target::at(DVec3::Y * 3.0)] });
    pair.run(1);
    assert_near(strands(&pair)[0].last().unwrap().y, 3.0, 0.0);

    pair.send(Stop { id: 1 });
    pair.run(1);
    assert!(pair.sources("beam").is_empty());
}

#[test]
fn losing_the_origin_ends_either_kind() {
    for persistent in [true, false] {
        let beam = format!("[[beam]]\ntargets = [[5, 0, 0]]\npersistent = {persistent}");
        let mut pair = Pair::with_effects(&[("test", &beam)]);
        pair.send(Owner::at(1, DVec3::ZERO));
        pair.send(attached(1, "", "test"));
        pair.run(2);
        assert_eq!(strand_starts(&pair), [0.0]);
        pair.send(Kill { id: 1 });
        pair.run(1);
        assert_eq!(pair.counters().instances, 0);
    }
}
