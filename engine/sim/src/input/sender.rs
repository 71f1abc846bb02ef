//! Who sent an event.

use std::sync::Arc;

/// A game server's name. Instance and feature ids are private to it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sender(Arc<str>);

impl Sender {
    /// As its game server gave it.
    pub fn name(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Sender {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}
