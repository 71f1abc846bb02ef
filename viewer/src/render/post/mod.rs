//! The post chain: an ordered list of passes over the finished scene.
//!
//! # How it works
//! The scene is drawn into a texture of the frame's own format, so it blends and saturates as it would without a chain.
//! One step decodes that into half floats; each pass then reads one of two such textures and writes the other, and the
//! last writes the frame, encoding as it goes. Bloom first halves its input up to six times, and adds each level into
//! the next larger on the way back. For bloom and then tone mapping, the steps are:
//!
//! ```text
//! scene ─enter─▶ A ──────────────────────────apply─▶ B ─finish─▶ frame
//!                └─halve─▶ ½ ─halve─▶ ¼ ─▶ …   ▲
//!                          ½ ◀─spread─ ¼ ◀─ …  │
//!                          └───────────────────┘
//! ```

mod chain;
mod post_pass;
mod programs;
mod steps;

pub(super) use self::chain::PostChain;
pub use self::post_pass::PostPass;
pub(super) use self::programs::has_half_floats;
