use emberline_proto::v1::{Aim, Kill, Move, Owner, Spawn, Stop, Target, material};
use glam::DVec3;

use crate::{Pair, assert_close, assert_fills, assert_near};

fn strands(pair: &Pair) -> Vec<Vec<DVec3>> {
    let rows = pair.rows::<4>("beam");
    rows.chunk_by(|_, next| next[3] == 0.0)
        .map(|strand| strand.iter().map(|row| DVec3::from_slice(row)).collect())
        .collect()
}

/// The X at which each strand starts.
fn starts(pair: &Pair) -> Vec<f64> {
    strands(pair).iter().map(|strand| strand[0].x).collect()
}

#[test]
fn by_default_each_hop_shows_from_its_stagger_for_its_life_and_the_beam_ends_at_hops_times_life() {
    let mut pair = Pair::showing("[[beam]]\ntargets = [[10, 0, 0], [20, 0, 0], [30, 0, 0]]", DVec3::ZERO);
    let shown: Vec<_> = (0..181).map(|_| (pair.run(1), starts(&pair), pair.reference.counters().instances)).collect();
    for (hop, ticks) in [(0.0, 0..60), (10.0, 18..78), (20.0, 36..96)] {
        assert!((0..181).filter(|&tick| shown[tick].1.contains(&hop)).eq(ticks), "the hop from {hop}");
    }
    assert_eq!((shown[179].2, shown[180].2), (1, 0));
}

#[test]
fn it_is_white_added_and_unfogged_and_sorts_by_the_mean_of_its_hops_middles() {
    let mut pair = Pair::showing("[[beam]]\ntargets = [[10, 0, 0], [10, 6, 0]]\nstagger = 0", DVec3::ZERO);
    pair.run(1);
    let source = pair.sources("beam")[0];
    let (material, vertices) = (source.look().material(), source.look().vertices.unwrap());
    assert_close(source.placement(0.0).anchor, [7.5, 1.5, 0.0], 1e-4);
    assert_eq!((material.blend(), material.fog(), material.sort_bias), (material::Blend::Add, material::Fog::Off, 0.0));
    assert_eq!((vertices.half_width, vertices.scroll_period, source.pose().standing().rung), (0.4572, 1.0, 0));
    assert_eq!(source.look().over_life(0.5).0, glam::Vec4::ONE);
}

#[test]
fn a_hop_has_its_length_over_the_segment_plus_two_pieces_from_2_to_256() {
    for (length, pieces) in [(0.0, 2), (2.5, 2), (2.6, 3), (25.0, 11), (1000.0, 256)] {
        let mut pair = Pair::showing(&format!("[[beam]]\ntargets = [[{length}, 0, 0]]"), DVec3::ZERO);
        pair.run(1);
        assert_eq!(strands(&pair)[0].len(), pieces + 1, "at {length} m");
    }
}

#[test]
fn inner_points_crawl_a_quarter_of_the_way_to_random_places_and_strands_are_independent() {
    let mut pair = Pair::showing("[[beam]]\ntargets = [[500, 0, 0]]\nstrands = 3", DVec3::ZERO);
    let [before, after] = [(); 2].map(|()| (pair.run(1), strands(&pair)).1);
    assert!(before.len() == 3 && before[0] != before[1] && before[1] != before[2]);
    assert_eq!([after[2][0], *after[2].last().unwrap()], [DVec3::ZERO, DVec3::X * 500.0]);
    let targets = before.concat().into_iter().zip(after.concat()).map(|(old, new)| (new - 0.75 * old) / 0.25);
    assert_fills(targets.map(|target| target.y), -500.0 * 0.04, 500.0 * 0.04);
}

#[test]
fn targets_are_resolved_in_every_step_and_a_missing_one_hides_only_its_own_hops() {
    let mut pair = Pair::with(&[("test", "[[beam]]\npersistent = true\nstagger = 0")]);
    (2..=4).for_each(|id| pair.send(Owner::at(id, DVec3::X * id as f64)));
    let targets = (2..=4).map(|id| Target::on(id, "")).chain([Target::at(DVec3::X * 5.0)]).collect();
    pair.send(Spawn { targets, ..Spawn::new(1, "test", DVec3::X) });
    pair.run(600);
    assert_eq!(starts(&pair), [1.0, 2.0, 3.0, 4.0]);
    pair.send(Kill { id: 3 });
    pair.send(Move::to(4, DVec3::X * 4.5));
    pair.run(1);
    assert_eq!(starts(&pair), [1.0, 4.5]);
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
        let mut pair = Pair::with(&[("test", &format!("[[beam]]\ntargets = [[5, 0, 0]]\npersistent = {persistent}"))]);
        pair.send(Owner::at(1, DVec3::ZERO));
        pair.send(crate::attachment::on(1, "", "test"));
        pair.run(2);
        assert_eq!(starts(&pair), [0.0]);
        pair.send(Kill { id: 1 });
        pair.run(1);
        assert_eq!(pair.reference.counters().instances, 0);
    }
}
