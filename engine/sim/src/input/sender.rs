//! Who sent an event.

use std::sync::Arc;

/// A game server's name. Instance and feature ids are private to it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sender(Arc<str>);

impl Sender {
    /// Returns the name as the game server gave it.
    pub fn name(&self) -> &str {
        &self.0
    }

    /// Returns the stage-wide key of one of this sender's ids.
    pub(crate) fn key(&self, id: u64) -> SenderKey {
        SenderKey { sender: self.clone(), id }
    }
}

impl From<&str> for Sender {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

/// Names an instance or a feature within a stage. Keys sort by sender, and then by id.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SenderKey {
    pub(crate) sender: Sender,
    pub(crate) id: u64,
}
