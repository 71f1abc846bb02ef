//! Makes one variant, a page at a time.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use emberline_codec::{Look, PageWriter, Source, SourceId};
use emberline_effects::format::Space;
use emberline_proto::{Tick, limits, v1};
use glam::{DQuat, DVec3};

use super::lap::Lap;
use super::recipe::Recipe;
use super::reuse::{Reuse, keeps_birth_pose};
use crate::counters::Counters;
use crate::input::{Engine, Sender};
use crate::particles::{EmitterInstance, ID_PART_BITS, Node, ParticleBuffer, Purpose, Solo, Start, Tree};
use crate::scene::{Changes, Instance};

/// The most memory that the particles of a variant may take while it is made.
const PARTICLE_BYTES_MAX: usize = 32 << 20;

/// The bits that number a source among its node's, in a variant.
const SOURCE_NUMBER_BITS: u32 = 4;

/// The variant would pass one of its limits.
#[derive(Clone, Copy, Debug)]
pub(super) struct TooLarge;

/// What one tick of a variant holds, over all its parts.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct TickFacts {
    pub(super) particles: usize,
    /// The parts that have ended by then.
    pub(super) ended_parts: u64,
}

/// What one page of a variant holds, as a stage counts it.
#[derive(Clone, Debug, Default)]
pub(super) struct PageFacts {
    pub(super) ticks: Vec<TickFacts>,
    /// For each tick, the particles of each part, in order.
    pub(super) part_particles: Vec<Vec<u32>>,
    /// The most memory that the particles took while the page was made.
    pub(super) particle_bytes: usize,
    /// The births that were dropped at an emitter's cap.
    pub(super) births_over_cap: u64,
    /// The particles that were removed for flying too far.
    pub(super) out_of_reach: u64,
}

/// The simulation of one variant, as far as it has got.
#[derive(Debug)]
pub(super) struct Baker {
    solo: Solo,
    /// The emitter instances of each part, in order.
    emitters: Vec<Vec<EmitterInstance>>,
    writer: PageWriter,
    /// The number that each buffer's source has in the variant.
    source_numbers: BTreeMap<SourceId, usize>,
    /// The ticks that have been made.
    ticks: u32,
}

/// Returns the look of each drawn node of a recipe.
pub(super) fn looks_of(recipe: &Recipe) -> Vec<Arc<Look>> {
    let nodes = recipe.trees().flat_map(|(tree, _)| &tree.nodes);
    nodes.filter_map(|node| node.coding.as_ref()).map(|coding| coding.look.clone()).collect()
}

impl Baker {
    pub(super) fn new(recipe: &Recipe, lap: Option<&Lap>, engine: Engine) -> Self {
        let mut instance = Instance::new(recipe.cacheable.effect.clone(), &Sender::default());
        instance.rotation = recipe.setting.rotation.unwrap_or(DQuat::IDENTITY);
        instance.scale = recipe.setting.scale;
        instance.parameters.clone_from(&recipe.parameters);
        instance.changes = Changes::default();
        let solo = Solo::new(instance, recipe.setting.wind, recipe.cacheable.rate, engine, Purpose::Variants);

        let start = Start { first_serial: 0, seed: recipe.seed, generation: 0 };
        let mut emitters: Vec<_> = recipe.trees().map(|(tree, _)| solo.start(tree, start)).collect();
        if let Some(lap) = lap {
            for (emitter, &root) in emitters.iter_mut().flatten().zip(&lap.roots) {
                emitter.set_root(root, lap.intro_ticks);
            }
        }
        Self {
            solo,
            emitters,
            writer: PageWriter::new(recipe.setting.scale),
            source_numbers: BTreeMap::new(),
            ticks: 0,
        }
    }

    /// Makes the next page. `looks` are those of [`looks_of`].
    pub(super) fn next_page(
        &mut self,
        recipe: &Recipe,
        lap: Option<&Lap>,
        looks: &[Arc<Look>],
    ) -> Result<(Bytes, PageFacts), TooLarge> {
        let mut facts = PageFacts::default();
        for _ in 0..limits::VARIANT_PAGE_TICKS {
            if lap.is_some_and(|lap| lap.ticks == self.ticks) {
                self.emitters.iter_mut().flatten().for_each(EmitterInstance::stop_births);
            }
            self.run_tick(recipe, looks, &mut facts)?;
            if facts.ticks.last().is_some_and(|tick| tick.ended_parts == recipe.parts) {
                return Ok((self.writer.finish_page(Some(self.ticks)), facts));
            }
            self.ticks += 1;
        }
        Ok((self.writer.finish_page(None), facts))
    }

