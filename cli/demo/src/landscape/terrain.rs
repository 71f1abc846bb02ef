//! The ground's height and colour. A place on the map is a `DVec2` of the world's X and Z, in metres.

use emberline_proto::v1;
use glam::{DVec2, DVec3, Vec3};

use super::curves::{noise, smoothstep};

/// The number of heights along each side of the map. They are a metre apart.
const HEIGHTS_PER_SIDE: u32 = 113;
/// The corner of the map with the least X and Z.
const CORNER: DVec2 = DVec2::new(-56.0, -72.0);

/// The middle of the lake, whose surface is at height 0.
pub(super) const LAKE: DVec2 = DVec2::new(16.0, -9.5);
const LAKE_DEPTH_METRES: f64 = 0.95;
/// The middle of the level patch that the campfire stands on.
pub(super) const CAMP: DVec2 = DVec2::new(-6.0, 4.6);
const CAMP_HEIGHT_METRES: f64 = 0.95;
/// The middle of the valley, which hills surround.
const VALLEY: DVec2 = DVec2::new(4.0, -6.0);
/// The middle of the patch where the fight has worn the grass away.
const TRODDEN_PATCH: DVec2 = DVec2::new(-2.0, 1.5);

const GRASS: Vec3 = Vec3::new(0.17, 0.27, 0.13);
const DRY_GRASS: Vec3 = Vec3::new(0.29, 0.33, 0.15);
const EARTH: Vec3 = Vec3::new(0.37, 0.31, 0.23);
const ROCK: Vec3 = Vec3::new(0.3, 0.29, 0.3);
const SAND: Vec3 = Vec3::new(0.5, 0.45, 0.34);
const MUD: Vec3 = Vec3::new(0.2, 0.22, 0.18);

/// The point of the ground over or under a place.
pub(crate) fn ground(x: f64, z: f64) -> DVec3 {
    DVec3::new(x, height(DVec2::new(x, z)), z)
}

fn height(place: DVec2) -> f64 {
    let hill_height = 5.5 + 4.0 * noise(place * 0.13) + noise(place * 0.4);
    let hills = smoothstep(20.0, 52.0, (place - VALLEY).length()) * hill_height;
    let western_rise = 0.9 * smoothstep(-3.0, -15.0, place.x);
    let meadow = 0.6 + 0.42 * noise(place * 0.5) + western_rise + hills;

    let away_from_camp = smoothstep(1.5, 4.0, place.distance(CAMP));
    let land = CAMP_HEIGHT_METRES + (meadow - CAMP_HEIGHT_METRES) * away_from_camp;

    // The lake is an oval that is longer along Z, and the noise makes its shore uneven.
    let from_lake = ((place - LAKE) * DVec2::new(1.0, 0.78)).length() + 1.3 * noise(place * 0.3 + 3.0);
    -LAKE_DEPTH_METRES + (land + LAKE_DEPTH_METRES) * smoothstep(8.5, 19.0, from_lake)
}

/// The ground's rise over one metre, in its steepest direction.
fn slope(place: DVec2) -> f64 {
    let rise_along = |axis: DVec2| height(place + axis * 0.5) - height(place - axis * 0.5);
    DVec2::new(rise_along(DVec2::X), rise_along(DVec2::Y)).length()
}

/// Paints each kind of ground over those before it.
fn color(place: DVec2) -> Vec3 {
    let level = height(place);
    let patches = noise(place * 0.45 + 7.0) + 0.4 * noise(place * 1.3);
    let trodden = smoothstep(9.0, 4.0, (place - TRODDEN_PATCH).length() + 2.5 * patches);
    GRASS
        .lerp(DRY_GRASS, smoothstep(-0.6, 0.7, patches) as f32)
        .lerp(EARTH, trodden as f32 * 0.85)
        .lerp(ROCK, smoothstep(0.5, 0.95, slope(place)) as f32)
        .lerp(SAND, smoothstep(0.42, 0.15, level) as f32)
        .lerp(MUD, smoothstep(0.05, -0.7, level) as f32)
}

/// The places of the map's heights, row by row.
fn grid() -> impl Iterator<Item = DVec2> {
    (0..HEIGHTS_PER_SIDE * HEIGHTS_PER_SIDE).map(|index| {
        let column = index % HEIGHTS_PER_SIDE;
        let row = index / HEIGHTS_PER_SIDE;
        CORNER + DVec2::new(column.into(), row.into())
    })
}

/// The whole ground as one height map. It is soft, so that it takes footprints.
pub(super) fn terrain() -> v1::Terrain {
    let heights = grid().map(|place| height(place) as f32).collect();
    let map = v1::HeightMap { columns: HEIGHTS_PER_SIDE, spacing: 1.0, heights };
    v1::Terrain {
        id: 1,
        position: Some(DVec3::new(CORNER.x, 0.0, CORNER.y).into()),
        shape: Some(v1::terrain::Shape::HeightMap(map)),
        colors: grid().flat_map(|place| color(place).to_array()).collect(),
        soft: true,
        hidden: false,
    }
}
