//! The models that stand about, and those in the sky.

use std::f32::consts::FRAC_PI_2;

use emberline_proto::v1::{Event, Model, SkyObject};
use glam::{DVec2, Quat};

use crate::land::ground;

const FIRST_SKY_ID: u64 = 900;
const FIRST_ID: u64 = 1000;
const PLACES: u32 = 520;
/// Only boulders come this near to the fight, and nothing comes within half of it.
const CLEARING_METRES: f64 = 19.0;
const SKY_METRES: f32 = 100.0;

/// The sun's two arcs meet overhead, so that it rises and sets where the sky glows.
pub(crate) fn sky() -> impl Iterator<Item = Event> {
    let body = |url: &str, [begin, end]: [f32; 2], heading, [start_angle, end_angle]: [f32; 2]| {
        let (url, distance, scale) = (url.into(), SKY_METRES, Some(2.6));
        SkyObject {
            url,
            begin,
            end,
            heading,
            start_angle,
            end_angle,
            distance,
            scale,
            glow: 1.0,
            ..SkyObject::default()
        }
    };
    let clouds = SkyObject {
        url: "clouds".into(),
        scale: Some(0.9 * SKY_METRES),
        scroll_u: 0.004,
        transparency: 0.25,
        ..SkyObject::default()
    };
    let (morning, evening) =
        (body("sun", [0.2, 0.5], -0.45, [-0.08, FRAC_PI_2]), body("sun", [0.5, 0.8], 0.45, [FRAC_PI_2, -0.08]));
    let objects = [morning, evening, body("moon", [0.72, 0.26], -0.3, [0.1, 0.45]), clouds];
    (FIRST_SKY_ID..).zip(objects).map(|(id, object)| SkyObject { id, ..object }.into())
}

/// Spread evenly and without rows, by turns of the golden angle, and then thinned into groves.
pub(crate) fn woods() -> impl Iterator<Item = Event> {
    (0..PLACES).filter_map(|nth| {
        let chance = |step: f64| (f64::from(nth) * step).fract();
        let radius = 54.0 * (f64::from(nth) / f64::from(PLACES)).sqrt();
        let at = DVec2::new(0.0, -12.0)
            + DVec2::from_angle(f64::from(nth) * 2.399_963) * radius
            + (chance(0.754_878) - 0.5) * 2.5;
        let (foot, from_fight) = (ground(at.x, at.y), at.distance(DVec2::new(0.0, 2.0)));
        let grove = (at.x * 0.19 + 1.0).sin() * (at.y * 0.23).cos() + chance(0.569_840) > 0.3;
        let (url, scale) = match () {
            _ if from_fight < CLEARING_METRES / 2.0 || foot.y < -0.2 || (at.y > 8.0 && at.x.abs() < 12.0) => {
                return None;
            }
            _ if nth % 5 == 0 => ("boulder", 0.6 + 1.5 * chance(0.324_718)),
            _ if grove && from_fight > CLEARING_METRES && foot.y > 0.4 => ("pine", 0.6 + 0.55 * chance(0.324_718)),
            _ => return None,
        };
        let rotation = Some(Quat::from_rotation_y(nth as f32).into());
        let placed = Model::at(FIRST_ID + u64::from(nth), url, foot.with_y(foot.y - 0.12));
        Some(Model { rotation, scale: Some(scale as f32), ..placed }.into())
    })
}
