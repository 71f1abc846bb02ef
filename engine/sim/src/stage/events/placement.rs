//! Events that say where an instance is: in the world, or on an owner.

use emberline_proto::v1;
use glam::DVec3;

use super::lookup::{find_instance, find_playing};
use crate::input::{Checked, Sender, checks};
use crate::scene::Instance;
use crate::stage::Stage;

pub(super) fn move_instance(stage: &mut Stage, sender: &Sender, event: &v1::Move) -> Checked {
    let index = find_instance(stage, sender, event.id)?;
    apply_move(&mut stage.scene.instances[index], event)
}

/// Gives an instance the position or rotation of some other event, if that has either. It keeps its velocity.
pub(super) fn place(
    instance: &mut Instance,
    position: Option<v1::Position>,
    rotation: Option<v1::Rotation>,
) -> Checked {
    if position.is_none() && rotation.is_none() {
        return Ok(());
    }
    let velocity = Some(instance.velocity.as_vec3().into());
    apply_move(instance, &v1::Move { position, rotation, velocity, ..Default::default() })
}

/// Returns where an event puts an owner. One that it has just made starts at the origin, as a spawn does.
pub(super) fn position_of_owner(given: Option<v1::Position>, is_new: bool) -> Option<v1::Position> {
    if is_new { Some(given.unwrap_or_default()) } else { given }
}

fn apply_move(instance: &mut Instance, event: &v1::Move) -> Checked {
    let position = checks::optional_position(event.position)?;
    let rotation = event.rotation.map(checks::rotation).transpose()?;
    let velocity = checks::velocity(event.velocity)?.as_dvec3();
    if let Some(link) = &mut instance.link {
        check_attached_velocity(velocity)?;
        link.offset.position = position.unwrap_or(link.offset.position);
        link.offset.rotation = rotation.unwrap_or(link.offset.rotation);
    } else {
        instance.position = position.unwrap_or(instance.position);
        instance.rotation = rotation.unwrap_or(instance.rotation);
        instance.velocity = velocity;
        // One that had no place has not travelled to this one.
        instance.changes.teleported |= !instance.is_placed;
        instance.is_placed |= position.is_some();
    }
    instance.changes.pose = true;
    instance.changes.placed |= position.is_some();
    instance.changes.teleported |= event.teleport;
    Ok(())
}

pub(super) fn check_attached_velocity(velocity: DVec3) -> Checked {
    checks::require(velocity == DVec3::ZERO, "an attached instance takes no velocity: it moves with its owner")
}

pub(super) fn attach(stage: &mut Stage, sender: &Sender, event: &v1::Attach) -> Checked {
    let index = find_instance(stage, sender, event.id)?;
    let socket = event.to.clone().unwrap_or_default();
    let offset = checks::transform(event.position, event.rotation)?;
    let owner = find_playing(stage, sender, socket.owner)?;
    let editor = stage.editor();
    editor.check_layer_of_attached(editor.instances[index].layer, owner)?;
    let link = editor.checked_link(Some(index), owner, &socket.part, offset)?;
    editor.instances.attach(index, link);
    Ok(())
}

pub(super) fn detach(stage: &mut Stage, sender: &Sender, event: &v1::Detach) -> Checked {
    let index = find_instance(stage, sender, event.id)?;
    stage.scene.instances.detach(index);
    Ok(())
}
