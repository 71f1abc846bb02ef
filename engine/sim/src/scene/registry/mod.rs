//! A stage's instances, by place and by id, and how they end.

use std::collections::{BTreeMap, HashMap};
use std::ops::{Index, IndexMut};

use emberline_effects::format::Orphaned;
use glam::DVec3;

use super::{Instance, Life, OPACITY, Target};
use crate::Sender;
use crate::memory::capacity_bytes;

#[derive(Debug, Default)]
pub(crate) struct Instances {
    /// An ended instance keeps its place until a spawn takes it from `vacant`.
    pub(crate) list: Vec<Instance>,
    vacant: Vec<usize>,
    /// Only looked up, so its order reaches no output.
    ids: HashMap<(Sender, u64), usize>,
    /// The places of those that have scripts or a ramp to run, by serial.
    pub(super) scripted: BTreeMap<u64, usize>,
    /// Likewise of those with a clip, a ramp of their model, a spin or a place in the sky.
    pub(crate) animated: BTreeMap<u64, usize>,
    /// How many instances games have started.
    pub(super) spawns: u64,
    pub(crate) departed: super::departed::Departed,
}

impl Index<usize> for Instances {
    type Output = Instance;

    fn index(&self, at: usize) -> &Instance {
        &self.list[at]
    }
}

impl IndexMut<usize> for Instances {
    fn index_mut(&mut self, at: usize) -> &mut Instance {
        &mut self.list[at]
    }
}

impl Instances {
    /// Those that have not ended.
    pub(crate) fn len(&self) -> usize {
        self.list.len() - self.vacant.len()
    }

    /// Those that have not ended, with their places.
    pub(crate) fn playing(&self) -> impl Iterator<Item = (usize, &Instance)> {
        self.list.iter().enumerate().filter(|(_, instance)| instance.life != Life::Ended)
    }

    pub(crate) fn find(&self, sender: &Sender, id: u64) -> Option<usize> {
        self.ids.get(&(sender.clone(), id)).copied()
    }

    /// Where a target of one of `aimer`'s beams is now.
    ///
    /// One that has gone, is hidden or lacks its part is nowhere. So is one that some views of the beam may not see.
    pub(crate) fn resolve(&self, aimer: &Instance, target: &Target) -> Option<DVec3> {
        let Some((id, part)) = &target.socket else { return Some(target.position) };
        let owner = &self[self.find(&aimer.sender, *id)?];
        if owner.shown.hidden || !owner.is_seen_from_layer(aimer.layer) {
            return None;
        }
        let (offset, rotation) = owner.part(part)?;
        Some(owner.to_world(offset + rotation * target.position))
    }

    /// Adds an instance, under the owner that its link names. Returns its place.
    pub(crate) fn insert(&mut self, instance: Instance) -> usize {
        let at = self.vacant.pop().unwrap_or(self.list.len());
        if let Some(link) = &instance.link {
            self[link.owner].hold().children.push(at);
        }
        let older = (instance.id != 0).then(|| self.ids.insert((instance.sender.clone(), instance.id), at)).flatten();
        match self.list.get_mut(at) {
            Some(place) => *place = instance,
            None => self.list.push(instance),
        }
        older.into_iter().for_each(|older| self.wind_down(older, Life::Replaced));
        at
    }

    fn is_scripted_child(&self, at: usize) -> bool {
        self[at].link.as_ref().is_some_and(|link| link.slot.is_some())
    }

    /// The children that go along with their owner's end: all but owners that the game has attached.
    pub(crate) fn dependants(&self, at: usize) -> Vec<usize> {
        self[at]
            .children()
            .iter()
            .copied()
            .filter(|&child| !self[child].lasting || self.is_scripted_child(child))
            .collect()
    }

    /// Takes an instance and its dependants to [`Life::Replaced`] or [`Life::Stopped`].
    pub(crate) fn wind_down(&mut self, at: usize, life: Life) {
        let instance = &mut self[at];
        instance.life = instance.life.max(life);
        if let Some(holdings) = &mut instance.holdings {
            holdings.timeline.cancel(life == Life::Stopped || holdings.unready);
        }
        self.dependants(at).into_iter().for_each(|child| self.wind_down(child, life));
    }

    /// Stops all of a sender's instances, and frees their ids.
    pub(crate) fn clear(&mut self, sender: &Sender) {
        self.ids.retain(|(owner, _), _| owner != sender);
        for at in 0..self.list.len() {
            if self[at].sender == *sender && self[at].life < Life::Stopped {
                self.wind_down(at, Life::Stopped);
            }
        }
    }

    /// Removes an instance at once. Each effect on it drains or is freed.
    pub(crate) fn kill(&mut self, at: usize) {
        self[at].life = Life::Killed;
        self.release(at);
    }

    /// Removes an instance at once, with all that its scripts have created.
    pub(crate) fn destroy(&mut self, at: usize) {
        let created: Vec<_> =
            self[at].children().iter().copied().filter(|&child| self.is_scripted_child(child)).collect();
        created.into_iter().for_each(|child| self.destroy(child));
        self.kill(at);
    }

    /// Takes its id, its scripts, its owner and its children from it.
    fn release(&mut self, at: usize) {
        let key = (self[at].sender.clone(), self[at].id);
        if self.ids.get(&key) == Some(&at) {
            self.ids.remove(&key);
        }
        self.scripted.remove(&self.list[at].serial);
        self.animated.remove(&self.list[at].serial);
        self.unlink(at);
        let dependants = self.dependants(at);
        let children = self[at].holdings.take().map(|holdings| holdings.children).unwrap_or_default();
        for &child in &children {
            let child = &mut self[child];
            child.link = None;
            child.placed = false;
            child.changes.pose = true;
        }
        dependants.into_iter().for_each(|child| self.orphan(child));
    }

    fn orphan(&mut self, at: usize) {
        let instance = &mut self[at];
        if instance.effect.file().orphaned == Orphaned::Free {
            return self.destroy(at);
        }
        // It stays as its owner last showed it.
        let shown = instance.shown;
        instance.placed = true;
        instance.hidden = shown.hidden;
        instance.parameters[OPACITY] = shown.opacity;
        instance.hold().body = shown.body;
        instance.hold().transparency = 0.0;
        instance.hold().fade = None;
        self.wind_down(at, Life::Stopped);
    }

    fn is_over(&self, at: usize) -> bool {
        let instance = &self[at];
        let busy = |holdings: &super::instance::Holdings| {
            !holdings.timeline.is_idle() || holdings.children.iter().any(|&child| self.is_scripted_child(child))
        };
        let waits = instance.lasting && instance.life == Life::Playing;
        instance.drawables == 0
            && instance.life != Life::Ended
            && !waits
            && !instance.holdings.as_deref().is_some_and(busy)
    }

    /// Ends a tick, and vacates the places of the instances that have nothing left to do.
    pub(crate) fn end_tick(&mut self, tick: emberline_proto::Tick) {
        self.list.iter_mut().for_each(Instance::end_tick);
        for at in 0..self.list.len() {
            if self.is_over(at) {
                self.departed.add(&self.list[at], tick);
                self.release(at);
                self[at].life = Life::Ended;
                self.vacant.push(at);
            }
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let own = |instance: &Instance| {
            let boxed =
                instance.holdings.as_deref().map_or(0, size_of_val) + instance.link.as_deref().map_or(0, size_of_val);
            capacity_bytes(&instance.parameters) + boxed
        };
        let ids = self.ids.capacity() * size_of::<((Sender, u64), usize)>();
        capacity_bytes(&self.list) + ids + self.list.iter().map(own).sum::<usize>()
    }
}
