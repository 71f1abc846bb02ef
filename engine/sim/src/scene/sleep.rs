//! Lets what is still sleep, so that a tick visits only what changes.
//!
//! # How it works
//! An instance is *touched* by anything that changes it: an event, a script, or its owner's move. Now and then, each
//! emitter, play and other drawable that would do nothing, and whose instance has long been untouched, is moved to a
//! [`Dormitory`]. No tick looks there. A touch wakes all of the instance's, and so does an alarm that one has set:
//!
//! ```text
//! tick 1        a scorch mark with a life of 600 ticks is spawned
//! tick 32       it falls asleep, with an alarm for tick 600
//! tick 600      the alarm touches its instance; it skips 567 ticks, and runs this one and the next, in which it ends
//! ```
//!
//! Views still get a source that is asleep. [`Sleep`] holds what they cull it by.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use emberline_codec::{Source, SourceId, Summary};
use emberline_proto::Tick;

use super::instance::{Instance, InstanceIndex};

/// Things fall asleep at every so many ticks, and only if their instance has been untouched for nearly as long.
const BEDTIME_TICKS: u64 = 32;
const UNTOUCHED_TICKS_MIN: u64 = BEDTIME_TICKS - 2;

/// Nothing falls asleep that would have to wake sooner than this.
pub(crate) const SLEEP_TICKS_MIN: u64 = 2 * BEDTIME_TICKS;

/// The sources of a stage that are asleep, and the alarms that are set.
#[derive(Debug, Default)]
pub(crate) struct Sleep {
    pub(crate) summaries: BTreeMap<SourceId, Summary>,
    /// The instance of each source that has one. The map is only looked up.
    instances: HashMap<SourceId, InstanceIndex>,
    /// The sources that have woken since the latest tick ended.
    waking: Vec<SourceId>,
    /// The sources that woke in the latest tick, or just before it.
    pub(crate) woken: Vec<SourceId>,
    alarms: BTreeSet<(Tick, InstanceIndex)>,
}

impl Sleep {
    /// Whether things may fall asleep at the end of this tick.
    pub(crate) fn is_bedtime(tick: Tick) -> bool {
        tick.0.is_multiple_of(BEDTIME_TICKS)
    }

    /// Whether an instance has been left alone for long enough that its drawables may sleep.
    pub(crate) fn is_restful(instance: &Instance, tick: Tick) -> bool {
        !instance.is_touched && tick.0 - instance.last_touched.0 >= UNTOUCHED_TICKS_MIN
    }

    /// Notes that a source which views may get has fallen asleep.
    pub(crate) fn add(&mut self, source: &Source, instance: Option<InstanceIndex>) {
        let id = source.header().id;
        self.summaries.insert(id, Summary::of(source));
        self.instances.extend(instance.map(|instance| (id, instance)));
    }

    /// Notes that a source has woken. It does nothing for one that views did not get.
    pub(crate) fn remove(&mut self, source: &Source) {
        let id = source.header().id;
        if self.summaries.remove(&id).is_some() {
            self.instances.remove(&id);
            self.waking.push(id);
        }
    }

    /// Returns the instance of a source that is asleep.
    pub(crate) fn instance_of(&self, id: SourceId) -> Option<InstanceIndex> {
        self.instances.get(&id).copied()
    }

    /// Has an instance touched `ticks` after `now`, unless that is for ever.
    pub(crate) fn set_alarm(&mut self, instance: InstanceIndex, now: Tick, ticks: u64) {
        if let Some(due) = now.0.checked_add(ticks) {
            self.alarms.insert((Tick(due), instance));
        }
    }

    /// Takes an alarm that is due at `tick`, if there is one, and returns its instance.
    pub(super) fn take_due_alarm(&mut self, tick: Tick) -> Option<InstanceIndex> {
        self.alarms.first().filter(|&&(due, _)| due <= tick)?;
        self.alarms.pop_first().map(|(_, instance)| instance)
    }

    pub(crate) fn end_tick(&mut self) {
        self.woken = std::mem::take(&mut self.waking);
    }
}

/// Something that is asleep.
#[derive(Debug)]
pub(crate) struct Sleeper<T> {
    pub(crate) item: T,
    /// The latest tick that it ran.
    pub(crate) since: Tick,
}

/// The things of one kind that are asleep, by their instances.
#[derive(Debug)]
pub(crate) struct Dormitory<T> {
    by_instance: BTreeMap<InstanceIndex, Vec<Sleeper<T>>>,
    count: usize,
}

impl<T> Default for Dormitory<T> {
    fn default() -> Self {
        Self { by_instance: BTreeMap::new(), count: 0 }
    }
}

impl<T> Dormitory<T> {
    pub(crate) fn len(&self) -> usize {
        self.count
    }

    pub(crate) fn insert(&mut self, instance: InstanceIndex, item: T, since: Tick) {
        let sleepers = self.by_instance.entry(instance).or_default();
        // Most instances have one.
        sleepers.reserve_exact(1);
        sleepers.push(Sleeper { item, since });
        self.count += 1;
    }

    /// Takes out all of an instance's.
    pub(crate) fn take(&mut self, instance: InstanceIndex) -> Vec<Sleeper<T>> {
        let sleepers = self.by_instance.remove(&instance).unwrap_or_default();
        self.count -= sleepers.len();
        sleepers
    }

    pub(crate) fn of(&self, instance: InstanceIndex) -> &[Sleeper<T>] {
        self.by_instance.get(&instance).map_or(&[], Vec::as_slice)
    }

    /// Returns the instances that have any.
    pub(crate) fn instances(&self) -> Vec<InstanceIndex> {
        self.by_instance.keys().copied().collect()
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = &T> {
        self.by_instance.values().flatten().map(|sleeper| &sleeper.item)
    }
}
