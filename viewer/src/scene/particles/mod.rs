//! The lane path for particles: it evaluates, sorts and expands them on the CPU.
//!
//! # How it works
//! ```text
//!                                          ┌─ quads: plain heads, and all tails ──▶ the lane
//! SourceView ─▶ visible: evaluate, sort ───┼─ outlines: free quads, rings, strips ─▶ the lane
//!                                          └─ MeshParticle ────────────────────────▶ the back end
//! ```
//!
//! This is the reference. The GPU path starts from the same [`SourceView`], and its shaders in `render/compute` follow
//! these files, and the codec's `Source::outlined_sample`, function for function.

mod axes;
mod expander;
mod inputs;
mod outlines;
mod quads;
pub(crate) mod source_view;
mod strips;
mod visible;

pub(crate) use self::expander::{Expander, MeshParticle};
pub(crate) use self::inputs::random_of;
pub(crate) use self::source_view::SourceView;
