use emberline_codec::Source;
use emberline_proto::v1::{Ground, Move, Owner, Spawn, Water, material::Blend, material::Fog};
use glam::{DVec3, Quat, Vec3};

use crate::decals::{area, record, uv};
use crate::{DT, Pair, assert_close, assert_fills, assert_near, coasting, terrain_of};

const POOL: DVec3 = DVec3::new(2.0, 0.0, -1.0);

/// An owner 1 m high, so that it makes foam down to 2 m, at a depth in a wide, bottomless pool.
fn wading(depth: f64) -> Pair {
    let mut pair = Pair::showing("[owner]\nbounds = [[-0.2, 0, -0.2], [0.2, 1, 0.2]]\n[foam]", DVec3::NEG_Y * depth);
    pair.send(Ground::at(None));
    pair.send(Water { id: 1, position: Some(POOL.into()), length: 4000.0, width: 40.0, ..Water::default() });
    pair
}

#[derive(Debug)]
struct Made {
    tick: u32,
    wake: bool,
    size: f64,
    life: f64,
    growth: f64,
    peak: f64,
}

fn read(source: &Source, tick: u32) -> Made {
    let uniforms = source.rows().unwrap().uniforms()[1];
    let (projector, wake) = (uniforms.projector(), source.look().name.ends_with("wake"));
    let size = 0.5 / projector.u.length();
    Made {
        tick,
        wake,
        size,
        life: uniforms.life().unwrap() * DT / 16.0,
        growth: projector.growth * size,
        peak: uniforms.tint().w.into(),
    }
}

/// What is made in some ticks, before each of which `drive` may send events.
fn watch(pair: &mut Pair, ticks: u32, drive: impl Fn(&mut Pair, u32)) -> Vec<Made> {
    let mut made = Vec::new();
    for tick in 0..ticks {
        drive(pair, tick);
        pair.run(1);
        made.extend(
            pair.sources("foam")
                .into_iter()
                .filter(|source| source.age_subticks(0.0) == 0.0)
                .map(|source| read(source, tick)),
        );
    }
    made
}

fn gaps(made: &[Made]) -> Vec<u32> {
    made.array_windows().map(|[a, b]| b.tick - a.tick).collect()
}

fn turn(pair: &mut Pair, tick: u32) {
    pair.send(Move {
        id: 1,
        rotation: Some(Quat::from_rotation_y(tick as f32 * 0.36 / 60.0).into()),
        ..Move::default()
    });
}

#[test]
fn only_an_owner_that_is_in_water_and_above_twice_its_height_makes_foam() {
    for (depth, makes) in [(-0.01, false), (0.01, true), (1.9, true), (2.01, false)] {
        assert_eq!(!watch(&mut wading(depth), 2, |_, _| {}).is_empty(), makes, "at {depth}");
    }
}

#[test]
fn turning_makes_rings_of_the_base_values_and_standing_makes_smaller_slower_fainter_ones() {
    let turning = watch(&mut wading(0.2), 4000, turn).split_off(1);
    assert_fills(turning.iter().map(|ring| ring.size.max(0.3048)), 0.3048, 0.3048 * 1.1);
    assert_fills(turning.iter().map(|ring| ring.life.clamp(0.6, 0.7)), 0.6, 0.7);
    assert_fills(turning.iter().map(|ring| ring.growth), 0.9144, 0.9144 * 1.5);
    assert!(
        turning.iter().all(|ring| !ring.wake && ring.peak == 1.0)
            && gaps(&turning).iter().all(|gap| (24..=28).contains(gap))
    );

    let standing = watch(&mut wading(0.2), 4000, |_, _| {});
    assert_fills(standing.iter().map(|ring| ring.size), 0.3048 * 0.6, 0.3048 * 1.1 * 0.6);
    assert_fills(standing.iter().map(|ring| ring.growth), 0.9144 * 0.25, 0.9144 * 1.5 * 0.25);
    assert_near(standing[0].peak, 0.8, 0.001);
}

