//! All that a picture depends on but its draws: the camera, the light, the fog and the backdrop.

use emberline_codec::{Openings, Replica};
use emberline_lane::{Atmosphere, Light, SceneFog};
use emberline_proto::v1;
use glam::Vec3;

use super::camera::Camera;

/// What is behind the effects.
#[expect(clippy::large_enum_variant, reason = "a frame has one, and it must be `Copy`")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Backdrop {
    /// One gamma-encoded colour, with its alpha.
    Plain([f32; 4]),
    /// A sky, and a paved level ground that hides what is below it.
    Sky {
        /// The sky's colours and stars.
        sky: v1::Sky,
        /// The ground's height, if there is a ground.
        ground: Option<f64>,
        /// Where the ground hides nothing, since terrain or water lies below it.
        openings: Openings,
    },
    /// What a host has drawn into the target already. Its depth hides effects and is left as it is, and the stream's own
    /// terrain and water are not drawn.
    Host(HostDepth),
}

impl Backdrop {
    /// Whether the effects go over a host's own picture.
    pub(crate) fn is_host(&self) -> bool {
        matches!(self, Self::Host(_))
    }
}

/// How to read a host's depth buffer, which may have any depth format. Its projection is a perspective one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HostDepth {
    /// The distance of the host's near plane, in metres.
    pub near: f32,
    /// The distance of the host's far plane, which may be infinite.
    pub far: f32,
    /// Whether the near plane has depth 1 and the far one 0.
    pub reversed: bool,
}

/// All of a frame but its draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scene {
    /// The camera that the frame is seen from.
    pub camera: Camera,
    /// The camera's smoothed velocity in metres a second, which rain leans into.
    pub camera_velocity: Vec3,
    /// The light and fog of draws that do not override them.
    pub atmosphere: Atmosphere,
    /// What is behind the effects.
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

    /// The same scene with a gamma-encoded colour, if one is given, in place of its sky, level ground and fog.
    #[must_use]
    pub fn against(self, background: Option<[f32; 3]>) -> Self {
        let Some([red, green, blue]) = background else { return self };
        let atmosphere = Atmosphere { fog: None, ..self.atmosphere };
        Self { atmosphere, backdrop: Backdrop::Plain([red, green, blue, 1.0]), ..self }
    }
}
