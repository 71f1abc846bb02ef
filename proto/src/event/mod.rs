//! What the daemon and the SDKs know about each kind of event, apart from what it does to a stage.
//!
//! # How it works
//! [`Kind::facts`](crate::v1::event::Kind::facts) has one arm for each kind, which gives the event's [`Facts`]. The
//! daemon reads them to check a token's layers. An SDK reads them to decide what to drop in an outage, and what to send
//! again after a restart. Neither names the kinds itself.
//!
//! | event | subject | persistence | sets |
//! | --- | --- | --- | --- |
//! | `spawn` with id 7 | instance 7 | replaces | |
//! | `move` of 7, with a position | instance 7 | changes | position, velocity |
//! | `wind` | the stage | describes | wind |
//! | `footfall` of 7 | instance 7 | momentary | |
//!
//! # Adding a kind of event
//! The compiler asks for each step from the second to the fourth, since no match on the kinds has a catch-all arm.
//! 1. Declare its message in `event.proto`, and add it to the `oneof` there.
//! 2. Add it to the list and the two matches in `kinds.rs`, beside this file.
//! 3. Give it a builder and a JSON form, in the file of its family in `sdk/src/events`.
//! 4. Handle it in the simulation.
//! 5. Describe it in `docs/events.md`.

mod constructors;
mod facts;
mod kinds;

pub use facts::{Aspect, Attachment, Facts, Persistence, Subject};
