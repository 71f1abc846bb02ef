//! What the commands on recordings share: opening one, and naming moments and parts of it.

mod part;
mod span;
mod timeline;

use std::path::Path;

use anyhow::{Context, Result};
use emberline_recording::Recording;

pub use self::part::PartFlags;
pub use self::span::TickSpan;
#[cfg(feature = "viewer")]
pub use self::timeline::Timeline;

/// Opens a recording, with its path in any error.
pub fn open(path: &Path) -> Result<Recording> {
    Recording::open(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Opens a recording that must hold at least one tick, and warns if it was cut.
pub fn open_playable(path: &Path) -> Result<Recording> {
    let recording = open(path)?;
    if recording.is_cut() {
        tracing::warn!("{} was cut before its end, or is still being written; using what it holds", path.display());
    }
    recording.span().with_context(|| format!("cannot use {}", path.display()))?;
    Ok(recording)
}
