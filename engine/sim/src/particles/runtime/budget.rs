//! Keeps a stage within its budgets of particles and of memory.
//!
//! At the end of a tick that leaves the stage over a budget, emitter instances are *shed*: the lowest priority first
//! and, among equals, the newest. Their particles are freed at once. One that would have ended by itself is over. One
//! that lasts until it is stopped starts again when there is room for as much as it had.
//!
//! The choice reads only priorities, serials and counts, so it is the same on every run.

use std::cmp::Reverse;

use emberline_proto::Tick;

use super::emitter::{Activity, EmitterInstance};
use super::load::Load;
use crate::accounting::Notices;
use crate::particles::compile::Tree;
use crate::scene::Instances;

/// Emitters return only while all then fits this many tenths of the budget.
const RETURNING_TENTHS: usize = 9;
/// For this many ticks after shedding, the stage refuses spawns that it would shed. Then the shed may return.
const PRESSURE_TICKS: u64 = 30;

/// The latest tick that shed something.
#[derive(Clone, Debug)]
struct Pressure {
    tick: Tick,
    /// The highest priority that was shed.
    priority: i32,
    /// The limit that the stage was over, in words for a refusal.
    limit: String,
}

/// What a stage remembers of its shedding.
#[derive(Debug, Default)]
pub(super) struct Shedder {
    /// How many emitter instances wait to return, as of the latest review.
    pub(super) waiting: usize,
    pressure: Option<Pressure>,
}

impl Shedder {
    /// Returns the limit that an instance of this priority would be shed for, if the stage has lately been at one.
    pub(super) fn limit_against(&self, priority: i32) -> Option<&str> {
        let pressure = self.pressure.as_ref()?;
        (priority <= pressure.priority).then_some(&pressure.limit)
    }

    /// Forgets a shedding that is long past, and returns whether a stage with this load needs [`Shedder::review`].
    pub(super) fn is_due(&mut self, load: Load, budget: Load, tick: Tick) -> bool {
        if self.pressure.as_ref().is_some_and(|pressure| tick.0 - pressure.tick.0 >= PRESSURE_TICKS) {
            self.pressure = None;
        }
        !load.fits(budget) || (self.waiting > 0 && tick.0.is_multiple_of(PRESSURE_TICKS))
    }

    /// Sheds what does not fit, or else brings back what does. Returns how many particles it freed.
    pub(super) fn review(
        &mut self,
        mut emitters: Vec<(&Tree, &mut EmitterInstance)>,
        instances: &Instances,
        budget: Load,
        tick: Tick,
        notices: &mut Notices,
    ) -> u64 {
        // Those that are to be kept come first: the highest priority and, among equals, the oldest.
        emitters.sort_unstable_by_key(|(_, emitter)| (Reverse(instances[emitter.instance].priority), emitter.serial));
        let mut held = Load::default();
        let mut freed = 0;
        for (tree, emitter) in emitters.iter_mut().filter(|(_, emitter)| emitter.load.bytes > 0) {
            let wanted = held + emitter.load;
            if wanted.fits(budget) {
                held = wanted;
                continue;
            }
            let instance = &instances[emitter.instance];
            let limit = wanted.passed_limit(budget);
            let name = instance.effect.name();
            notices.raise_uncounted("particle-budget", name, tick, || {
                format!("the stage is over its budget of {limit}, and has shed {name:?}")
            });
            // The first to be shed in a tick has the highest priority of those that are.
            if self.pressure.as_ref().is_none_or(|pressure| pressure.tick != tick) {
                self.pressure = Some(Pressure { tick, priority: instance.priority, limit });
            }
            freed += emitter.load.particles as u64;
            if tree.is_lasting { emitter.shed() } else { emitter.end() }
        }
        self.restart_what_fits(emitters, instances, held, budget);
        freed
    }

    /// Restarts the shed emitters, in order, that there is room for beside what is `held`. Counts the rest.
    fn restart_what_fits(
        &mut self,
        emitters: Vec<(&Tree, &mut EmitterInstance)>,
        instances: &Instances,
        mut held: Load,
        budget: Load,
    ) {
        self.waiting = 0;
        for (tree, emitter) in emitters {
            let Activity::Shed(needs) = emitter.activity else { continue };
            if self.pressure.is_none() && (held + needs).fits(budget.tenths(RETURNING_TENTHS)) {
                // One that has returned counts as what it will grow to.
                held = held + needs;
                emitter.restart(tree, &instances[emitter.instance]);
            } else {
                self.waiting += 1;
            }
        }
    }
}
