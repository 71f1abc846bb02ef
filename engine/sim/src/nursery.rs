//! Turns an emitter's releases into particles in the right pool: roots along their emitter's path, and children along
//! their parents'.

use emberline_codec::SUBTICKS;
use emberline_effects::format::{Space, When};
use emberline_proto::Tick;
use glam::{DVec3, Vec3};

use crate::Counters;
use crate::batch::Context;
use crate::math::{V3, derive_seed};
use crate::mount::Mount;
use crate::owners::Instance;
use crate::particles::{BirthPlace, EmitState, Ghost, Inputs, Releases, Site, Surroundings, Window};
use crate::pool::{POOLS_MAX, Pool, Pools};
use crate::program::{Drivers, Node};
use crate::rig::Activity;
use crate::tracks::Scratch;

/// One node of one rig, while it is born into.
pub(crate) struct Nursery<'a> {
    pub(crate) context: &'a Context<'a>,
    /// By the rig's own clock.
    pub(crate) tick: Tick,
    pub(crate) activity: Activity,
    pub(crate) node: &'a Node,
    pub(crate) node_index: usize,
    pub(crate) instance: &'a Instance,
    pub(crate) mount: &'a Mount,
    pub(crate) serial: u64,
    pub(crate) pools: &'a mut Pools,
    /// How many more particles the node may have.
    pub(crate) room: usize,
    pub(crate) scratch: &'a mut Scratch,
    pub(crate) counters: &'a mut Counters,
}

/// What emits, and how it moved through the tick.
struct Carrier<'a> {
    /// In the world, at the tick's end.
    position: DVec3,
    /// Its movement in the world during the last `seconds`.
    step: Vec3,
    seconds: f32,
    /// In the world.
    velocity: Vec3,
    tint: Vec3,
    /// For followers: the ancestors' states, and the origin that those are about.
    ghosts: &'a [Ghost<f32>],
    origin: Option<DVec3>,
}

