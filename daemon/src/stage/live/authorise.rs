//! Decides whether a game server may send an event, before the simulation sees it.

use emberline_proto::v1::{self, event::Kind, refusal::Reason};
use emberline_sim::Refused;
use prost::Message;

use crate::stage::command::GameConnection;

/// Refuses an event that is too large, that names a layer which the token does not cover, or that is the daemon's own.
pub(super) fn authorise(event: &v1::Event, connection: &GameConnection, event_bytes_max: usize) -> Result<(), Refused> {
    let refuse = |reason, message| Err(Refused { reason, message });
    if event.encoded_len() > event_bytes_max {
        return refuse(Reason::Limit, format!("the event is over the limit of {event_bytes_max} bytes"));
    }
    let Some(kind) = &event.kind else { return Ok(()) };
    if let Some(layer) = kind.layers().find(|&layer| is_forbidden(layer, connection.forbidden_layers)) {
        return refuse(Reason::Forbidden, format!("the token does not cover layer {layer}"));
    }
    match kind {
        Kind::Watchers(_) => refuse(Reason::UnknownEvent, "only the daemon says who watches".into()),
        Kind::Budget(_) => refuse(Reason::UnknownEvent, "only the daemon sets a budget".into()),
        _ => Ok(()),
    }
}

/// A layer beyond the mask passes here, and is left for the simulation to judge.
fn is_forbidden(layer: u32, forbidden_layers: u64) -> bool {
    forbidden_layers.checked_shr(layer).is_some_and(|bits| bits & 1 == 1)
}
