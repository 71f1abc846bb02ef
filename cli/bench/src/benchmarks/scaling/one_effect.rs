//! A stage whose library has only the effect that is being measured.

use std::sync::Arc;

use emberline_effects::{Effect, Library};
use emberline_sim::{Options, Stage};

use crate::error::Error;

pub(super) const EFFECT_NAME: &str = "subject";

/// An empty stage that can spawn one effect, whose TOML is `definition` without the version.
pub(super) fn stage_with(definition: &str) -> Result<Stage, Error> {
    let mut library = Library::default();
    library.insert(Effect::from_toml(EFFECT_NAME, &format!("version = 1\n{definition}"))?);
    Ok(Stage::new(Arc::new(library), Options::default()))
}
