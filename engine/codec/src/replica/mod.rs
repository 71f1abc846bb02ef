//! A viewer's copy of its draw list, which frames keep up to date.
//!
//! Frames come from the network or from a file, so everything in them is checked, and the memory that they can make a
//! replica take is bounded. Once a frame has been applied, the rest of the viewer can trust the state.
//!
//! | module | job |
//! | --- | --- |
//! | `state` | the [`Replica`], which applies a whole frame |
//! | `listed` | one source of the list, and what has changed in it |
//! | `dirty_set` | a set of the slots or groups that have changed |

mod dirty_set;
mod listed;
mod state;

pub use listed::{Change, Listed};
pub use state::Replica;
