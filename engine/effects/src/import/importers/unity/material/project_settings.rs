//! The two settings of a project that change what its materials look like.

use crate::import::context::ImportContext;
use crate::import::syntax::{Element, yaml};

/// What a project's `ProjectSettings` folder says, as far as it is there.
#[derive(Clone, Copy)]
pub(super) struct ProjectSettings {
    /// Whether the Color Space is Linear, and not Gamma.
    pub(super) is_linear: Option<bool>,
    /// Whether the current quality level has Soft Particles, which the legacy shaders need.
    pub(super) has_soft_particles: bool,
}

impl ProjectSettings {
    pub(super) fn read(context: &ImportContext<'_>) -> Self {
        let quality = read_settings("QualitySettings", context);
        let level = quality.as_ref().and_then(|quality| {
            quality.get("m_QualitySettings").children.get(quality.choice("m_CurrentQuality", 0) as usize)
        });
        let color_space =
            read_settings("ProjectSettings", context).map(|player| player.choice("m_ActiveColorSpace", 0));
        Self {
            is_linear: color_space.map(|space| space == 1),
            has_soft_particles: level.is_some_and(|level| level.choice("softParticles", 0) != 0),
        }
    }
}

fn read_settings(name: &str, context: &ImportContext<'_>) -> Option<Element> {
    let file = context.files.read_original(&format!("ProjectSettings/{name}.asset")).ok()?;
    let text = yaml::decode(&file).ok()?;
    yaml::documents(&text).ok()?.first()?.parse().ok()
}
