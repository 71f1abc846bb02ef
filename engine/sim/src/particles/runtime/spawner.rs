//! Turns an emitter's releases into particles in the right buffer: roots along their emitter's path, and children along
//! their parents'.
//!
//! # How it works
//! Each birth has its own moment within the tick, so that a fast emitter leaves an even trail and not a clump a tick.
//! An emitter that moves 3 m in a tick, and releases three particles in it:
//!
//! ```text
//! tick's start ─────●─────────●─────────●───── tick's end
//!                 0.5 m     1.5 m     2.5 m      each is placed where the emitter was,
//!                 5/6       3/6       1/6        and then stepped through this much of a tick
//! ```

use emberline_codec::{BirthNote, SUBTICKS};
use emberline_effects::format::{Bond, Space, When};
use emberline_proto::{Tick, limits};
use glam::{DVec3, Vec3};

use super::buffer::{BUFFERS_MAX, NodeState, ParticleBuffer};
use super::context::Context;
use super::emitter::Activity;
use super::emitter_transform::EmitterTransform;
use super::first_step::{first_step, snap_to_ground};
use super::hits::HitWatch;
use super::placer::{BirthSource, ParentSample, Placer};
use super::stepped::Parent;
use crate::counters::Counters;
use crate::math::{Random, derive_seed};
use crate::particles::compile::Node;
use crate::particles::encode::{Arrival, Scratch};
use crate::particles::lifecycle::Lifespan;
use crate::particles::row::{Attributes, BirthRandomness, Drivers};
use crate::particles::spawn::{EmitState, Releases, Window};
use crate::particles::update::{Detail, ParticleTransform};
use crate::scene::Instance;

/// A newborn's row while it is made, and a copy of it from before its first step.
#[derive(Debug, Default)]
pub(super) struct BirthRows {
    row: Vec<f32>,
    unstepped: Vec<f32>,
}

impl BirthRows {
    pub(super) fn begin(&mut self, node: &Node) {
        self.row.resize(node.coding.as_ref().map_or(node.width, |coding| coding.birth_width), 0.0);
    }
}

/// A parent's transforms at both ends of a tick.
struct ParentTransforms {
    /// The subticks from the tick that the parent's row was made in to `now`.
    elapsed: f32,
    now: ParticleTransform<f32>,
    before: ParticleTransform<f32>,
}

/// How a parent has moved through the world in a tick.
struct ParentPath {
    /// Where it is at the tick's end.
    end: DVec3,
    /// How far it has come.
    step: Vec3,
}

/// One node of one emitter instance, while its emitters run.
pub(super) struct Spawner<'a> {
    pub(super) context: &'a Context<'a>,
    /// The tick by the emitter instance's own clock, which lags the stage's if it has been frozen, and leads it if
    /// it has been warmed.
    pub(super) tick: Tick,
    /// The ticks that the emitter instance has run for, with this one.
    pub(super) emitter_ticks: u64,
    pub(super) activity: Activity,
    pub(super) node: &'a Node,
    pub(super) node_index: usize,
    pub(super) instance: &'a Instance,
    pub(super) transform: &'a EmitterTransform,
    /// The emitter instance's serial.
    pub(super) serial: u64,
    pub(super) state: &'a mut NodeState,
    /// How many more particles the node may have.
    pub(super) room: usize,
    /// How many more bytes of particles this tick may add.
    pub(super) allowance: &'a mut usize,
    pub(super) rows: &'a mut BirthRows,
    pub(super) scratch: &'a mut Scratch,
    pub(super) counters: &'a mut Counters,
    pub(super) hit_watch: HitWatch<'a>,
}

/// Returns a parent's transform as its children see it.
fn inherited_transform(node: &Node, row: &mut [f32], elapsed: f32, detail: Detail) -> ParticleTransform<f32> {
    let mut evaluated = node.kernel.evaluate(row, elapsed, detail);
    if detail.color {
        node.modules().shade(row, &evaluated.clocks, &mut evaluated.transform.color);
    }
    evaluated.transform
}

