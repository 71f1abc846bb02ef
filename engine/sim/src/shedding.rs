//! Keeps a stage within its budget of particles.
//!
//! A rig that is shed is not drawn and bears nothing, so its particles die out. It returns when there is room for as
//! many as it had. The choice reads only priorities, serials and counts, so it is the same on every run.

use std::cmp::Reverse;

use crate::Stage;

/// Rigs return only while all then fits this many tenths of the budget.
const RETURNING_TENTHS: usize = 9;
/// Ticks between looks at a stage that is within its budget.
const RETURN_PERIOD: u64 = 30;

/// What the last look left.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shedding {
    pub(crate) rigs: usize,
    /// The lowest priority that plays, while the stage is at its budget.
    pub(crate) floor: Option<i32>,
    pub(crate) bytes_max: Option<u64>,
}

/// What a particle is accounted at.
const PARTICLE_BYTES: usize = 200;

impl Stage {
    /// How many root emitters are shed now.
    pub fn emitters_shed(&self) -> usize {
        self.shedding.rigs
    }

    /// The budget of memory that is in force.
    pub fn budget_bytes(&self) -> usize {
        self.options.bytes_max.min(self.shedding.bytes_max.map_or(usize::MAX, |bytes| bytes as usize))
    }

    /// Replaces [`crate::Options::workers`], which changes nothing that the stage produces.
    pub fn set_workers(&mut self, workers: Option<crate::Workers>) {
        self.options.workers = workers;
    }

    pub(crate) fn budget_particles(&self) -> usize {
        self.options.particles_max.min(self.budget_bytes() / PARTICLE_BYTES)
    }

    /// Sheds the lowest priority first and, among equals, the newest.
    pub(crate) fn shed(&mut self) {
        let (budget, tick) = (self.budget_particles(), self.tick());
        self.counters.bytes = self.counters.particles.min(budget) * PARTICLE_BYTES;
        self.shedding.floor = None;
        if self.counters.particles < budget && (self.shedding.rigs == 0 || !tick.0.is_multiple_of(RETURN_PERIOD)) {
            return;
        }
        let instances = &self.instances;
        let mut rigs: Vec<_> = self.groups.values_mut().flatten().flat_map(|group| &mut group.rigs).collect();
        rigs.sort_unstable_by_key(|rig| (Reverse(instances[rig.instance].priority), rig.serial));
        let (mut held, mut is_full, mut floor, mut shed) = (0, false, None, 0);
        for rig in rigs {
            let (instance, live) = (&instances[rig.instance], rig.live());
            let needs = live.max(rig.needs);
            is_full |= !rig.is_shed && held + live > budget;
            let returns = !is_full && held + needs <= budget / 10 * RETURNING_TENTHS;
            if is_full && !rig.is_shed {
                (rig.is_shed, rig.needs) = (true, needs);
                let message = || {
                    format!(
                        "the stage is over its budget of {budget} particles, and has shed {:?}",
                        instance.effect.name()
                    )
                };
                self.notices.raise("particle-budget", instance.effect.name(), tick, message);
                self.notices.total -= 1;
                self.counters.particles_shed += live as u64;
            } else if rig.is_shed && !returns {
                shed += 1;
                continue;
            }
            rig.is_shed = is_full;
            // One that has returned counts as what it will grow to.
            held += if is_full { 0 } else { needs };
            shed += usize::from(is_full);
            floor = if is_full { floor } else { Some(instance.priority) };
        }
        self.shedding = Shedding { rigs: shed, floor, ..self.shedding };
    }
}
