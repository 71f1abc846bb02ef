//! Events about owners: their parts and bodies, attachment, scripts, targets and footfalls.

use emberline_effects::format::{self, Beam};
use emberline_proto::v1::{self, refusal::Reason};
use glam::Vec3;

use super::checks::{self, Checked, LOCAL_METRES_MAX};
use crate::owners::{Body, Footfall, Frame, Target};
use crate::{Refused, Sender, Stage};

const PARTS_MAX: usize = 256;
/// For one instance in one tick.
const FOOTFALLS_MAX: usize = 16;

pub(super) fn targets(given: &[v1::Target]) -> Checked<Vec<Target>> {
    checks::at_most(given.len(), Beam::TARGETS_MAX, "targets")?;
    let target = |target: &v1::Target| {
        let socket = target.socket.as_ref().map(|socket| Ok((socket.owner, checks::name("part", &socket.part)?)));
        Ok(Target { socket: socket.transpose()?, position: checks::position(target.position.unwrap_or_default())? })
    };
    given.iter().map(target).collect()
}

fn parts(given: &[v1::Part]) -> Checked<Vec<(String, Frame)>> {
    checks::at_most(given.len(), PARTS_MAX, "parts")?;
    let part = |part: &v1::Part| {
        checks::require(!part.name.is_empty(), "a part needs a name")?;
        Ok((checks::name("part", &part.name)?, checks::frame(part.position, part.rotation)?))
    };
    given.iter().map(part).collect()
}

fn bounds(owner: &v1::Owner) -> Checked<Option<[Vec3; 2]>> {
    let [low, high] = [checks::offset("low", owner.low)?, checks::offset("high", owner.high)?];
    let sound = owner.low.is_some() == owner.high.is_some() && low.cmple(high).all();
    checks::require(sound, "an owner's bounds need both corners, with the least first")?;
    Ok(owner.low.map(|_| [low, high]))
}

impl Stage {
    /// The instance of this id, or a new bare one. Whatever else could refuse the event must have been checked.
    pub(super) fn find_or_admit(
        &mut self,
        sender: &Sender,
        id: u64,
        scale: Option<f32>,
        layer: Option<u32>,
    ) -> Checked<usize> {
        let Some(at) = self.instances.find(sender, id) else {
            let at = self.admit(self.bare(sender, id, scale, layer)?)?;
            self.spawns += 1;
            return Ok(at);
        };
        let instance = &self.instances[at];
        let same =
            scale.is_none_or(|scale| scale == instance.scale) && layer.is_none_or(|layer| layer == instance.layer);
        checks::require(same, format_args!("the scale and layer of instance {id} are fixed for its life")).map(|()| at)
    }

    /// Gives an instance a checked position or rotation, and leaves its velocity.
    pub(super) fn place(
        &mut self,
        at: usize,
        position: Option<v1::Position>,
        rotation: Option<v1::Rotation>,
    ) -> Checked {
        let velocity = Some(self.instances[at].velocity.as_vec3().into());
        let moves = position.is_some() || rotation.is_some();
        if moves {
            self.move_instance(at, &v1::Move { position, rotation, velocity, ..Default::default() })
        } else {
            Ok(())
        }
    }

    pub(super) fn describe_owner(&mut self, sender: &Sender, owner: &v1::Owner) -> Checked {
        let (parts, bounds) = (parts(&owner.parts)?, bounds(owner)?);
        owner.position.map(checks::position).transpose()?;
        checks::rotation_or_none(owner.rotation)?;
        owner.reach.map(|reach| checks::number("reach", reach, -LOCAL_METRES_MAX..=LOCAL_METRES_MAX)).transpose()?;
        if let Some(known) = self.instances.find(sender, owner.id).and_then(|at| self.instances[at].holdings.as_ref()) {
            let new = parts.iter().filter(|(name, _)| !known.parts.contains_key(name)).count();
            checks::at_most(known.parts.len() + new, PARTS_MAX, "parts")?;
        }
        let at = self.find_or_admit(sender, owner.id, owner.scale, owner.layer)?;
        self.place(at, owner.position, owner.rotation)?;
        let instance = &mut self.instances[at];
        (instance.hidden, instance.changes.pose) = (owner.hidden.unwrap_or(instance.hidden), true);
        let (serial, holdings) = (instance.serial, instance.hold());
        holdings.parts.extend(parts);
        holdings.unready = owner.ready.map_or(holdings.unready, |ready| !ready);
        if bounds.is_some() || owner.reach.is_some() || owner.important.is_some() {
            let old = holdings.body.unwrap_or_else(|| Body::new(&format::Owner::default(), serial));
            let (reach, important) = (owner.reach.unwrap_or(old.reach), owner.important.unwrap_or(old.important));
            holdings.body = Some(Body { bounds: bounds.unwrap_or(old.bounds), reach, important, serial });
        }
        if owner.hosted.is_some_and(|hosted| holdings.hosted.replace(hosted).is_none()) {
            self.add_drawable(at, crate::families::Carrier::default());
        }
        Ok(())
    }