impl Spawner<'_> {
    /// Runs a root emitter through this tick.
    #[inline(always)]
    pub(super) fn emit_root(&mut self, state: &mut EmitState) {
        let rule = &self.node.emit;
        let seconds = self.context.tick_seconds;
        let step = self.transform.step();
        let metres = if rule.is_spaced() { step.length() } else { 0.0 };
        let window = Window { metres, ..Window::of_root(self.emitter_ticks, seconds) };
        if self.activity == Activity::Hidden {
            rule.skip(state, window);
        } else {
            let releases = rule.release(state, window, &self.instance.parameters, self.room);
            if let Some(releases) = self.admit(state, releases) {
                let position = self.transform.now.position;
                let birth_source = BirthSource {
                    position,
                    step,
                    seconds: seconds as f32,
                    velocity: self.transform.velocity(),
                    tint: Vec3::ONE,
                    parent: None,
                };
                self.spawn(state, releases, &birth_source);
            }
        }
        self.state.is_spent = rule.is_spent(state, window.end);
    }

    /// Runs a child emitter, its parent's `nth`, at each of the parent node's particles.
    pub(super) fn emit_children(&mut self, parent_node: &Node, nth: usize, parents: &mut NodeState) {
        let mut may_emit_later = !parents.is_spent;
        for buffer in &mut parents.buffers {
            let Some(stepped) = &mut buffer.stepped else { continue };
            for slot in 0..stepped.parent_count() {
                let parent = stepped.parent(slot, nth, parent_node.children.len());
                may_emit_later |= self.emit_at(parent, parent_node, buffer.origin);
            }
        }
        self.state.is_spent = !may_emit_later;
    }

    /// Runs the emitter at one parent. Returns whether it may release more in a later tick.
    #[inline(always)]
    fn emit_at(&mut self, mut parent: Parent<'_>, parent_node: &Node, origin: DVec3) -> bool {
        let rule = &self.node.emit;
        let age = parent.lifespan.age;
        let has_ended = parent.parenthood.has_ended;
        let is_whole_ticks = parent_node.birth.lives.is_whole_ticks;
        let seconds_of = |subticks: u32| f64::from(subticks) * self.context.tick_seconds / f64::from(SUBTICKS);
        // An animated particle's emitters run through the whole of its first tick, and of the tick that it ends in.
        let lived = if is_whole_ticks { age + SUBTICKS } else { age };
        let window = Window {
            end: seconds_of(lived),
            age: seconds_of(age),
            seconds: seconds_of(lived.min(SUBTICKS)),
            metres: 0.0,
        };
        let emits = match rule.when {
            When::Life => !has_ended || is_whole_ticks,
            When::Death => has_ended,
            When::Bounce => parent.parenthood.has_hit,
        };
        let would_end_at_once = self.node.ends.with_parent && has_ended;
        if emits && self.activity == Activity::Hidden {
            rule.skip(parent.emitter, window);
        } else if emits && !would_end_at_once {
            self.release_at(&mut parent, parent_node, origin, window);
        }
        let may_emit_later = !has_ended && (rule.when != When::Life || !rule.is_spent(parent.emitter, window.end));
        if may_emit_later && rule.when == When::Life {
            parent.parenthood.busy_until = parent.parenthood.busy_until.max(age + SUBTICKS);
        }
        may_emit_later
    }

    #[inline(always)]
    fn release_at(&mut self, parent: &mut Parent<'_>, parent_node: &Node, origin: DVec3, mut window: Window) {
        let rule = &self.node.emit;
        let parameters = &self.instance.parameters;
        if rule.is_spaced() {
            let transforms = self.parent_transforms(parent, parent_node);
            window.metres = self.parent_path(parent_node, origin, &transforms).step.length();
        }
        let releases = match rule.when {
            When::Life => rule.release(parent.emitter, window, parameters, self.room),
            When::Death | When::Bounce => rule.release_burst(parent.emitter, window.age, parameters, self.room),
        };
        if let Some(releases) = self.admit(parent.emitter, releases) {
            self.spawn_children(parent, parent_node, origin, releases, window);
        }
    }

    #[inline(never)]
    fn spawn_children(
        &mut self,
        parent: &mut Parent<'_>,
        parent_node: &Node,
        origin: DVec3,
        releases: Releases,
        window: Window,
    ) {
        let transforms = self.parent_transforms(parent, parent_node);
        let path = self.parent_path(parent_node, origin, &transforms);
        let ParentTransforms { elapsed, now, before } = transforms;
        let serial = parent.parenthood.serial;
        let parent_ticks = (parent.lifespan.age / SUBTICKS).try_into().unwrap_or(u16::MAX);
        let lineage_ticks = parent.parenthood.lineage_ticks.saturating_add(parent_ticks);
        let sample = ParentSample {
            node: parent_node,
            serial,
            lineage_ticks,
            lifespan: parent.lifespan,
            row: parent.row,
            elapsed,
            now,
            before,
            origin,
        };
        let birth_source = BirthSource {
            position: path.end,
            step: path.step,
            seconds: window.seconds as f32,
            velocity: self
                .transform
                .now
                .to_world_axes(parent_node.space, Vec3::from(now.velocity) * self.instance.scale),
            tint: parent.parenthood.tint,
            parent: Some(&sample),
        };
        let longest = self.spawn(parent.emitter, releases, &birth_source);
        let longest = if self.node.ends.is_fleeting { longest.min(SUBTICKS) } else { longest };
        // Children that end with their own cannot say how long they will last, so their parent asks in each tick.
        if !self.node.ends.with_children {
            let busy_until = &mut parent.parenthood.busy_until;
            *busy_until = (*busy_until).max(parent.lifespan.age + longest.next_multiple_of(SUBTICKS));
        }
    }

    /// Evaluates a parent at the end of the tick and, if its children's births depend on that, at the start.
    fn parent_transforms(&self, parent: &mut Parent<'_>, parent_node: &Node) -> ParentTransforms {
        let modules = parent_node.modules();
        let inherit = self.node.modules().inheritance.bonds.inherit;
        let phase = (parent.lifespan.age % SUBTICKS) as f32;
        // One that has died stays as it last was.
        let last_elapsed = modules.timing.map_or(f32::MAX, |timing| parent.row.number(timing.last_age) - phase);
        let elapsed = parent.lifespan.elapsed().min(last_elapsed);
        let detail = Detail { axes: self.node.has_axes, color: inherit.color != Bond::Never };
        let now = inherited_transform(parent_node, parent.row, elapsed, detail);

        let keeps_axes = [inherit.rotation, inherit.scale].contains(&Bond::Birth) && modules.bounds.axes_change();
        let needs_path = (inherit.position == Bond::Birth || self.node.emit.is_spaced()) && modules.bounds.moves;
        let elapsed_before = (parent.lifespan.elapsed() - SUBTICKS as f32).max(-phase);
        if !(keeps_axes || needs_path) || elapsed_before >= elapsed {
            return ParentTransforms { elapsed, now, before: now };
        }
        let row_before = parent.row_before.as_deref_mut().unwrap_or(parent.row);
        let before =
            inherited_transform(parent_node, row_before, elapsed_before, Detail { axes: keeps_axes, color: false });
        let before = if keeps_axes { before } else { ParticleTransform { position: before.position, ..now } };
        ParentTransforms { elapsed, now, before }
    }

    fn parent_path(
        &self,
        parent_node: &Node,
        origin: DVec3,
        ParentTransforms { now, before, .. }: &ParentTransforms,
    ) -> ParentPath {
        let scale = self.instance.scale;
        let end = self.transform.now.to_world(parent_node.space, origin, scale, now.position.into());
        let start = self.transform.before.to_world(parent_node.space, origin, scale, before.position.into());
        ParentPath { end, step: (end - start).as_vec3() }
    }

    /// Counts a tick's releases against the buffer and the tick's allowance. Returns those that are to be placed, if
    /// any.
    #[inline(always)]
    fn admit(&mut self, state: &mut EmitState, mut releases: Releases) -> Option<Releases> {
        self.counters.births_over_cap += u64::from(releases.over_cap);
        if releases.count == 0 {
            return None;
        }
        // Even a birth that dies at once takes room for this tick, which bounds the tick's work.
        self.room -= releases.count as usize;
        releases.first_index = state.born;
        state.born = state.born.wrapping_add(releases.count);
        // Unseen births are numbered all the same, so that later ones draw what they would have.
        if self.activity == Activity::Unseen {
            return None;
        }
        let wanted_bytes = releases.count as usize * self.node.particle_bytes;
        if wanted_bytes > *self.allowance {
            let allowed = (*self.allowance / self.node.particle_bytes) as u32;
            self.counters.births_over_budget += u64::from(releases.count - allowed);
            releases.count = allowed;
        }
        *self.allowance -= releases.count as usize * self.node.particle_bytes;
        (releases.count > 0).then_some(releases)
    }

    /// Places an emitter's latest births. Returns the longest that any of them will live from now, in subticks.
    #[inline(never)]
    fn spawn(&mut self, state: &EmitState, releases: Releases, birth_source: &BirthSource<'_>) -> u32 {
        let Some(buffer_index) = self.buffer_for(birth_source, releases.count) else { return 0 };
        let &mut Self { node, transform, instance, emitter_ticks, .. } = self;
        let modules = node.modules();
        let buffer = &mut self.state.buffers[buffer_index];
        let conditions = transform.conditions(node, buffer.origin, instance.scale, self.context.world);
        let placer = Placer::new(node, transform, birth_source, buffer.origin, instance.scale);
        let row = &mut self.rows.row[..];
        let unstepped = &mut self.rows.unstepped;
        let followed = birth_source.parent.map_or(&ParticleTransform::IDENTITY, |parent| &parent.now);
        if let Some(parent) = birth_source.parent.filter(|_| node.kernel.follows()) {
            // The copy of the parent's row is the same for all these births, so it is made once.
            let width = parent.node.transform_width;
            row[..width].copy_from_slice(&parent.row[..width]);
            parent.node.kernel.rebase_timing(row, parent.elapsed);
        }
        if let (Some(parent), Some(look)) = (birth_source.parent, &node.parent_look) {
            let Lifespan { age, end } = parent.lifespan;
            let clocks = parent.node.birth.lives.clocks(age.min(end), end);
            look.take(row, &parent.node.appearance, parent.row, &clocks);
        }

        let drivers = Drivers { parameters: &instance.parameters, time: releases.time };
        let spreads_births = modules.inheritance.bonds.inherit.between_ticks;
        let per_second = if spreads_births { 1.0 / birth_source.seconds.max(1e-9) } else { 0.0 };
        let mut origin = placer.origin(Tick(emitter_ticks));
        let mut longest = 0;
        for nth in 0..releases.count {
            let order = releases.order(nth);
            let seed = derive_seed(state.seed, order.index.into());
            let seconds_ago = order.seconds_ago;
            origin.seconds_ago = seconds_ago;
            placer.place(&mut origin, seconds_ago * per_second);
            let randomness = &mut BirthRandomness {
                random: Random::new(seed),
                particle_seed: seed,
                emitter_seed: state.seed,
                drivers,
                life_seconds: 0.0,
            };
            let newborn =
                node.birth.spawn(row, modules, node.appearance.birth_color.as_ref(), &origin, order, randomness);
            if node.snaps_to_ground {
                snap_to_ground(node, row, followed, &conditions, &transform.now.axes);
            }
            if !node.children.is_empty() {
                (*row).clone_into(unstepped);
            }
            let outcome = self
                .hit_watch
                .step(&conditions, |around| first_step(node, row, followed, &conditions, around, seconds_ago));
            self.counters.out_of_reach += u64::from(outcome.lost);
            if outcome.dead || newborn.end <= newborn.phase {
                continue;
            }

            let parent = birth_source.parent.map_or(0, |parent| parent.serial);
            let lineage_ticks = birth_source.parent.map_or(0, |parent| parent.lineage_ticks);
            let arrival = Arrival { newborn, row, parent, lineage_ticks, follows_sibling: longest > 0 };
            if let Some(stepped) = &mut buffer.stepped {
                stepped.add(node, &arrival, unstepped, self.state.born, seed);
            }
            if let (Some(stream), Some(coding)) = (&mut buffer.stream, &node.coding) {
                stream.add(coding, &arrival, self.scratch);
                if self.context.is_baking {
                    buffer
                        .birth_notes
                        .push(BirthNote { back: seconds_ago * per_second, lineage_ticks: lineage_ticks.into() });
                }
            }
            self.state.born = self.state.born.wrapping_add(1);
            self.counters.births += 1;
            longest = longest.max(newborn.end - newborn.phase);
        }
        longest
    }

    /// Returns the index of the newest buffer whose origin is near enough to the birth source for `f32`, or of a new
    /// one.
    ///
    /// With neither, the births are counted as dropped.
    #[inline(always)]
    fn buffer_for(&mut self, birth_source: &BirthSource<'_>, births: u32) -> Option<usize> {
        let near = f64::from(self.node.reach * self.instance.scale) / 4.0;
        let parents_origin = birth_source.parent.filter(|_| self.node.is_attached()).map(|parent| parent.origin);
        let suits = |buffer: &ParticleBuffer| match parents_origin {
            _ if self.node.space != Space::World => true,
            Some(origin) => buffer.origin == origin,
            None => buffer.origin.distance_squared(birth_source.position) < near * near,
        };
        let own_origin =
            if self.node.space == Space::World { birth_source.position } else { self.transform.now.position };
        let newest_suitable = self.state.buffers.iter().rposition(suits);
        newest_suitable.or_else(|| self.add_buffer(parents_origin.unwrap_or(own_origin), births))
    }

    #[cold]
    fn add_buffer(&mut self, origin: DVec3, births: u32) -> Option<usize> {
        // An emitter may stand at the world's edge, and its parts a little beyond.
        if !origin.abs().cmple(DVec3::splat(2.0 * limits::WORLD_METRES_MAX)).all() {
            self.counters.out_of_reach += u64::from(births);
            return None;
        }
        if self.state.buffers.len() == BUFFERS_MAX {
            self.counters.births_over_cap += u64::from(births);
            return None;
        }
        let id = self.state.next_id(self.serial, self.node_index);
        let conditions = self.transform.conditions(self.node, origin, self.instance.scale, self.context.world);
        let mut buffer =
            ParticleBuffer::new(id, origin, self.node, self.instance, &conditions, self.context.engine, self.tick);
        if !self.context.is_baking {
            buffer.follow_pose(self.node, self.transform, self.instance);
        }
        // Nearly every node only ever has one.
        self.state.buffers.reserve_exact(1);
        self.state.buffers.push(buffer);
        Some(self.state.buffers.len() - 1)
    }
}
