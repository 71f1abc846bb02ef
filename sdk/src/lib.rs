//! What a game server links to play Emberline effects.
//!
//! ```no_run
#![doc = include_str!("../examples/campfire.rs")]
//! ```
//!
//! Units are metres, seconds and radians; the axes are right-handed with +Y up.
//!
//! # How it works
//! [`Client::send`] never waits: it queues an [`Event`], and a background task carries it to the daemon. A [`Handle`]
//! does the same with no async runtime. The daemon's refusals come back through [`Client::flush`] and
//! [`Client::take_refusals`], and all else that a stage has to say through [`Client::take_feedback`].
//!
//! ```text
//! a builder ───┐                            ┌─ event batches ───▶
//!              ├─▶ Event ─▶ send ─▶ queue ──┤                      daemon
//! a JSON line ─┘                      │     └─◀ acknowledgements ─
//!                                     ▼
//!                               restore state
//! ```
//!
//! An event stays in the queue until it is acknowledged. After a broken connection the task reconnects, and no event is
//! lost or repeated. What an acknowledged event leaves behind goes into the restore state. After the daemon restarts,
//! the task restores the world and every instance that has an id from that.

mod client;
mod error;
mod events;
mod feedback;
mod json;
mod lines;
mod queue;
mod refusal;

pub use client::{Client, Handle, Options};
pub use error::Error;
// All of it, so that a new event's builder needs no line here.
pub use events::*;
pub use feedback::{Feedback, Hit, InstanceEnd, SightAnswer, SightlineChange, Surface};
pub use lines::{EventLine, LineError, LineWriter};
#[doc(hidden)]
pub use queue::Queue;
pub use queue::Status;
pub use refusal::{Refusal, RefusalReason};
