//! Turns an emitter's releases into particles in the right pool: roots along their emitter's path, and children along
//! their parents'.

use emberline_codec::SUBTICKS;
use emberline_effects::format::{Bond, Space, When};
use emberline_proto::{Tick, limits};
use glam::{DVec3, Vec3};

use super::buffer::Attributes;
use super::compile::Node;
use super::context::Context;
use super::draws::Chance;
use super::emitter::Activity;
use super::encode::{Arrival, Scratch};
use super::first_step::{first_step, snap_to_ground};
use super::number::Drivers;
use super::placer::{Carrier, Lineage, Placer};
use super::pool::{NodeState, POOLS_MAX, Pool};
use super::spawn::{EmitState, Releases, Window};
use super::stepped::Parent;
use super::transform::EmitterTransform;
use super::update::{Detail, Frame};
use crate::Counters;
use crate::math::{Random, derive_seed};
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

/// One node of one emitter instance, while it is born into.
pub(super) struct Spawner<'a> {
    pub(super) context: &'a Context<'a>,
    /// By the emitter instance's own clock.
    pub(super) tick: Tick,
    pub(super) activity: Activity,
    pub(super) node: &'a Node,
    pub(super) node_index: usize,
    pub(super) instance: &'a Instance,
    pub(super) transform: &'a EmitterTransform,
    /// The emitter instance's.
    pub(super) serial: u64,
    pub(super) state: &'a mut NodeState,
    /// How many more particles the node may have.
    pub(super) room: usize,
    /// How many more bytes of particles this tick may add.
    pub(super) allowance: &'a mut usize,
    pub(super) rows: &'a mut BirthRows,
    pub(super) scratch: &'a mut Scratch,
    pub(super) counters: &'a mut Counters,
}

/// A parent's frame as its children see it.
fn inherited_frame(node: &Node, row: &mut [f32], elapsed: f32, detail: Detail) -> Frame<f32> {
    let mut evaluated = node.kernel.evaluate(row, elapsed, detail);
    if detail.color {
        node.level().shade(row, &evaluated.clocks, &mut evaluated.frame.color);
    }
    evaluated.frame
}

