//! One view's draws in drawing order, merged into as few calls as that order allows.

use std::ops::Range;

use emberline_proto::AssetHash;
use emberline_proto::v1::material::Surface;
use glam::{DVec3, Vec3};

use crate::{Atmosphere, Blend, Draw, Fog, Geometry, Lighting, Optics, RasterBias, ViewId};

/// What sorting needs of a camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eye {
    /// Only this view's draws appear.
    pub view: ViewId,
    /// In the world.
    pub position: DVec3,
    /// A unit vector.
    pub forward: Vec3,
}

/// Where a resident texture is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TextureSlot {
    /// The texture array: one binding.
    pub array: u32,
    /// The layer within it, which each uploaded vertex carries.
    pub layer: u32,
}

/// Bits above a vertex's layer, which say how its draw differs from a [mixed](Plan::mixing) run's state.
pub mod mixed {
    /// It adds, though the run blends by alpha.
    pub const ADDITIVE: u32 = 1 << 16;
    /// The run's light does not apply.
    pub const UNLIT: u32 = 1 << 17;
    /// The run's fog is black for it.
    pub const BLACK_FOG: u32 = 1 << 18;
}

/// A draw's place in the order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Item {
    /// An index into the frame's draws.
    pub draw: usize,
    /// `bias − depth(anchor)`, drawn ascending.
    pub key: f64,
    /// Where its texture is.
    pub texture: TextureSlot,
    /// Where its elements start, once merged: see [`Run::elements`].
    pub first_element: u32,
}

/// Where a call's vertices come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feed {
    /// The frame's upload, by its indices.
    Lane,
    /// Quads that the GPU expands.
    Expanded,
    /// The renderer's retained vertices, by the retained indices.
    Retained,
    /// The same vertices in their own order, shaded as this surface.
    Scenery(Surface),
    /// This part of a model, once for each copy.
    Mesh(u32),
    /// The same, for copies that the GPU places.
    ExpandedMesh(u32),
}

/// The fixed-function state of a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pipeline {
    /// How fragments combine.
    pub blend: Blend,
    /// Whether depth is tested.
    pub depth_test: bool,
    /// Whether depth is written.
    pub depth_write: bool,
    /// What the rasteriser adds to depth.
    pub raster: RasterBias,
    /// Whether the texture repeats.
    pub repeat: bool,
    /// Where its vertices come from.
    pub feed: Feed,
}

/// Neighbouring draws that share all state: one call.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// The fixed-function state.
    pub pipeline: Pipeline,
    /// The texture binding.
    pub array: u32,
    /// Whether the light applies.
    pub lit: bool,
    /// The fog policy.
    pub fog: Fog,
    /// The light and fog, if not the scene's.
    pub light_override: Option<Atmosphere>,
    /// Softness, distortion and stratum.
    pub optics: Optics,
    /// Indices, expanded quads or copies of meshes, each kind numbered in drawing order; for scenery, retained vertices.
    pub elements: Range<u32>,
}

/// A view's drawing order and calls.
#[derive(Debug, Default)]
pub struct Plan {
    items: Vec<Item>,
    runs: Vec<Run>,
    withheld: usize,
    skipped: usize,
    mixes: bool,
}

impl Run {
    /// Turns an additive or alpha run into the one form that they share, and returns the [`mixed`] bits that undo that.
    fn mix(&mut self) -> u32 {
        let Pipeline { blend: Blend::Add | Blend::Alpha, feed: Feed::Lane | Feed::Expanded, .. } = self.pipeline else {
            return 0;
        };
        let bit = |is_set: bool, bit| if is_set { bit } else { 0 };
        let bits = bit(self.pipeline.blend == Blend::Add, mixed::ADDITIVE)
            | bit(!self.lit, mixed::UNLIT)
            | bit(self.fog == Fog::Black, mixed::BLACK_FOG);
        (self.pipeline.blend, self.lit) = (Blend::Alpha, true);
        self.fog = if self.fog == Fog::Black { Fog::Scene } else { self.fog };
        bits
    }
}

