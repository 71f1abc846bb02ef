//! The materials that come with Unity and its render pipelines, and are in no project.

use super::properties::TextureSlot;
use super::shading::{ColorMode, Compositing, Shading};
use crate::import::importers::unity::reference::Reference;
use crate::import::importers::unity::texture::{DEFAULT_PARTICLE, DEFAULT_PARTICLE_SYSTEM};
use crate::import::mesh::Culling;

/// Returns the name and the shading of a material that is one of these.
pub(super) fn recognize(material: &Reference) -> Option<(&'static str, Shading)> {
    let plain = Shading::new(None, Compositing::Alpha);
    if material.is_built_in() {
        return Some(match material.file_id {
            10301 => ("Default-Particle", dot()),
            10302 => ("Default-Diffuse", solid()),
            10303 => ("Default-Material", solid()),
            10306 => ("Default-Line", plain),
            10308 => ("Default-ParticleSystem", dot()),
            10754 => ("Sprites-Default", plain),
            10100 => ("Font Material", plain),
            _ => return None,
        });
    }
    Some(match material.guid.as_deref()? {
        "e823cd5b5d27c0f4b8256e7c12ee3e6d" => ("ParticlesUnlit", dot()),
        "31321ba15b8f8eb4c954353edc038b1d" => ("Lit", solid()),
        "9dfc825aed78fcd4ba02077103263b40" => ("Sprite-Unlit-Default", plain),
        "a97c105638bdf8b4a8650670310a4cd3" => ("Sprite-Lit-Default", plain),
        _ => return None,
    })
}

/// Returns the shading of a new particle system, which is a soft white dot.
pub(super) fn dot() -> Shading {
    Shading::new(Some(white_dot()), Compositing::Alpha)
}

pub(super) fn white_dot() -> TextureSlot {
    TextureSlot::plain(Reference::built_in(DEFAULT_PARTICLE_SYSTEM))
}

/// Puts the white dot in place of a texture that is not to be had.
pub(super) fn replace_texture(shading: &mut Shading) {
    shading.texture = Some(white_dot());
    shading.is_texture_replaced = true;
}

/// Returns the shading of a new model, which is white and lit.
fn solid() -> Shading {
    Shading {
        color_mode: ColorMode::Ignored,
        is_lit: true,
        culling: Culling::ShowFronts,
        ..Shading::new(None, Compositing::Opaque)
    }
}

/// Default-Particle premultiplied is the white dot blended by its alpha, which needs no formula.
pub(super) fn simplify(shading: &mut Shading) {
    if let Some(slot) = &mut shading.texture
        && slot.texture == Reference::built_in(DEFAULT_PARTICLE)
        && shading.compositing == Compositing::PremultipliedAndFaded
    {
        slot.texture = white_dot().texture;
        shading.compositing = Compositing::Alpha;
    }
}
