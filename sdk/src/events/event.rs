//! The type that every builder ends in.

use emberline_proto::v1;

/// One thing that a game server says. The daemon checks it, and applies it whole or refuses it.
///
/// A simple event has a constructor here, such as [`Event::stop`]. One with many options has a builder, such as
/// [`Spawn`](crate::Spawn), which can be sent as it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Event(pub(crate) v1::Event);

/// For Emberline's own crates, which hold messages already.
#[doc(hidden)]
impl From<v1::Event> for Event {
    fn from(event: v1::Event) -> Self {
        Self(event)
    }
}

#[doc(hidden)]
impl From<Event> for v1::Event {
    fn from(event: Event) -> Self {
        event.0
    }
}

/// Lets each of these builders, which wrap a message, be sent as it is.
macro_rules! into_event {
    ($($builder:ident),*) => {$(
        impl From<$builder> for Event {
            fn from(builder: $builder) -> Self {
                Self(builder.0.into())
            }
        }
    )*};
}
pub(super) use into_event;
