//! Why a viewer does or does not see an effect.
//!
//! # How it works
//! The answer reads the decisions that the tick has just made, and makes none again, so it cannot disagree with them.
//! It follows the effect from its spawn to the viewer's GPU, and names the first step that stops it:
//!
//! ```text
//! spawn refused? ▶ ended? ▶ hidden, shed or asleep? ▶ nothing to draw? ▶ culled for this view? ▶ asset missing? ▶ drawn
//! ```

mod evidence;
mod question;

pub(super) use self::evidence::Evidence;
pub(super) use self::question::INSTANCES_MAX;
pub(crate) use self::question::Subject;
pub use self::question::{Answer, Cause, Question};