#[test]
fn past_half_the_gate_size_life_and_peak_shrink() {
    let made = watch(&mut wading(1.5), 200, turn).split_off(1);
    for ring in &made {
        assert_near(ring.peak, 0.75, 0.001);
        assert!((0.2285..=0.2516).contains(&ring.size) && (0.449..=0.526).contains(&ring.life), "{ring:?}");
    }
    assert!(made.len() > 5);
}

#[test]
fn speed_makes_wakes_that_point_ahead_grow_with_it_and_come_at_even_distances() {
    for (speed, counted) in [(0.5, 0.5), (3.0, 3.0), (40.0, 18.288)] {
        let mut pair = wading(0.2);
        pair.send(coasting(1, Vec3::X * speed));
        let made = watch(&mut pair, 400, |_, _| {}).split_off(1);
        let (shortest, longest) = (0.9 * 0.5715 / counted / DT, 1.1 * 0.5715 / counted / DT + 1.0);
        assert!(
            made.len() > 3 && gaps(&made).iter().all(|&gap| (shortest..=longest).contains(&gap.into())),
            "{made:?}"
        );
        assert!(made.iter().all(|wake| wake.wake && (0.914..=1.372).contains(&(wake.growth * 2.286 / counted))));

        while pair.sources("foam").is_empty() {
            pair.run(1);
        }
        let wake = pair.sources("foam")[0];
        assert_near(uv(wake, wake.header().origin + DVec3::X * read(wake, 0).size).y, 0.0, 1e-3);
    }
}

#[test]
fn crossing_four_tenths_of_its_height_makes_a_ring_at_once_and_clears_the_cooldown() {
    let made = watch(&mut wading(0.35), 10, |pair, tick| {
        pair.send(Move::to(1, DVec3::NEG_Y * if tick < 5 { 0.35 } else { 0.45 }))
    });
    assert_eq!(
        made.iter().map(|ring| (ring.tick, ring.peak == 1.0)).collect::<Vec<_>>(),
        [(0, false), (5, true), (6, false)]
    );
}

#[test]
fn it_is_cut_once_to_its_final_extent_from_wet_cells_and_draws_directly_after_its_water() {
    let mut pair = wading(0.2);
    pair.run(1);
    let (source, made) = (pair.sources("foam")[0], read(pair.sources("foam")[0], 0));
    assert_near(area(&pair.rows("foam")).sqrt() / 2.0, made.size + made.growth * made.life, 0.001);
    assert_eq!(record(source), (Blend::Add, Fog::Off, -19_999.0, 8192, 4.0));
    assert_close(source.placement(0.0).anchor, pair.sources("water")[0].placement(0.0).anchor, 0.0);
    assert_eq!(
        [0.0, 0.2, 0.4, 0.7].map(|fraction| (source.look().over_life(fraction).0.w * 100.0).round()),
        [0.0, 50.0, 100.0, 50.0]
    );
    pair.run(20);
    assert_eq!(pair.reference.counters().projections, 1);

    // A bank rises out of the water just short of the cells' edge at X = 0.5.
    let mut pair = wading(0.2);
    pair.send(Water { id: 1, position: None, length: 10.0, width: 10.0, ..Water::default() });
    pair.send(terrain_of(2, |x, _| x - 0.45));
    pair.send(coasting(1, Vec3::Z * 8.0));
    pair.run(30);
    assert_near(pair.rows::<4>("foam").iter().map(|row| row[0]).fold(0.0, f64::max), 0.5, 1e-6);
}

#[test]
fn pools_hold_32_for_an_important_owner_and_96_for_all_others() {
    let mut pair = wading(0.35);
    pair.send(Owner { id: 1, important: Some(true), ..Owner::default() });
    (2..6).for_each(|id| pair.send(Spawn::new(id, "test", DVec3::NEG_Y * 0.35)));
    watch(&mut pair, 35, |pair, tick| {
        (1..6).for_each(|id| pair.send(Move::to(id, DVec3::NEG_Y * [0.35, 0.45][tick as usize % 2])))
    });
    let important = pair.sources("foam").iter().filter(|source| source.header().owner == 1).count();
    assert_eq!((important, pair.sources("foam").len() - important), (32, 96));
}
