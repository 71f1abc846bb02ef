//! The sim cache: what depends on nothing outside itself is simulated once, and played by any number of instances.
//!
//! # How it works
//! A match casts the same few effects thousands of times. Each root emitter of an effect is a *part*, and at a spawn
//! each part goes one of three ways:
//!
//! | the part | is | and costs |
//! | --- | --- | --- |
//! | ends by itself | played from a variant, which it shares with the effect's other such parts | a share of one keyframe |
//! | is endless | played from a variant of one lap, again and again, at a phase of its own | one keyframe |
//! | meets the world, as debris that bounces does | simulated live | its blocks |
//!
//! A variant is made page by page as its first play reaches each, so that play shows in the next tick. It is named by
//! its [`recipe::Recipe`], and a spawn with no seed takes the seeds 0, 1, 2… in turn.
//!
//! When something changes that a part depends on, such as the wind, it is *resumed*: it is simulated from the same seed
//! up to the present, which gives the very particles that were showing, and goes on live. An endless part returns to
//! the cache once all has been calm for a while.
//!
//! Nothing in the stream depends on what the cache holds, so a stage stays deterministic though stages share it.
//!
//! | module | job |
//! | --- | --- |
//! | `system`, `preloads` | a stage's plays, and their tick; what games have preloaded |
//! | `cached_instance` | decides which of one instance's parts are played, and resumes them |
//! | `playing`, `catch_up` | one play; simulating a part up to the present |
//! | `circumstances` | what a part may depend on, and how that has changed |
//! | `store`, `baker` | the bounded cache that stages share; makes one variant |
//! | `report`, `recipe` | says why a part is live; all that determines a variant |
//! | `lap`, `reuse` | cuts an endless emitter's births into a loop; what a tree depends on |

mod baker;
mod cached_instance;
mod catch_up;
mod circumstances;
mod lap;
mod playing;
mod preloads;
mod recipe;
mod report;
mod reuse;
mod store;
mod system;

pub(crate) use preloads::PreloadKey;
pub use report::{EmitterCaching, caching_of};
pub use store::VariantCache;
pub(crate) use system::Plays;
