//! The targets of an instance's beams, which a spawn or an `aim` event gives.

use emberline_effects::format::Beam;
use emberline_proto::v1;

use super::lookup::find_instance;
use crate::input::{Checked, Sender, checks};
use crate::scene::{InstanceIndex, Socket, Target};
use crate::stage::Stage;

pub(super) fn aim(stage: &mut Stage, sender: &Sender, event: &v1::Aim) -> Checked {
    let index = find_instance(stage, sender, event.id)?;
    let targets = checked_targets(&event.targets)?;
    stage.scene.instances[index].extras_mut().targets = targets;
    report_unreachable_targets(stage, index);
    Ok(())
}

pub(super) fn checked_targets(given: &[v1::Target]) -> Checked<Vec<Target>> {
    checks::at_most(given.len(), Beam::TARGETS_MAX, "targets")?;
    given.iter().map(checked_target).collect()
}

pub(super) fn checked_target(given: &v1::Target) -> Checked<Target> {
    let socket = match &given.socket {
        Some(socket) => Some(Socket { owner_id: socket.owner, part: checks::name("part", &socket.part)? }),
        None => None,
    };
    Ok(Target { socket, position: checks::position_or_origin(given.position)? })
}

/// Raises a notice for each target that is most likely a mistake. An owner that is absent is not: it may come and go.
pub(super) fn report_unreachable_targets(stage: &mut Stage, index: InstanceIndex) {
    let instances = &stage.scene.instances;
    let aimer = &instances[index];
    let tick = stage.clock.current_tick();
    for Socket { owner_id, part } in aimer.targets().iter().filter_map(|target| target.socket.as_ref()) {
        let Some(owner) = instances.find(&aimer.sender, *owner_id) else { continue };
        let owner = &instances[owner];
        if owner.part(part).is_none() {
            let message = || format!("a beam is aimed at the part {part:?}, which owner {owner_id} lacks");
            stage.notices.raise("unknown-part", part, tick, message);
        }
        if !owner.is_seen_from_layer(aimer.layer) {
            let message =
                || format!("a beam in layer {} does not reach owner {owner_id}, in layer {}", aimer.layer, owner.layer);
            stage.notices.raise("target-in-other-layer", aimer.effect.name(), tick, message);
        }
    }
}
