//! A viewer's copy of its draw list, which frames keep up to date.
//!
//! Frames come from the network or from a file, so everything in them is checked, and the memory that they can make a
//! replica take is bounded. Once a frame has been applied, the rest of the viewer can trust the state.
//!
//! | module | job |
//! | --- | --- |
//! | `play_decoder` | decodes a stage's own plays, with no stream |
//! | `playing` | what a replica does with plays, and the draw list that results |
//! | `state` | the [`Replica`], which applies a whole frame |
//! | `local_plays`, `variant_table` | the plays that a host starts by itself; the variants that the stream has carried |
//! | `playout`, `lap_source`, `strand_reader` | make sources of plays, place each in the world, and decode its blocks |
//! | `listed` | one source of the list, and what has changed in it |
//! | `dirty_set` | a set of the slots or groups that have changed |

mod dirty_set;
mod lap_source;
mod listed;
mod local_plays;
mod play_decoder;
mod playing;
mod playout;
mod state;
mod strand_reader;
mod variant_table;

pub use listed::{Change, Listed};
pub use local_plays::{LocalPlay, LocalPlayError};
pub use play_decoder::PlayDecoder;
pub use state::Replica;
pub use strand_reader::{SharedStrand, StrandId};
pub use variant_table::VariantFault;
