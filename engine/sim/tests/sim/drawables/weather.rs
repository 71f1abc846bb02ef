use std::f64::consts::TAU;

use emberline_codec::NO_HEIGHT;
use emberline_proto::v1::{Collider, Interior, Remove, Water, Weather, collider, material, weather::Quality};
use glam::{DVec3, Vec3};

use crate::{Pair, assert_fills, assert_near, terrain_of};

fn falling(rain: f32, snow: f32, quality: Quality) -> Pair {
    let mut pair = Pair::with(&[]);
    pair.send(Weather { rain, snow, quality: quality.into() });
    pair
}

#[test]
fn the_tile_has_the_density_of_the_whole_square_by_grade_and_quality() {
    let table = [
        (1.0, 0.0, Quality::Unspecified, 17_500.0, 59.436),
        (0.625, 0.0, Quality::High, 17_500.0 * 0.66 * 0.5, 59.436),
        (0.0, 1.0, Quality::Medium, 7000.0 * 0.33, 41.148),
        (0.0, 1.0, Quality::Low, 7000.0 * 0.1, 41.148),
    ];
    for (rain, snow, quality, births, half_width) in table {
        let mut pair = falling(rain, snow, quality);
        pair.run(120);
        let tile = pair.sources("weather")[0].look().precipitation.clone().unwrap();
        assert_near(tile.half_width, half_width, 1e-4);
        assert_near(
            pair.reference.counters().births as f64,
            2.0 * births * (f64::from(tile.tile) / (2.0 * half_width)).powi(2),
            1.0,
        );
    }
    let mut pair = falling(0.25, 0.25, Quality::Unspecified);
    assert!(pair.after(60).is_empty());
}

#[test]
fn drops_and_flakes_fall_and_drift_at_their_stated_speeds_and_headings() {
    let rain = [[25.603, 3.658, 1.829], [0.009, 8.678, 0.914], [0.0524, 0.2094, 0.0]];
    let snow = [[1.829, 3.2, 0.914], [0.014, 5.473, 0.457], [TAU, -5.934, 0.0]];
    for (grades, w, [fall, drift, spread]) in
        [([1.0, 0.0], 1.0, rain), ([0.0, 1.0], 1.0, snow), ([0.0, 0.625], 0.5, snow)]
    {
        let velocities: Vec<_> =
            falling(grades[0], grades[1], Quality::Unspecified).after(300).iter().map(|drop| drop.velocity).collect();
        assert_fills(velocities.iter().map(|v| -v.y), fall[0] + w * fall[1], fall[0] + w * (fall[1] + fall[2]));
        assert_fills(
            velocities.iter().map(|v| v.with_y(0.0).length()),
            drift[0] + w * (drift[1] - drift[2]),
            drift[0] + w * (drift[1] + drift[2]),
        );
        // A heading of −1.57 is along +Z.
        let half = (spread[0] + w * spread[1]) / 2.0;
        assert_fills(velocities.iter().map(|v| v.x.atan2(v.z) - 0.0008), -half, half);
    }
}

#[test]
fn the_heaviest_weather_stays_under_its_cap_and_ends_with_its_last_drop() {
    for (rain, snow, cap, blend, fog) in [
        (1.0, 0.0, 49_152, material::Blend::Mod2x, material::Fog::Rain),
        (0.0, 1.0, 131_072, material::Blend::Alpha, material::Fog::Off),
    ] {
        let mut pair = falling(rain, snow, Quality::Unspecified);
        let live = pair.after(720).len();
        assert!(64 * live <= cap && 128 * live > cap && pair.reference.counters().births_over_cap == 0, "{live}");
        let material = pair.sources("weather")[0].look().material();
        assert_eq!((material.blend(), material.fog(), material.sort_bias), (blend, fog, 0.0));
        pair.send(Weather::default());
        pair.run(720);
        assert_eq!(pair.reference.counters().sources, 0);
    }
}

#[test]
fn the_height_map_holds_the_highest_surface_of_each_metre_and_only_in_weather() {
    let mut pair = Pair::with(&[]);
    let at = |x: f64, y: f64| Some(DVec3::new(x, y, 0.5).into());
    pair.send(terrain_of(1, |x, _| x / 4.0));
    pair.send(Collider {
        id: 2,
        position: at(1.5, 5.0),
        rotation: None,
        shape: Some(collider::Shape::BoxSize(Vec3::ONE.into())),
    });
    pair.send(Collider {
        id: 3,
        position: at(2.5, 5.0),
        rotation: None,
        shape: Some(collider::Shape::SphereRadius(0.75)),
    });
    pair.send(Interior { id: 4, position: at(3.5, 1.0), size: Some(Vec3::new(0.9, 4.0, 0.9).into()) });
    pair.send(Water { id: 5, position: at(4.5, 2.0), length: 0.9, width: 0.9, ..Water::default() });
    pair.run(2);
    assert!(pair.sources("heights").is_empty());
    let first_row = |pair: &Pair| {
        let square = pair.sources("heights").into_iter().find(|square| square.header().origin == DVec3::ZERO).unwrap();
        let metres =
            |&height: &i64| (height != NO_HEIGHT).then(|| height as f64 * square.look().vertices.unwrap().step);
        square.rows().unwrap().values()[..9].iter().map(metres).collect::<Vec<_>>()
    };
    pair.send(Weather { rain: 1.0, ..Weather::default() });
    pair.run(1);
    assert_eq!(
        first_row(&pair),
        [0.125, 5.5, 5.75, 3.0, 2.0, 1.375, 1.625, 1.875].map(Some).into_iter().chain([None]).collect::<Vec<_>>()
    );
    pair.send(Remove { id: 2 });
    pair.run(1);
    assert_eq!(first_row(&pair)[1], Some(0.375));
}
