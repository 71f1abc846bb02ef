//! Events about owners: their parts and bodies, attachment, scripts, targets and footfalls.

use emberline_effects::format;
use emberline_proto::v1::{self, refusal::Reason};
use glam::Vec3;

use super::instance::{find_or_admit, notice_unreachable_targets, place, place_of, playing, targets};
use crate::checks::{self, Checked, Frame, LOCAL_METRES_MAX};
use crate::scene::{Body, Director, Extra, Footfall};
use crate::{Refused, Sender};

const PARTS_MAX: usize = 256;
/// For one instance in one tick.
const FOOTFALLS_MAX: usize = 16;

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

pub(super) fn describe(director: &mut Director<'_>, sender: &Sender, owner: &v1::Owner) -> Checked {
    let parts = parts(&owner.parts)?;
    let bounds = bounds(owner)?;
    owner.position.map(checks::position).transpose()?;
    checks::rotation_or_none(owner.rotation)?;
    owner.reach.map(|reach| checks::number("reach", reach, -LOCAL_METRES_MAX..=LOCAL_METRES_MAX)).transpose()?;
    if let Some(known) =
        director.instances.find(sender, owner.id).and_then(|at| director.instances[at].holdings.as_ref())
    {
        let new = parts.iter().filter(|(name, _)| !known.parts.contains_key(name)).count();
        checks::at_most(known.parts.len() + new, PARTS_MAX, "parts")?;
    }
    let at = find_or_admit(director, sender, owner.id, owner.scale, owner.layer)?;
    place(director, at, owner.position, owner.rotation)?;
    let instance = &mut director.instances[at];
    instance.hidden = owner.hidden.unwrap_or(instance.hidden);
    instance.changes.pose = true;
    let serial = instance.serial;
    let holdings = instance.hold();
    holdings.parts.extend(parts);
    holdings.unready = owner.ready.map_or(holdings.unready, |ready| !ready);
    if bounds.is_some() || owner.reach.is_some() || owner.important.is_some() {
        let old = holdings.body.unwrap_or_else(|| Body::new(&format::Owner::default(), serial));
        let reach = owner.reach.unwrap_or(old.reach);
        let important = owner.important.unwrap_or(old.important);
        holdings.body = Some(Body { bounds: bounds.unwrap_or(old.bounds), reach, important, serial });
    }
    if owner.hosted.is_some_and(|hosted| holdings.hosted.replace(hosted).is_none()) {
        director.add_drawable(at, Extra::Carrier);
    }
    Ok(())
}

pub(super) fn attach(director: &mut Director<'_>, sender: &Sender, attach: &v1::Attach) -> Checked {
    let at = place_of(director.instances, sender, attach.id)?;
    let socket = attach.to.clone().unwrap_or_default();
    let offset = checks::frame(attach.position, attach.rotation)?;
    let owner = playing(director.instances, sender, socket.owner)?;
    director.check_layer_of_attached(director.instances[at].layer, owner)?;
    let link = director.checked_link(Some(at), owner, &socket.part, offset)?;
    director.instances.attach(at, link);
    Ok(())
}

pub(super) fn play(director: &mut Director<'_>, at: usize, name: &str) -> Checked {
    name.splitn(2, ':').try_for_each(|half| checks::name("script", half).map(drop))?;
    let home = Some(&director.instances[at].effect).filter(|effect| !effect.name().is_empty());
    let script =
        director.library.script(name, home).map_err(|message| Refused { reason: Reason::UnknownScript, message })?;
    director.play(at, script).map_err(|jam| Refused { reason: Reason::Limit, message: jam.to_string() })
}

/// A kind that the table lacks, a NaN, and an intensity above every threshold all play nothing.
pub(super) fn trigger(director: &mut Director<'_>, at: usize, trigger: &v1::Trigger) -> Checked {
    let kind = checks::name("kind", &trigger.kind)?;
    let effect = director.instances[at].effect.clone();
    let Some(rows) = effect.file().owner.as_ref().and_then(|owner| owner.triggers.get(&kind)) else {
        let subject = format!("{}:{kind}", effect.name());
        let tick = director.clock.current();
        let message = || format!("effect {:?} has no trigger of the kind {kind:?}, so nothing plays", effect.name());
        director.notices.raise("unknown-trigger", &subject, tick, message);
        return Ok(());
    };
    rows.iter()
        .find(|(threshold, _)| trigger.intensity <= *threshold)
        .map_or(Ok(()), |(_, script)| play(director, at, script))
}

pub(super) fn aim(director: &mut Director<'_>, at: usize, aim: &v1::Aim) -> Checked {
    director.instances[at].hold().targets = targets(&aim.targets)?;
    notice_unreachable_targets(director, at);
    Ok(())
}

pub(super) fn footfall(director: &mut Director<'_>, at: usize, footfall: &v1::Footfall) -> Checked {
    let footfall = Footfall { position: footfall.position.map(checks::position).transpose()?, right: footfall.right };
    checks::at_most(director.instances[at].footfalls().len() + 1, FOOTFALLS_MAX, "footfalls of one owner in a tick")?;
    for at in director.instances.dependants(at).into_iter().chain([at]) {
        director.instances[at].hold().footfalls.push(footfall);
    }
    Ok(())
}
