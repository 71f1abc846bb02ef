//! Ribbons: when they add and drop edges, and how those are drawn.

use std::f32::consts::FRAC_PI_2;

use emberline_codec::Moment;
use emberline_proto::TickRate;
use emberline_proto::v1::{Move, Stop, material};
use glam::{DVec3, Quat, Vec4};

use crate::harness::{Pair, assert_close, assert_near, coasting, set_parameter};

/// A metre a tick along +X.
const VELOCITY: [f32; 3] = [60.0, 0.0, 0.0];

/// Plays a ribbon that has had its first tick at the origin, and goes on at [`VELOCITY`].
fn moving_ribbon(keys: &str) -> Pair {
    let text = format!("parameters.power = {{ default = 1, min = 0, max = 3 }}\n[[ribbon]]\n{keys}");
    let mut pair = Pair::playing_file(&text, DVec3::ZERO);
    pair.run(1);
    pair.send(coasting(1, VELOCITY));
    pair
}

/// One row of a ribbon.
struct Edge {
    middle: DVec3,
    /// The vector from the middle to the top.
    reach: DVec3,
    born_subticks: f64,
}

fn edges(pair: &Pair) -> Vec<Edge> {
    let edge_of = |row: [f64; 7]| Edge {
        middle: DVec3::from_slice(&row[..3]),
        reach: DVec3::from_slice(&row[3..6]),
        born_subticks: row[6],
    };
    pair.rows("ribbon").into_iter().map(edge_of).collect()
}

/// Returns the X of each edge, to a micrometre.
fn edge_places(pair: &Pair) -> Vec<f64> {
    edges(pair).iter().map(|edge| (edge.middle.x * 1e6).round() / 1e6).collect()
}

#[test]
fn a_step_adds_the_whole_edges_that_it_has_earned_and_backdates_them_evenly() {
    let mut pair = moving_ribbon("rate = 240");
    pair.run(1);
    assert_eq!(edge_places(&pair), [0.0, 0.25, 0.5, 0.75, 1.0]);
    let births: Vec<_> = edges(&pair).iter().map(|edge| edge.born_subticks).collect();
    assert_eq!(births, [0.0, 4.0, 8.0, 12.0, 16.0]);

    // This earns a third of an edge a tick, and the head goes on between them.
    let mut pair = moving_ribbon("rate = 20");
    pair.run(7);
    assert_eq!(edge_places(&pair), [0.0, 2.0, 5.0, 7.0]);

    let mut pair = moving_ribbon("rate = 100000\nlife = 0.5");
    pair.run(1);
    assert_eq!(edge_places(&pair).len(), 1 + 512);
}

#[test]
fn edges_span_from_below_to_above_along_local_y_and_keep_their_birth_width() {
    let mut pair = moving_ribbon("above = { value = 0.5, parameter = 'power' }\nbelow = 0.25");
    pair.send(set_parameter("power", 3.0));
    pair.send(Move { rotation: Some(Quat::from_rotation_x(FRAC_PI_2).into()), ..coasting(1, VELOCITY) });
    pair.run(1);

    let edges = edges(&pair);
    let old = &edges[0];
    assert_close(old.middle + old.reach, [0.0, 0.5, 0.0], 1e-4);
    assert_close(old.middle - old.reach, [0.0, -0.25, 0.0], 1e-4);
    let new = &edges[1];
    assert_close(new.middle + new.reach, [1.0, 0.0, 1.5], 1e-4);
    assert_close(new.middle - new.reach, [1.0, 0.0, -0.25], 1e-4);
}

#[test]
fn edges_expire_at_their_life_and_a_stopped_ribbon_goes_with_its_last() {
    let mut pair = moving_ribbon("life = 0.1");
    pair.run(20);
    assert_eq!(edge_places(&pair), [15.0, 16.0, 17.0, 18.0, 19.0, 20.0]);
    assert_near(pair.sources("ribbon")[0].placement(0.0).anchor.x, 20.0, 1e-4);

    pair.send(Stop { id: 1 });
    pair.run(5);
    assert_eq!(edge_places(&pair), [20.0]);
    assert_eq!(pair.counters().instances, 1);
    pair.run(1);
    assert_eq!(pair.counters().instances, 0);
}

#[test]
fn a_teleport_leaves_no_strip() {
    let mut pair = moving_ribbon("");
    pair.run(5);
    pair.send(Move { teleport: true, ..Move::to(1, [900.0, 0.0, 0.0]) });
    pair.run(2);
    assert_eq!(edge_places(&pair), [900.0, 900.0]);
}

#[test]
fn a_closed_gate_or_an_owner_that_has_faded_out_hides_it() {
    for (name, hiding, showing) in [("power", 0.0, 0.5), ("opacity", 0.001, 0.002)] {
        let mut pair = moving_ribbon("enabled.parameter = 'power'");
        for (value, sources) in [(hiding, 0), (showing, 1)] {
            pair.send(set_parameter(name, value));
            pair.run(2);
            assert_eq!(pair.sources("ribbon").len(), sources, "{name} at {value}");
        }
    }
}

#[test]
fn one_animated_colour_covers_it_and_it_takes_its_blends_fog_and_its_owners_rung() {
    let mut pair = moving_ribbon("draw = { tint = [[0, '#f00'], [1, '#00f']], blend = 'multiply' }");
    pair.run(15);
    let source = pair.sources("ribbon")[0];
    let tint = source.tint(Moment::on_tick(TickRate::default()));
    assert!(tint.abs_diff_eq(Vec4::new(0.75, 0.0, 0.25, 1.0), 0.002));

    let material = source.look().material();
    assert_eq!(material.blend(), material::Blend::Multiply);
    assert_eq!(material.fog(), material::Fog::Unspecified);
    assert!(material.unlit);
    assert_eq!(source.pose().standing().rung, 1);
}
