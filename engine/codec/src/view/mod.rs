//! Makes each view's frames from a stage's snapshot. Nothing here needs the simulation, so live stages, replays and
//! relays all serve views with this code.
//!
//! Each module imports only from those that this table lists after it.
//!
//! | module | job |
//! | --- | --- |
//! | `encoder` | keeps one view's list, and makes its frames |
//! | `scheduler` | chooses the sources that fit the view's link |
//! | `variant_sender`, `look_sender` | send each page of a variant, and each look, once |
//! | `cull`, `spatial_index` | finds the sources that a view may see; finds those near a camera |
//! | `candidate` | a source that a frame decides about, and its rank |
//! | `filter`, `frustum` | decides whether a view may see a source |
//! | `snapshot` | a stage after a tick |
//! | `environment`, `openings` | checks light, fog and sky; the holes in the level ground |

mod candidate;
mod cull;
mod encoder;
mod environment;
mod filter;
mod frustum;
mod look_sender;
mod openings;
mod scheduler;
mod snapshot;
mod spatial_index;
mod variant_sender;

pub use encoder::ViewEncoder;
pub(crate) use environment::is_sound_environment;
pub use environment::{is_valid_fog, is_valid_light};
pub use filter::ViewFilter;
pub use frustum::Frustum;
pub use openings::{OPENINGS_MAX, Opening, Openings};
pub use scheduler::BandwidthBudget;
pub use snapshot::{SleepingSources, Snapshot, SourceSnapshot, Summary};
pub use spatial_index::SpatialIndex;
pub use variant_sender::HeldVariants;
