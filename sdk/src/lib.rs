//! What a game server links to play Emberline effects.
//!
//! [`Client::send`] never waits: it queues an [`Event`], and a background task carries it to the daemon. After a
//! broken connection that task reconnects, and no acknowledged event is lost or repeated. After the daemon restarts, it
//! restores the world and every instance that has an id. A [`Handle`] does the same with no runtime. The daemon's refusals come back through
//! [`Client::flush`] and [`Client::take_refusals`].
//!
//! ```no_run
#![doc = include_str!("../examples/campfire.rs")]
//! ```
//!
//! Units are metres, seconds and radians; the axes are right-handed with +Y up.

mod batch;
mod client;
mod error;
mod event;
mod handle;
mod json;
mod lateness;
mod ledger;
mod link;
mod model;
mod owner;
mod queue;
mod world;

pub use batch::{Batch, Blend};
pub use client::{Client, Options};
pub use error::{Error, Refusal, RefusalReason};
pub use event::{Event, Move, Spawn};
pub use handle::Handle;
pub use json::{EventLine, LineError, LineWriter};
pub use model::{Animate, Model, SkyObject};
pub use owner::{Attach, Owner, Target};
#[doc(hidden)]
pub use queue::Queue;
pub use queue::Status;
pub use world::{Collider, Light, Terrain, Water, WeatherQuality};
