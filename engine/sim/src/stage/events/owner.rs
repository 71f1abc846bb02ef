//! Events about owners: their parts, their bodies and their footfalls.

use emberline_proto::v1;
use glam::Vec3;

use super::lookup::{find_instance, find_or_admit_owner};
use super::placement::place;
use crate::drawables::Carrier;
use crate::input::checks::{self, LOCAL_METRES_MAX};
use crate::input::{Checked, Sender};
use crate::math::RigidTransform;
use crate::scene::{Body, Footfall, Instance};
use crate::stage::Stage;

/// The most parts that events may give one owner.
const PARTS_MAX: usize = 256;
/// The most footfalls of one instance in one tick.
const FOOTFALLS_MAX: usize = 16;

/// Makes an owner, or changes those of an existing one's fields that the event gives.
pub(super) fn describe(stage: &mut Stage, sender: &Sender, event: &v1::Owner) -> Checked {
    let parts = checked_parts(&event.parts)?;
    let bounds = checked_bounds(event)?;
    // `place` checks these again, but only once a new owner has been admitted.
    checks::optional_position(event.position)?;
    checks::rotation_or_identity(event.rotation)?;
    if let Some(reach) = event.reach {
        checks::number("reach", reach, -LOCAL_METRES_MAX..=LOCAL_METRES_MAX)?;
    }
    if let Some(index) = stage.scene.instances.find(sender, event.id)
        && let Some(known) = &stage.scene.instances[index].extras
    {
        let new_count = parts.iter().filter(|(name, _)| !known.parts.contains_key(name)).count();
        checks::at_most(known.parts.len() + new_count, PARTS_MAX, "parts")?;
    }

    let index = find_or_admit_owner(stage, sender, event.id, event.scale, event.layer)?;
    let instance = &mut stage.scene.instances[index];
    place(instance, event.position, event.rotation)?;
    update_body(instance, event, bounds);
    instance.is_hidden = event.hidden.unwrap_or(instance.is_hidden);
    instance.changes.pose = true;
    let extras = instance.extras_mut();
    extras.parts.extend(parts);
    if let Some(is_ready) = event.ready {
        extras.is_unready = !is_ready;
    }
    if let Some(is_hosted) = event.hosted {
        let has_carrier = extras.is_hosted.is_some();
        extras.is_hosted = Some(is_hosted);
        if !has_carrier {
            stage.visuals.drawables.add(index, instance, Carrier::default());
        }
    }
    Ok(())
}

/// Returns each part's name, in lower case, with where it is.
fn checked_parts(given: &[v1::Part]) -> Checked<Vec<(String, RigidTransform)>> {
    checks::at_most(given.len(), PARTS_MAX, "parts")?;
    let mut parts = Vec::new();
    for part in given {
        checks::require(!part.name.is_empty(), "a part needs a name")?;
        let name = checks::name("part", &part.name)?;
        let transform = checks::transform(part.position, part.rotation)?;
        parts.push((name, transform));
    }
    Ok(parts)
}

/// Returns the least and the greatest corner of the owner, if the event gives them.
fn checked_bounds(event: &v1::Owner) -> Checked<Option<[Vec3; 2]>> {
    let low = checks::offset("low", event.low)?;
    let high = checks::offset("high", event.high)?;
    let is_sound = event.low.is_some() == event.high.is_some() && low.cmple(high).all();
    checks::require(is_sound, "an owner's bounds need both corners, with the least first")?;
    Ok(event.low.is_some().then_some([low, high]))
}

/// Changes what an event gives of an owner's body. An owner that has none starts from a person's.
fn update_body(instance: &mut Instance, event: &v1::Owner, bounds: Option<[Vec3; 2]>) {
    if bounds.is_none() && event.reach.is_none() && event.important.is_none() {
        return;
    }
    let serial = instance.serial;
    let body = instance.extras_mut().body.get_or_insert_with(|| Body::of_person(serial));
    body.bounds = bounds.unwrap_or(body.bounds);
    body.reach = event.reach.unwrap_or(body.reach);
    body.is_important = event.important.unwrap_or(body.is_important);
    // An orphan's body is a copy of its former owner's until now.
    body.serial = serial;
}

pub(super) fn footfall(stage: &mut Stage, sender: &Sender, event: &v1::Footfall) -> Checked {
    let index = find_instance(stage, sender, event.id)?;
    let footfall = Footfall { position: checks::optional_position(event.position)?, is_right_foot: event.right };
    let instances = &mut stage.scene.instances;
    checks::at_most(instances[index].footfalls().len() + 1, FOOTFALLS_MAX, "footfalls of one owner in a tick")?;
    // The footprints may belong to an effect that is attached to the owner.
    for dependant in instances.dependants(index) {
        instances[dependant].extras_mut().footfalls.push(footfall);
    }
    instances[index].extras_mut().footfalls.push(footfall);
    Ok(())
}
