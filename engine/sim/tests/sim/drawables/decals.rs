//! Ground effects, rings and blob shadows: their boxes, their fades, and what they cost.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use emberline_proto::framing;
use emberline_proto::v1::material::{Blend, Fog};
use emberline_proto::v1::{Event, Frame, Ground, HeightMap, Move, Owner, Spawn, Terrain, terrain};
use glam::{DVec2, DVec3};

use crate::harness::{
    DrawOrder, Pair, View, area, assert_close, assert_fills, assert_near, laid_rows, set_parameter, spawn, terrain_of,
    uv, yawed,
};

#[test]
fn a_decal_is_the_ground_inside_its_yawed_box_mapped_from_above() {
    let centre = DVec3::new(0.3, 0.0, 0.2);
    let mut pair = Pair::playing_file("[[decal]]\nradius = 1\naspect = 2", centre);
    pair.send(Ground::at(None));
    pair.send(terrain_of(1, |x, _| x.abs() / 2.0));
    pair.send(yawed(1, FRAC_PI_2));
    pair.run(1);

    let rows = laid_rows(pair.replica(), "ground-effect");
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
    assert!(laid_rows(pair.replica(), "ground-effect").is_empty());
    pair.send(Ground::at(Some(0.1)));
    pair.run(1);
    assert_near(area(&laid_rows(pair.replica(), "ground-effect")), 1.28 * 1.28, 1e-4);
}

/// Runs a tick, and returns the bytes of the block of the one decal, which must be of a family; `None` if it has none.
fn next_block_bytes(pair: &mut Pair, family: &str) -> Option<usize> {
    pair.run(1);
    let snapshot = pair.stream.stage.snapshot();
    let published = snapshot.sources.iter().find(|published| published.source.look().family == family).unwrap();
    published.block.as_ref().map(|block| block.len())
}

#[test]
fn it_has_a_block_only_after_a_millimetre_or_a_milliradian_and_none_for_new_terrain() {
    let mut pair = Pair::playing_file("[[decal]]\ntype = 'ring'", DVec3::ZERO);
    pair.run(1);
    for (event, has_block) in [
        (Event::from(Move::to(1, DVec3::ZERO)), false),
        (Move::to(1, DVec3::X * 0.0009).into(), false),
        (Move::to(1, DVec3::X * 0.0011).into(), true),
        (yawed(1, 0.0009).into(), false),
        (yawed(1, 0.0011).into(), true),
        (terrain_of(1, |_, _| 0.1).into(), false),
    ] {
        pair.send(event.clone());
        assert_eq!(next_block_bytes(&mut pair, "ring").is_some(), has_block, "after {event:?}");
    }
}

#[test]
fn a_move_or_a_turn_changes_neither_a_decals_row_nor_its_uniforms() {
    let shadow = "[owner]\nbounds = [[-1, 0, -3], [1, 2, 2]]\n[[decal]]\ntype = 'shadow'";
    for (text, family) in [("[[decal]]\naspect = 2\nposition = [1, 0, 0]", "ground-effect"), (shadow, "shadow")] {
        let mut pair = Pair::playing_file(text, DVec3::ZERO);
        pair.send(terrain_of(1, |x, z| (x * z).sin() * 0.2));
        pair.run(1);
        let first = pair.sources(family)[0].rows().unwrap().clone();
        for step in 1..40_u8 {
            let position = DVec3::new(0.1, 0.01, -0.05) * f64::from(step);
            pair.send(Move { position: Some(position.into()), ..yawed(1, f32::from(step) * 0.3) });
            assert!(next_block_bytes(&mut pair, family).is_some());
            let rows = pair.sources(family)[0].rows().unwrap();
            assert_eq!(rows.values(), first.values());
            assert_eq!(rows.uniforms(), first.uniforms());
        }
    }
}

#[test]
fn a_decal_does_not_lie_on_a_wall() {
    let mut pair = Pair::playing_file("[[decal]]\nradius = 1", DVec3::ZERO);
    pair.send(Ground::at(None));
    // The ground is level for 1 m, and then rises by 100 m in the next.
    let cliff = HeightMap { columns: 3, spacing: 1.0, heights: vec![0.0, 0.0, 100.0, 0.0, 0.0, 100.0] };
    let position = Some(DVec3::new(-0.5, 0.0, -0.5).into());
    pair.send(Terrain { id: 1, position, shape: Some(terrain::Shape::HeightMap(cliff)), ..Terrain::default() });
    pair.run(1);
    assert_near(area(&laid_rows(pair.replica(), "ground-effect")), 1.0, 1e-6);
}

#[test]
fn a_view_that_sees_a_decal_holds_the_terrain_under_it_and_not_all_the_rest() {
    let mut pair = Pair::playing_file("[[decal]]\nradius = 3", DVec3::ZERO);
    pair.send(Ground::at(None));
    let plain = HeightMap { columns: 65, spacing: 4.0, heights: vec![-1.0; 65 * 65] };
    let position = Some(DVec3::new(-128.0, 0.0, -128.0).into());
    pair.send(Terrain { id: 1, position, shape: Some(terrain::Shape::HeightMap(plain)), ..Terrain::default() });
    let mut view = View::ahead();
    // Four pieces of the terrain meet at each of these places.
    for [x, z] in [[0.0, -32.0], [32.0, -64.0], [-32.0, -64.0]] {
        pair.send(Move::to(1, [x, -1.0, z]));
        pair.run(1);
        view.follow(&pair.stream.stage);
        assert_near(area(&laid_rows(&view.replica, "ground-effect")), 36.0, 1e-6);
        assert!(view.replica.sources().count() < pair.replica().sources().count());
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
        let rows = laid_rows(pair.replica(), "shadow");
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
        alphas.push(laid_rows(pair.replica(), family).first().map(|[.., alpha]| (alpha * 1e3).round() / 1e3));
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
