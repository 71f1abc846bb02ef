//! The lane path: evaluates, sorts and expands one source's particles on the CPU.

use emberline_codec::Source;
use emberline_lane::DrawBuilder;
use emberline_proto::v1::{Outline, outline::Kind};
use glam::{DAffine3, Vec2, Vec4, Vec4Swizzles};

use super::axes::{facing_basis, mesh_axes};
use super::outlines::{self, Outlined};
use super::shown::{Shown, show, sort_key};
use super::{Seen, quads};
use crate::viewpoint::{Axes, Viewpoint};

/// A particle that is a copy of a model.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MeshParticle {
    /// Into the world, of the model at a radius of 1.
    pub(crate) transform: DAffine3,
    pub(crate) color: Vec4,
    /// Added to its texture coordinates.
    pub(crate) scroll: Vec2,
}

/// Keeps its lists from source to source.
#[derive(Debug, Default)]
pub(crate) struct Expander {
    shown: Vec<Shown>,
    /// One for each of `shown` if the look has an outline, and otherwise none.
    outlined: Vec<Outlined>,
    /// Each one's sort key and place in `shown`, in drawing order.
    order: Vec<(u64, u32)>,
    meshes: Vec<MeshParticle>,
    /// The points of the strip in hand.
    strip: Vec<Outlined>,
}

impl Expander {
    pub(crate) fn scratch_bytes(&self) -> usize {
        self.shown.capacity() * size_of::<Shown>()
            + self.order.capacity() * size_of::<(u64, u32)>()
            + self.meshes.capacity() * size_of::<MeshParticle>()
            + (self.outlined.capacity() + self.strip.capacity()) * size_of::<Outlined>()
    }

    /// Evaluates the particles that show, and orders them.
    fn sort(&mut self, source: &Source, seen: &Seen, view: &Viewpoint) {
        self.shown.clear();
        self.outlined.clear();
        self.order.clear();
        for slot in source.live_slots() {
            let Some((shown, contour)) = show(source, slot, seen, view.moment) else { continue };
            let key = sort_key(source, slot, &shown, seen.sorting, view.axes.forward);
            self.order.push((key, self.shown.len() as u32));
            self.shown.push(shown);
            if let Some(contour) = contour {
                self.outlined.push(Outlined::new(source.look(), &shown, contour, seen, &view.axes));
            }
        }
        self.order.sort_unstable_by_key(|(key, _)| *key);
    }

    /// In drawing order.
    pub(crate) fn meshes(&mut self, source: &Source, seen: &Seen, view: &Viewpoint) -> &[MeshParticle] {
        self.sort(source, seen, view);
        self.meshes.clear();
        for &(_, place) in &self.order {
            let Shown { centre, sample } = &self.shown[place as usize];
            let outlined = self.outlined.get(place as usize);
            let axes = outlined.map_or_else(|| mesh_axes(sample, seen), |outlined| outlined.axes);
            let translation = view.camera.position + centre.as_dvec3();
            self.meshes.push(MeshParticle {
                transform: DAffine3 { matrix3: axes.as_dmat3(), translation },
                color: sample.color,
                scroll: outlined.map_or(Vec2::ZERO, |outlined| outlined.cell.xy()),
            });
        }
        &self.meshes
    }

    /// Writes every head, and then every tail.
    pub(super) fn expand(&mut self, source: &Source, seen: &Seen, view: &Viewpoint, draw: &mut DrawBuilder<'_>) {
        self.sort(source, seen, view);
        let look = source.look();
        if let Some(outline) = &look.outline {
            self.expand_outlines(outline, &view.axes, draw);
        } else if look.head.is_some() {
            let basis = facing_basis(look, seen, &view.axes);
            for shown in self.in_order(&self.shown) {
                draw.push(&quads::head(look, shown, &basis));
            }
        }
        if look.tail.is_some() {
            for shown in self.in_order(&self.shown) {
                draw.push(&quads::tail(look, shown, seen, &view.axes));
            }
        }
    }

    fn expand_outlines(&mut self, outline: &Outline, eye: &Axes, draw: &mut DrawBuilder<'_>) {
        match outline.kind() {
            Kind::Unspecified => {
                for head in self.in_order(&self.outlined) {
                    head.quad(outline, draw);
                }
            }
            Kind::Ring => {
                for head in self.in_order(&self.outlined) {
                    head.ring(outline, draw);
                }
            }
            Kind::Ribbon | Kind::Track => {
                for joined in self.order.chunk_by(|(one, _), (other, _)| one >> 32 == other >> 32) {
                    self.strip.clear();
                    self.strip.extend(joined.iter().map(|&(_, place)| self.outlined[place as usize]));
                    outlines::strip(outline, &self.strip, eye, draw);
                }
            }
        }
    }

    /// `items` has one for each particle that shows.
    fn in_order<'a, T>(&'a self, items: &'a [T]) -> impl Iterator<Item = &'a T> {
        self.order.iter().map(|&(_, place)| &items[place as usize])
    }
}
