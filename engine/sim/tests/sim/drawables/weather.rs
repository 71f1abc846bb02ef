//! Rain and snow, and the map of heights that they land on.

use std::f64::consts::TAU;

use emberline_codec::NO_HEIGHT;
use emberline_proto::v1::{Collider, Interior, Remove, Water, Weather, collider::Shape, material, weather::Quality};
use glam::{DVec3, Vec3};

use crate::harness::{Pair, assert_fills, assert_near, terrain_of};

fn falling(rain: f32, snow: f32, quality: Quality) -> Pair {
    let mut pair = Pair::empty();
    pair.send(Weather { rain, snow, quality: quality.into() });
    pair
}

#[test]
fn the_tile_has_the_density_of_the_whole_square_by_grade_and_quality() {
    for (rain, snow, quality, births_per_second, half_width) in [
        (1.0, 0.0, Quality::Unspecified, 17_500.0, 59.436),
        (0.625, 0.0, Quality::High, 17_500.0 * 0.66 * 0.5, 59.436),
        (0.0, 1.0, Quality::Medium, 7000.0 * 0.33, 41.148),
        (0.0, 1.0, Quality::Low, 7000.0 * 0.1, 41.148),
    ] {
        let mut pair = falling(rain, snow, quality);
        pair.run(120);
        let precipitation = pair.sources("weather")[0].look().precipitation.clone().unwrap();
        assert_near(precipitation.half_width, half_width, 1e-4);
        let share_of_square = (f64::from(precipitation.tile) / (2.0 * half_width)).powi(2);
        assert_near(pair.counters().births as f64, 2.0 * births_per_second * share_of_square, 1.0);
    }
    assert!(falling(0.25, 0.25, Quality::Unspecified).particles_after(60).is_empty());
}

/// A quantity that is `least + heaviness·(usual + varied·random)`.
struct Stated {
    least: f64,
    usual: f64,
    varied: f64,
}

impl Stated {
    fn at(&self, heaviness: f64, random: f64) -> f64 {
        self.least + heaviness * (self.usual + self.varied * random)
    }
}

/// How the manual says that one kind of weather moves.
struct Motion {
    fall: Stated,
    drift: Stated,
    /// The range of the drift's headings.
    spread: Stated,
}

const RAIN: Motion = Motion {
    fall: Stated { least: 25.603, usual: 3.658, varied: 1.829 },
    drift: Stated { least: 0.009, usual: 8.678, varied: 0.914 },
    spread: Stated { least: 0.0524, usual: 0.2094, varied: 0.0 },
};

const SNOW: Motion = Motion {
    fall: Stated { least: 1.829, usual: 3.2, varied: 0.914 },
    drift: Stated { least: 0.014, usual: 5.473, varied: 0.457 },
    spread: Stated { least: TAU, usual: -5.934, varied: 0.0 },
};

#[test]
fn drops_and_flakes_fall_and_drift_at_their_stated_speeds_and_headings() {
    for (rain, snow, heaviness, motion) in [(1.0, 0.0, 1.0, RAIN), (0.0, 1.0, 1.0, SNOW), (0.0, 0.625, 0.5, SNOW)] {
        let drops = falling(rain, snow, Quality::Unspecified).particles_after(300);
        let fall_speeds = drops.iter().map(|drop| -drop.velocity.y);
        assert_fills(fall_speeds, motion.fall.at(heaviness, 0.0), motion.fall.at(heaviness, 1.0));

        let drift_speeds = drops.iter().map(|drop| drop.velocity.with_y(0.0).length());
        assert_fills(drift_speeds, motion.drift.at(heaviness, -1.0), motion.drift.at(heaviness, 1.0));

        // The mean heading of −1.57 is 0.0008 short of +Z.
        let headings = drops.iter().map(|drop| drop.velocity.x.atan2(drop.velocity.z) - 0.0008);
        let half_spread = motion.spread.at(heaviness, 0.0) / 2.0;
        assert_fills(headings, -half_spread, half_spread);
    }
}

#[test]
fn the_heaviest_weather_stays_under_its_cap_and_ends_with_its_last_drop() {
    for (rain, snow, cap, blend, fog) in [
        (1.0, 0.0, 49_152, material::Blend::Mod2x, material::Fog::Rain),
        (0.0, 1.0, 131_072, material::Blend::Alpha, material::Fog::Off),
    ] {
        let mut pair = falling(rain, snow, Quality::Unspecified);
        let live_in_square = 64 * pair.particles_after(720).len();
        assert!(live_in_square <= cap && 2 * live_in_square > cap, "{live_in_square}");
        assert_eq!(pair.counters().births_over_cap, 0);

        let material = pair.sources("weather")[0].look().material();
        assert_eq!(material.blend(), blend);
        assert_eq!(material.fog(), fog);
        assert_eq!(material.sort_bias, 0.0);

        pair.send(Weather::default());
        pair.run(720);
        assert_eq!(pair.counters().sources, 0);
    }
}

/// Returns the mapped heights of the first nine metres along +X from the origin.
fn mapped_heights(pair: &Pair) -> Vec<Option<f64>> {
    let square = pair.sources("heights").into_iter().find(|square| square.header().origin == DVec3::ZERO).unwrap();
    let step = square.look().vertices.unwrap().step;
    let values = &square.rows().unwrap().values()[..9];
    values.iter().map(|&steps| (steps != NO_HEIGHT).then_some(steps as f64 * step)).collect()
}

#[test]
fn the_height_map_holds_the_highest_surface_of_each_metre_and_only_in_weather() {
    let mut pair = Pair::empty();
    let place = |x: f64, y: f64| Some(DVec3::new(x, y, 0.5).into());
    pair.send(terrain_of(1, |x, _| x / 4.0));
    pair.send(Collider {
        id: 2,
        position: place(1.5, 5.0),
        rotation: None,
        shape: Some(Shape::BoxSize(Vec3::ONE.into())),
    });
    pair.send(Collider { id: 3, position: place(2.5, 5.0), rotation: None, shape: Some(Shape::SphereRadius(0.75)) });
    pair.send(Interior { id: 4, position: place(3.5, 1.0), size: Some(Vec3::new(0.9, 4.0, 0.9).into()) });
    pair.send(Water { id: 5, position: place(4.5, 2.0), length: 0.9, width: 0.9, ..Water::default() });
    pair.run(2);
    assert!(pair.sources("heights").is_empty());

    pair.send(Weather { rain: 1.0, ..Weather::default() });
    pair.run(1);
    let heights = mapped_heights(&pair);
    assert_eq!(heights[..8], [0.125, 5.5, 5.75, 3.0, 2.0, 1.375, 1.625, 1.875].map(Some));
    assert_eq!(heights[8], None, "the terrain ends at 8 m");

    pair.send(Remove { id: 2 });
    pair.run(1);
    assert_eq!(mapped_heights(&pair)[1], Some(0.375));
}
