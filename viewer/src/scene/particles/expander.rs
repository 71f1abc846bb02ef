//! Evaluates, sorts and expands one source's particles on the CPU.

use emberline_codec::{CameraAxes, Look, Source};
use emberline_lane::{DrawBuilder, GraphInputs};
use emberline_proto::v1::{Outline, outline::Kind};
use glam::{DAffine3, Vec2, Vec4, Vec4Swizzles};

use super::axes::mesh_axes;
use super::inputs::ParticleInputs;
use super::outlines::OutlinedParticle;
use super::source_view::{ParticleOrder, SourceView};
use super::visible::{self, SortKey, VisibleParticle};
use super::{quads, strips};
use crate::scene::viewpoint::Viewpoint;

/// A particle that is a copy of a model.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MeshParticle {
    /// The transform into the world of the model at a radius of 1.
    pub(crate) transform: DAffine3,
    pub(crate) color: Vec4,
    /// What is added to the model's texture coordinates.
    pub(crate) scroll: Vec2,
    /// Its age in seconds.
    pub(crate) age: f32,
    /// What its look's graph reads of it, if there is one.
    pub(crate) inputs: Option<GraphInputs>,
}

impl MeshParticle {
    /// Whether it shows this one of its model's `node_count` drawable nodes.
    pub(crate) fn shows_node(&self, look: &Look, node: usize, node_count: usize) -> bool {
        look.mesh_frame(self.age).is_none_or(|frame| frame % node_count == node)
    }
}

/// What is sorted in place of a particle, which is much larger.
#[derive(Clone, Copy, Debug)]
struct SortEntry {
    key: SortKey,
    /// The particle's index in [`Expander::visible`].
    index: u32,
}

/// The lists for the source in hand. They are kept from source to source for their memory.
#[derive(Debug, Default)]
pub(crate) struct Expander {
    /// The particles that show, in the order of their slots.
    visible: Vec<VisibleParticle>,
    /// One for each of `visible` if the look has an outline, and otherwise none.
    outlined: Vec<OutlinedParticle>,
    /// One for each of `visible` if the look has a graph, and otherwise none.
    inputs: Vec<ParticleInputs>,
    /// An entry for each of `visible`, in drawing order.
    order: Vec<SortEntry>,
    meshes: Vec<MeshParticle>,
    /// The points of the strip in hand.
    strip: Vec<OutlinedParticle>,
}

impl Expander {
    /// The memory that its lists hold.
    pub(crate) fn scratch_bytes(&self) -> usize {
        self.visible.capacity() * size_of::<VisibleParticle>()
            + self.inputs.capacity() * size_of::<ParticleInputs>()
            + self.order.capacity() * size_of::<SortEntry>()
            + self.meshes.capacity() * size_of::<MeshParticle>()
            + (self.outlined.capacity() + self.strip.capacity()) * size_of::<OutlinedParticle>()
    }

    /// Evaluates the particles that show, and orders them.
    fn evaluate_and_sort(&mut self, source: &Source, source_view: &SourceView, view: &Viewpoint) {
        self.visible.clear();
        self.outlined.clear();
        self.inputs.clear();
        self.order.clear();
        for slot in source.live_slots() {
            let launched = source.launch(slot).map(|launch| source_view.launched(&launch));
            let source_view = launched.as_ref().unwrap_or(source_view);
            let Some((particle, contour)) = visible::evaluate(source, slot, source_view, view.moment) else { continue };
            let key = SortKey::of(source, slot, &particle, source_view.order, view.axes.forward);
            self.order.push(SortEntry { key, index: self.visible.len() as u32 });
            self.visible.push(particle);
            if source.look().graph().is_some() {
                let of_graph = source.graph_sample(slot, view.moment).unwrap_or_default();
                let random_key =
                    if source_view.order == ParticleOrder::Strips { key.strip() } else { particle.sample.index };
                self.inputs.push(ParticleInputs::new(
                    source.look(),
                    &particle.sample,
                    contour.as_ref(),
                    of_graph,
                    random_key,
                ));
            }
            if let Some(contour) = contour {
                self.outlined.push(OutlinedParticle::new(source.look(), &particle, contour, source_view, &view.axes));
            }
        }
        // No two keys are equal, since each holds a birth index, so an unstable sort is enough.
        self.order.sort_unstable_by_key(|entry| entry.key);
    }

    /// Places a source's mesh particles, and returns them in drawing order.
    pub(crate) fn place_meshes(
        &mut self,
        source: &Source,
        source_view: &SourceView,
        view: &Viewpoint,
    ) -> &[MeshParticle] {
        self.evaluate_and_sort(source, source_view, view);
        self.meshes.clear();
        for entry in &self.order {
            let VisibleParticle { centre, sample } = &self.visible[entry.index as usize];
            let outlined = self.outlined.get(entry.index as usize);
            let axes = outlined.map_or_else(|| mesh_axes(sample, source_view), |outlined| outlined.axes);
            let translation = view.camera.position + centre.as_dvec3();
            self.meshes.push(MeshParticle {
                transform: DAffine3 { matrix3: axes.as_dmat3(), translation },
                color: sample.color,
                scroll: outlined.map_or(Vec2::ZERO, |outlined| outlined.cell.xy()),
                age: sample.age,
                inputs: self.inputs.get(entry.index as usize).map(|inputs| inputs.head),
            });
        }
        &self.meshes
    }

    /// Writes the quads of every head, and then those of every tail.
    pub(crate) fn expand(
        &mut self,
        source: &Source,
        source_view: &SourceView,
        view: &Viewpoint,
        draw: &mut DrawBuilder<'_>,
    ) {
        self.evaluate_and_sort(source, source_view, view);
        let look = source.look();
        if let Some(outline) = &look.outline {
            self.expand_outlines(outline, &view.axes, draw);
        } else if look.head.is_some() {
            let basis = view.axes.facing_basis(look, &source_view.placement);
            for index in indices(&self.order) {
                draw.push(&quads::head(look, &self.visible[index], &basis));
                draw.describe(|| self.inputs[index].head);
            }
        }
        if look.tail.is_some() {
            for index in indices(&self.order) {
                draw.push(&quads::tail(look, &self.visible[index], &view.axes));
                draw.describe(|| self.inputs[index].tail);
            }
        }
    }

    fn expand_outlines(&mut self, outline: &Outline, camera: &CameraAxes, draw: &mut DrawBuilder<'_>) {
        match outline.kind() {
            Kind::Unspecified => {
                for index in indices(&self.order) {
                    self.outlined[index].push_quad(outline, draw);
                    draw.describe(|| self.inputs[index].head);
                }
            }
            Kind::Ring => {
                for index in indices(&self.order) {
                    self.outlined[index].push_ring(outline, draw);
                    draw.describe(|| self.inputs[index].head);
                }
            }
            Kind::Ribbon | Kind::Track => {
                for entries in self.order.chunk_by(|entry, next| entry.key.strip() == next.key.strip()) {
                    self.strip.clear();
                    self.strip.extend(indices(entries).map(|index| self.outlined[index]));
                    let inputs_of = |place: usize| self.inputs[entries[place].index as usize].head;
                    strips::push_strip(outline, &self.strip, inputs_of, camera, draw);
                }
            }
        }
    }
}

/// The indices of the particles that some entries name, in the entries' order.
fn indices(entries: &[SortEntry]) -> impl Iterator<Item = usize> {
    entries.iter().map(|entry| entry.index as usize)
}
