//! Events that ask what can be seen along a line, once or in every tick.

use emberline_proto::v1::{self, refusal::Reason};

use super::targets::checked_target;
use crate::input::{Checked, Sender, checks, refuse};
use crate::sight::{Ends, Question, Sightline};
use crate::stage::Stage;

const THRESHOLD_DEFAULT: f32 = 0.5;
const MARGIN_DEFAULT: f32 = 0.05;

pub(super) fn ask(stage: &mut Stage, sender: &Sender, event: &v1::Sight) -> Checked {
    let ends = checked_ends(event.from.as_ref(), event.to.as_ref(), &event.layers)?;
    let Some(asked_at) = ends.positions(sender, &stage.scene.instances) else {
        return refuse(
            Reason::UnknownId,
            "an end is on an owner that has gone, has no place, or lacks the part".into(),
        );
    };
    let answer = v1::SightAnswer { id: event.id, number: event.number, transmittance: 1.0 };
    stage.sight.ask(Question { sender: sender.clone(), ends, asked_at, answer })
}

/// An owner need not exist yet, and may come and go. One that does exist must have the part.
pub(super) fn set_sightline(stage: &mut Stage, sender: &Sender, event: &v1::Sightline) -> Checked {
    let ends = checked_ends(event.from.as_ref(), event.to.as_ref(), &event.layers)?;
    let instances = &stage.scene.instances;
    for socket in [&ends.from, &ends.to].into_iter().filter_map(|end| end.socket.as_ref()) {
        if instances.find(sender, socket.owner_id).is_some_and(|owner| instances[owner].part(&socket.part).is_none()) {
            return refuse(Reason::UnknownPart, format!("owner {} has no part {:?}", socket.owner_id, socket.part));
        }
    }
    let blocked_below = checks::fraction("threshold", event.threshold.unwrap_or(THRESHOLD_DEFAULT))?;
    let margin = checks::fraction("margin", event.margin.unwrap_or(MARGIN_DEFAULT))?;
    let sightline = Sightline { ends, blocked_below, clear_from: (blocked_below + margin).min(1.0), is_blocked: None };
    stage.sight.set_sightline(sender.key(event.id), sightline)
}

pub(super) fn remove_sightline(stage: &mut Stage, sender: &Sender, event: &v1::RemoveSightline) -> Checked {
    if stage.sight.remove_sightline(&sender.key(event.id)) {
        return Ok(());
    }
    refuse(Reason::UnknownId, format!("this sender has no sightline with id {}", event.id))
}

fn checked_ends(from: Option<&v1::Target>, to: Option<&v1::Target>, given_layers: &[u32]) -> Checked<Ends> {
    let mut layers = u64::from(given_layers.is_empty());
    for &layer in given_layers {
        checks::layer(Some(layer))?;
        layers |= 1 << layer;
    }
    let origin = v1::Target::default();
    Ok(Ends { from: checked_target(from.unwrap_or(&origin))?, to: checked_target(to.unwrap_or(&origin))?, layers })
}
