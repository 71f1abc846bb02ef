//! The rings and wakes of an owner in water.

use emberline_codec::{SUBTICKS, Source};
use emberline_proto::v1::material::{Blend, Fog};
use emberline_proto::v1::{Ground, Move, Owner, Spawn, Water};
use glam::{DVec3, Vec3};

use crate::harness::{
    DrawOrder, Pair, TICK_SECONDS, area, assert_close, assert_fills, assert_near, coasting, terrain_of, uv, yawed,
};

/// Plays an owner 1 m high, which makes foam down to 2 m, at a depth in a wide and bottomless lake.
fn wading(depth: f64) -> Pair {
    let text = "[owner]\nbounds = [[-0.2, 0, -0.2], [0.2, 1, 0.2]]\n[foam]";
    let mut pair = Pair::playing_file(text, DVec3::NEG_Y * depth);
    pair.send(Ground::at(None));
    let position = Some(DVec3::new(2.0, 0.0, -1.0).into());
    pair.send(Water { id: 1, position, length: 4000.0, width: 40.0, ..Water::default() });
    pair
}

/// A ring or a wake, as a viewer decodes it.
#[derive(Debug)]
struct Ripple {
    /// The tick that it was made in.
    tick: u32,
    is_wake: bool,
    /// Its first half-size, in metres.
    size: f64,
    life_seconds: f64,
    /// How fast its half-size grows, in metres a second.
    growth: f64,
    peak_alpha: f64,
}

impl Ripple {
    fn of(source: &Source, tick: u32) -> Self {
        let uniforms = source.rows().unwrap().uniforms()[1];
        let projector = uniforms.projector();
        let size = 0.5 / projector.u.length();
        Self {
            tick,
            is_wake: source.look().name.ends_with("wake"),
            size,
            life_seconds: uniforms.life().unwrap() * TICK_SECONDS / f64::from(SUBTICKS),
            growth: projector.growth * size,
            peak_alpha: uniforms.tint().w.into(),
        }
    }
}

/// Returns the ripples that are made in some ticks, before each of which `drive` may send events.
fn ripples_over(pair: &mut Pair, ticks: u32, drive: impl Fn(&mut Pair, u32)) -> Vec<Ripple> {
    let mut ripples = Vec::new();
    for tick in 0..ticks {
        drive(pair, tick);
        pair.run(1);
        for source in pair.sources("foam") {
            if source.age_subticks(0.0) == 0.0 {
                ripples.push(Ripple::of(source, tick));
            }
        }
    }
    ripples
}

/// Returns the ticks between each ripple and the next.
fn gaps(ripples: &[Ripple]) -> Vec<u32> {
    ripples.array_windows().map(|[ripple, next]| next.tick - ripple.tick).collect()
}

fn send_nothing(_: &mut Pair, _tick: u32) {}

/// Rotates the owner at 0.36 radians a second, which is just enough to count.
fn keep_turning(pair: &mut Pair, tick: u32) {
    pair.send(yawed(1, tick as f32 * 0.36 / 60.0));
}

#[test]
fn only_an_owner_that_is_in_water_and_above_twice_its_height_makes_foam() {
    for (depth, makes_foam) in [(-0.01, false), (0.01, true), (1.9, true), (2.01, false)] {
        let ripples = ripples_over(&mut wading(depth), 2, send_nothing);
        assert_eq!(!ripples.is_empty(), makes_foam, "at {depth}");
    }
}

#[test]
fn turning_makes_rings_of_the_base_values_and_standing_makes_smaller_slower_fainter_ones() {
    // The first ring comes before the owner has been seen to turn.
    let turning = &ripples_over(&mut wading(0.2), 4000, keep_turning)[1..];
    assert_fills(turning.iter().map(|ring| ring.size.max(0.3048)), 0.3048, 0.3048 * 1.1);
    assert_fills(turning.iter().map(|ring| ring.life_seconds.clamp(0.6, 0.7)), 0.6, 0.7);
    assert_fills(turning.iter().map(|ring| ring.growth), 0.9144, 0.9144 * 1.5);
    assert!(turning.iter().all(|ring| !ring.is_wake && ring.peak_alpha == 1.0));
    assert!(gaps(turning).iter().all(|gap| (24..=28).contains(gap)));

    let standing = ripples_over(&mut wading(0.2), 4000, send_nothing);
    assert_fills(standing.iter().map(|ring| ring.size), 0.3048 * 0.6, 0.3048 * 1.1 * 0.6);
    assert_fills(standing.iter().map(|ring| ring.growth), 0.9144 * 0.25, 0.9144 * 1.5 * 0.25);
    assert_near(standing[0].peak_alpha, 0.8, 0.001);
}