    pub(super) fn attach(&mut self, sender: &Sender, attach: &v1::Attach) -> Checked {
        let (at, socket) = (self.place_of(sender, attach.id)?, attach.to.clone().unwrap_or_default());
        let offset = checks::frame(attach.position, attach.rotation)?;
        let link = self.checked_link(Some(at), self.playing(sender, socket.owner)?, &socket.part, offset)?;
        self.instances.attach(at, link);
        Ok(())
    }

    pub(super) fn play_named(&mut self, at: usize, name: &str) -> Checked {
        name.splitn(2, ':').try_for_each(|half| checks::name("script", half).map(drop))?;
        let home = Some(&self.instances[at].effect).filter(|effect| !effect.name().is_empty());
        let script =
            self.library.script(name, home).map_err(|message| Refused { reason: Reason::UnknownScript, message })?;
        self.play(at, script).map_err(|jam| Refused { reason: Reason::Limit, message: jam.to_string() })
    }

    /// A kind that the table lacks, a NaN, and an intensity above every threshold all play nothing.
    pub(super) fn trigger(&mut self, at: usize, trigger: &v1::Trigger) -> Checked {
        let (kind, effect) = (checks::name("kind", &trigger.kind)?, self.instances[at].effect.clone());
        let Some(rows) = effect.file().owner.as_ref().and_then(|owner| owner.triggers.get(&kind)) else {
            let (subject, tick) = (format!("{}:{kind}", effect.name()), self.tick().next());
            let message =
                || format!("effect {:?} has no trigger of the kind {kind:?}, so nothing plays", effect.name());
            self.notices.raise("unknown-trigger", &subject, tick, message);
            return Ok(());
        };
        rows.iter()
            .find(|(threshold, _)| trigger.intensity <= *threshold)
            .map_or(Ok(()), |(_, script)| self.play_named(at, script))
    }

    pub(super) fn aim(&mut self, at: usize, aim: &v1::Aim) -> Checked {
        self.instances[at].hold().targets = targets(&aim.targets)?;
        self.notice_missing_parts(at);
        Ok(())
    }

    /// A target's owner may come and go, but a part that a live one lacks is most likely misspelt.
    pub(super) fn notice_missing_parts(&mut self, at: usize) {
        let (instance, tick) = (&self.instances[at], self.tick().next());
        for (id, part) in instance.targets().iter().filter_map(|target| target.socket.as_ref()) {
            if self
                .instances
                .find(&instance.sender, *id)
                .is_some_and(|owner| self.instances[owner].part(part).is_none())
            {
                self.notices.raise("unknown-part", part, tick, || {
                    format!("a beam is aimed at the part {part:?}, which owner {id} lacks")
                });
            }
        }
    }

    pub(super) fn footfall(&mut self, at: usize, footfall: &v1::Footfall) -> Checked {
        let footfall =
            Footfall { position: footfall.position.map(checks::position).transpose()?, right: footfall.right };
        checks::at_most(self.instances[at].footfalls().len() + 1, FOOTFALLS_MAX, "footfalls of one owner in a tick")?;
        for at in self.instances.dependants(at).into_iter().chain([at]) {
            self.instances[at].hold().footfalls.push(footfall);
        }
        Ok(())
    }
}
