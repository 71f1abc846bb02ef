//! The three kinds of noise that move a procedural mesh's vertices.

use glam::Vec3;

use super::triple;
use crate::import::syntax::Element;
use crate::noise::CurlField;

/// The seed and the layers of the curl noise that every mesh uses.
const CURL_SEED: u32 = 0;
const CURL_OCTAVES: u32 = 2;

/// The settings of one kind of noise, on each axis.
pub(super) struct Noise {
    frequency: Vec3,
    offset: Vec3,
    power: Vec3,
}

impl Noise {
    /// Reads the three keys of a group whose names start with `prefix`.
    pub(super) fn read(group: &Element, prefix: &str) -> Self {
        let setting = |name: &str, default| triple(group.get(&format!("{prefix}{name}")), default);
        Self { frequency: setting("Frequency", 1.0), offset: setting("Offset", 0.0), power: setting("Power", 0.0) }
    }

    /// The noise as a sine wave of the height, on each axis.
    fn waves(&self, height: f32) -> Vec3 {
        (self.frequency * height + self.offset).map(libm::sinf) * self.power
    }

    /// The noise as a swirling field.
    pub(super) fn curls(&self, field: &CurlField, position: Vec3) -> Vec3 {
        // Most meshes have none, and the field is costly.
        if self.power == Vec3::ZERO {
            Vec3::ZERO
        } else {
            field.at(position * self.frequency + self.offset) * self.power
        }
    }
}

pub(super) fn curl_field() -> CurlField {
    CurlField::new(CURL_SEED, CURL_OCTAVES)
}

pub(super) struct Displacement {
    tilt: Noise,
    wave: Noise,
    curl: Noise,
    field: CurlField,
}

impl Displacement {
    /// Reads a model's `ShapeNoise`.
    pub(super) fn read(group: &Element) -> Self {
        let [tilt, wave, curl] = ["TiltNoise", "WaveNoise", "CurlNoise"].map(|prefix| Noise::read(group, prefix));
        Self { tilt, wave, curl, field: curl_field() }
    }

    pub(super) fn apply(&self, position: Vec3) -> Vec3 {
        // The slice at each height is tilted, by one angle along X and by another along Z.
        let angles = self.tilt.waves(position.y);
        let x_axis = Vec3::new(libm::cosf(angles.x), libm::sinf(angles.x), 0.0);
        let leaning_z_axis = Vec3::new(0.0, libm::sinf(angles.y), libm::cosf(angles.y));
        let z_axis = leaning_z_axis.reject_from_normalized(x_axis).normalize_or(Vec3::Z);
        let tilted = Vec3::Y * position.y + x_axis * position.x + z_axis * position.z;

        let waved = tilted + self.wave.waves(tilted.y);
        waved + self.curl.curls(&self.field, waved)
    }
}
