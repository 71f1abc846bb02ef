//! Converts Godot's particle nodes to emitters.
//!
//! # How it works
//! A GPU node keeps its rules in a process material, and a CPU node has nearly the same ones as its own properties.
//! [`System`] hides that difference, and each module here fills one part of an emitter from it:
//!
//! ```text
//! ParticleNode ─▶ System ─┬─ emission, shape, launch, motion ─▶ the emitter's particles, not yet drawn
//!                         └─ drawing, color, trail ───────────▶ a copy of that for each draw pass
//!                                  sub_emitter ───────────────▶ a child of the first copy
//! ```
//!
//! `speed_scale` is no key of the format. A pace of 2 halves every time, doubles every speed, and multiplies every
//! acceleration by 4.

mod color;
mod drawing;
mod emission;
mod launch;
mod motion;
mod parameter;
mod placement;
mod process;
mod shape;
mod sheet;
mod sub_emitter;
mod system;
mod trail;

use self::system::System;
use super::material::looks;
use super::scene::{ParticleNode, Scene};
use crate::format::{Bond, Draw, Emitter, Facing, Inheritance, Space};
use crate::import::builders::{emitter_name, euler_angles};
use crate::import::context::ImportContext;
use crate::import::notes::Notes;
use crate::import::world_units::ParticleExtent;

/// The most nodes in a chain of sub-emitters, with the one that starts it.
const CHAIN_NODES_MAX: usize = 8;
/// No further node is converted once there are this many emitters. It is well within the format's limit.
const EMITTERS_MAX: usize = 2048;

/// Converts each node that emits by itself, with its sub-emitters as children.
pub(super) fn emitters(scene: &Scene, context: &mut ImportContext<'_>) -> Vec<Emitter> {
    let mut converter = Converter { scene, context, chain: Vec::new(), emitter_count: 0, flat_extent: None };
    let mut roots = Vec::new();
    for index in 0..scene.systems.len() {
        if !is_sub_emitter(scene, index) {
            roots.extend(converter.convert(index, None));
        }
    }
    for root in &mut roots {
        free_children(root, false);
    }
    let flat_extent = converter.flat_extent;
    context.notes.leave_node();
    let all_wait = (0..scene.systems.len()).all(|index| is_sub_emitter(scene, index));
    context.notes.add_if(all_wait, "each of its nodes is another's sub-emitter, so none ever emits");
    if let Some(extent) = flat_extent {
        extent.note_if_speck(context);
    }
    roots
}

/// Returns whether a node is another's sub-emitter. Godot then switches its own emission off.
fn is_sub_emitter(scene: &Scene, index: usize) -> bool {
    scene.systems.iter().any(|other| other.sub_emitter == Some(index))
}

/// The state of one scene's conversion.
struct Converter<'a, 'context> {
    scene: &'a Scene,
    context: &'a mut ImportContext<'context>,
    /// The nodes that are being converted, from the root down.
    chain: Vec<usize>,
    emitter_count: usize,
    /// How wide and how fast the particles of the 2D nodes get.
    flat_extent: Option<ParticleExtent>,
}

