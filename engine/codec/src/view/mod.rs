//! Makes each view's frames from a stage's snapshot. Nothing here needs the simulation, so live stages, replays and
//! relays all serve views with this code.
//!
//! Each module imports only from those that this table lists after it.
//!
//! | module | job |
//! | --- | --- |
//! | `encoder` | keeps one view's list, and makes its frames |
//! | `scheduler` | chooses the sources that fit the view's link |
//! | `spatial_index` | finds the sources near a camera |
//! | `filter`, `frustum` | decides whether a view may see a source |
//! | `snapshot` | a stage after a tick |
//! | `environment`, `openings` | checks light, fog and sky; the holes in the level ground |

mod encoder;
mod environment;
mod filter;
mod frustum;
mod openings;
mod scheduler;
mod snapshot;
mod spatial_index;

pub use encoder::ViewEncoder;
pub(crate) use environment::is_sound_environment;
pub use environment::{is_valid_fog, is_valid_light};
pub use filter::ViewFilter;
pub use frustum::Frustum;
pub use openings::{OPENINGS_MAX, Opening, Openings};
pub use scheduler::BandwidthBudget;
pub use snapshot::{Snapshot, SourceSnapshot};
pub use spatial_index::SpatialIndex;
