//! All of a frame but its draws.

use emberline_codec::{Openings, Replica};
use emberline_lane::{Atmosphere, Light, SceneFog};
use emberline_proto::v1;
use glam::Vec3;

use crate::Camera;

/// What is behind the effects.
#[expect(clippy::large_enum_variant, reason = "a frame has one, and it must be `Copy`")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Backdrop {
    /// One gamma-encoded colour, with its alpha.
    Plain([f32; 4]),
    /// A sky, and a paved level ground that hides what is below it.
    Sky {
        /// Its colours.
        sky: v1::Sky,
        /// The ground's height, if there is one.
        ground: Option<f64>,
        /// Where the ground hides nothing, since terrain or water lies below it.
        openings: Openings,
    },
    /// What a host has drawn into the target already. Its depth hides effects and is left as it is, and the stream's own
    /// terrain and water are not drawn.
    Host(HostDepth),
}

/// How to read a host's depth buffer, which may have any depth format. Its projection is a perspective one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HostDepth {
    /// The distance of its near plane.
    pub near: f32,
    /// That of its far plane, which may be infinite.
    pub far: f32,
    /// The near plane has depth 1 and the far one 0.
    pub reversed: bool,
}

/// All of a frame but its draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scene {
    /// The view.
    pub camera: Camera,
    /// In metres a second, smoothed: rain leans into it.
    pub camera_velocity: Vec3,
    /// The light and fog of draws that do not override them.
    pub atmosphere: Atmosphere,
    /// What is behind them.
    pub backdrop: Backdrop,
}

impl Scene {
    /// The light, fog, sky and level ground that a stream gives, from a camera at rest.
    pub fn of(replica: &Replica, camera: Camera) -> Self {
        let v1::Environment { light, fog, sky } = *replica.environment();
        let color = |color: Option<v1::Color>| Vec3::from(color.unwrap_or_default());
        let light = light.map_or(Light::default(), |light| Light {
            ambient: color(light.ambient),
            diffuse: color(light.diffuse),
            to_light: Vec3::from(light.direction.unwrap_or_default()).normalize_or(Vec3::Y),
        });
        let fog = fog.map(|fog| SceneFog { color: color(fog.color), start: fog.start, end: fog.end });
        let backdrop =
            Backdrop::Sky { sky: sky.unwrap_or_default(), ground: replica.ground(), openings: replica.openings() };
        Self { camera, camera_velocity: Vec3::ZERO, atmosphere: Atmosphere { light, fog }, backdrop }
    }
}
