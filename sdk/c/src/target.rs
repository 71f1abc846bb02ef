//! The places that beams and lines of sight link, and that sounds come from.

use emberline_sdk::{Error, Target};

use crate::arguments::{EmberlineText, read_list};

/// A point in the world, or on an owner.
#[repr(C)]
pub struct EmberlineTarget {
    /// The point, in the world or in the space of the owner's part.
    pub position: [f64; 3],
    /// The id of the instance that the point follows, or 0 for the world.
    pub owner: u64,
    /// The part of its owner that the point follows, or null for the owner's root.
    pub part: EmberlineText,
}

impl EmberlineTarget {
    pub(crate) fn to_target(&self) -> Result<Target, Error> {
        let part = self.part.read_or_empty("part")?;
        if self.owner == 0 && !part.is_empty() {
            return Err(Error::Invalid(format!("a target names the part {part:?}, but no owner")));
        }
        Ok(if self.owner == 0 {
            Target::at(self.position)
        } else if self.position == [0.0; 3] {
            Target::on(self.owner, part)
        } else {
            Target::offset(self.owner, part, self.position)
        })
    }
}

pub(crate) fn read_targets(targets: *const EmberlineTarget, count: u32) -> Result<Vec<Target>, Error> {
    read_list("targets", &targets, count)?.iter().map(EmberlineTarget::to_target).collect()
}
