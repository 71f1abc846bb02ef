use emberline_proto::v1::{Move, SetParameter, Stop, material};
use glam::{DVec3, Quat, Vec4};

use crate::{Pair, assert_close, assert_near, coasting};

/// A ribbon that goes along +X at a metre a tick, after its first tick at the origin.
fn drawn(keys: &str) -> Pair {
    let mut pair = Pair::showing(
        &format!("parameters.power = {{ default = 1, min = 0, max = 3 }}\n[[ribbon]]\n{keys}"),
        DVec3::ZERO,
    );
    pair.run(1);
    pair.send(coasting(1, [60.0, 0.0, 0.0]));
    pair
}

fn places(pair: &Pair) -> Vec<f64> {
    pair.rows::<7>("ribbon").iter().map(|row| (row[0] * 1e6).round() / 1e6).collect()
}

#[test]
fn a_step_adds_the_whole_edges_that_it_has_earned_and_backdates_them_evenly() {
    let mut pair = drawn("rate = 240");
    pair.run(1);
    assert_eq!(places(&pair), [0.0, 0.25, 0.5, 0.75, 1.0]);
    assert_eq!(pair.rows::<7>("ribbon").iter().map(|row| row[6]).collect::<Vec<_>>(), [0.0, 4.0, 8.0, 12.0, 16.0]);

    // A third of an edge a tick: the head goes on between them.
    let mut pair = drawn("rate = 20");
    pair.run(7);
    assert_eq!(places(&pair), [0.0, 2.0, 5.0, 7.0]);

    let mut pair = drawn("rate = 100000\nlife = 0.5");
    pair.run(1);
    assert_eq!(places(&pair).len(), 1 + 512);
}

#[test]
fn edges_span_from_below_to_above_along_local_y_and_keep_their_birth_width() {
    let mut pair = drawn("above = { value = 0.5, parameter = 'power' }\nbelow = 0.25");
    pair.send(SetParameter { id: 1, name: "power".into(), value: 3.0 });
    pair.send(Move {
        rotation: Some(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2).into()),
        ..coasting(1, [60.0, 0.0, 0.0])
    });
    pair.run(1);
    let ends = |row: &[f64; 7]| [1.0, -1.0].map(|side| DVec3::from_slice(row) + DVec3::from_slice(&row[3..]) * side);
    let [old, new] = [0, 1].map(|at| ends(&pair.rows("ribbon")[at]));
    for (actual, expected) in
        old.into_iter().chain(new).zip([[0.0, 0.5, 0.0], [0.0, -0.25, 0.0], [1.0, 0.0, 1.5], [1.0, 0.0, -0.25]])
    {
        assert_close(actual, expected, 1e-4);
    }
}

#[test]
fn edges_expire_at_their_life_and_a_stopped_ribbon_goes_with_its_last() {
    let mut pair = drawn("life = 0.1");
    pair.run(20);
    assert_eq!(places(&pair), [15.0, 16.0, 17.0, 18.0, 19.0, 20.0]);
    assert_near(pair.sources("ribbon")[0].placement(0.0).anchor.x, 20.0, 1e-4);
    pair.send(Stop { id: 1 });
    pair.run(5);
    assert_eq!((places(&pair), pair.reference.counters().instances), (vec![20.0], 1));
    pair.run(1);
    assert_eq!(pair.reference.counters().instances, 0);
}

#[test]
fn a_teleport_leaves_no_strip() {
    let mut pair = drawn("");
    pair.run(5);
    pair.send(Move { teleport: true, ..Move::to(1, [900.0, 0.0, 0.0]) });
    pair.run(2);
    assert_eq!(places(&pair), [900.0, 900.0]);
}

#[test]
fn a_closed_gate_or_an_owner_that_has_faded_out_hides_it() {
    for (name, hiding, showing) in [("power", 0.0, 0.5), ("opacity", 0.001, 0.002)] {
        let mut pair = drawn("enabled.parameter = 'power'");
        for (value, sources) in [(hiding, 0), (showing, 1)] {
            pair.send(SetParameter { id: 1, name: name.into(), value });
            pair.run(2);
            assert_eq!(pair.sources("ribbon").len(), sources, "{name} at {value}");
        }
    }
}

#[test]
fn one_animated_colour_covers_it_and_it_takes_its_blends_fog_and_its_owners_rung() {
    let mut pair = drawn("draw = { tint = [[0, '#f00'], [1, '#00f']], blend = 'multiply' }");
    pair.run(15);
    let source = pair.sources("ribbon")[0];
    assert!(source.rows().unwrap().uniforms()[1].tint().abs_diff_eq(Vec4::new(0.75, 0.0, 0.25, 1.0), 0.002));
    let (material, rung) = (source.look().material(), source.pose().standing().rung);
    assert_eq!(
        (material.blend(), material.fog(), material.unlit, rung),
        (material::Blend::Multiply, material::Fog::Unspecified, true, 1)
    );
}
