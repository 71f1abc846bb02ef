//! Running stages: the handle that connections hold, and the tasks that tick them.
//!
//! # How it works
//! Nothing outside a stage touches its state. A connection holds a [`StageHandle`], and puts commands into its inbox.
//! The stage takes them at the start of its next tick, and answers each through a channel of its own.
//!
//! | kind of stage | where its snapshots come from | what paces it |
//! | --- | --- | --- |
//! | `live` | its own simulation | a task of `runner` |
//! | `delayed` | the queue of its live twin, through a `mirror` | a task of `runner` |
//! | `relayed` | an origin's stream, through a `mirror` | the arrival of each tick |

mod capacity;
mod command;
mod context;
mod delayed;
mod handle;
mod launch;
mod live;
mod mirror;
mod pacer;
mod registry;
mod relay_tap;
mod relayed;
mod runner;
#[cfg(test)]
mod tests;
mod why;

pub(crate) use self::command::GameConnection;
pub use self::command::OperationError;
pub(crate) use self::context::StageContext;
pub(crate) use self::handle::{Ending, Membership, StageHandle};
pub(crate) use self::launch::create_or_join;
pub(crate) use self::relay_tap::{RelayFeed, StagePublisher};
pub(crate) use self::relayed::RelayedStage;
pub(crate) use self::why::Subject;
pub use self::why::{Answer, Cause, Question};