#[test]
fn past_half_the_depth_limit_size_life_and_peak_shrink() {
    let rings = &ripples_over(&mut wading(1.5), 200, keep_turning)[1..];
    for ring in rings {
        assert_near(ring.peak_alpha, 0.75, 0.001);
        assert!((0.2285..=0.2516).contains(&ring.size), "{ring:?}");
        assert!((0.449..=0.526).contains(&ring.life_seconds), "{ring:?}");
    }
    assert!(rings.len() > 5);
}

#[test]
fn speed_makes_wakes_that_point_ahead_grow_with_it_and_come_at_even_distances() {
    for (speed, counted_speed) in [(0.5, 0.5), (3.0, 3.0), (40.0, 18.288)] {
        let mut pair = wading(0.2);
        pair.send(coasting(1, Vec3::X * speed));
        let wakes = &ripples_over(&mut pair, 400, send_nothing)[1..];
        assert!(wakes.len() > 3, "{wakes:?}");

        let shortest_gap = 0.9 * 0.5715 / counted_speed / TICK_SECONDS;
        let longest_gap = 1.1 * 0.5715 / counted_speed / TICK_SECONDS + 1.0;
        assert!(gaps(wakes).iter().all(|&gap| (shortest_gap..=longest_gap).contains(&gap.into())), "{wakes:?}");
        for wake in wakes {
            assert!(wake.is_wake);
            assert!((0.914..=1.372).contains(&(wake.growth * 2.286 / counted_speed)));
        }

        while pair.sources("foam").is_empty() {
            pair.run(1);
        }
        let wake = pair.sources("foam")[0];
        let front_edge = wake.header().origin + DVec3::X * Ripple::of(wake, 0).size;
        assert_near(uv(wake, front_edge).y, 0.0, 1e-3);
    }
}

#[test]
fn crossing_four_tenths_of_its_height_makes_a_ring_at_once_and_clears_the_cooldown() {
    let rings = ripples_over(&mut wading(0.35), 10, |pair, tick| {
        let depth = if tick < 5 { 0.35 } else { 0.45 };
        pair.send(Move::to(1, DVec3::NEG_Y * depth));
    });
    let ticks: Vec<_> = rings.iter().map(|ring| ring.tick).collect();
    assert_eq!(ticks, [0, 5, 6]);
    let are_full_strength: Vec<_> = rings.iter().map(|ring| ring.peak_alpha == 1.0).collect();
    assert_eq!(are_full_strength, [false, true, false]);
}

#[test]
fn it_is_cut_once_to_its_final_extent_from_wet_cells_and_draws_directly_after_its_water() {
    let mut pair = wading(0.2);
    pair.run(1);
    let source = pair.sources("foam")[0];
    let ring = Ripple::of(source, 0);
    let cut_half_size = area(&pair.rows("foam")).sqrt() / 2.0;
    assert_near(cut_half_size, ring.size + ring.growth * ring.life_seconds, 0.001);
    assert_eq!(
        DrawOrder::of(source),
        DrawOrder { blend: Blend::Add, fog: Fog::Off, sort_bias: -19_999.0, raster_constant: 8192, raster_slope: 4.0 }
    );
    assert_close(source.placement(0.0).anchor, pair.sources("water")[0].placement(0.0).anchor, 0.0);
    for (life_fraction, percent) in [(0.0, 0.0), (0.2, 50.0), (0.4, 100.0), (0.7, 50.0)] {
        let (color, _) = source.look().over_life(life_fraction);
        assert_eq!((color.w * 100.0).round(), percent);
    }
    pair.run(20);
    assert_eq!(pair.counters().projections, 1);

    // A bank rises out of the water just short of the cells' edge at X = 0.5.
    let mut pair = wading(0.2);
    pair.send(Water { id: 1, position: None, length: 10.0, width: 10.0, ..Water::default() });
    pair.send(terrain_of(2, |x, _| x - 0.45));
    pair.send(coasting(1, Vec3::Z * 8.0));
    pair.run(30);
    let furthest_x = pair.rows::<4>("foam").iter().map(|&[x, ..]| x).fold(0.0, f64::max);
    assert_near(furthest_x, 0.5, 1e-6);
}

#[test]
fn an_important_owner_keeps_32_ripples_and_all_others_share_96() {
    let mut pair = wading(0.35);
    pair.send(Owner { id: 1, important: Some(true), ..Owner::default() });
    for id in 2..6 {
        pair.send(Spawn::new(id, "test", DVec3::NEG_Y * 0.35));
    }
    // Bobbing through four tenths of its height, each owner makes a ring in every tick.
    for tick in 0..35 {
        let depth = if tick % 2 == 0 { 0.35 } else { 0.45 };
        for id in 1..6 {
            pair.send(Move::to(id, DVec3::NEG_Y * depth));
        }
        pair.run(1);
    }
    let owners = pair.source_owners("foam");
    assert_eq!(owners.iter().filter(|&&owner| owner == 1).count(), 32);
    assert_eq!(owners.iter().filter(|&&owner| owner != 1).count(), 96);
}
