//! Particles that are stepped one by one, tick by tick: those that carry emitters or report their hits, and all of the
//! reference engine's.
//!
//! A row that has no state needs no stepping, so such a particle only ages here. Its transform is worked out when a
//! child is born from it.

use emberline_codec::SUBTICKS;

use super::hits::HitWatch;
use crate::accounting::memory::capacity_bytes;
use crate::math::derive_seed;
use crate::particles::compile::Node;
use crate::particles::encode::{Arrival, Conditions};
use crate::particles::lifecycle::{Endings, Identity, Lifespan, Parenthood};
use crate::particles::row::RowTable;
use crate::particles::spawn::EmitState;
use crate::particles::update::{
    BodyModule, Detail, Environment, Inputs, NoObstacles, Obstacles, Outcome, Surroundings,
};

/// A particle as one of its child emitters sees it.
pub(crate) struct Parent<'a> {
    pub(crate) lifespan: Lifespan,
    pub(crate) parenthood: &'a mut Parenthood,
    /// The state of that child emitter at this particle.
    pub(crate) emitter: &'a mut EmitState,
    pub(crate) row: &'a mut [f32],
    /// The row at the tick before, or at the birth if that was in this tick; `None` if it never changes.
    pub(crate) row_before: Option<&'a mut [f32]>,
}

/// A particle that has not ended.
pub(crate) struct LivingParticle<'a> {
    pub(crate) lifespan: Lifespan,
    pub(crate) identity: Identity,
    pub(crate) row: &'a [f32],
}

/// What a tick did to a buffer's stepped particles.
#[derive(Clone, Copy, Default)]
pub(crate) struct Aged {
    /// How many take up room: all but those that time or a rule has ended. A death by motion makes room a tick later.
    pub(crate) occupied: usize,
    /// How many passed what the stream can carry.
    pub(crate) lost: u64,
}

/// The stepped particles of one buffer, in no order. Each list has one entry for each slot.
#[derive(Debug)]
pub(crate) struct SteppedParticles {
    lifespans: Vec<Lifespan>,
    identities: Vec<Identity>,
    rows: RowTable,
    /// What each particle keeps for its emitters. It is empty unless the node has children.
    parenthoods: Vec<Parenthood>,
    /// For each particle, the state of one emitter for each child node.
    emitters: Vec<EmitState>,
    /// Each particle's row at the tick before, if it has children and its row changes.
    rows_before: RowTable,
    /// The slots that ended in this tick, in ascending order. They stay until their children have seen them.
    ended: Vec<usize>,
    /// The index that the next birth takes.
    next_index: u32,
}

impl SteppedParticles {
    /// Keeps the first `width` columns of each row.
    pub(crate) fn new(node: &Node, width: usize) -> Self {
        let remembers = !node.children.is_empty() && !node.kernel.state.is_empty();
        Self {
            lifespans: Vec::new(),
            identities: Vec::new(),
            rows: RowTable::new(width),
            parenthoods: Vec::new(),
            emitters: Vec::new(),
            rows_before: RowTable::new(if remembers { width } else { 0 }),
            ended: Vec::new(),
            next_index: 0,
        }
    }

    #[inline(always)]
    pub(crate) fn live(&self) -> usize {
        self.lifespans.len() - self.ended.len()
    }

    /// Takes a birth. `row_before` is its row before the step to the end of its tick.
    #[inline(always)]
    pub(crate) fn add(&mut self, node: &Node, arrival: &Arrival<'_>, row_before: &[f32], serial: u32, seed: u64) {
        let slot = self.lifespans.len();
        let newborn = &arrival.newborn;
        self.lifespans.push(Lifespan { age: newborn.phase, end: newborn.end });
        self.identities.push(Identity { index: self.next_index, parent: arrival.parent });
        self.next_index = self.next_index.wrapping_add(1);
        self.rows.put(slot, arrival.row);
        if !node.children.is_empty() {
            let tint = newborn.tint;
            self.parenthoods.push(Parenthood {
                serial,
                tint,
                busy_until: newborn.phase,
                lineage_ticks: arrival.lineage_ticks,
                has_hit: false,
                has_ended: false,
            });
            self.emitters.extend((0..node.children.len() as u64).map(|nth| EmitState::new(derive_seed(seed, nth))));
            self.rows_before.put(slot, row_before);
        }
    }

    /// Removes the particles that ended in the tick before.
    fn remove_ended(&mut self, children: usize) {
        // Going from the highest slot down, no removal moves a particle that is still to be removed.
        while let Some(slot) = self.ended.pop() {
            self.lifespans.swap_remove(slot);
            self.identities.swap_remove(slot);
            self.rows.swap_remove(slot);
            if children > 0 {
                self.parenthoods.swap_remove(slot);
                self.rows_before.swap_remove(slot);
                let last = self.emitters.len() - children;
                self.emitters.copy_within(last.., slot * children);
                self.emitters.truncate(last);
            }
        }
    }

    /// Adds to `indices` the particles whose children are all over. `busy` is the sorted serials of those known to have
    /// one.
    pub(crate) fn list_childless(&self, busy: &[u32], indices: &mut Vec<u32>) {
        for (slot, parenthood) in self.parenthoods.iter().enumerate().filter(|(_, parenthood)| !parenthood.has_ended) {
            if self.lifespans[slot].age >= parenthood.busy_until && busy.binary_search(&parenthood.serial).is_err() {
                indices.push(self.identities[slot].index);
            }
        }
        indices.sort_unstable();
    }

    /// Returns the serials of the particles that ended in this tick.
    pub(crate) fn ended_serials(&self) -> impl Iterator<Item = u32> {
        self.ended.iter().map(|&slot| self.parenthoods[slot].serial)
    }

