//! The places that beams and lines of sight link, and that instances attach to.

use emberline_proto::v1;

use super::geometry::to_position;
use crate::json::{Keys, json_forms};

/// One end of a beam's hop, or of a line of sight.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Target(pub(super) v1::Target);

impl Target {
    /// A fixed point in the world.
    pub fn at(point: [f64; 3]) -> Self {
        Self(v1::Target::at(point))
    }

    /// An owner's part or, with an empty name, its root, wherever that is in each tick.
    pub fn on(owner: u64, part: &str) -> Self {
        Self(v1::Target::on(owner, part))
    }

    /// A point in the space of an owner's part.
    pub fn offset(owner: u64, part: &str, offset: [f64; 3]) -> Self {
        Self(v1::Target { position: Some(to_position(offset)), ..v1::Target::on(owner, part) })
    }
}

impl From<[f64; 3]> for Target {
    fn from(point: [f64; 3]) -> Self {
        Self::at(point)
    }
}

json_forms! {
    #[list_length_min = 1]
    Socket { required: owner; defaulted: part; }
    #[list_length_min = 0]
    Target { custom: bind_target; }
}

/// A target's socket has no object of its own: its keys lie beside the position.
pub(super) fn bind_target(target: &mut v1::Target, keys: &mut Keys) {
    let mut owner = target.socket.as_ref().map(|socket| socket.owner);
    let mut part = target.socket.take().unwrap_or_default().part;
    // A message with neither an owner nor a position means the world's origin, which a line must spell out.
    if keys.is_writing() && owner.is_none() {
        target.position.get_or_insert_default();
    }

    keys.optional("owner", &mut owner);
    match owner {
        Some(_) => keys.defaulted("part", &mut part),
        None => keys.optional("part", &mut part),
    }
    keys.optional("position", &mut target.position);

    let is_world_point = target.position.is_some() && part.is_empty();
    if owner.is_none() && !is_world_point {
        keys.refuse("a target needs an owner, with or without a part, or else a position");
    }
    target.socket = owner.map(|owner| v1::Socket { owner, part });
}
