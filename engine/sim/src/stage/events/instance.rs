//! Events that start, find and move instances.

use emberline_effects::Effect;
use emberline_effects::format::Beam;
use emberline_proto::v1::{self, refusal::Reason};
use glam::DVec3;

use crate::Sender;
use crate::checks::{self, Checked, refuse};
use crate::scene::{Director, Instance, Instances, Life, OPACITY, Target};

const ATTACHED_VELOCITY: &str = "an attached instance takes no velocity: it moves with its owner";

pub(super) fn place_of(instances: &Instances, sender: &Sender, id: u64) -> Checked<usize> {
    match instances.find(sender, id) {
        Some(at) => Ok(at),
        None => {
            refuse(Reason::UnknownId, format!("no instance has id {id}: it has ended, or this sender never spawned it"))
        }
    }
}

/// The same, for what would start something on an instance.
pub(super) fn playing(instances: &Instances, sender: &Sender, id: u64) -> Checked<usize> {
    let at = place_of(instances, sender, id)?;
    if instances[at].life != Life::Playing {
        return refuse(Reason::UnknownId, format!("the instance with id {id} has been stopped, and takes nothing new"));
    }
    Ok(at)
}

/// The same, for an event that makes the instance if there is none.
pub(super) fn playing_if_any(instances: &Instances, sender: &Sender, id: u64) -> Checked<Option<usize>> {
    instances.find(sender, id).map(|_| playing(instances, sender, id)).transpose()
}

/// The instance of this id, or a new bare one. Whatever else could refuse the event must have been checked.
pub(super) fn find_or_admit(
    director: &mut Director<'_>,
    sender: &Sender,
    id: u64,
    scale: Option<f32>,
    layer: Option<u32>,
) -> Checked<usize> {
    let Some(at) = director.instances.find(sender, id) else {
        return director.admit_named(director.bare(sender, id, scale, layer)?);
    };
    let instance = &director.instances[at];
    let is_same =
        scale.is_none_or(|scale| scale == instance.scale) && layer.is_none_or(|layer| layer == instance.layer);
    checks::require(is_same, format_args!("the scale and layer of instance {id} are fixed for its life"))?;
    Ok(at)
}

pub(super) fn targets(given: &[v1::Target]) -> Checked<Vec<Target>> {
    checks::at_most(given.len(), Beam::TARGETS_MAX, "targets")?;
    let target = |target: &v1::Target| {
        let socket = target.socket.as_ref().map(|socket| Ok((socket.owner, checks::name("part", &socket.part)?)));
        Ok(Target { socket: socket.transpose()?, position: checks::position(target.position.unwrap_or_default())? })
    };
    given.iter().map(target).collect()
}

/// Tells of targets that a beam cannot reach. An owner may come and go, but these are most likely mistakes.
pub(super) fn notice_unreachable_targets(director: &mut Director<'_>, at: usize) {
    let instances = &*director.instances;
    let instance = &instances[at];
    let tick = director.clock.current();
    for (id, part) in instance.targets().iter().filter_map(|target| target.socket.as_ref()) {
        let Some(owner) = instances.find(&instance.sender, *id).map(|owner| &instances[owner]) else { continue };
        if owner.part(part).is_none() {
            let message = || format!("a beam is aimed at the part {part:?}, which owner {id} lacks");
            director.notices.raise("unknown-part", part, tick, message);
        }
        if !owner.is_seen_from_layer(instance.layer) {
            let message =
                || format!("a beam in layer {} does not reach owner {id}, in layer {}", instance.layer, owner.layer);
            director.notices.raise("target-in-other-layer", instance.effect.name(), tick, message);
        }
    }
}

/// Refuses a spawn that an outage has held up for longer than its effect lasts.
fn check_not_over(spawn: &v1::Spawn, effect: &Effect) -> Checked {
    let late_seconds = spawn.late_seconds;
    match effect.file().seconds_max() {
        Some(seconds) if late_seconds > seconds => refuse(
            Reason::Late,
            format!("the spawn is {late_seconds:.1} s late, and {:?} lasts {seconds:.1} s", effect.name()),
        ),
        _ => Ok(()),
    }
}

