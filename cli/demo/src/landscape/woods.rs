//! The pines and boulders that stand about.
//!
//! Sites are spread over a disc evenly and without rows, each a golden angle on from the last. They are then thinned
//! into groves.

use emberline_proto::v1::{Event, Model};
use glam::{DVec2, Quat};

use super::terrain::ground;

const FIRST_ID: u64 = 1000;
const SITES: u32 = 520;
const DISC_CENTRE: DVec2 = DVec2::new(0.0, -12.0);
const DISC_RADIUS_METRES: f64 = 54.0;
/// π(3 − √5), in radians.
const GOLDEN_ANGLE: f64 = 2.399_963;

const FIGHT_CENTRE: DVec2 = DVec2::new(0.0, 2.0);
/// Only boulders come this near to the fight, and nothing comes within half of it.
const CLEARING_METRES: f64 = 19.0;
/// One site in this many is for a boulder.
const SITES_PER_BOULDER: u32 = 5;
/// How deep each model is set into the ground.
const SUNK_METRES: f64 = 0.12;

// The multiples of each of these have evenly spread fractional parts, which stand in for random numbers. With p the
// plastic number, they are 1/p, 1/p² and p − 1.
const JITTER_STEP: f64 = 0.754_878;
const GROVE_STEP: f64 = 0.569_840;
const SIZE_STEP: f64 = 0.324_718;

/// The events that place every pine and boulder.
pub(super) fn models() -> impl Iterator<Item = Event> {
    (0..SITES).filter_map(model_at).map(Event::from)
}

/// A number from 0 to 1 that differs from site to site.
fn scatter(site: u32, step: f64) -> f64 {
    (f64::from(site) * step).fract()
}

fn place_of(site: u32) -> DVec2 {
    // With the square root, each site has an equal share of the disc's area.
    let radius = DISC_RADIUS_METRES * (f64::from(site) / f64::from(SITES)).sqrt();
    let direction = DVec2::from_angle(f64::from(site) * GOLDEN_ANGLE);
    let jitter = (scatter(site, JITTER_STEP) - 0.5) * 2.5;
    DISC_CENTRE + direction * radius + jitter
}

/// What stands at a site, if anything does.
fn model_at(site: u32) -> Option<Model> {
    let place = place_of(site);
    let foot = ground(place.x, place.y);
    let from_fight = place.distance(FIGHT_CENTRE);
    let is_under_water = foot.y < -0.2;
    let is_by_the_camera = place.y > 8.0 && place.x.abs() < 12.0;
    if from_fight < CLEARING_METRES / 2.0 || is_under_water || is_by_the_camera {
        return None;
    }

    let is_in_grove = (place.x * 0.19 + 1.0).sin() * (place.y * 0.23).cos() + scatter(site, GROVE_STEP) > 0.3;
    let is_above_the_beach = foot.y > 0.4;
    let standing = |name: &str, scale: f64| Model {
        rotation: Some(Quat::from_rotation_y(site as f32).into()),
        scale: Some(scale as f32),
        ..Model::at(FIRST_ID + u64::from(site), name, foot.with_y(foot.y - SUNK_METRES))
    };
    if site.is_multiple_of(SITES_PER_BOULDER) {
        Some(standing("boulder", 0.6 + 1.5 * scatter(site, SIZE_STEP)))
    } else if is_in_grove && from_fight > CLEARING_METRES && is_above_the_beach {
        Some(standing("pine", 0.6 + 0.55 * scatter(site, SIZE_STEP)))
    } else {
        None
    }
}
