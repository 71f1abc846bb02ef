use emberline_lane::Rule;
use emberline_proto::v1::{Batch, Kill, Material, Move, batch::Topology, material, refusal::Reason};
use glam::{DVec3, Quat};

use crate::{Pair, assert_close};

fn quads(count: usize) -> Batch {
    let positions = (0..12 * count).map(|at| (at * at % 97) as f32).collect();
    Batch { id: 1, topology: Topology::Quads.into(), positions, ..Batch::default() }
}

#[test]
fn one_event_draws_a_games_own_family_in_its_instances_frame() {
    let mut pair = Pair::with(&[]);
    let material = Some(Material { blend: material::Blend::Add.into(), sort_bias: 3.0, ..Material::default() });
    pair.send(Batch {
        position: Some((DVec3::Y * 5.0).into()),
        family: "Tracers".into(),
        texture: "Glow".into(),
        material,
        ..quads(1)
    });
    pair.send(Move { id: 1, rotation: Some(Quat::from_rotation_y(std::f32::consts::PI).into()), ..Move::default() });
    pair.run(1);
    let (source, rows) = (pair.sources("tracers")[0], pair.rows::<9>("tracers"));
    assert_eq!((source.look().material().blend(), source.look().material().sort_bias), (material::Blend::Add, 3.0));
    assert_close(DVec3::from_slice(&rows[1]), [-9.0, 21.0, -25.0], 1e-4);
    assert_eq!(
        rows.iter().map(|row| [row[3], row[4]]).collect::<Vec<_>>(),
        [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]
    );
    pair.send(Kill { id: 1 });
    pair.run(1);
    assert_eq!(pair.reference.counters().sources + pair.reference.counters().instances, 0);
}

#[test]
fn only_what_changed_is_sent_on() {
    let mut pair = Pair::with(&[]);
    pair.send(quads(2000));
    assert!(pair.run(2) > 5000);
    pair.send(quads(2000));
    assert_eq!(pair.run(1), 0);
    let mut edited = quads(2000);
    edited.positions[9000] += 0.5;
    for event in [edited.into(), emberline_proto::v1::Event::from(Move::to(1, DVec3::X))] {
        pair.send(event);
        assert!((1..32).contains(&pair.run(1)));
    }
}

#[test]
fn a_malformed_batch_is_refused_by_its_rule_once_and_the_one_before_it_stays() {
    let table = [
        (Batch { positions: vec![0.0; 9], ..quads(1) }, Rule::PartialPrimitive, "not whole quads"),
        (Batch { uvs: vec![0.0; 6], ..quads(1) }, Rule::PartialPrimitive, "uvs"),
        (Batch { colors: vec![0.0; 8], ..quads(1) }, Rule::PartialPrimitive, "colors"),
        (Batch { positions: vec![f32::NAN; 12], ..quads(1) }, Rule::NonFiniteVertex, "NaN"),
        (Batch { colors: vec![255.0; 4], ..quads(1) }, Rule::NonFiniteVertex, "from 0 to 1"),
        (quads(16_385), Rule::VertexLimit, "65536"),
    ];
    let mut pair = Pair::with(&[]);
    pair.send(quads(2));
    for (batch, rule, cause) in table {
        let refused = pair.try_send(batch).unwrap_err();
        assert!(
            refused.reason == Reason::MalformedBatch
                && refused.message.contains(cause)
                && refused.message.contains(rule.name()),
            "{refused}"
        );
        pair.run(3);
        let violations: Vec<_> =
            pair.stream.stage.take_violations().into_iter().map(|row| (row.rule, row.producer, row.count)).collect();
        assert_eq!((violations, pair.rows::<9>("batch").len()), (vec![(rule, "batch".into(), 1)], 8));
    }
    assert_eq!(pair.try_send(Batch { texture: "glwo".into(), ..quads(1) }).unwrap_err().reason, Reason::UnknownTexture);
    assert_eq!(pair.try_send(Batch { id: 0, ..quads(1) }).unwrap_err().reason, Reason::InvalidValue);
}

#[test]
fn a_decal_past_the_vertex_limit_trips_the_daemons_tripwire_and_the_stage_goes_on() {
    use emberline_proto::v1::{HeightMap, Terrain, terrain};
    let mut pair = Pair::showing("[[decal]]\nradius = 20\n[[decal]]\ntype = 'ring'", [6.0, 0.0, 6.0]);
    let shape =
        Some(terrain::Shape::HeightMap(HeightMap { columns: 120, spacing: 0.1, heights: vec![0.0; 120 * 120] }));
    pair.send(Terrain { id: 1, shape, hidden: true, ..Terrain::default() });
    pair.run(3);
    let violations: Vec<_> = pair
        .stream
        .stage
        .take_violations()
        .into_iter()
        .map(|row| (row.rule, row.producer, row.tick.0, row.count))
        .collect();
    assert_eq!(violations, [(Rule::VertexLimit, "test/decal/0".into(), 1, 1)]);
    assert_eq!(
        [pair.sources("ground-effect").len(), pair.sources("ring").len(), pair.sources("ground").len()],
        [0, 1, 0]
    );
}
