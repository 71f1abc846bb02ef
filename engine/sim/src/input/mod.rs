//! What comes into a stage from outside: its options, the names of its senders, and the values of their events.

pub(crate) mod checks;
mod options;
mod refusal;
mod sender;

pub(crate) use self::options::BYTES_MAX_DEFAULT;
pub use self::options::{Engine, Options, VectorUnit, Workers};
pub use self::refusal::Refused;
pub(crate) use self::refusal::{Checked, refuse};
pub use self::sender::Sender;
pub(crate) use self::sender::SenderKey;
