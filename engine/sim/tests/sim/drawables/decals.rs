use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use emberline_codec::Source;
use emberline_proto::framing;
use emberline_proto::v1::{
    Footfall, Frame, Ground, Move, Owner, SetParameter, Spawn, Terrain, material::Blend, material::Fog,
};
use glam::{DVec2, DVec3, Quat, Vec3, Vec3Swizzles};

use crate::{Pair, assert_close, assert_fills, assert_near, coasting, terrain_of};

/// The area of triangles, seen from above.
pub fn area(rows: &[[f64; 4]]) -> f64 {
    let corners = rows.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|row| DVec2::new(row[0], row[2])));
    corners.map(|[a, b, c]| (b - a).perp_dot(c - a).abs() / 2.0).sum()
}

pub fn uv(source: &Source, point: DVec3) -> DVec2 {
    let projector = source.rows().unwrap().uniforms()[1].projector();
    let offset = (point - source.header().origin).xz() - projector.centre;
    0.5 + DVec2::new(offset.dot(projector.u), offset.dot(projector.v))
}

/// Blend, fog, sort bias, and raster constant and slope.
pub fn record(source: &Source) -> (Blend, Fog, f32, i32, f32) {
    let material = source.look().material();
    (material.blend(), material.fog(), material.sort_bias, material.raster_constant, material.raster_slope)
}

fn turned(id: u64, yaw: f32) -> Move {
    Move { id, rotation: Some(Quat::from_rotation_y(yaw).into()), ..Move::default() }
}

#[test]
fn a_decal_is_the_ground_inside_its_yawed_box_mapped_from_above() {
    let centre = DVec3::new(0.3, 0.0, 0.2);
    let mut pair = Pair::showing("[[decal]]\nradius = 1\naspect = 2", centre);
    pair.send(Ground::at(None));
    pair.send(terrain_of(1, |x, _| x.abs() / 2.0));
    pair.send(turned(1, FRAC_PI_2));
    pair.run(1);
    let (rows, source) = (pair.rows::<4>("ground-effect"), pair.sources("ground-effect")[0]);
    assert!(rows.iter().all(|row| (row[1] - row[0].abs() / 2.0).abs() < 1e-9), "it does not lie on the ground");
    assert_near(area(&rows), 8.0, 1e-6);
    assert_fills(rows.iter().map(|row| row[0]), -1.7, 2.3);
    assert_close(source.placement(0.0).anchor, centre, 1e-4);
    // Turned a quarter to the left, its top is towards −X and its right towards −Z.
    assert!(uv(source, centre + DVec3::new(-2.0, 0.0, 1.0)).abs_diff_eq(DVec2::ZERO, 1e-4));
    assert!(uv(source, centre + DVec3::new(2.0, 0.0, -1.0)).abs_diff_eq(DVec2::ONE, 1e-4));
}

#[test]
fn no_ground_means_no_draw() {
    let mut pair = Pair::showing("[[decal]]", DVec3::Y * 1.3);
    pair.run(1);
    assert_eq!(pair.stream.replica().sources().count(), 0);
    pair.send(Ground::at(Some(0.1)));
    pair.run(1);
    assert_eq!(pair.sources("ground-effect").len(), 1);
}

#[test]
fn it_is_projected_again_only_after_a_millimetre_a_milliradian_or_a_change_of_its_own_ground() {
    let mut pair = Pair::showing("[[decal]]\ntype = 'ring'", DVec3::ZERO);
    let far = Terrain { position: Some((DVec3::X * 50.0).into()), ..terrain_of(2, |_, _| 0.0) };
    let steps: [(emberline_proto::v1::Event, u64); 7] = [
        (Move::to(1, DVec3::ZERO).into(), 1),
        (Move::to(1, DVec3::X * 0.0009).into(), 1),
        (Move::to(1, DVec3::X * 0.0011).into(), 2),
        (turned(1, 0.0009).into(), 2),
        (turned(1, 0.0011).into(), 3),
        (far.into(), 3),
        (terrain_of(1, |_, _| 0.1).into(), 4),
    ];
    for (event, projections) in steps {
        pair.send(event.clone());
        pair.run(2);
        assert_eq!(pair.reference.counters().projections, projections, "after {event:?}");
    }
}

