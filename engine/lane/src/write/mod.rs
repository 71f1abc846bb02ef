//! The producers' side of the lane.
//!
//! | module | job |
//! | --- | --- |
//! | `builder` | begins a draw, and supplies its defaults |
//! | `stream` | the [`Lane`], which holds a frame's vertices and draws, and checks each commit |
//! | `tripwire` | the rules that a producer can break, and the record of those that were |

mod builder;
mod stream;
mod tripwire;

pub use builder::DrawBuilder;
pub use stream::{Lane, LaneFrame};
pub use tripwire::{Rule, Violation, Violations};
