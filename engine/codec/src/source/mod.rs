//! The state of one drawable, and the blocks and keyframes that carry it.
//!
//! The daemon and every viewer take a source through the same two steps each tick. They [advance](Source::advance) it,
//! which frees the particles that have died and lists those that are due. Then, if anything is due or has changed, the
//! daemon writes a block and the viewers read it. Writing a block also applies it, through the very code that reading
//! does, so the two ends cannot drift apart.
//!
//! `state` defines [`Source`], and each module above it adds one group of methods.
//!
//! | module | job |
//! | --- | --- |
//! | `keyframe` | writes and reads a source's whole state |
//! | `block_writer`, `block_reader` | the two directions of a track block, which carries particles |
//! | `track_block` | explains that block, and holds what its two directions share |
//! | `lights`, `shown` | the lights that a source gives at a fractional time; a particle as it shows then |
//! | `retained` | the tint of retained geometry, and a decal's box, at a fractional time |
//! | `vertex_block`, `play_block` | the block of retained geometry; the block of a play |
//! | `advance` | moves a source to the next tick |
//! | `bounds`, `sample` | the box around a source; its transform and its particles at a fractional time |
//! | `state` | the source itself |
//! | `play`, `played` | the state of a play of a variant; what a source has that a viewer makes of one |
//! | `pose_step` | codes a pose against the velocity |
//! | `header`, `audience`, `pose` | what never changes about it; which views may get it; where it is |
//! | `palette` | the colours that a pose carries |

mod advance;
mod audience;
mod block_reader;
mod block_writer;
mod bounds;
mod header;
mod keyframe;
mod lights;
mod palette;
mod play;
mod play_block;
mod played;
mod pose;
mod pose_step;
mod retained;
mod sample;
mod shown;
mod state;
mod track_block;
mod vertex_block;

pub use audience::{Audience, CullReason};
pub(crate) use block_reader::BlockTargets;
pub use block_writer::{Birth, BitUsage, BlockHead, BlockWriter};
pub use header::{Header, SourceId, SpawnKey};
pub use lights::PointLight;
pub use palette::{Palette, tinted};
pub(crate) use play::Stride;
pub use play::{Play, PlayControls};
pub use played::Launch;
pub(crate) use played::Played;
pub use pose::{Placement, Pose, SortOffset, is_upright};
pub use sample::Moment;
pub use state::Source;
pub use vertex_block::RowChange;
