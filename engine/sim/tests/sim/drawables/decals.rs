//! Ground effects, rings and blob shadows: their boxes, their fades, and when they are projected again.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use emberline_proto::framing;
use emberline_proto::v1::material::{Blend, Fog};
use emberline_proto::v1::{Event, Frame, Ground, Move, Owner, Spawn, Terrain};
use glam::{DVec2, DVec3};

use crate::harness::{
    DrawOrder, Pair, area, assert_close, assert_fills, assert_near, set_parameter, spawn, terrain_of, uv, yawed,
};

#[test]
fn a_decal_is_the_ground_inside_its_yawed_box_mapped_from_above() {
    let centre = DVec3::new(0.3, 0.0, 0.2);
    let mut pair = Pair::playing_file("[[decal]]\nradius = 1\naspect = 2", centre);
    pair.send(Ground::at(None));
    pair.send(terrain_of(1, |x, _| x.abs() / 2.0));
    pair.send(yawed(1, FRAC_PI_2));
    pair.run(1);

    let rows = pair.rows::<4>("ground-effect");
    assert!(rows.iter().all(|[x, y, ..]| (y - x.abs() / 2.0).abs() < 1e-9), "it does not lie on the ground");
    assert_near(area(&rows), 8.0, 1e-6);
    assert_fills(rows.iter().map(|&[x, ..]| x), -1.7, 2.3);

    let source = pair.sources("ground-effect")[0];
    assert_close(source.placement(0.0).anchor, centre, 1e-4);
    // Turned a quarter to the left, its top is towards −X and its right towards −Z.
    assert!(uv(source, centre + DVec3::new(-2.0, 0.0, 1.0)).abs_diff_eq(DVec2::ZERO, 1e-4));
    assert!(uv(source, centre + DVec3::new(2.0, 0.0, -1.0)).abs_diff_eq(DVec2::ONE, 1e-4));
}

#[test]
fn no_ground_means_no_draw() {
    let mut pair = Pair::playing_file("[[decal]]", DVec3::Y * 1.3);
    pair.run(1);
    assert_eq!(pair.replica().sources().count(), 0);
    pair.send(Ground::at(Some(0.1)));
    pair.run(1);
    assert_eq!(pair.sources("ground-effect").len(), 1);
}

#[test]
fn it_is_projected_again_only_after_a_millimetre_a_milliradian_or_a_change_of_its_own_ground() {
    let mut pair = Pair::playing_file("[[decal]]\ntype = 'ring'", DVec3::ZERO);
    let far_terrain = Terrain { position: Some((DVec3::X * 50.0).into()), ..terrain_of(2, |_, _| 0.0) };
    for (event, projections_so_far) in [
        (Event::from(Move::to(1, DVec3::ZERO)), 1),
        (Move::to(1, DVec3::X * 0.0009).into(), 1),
        (Move::to(1, DVec3::X * 0.0011).into(), 2),
        (yawed(1, 0.0009).into(), 2),
        (yawed(1, 0.0011).into(), 3),
        (far_terrain.into(), 3),
        (terrain_of(1, |_, _| 0.1).into(), 4),
    ] {
        pair.send(event.clone());
        pair.run(2);
        assert_eq!(pair.counters().projections, projections_so_far, "after {event:?}");
    }
}

#[test]
fn a_thousand_still_decals_cost_only_the_heartbeat() {
    let mut pair = Pair::with_effects(&[("test", "[[decal]]")]);
    pair.send(terrain_of(1, |x, z| (x * z).sin() * 0.2));
    for row in 0..25 {
        for column in 0..40 {
            pair.send(Spawn::new(0, "test", [f64::from(column) * 0.3 - 6.0, 0.0, f64::from(row) * 0.5 - 6.0]));
        }
    }
    pair.run(3);
    let settled = pair.encoder_counters();
    assert_eq!(pair.sources("ground-effect").len(), 1000);
    assert_eq!(settled.projections, 1000);

    let mut bytes = 0;
    for _ in 0..120 {
        bytes += pair.stream.step().unwrap().len();
    }
    let heartbeat_bytes = framing::encode(&Frame { tick: 100, ..Frame::default() }).len();
    assert_eq!(bytes, 2 * heartbeat_bytes);
    assert_eq!(pair.encoder_counters(), settled);
}

