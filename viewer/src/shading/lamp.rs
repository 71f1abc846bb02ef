//! The lights of models and of effects, as the shader takes them.

use bytemuck::{Pod, Zeroable};
use emberline_codec::PointLight;
use glam::{DVec3, Vec3, Vec4};

/// `wgsl/light.wgsl` and the GLSL for hosts have the same.
pub(crate) const LAMPS_MAX: usize = 32;

/// This is near enough to the sRGB curve.
const GAMMA: f32 = 2.2;

/// A light that shines equally in all directions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lamp {
    /// The light's position from the eye.
    pub(crate) from_eye: Vec3,
    /// The distance in metres at which it has faded to nothing.
    pub(crate) range: f32,
    /// Its linear colour, times its intensity.
    pub(crate) color: Vec3,
}

impl Lamp {
    pub(crate) fn of_effect(light: &PointLight, eye: DVec3) -> Self {
        let color = light.color.powf(GAMMA) * light.strength;
        Self { from_eye: (light.position - eye).as_vec3(), range: light.range, color }
    }

    /// How much of the picture it is likely to light.
    fn weight(&self) -> f32 {
        self.color.max_element() / (1.0 + self.from_eye.length_squared())
    }
}

/// Keeps as many lamps as the shader takes: those that are strongest for their distance.
pub(crate) fn keep_strongest(lamps: &mut Vec<Lamp>) {
    if lamps.len() > LAMPS_MAX {
        lamps.sort_by(|first, second| second.weight().total_cmp(&first.weight()));
        lamps.truncate(LAMPS_MAX);
    }
}

/// `Lamp` in `wgsl/light.wgsl` has the same fields.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct LampUniforms {
    from_eye: Vec3,
    range: f32,
    color: Vec4,
}

/// The first so many lamps as a shader takes, and then zeros.
pub(crate) fn lamp_uniforms(lamps: &[Lamp]) -> [LampUniforms; LAMPS_MAX] {
    let mut all = [LampUniforms::zeroed(); LAMPS_MAX];
    for (uniforms, lamp) in all.iter_mut().zip(lamps) {
        *uniforms = LampUniforms { from_eye: lamp.from_eye, range: lamp.range, color: lamp.color.extend(0.0) };
    }
    all
}
