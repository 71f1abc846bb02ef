//! A game's own quads and triangles, and the tripwires that guard all retained geometry.

use std::f32::consts::PI;

use emberline_lane::{Rule, Violation};
use emberline_proto::v1::{Batch, Kill, Material, Move, batch::Topology, material, refusal::Reason};
use glam::DVec3;

use crate::harness::{Pair, assert_close, assert_refusal, yawed};

/// Returns a batch of instance 1, whose positions are the squares of 0, 1, 2, … modulo 97.
fn quads(count: usize) -> Batch {
    let positions = (0..12 * count).map(|index| (index * index % 97) as f32).collect();
    Batch { id: 1, topology: Topology::Quads.into(), positions, ..Batch::default() }
}

/// Returns the violation since the last call, of which there must be exactly one.
#[track_caller]
fn take_only_violation(pair: &mut Pair) -> Violation {
    let mut violations = pair.stream.stage.take_violations();
    assert_eq!(violations.len(), 1, "{violations:?}");
    violations.remove(0)
}

#[test]
fn one_event_draws_a_games_own_family_in_its_instances_space() {
    let mut pair = Pair::empty();
    pair.send(Batch {
        position: Some((DVec3::Y * 5.0).into()),
        family: "Tracers".into(),
        texture: "Glow".into(),
        material: Some(Material { blend: material::Blend::Add.into(), sort_bias: 3.0, ..Material::default() }),
        ..quads(1)
    });
    pair.send(yawed(1, PI));
    pair.run(1);

    let material = pair.sources("tracers")[0].look().material();
    assert_eq!(material.blend(), material::Blend::Add);
    assert_eq!(material.sort_bias, 3.0);
    let rows = pair.rows::<9>("tracers");
    // The second vertex is at (9, 16, 25) in the instance's space.
    assert_close(DVec3::from_slice(&rows[1]), [-9.0, 21.0, -25.0], 1e-4);
    let uvs: Vec<_> = rows.iter().map(|&[_, _, _, u, v, ..]| [u, v]).collect();
    assert_eq!(uvs, [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]);

    pair.send(Kill { id: 1 });
    pair.run(1);
    assert_eq!(pair.counters().sources, 0);
    assert_eq!(pair.counters().instances, 0);
}

#[test]
fn only_what_changed_is_sent_on() {
    let mut pair = Pair::empty();
    pair.send(quads(2000));
    assert!(pair.run(2) > 5000);

    pair.send(quads(2000));
    assert_eq!(pair.run(1), 0);

    let mut edited = quads(2000);
    edited.positions[9000] += 0.5;
    pair.send(edited);
    assert!((1..32).contains(&pair.run(1)));

    pair.send(Move::to(1, DVec3::X));
    assert!((1..32).contains(&pair.run(1)));
}

#[test]
fn a_malformed_batch_is_refused_by_its_rule_once_and_the_one_before_it_stays() {
    let mut pair = Pair::empty();
    pair.send(quads(2));
    for (batch, rule, cause) in [
        (Batch { positions: vec![0.0; 9], ..quads(1) }, Rule::PartialPrimitive, "not whole quads"),
        (Batch { uvs: vec![0.0; 6], ..quads(1) }, Rule::PartialPrimitive, "uvs"),
        (Batch { colors: vec![0.0; 8], ..quads(1) }, Rule::PartialPrimitive, "colors"),
        (Batch { positions: vec![f32::NAN; 12], ..quads(1) }, Rule::NonFiniteVertex, "NaN"),
        (Batch { colors: vec![255.0; 4], ..quads(1) }, Rule::NonFiniteVertex, "from 0 to 1"),
        (quads(16_385), Rule::VertexLimit, "65536"),
    ] {
        let refused = pair.refusal_of(batch);
        assert_refusal(&refused, Reason::MalformedBatch, cause);
        assert!(refused.message.contains(rule.name()), "{refused}");

        pair.run(3);
        let violation = take_only_violation(&mut pair);
        assert_eq!(violation.rule, rule);
        assert_eq!(&*violation.producer, "batch");
        assert_eq!(violation.count, 1);
        assert_eq!(pair.rows::<9>("batch").len(), 8);
    }
    assert_eq!(pair.refusal_of(Batch { texture: "glwo".into(), ..quads(1) }).reason, Reason::UnknownTexture);
    assert_eq!(pair.refusal_of(Batch { id: 0, ..quads(1) }).reason, Reason::InvalidValue);
}
