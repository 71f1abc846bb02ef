//! One instance of one part of a model, as the vertex stage takes it.

use bytemuck::{Pod, Zeroable};
use emberline_pose::{ImageUse, Material, Wrap};
use glam::{Vec2, Vec3, Vec4};

use crate::shading::mesh_surface::MeshSurface;

// These are the bits of `PartInstance::flags`. `mesh.wgsl` has the same, and sets 16 itself.
pub(super) const UNLIT: u32 = 1;
const DOUBLE_SIDED: u32 = 2;
pub(super) const IN_SKY: u32 = 4;
const NEAREST: u32 = 8;
const REPEATS_ACROSS: u32 = 32;
const REPEATS_DOWN: u32 = 64;
const MIRRORS_ACROSS: u32 = 128;
const MIRRORS_DOWN: u32 = 256;
const TEXTURE_COLORS: u32 = 512;
const TEXTURE_GLOWS: u32 = 1024;

/// The row of a [`ParticleInstance`] that has no skin. The shader reads it as −1.
pub(super) const NO_JOINTS: u32 = u32::MAX;

/// One instance of one part. Its colours are gamma-encoded. `PartInstance` in `mesh.wgsl` has the same layout.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(crate) struct PartInstance {
    pub(super) color: Vec4,
    emissive: Vec3,
    /// What is added to the light that falls on it.
    pub(super) glow: f32,
    /// What is added to its texture coordinates.
    pub(super) scroll: Vec2,
    /// What multiplies the light that falls on it.
    pub(super) diffuse: f32,
    /// What its material's alpha means, as [`MeshSurface::cutoff`] says.
    cutoff: f32,
    /// The row of its node in the scene table.
    pub(super) row: u32,
    /// Its texture's layer, which is known only when the frame's draws have been planned. With a graph, it says where
    /// the particle's inputs are instead.
    pub(crate) layer: u32,
    pub(super) flags: u32,
    /// What multiplies alpha after the cut.
    pub(super) opacity: f32,
}

const _: () = assert!(size_of::<PartInstance>() == 64);

impl PartInstance {
    /// An instance with no finish or tint.
    pub(super) fn new(material: &Material, row: u32) -> Self {
        let MeshSurface { color, emissive, cutoff } = MeshSurface::of(material);
        Self {
            color,
            emissive,
            glow: 0.0,
            scroll: Vec2::ZERO,
            diffuse: 1.0,
            cutoff,
            row,
            layer: 0,
            flags: flags_of(material),
            opacity: 1.0,
        }
    }
}

/// One instance of one part for a particle of the GPU path, which a compute pass completes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct ParticleInstance {
    /// Its row is that of its first joint, or [`NO_JOINTS`].
    pub(super) instance: PartInstance,
    /// The three rows of its transform's matrix.
    pub(super) transform: [Vec4; 3],
}

const _: () = assert!(size_of::<ParticleInstance>() == 112);

fn flags_of(material: &Material) -> u32 {
    let flag_if = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
    let [wrap_across, wrap_down] = material.wrap;
    flag_if(material.unlit, UNLIT)
        | flag_if(material.double_sided, DOUBLE_SIDED)
        | flag_if(material.nearest, NEAREST)
        | flag_if(wrap_across == Wrap::Repeat, REPEATS_ACROSS)
        | flag_if(wrap_down == Wrap::Repeat, REPEATS_DOWN)
        | flag_if(wrap_across == Wrap::Mirror, MIRRORS_ACROSS)
        | flag_if(wrap_down == Wrap::Mirror, MIRRORS_DOWN)
        | flag_if(material.image_use != ImageUse::Emissive, TEXTURE_COLORS)
        | flag_if(material.image_use != ImageUse::Color, TEXTURE_GLOWS)
}