pub(super) fn spawn(director: &mut Director<'_>, sender: &Sender, spawn: &v1::Spawn) -> Checked {
    let mut instance = director.named(director.find_effect(&spawn.effect)?, sender, spawn.id);
    check_not_over(spawn, &instance.effect)?;
    let scale = checks::scale(spawn.scale)?;
    let layer = checks::layer(spawn.layer)?;
    for given in &spawn.parameters {
        instance.parameters[checks::parameter(&instance.effect, &given.name, given.value)?] = given.value;
    }
    if !spawn.targets.is_empty() {
        instance.hold().targets = targets(&spawn.targets)?;
    }
    let position = checks::position(spawn.position.unwrap_or_default())?;
    let rotation = checks::rotation_or_none(spawn.rotation)?;
    let velocity = checks::velocity(spawn.velocity)?.as_dvec3();
    instance.seed = spawn.seed.unwrap_or(instance.seed);
    let mut instance = match &spawn.attach {
        None => Instance { position, rotation, velocity, scale, layer: layer.unwrap_or(0), ..instance },
        Some(v1::Socket { owner, part }) => {
            checks::require(velocity == DVec3::ZERO, ATTACHED_VELOCITY)?;
            checks::require(*owner != spawn.id, "an instance cannot take the id of the owner that it attaches to")?;
            let owner = playing(director.instances, sender, *owner)?;
            if let Some(layer) = layer {
                director.check_layer_of_attached(layer, owner)?;
            }
            let link = director.checked_link(None, owner, part, (position, rotation))?;
            director.linked(instance, link, scale, layer)
        }
    };
    instance.priority = spawn.priority.unwrap_or(instance.priority);
    let at = director.admit_named(instance)?;
    notice_unreachable_targets(director, at);
    director.play_default(at);
    Ok(())
}

pub(super) fn set_parameter(director: &mut Director<'_>, at: usize, set: &v1::SetParameter) -> Checked {
    let instance = &mut director.instances[at];
    let parameter = checks::parameter(&instance.effect, &set.name, set.value)?;
    instance.parameters[parameter] = set.value;
    instance.changes.pose |= parameter == OPACITY;
    Ok(())
}

/// Applies a move.
pub(super) fn shift(director: &mut Director<'_>, at: usize, moved: &v1::Move) -> Checked {
    let position = moved.position.map(checks::position).transpose()?;
    let rotation = moved.rotation.map(checks::rotation).transpose()?;
    let velocity = checks::velocity(moved.velocity)?.as_dvec3();
    let instance = &mut director.instances[at];
    if let Some(link) = &mut instance.link {
        checks::require(velocity == DVec3::ZERO, ATTACHED_VELOCITY)?;
        link.offset = (position.unwrap_or(link.offset.0), rotation.unwrap_or(link.offset.1));
    } else {
        instance.position = position.unwrap_or(instance.position);
        instance.rotation = rotation.unwrap_or(instance.rotation);
        instance.velocity = velocity;
        // One that had no place has not travelled to this one.
        instance.changes.teleported |= !instance.placed;
        instance.placed |= position.is_some();
    }
    instance.changes.pose = true;
    instance.changes.placed |= position.is_some();
    instance.changes.teleported |= moved.teleport;
    Ok(())
}

/// Gives an instance a checked position or rotation, and leaves its velocity.
pub(super) fn place(
    director: &mut Director<'_>,
    at: usize,
    position: Option<v1::Position>,
    rotation: Option<v1::Rotation>,
) -> Checked {
    if position.is_none() && rotation.is_none() {
        return Ok(());
    }
    let velocity = Some(director.instances[at].velocity.as_vec3().into());
    shift(director, at, &v1::Move { position, rotation, velocity, ..Default::default() })
}
