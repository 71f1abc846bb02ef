//! How instances end, and what becomes of those that are attached to them.
//!
//! # How it works
//! | the instance is | by | its dependants |
//! | --- | --- | --- |
//! | wound down | a `stop` or `clear` event, a stop hook, or a spawn that takes its id | are wound down too |
//! | killed | a `kill` event | are orphaned: each drains where it is, or is freed, as its file says |
//! | destroyed | a destroy hook | go at once if a script created them, and are orphaned otherwise |
//!
//! Whichever it is, the instance keeps its index until the end of a tick finds that it has nothing left to draw or do.

use std::collections::BTreeSet;

use emberline_effects::format::Orphaned;
use emberline_proto::{Tick, v1};
use glam::DVec3;

use super::Instances;
use crate::feedback::Feedback;
use crate::input::Sender;
use crate::scene::instance::{Instance, InstanceIndex, Life, OPACITY};

impl Instances {
    /// Returns the children that go along with their owner's end: all but owners that the game has attached.
    pub(crate) fn dependants(&self, index: InstanceIndex) -> Vec<InstanceIndex> {
        let children = self[index].children().iter().copied();
        children.filter(|&child| !self[child].is_lasting || self.is_script_created(child)).collect()
    }

    fn is_script_created(&self, index: InstanceIndex) -> bool {
        self[index].script_slot().is_some()
    }

    /// Takes an instance and its dependants to [`Life::Replaced`] or [`Life::Stopped`].
    pub(crate) fn wind_down(&mut self, index: InstanceIndex, life: Life) {
        let instance = &mut self[index];
        instance.life = instance.life.max(life);
        if let Some(extras) = &mut instance.extras {
            extras.scripts.cancel_delayed();
            // A replaced instance finishes its scripts, unless it is unready: no event could make it ready any more.
            if life == Life::Stopped || extras.is_unready {
                extras.scripts.cancel_queued();
            }
        }
        for child in self.dependants(index) {
            self.wind_down(child, life);
        }
    }

    /// Stops all of a sender's instances, and frees their ids.
    pub(crate) fn stop_all_of(&mut self, sender: &Sender) {
        self.by_id.retain(|key, _| key.sender != *sender);
        for index in self.indices() {
            if self[index].sender == *sender && self[index].life < Life::Stopped {
                self.wind_down(index, Life::Stopped);
            }
        }
    }

    /// Removes an instance at once. Each effect on it drains or is freed.
    pub(crate) fn kill(&mut self, index: InstanceIndex) {
        self[index].life = Life::Killed;
        self.release(index);
    }

    /// Removes an instance at once, with all that its scripts have created.
    pub(crate) fn destroy(&mut self, index: InstanceIndex) {
        let children = self[index].children().iter().copied();
        let created: Vec<_> = children.filter(|&child| self.is_script_created(child)).collect();
        for child in created {
            self.destroy(child);
        }
        self.kill(index);
    }

    /// Takes an instance's id, its scripts, its owner and its children from it.
    fn release(&mut self, index: InstanceIndex) {
        let key = self[index].sender.key(self[index].id);
        // A newer instance may have taken the id.
        if self.by_id.get(&key) == Some(&index) {
            self.by_id.remove(&key);
        }
        let serial = self[index].serial;
        self.scripted.remove(&serial);
        self.animated.remove(&serial);
        self.detach(index);

        // The links say which children are dependants, so this comes before they are cut.
        let dependants = self.dependants(index);
        let Some(extras) = self[index].extras.take() else { return };
        for &child in &extras.children {
            let child = &mut self[child];
            child.link = None;
            child.is_placed = false;
            child.changes.pose = true;
        }
        for child in dependants {
            self.orphan(child);
        }
    }

    /// Frees a dependant whose owner has gone, or leaves it to drain.
    fn orphan(&mut self, index: InstanceIndex) {
        let instance = &mut self[index];
        if instance.effect.file().orphaned == Orphaned::Free {
            self.destroy(index);
            return;
        }
        // It stays as its owner last showed it.
        let effective = instance.effective;
        instance.is_placed = true;
        instance.is_hidden = effective.is_hidden;
        instance.parameters[OPACITY] = effective.opacity;
        instance.tint_alpha = 1.0;
        instance.palette = effective.palette;
        let extras = instance.extras_mut();
        extras.body = effective.body;
        extras.transparency = 0.0;
        extras.transparency_ramp = None;
        self.wind_down(index, Life::Stopped);
    }

    /// Whether an instance that has not yet ended has nothing left to draw or do.
    fn is_finished(&self, index: InstanceIndex) -> bool {
        let instance = &self[index];
        let waits_for_stop = instance.is_lasting && instance.life == Life::Playing;
        if instance.drawable_count > 0 || instance.life == Life::Ended || waits_for_stop {
            return false;
        }
        !self.has_scripts_at_work(instance)
    }

    /// Whether an instance has a script to finish, or something that one has created is still playing.
    pub(crate) fn has_scripts_at_work(&self, instance: &Instance) -> bool {
        let has_scripts = instance.extras.as_ref().is_some_and(|extras| !extras.scripts.is_idle());
        has_scripts || instance.children().iter().any(|&child| self.is_script_created(child))
    }

    /// Tells an instance's sender that it has ended, unless the sender would take that for news of a newer one.
    fn tell_end(&self, index: InstanceIndex, feedback: &mut Feedback) {
        let Instance { sender, id, effect, life, .. } = &self[index];
        let has_lost_id = *life == Life::Replaced || self.find(sender, *id).is_some_and(|holder| holder != index);
        if *id != 0 && !has_lost_id {
            let end = v1::InstanceEnd { id: *id, effect: effect.name().into(), stopped: *life != Life::Playing };
            feedback.tell(sender, v1::feedback::Kind::End(end));
        }
    }

    /// Ends a tick, and frees the indices of the instances that have finished.
    pub(crate) fn end_tick(&mut self, tick: Tick, feedback: &mut Feedback) {
        let mut unchecked = BTreeSet::from_iter(self.touched.drain(..));
        // This comes first, since releasing an owner leaves changes on its children for the next tick.
        for &index in &unchecked {
            self.list[index.0].end_tick(tick);
            if self[index].velocity != DVec3::ZERO && self[index].life < Life::Killed {
                self.touch(index);
            }
        }
        while let Some(index) = unchecked.pop_first() {
            if !self.is_finished(index) {
                continue;
            }
            // An owner may have waited only for this.
            unchecked.extend(self[index].link.as_ref().map(|link| link.owner).filter(|&owner| owner > index));
            self.ended.add(&self.list[index.0], tick);
            self.tell_end(index, feedback);
            self.release(index);
            self[index].life = Life::Ended;
            self.vacant.push(index);
        }
    }
}
