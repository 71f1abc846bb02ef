//! How one instance refers to another.

use crate::math::RigidTransform;

/// An instance's index in its stage's list. Once the instance has ended, a new one may take the same index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct InstanceIndex(pub(in crate::scene) usize);

/// What an attached instance follows.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub(crate) owner: InstanceIndex,
    /// The name of the owner's part; empty for its root.
    pub(crate) part: String,
    /// Where the instance is within the part's space.
    pub(crate) offset: RigidTransform,
    /// The slot that one of the owner's scripts created the instance in; `None` if an event attached it.
    pub(crate) slot: Option<u32>,
}
