//! The events about owners. Every instance is one.

use std::mem::MaybeUninit;

use emberline_sdk::{Attach, Error, Event, Owner};

use crate::arguments::{EmberlineText, non_null, read_list};
use crate::client::{EmberlineClient, send};
use crate::result::EmberlineResult;
use crate::target::{EmberlineTarget, read_targets};

const NO_ROTATION: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// What an event does to a setting that is on or off. It is one of the three values of `EMBERLINE_SWITCH_`.
pub type EmberlineSwitch = u8;
/// The setting stays as it is.
pub const EMBERLINE_SWITCH_KEEP: EmberlineSwitch = 0;
/// The setting is turned on.
pub const EMBERLINE_SWITCH_ON: EmberlineSwitch = 1;
/// The setting is turned off.
pub const EMBERLINE_SWITCH_OFF: EmberlineSwitch = 2;

/// A named transform in an owner's own space.
#[repr(C)]
pub struct EmberlinePart {
    /// The part's name.
    pub name: EmberlineText,
    /// The part's offset from the owner's origin.
    pub position: [f32; 3],
    /// The rotation, as a quaternion's x, y, z and w. All zeros stands for none.
    pub rotation: [f32; 4],
}

/// What an event says of an owner. What is zero stays as it is.
#[repr(C)]
pub struct EmberlineOwner {
    /// The instance's id. A new id makes one with no effect, which lasts until it is stopped or killed.
    pub id: u64,
    /// Where the owner is. Until a new owner has a position, nothing on it shows.
    pub position: [f64; 3],
    /// Whether a `position` of all zeros is meant.
    pub has_position: bool,
    /// The rotation, as a quaternion's x, y, z and w.
    pub rotation: [f32; 4],
    /// A new owner's scale, from 1/64 to 64.
    pub scale: f32,
    /// A new owner's layer, from 1 to 63.
    pub layer: u32,
    /// The parts to add or move. An owner has up to 256.
    pub parts: *const EmberlinePart,
    /// The length of `parts`.
    pub part_count: u32,
    /// The low corner of the owner's box at rest, for its shadow, its foam and its side of water.
    pub bounds_low: [f32; 3],
    /// The high corner of that box.
    pub bounds_high: [f32; 3],
    /// How far the owner's transparent parts lie from its origin. Its effects draw after those.
    pub reach: f32,
    /// Whether a `reach` of 0 is meant.
    pub has_reach: bool,
    /// Whether the owner's footprints and foam have limits of their own.
    pub important: EmberlineSwitch,
    /// Whether the owner is hidden, so that nothing on it shows or emits.
    pub hidden: EmberlineSwitch,
    /// Whether the owner is ready. While it is not, its scripts wait.
    pub ready: EmberlineSwitch,
    /// Whether views get the owner's pose, so that a game that embeds the viewer can put its own in its place.
    pub hosted: EmberlineSwitch,
}

impl EmberlineOwner {
    fn to_event(&self) -> Result<Event, Error> {
        let mut owner = Owner::new(self.id);
        if self.has_position || self.position != [0.0; 3] {
            owner = owner.position(self.position);
        }
        if self.rotation != [0.0; 4] {
            owner = owner.rotation(self.rotation);
        }
        if self.scale != 0.0 {
            owner = owner.scale(self.scale);
        }
        if self.layer != 0 {
            owner = owner.layer(self.layer);
        }
        for part in read_list("parts", &self.parts, self.part_count)? {
            let rotation = if part.rotation == [0.0; 4] { NO_ROTATION } else { part.rotation };
            owner = owner.part(part.name.read("a part's name")?, part.position, rotation);
        }
        if self.bounds_low != [0.0; 3] || self.bounds_high != [0.0; 3] {
            owner = owner.bounds(self.bounds_low, self.bounds_high);
        }
        if self.has_reach || self.reach != 0.0 {
            owner = owner.reach(self.reach);
        }
        owner = switch(owner, "important", self.important, Owner::important)?;
        owner = switch(owner, "hidden", self.hidden, Owner::hidden)?;
        owner = switch(owner, "ready", self.ready, Owner::ready)?;
        owner = switch(owner, "hosted", self.hosted, Owner::hosted)?;
        Ok(owner.into())
    }
}

fn switch(owner: Owner, name: &str, value: EmberlineSwitch, set: fn(Owner, bool) -> Owner) -> Result<Owner, Error> {
    match value {
        EMBERLINE_SWITCH_KEEP => Ok(owner),
        EMBERLINE_SWITCH_ON => Ok(set(owner, true)),
        EMBERLINE_SWITCH_OFF => Ok(set(owner, false)),
        _ => Err(Error::Invalid(format!("{name} is {value}, which is no value of EmberlineSwitch"))),
    }
}

/// Where on an owner an instance goes.
#[repr(C)]
pub struct EmberlineAttachment {
    /// The id of the instance to follow.
    pub owner: u64,
    /// The part to follow, or null for the owner's root.
    pub part: EmberlineText,
    /// The instance's offset, in the part's space.
    pub position: [f32; 3],
    /// The rotation in the part's space, as a quaternion's x, y, z and w. All zeros stands for none.
    pub rotation: [f32; 4],
}

impl EmberlineAttachment {
    fn to_event(&self, id: u64) -> Result<Event, Error> {
        let mut attach = Attach::new(id, self.owner, self.part.read_or_empty("part")?).position(self.position);
        if self.rotation != [0.0; 4] {
            attach = attach.rotation(self.rotation);
        }
        Ok(attach.into())
    }
}

/// Describes an instance as an owner, which others can attach to.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_owner(
    client: Option<&EmberlineClient>,
    owner: Option<&EmberlineOwner>,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || non_null("owner", owner)?.to_event())
}

/// Makes an instance follow an owner. A later move changes its offset.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_attach(
    client: Option<&EmberlineClient>,
    id: u64,
    attachment: Option<&EmberlineAttachment>,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || non_null("attachment", attachment)?.to_event(id))
}

/// Takes an instance off its owner. It has no place until it is next moved.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_detach(
    client: Option<&EmberlineClient>,
    id: u64,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || Ok(Event::detach(id)))
}

/// Queues a script on an owner: one of its own effect's, or "effect:script".
#[unsafe(no_mangle)]
pub extern "C" fn emberline_play(
    client: Option<&EmberlineClient>,
    id: u64,
    script: EmberlineText,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || Ok(Event::play(id, script.read("script")?)))
}

/// Queues the script that an owner's triggers give for this kind and intensity, if any.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_trigger(
    client: Option<&EmberlineClient>,
    id: u64,
    kind: EmberlineText,
    intensity: f32,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || Ok(Event::trigger(id, kind.read("kind")?, intensity)))
}

/// Replaces what an instance's beams link, with up to 64 targets.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_aim(
    client: Option<&EmberlineClient>,
    id: u64,
    targets: *const EmberlineTarget,
    target_count: u32,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || Ok(Event::aim(id, read_targets(targets, target_count)?)))
}