impl Spawner<'_> {
    /// Runs a root emitter through its tick number `ticks`.
    #[inline(always)]
    pub(super) fn emit_root(&mut self, state: &mut EmitState, ticks: u64) {
        let rule = &self.node.emit;
        let seconds = self.context.tick_seconds;
        let step = self.transform.step();
        let metres = if rule.is_spaced() { step.length() } else { 0.0 };
        let window = Window { end: ticks as f64 * seconds, age: (ticks - 1) as f64 * seconds, seconds, metres };
        if self.activity == Activity::Hidden {
            rule.skip(state, window);
        } else {
            let releases = rule.release(state, window, &self.instance.parameters, self.room);
            if let Some(releases) = self.admit(state, releases) {
                let position = self.transform.now.position;
                let velocity = self.transform.velocity();
                let carrier =
                    Carrier { position, step, seconds: seconds as f32, velocity, tint: Vec3::ONE, lineage: None };
                self.spawn(state, releases, &carrier);
            }
        }
        self.state.is_barren = rule.is_spent(state, window.end);
    }

    /// Runs a child emitter, its parent's `nth`, at each of the parent node's particles.
    pub(super) fn emit_children(&mut self, parent_node: &Node, nth: usize, parents: &mut NodeState) {
        let mut is_fertile = !parents.is_barren;
        for pool in &mut parents.pools {
            let Some(stepped) = &mut pool.stepped else { continue };
            for at in 0..stepped.parents() {
                is_fertile |=
                    self.emit_at(stepped.parent(at, nth, parent_node.children.len()), parent_node, pool.origin);
            }
        }
        self.state.is_barren = !is_fertile;
    }

    /// Returns whether the emitter may release more in a later tick.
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
        let is_doomed = self.node.ends.with_parent && has_ended;
        if emits && self.activity == Activity::Hidden {
            rule.skip(parent.emitter, window);
        } else if emits && !is_doomed {
            self.release_at(&mut parent, parent_node, origin, window);
        }
        let is_fertile = !has_ended && (rule.when != When::Life || !rule.is_spent(parent.emitter, window.end));
        if is_fertile && rule.when == When::Life {
            parent.parenthood.busy_until = parent.parenthood.busy_until.max(age + SUBTICKS);
        }
        is_fertile
    }

    #[inline(always)]
    fn release_at(&mut self, parent: &mut Parent<'_>, parent_node: &Node, origin: DVec3, mut window: Window) {
        let rule = &self.node.emit;
        let parameters = &self.instance.parameters;
        if rule.is_spaced() {
            let (_, [now, before]) = self.parent_frames(parent, parent_node);
            window.metres = self.parent_path(parent_node, origin, [&now, &before]).1.length();
        }
        let releases = match rule.when {
            When::Life => rule.release(parent.emitter, window, parameters, self.room),
            When::Death | When::Bounce => rule.release_burst(parent.emitter, window.age, parameters, self.room),
        };
        if let Some(releases) = self.admit(parent.emitter, releases) {
            self.spawn_children(parent, parent_node, origin, (releases, window));
        }
    }

    #[inline(never)]
    fn spawn_children(&mut self, parent: &mut Parent<'_>, parent_node: &Node, origin: DVec3, tick: (Releases, Window)) {
        let (releases, window) = tick;
        let (elapsed, [now, before]) = self.parent_frames(parent, parent_node);
        let (position, step) = self.parent_path(parent_node, origin, [&now, &before]);
        let serial = parent.parenthood.serial;
        let lineage = Lineage { node: parent_node, serial, row: parent.row, elapsed, now, before, origin };
        let carrier = Carrier {
            position,
            step,
            seconds: window.seconds as f32,
            velocity: self.transform.now.turn(parent_node.space, Vec3::from(now.velocity) * self.instance.scale),
            tint: parent.parenthood.tint,
            lineage: Some(&lineage),
        };
        let longest = self.spawn(parent.emitter, releases, &carrier);
        let longest = if self.node.ends.is_fleeting { longest.min(SUBTICKS) } else { longest };
        // Children that end with their own cannot say how long they will last, so their parent asks in each tick.
        if !self.node.ends.with_children {
            let busy_until = &mut parent.parenthood.busy_until;
            *busy_until = (*busy_until).max(parent.lifespan.age + longest.next_multiple_of(SUBTICKS));
        }
    }

    /// A parent's frames at the end and the start of the tick, and the subticks from when its row was made to the first.
    fn parent_frames(&self, parent: &mut Parent<'_>, parent_node: &Node) -> (f32, [Frame<f32>; 2]) {
        let level = parent_node.level();
        let inherit = self.node.level().inheritance.bonds.inherit;
        let phase = (parent.lifespan.age % SUBTICKS) as f32;
        // One that has died stays as it last was.
        let last_elapsed = level.timing.map_or(f32::MAX, |timing| parent.row.number(timing.last_age) - phase);
        let elapsed = parent.lifespan.elapsed().min(last_elapsed);
        let detail = Detail { axes: self.node.has_axes, color: inherit.color != Bond::Never };
        let now = inherited_frame(parent_node, parent.row, elapsed, detail);

        let keeps_axes = [inherit.rotation, inherit.scale].contains(&Bond::Birth) && level.bounds.axes_change();
        let needs_path = (inherit.position == Bond::Birth || self.node.emit.is_spaced()) && level.bounds.moves;
        let elapsed_before = (parent.lifespan.elapsed() - SUBTICKS as f32).max(-phase);
        if !(keeps_axes || needs_path) || elapsed_before >= elapsed {
            return (elapsed, [now; 2]);
        }
        let row_before = parent.row_before.as_deref_mut().unwrap_or(parent.row);
        let before =
            inherited_frame(parent_node, row_before, elapsed_before, Detail { axes: keeps_axes, color: false });
        (elapsed, [now, if keeps_axes { before } else { Frame { position: before.position, ..now } }])
    }

    /// Where a parent with these frames is in the world, and how far it has moved there in this tick.
    fn parent_path(&self, parent_node: &Node, origin: DVec3, [now, before]: [&Frame<f32>; 2]) -> (DVec3, Vec3) {
        let scale = self.instance.scale;
        let position = self.transform.now.to_world(parent_node.space, origin, scale, now.position.into());
        let start = self.transform.before.to_world(parent_node.space, origin, scale, before.position.into());
        (position, (position - start).as_vec3())
    }

    /// Counts a tick's releases against the pool and the tick's allowance. Returns those that are to be placed, if any.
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
    fn spawn(&mut self, state: &EmitState, releases: Releases, carrier: &Carrier<'_>) -> u32 {
        let Some(at) = self.pool_for(carrier, releases.count) else { return 0 };
        let &mut Self { node, transform, instance, tick, .. } = self;
        let level = node.level();
        let pool = &mut self.state.pools[at];
        let conditions = transform.conditions(node, pool.origin, instance.scale, self.context.world);
        let placer = Placer::new(node, transform, carrier, pool.origin, instance.scale);
        let row = &mut self.rows.row[..];
        let unstepped = &mut self.rows.unstepped;
        let followed = carrier.lineage.map_or(&Frame::IDENTITY, |lineage| &lineage.now);
        if let Some(lineage) = carrier.lineage.filter(|_| node.kernel.follows()) {
            let width = lineage.node.frame_width;
            row[..width].copy_from_slice(&lineage.row[..width]);
            lineage.node.kernel.hand_down(row, lineage.elapsed);
        }

        let drivers = Drivers { parameters: &instance.parameters, time: releases.time };
        let per_second =
            if level.inheritance.bonds.inherit.between_ticks { 1.0 / carrier.seconds.max(1e-9) } else { 0.0 };
        let mut origin = placer.origin(tick);
        let mut longest = 0;
        for nth in 0..releases.count {
            let index = releases.first_index.wrapping_add(nth);
            let seed = derive_seed(state.seed, index.into());
            let seconds_ago = releases.seconds_ago(nth);
            origin.seconds_ago = seconds_ago;
            placer.place(&mut origin, seconds_ago * per_second);
            let chance =
                &mut Chance { random: Random::new(seed), particle_seed: seed, emitter_seed: state.seed, drivers };
            let newborn = node.birth.spawn(row, (level, node.appearance.birth_color.as_ref()), &origin, index, chance);
            if node.snaps_to_ground {
                snap_to_ground(node, row, followed, &conditions, &transform.now.axes);
            }
            if !node.children.is_empty() {
                (*row).clone_into(unstepped);
            }
            let outcome = first_step(node, row, followed, &conditions, seconds_ago);
            self.counters.out_of_reach += u64::from(outcome.lost);
            if outcome.dead || newborn.end <= newborn.phase {
                continue;
            }

            let parent = carrier.lineage.map_or(0, |lineage| lineage.serial);
            let arrival = Arrival { newborn, row, parent, follows_sibling: longest > 0 };
            if let Some(stepped) = &mut pool.stepped {
                stepped.add(node, &arrival, unstepped, self.state.born, seed);
            }
            if let (Some(stream), Some(coding)) = (&mut pool.stream, &node.coding) {
                stream.add(coding, &arrival, self.scratch);
            }
            self.state.born = self.state.born.wrapping_add(1);
            self.counters.births += 1;
            longest = longest.max(newborn.end - newborn.phase);
        }
        longest
    }

    /// The newest pool whose origin is near enough to the carrier for `f32`, or a new one. With neither, the births are
    /// counted as dropped.
    #[inline(always)]
    fn pool_for(&mut self, carrier: &Carrier<'_>, births: u32) -> Option<usize> {
        let near = f64::from(self.node.reach * self.instance.scale) / 4.0;
        let parents_origin = carrier.lineage.filter(|_| self.node.is_attached()).map(|lineage| lineage.origin);
        let suits = |pool: &Pool| match parents_origin {
            _ if self.node.space != Space::World => true,
            Some(origin) => pool.origin == origin,
            None => pool.origin.distance_squared(carrier.position) < near * near,
        };
        let own_origin = if self.node.space == Space::World { carrier.position } else { self.transform.now.position };
        self.state.pools.iter().rposition(suits).or_else(|| self.add_pool(parents_origin.unwrap_or(own_origin), births))
    }

    #[cold]
    fn add_pool(&mut self, origin: DVec3, births: u32) -> Option<usize> {
        // An emitter may stand at the world's edge, and its parts a little beyond.
        if !origin.abs().cmple(DVec3::splat(2.0 * limits::WORLD_METRES_MAX)).all() {
            self.counters.out_of_reach += u64::from(births);
            return None;
        }
        if self.state.pools.len() == POOLS_MAX {
            self.counters.births_over_cap += u64::from(births);
            return None;
        }
        let id = self.state.next_id(self.serial, self.node_index);
        let conditions = self.transform.conditions(self.node, origin, self.instance.scale, self.context.world);
        let mut pool = Pool::new(id, origin, (self.node, self.instance), &conditions, (self.context.engine, self.tick));
        pool.follow_pose(self.node, self.transform, self.instance);
        self.state.pools.reserve_exact(1);
        self.state.pools.push(pool);
        Some(self.state.pools.len() - 1)
    }
}