#[test]
fn a_thousand_still_decals_cost_only_the_heartbeat() {
    let mut pair = Pair::with(&[("test", "[[decal]]")]);
    pair.send(terrain_of(1, |x, z| (x * z).sin() * 0.2));
    (0..1000).for_each(|at| {
        pair.send(Spawn::new(0, "test", [f64::from(at % 40) * 0.3 - 6.0, 0.0, f64::from(at / 40) * 0.5 - 6.0]))
    });
    pair.run(3);
    let (settled, heartbeat) =
        (pair.stream.stage.counters(), framing::encode(&Frame { tick: 100, ..Frame::default() }).len());
    assert_eq!((pair.sources("ground-effect").len(), settled.projections), (1000, 1000));
    assert_eq!((0..120).map(|_| pair.stream.step().unwrap().len()).sum::<usize>(), 2 * heartbeat);
    assert_eq!(pair.stream.stage.counters(), settled);
}

#[test]
fn a_shadow_takes_its_owners_bounds_clamped_scaled_yawed_and_bounded_again() {
    let mut pair = Pair::with(&[("test", "[owner]\nbounds = [[-1, 0, -90], [1, 3, 90]]\n[[decal]]\ntype = 'shadow'")]);
    pair.send(Spawn { scale: Some(2.0), ..Spawn::new(1, "test", DVec3::ZERO) });
    for (yaw, half_size) in [(0.0, [2.0, 9.144]), (FRAC_PI_2, [9.144, 2.0]), (FRAC_PI_4, [11.144 / 2_f64.sqrt(); 2])] {
        pair.send(turned(1, yaw));
        pair.run(1);
        assert_near(area(&pair.rows("shadow")), 4.0 * half_size[0] * half_size[1], 1e-3);
        assert_fills(pair.rows::<4>("shadow").iter().map(|row| row[0]), -half_size[0], half_size[0]);
    }
    assert_eq!(record(pair.sources("shadow")[0]), (Blend::Multiply, Fog::Off, -12_500.0, 32_768, 0.0));
}

/// The alpha of a decal on level ground, with its instance at each height.
fn alphas<const N: usize>(text: &str, family: &str, heights: [f64; N]) -> [Option<f64>; N] {
    let mut pair = Pair::showing(text, DVec3::ZERO);
    heights.map(|height| {
        pair.send(Move::to(1, DVec3::Y * height));
        pair.run(1);
        pair.rows::<4>(family).first().map(|row| (row[3] * 1e3).round() / 1e3)
    })
}

#[test]
fn a_shadow_fades_at_both_ends_of_its_box_and_with_its_owner_and_a_hidden_owner_casts_none() {
    // A half-height of 1.5 gives a box from −2.5 to 1.5.
    let text = "[owner]\nbounds = [[-1, 0, -1], [1, 3, 1]]\n[[decal]]\ntype = 'shadow'";
    assert_eq!(alphas(text, "shadow", [2.6, 2.3, 0.0, -1.1, -1.6]), [None, Some(0.3), Some(1.0), Some(0.6), None]);
    let mut pair = Pair::showing(text, DVec3::ZERO);
    pair.send(SetParameter { id: 1, name: "opacity".into(), value: 0.25 });
    pair.run(1);
    assert_near(pair.sources("shadow")[0].rows().unwrap().uniforms()[1].tint().w, 0.25, 0.001);
    pair.send(Owner { id: 1, hidden: Some(true), ..Owner::default() });
    pair.run(1);
    assert!(pair.sources("shadow").is_empty());
}

