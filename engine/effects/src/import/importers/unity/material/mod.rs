//! Turns Unity's materials into the way that an emitter is drawn.
//!
//! # How it works
//! ```text
//!                          ┌─ legacy, standard: a shader that is known ─┐
//! .mat ─▶ Properties ──────┤                                            ├─▶ Shading ─▶ Surface ─▶ Draw
//!                          └─ custom, shader_source: a guess ───────────┘      ▲
//! a material that comes with Unity ─ defaults ─────────────────────────────────┘
//! ```
//!
//! A [`Shading`] says what the shader does, whichever it is, and a [`Surface`] has its textures gathered. Most are a
//! texture times a tint, which goes into the emitter's own colour so that its draws still merge with others. The rest
//! become formulas.

mod custom;
mod defaults;
mod formulas;
mod legacy;
mod project_settings;
mod properties;
mod shader_source;
mod shading;
mod standard;
mod surface;

use std::collections::BTreeMap;

use self::project_settings::ProjectSettings;
use self::properties::Properties;
use self::shading::{ColorSpace, Compositing, Shading};
use self::standard::StandardShader;
pub(super) use self::surface::{Outline, Surface};
use super::reference::Reference;
use crate::import::context::ImportContext;

/// The materials of one import.
pub(super) struct Materials {
    pub(super) settings: ProjectSettings,
    surfaces: BTreeMap<(Option<Reference>, Outline), Surface>,
}

impl Materials {
    pub(super) fn new(context: &ImportContext<'_>) -> Self {
        Self { settings: ProjectSettings::read(context), surfaces: BTreeMap::new() }
    }

    /// Returns a material as it is on an outline, or a stand-in whose notes say why it cannot be used.
    pub(super) fn surface(
        &mut self,
        material: Option<Reference>,
        outline: Outline,
        context: &mut ImportContext<'_>,
    ) -> &Surface {
        let settings = self.settings;
        self.surfaces.entry((material, outline)).or_insert_with_key(|(material, _)| {
            let read = material.as_ref().ok_or_else(|| "the renderer has none".to_owned());
            read.and_then(|material| read_surface(material, outline, settings, context))
                .unwrap_or_else(|cause| stand_in(&cause, outline, context))
        })
    }
}

fn read_surface(
    material: &Reference,
    outline: Outline,
    settings: ProjectSettings,
    context: &mut ImportContext<'_>,
) -> Result<Surface, String> {
    if let Some((name, shading)) = defaults::recognize(material) {
        return Ok(Surface::gather(name, shading, outline, context));
    }
    let mut properties = Properties::read(material, context)?;
    let shading = shading_of(&mut properties, settings, context);
    let mut surface = Surface::gather(&properties.name, shading, outline, context);
    if let Some(queue) = properties.render_queue {
        surface.set_render_queue(queue);
    }
    Ok(surface)
}

fn shading_of(material: &mut Properties, settings: ProjectSettings, context: &ImportContext<'_>) -> Shading {
    let built_in_id = material.shader.as_ref().filter(|shader| shader.is_built_in()).map(|shader| shader.file_id);
    // Unity's templates are in gamma for the built-in pipeline, and linear for the others.
    let is_linear = settings.is_linear.unwrap_or(built_in_id.is_none());
    let space = if is_linear { ColorSpace::Linear } else { ColorSpace::Gamma };

    let known = match material.shader.as_ref().and_then(StandardShader::recognize) {
        Some(shader) => Some(shader.shading(material, space)),
        None => built_in_id.and_then(|id| legacy::shading(id, material, space, settings.has_soft_particles)),
    };
    let mut shading = known.unwrap_or_else(|| custom::shading(material, space, context));
    shading.color_space = space;
    shading.limit_gain();
    shading
}

fn stand_in(cause: &str, outline: Outline, context: &mut ImportContext<'_>) -> Surface {
    let shading = match outline {
        Outline::Mesh => Shading { is_lit: true, ..Shading::new(None, Compositing::Alpha) },
        _ => Shading { is_texture_replaced: true, ..defaults::dot() },
    };
    let mut surface = Surface::gather("Default", shading, outline, context);
    surface.notes.push(format!("the material is replaced by a plain white one: {cause}"));
    surface
}