    fn run_tick(&mut self, recipe: &Recipe, looks: &[Arc<Look>], facts: &mut PageFacts) -> Result<(), TooLarge> {
        let mut totals = Counters::default();
        let mut particles = Vec::new();
        let mut ended_parts = 0;
        for (part, (tree, reuse)) in recipe.trees().enumerate() {
            let counters = self.solo.step(tree, &mut self.emitters[part], Tick(u64::from(self.ticks) + 1));
            totals = totals + counters;
            if totals.bytes > PARTICLE_BYTES_MAX || totals.births_over_budget > 0 {
                return Err(TooLarge);
            }
            particles.push(counters.particles as u32);
            if self.emitters[part].iter().all(EmitterInstance::is_finished) {
                ended_parts |= tree.part_bit();
            }
            self.write_blocks(part, tree, reuse, looks)?;
        }

        self.writer.include(totals.particles, 0.0);
        facts.ticks.push(TickFacts { particles: totals.particles, ended_parts });
        facts.part_particles.push(particles);
        facts.particle_bytes = facts.particle_bytes.max(totals.bytes);
        facts.births_over_cap += totals.births_over_cap;
        facts.out_of_reach += totals.out_of_reach;
        Ok(())
    }

    /// Adds this tick's blocks of one part to the page.
    fn write_blocks(&mut self, part: usize, tree: &Tree, reuse: &Reuse, looks: &[Arc<Look>]) -> Result<(), TooLarge> {
        for emitter in &mut self.emitters[part] {
            let (anchor, rotation) = emitter.pose();
            for (node_index, buffer) in emitter.buffers_mut() {
                let Some(stream) = &buffer.stream else { continue };
                let Some(block) = &stream.block else { continue };
                let node = &tree.nodes[node_index];
                let number = match self.source_numbers.get(&buffer.id) {
                    Some(&number) => number,
                    None => {
                        let message = v1::VariantSource {
                            anchor: nonzero(anchor),
                            rotation: (node.shows_rotation && rotation != DQuat::IDENTITY)
                                .then(|| rotation.as_quat().into()),
                            has_lineage: reuse.is_endless && node.parent.is_some(),
                            ..describe(node, buffer, &stream.source, reuse, looks)?
                        };
                        self.writer.add_source(message)
                    }
                };
                self.source_numbers.insert(buffer.id, number);
                self.writer.add_block(number, self.ticks, block, &buffer.birth_notes);
                self.writer.include(0, radius_of(&stream.source, node, anchor));
                buffer.birth_notes.clear();
            }
        }
        Ok(())
    }
}

/// Describes a buffer's source, but for what its emitter instance decides.
fn describe(
    node: &Node,
    buffer: &ParticleBuffer,
    source: &Source,
    reuse: &Reuse,
    looks: &[Arc<Look>],
) -> Result<v1::VariantSource, TooLarge> {
    let node_id = buffer.id.0 >> ID_PART_BITS;
    let number = buffer.id.0 % (1 << ID_PART_BITS);
    if number >> SOURCE_NUMBER_BITS != 0 {
        return Err(TooLarge);
    }
    let spreads_births = node.modules().inheritance.bonds.inherit.between_ticks;
    Ok(v1::VariantSource {
        node: (node_id << SOURCE_NUMBER_BITS | number).try_into().map_err(|_| TooLarge)?,
        look: looks.iter().position(|look| look.id() == source.look().id()).ok_or(TooLarge)? as u32,
        part: node.part,
        space: source.header().space as u32,
        origin: nonzero(buffer.origin).filter(|_| node.space == Space::World),
        ignores_rotation: !node.shows_rotation,
        keeps_size: !node.scales_size,
        has_moments: spreads_births && keeps_birth_pose(node, reuse.travel),
        ..v1::VariantSource::default()
    })
}

/// Returns an offset as a message holds it, which leaves out zero.
fn nonzero(offset: DVec3) -> Option<v1::Vector> {
    (offset != DVec3::ZERO).then(|| offset.as_vec3().into())
}

/// Returns how far from the instance a source reaches, at any rotation.
fn radius_of(source: &Source, node: &Node, anchor: DVec3) -> f32 {
    let Some(bounds) = source.bounds() else { return 0.0 };
    // The source has had no pose, so unless it is in the world's space its bounds are about its emitter.
    let to_base = if node.space == Space::World { 0.0 } else { anchor.length() };
    (to_base + (bounds.centre.abs() + bounds.half_size).length()) as f32
}
