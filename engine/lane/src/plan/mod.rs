//! Puts one view's draws in drawing order, and merges them into as few calls as that order allows.
//!
//! # How it works
//! Transparent things must be drawn far to near, whatever their state. So the [`Plan`] first sorts the draws by
//! `sort bias − depth`, and only then merges neighbours that share all state into one [`Run`], which is one draw call.
//! Nothing is reordered in order to merge, so merging never changes the picture.
//!
//! Four draws of one quad each, whose textures are in one array, become:
//!
//! ```text
//! draw          blend   depth   sort bias       key   indices    run   run when mixing
//! shadow        alpha       3     −12,500   −12,503    0 to  6     1     1     it alone has a raster bias
//! far smoke     alpha      20           0       −20    6 to 12     2     2
//! fire          add         9           0        −9   12 to 18     3     2
//! near smoke    alpha       5           0        −5   18 to 24     4     2
//! ```
//!
//! Fire and smoke alternate in depth all the time, and their blends differ. A [mixing](Plan::mixing) plan moves that
//! difference into bits of each vertex, so the four calls become two.
//!
//! The [`Upload`] then writes the indices in that order, which makes each run one range of one index buffer.

mod order;
mod run;
mod upload;

pub use order::{Eye, Item, Plan, TextureSlot};
pub use run::{Feed, GraphKey, Pipeline, Run, mixed};
pub use upload::{RetainedIndices, Upload, UploadVertex};
