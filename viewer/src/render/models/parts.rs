//! One frame's lists of the parts that are drawn, and of each copy of them.

use std::collections::HashMap;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use emberline_lane::{Blend, Fog, Lane, ViewId, ladder};
use emberline_pose::{Alpha, ImageUse, Material, Part, Vertex, Wrap};
use emberline_proto::AssetHash;
use glam::{DVec3, Vec2, Vec3, Vec4};

use crate::asset::Shape;

/// Bits of [`Copy::flags`]. The shader has the same.
pub(super) const UNLIT: u32 = 1;
const DOUBLE_SIDED: u32 = 2;
pub(super) const IN_SKY: u32 = 4;
const NEAREST: u32 = 8;
// The vertex stage sets 16.
const REPEATS: [u32; 2] = [32, 64];
const MIRRORS: [u32; 2] = [128, 256];
const TEXTURE_COLORS: u32 = 512;
const TEXTURE_GLOWS: u32 = 1024;

/// Morphed vertices in one frame. Past this, parts are drawn unmorphed.
const MORPHED_MAX: usize = 1 << 20;

/// One copy of one part, as the vertex stage takes it. Colours are gamma-encoded.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(crate) struct Copy {
    pub(super) color: Vec4,
    emissive: Vec3,
    pub(super) glow: f32,
    pub(super) scroll: Vec2,
    pub(super) diffuse: f32,
    /// Below 0, the material's own alpha is ignored; above it, alpha is cut there.
    cutoff: f32,
    pub(super) row: u32,
    pub(crate) layer: u32,
    pub(super) flags: u32,
    /// Multiplies alpha after the cut.
    pub(super) opacity: f32,
}

const _: () = assert!(size_of::<Copy>() == 64);

impl Copy {
    pub(super) fn of(material: &Material, row: u32) -> Self {
        let encoded =
            |linear: Vec3| linear.map(|x| if x <= 0.003_130_8 { 12.92 * x } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 });
        let flags = [
            (material.unlit, UNLIT),
            (material.double_sided, DOUBLE_SIDED),
            (material.nearest, NEAREST),
            (material.wrap[0] == Wrap::Repeat, REPEATS[0]),
            (material.wrap[1] == Wrap::Repeat, REPEATS[1]),
            (material.wrap[0] == Wrap::Mirror, MIRRORS[0]),
            (material.wrap[1] == Wrap::Mirror, MIRRORS[1]),
            (material.image_use != ImageUse::Emissive, TEXTURE_COLORS),
            (material.image_use != ImageUse::Color, TEXTURE_GLOWS),
        ];
        Self {
            color: encoded(material.color.truncate()).extend(material.color.w),
            emissive: encoded(material.emissive),
            diffuse: 1.0,
            cutoff: match material.alpha {
                Alpha::Opaque => -1.0,
                Alpha::Mask(cutoff) => cutoff.max(f32::MIN_POSITIVE),
                Alpha::Blend => 0.0,
            },
            row,
            flags: flags.into_iter().filter_map(|(set, flag)| set.then_some(flag)).sum(),
            opacity: 1.0,
            ..Self::zeroed()
        }
    }
}

/// One copy of one part for a particle of the GPU path, which the compute pass completes and the vertex stage takes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct ParticleCopy {
    /// Its row is that of its first joint, or [`NO_JOINTS`].
    pub(super) copy: Copy,
    /// The three lines of a transform.
    pub(super) transform: [Vec4; 3],
}

const _: () = assert!(size_of::<ParticleCopy>() == 112);

/// The shader reads it as −1.
pub(super) const NO_JOINTS: u32 = u32::MAX;

/// Glass tints what is behind it.
pub(super) fn blend_of(material: &Material) -> Blend {
    match material.alpha {
        _ if material.transmission >= 0.5 => Blend::Multiply,
        Alpha::Blend => Blend::Alpha,
        Alpha::Opaque | Alpha::Mask(_) => Blend::Opaque,
    }
}

/// What the pass binds to draw a part.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Geometry {
    pub(crate) model: AssetHash,
    /// Of its vertices and indices among the model's, in bytes.
    pub(crate) starts: [u64; 2],
    pub(crate) indices: u32,
    /// Where its vertices are among the frame's morphed ones instead, in bytes.
    pub(crate) morphed: Option<u64>,
    texture: AssetHash,
}

#[derive(Debug, Default)]
pub(crate) struct Parts {
    pub(crate) geometry: Vec<Geometry>,
    pub(crate) copies: Vec<Copy>,
    pub(crate) morphed: Vec<Vertex>,
    known: HashMap<(AssetHash, usize), u32>,
    /// Each with its part. They are drawn part by part, since their order does not matter.
    opaque: Vec<(u32, Copy)>,
}

impl Parts {
    pub(super) fn clear(&mut self) {
        self.geometry.clear();
        self.copies.clear();
        self.morphed.clear();
        self.known.clear();
    }

    /// The number of a part with these morph weights. Unmorphed, it is the same for every placement.
    pub(super) fn number(&mut self, shape: &Shape, piece: usize, weights: &[f32]) -> u32 {
        let (part, next) = (shape.part(piece), self.geometry.len() as u32);
        let morphs = part.morphs.iter().zip(weights).any(|(_, &weight)| weight != 0.0);
        let morphed =
            (morphs && self.morphed.len() + part.vertices.len() <= MORPHED_MAX).then(|| self.morph(part, weights));
        let number = if morphed.is_some() { next } else { *self.known.entry((shape.hash, piece)).or_insert(next) };
        if number == next {
            let (starts, texture) = (shape.pieces[piece].starts, shape.pieces[piece].texture);
            self.geometry.push(Geometry {
                model: shape.hash,
                starts,
                indices: part.indices.len() as u32,
                morphed,
                texture,
            });
        }
        number
    }

    fn morph(&mut self, part: &Part, weights: &[f32]) -> u64 {
        let first = self.morphed.len();
        self.morphed.extend_from_slice(&part.vertices);
        for (target, &weight) in part.morphs.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            for (vertex, [moved, turned]) in self.morphed[first..].iter_mut().zip(target) {
                vertex.position = (Vec3::from(vertex.position) + moved * weight).into();
                vertex.normal = (Vec3::from(vertex.normal) + turned * weight).into();
            }
        }
        (first * size_of::<Vertex>()) as u64
    }

    pub(super) fn add(&mut self, copies: impl IntoIterator<Item = Copy>) -> Range<u32> {
        let first = self.copies.len() as u32;
        self.copies.extend(copies);
        first..self.copies.len() as u32
    }

    pub(super) fn add_opaque(&mut self, part: u32, copy: Copy) {
        self.opaque.push((part, copy));
    }

    /// One draw for each part, however many placements have it.
    pub(super) fn commit_opaque(&mut self, lane: &mut Lane, eye: DVec3) {
        let mut opaque = std::mem::take(&mut self.opaque);
        opaque.sort_by_key(|(part, _)| *part);
        for same in opaque.chunk_by(|a, b| a.0 == b.0) {
            let (part, copies) = (same[0].0, self.add(same.iter().map(|(_, copy)| *copy)));
            let draw = lane.begin("models", ViewId::default(), self.geometry[part as usize].texture);
            draw.blend(Blend::Opaque).fog(Fog::Scene).anchor(eye).sort_bias(ladder::MODELS).mesh(part, copies);
        }
        opaque.clear();
        self.opaque = opaque;
    }
}
