//! The structs of a spawn, a move, a refusal and a status, and their conversions.

use std::ffi::c_char;

use emberline_sdk::{Error, Move, Refusal, Spawn, Status};

use crate::arguments::EmberlineText;
use crate::result::{EmberlineResult, code_of, lend_refusal_message};

/// Where an instance is.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct EmberlinePose {
    /// The position in the world or, for an attached instance, on its owner.
    pub position: [f64; 3],
    /// The rotation, as a quaternion's x, y, z and w. All zeros leaves the rotation as it is.
    pub rotation: [f32; 4],
    /// The velocity that the instance keeps until it is next moved.
    pub velocity: [f32; 3],
}

impl EmberlinePose {
    fn has_rotation(&self) -> bool {
        self.rotation != [0.0; 4]
    }

    pub(crate) fn to_move(self, id: u64) -> Move {
        let movement = Move::new(id).position(self.position).velocity(self.velocity);
        if self.has_rotation() { movement.rotation(self.rotation) } else { movement }
    }
}

/// A new instance. Zero is each field's default.
#[repr(C)]
pub struct EmberlineSpawn {
    /// The effect's name in the daemon's library.
    pub effect: EmberlineText,
    /// Names the instance for later events, and has it restored after a restart; 0 is anonymous.
    pub id: u64,
    /// Where the instance starts.
    pub pose: EmberlinePose,
    /// The instance's scale, from 1/64 to 64; 0 stands for 1.
    pub scale: f32,
    /// The instance's layer, from 1 to 63; 0 stands for its owner's, or for layer 0.
    pub layer: u32,
    /// The instance's priority, of which the lowest is shed first; 0 stands for its owner's, or for priority 0.
    pub priority: i32,
    /// The id of an instance that the new one follows, or 0 for none.
    pub owner: u64,
    /// The part of its owner that the instance follows, or null for the owner's root.
    pub part: EmberlineText,
}

impl EmberlineSpawn {
    pub(crate) fn to_spawn(&self) -> Result<Spawn, Error> {
        let effect = self.effect.read("effect")?;
        let mut spawn = Spawn::new(effect).id(self.id).position(self.pose.position).velocity(self.pose.velocity);
        if self.pose.has_rotation() {
            spawn = spawn.rotation(self.pose.rotation);
        }
        if self.scale != 0.0 {
            spawn = spawn.scale(self.scale);
        }
        if self.layer != 0 {
            spawn = spawn.layer(self.layer);
        }
        if self.priority != 0 {
            spawn = spawn.priority(self.priority);
        }
        if self.owner != 0 {
            spawn = spawn.attach(self.owner, self.part.read_or_empty("part")?);
        }
        Ok(spawn)
    }
}

/// An event that the daemon refused.
#[repr(C)]
pub struct EmberlineRefusal {
    /// The number that the event's call gave, or 0 for an event that restored the client's state.
    pub number: u64,
    /// Why the event was refused, as a value of `Refusal.Reason` in the protocol.
    pub reason: i32,
    /// Why the event was refused, for people to read. It lasts until this thread takes another refusal.
    pub message: *const c_char,
}

impl EmberlineRefusal {
    /// Converts a refusal. This ends the life of the previous refusal's message on this thread.
    pub(crate) fn lend(refusal: &Refusal) -> Self {
        Self { number: refusal.sequence, reason: refusal.code(), message: lend_refusal_message(&refusal.message) }
    }
}

/// How a client is doing. The counts are since it started.
#[repr(C)]
pub struct EmberlineStatus {
    /// Whether the client has a connection now.
    pub connected: bool,
    /// Why the client has no connection, once an attempt has failed.
    pub fault: EmberlineResult,
    /// The number of events that wait to be acknowledged.
    pub queued: u64,
    /// The number of events that will never show.
    pub dropped: u64,
    /// The number of events that the daemon refused.
    pub refused: u64,
    /// The number of times that the client has sent its state again.
    pub restorations: u64,
    /// The number of events that the client had no room to remember, and will not restore.
    pub forgotten: u64,
}

impl From<Status> for EmberlineStatus {
    fn from(status: Status) -> Self {
        Self {
            connected: status.connected,
            fault: status.fault.as_ref().map_or(EmberlineResult::Ok, code_of),
            queued: status.queued as u64,
            dropped: status.dropped,
            refused: status.refused,
            restorations: status.restorations,
            forgotten: status.forgotten,
        }
    }
}
