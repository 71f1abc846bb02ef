//! A `draw` table's `tint` and `opacity`, which viewers evaluate from a source's age.

use emberline_codec::{Moment, Source};
use emberline_proto::TickRate;
use emberline_proto::v1::{Move, Spawn};
use glam::{DVec3, Vec4};

use crate::harness::{Pair, assert_near, set_parameter, soft_ground, spawn};

/// The most that a decoded channel may be off.
const COLOR_ERROR_MAX: f32 = 2.0 / 255.0;
/// An opacity that rises from 0 to 1 in each second.
const SAWTOOTH: &str = "draw.opacity = { over_time = [[0, 0], [1, 1]], period = 1 }";

fn tint_after(source: &Source, ticks: f32) -> Vec4 {
    source.tint(Moment { ticks, rate: TickRate::default() })
}

#[test]
fn a_still_decal_that_flickers_writes_no_block_after_its_first() {
    let text = format!("[[decal]]\n{SAWTOOTH}\ndraw.tint = [[0, '#f00'], [1, '#00f']]\ndraw.tint_period = 1");
    let mut pair = Pair::playing_file(&text, DVec3::ZERO);
    pair.run(1);
    let first_bytes = pair.encoder_counters().block_bytes;
    assert!(first_bytes > 0);
    pair.run(150);
    assert_eq!(pair.encoder_counters().block_bytes, first_bytes);
    assert!(pair.first_source().has_changing_tint(TickRate::default()));
}

#[test]
fn each_family_that_lasts_follows_its_curves_at_and_between_ticks() {
    let draw = "draw = { tint = [[0, '#f00'], [2, '#0f0']], opacity = { value = 0.5, over_time = [[0, 1], [1, 0]] } }";
    for table in ["[[decal]]", "[[ribbon]]", "[[beam]]\npersistent = true\ntargets = [[1, 0, 0]]"] {
        let mut pair = Pair::playing_file(&format!("{table}\n{draw}"), DVec3::ZERO);
        pair.run(31);
        let source = pair.first_source();
        let quiet_ticks = (31 - source.tick().0) as f32;
        for (ticks, seconds) in [(0.0, 0.5), (7.5, 0.625)] {
            let expected = Vec4::new(1.0 - seconds / 2.0, seconds / 2.0, 0.0, 0.5 * (1.0 - seconds));
            let tint = tint_after(source, quiet_ticks + ticks);
            assert!(tint.abs_diff_eq(expected, COLOR_ERROR_MAX), "{table}: {tint} is not {expected}");
        }
    }
}

#[test]
fn opacity_stops_at_one_before_the_instances_own_applies() {
    let text = "parameters.power = { default = 1, min = 0, max = 3 }
        [[decal]]
        draw.opacity = { value = 2, parameter = 'power', over_time = [[0, 0], [1, 1]] }";
    let mut pair = Pair::playing_file(text, DVec3::ZERO);
    pair.send(set_parameter("opacity", 0.5));
    pair.send(set_parameter("power", 0.8));
    pair.run(1);
    // The product is 1.6 times the seconds.
    for (ticks, alpha) in [(15.0, 0.2), (30.0, 0.4), (45.0, 0.5), (600.0, 0.5)] {
        assert_near(tint_after(pair.first_source(), ticks).w, alpha, COLOR_ERROR_MAX.into());
    }
}

/// Lights ten decals in one tick, and returns the alpha of each then, in ascending order.
fn first_alphas(keys: &str) -> Vec<f32> {
    let mut pair = Pair::with_effects(&[("test", &format!("[[decal]]\n{keys}"))]);
    for id in 1..=10 {
        pair.send(Spawn { seed: Some(id), ..spawn(id) });
    }
    pair.run(1);
    let mut alphas: Vec<_> = pair.replica().sources().map(|source| tint_after(source, 0.0).w).collect();
    alphas.sort_by(f32::total_cmp);
    alphas
}

#[test]
fn only_an_endless_decal_starts_its_repeating_curves_at_a_phase_of_its_own() {
    let endless = first_alphas(SAWTOOTH);
    assert!(endless.is_sorted_by(|lower, higher| lower < higher), "{endless:?}");
    assert!(endless[9] - endless[0] > 0.4, "{endless:?}");

    assert_eq!(first_alphas(&format!("life = 5\n{SAWTOOTH}")), [0.0; 10]);
    let fade_in = "draw = { opacity.over_time = [[0, 0], [1, 1]], tint = [[0, '#f00'], [1, '#00f']], tint_period = 1 }";
    assert_eq!(first_alphas(fade_in), [0.0; 10]);
}

#[test]
fn a_footprint_keeps_the_tint_of_its_makers_age() {
    let text = "[footprints]\nstride = 1\ndraw.opacity.over_time = [[0, 1], [2, 0]]";
    let mut pair = Pair::playing_file(text, DVec3::ZERO);
    pair.send(soft_ground());
    pair.run(30);
    pair.send(Move::to(1, DVec3::X * 1.5));
    pair.run(1);
    for ticks in [0.0, 60.0] {
        assert_near(tint_after(pair.sources("footprint")[0], ticks).w, 0.75, COLOR_ERROR_MAX.into());
    }
}
