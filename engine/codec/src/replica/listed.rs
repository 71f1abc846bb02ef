//! One source of a viewer's list, with a record of what has changed in it.
//!
//! A renderer that keeps its own copy of the particles on the GPU uploads only those changes.

use bytes::Bytes;
use emberline_proto::Tick;

use super::dirty_set::DirtySet;
use crate::error::{DecodeError, require};
use crate::source::{BlockTargets, Source, SourceId};

/// The error for a stream that left out a block which a source needed.
pub(super) const MISSING_BLOCK: &str = "no block for a source whose segments have run out";

/// A part of a source of particles that a block has written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// The slot with this index, which may be free by now.
    Slot(usize),
    /// The tracks of the group with this number, which has members.
    Group(u32),
}

/// A source in the list, with the changes that a renderer which keeps its own copy has yet to see.
#[derive(Clone, Debug)]
pub struct Listed {
    /// The source's state.
    source: Source,
    /// The source's block in the latest frame, if it had one. A relay passes it on to its own views.
    pub(super) block: Option<Bytes>,
    /// Whether the source has entered since the last [`Listed::take_changes`], which makes every slot new.
    has_entered: bool,
    /// The slots that blocks have written since the last [`Listed::take_changes`].
    dirty_slots: DirtySet,
    /// The groups that blocks have written since the last [`Listed::take_changes`].
    dirty_groups: DirtySet,
    /// Whether the source has entered, or had a block, since the last [`Listed::take_rewritten`].
    is_rewritten: bool,
}

impl Listed {
    /// A source that has just entered the list. `block` is its first, if it began in this tick.
    pub(super) fn entering(source: Source, block: Option<Bytes>) -> Self {
        Self {
            source,
            block,
            has_entered: true,
            dirty_slots: DirtySet::default(),
            dirty_groups: DirtySet::default(),
            is_rewritten: true,
        }
    }

    /// The source's state.
    pub fn source(&self) -> &Source {
        &self.source
    }

    pub(super) fn source_mut(&mut self) -> &mut Source {
        &mut self.source
    }

    /// Records the slots and the groups that a block has written.
    pub(super) fn note_written(&mut self, targets: &BlockTargets) {
        self.dirty_slots.insert_all(&targets.slots);
        self.dirty_groups.insert_all(&targets.groups);
    }

    /// The source's id.
    pub(super) fn id(&self) -> SourceId {
        self.source.header().id
    }

    /// Takes the source to `tick`, and applies its block if it has one. Returns the bytes of memory that this added,
    /// which may be up to `room_bytes`. `targets` is only scratch memory.
    pub(super) fn advance(
        &mut self,
        tick: Tick,
        targets: &mut BlockTargets,
        room_bytes: usize,
    ) -> Result<usize, DecodeError> {
        let source = &mut self.source;
        // A tick at which nothing changes may have no frame.
        let ticks_without_frame = tick.0 - 1 - source.tick().0;
        if ticks_without_frame > 0 {
            let was_covered = source.skip(ticks_without_frame);
            require(was_covered, MISSING_BLOCK)?;
        }

        targets.slots.clear();
        targets.groups.clear();
        source.advance(&mut targets.slots);
        targets.groups.extend(source.due_groups());
        let Some(block) = &self.block else {
            require(targets.slots.is_empty() && targets.groups.is_empty(), MISSING_BLOCK)?;
            return Ok(0);
        };

        let bytes_before = source.heap_bytes();
        source.read_block(block, targets, room_bytes)?;
        self.is_rewritten = true;
        self.note_written(targets);
        Ok(self.source.heap_bytes().saturating_sub(bytes_before))
    }

    /// Calls `on_change` with each slot and group that a block has written since the last call. With `all`, or if the
    /// source has just entered, it is called with every slot up to the highest live one, and with every group.
    ///
    /// A particle that dies of age is no change, since no block writes anything for it.
    pub fn take_changes(&mut self, all: bool, mut on_change: impl FnMut(&Source, Change)) {
        let has_entered = std::mem::take(&mut self.has_entered);
        let reports_all = has_entered || all;
        let source = &self.source;

        let report_slot = |slot: usize| on_change(source, Change::Slot(slot));
        if reports_all {
            self.dirty_slots.drain_as_full(source.slot_extent(), report_slot);
        } else {
            self.dirty_slots.drain(report_slot);
        }

        // A renderer needs nothing of a group but its tracks.
        if source.look().group_track_steps().is_empty() {
            return;
        }
        let report_group = |number: usize| {
            if source.has_group(number as u32) {
                on_change(source, Change::Group(number as u32));
            }
        };
        if reports_all {
            self.dirty_groups.drain_as_full(source.group_extent(), report_group);
        } else {
            self.dirty_groups.drain(report_group);
        }
    }

    /// Whether the source has entered the list, or had a block, since the last call.
    pub fn take_rewritten(&mut self) -> bool {
        std::mem::take(&mut self.is_rewritten)
    }

    /// Whether the source has entered the list since [`Listed::take_changes`] was last called.
    pub fn is_new(&self) -> bool {
        self.has_entered
    }
}