#[test]
fn a_shadow_takes_its_owners_bounds_clamped_scaled_yawed_and_bounded_again() {
    let text = "[owner]\nbounds = [[-1, 0, -90], [1, 3, 90]]\n[[decal]]\ntype = 'shadow'";
    let mut pair = Pair::with_effects(&[("test", text)]);
    pair.send(Spawn { scale: Some(2.0), ..spawn(1) });
    let diagonal = 11.144 / 2_f64.sqrt();
    for (yaw, half_x, half_z) in [(0.0, 2.0, 9.144), (FRAC_PI_2, 9.144, 2.0), (FRAC_PI_4, diagonal, diagonal)] {
        pair.send(yawed(1, yaw));
        pair.run(1);
        let rows = pair.rows("shadow");
        assert_near(area(&rows), 4.0 * half_x * half_z, 1e-3);
        assert_fills(rows.iter().map(|&[x, ..]| x), -half_x, half_x);
    }
    assert_eq!(
        DrawOrder::of(pair.sources("shadow")[0]),
        DrawOrder {
            blend: Blend::Multiply,
            fog: Fog::Off,
            sort_bias: -12_500.0,
            raster_constant: 32_768,
            raster_slope: 0.0
        }
    );
}

/// Returns the alpha of a decal on level ground with its instance at each height; `None` where it is not drawn.
fn alphas_at(text: &str, family: &str, heights: &[f64]) -> Vec<Option<f64>> {
    let mut pair = Pair::playing_file(text, DVec3::ZERO);
    let mut alphas = Vec::new();
    for height in heights {
        pair.send(Move::to(1, DVec3::Y * height));
        pair.run(1);
        alphas.push(pair.rows::<4>(family).first().map(|[.., alpha]| (alpha * 1e3).round() / 1e3));
    }
    alphas
}

#[test]
fn a_shadow_fades_at_both_ends_of_its_box_and_with_its_owner_and_a_hidden_owner_casts_none() {
    // A half-height of 1.5 gives a box from −2.5 to 1.5.
    let text = "[owner]\nbounds = [[-1, 0, -1], [1, 3, 1]]\n[[decal]]\ntype = 'shadow'";
    assert_eq!(alphas_at(text, "shadow", &[2.6, 2.3, 0.0, -1.1, -1.6]), [None, Some(0.3), Some(1.0), Some(0.6), None]);

    let mut pair = Pair::playing_file(text, DVec3::ZERO);
    pair.send(set_parameter("opacity", 0.25));
    pair.run(1);
    let tint = pair.sources("shadow")[0].rows().unwrap().uniforms()[1].tint();
    assert_near(tint.w, 0.25, 0.001);

    pair.send(Owner { id: 1, hidden: Some(true), ..Owner::default() });
    pair.run(1);
    assert!(pair.sources("shadow").is_empty());
}

#[test]
fn a_ring_and_a_ground_effect_fade_with_height_by_their_larger_half_extent() {
    let ring = "[[decal]]\ntype = 'ring'";
    assert_eq!(alphas_at(ring, "ring", &[0.32, 0.8, -0.8, 1.3]), [Some(1.0), Some(0.5), Some(0.5), None]);
    let effect = "[[decal]]\nradius = 1\naspect = 2\ndraw = { blend = 'alpha', fog = 'scene' }";
    assert_eq!(alphas_at(effect, "ground-effect", &[1.0, 2.5, 4.1]), [Some(1.0), Some(0.5), None]);

    for (text, family, blend, fog) in
        [(ring, "ring", Blend::Add, Fog::Off), (effect, "ground-effect", Blend::Alpha, Fog::Scene)]
    {
        let mut pair = Pair::playing_file(text, DVec3::ZERO);
        pair.run(1);
        let expected = DrawOrder { blend, fog, sort_bias: -9_000.0, raster_constant: 8192, raster_slope: 0.0 };
        assert_eq!(DrawOrder::of(pair.sources(family)[0]), expected);
    }
}
