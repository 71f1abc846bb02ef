//! Footprints: where they are left, how they fade, and which make room for others.

use emberline_proto::v1::material::{Blend, Fog};
use emberline_proto::v1::{Footfall, Ground, Owner};
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use crate::harness::{DrawOrder, Pair, assert_near, coasting, soft_ground, spawn, uv};

/// Plays an owner on soft ground that prints only where events say.
fn walker() -> Pair {
    let mut pair = Pair::playing_file("[footprints]\nstride = 0", DVec3::ZERO);
    pair.send(soft_ground());
    pair
}

fn left_foot(id: u64, position: DVec3) -> Footfall {
    Footfall { id, position: Some(position.into()), right: false }
}

#[test]
fn a_footfall_prints_once_on_soft_ground_within_reach_and_a_right_foot_is_mirrored() {
    let mut pair = walker();
    // A foot reaches 0.9144 m up and down, so the second of these leaves nothing.
    pair.send(left_foot(1, DVec3::Y * 0.91));
    pair.send(left_foot(1, DVec3::Y * 0.92));
    pair.send(Footfall { right: true, ..left_foot(1, DVec3::Y * -0.91) });
    pair.run(30);

    let prints = pair.sources("footprint");
    let u_at_right_edge: Vec<_> = prints.iter().map(|print| uv(print, DVec3::X * 0.09).x.round()).collect();
    assert_eq!(u_at_right_edge, [1.0, 0.0]);
    assert_eq!(
        DrawOrder::of(prints[0]),
        DrawOrder {
            blend: Blend::Alpha,
            fog: Fog::Off,
            sort_bias: -16_000.0,
            raster_constant: 32_768,
            raster_slope: 0.0
        }
    );
    assert_eq!(prints[0].header().audience.range, 45.72);

    let hard_ground = Ground::at(Some(0.0));
    pair.send(hard_ground);
    pair.send(left_foot(1, DVec3::ZERO));
    pair.run(1);
    assert_eq!(pair.sources("footprint").len(), 2);
    assert_eq!(pair.counters().projections, 2);
}

#[test]
fn a_print_is_at_most_half_opaque_fades_and_expires_at_six_seconds() {
    let mut pair = walker();
    pair.send(left_foot(1, DVec3::ZERO));
    pair.run(360);
    for age in [0.0, 2.9, 3.1, 4.5, 5.9_f32] {
        let (color, _) = pair.sources("footprint")[0].look().over_life(age / 6.0);
        let expected_of_255 = (255.0 * (1.0 - age / 6.0)).floor().min(127.0);
        assert_near(color.w, f64::from(expected_of_255) / 255.0, 1.0 / 255.0);
    }
    pair.run(1);
    assert!(pair.sources("footprint").is_empty());
}

#[test]
fn an_owner_that_travels_steps_left_and_right_at_each_stride() {
    let mut pair = Pair::playing_file("[footprints]\nstride = 1\nspread = 0.25", DVec3::ZERO);
    pair.send(soft_ground());
    // This is just over a stride in four ticks.
    pair.send(coasting(1, Vec3::NEG_Z * 15.001));
    pair.run(14);
    let to_quarter_metres = |place: DVec2| (place * 4.0).round() / 4.0;
    let prints = pair.sources("footprint");
    let places: Vec<_> = prints.iter().map(|print| to_quarter_metres(print.header().origin.xz())).collect();
    assert_eq!(places, [[-0.25, -1.0], [0.25, -2.0], [-0.25, -3.0]].map(DVec2::from));
}

#[test]
fn a_crowd_evicts_its_own_oldest_prints_and_never_an_important_owners() {
    let mut pair = walker();
    pair.send(Owner { id: 1, important: Some(true), ..Owner::default() });
    for id in 2..10 {
        pair.send(spawn(id));
    }
    for tick in 0..70 {
        for id in 1..10 {
            pair.send(left_foot(id, DVec3::X * f64::from(tick)));
        }
        pair.run(1);
    }

    // There is room for 64 ticks of the one owner's prints, and for 64 of the eight others'.
    let prints = pair.sources("footprint").into_iter();
    let (important, of_crowd): (Vec<_>, Vec<_>) = prints.partition(|print| print.header().owner == 1);
    assert_eq!(important.len(), 64);
    assert_eq!(important[0].header().origin.x, 6.0);
    assert_eq!(of_crowd.len(), 512);
    assert_eq!(of_crowd[0].header().origin.x, 6.0);
    assert_eq!(pair.counters().marks_evicted, 9 * 6);
}