impl Nursery<'_> {
    /// Runs a root emitter through its tick number `ticks`.
    #[inline(always)]
    pub(crate) fn emit_root(&mut self, state: &mut EmitState, ticks: u64) {
        let seconds = self.context.tick_seconds;
        let step = if self.mount.moving { self.mount.step() } else { Vec3::ZERO };
        let metres = if self.mount.moving { step.length() } else { 0.0 };
        let window = Window { end: ticks as f64 * seconds, age: (ticks - 1) as f64 * seconds, seconds, metres };
        if self.activity == Activity::Hidden {
            return self.node.emit.skip(state, window);
        }
        let releases = self.node.emit.release(state, window, &self.instance.parameters, self.room);
        let (position, seconds) = (self.mount.now.position, self.node.tick_seconds);
        let carrier =
            Carrier { position, step, seconds, velocity: step / seconds, tint: Vec3::ONE, ghosts: &[], origin: None };
        self.bear(state, releases, &carrier);
    }

    /// Runs a child emitter, its parent's `nth`, at each particle of one of the parent's pools.
    pub(crate) fn emit_children(&mut self, parent_node: &Node, nth: usize, parent_pool: &mut Pool) {
        let Some(parents) = parent_pool.plain.as_mut().filter(|_| self.activity != Activity::Hidden) else { return };
        let (rule, mount, scale, space) = (&self.node.emit, self.mount, self.instance.scale, parent_node.space);
        let subtick_seconds = self.context.tick_seconds / f64::from(SUBTICKS);
        for at in 0..parents.parents() {
            let (hit, died) = parents.fate(at);
            let emits = match rule.when {
                When::Life => !died,
                When::Death => died,
                When::Bounce => hit,
            };
            if !emits {
                continue;
            }
            let parent = parents.parent(at, parent_node);
            let position = mount.now.to_world(space, parent_pool.origin, scale, parent.body.position.into());
            let step = (position - mount.before.to_world(space, parent_pool.origin, scale, parent.start)).as_vec3();
            let (end, seconds) =
                [parent.age, parent.age.min(SUBTICKS)].map(|subticks| f64::from(subticks) * subtick_seconds).into();
            let (state, parameters) = (&mut parent.emitters[nth], &self.instance.parameters);
            let releases = match rule.when {
                When::Life => {
                    rule.release(state, Window { end, age: end, seconds, metres: step.length() }, parameters, self.room)
                }
                When::Death | When::Bounce => rule.release_burst(state, end, parameters, self.room),
            };
            let ghosts = &parent.ghosts[..self.node.ancestors.len()];
            let carrier = Carrier {
                position,
                step,
                seconds: seconds as f32,
                velocity: mount.now.turn(space, Vec3::from(parent.body.velocity) * scale),
                tint: parent.tint,
                ghosts,
                origin: (!ghosts.is_empty()).then_some(parent_pool.origin),
            };
            self.bear(state, releases, &carrier);
        }
    }

    #[inline(always)]
    fn bear(&mut self, state: &mut EmitState, releases: Releases, carrier: &Carrier<'_>) {
        self.counters.births_over_cap += u64::from(releases.over_cap);
        if releases.count == 0 {
            return;
        }
        // Even a birth that dies at once takes room for this tick, which bounds the tick's work.
        self.room -= releases.count as usize;
        let first = state.born;
        state.born = first.wrapping_add(releases.count);
        if self.activity == Activity::Unseen {
            return;
        }
        let Some(pool) = self.pool_for(carrier) else {
            self.counters.births_over_cap += u64::from(releases.count);
            return;
        };
        let (node, mount, scale) = (self.node, self.mount, self.instance.scale);
        let pool = &mut self.pools.list[pool];
        let per_metre = 1.0 / scale;
        // In any other space the emitter, or the parent, is the origin.
        let free = node.space == Space::World && carrier.ghosts.is_empty();
        let (end, step) = match free {
            true => ((carrier.position - pool.origin).as_vec3() * per_metre, carrier.step * per_metre),
            false => (Vec3::ZERO, Vec3::ZERO),
        };
        let mut place = BirthPlace {
            position: end,
            axes: node.axes,
            velocity: mount.now.turn_back(node.space, carrier.velocity) * per_metre,
            movement: mount.now.turn_back(node.space, mount.movement) * per_metre,
            tint: carrier.tint,
            around: Surroundings { scenery: &self.context.world.scenery, site: Site { origin: pool.origin, scale } },
        };
        let drivers = Drivers { parameters: &self.instance.parameters, time: releases.time };
        // The emitter drags a particle only from its second step.
        let inputs = Inputs { carry: V3::default(), ..pool.inputs };
        let clock = node.motion.clock(Tick(self.tick.0 - 1));
        let (per_second, subticks_per_second) = (1.0 / carrier.seconds.max(1e-9), SUBTICKS as f32 / node.tick_seconds);

        for nth in 0..releases.count {
            let (index, seconds_ago) = (first.wrapping_add(nth), releases.seconds_ago(nth));
            let back = seconds_ago * per_second;
            place.position = end - step * back;
            if node.space != Space::Local {
                place.axes = mount.axes(back);
            }
            if node.parent.is_some() {
                let turn = if node.space == Space::Local { glam::Mat3::IDENTITY } else { place.axes };
                (place.position, place.axes) = (place.position + turn * node.offset, turn * node.axes);
            }
            let seed = derive_seed(state.seed, index.into());
            let mut newborn = node.birth.bear(seed, index, &place, drivers);
            node.birth.share_life(&mut newborn, state.seed, drivers);
            let phase = ((seconds_ago * subticks_per_second) as u32).min(SUBTICKS - 1);
            let terms = node.formula.as_ref().map(|formula| formula.bear(&mut newborn, &place.axes, seed));
            let start = carrier.ghosts.iter().fold(newborn.body, |body, ghost| body.carried_by(ghost.body)).position;
            let mut dead = newborn.life <= phase;
            if let Some((formula, terms)) = node.formula.as_ref().zip(terms.as_ref()) {
                newborn.body = formula.body(terms, phase as f32);
            } else if seconds_ago > 0.0 {
                let stepped = node.motion.step(newborn.body, &inputs, &place.around, clock, seconds_ago);
                (newborn.body, dead) = (stepped.body, dead | stepped.dead);
            }
            if !node.motion.reaches(newborn.body.position) {
                self.counters.out_of_reach += 1;
            } else if !dead {
                self.counters.births += 1;
                if let Some(plain) = &mut pool.plain {
                    plain.add(node, &newborn, (carrier.ghosts, terms.as_ref()), phase, start.into(), seed);
                }
                if let (Some(tracked), Some(coding)) = (&mut pool.tracked, &node.coding) {
                    tracked.add(
                        (node, coding),
                        &pool.inputs,
                        &newborn,
                        (carrier.ghosts, terms.as_ref()),
                        phase,
                        self.scratch,
                    );
                }
            }
        }
    }

    /// The newest pool whose origin is near enough to the carrier for `f32`, or a new one.
    #[inline(always)]
    fn pool_for(&mut self, carrier: &Carrier<'_>) -> Option<usize> {
        let near = f64::from(self.node.motion.reach * self.instance.scale) / 4.0;
        let suits = |pool: &Pool| match carrier.origin {
            _ if self.node.space != Space::World => true,
            Some(origin) => pool.origin == origin,
            None => pool.origin.distance_squared(carrier.position) < near * near,
        };
        self.pools.list.iter().rposition(suits).or_else(|| self.add_pool(carrier.origin.unwrap_or(carrier.position)))
    }

    #[cold]
    fn add_pool(&mut self, origin: DVec3) -> Option<usize> {
        let at = self.pools.list.len();
        (at < POOLS_MAX).then(|| {
            let (Context { world, engine, .. }, tick) = (*self.context, self.tick);
            let id = self.pools.next_id(self.serial, self.node_index);
            self.pools.list.reserve_exact(1);
            self.pools.list.push(Pool::new(id, origin, (self.node, self.mount, self.instance), world, engine, tick));
            at
        })
    }
}
