//! The two settings of a project that change what its materials look like.

use crate::import::context::ImportContext;
use crate::import::syntax::yaml;

/// What a project's `ProjectSettings` folder says, as far as it is there.
#[derive(Clone, Copy)]
pub(crate) struct ProjectSettings {
    /// Whether the Color Space is Linear, and not Gamma.
    pub(crate) is_linear: Option<bool>,
    /// Whether the current quality level has Soft Particles, which the legacy shaders need.
    pub(super) has_soft_particles: bool,
}

impl ProjectSettings {
    pub(super) fn read(context: &ImportContext<'_>) -> Self {
        Self { is_linear: is_linear(context), has_soft_particles: has_soft_particles(context).unwrap_or(false) }
    }
}

/// The player's settings are long, and hold free text, so they are searched for the one line and not parsed.
fn is_linear(context: &ImportContext<'_>) -> Option<bool> {
    let file = context.files.read_original("ProjectSettings/ProjectSettings.asset").ok()?;
    let text = yaml::decode(&file).ok()?;
    let color_space = text.lines().find_map(|line| line.trim().strip_prefix("m_ActiveColorSpace: "))?;
    Some(color_space == "1")
}

fn has_soft_particles(context: &ImportContext<'_>) -> Option<bool> {
    let file = context.files.read_original("ProjectSettings/QualitySettings.asset").ok()?;
    let text = yaml::decode(&file).ok()?;
    let quality = yaml::documents(&text).ok()?.first()?.parse().ok()?;
    let level = quality.get("m_QualitySettings").children.get(quality.choice("m_CurrentQuality", 0) as usize)?;
    Some(level.choice("softParticles", 0) != 0)
}