#[test]
fn a_ring_and_a_ground_effect_fade_with_height_by_their_larger_half_extent() {
    let ring = "[[decal]]\ntype = 'ring'";
    assert_eq!(alphas(ring, "ring", [0.32, 0.8, -0.8, 1.3]), [Some(1.0), Some(0.5), Some(0.5), None]);
    let effect = "[[decal]]\nradius = 1\naspect = 2\ndraw = { blend = 'alpha', fog = 'scene' }";
    assert_eq!(alphas(effect, "ground-effect", [1.0, 2.5, 4.1]), [Some(1.0), Some(0.5), None]);
    for (text, family, blend, fog) in
        [(ring, "ring", Blend::Add, Fog::Off), (effect, "ground-effect", Blend::Alpha, Fog::Scene)]
    {
        let mut pair = Pair::showing(text, DVec3::ZERO);
        pair.run(1);
        assert_eq!(record(pair.sources(family)[0]), (blend, fog, -9_000.0, 8192, 0.0));
    }
}

fn walker() -> Pair {
    let mut pair = Pair::showing("[footprints]\nstride = 0", DVec3::ZERO);
    pair.send(Ground { height: Some(0.0), soft: true });
    pair
}

fn step(id: u64, at: DVec3, right: bool) -> Footfall {
    Footfall { id, position: Some(at.into()), right }
}

#[test]
fn a_footfall_prints_once_on_soft_ground_within_reach_and_a_right_foot_is_mirrored() {
    let mut pair = walker();
    [(0.91, false), (0.92, false), (-0.91, true)]
        .into_iter()
        .for_each(|(y, right)| pair.send(step(1, DVec3::Y * y, right)));
    pair.run(30);
    let prints = pair.sources("footprint");
    assert_eq!(prints.iter().map(|print| uv(print, DVec3::X * 0.09).x.round()).collect::<Vec<_>>(), [1.0, 0.0]);
    assert_eq!(
        (record(prints[0]), prints[0].header().audience.range),
        ((Blend::Alpha, Fog::Off, -16_000.0, 32_768, 0.0), 45.72)
    );
    pair.send(Ground::at(Some(0.0)));
    pair.send(step(1, DVec3::ZERO, false));
    pair.run(1);
    assert_eq!((pair.sources("footprint").len(), pair.reference.counters().projections), (2, 2));
}

#[test]
fn a_print_is_at_most_half_opaque_fades_and_expires_at_six_seconds() {
    let mut pair = walker();
    pair.send(step(1, DVec3::ZERO, false));
    pair.run(360);
    for age in [0.0, 2.9, 3.1, 4.5, 5.9_f32] {
        let alpha = pair.sources("footprint")[0].look().over_life(age / 6.0).0.w;
        assert_near(alpha, f64::from((255.0 * (1.0 - age / 6.0)).floor().min(127.0)) / 255.0, 1.0 / 255.0);
    }
    pair.run(1);
    assert!(pair.sources("footprint").is_empty());
}

#[test]
fn an_owner_that_travels_steps_left_and_right_at_each_stride() {
    let mut pair = Pair::showing("[footprints]\nstride = 1\nspread = 0.25", DVec3::ZERO);
    pair.send(Ground { height: Some(0.0), soft: true });
    pair.send(coasting(1, Vec3::NEG_Z * 15.001));
    pair.run(14);
    let places: Vec<_> =
        pair.sources("footprint").iter().map(|print| (print.header().origin.xz() * 4.0).round() / 4.0).collect();
    assert_eq!(places, [[-0.25, -1.0], [0.25, -2.0], [-0.25, -3.0]].map(DVec2::from));
}

#[test]
fn a_crowd_evicts_its_own_oldest_prints_and_never_an_important_owners() {
    let mut pair = walker();
    pair.send(Owner { id: 1, important: Some(true), ..Owner::default() });
    (2..10).for_each(|id| pair.send(Spawn::new(id, "test", DVec3::ZERO)));
    for tick in 0..70 {
        (1..10).for_each(|id| pair.send(step(id, DVec3::X * f64::from(tick), false)));
        pair.run(1);
    }
    let of = |important: bool| {
        pair.sources("footprint").into_iter().filter(move |print| (print.header().owner == 1) == important)
    };
    assert_eq!(
        [true, false].map(|important| (of(important).count(), of(important).next().unwrap().header().origin.x)),
        [(64, 6.0), (512, 6.0)]
    );
    assert_eq!(pair.reference.counters().marks_evicted, 9 * 6);
}
