//! The two ways for a game server to say each kind of event: its builder, and its JSON form.
//!
//! Each file holds one family of events, with the builders first and a `json_forms!` table after them; the `json`
//! module explains that. Events are built by methods, and not from public fields, so that later releases can add to
//! them.

mod batch;
mod environment;
mod event;
mod feature;
mod geometry;
mod instance;
mod model;
mod owner;
mod sight;
mod sound;
mod stage;
mod target;

pub use batch::*;
pub use environment::*;
pub use event::Event;
pub use feature::*;
pub use instance::*;
pub use model::*;
pub use owner::*;
pub use sight::*;
pub use sound::*;
pub use target::*;
