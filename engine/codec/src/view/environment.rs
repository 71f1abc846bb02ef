//! Checks that a light, a fog or a sky is within its ranges, whether a game server, a viewer or a daemon sent it.

use emberline_proto::v1;
use glam::Vec3;

/// The furthest that fog may start or end, in metres.
const FOG_METRES_MAX: f32 = 1e6;

/// Whether a light's colours are from 0 to 1, and its direction, if it has one, can be normalised.
pub fn is_valid_light(light: &v1::Light) -> bool {
    let has_valid_direction = light.direction.is_none_or(|direction| Vec3::from(direction).try_normalize().is_some());
    has_valid_direction && is_sound_color(light.ambient) && is_sound_color(light.diffuse)
}

/// Whether a fog's colour is from 0 to 1, and it is either clear air or ends after it starts, within 1,000 km.
pub fn is_valid_fog(fog: &v1::Fog) -> bool {
    let is_in_range = fog.start.abs() <= FOG_METRES_MAX && (0.0..=FOG_METRES_MAX).contains(&fog.end);
    let is_clear_air = fog.end == 0.0;
    is_in_range && (is_clear_air || fog.start <= fog.end) && is_sound_color(fog.color)
}

/// Whether each of the light, the fog and the sky that an environment has is within its ranges.
pub(crate) fn is_sound_environment(environment: &v1::Environment) -> bool {
    environment.sky.as_ref().is_none_or(is_sound_sky)
        && environment.light.as_ref().is_none_or(is_valid_light)
        && environment.fog.as_ref().is_none_or(is_valid_fog)
}

fn is_sound_sky(sky: &v1::Sky) -> bool {
    let has_valid_colors = [sky.zenith, sky.horizon, sky.glow].into_iter().all(is_sound_color);
    has_valid_colors && (0.0..=1.0).contains(&sky.stars)
}

/// Whether each channel is from 0 to 1. A colour that is left out passes.
fn is_sound_color(color: Option<v1::Color>) -> bool {
    let channels = Vec3::from(color.unwrap_or_default()).to_array();
    channels.iter().all(|channel| (0.0..=1.0).contains(channel))
}