    /// Returns each particle that has not ended.
    pub(crate) fn living(&self) -> impl Iterator<Item = LivingParticle<'_>> {
        let slots = (0..self.lifespans.len()).filter(|slot| self.ended.binary_search(slot).is_err());
        slots.map(|slot| LivingParticle {
            lifespan: self.lifespans[slot],
            identity: self.identities[slot],
            row: self.rows.row(slot),
        })
    }

    /// Returns how many particles with emitters were alive in this tick.
    #[inline(always)]
    pub(crate) fn parent_count(&self) -> usize {
        self.parenthoods.len()
    }

    /// Returns the particle in a slot, as the `nth` of its `children` emitters sees it.
    #[inline(always)]
    pub(crate) fn parent(&mut self, slot: usize, nth: usize, children: usize) -> Parent<'_> {
        Parent {
            lifespan: self.lifespans[slot],
            parenthood: &mut self.parenthoods[slot],
            emitter: &mut self.emitters[slot * children + nth],
            row: self.rows.row_mut(slot),
            row_before: Some(self.rows_before.row_mut(slot)).filter(|row| !row.is_empty()),
        }
    }

    /// Takes every particle through one tick.
    #[inline(never)]
    pub(super) fn step(
        &mut self,
        node: &Node,
        conditions: &Conditions<'_>,
        endings: &Endings<'_>,
        mut watch: HitWatch<'_>,
    ) -> Aged {
        self.remove_ended(node.children.len());
        if !node.children.is_empty() && !node.kernel.state.is_empty() {
            self.rows_before.copy_from(&self.rows);
        }
        let around = Surroundings::new(conditions.scenery, conditions.site);
        let limits = node.limits();
        match node.kernel.bare_body().filter(|_| !node.reports_hits) {
            Some(body) if node.kernel.reads.ground && around.scenery.has_solids() => {
                self.step_bodies(node, body, &conditions.inputs, &around)
            }
            Some(body) => self.step_bodies(node, body, &conditions.inputs, &NoObstacles),
            None if node.kernel.state.is_empty() && !limits.any() => {
                self.step_each(node, endings, |_, _| Outcome::uneventful(0.0))
            }
            None => {
                let detail = Detail { axes: limits.axis.is_some(), color: false };
                self.step_each(node, endings, |row, elapsed| {
                    let now = watch.step(conditions, |obstacles| {
                        let environment = Environment { inputs: &conditions.inputs, obstacles };
                        node.kernel.run_scalar(row, elapsed, Some(&environment), detail)
                    });
                    now.outcome.or_lost(!limits.hold(&now.transform))
                })
            }
        }
    }

    /// Steps bare bodies, which have no children and no rules for ending.
    // A loop with no call to the collision code keeps a body in registers, and takes half the time.
    #[inline(never)]
    fn step_bodies(
        &mut self,
        node: &Node,
        module: &BodyModule,
        inputs: &Inputs<f32>,
        obstacles: &impl Obstacles<f32>,
    ) -> Aged {
        let limits = node.limits();
        let seconds = node.modules().tick_seconds;
        let mut aged = Aged { occupied: self.lifespans.len(), lost: 0 };
        for (slot, (lifespan, row)) in self.lifespans.iter_mut().zip(self.rows.rows_mut()).enumerate() {
            lifespan.age += SUBTICKS;
            if lifespan.age >= lifespan.end {
                aged.occupied -= 1;
                self.ended.push(slot);
                continue;
            }
            let clock = module.take_clock(row);
            let stepped = module.forces.step(module.stored(row), inputs, obstacles, clock, seconds);
            module.store(row, stepped.body);
            let is_too_fast = !limits.hold_speed(stepped.body.velocity);
            if stepped.dead || is_too_fast {
                aged.lost += u64::from(is_too_fast || !module.forces.reaches(stepped.body.position));
                self.ended.push(slot);
            }
        }
        aged
    }

    /// Ages each particle, and has `step` take its row to a number of subticks after the tick that it was made in.
    #[inline(always)]
    fn step_each(
        &mut self,
        node: &Node,
        endings: &Endings<'_>,
        mut step: impl FnMut(&mut [f32], f32) -> Outcome<f32>,
    ) -> Aged {
        let mut aged = Aged { occupied: self.lifespans.len(), lost: 0 };
        // An animated particle still moves and emits in the tick that it ends in.
        let moves_to_the_end = node.birth.lives.is_whole_ticks && !node.children.is_empty();
        let has_endings = endings.any();
        for (slot, lifespan) in self.lifespans.iter_mut().enumerate() {
            lifespan.age += SUBTICKS;
            let is_ruled_out =
                has_endings && endings.include(self.identities[slot].index, Some(self.identities[slot].parent));
            let is_over = lifespan.age >= lifespan.end || is_ruled_out;
            let mut outcome = Outcome::uneventful(0.0);
            if !is_over || moves_to_the_end {
                outcome = step(self.rows.row_mut(slot), lifespan.elapsed());
            }
            if is_over || outcome.dead {
                self.ended.push(slot);
                aged.occupied -= usize::from(is_over);
                aged.lost += u64::from(outcome.lost && !is_over);
            }
            if let Some(parenthood) = self.parenthoods.get_mut(slot) {
                parenthood.has_hit = outcome.hit;
                parenthood.has_ended = is_over || outcome.dead;
            }
        }
        aged
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let own = capacity_bytes(&self.lifespans) + capacity_bytes(&self.identities) + capacity_bytes(&self.ended);
        let for_children = capacity_bytes(&self.parenthoods) + capacity_bytes(&self.emitters);
        size_of::<Self>() + own + for_children + self.rows.heap_bytes() + self.rows_before.heap_bytes()
    }
}
