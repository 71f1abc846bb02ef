//! The colours of a model's material, as every shader takes them.

use emberline_pose::{Alpha, Material};
use glam::{Vec3, Vec4};

/// A material's numbers. Its colours are gamma-encoded.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MeshSurface {
    pub(crate) color: Vec4,
    pub(crate) emissive: Vec3,
    /// Below 0, the material's own alpha is ignored; at 0, it blends; above 0, alpha is cut there.
    pub(crate) cutoff: f32,
}

impl MeshSurface {
    pub(crate) fn of(material: &Material) -> Self {
        Self {
            color: material.color.truncate().map(gamma_encode).extend(material.color.w),
            emissive: material.emissive.map(gamma_encode),
            cutoff: match material.alpha {
                Alpha::Opaque => -1.0,
                // A cut-off of exactly 0 would be taken for blending.
                Alpha::Mask(cutoff) => cutoff.max(f32::MIN_POSITIVE),
                Alpha::Blend => 0.0,
            },
        }
    }
}

/// The sRGB transfer function. glTF's colours are linear, and the shaders' are not.
fn gamma_encode(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