impl Plan {
    /// A plan for a renderer whose alpha pipeline reads the [`mixed`] bits. Fire and smoke alternate in depth, and would
    /// otherwise take a call each.
    pub fn mixing() -> Self {
        Self { mixes: true, ..Self::default() }
    }

    /// Orders the view's draws, far first. Ties keep the order of their commits, so they never flicker.
    ///
    /// A draw whose texture is not `resident` is withheld, since a placeholder would flash.
    pub fn sort(&mut self, draws: &[Draw], eye: &Eye, mut resident: impl FnMut(AssetHash) -> Option<TextureSlot>) {
        self.items.clear();
        self.withheld = 0;
        for (index, draw) in draws.iter().enumerate().filter(|(_, draw)| draw.view == eye.view) {
            let Some(texture) = resident(draw.texture) else {
                self.withheld += 1;
                continue;
            };
            // Depth is in steps of 1/1024 m from a fixed plane, so that rounding cannot split a tie as the eye moves.
            let steps = |point: DVec3| (point.dot(eye.forward.as_dvec3()) * 1024.0).round();
            let depth = (steps(draw.anchor) - steps(eye.position)) / 1024.0;
            self.items.push(Item {
                draw: index,
                key: f64::from(draw.sort_bias) - depth + 0.0,
                texture,
                first_element: 0,
            });
        }
        self.items.sort_unstable_by(|a, b| a.key.total_cmp(&b.key).then(a.draw.cmp(&b.draw)));
    }

    /// Joins sorted neighbours into runs. Nothing is reordered, so merging never changes the image.
    ///
    /// An item whose record is missing from `draws` is skipped and counted.
    pub fn merge(&mut self, draws: &[Draw]) {
        let sorted = self.items.len();
        self.items.retain(|item| item.draw < draws.len());
        self.skipped = sorted - self.items.len();
        self.runs.clear();
        let [mut lane, mut expanded, mut retained, mut copies, mut expanded_copies] = [0; 5];
        for item in &mut self.items {
            let draw = &draws[item.draw];
            let (feed, next) = match &draw.geometry {
                Geometry::Vertices { .. } => (Feed::Lane, &mut lane),
                Geometry::Expanded { .. } => (Feed::Expanded, &mut expanded),
                Geometry::Mesh { part, .. } => (Feed::Mesh(*part), &mut copies),
                Geometry::ExpandedMesh { part, .. } => (Feed::ExpandedMesh(*part), &mut expanded_copies),
                Geometry::Retained { .. } if draw.surface == Surface::Unspecified => (Feed::Retained, &mut retained),
                Geometry::Retained { range, .. } => (Feed::Scenery(draw.surface), &mut { range.start }),
            };
            let (first, end) = (*next, *next + draw.geometry.elements());
            (item.first_element, *next) = (first, end);
            let Draw { blend, depth_test, depth_write, raster, repeat, fog, light_override, optics, .. } = *draw;
            let mut run = Run {
                pipeline: Pipeline { blend, depth_test, depth_write, raster, repeat, feed },
                array: item.texture.array,
                lit: draw.lighting == Lighting::Scene,
                fog,
                light_override,
                optics,
                elements: first..end,
            };
            item.texture.layer |= if self.mixes { run.mix() } else { 0 };
            match self.runs.last_mut() {
                Some(last) if *last == (Run { elements: last.elements.start..first, ..run }) => last.elements.end = end,
                _ => self.runs.push(run),
            }
        }
    }

    /// The draws in drawing order.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// The calls in drawing order.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// Draws that wait for their texture.
    pub fn withheld(&self) -> usize {
        self.withheld
    }

    /// Items whose record was missing.
    pub fn skipped(&self) -> usize {
        self.skipped
    }
}
