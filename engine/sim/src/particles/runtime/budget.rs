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
use crate::scene::{Instance, InstanceIndex, Instances};

/// Emitters return only while all then fits this many tenths of the budget.
const RETURNING_TENTHS: usize = 9;
/// For this many ticks after shedding, the stage refuses spawns that it would shed. Then the shed may return.
const PRESSURE_TICKS: u64 = 30;

/// What one instance's plays of variants take. Viewers decode their particles, so those count as live ones do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CachedLoad {
    pub(crate) instance: InstanceIndex,
    pub(crate) load: Load,
}

/// What a review has shed.
#[derive(Debug, Default)]
pub(crate) struct Shed {
    /// The number of particles that it freed.
    pub(crate) particles: u64,
    /// The instances whose plays of variants must go.
    pub(crate) cached_instances: Vec<InstanceIndex>,
}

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

    /// Whether the stage has lately had to shed something, or some emitter waits to return.
    pub(super) fn is_shedding(&self) -> bool {
        self.pressure.is_some() || self.waiting > 0
    }

    /// Sheds the emitters that do not fit, or else brings back those that do. The plays of variants rank among them.
    pub(super) fn review(
        &mut self,
        mut emitters: Vec<(&Tree, &mut EmitterInstance)>,
        cached: Vec<CachedLoad>,
        instances: &Instances,
        budget: Load,
        tick: Tick,
        notices: &mut Notices,
    ) -> Shed {
        // Those that are to be kept come first: the highest priority and, among equals, the oldest.
        let rank = |index: InstanceIndex| (Reverse(instances[index].priority), instances[index].serial);
        emitters.sort_unstable_by_key(|(_, emitter)| (rank(emitter.instance), emitter.serial));
        let live = emitters.iter_mut().map(|(tree, emitter)| (emitter.instance, emitter.load, Some((*tree, emitter))));
        let mut holders: Vec<_> = live.chain(cached.iter().map(|plays| (plays.instance, plays.load, None))).collect();
        holders.sort_by_key(|&(index, ..)| rank(index));

        let mut held = Load::default();
        let mut shed = Shed::default();
        for (index, load, emitter) in holders.into_iter().filter(|(_, load, _)| load.bytes > 0) {
            let wanted = held + load;
            if wanted.fits(budget) {
                held = wanted;
                continue;
            }
            self.note_pressure(&instances[index], wanted.passed_limit(budget), tick, notices);
            shed.particles += load.particles as u64;
            match emitter {
                Some((tree, emitter)) if tree.is_lasting => emitter.shed(),
                Some((_, emitter)) => emitter.end(),
                None => shed.cached_instances.push(index),
            }
        }
        self.restart_what_fits(emitters, instances, held, budget);
        shed
    }

    fn note_pressure(&mut self, instance: &Instance, limit: String, tick: Tick, notices: &mut Notices) {
        let name = instance.effect.name();
        notices.raise_uncounted("particle-budget", name, tick, || {
            format!("the stage is over its budget of {limit}, and has shed {name:?}")
        });
        // The first to be shed in a tick has the highest priority of those that are.
        if self.pressure.as_ref().is_none_or(|pressure| pressure.tick != tick) {
            self.pressure = Some(Pressure { tick, priority: instance.priority, limit });
        }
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
