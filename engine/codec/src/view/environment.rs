//! The ranges of a light, a fog and a sky, whichever end they come from.

use emberline_proto::v1;
use glam::Vec3;

/// The furthest that fog may start or end, in metres.
const FOG_METRES_MAX: f32 = 1e6;

fn is_sound_color(color: Option<v1::Color>) -> bool {
    Vec3::from(color.unwrap_or_default()).to_array().iter().all(|channel| (0.0..=1.0).contains(channel))
}

/// Whether its colours are from 0 to 1, and its direction, if it has one, is one.
pub fn is_sound_light(light: &v1::Light) -> bool {
    let aimed = light.direction.is_none_or(|direction| Vec3::from(direction).try_normalize().is_some());
    aimed && is_sound_color(light.ambient) && is_sound_color(light.diffuse)
}

/// Whether its colour is from 0 to 1, and it is clear air or ends after it starts, within 1,000 km.
pub fn is_sound_fog(fog: &v1::Fog) -> bool {
    let ordered = fog.start.abs() <= FOG_METRES_MAX && (fog.end == 0.0 || fog.start <= fog.end);
    ordered && (0.0..=FOG_METRES_MAX).contains(&fog.end) && is_sound_color(fog.color)
}

pub(crate) fn is_sound_environment(environment: &v1::Environment) -> bool {
    let v1::Sky { zenith, horizon, glow, stars } = environment.sky.unwrap_or_default();
    let sky = [zenith, horizon, glow].into_iter().all(is_sound_color) && (0.0..=1.0).contains(&stars);
    sky && environment.light.iter().all(is_sound_light) && environment.fog.iter().all(is_sound_fog)
}
