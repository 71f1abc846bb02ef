//! The ground, the lake, the camp and the weather.

use emberline_proto::v1::{self, Event, Fog, Ground, Spawn, TimeOfDay, Water, Weather, Wind};
use glam::{DVec2, DVec3, Quat, Vec3};

use crate::{UPDATES_PER_SECOND, seconds};

/// Heights along each side of the map, a metre apart, and its least corner.
const SIDE: u32 = 113;
const CORNER: DVec2 = DVec2::new(-56.0, -72.0);
const LAKE: DVec2 = DVec2::new(16.0, -9.5);
const CAMP: DVec2 = DVec2::new(-6.0, 4.6);
/// Clear, then rain, then snow.
const WEATHER_SECONDS: f64 = 26.0;

fn smooth(from: f64, to: f64, x: f64) -> f64 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Smooth and uneven, from about −1 to 1.
fn rolling(at: DVec2) -> f64 {
    let wave = |x: f64, z: f64, phase: f64| (at.x * x + at.y * z + phase).sin();
    0.45 * wave(1.0, 0.35, 0.3 + wave(-0.3, 0.8, 1.0))
        + 0.35 * wave(-0.55, 1.3, 2.0)
        + 0.2 * wave(2.1, 1.7, 0.9 * wave(1.3, -1.1, 4.0))
}

/// The lake's surface is at 0.
fn height(at: DVec2) -> f64 {
    let from_lake = ((at - LAKE) * DVec2::new(1.0, 0.78)).length() + 1.3 * rolling(at * 0.3 + 3.0);
    let hills = smooth(20.0, 52.0, (at - DVec2::new(4.0, -6.0)).length())
        * (5.5 + 4.0 * rolling(at * 0.13) + rolling(at * 0.4));
    let meadow = 0.6 + 0.42 * rolling(at * 0.5) + 0.9 * smooth(-3.0, -15.0, at.x) + hills;
    let meadow = 0.95 + (meadow - 0.95) * smooth(1.5, 4.0, at.distance(CAMP));
    -0.95 + (meadow + 0.95) * smooth(8.5, 19.0, from_lake)
}

/// The point of the ground over or under a place.
pub(crate) fn ground(x: f64, z: f64) -> DVec3 {
    DVec3::new(x, height(DVec2::new(x, z)), z)
}

fn color(at: DVec2) -> Vec3 {
    let (level, patches) = (height(at), rolling(at * 0.45 + 7.0) + 0.4 * rolling(at * 1.3));
    let slope =
        DVec2::from([DVec2::X, DVec2::Y].map(|step| height(at + step * 0.5) - height(at - step * 0.5))).length();
    let trodden = smooth(9.0, 4.0, (at - DVec2::new(-2.0, 1.5)).length() + 2.5 * patches);
    Vec3::new(0.17, 0.27, 0.13)
        .lerp(Vec3::new(0.29, 0.33, 0.15), smooth(-0.6, 0.7, patches) as f32)
        .lerp(Vec3::new(0.37, 0.31, 0.23), trodden as f32 * 0.85)
        .lerp(Vec3::new(0.3, 0.29, 0.3), smooth(0.5, 0.95, slope) as f32)
        .lerp(Vec3::new(0.5, 0.45, 0.34), smooth(0.42, 0.15, level) as f32)
        .lerp(Vec3::new(0.2, 0.22, 0.18), smooth(0.05, -0.7, level) as f32)
}

fn terrain() -> v1::Terrain {
    let places = || (0..SIDE * SIDE).map(|at| CORNER + DVec2::new((at % SIDE).into(), (at / SIDE).into()));
    let map = v1::HeightMap { columns: SIDE, spacing: 1.0, heights: places().map(|at| height(at) as f32).collect() };
    v1::Terrain {
        id: 1,
        position: Some(DVec3::new(CORNER.x, 0.0, CORNER.y).into()),
        shape: Some(v1::terrain::Shape::HeightMap(map)),
        colors: places().flat_map(|at| color(at).to_array()).collect(),
        soft: true,
        hidden: false,
    }
}

fn set_the_scene() -> [Event; 8] {
    let lake = DVec3::new(LAKE.x, 0.0, LAKE.y);
    [
        Ground::at(None).into(),
        terrain().into(),
        Water { id: 2, position: Some(lake.into()), length: 38.0, width: 48.0, ..Water::default() }.into(),
        TimeOfDay { fraction: 0.728, day_seconds: 240.0 }.into(),
        Spawn::new(0, "campfire", ground(CAMP.x, CAMP.y)).into(),
        Spawn { rotation: Some(Quat::from_rotation_y(0.5).into()), ..Spawn::new(0, "portal", ground(-10.0, -6.5)) }
            .into(),
        Spawn::new(0, "fireflies", ground(-8.0, 1.0)).into(),
        Spawn::new(0, "fireflies", ground(9.0, -7.0).with_y(0.0)).into(),
    ]
}

pub(crate) fn events(update: u64, events: &mut Vec<Event>) {
    if update == 0 {
        events.extend(set_the_scene());
    }
    if update.is_multiple_of(UPDATES_PER_SECOND) {
        let gust = (seconds(update) * 0.7).sin() as f32;
        events.push(Wind::new([0.5 + 0.5 * gust, 0.0, -0.2 * gust]).into());
    }
    if update.is_multiple_of(UPDATES_PER_SECOND / 10) {
        let time = seconds(update) % WEATHER_SECONDS;
        let spell = |from: f64, to: f64| (smooth(from, from + 2.0, time) * smooth(to, to - 2.0, time)) as f32;
        let (rain, snow) = (spell(5.5, 14.0), spell(12.0, 22.0));
        events.push(Weather { rain, snow, ..Weather::default() }.into());
        events.push(Fog { start: 14.0, end: 190.0 - 95.0 * rain.max(snow), color: None }.into());
    }
}