impl<'a> Converter<'a, '_> {
    /// Returns an emitter for each draw pass of a node. A sub-emitter has a `parent`.
    fn convert(&mut self, index: usize, parent: Option<&System<'a>>) -> Vec<Emitter> {
        let node = &self.scene.systems[index];
        self.enter(index);
        if self.emitter_count >= EMITTERS_MAX {
            self.context.notes.add(format!("it is left out, since the effect has {EMITTERS_MAX} emitters already"));
            return Vec::new();
        }
        let root_rotation = parent.map(|parent| parent.placement.root_rotation());
        let Some(system) = System::read(node, root_rotation, self.context) else { return Vec::new() };
        let mut undrawn = undrawn(&system, &mut self.context.notes);
        if let Some(parent) = parent {
            sub_emitter::attach(&mut undrawn, &system, parent, &mut self.context.notes);
        }
        let mut passes = self.draw_passes(&system, &undrawn);
        let children = self.sub_emitters(index, &system);
        self.enter(index);
        self.context.notes.add_ignored_keys(&node.keys, process::is_inert);

        if passes.is_empty() && !children.is_empty() {
            passes.push(Emitter { draw: Draw { head: Facing::None, ..Draw::default() }, ..undrawn });
        }
        self.emitter_count += passes.iter().map(|pass| 1 + pass.children.len()).sum::<usize>();
        if let Some(first) = passes.first_mut() {
            first.children.extend(children);
        }
        passes
    }

    fn enter(&mut self, index: usize) {
        self.context.notes.enter_node(&index.to_string(), &self.scene.systems[index].name);
    }

    fn draw_passes(&mut self, system: &System<'_>, undrawn: &Emitter) -> Vec<Emitter> {
        let mut passes = Vec::new();
        for look in looks(system.node, self.context) {
            let notes = &mut self.context.notes;
            let Some(mut emitter) = drawing::drawn(undrawn.clone(), system, &look, notes) else { continue };
            color::paint(&mut emitter, system, &look, notes);
            self.measure(system.node, &emitter);
            trail::replace_head(&mut emitter, system, &look, &mut self.context.notes);
            passes.push(emitter);
        }
        let is_split = passes.len() > 1;
        self.context.notes.add_if(is_split, "each draw pass has particles of its own, so random ones do not coincide");
        passes
    }

    fn measure(&mut self, node: &ParticleNode, emitter: &Emitter) {
        if node.is_2d {
            let extent = self.flat_extent.get_or_insert_default();
            // A size is half a width.
            extent.widest = extent.widest.max(2.0 * emitter.birth.size.range.high);
            let fall = emitter.motion.gravity.abs() * emitter.birth.life.range.high;
            extent.fastest = extent.fastest.max(emitter.birth.speed.range.high.abs() + fall);
        }
    }

    fn sub_emitters(&mut self, index: usize, system: &System<'a>) -> Vec<Emitter> {
        let Some(child_index) = system.node.sub_emitter else { return Vec::new() };
        if !sub_emitter::is_triggered_by(system) {
            return Vec::new();
        }
        self.chain.push(index);
        let mut children = Vec::new();
        if self.chain.contains(&child_index) {
            self.context.notes.add("its sub-emitter is left out, since that leads back to it");
        } else if self.chain.len() == CHAIN_NODES_MAX {
            self.context.notes.add(format!("sub-emitters past a chain of {CHAIN_NODES_MAX} nodes are left out"));
        } else {
            children = self.convert(child_index, Some(system));
        }
        self.chain.pop();
        children
    }
}

/// Returns an emitter whose particles are born and move as a system's do.
fn undrawn(system: &System<'_>, notes: &mut Notes) -> Emitter {
    let placement = &system.placement;
    let mut emitter = Emitter {
        name: emitter_name(&system.node.name),
        position: placement::bounded_vector(placement.position),
        rotation: euler_angles(placement.emitter_rotation()),
        space: if placement.is_local { Space::Local } else { Space::World },
        emit: emission::emit(system, notes),
        motion: motion::motion(system, notes),
        ..Emitter::default()
    };
    emitter.birth.life = emission::life(system).into();
    shape::place(&mut emitter, system, notes);
    launch::launch(&mut emitter, system, notes);
    emitter
}

/// Lets the children of animated emitters go their own way once they are born, as all others do.
///
/// Only a texture's window makes an emitter animated here, but all below it then are too.
fn free_children(emitter: &mut Emitter, is_under_animated: bool) {
    let is_animated = is_under_animated || emitter.animate.is_some();
    emitter.birth.mid_tick = is_animated;
    for child in &mut emitter.children {
        if is_animated || child.animate.is_some() {
            child.animate.get_or_insert_default().inherit = Inheritance {
                position: Bond::Birth,
                rotation: Bond::Never,
                scale: Bond::Never,
                ..Inheritance::default()
            };
        }
        free_children(child, is_animated);
    }
}
