//! A stage's instances, by index and by id.

mod attachment;
mod ended_log;
mod ending;

use std::collections::{BTreeMap, HashMap};
use std::ops::{Index, IndexMut};

use glam::DVec3;

pub(super) use self::attachment::{AttachError, CHAIN_LINKS_MAX};
use self::ended_log::EndedLog;
use super::instance::{Instance, InstanceIndex, Life, Target};
use crate::accounting::memory::capacity_bytes;
use crate::input::{Sender, SenderKey};

/// All the instances of one stage.
#[derive(Debug, Default)]
pub(crate) struct Instances {
    /// An instance that has ended stays here until a spawn takes its index from `vacant`.
    list: Vec<Instance>,
    vacant: Vec<InstanceIndex>,
    /// The instances that have an id. The map is only looked up, so its order reaches no output.
    by_id: HashMap<SenderKey, InstanceIndex>,
    /// The instances that have scripts or a ramp of transparency to run, by serial.
    pub(super) scripted: BTreeMap<u64, InstanceIndex>,
    /// The instances that have a clip, a ramp of their model, a spin or a place in the sky, by serial.
    pub(super) animated: BTreeMap<u64, InstanceIndex>,
    /// How many instances games have started in each layer, which numbers their seeds.
    pub(super) spawn_counts: BTreeMap<u32, u64>,
    /// The instances that have been borrowed mutably since the latest tick ended. A tick visits no others.
    touched: Vec<InstanceIndex>,
    pub(crate) ended: EndedLog,
}

impl Index<InstanceIndex> for Instances {
    type Output = Instance;

    #[inline(always)]
    fn index(&self, index: InstanceIndex) -> &Instance {
        &self.list[index.0]
    }
}

impl IndexMut<InstanceIndex> for Instances {
    #[inline(always)]
    fn index_mut(&mut self, index: InstanceIndex) -> &mut Instance {
        self.touch(index);
        &mut self.list[index.0]
    }
}

impl Instances {
    /// Returns how many instances have not ended.
    pub(crate) fn len(&self) -> usize {
        self.list.len() - self.vacant.len()
    }

    /// Returns the instances that have not ended, with their indices.
    pub(crate) fn live(&self) -> impl Iterator<Item = (InstanceIndex, &Instance)> {
        self.indices().zip(&self.list).filter(|(_, instance)| instance.life != Life::Ended)
    }

    /// Makes a list of one instance, for simulating it apart from any stage.
    pub(crate) fn of_one(instance: Instance) -> (Self, InstanceIndex) {
        let mut instances = Self::default();
        let index = instances.insert(instance);
        (instances, index)
    }

    /// Has the next tick, or the rest of this one, visit an instance.
    #[inline(always)]
    pub(crate) fn touch(&mut self, index: InstanceIndex) {
        let was_touched = std::mem::replace(&mut self.list[index.0].is_touched, true);
        if !was_touched {
            self.touched.push(index);
        }
    }

    /// Returns the instances that have been touched, in order of index.
    pub(crate) fn touched(&self) -> Vec<InstanceIndex> {
        let mut touched = self.touched.clone();
        touched.sort_unstable();
        // A spawn may take the index of an instance that was touched as it ended.
        touched.dedup();
        touched
    }

    /// Returns every index of the list, without borrowing it.
    pub(super) fn indices(&self) -> impl Iterator<Item = InstanceIndex> + use<> {
        (0..self.list.len()).map(InstanceIndex)
    }

    /// Finds the instance that has a sender's id.
    pub(crate) fn find(&self, sender: &Sender, id: u64) -> Option<InstanceIndex> {
        self.by_id.get(&sender.key(id)).copied()
    }

    /// Returns where a target of one of `aimer`'s beams is now.
    ///
    /// One that has gone, is hidden or lacks its part is nowhere. So is one that some views of the beam may not see.
    pub(crate) fn target_position(&self, aimer: &Instance, target: &Target) -> Option<DVec3> {
        if let Some(socket) = &target.socket {
            let owner = &self[self.find(&aimer.sender, socket.owner_id)?];
            if owner.effective.is_hidden || !owner.is_seen_from_layer(aimer.layer) {
                return None;
            }
        }
        self.locate(&aimer.sender, target)
    }

    /// Returns where one of a sender's targets is, unless its owner has gone, has no place or lacks the part.
    pub(crate) fn locate(&self, sender: &Sender, target: &Target) -> Option<DVec3> {
        let Some(socket) = &target.socket else { return Some(target.position) };
        let owner = &self[self.find(sender, socket.owner_id)?];

        let part = owner.part(&socket.part).filter(|_| owner.has_place())?;
        Some(owner.to_world(part.transform_point(target.position)))
    }

    /// Adds an instance, under the owner that its link names. An older instance of the same id is replaced.
    pub(super) fn insert(&mut self, instance: Instance) -> InstanceIndex {
        let index = self.vacant.pop().unwrap_or(InstanceIndex(self.list.len()));
        if let Some(link) = &instance.link {
            self[link.owner].extras_mut().children.push(index);
        }
        let is_anonymous = instance.id == 0;
        let replaced = if is_anonymous { None } else { self.by_id.insert(instance.sender.key(instance.id), index) };
        match self.list.get_mut(index.0) {
            Some(ended) => *ended = instance,
            None => self.list.push(instance),
        }
        self.touch(index);
        if let Some(replaced) = replaced {
            self.wind_down(replaced, Life::Replaced);
        }
        index
    }

    /// Has each tick run an instance's scripts, until it has none left.
    pub(super) fn mark_scripted(&mut self, index: InstanceIndex) {
        self.scripted.insert(self[index].serial, index);
    }

    /// Has each tick animate an instance, until it comes to rest.
    pub(crate) fn mark_animated(&mut self, index: InstanceIndex) {
        self.animated.insert(self[index].serial, index);
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let mut bytes = capacity_bytes(&self.list) + self.by_id.capacity() * size_of::<(SenderKey, InstanceIndex)>();
        for instance in &self.list {
            bytes += capacity_bytes(&instance.parameters) + instance.text.as_deref().map_or(0, str::len);
            bytes += instance.extras.as_deref().map_or(0, size_of_val);
            bytes += instance.link.as_deref().map_or(0, size_of_val);
        }
        bytes
    }
}
