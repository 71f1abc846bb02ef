//! Finds the instance that an event's id names.

use emberline_proto::v1::refusal::Reason;

use crate::input::{Checked, Sender, checks, refuse};
use crate::scene::{InstanceIndex, Life};
use crate::stage::Stage;

/// Finds the instance of an id, which may have been stopped.
pub(super) fn find_instance(stage: &Stage, sender: &Sender, id: u64) -> Checked<InstanceIndex> {
    match stage.scene.instances.find(sender, id) {
        Some(index) => Ok(index),
        None => {
            refuse(Reason::UnknownId, format!("no instance has id {id}: it has ended, or this sender never spawned it"))
        }
    }
}

/// Finds the instance of an id, for an event that would start something on it.
pub(super) fn find_playing(stage: &Stage, sender: &Sender, id: u64) -> Checked<InstanceIndex> {
    let index = find_instance(stage, sender, id)?;
    if stage.scene.instances[index].life != Life::Playing {
        return refuse(Reason::UnknownId, format!("the instance with id {id} has been stopped, and takes nothing new"));
    }
    Ok(index)
}

/// Finds the playing instance of an id, for an event that makes one if the id is free.
pub(super) fn find_playing_if_any(stage: &Stage, sender: &Sender, id: u64) -> Checked<Option<InstanceIndex>> {
    if stage.scene.instances.find(sender, id).is_none() {
        return Ok(None);
    }
    find_playing(stage, sender, id).map(Some)
}

/// Finds the instance of an id, or admits a bare owner for it. Whatever else could refuse the event must come first.
pub(super) fn find_or_admit_owner(
    stage: &mut Stage,
    sender: &Sender,
    id: u64,
    scale: Option<f32>,
    layer: Option<u32>,
) -> Checked<InstanceIndex> {
    let Some(index) = stage.scene.instances.find(sender, id) else {
        let mut editor = stage.editor();
        let owner = editor.new_bare_owner(sender, id, scale, layer)?;
        return editor.admit_game_instance(owner);
    };
    let instance = &stage.scene.instances[index];
    let keeps_scale = scale.is_none_or(|scale| scale == instance.scale);
    let keeps_layer = layer.is_none_or(|layer| layer == instance.layer);
    let message = format_args!("the scale and layer of instance {id} are fixed for its life");
    checks::require(keeps_scale && keeps_layer, message)?;
    Ok(index)
}
