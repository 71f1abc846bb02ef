//! The sun, the moon and the clouds.

use std::f32::consts::FRAC_PI_2;

use emberline_proto::v1::{Event, SkyObject};

const FIRST_ID: u64 = 900;
const DISTANCE_METRES: f32 = 100.0;
/// The angle at which the sun rises and sets: a little below the horizon, in radians.
const BELOW_HORIZON: f32 = -0.08;

/// The events that put everything in the sky.
pub(super) fn objects() -> impl Iterator<Item = Event> {
    // The sun's two arcs meet overhead, so that it rises and sets where the sky glows.
    let morning_sun = SkyObject {
        begin: 0.2,
        end: 0.5,
        heading: -0.45,
        start_angle: BELOW_HORIZON,
        end_angle: FRAC_PI_2,
        ..glowing("sun")
    };
    let evening_sun = SkyObject {
        begin: 0.5,
        end: 0.8,
        heading: 0.45,
        start_angle: FRAC_PI_2,
        end_angle: BELOW_HORIZON,
        ..glowing("sun")
    };
    let moon =
        SkyObject { begin: 0.72, end: 0.26, heading: -0.3, start_angle: 0.1, end_angle: 0.45, ..glowing("moon") };
    let clouds = SkyObject {
        url: "clouds".into(),
        scale: Some(0.9 * DISTANCE_METRES),
        scroll_u: 0.004,
        transparency: 0.25,
        ..SkyObject::default()
    };
    let objects = [morning_sun, evening_sun, moon, clouds];
    (FIRST_ID..).zip(objects).map(|(id, object)| SkyObject { id, ..object }.into())
}

/// What the sun and the moon have in common.
fn glowing(model: &str) -> SkyObject {
    SkyObject { url: model.into(), distance: DISTANCE_METRES, scale: Some(2.6), glow: 1.0, ..SkyObject::default() }
}
