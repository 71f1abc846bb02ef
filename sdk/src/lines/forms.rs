//! Finds the JSON form of an event of any kind. A kind that has no form fails to compile here.

use emberline_proto::event::Persistence;
use emberline_proto::v1::event::Kind;
use serde_json::Value;

use crate::json::{JsonForm, Mistake};

macro_rules! define_dispatch {
    ($($kind:ident $name:literal,)*) => {
        /// Fills an event that has every field at its default from its keys.
        pub(super) fn read_keys(kind: &mut Kind, keys: Value) -> Result<(), Mistake> {
            match kind {
                $(Kind::$kind(message) => message.read_object(keys),)*
            }
        }

        /// An event's keys, or `None` if it gets no line.
        pub(super) fn write_keys(kind: &Kind) -> Option<Value> {
            match kind {
                $(Kind::$kind(message) => message.write_object(),)*
            }
        }
    };
}

emberline_proto::with_event_kinds!(define_dispatch);

/// A default event of the kind that has this name, if that is one that a line may hold.
pub(super) fn kind_named(name: &str) -> Option<Kind> {
    Kind::named(name).filter(|kind| kind.facts().persistence != Persistence::DaemonOnly)
}

/// The names of all the kinds that a line may hold.
pub(super) fn kind_names() -> Vec<&'static str> {
    Kind::NAMES.iter().copied().filter(|name| kind_named(name).is_some()).collect()
}
