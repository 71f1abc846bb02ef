//! The built-in shaders that have one fixed blend, by their ids in Unity's own resources.

use glam::DVec4;

use super::properties::{Properties, TextureSlot};
use super::shading::{ColorMode, ColorSpace, Compositing, Shading};
use crate::import::mesh::Culling;

// Legacy Shaders/Particles.
const ADDITIVE: i64 = 200;
const ADDITIVE_MULTIPLY: i64 = 201;
const ADDITIVE_SOFT: i64 = 202;
const ALPHA_BLENDED: i64 = 203;
const MULTIPLY: i64 = 205;
const MULTIPLY_DOUBLE: i64 = 206;
const PREMULTIPLY: i64 = 207;
const VERTEX_LIT_BLENDED: i64 = 208;
const ANIM_ALPHA_BLENDED: i64 = 209;

// Mobile/Particles.
const MOBILE_ADDITIVE: i64 = 10720;
const MOBILE_ALPHA_BLENDED: i64 = 10721;
const MOBILE_VERTEX_LIT_BLENDED: i64 = 10722;
const MOBILE_MULTIPLY: i64 = 10723;

const UNLIT_TRANSPARENT: i64 = 10750;
const UNLIT_CUTOUT: i64 = 10751;
const UNLIT_TEXTURE: i64 = 10752;
const UNLIT_COLOR: i64 = 10755;

const SPRITES_DEFAULT: i64 = 10753;
const SPRITES_DIFFUSE: i64 = 10800;
const UI_UNLIT_TRANSPARENT: i64 = 10760;
const UI_DEFAULT: i64 = 10770;
const GUI_TEXT: i64 = 10101;

/// The least "Soft Particles Factor" that the editor allows.
const FADE_FACTOR_MIN: f64 = 0.01;

/// Returns what a built-in shader does with a material, if it is one of these.
pub(super) fn shading(
    shader_id: i64,
    material: &Properties,
    space: ColorSpace,
    has_soft_particles: bool,
) -> Option<Shading> {
    let mut shading = particle(shader_id, material, space)
        .or_else(|| flat(shader_id, material))
        .or_else(|| solid(shader_id, material))?;
    if has_soft_particles && matches!(shader_id, ADDITIVE..=PREMULTIPLY | ANIM_ALPHA_BLENDED) {
        shading.soft_distance = 1.0 / material.number("_InvFade").unwrap_or(1.0).max(FADE_FACTOR_MIN);
    }
    Some(shading)
}

fn particle(shader_id: i64, material: &Properties, space: ColorSpace) -> Option<Shading> {
    let plain = |compositing| Shading::new(material.texture("_MainTex"), compositing);
    let tint = space.doubled_tint(material.color("_TintColor").unwrap_or(DVec4::splat(0.5)));
    Some(match shader_id {
        ADDITIVE => Shading { tint, ..plain(Compositing::Add) },
        ADDITIVE_MULTIPLY => {
            let losses = vec!["only adds light, and does not darken what is behind it".into()];
            Shading { tint, losses, ..plain(Compositing::Add) }
        }
        ADDITIVE_SOFT | MOBILE_ADDITIVE => plain(Compositing::Add),
        ALPHA_BLENDED => Shading { tint, ..plain(Compositing::Alpha) },
        ANIM_ALPHA_BLENDED => Shading { tint, blends_cells: true, ..plain(Compositing::Alpha) },
        MOBILE_ALPHA_BLENDED => plain(Compositing::Alpha),
        MULTIPLY | MOBILE_MULTIPLY => plain(Compositing::Multiply),
        MULTIPLY_DOUBLE => Shading { tint: DVec4::new(2.0, 2.0, 2.0, 1.0), ..plain(Compositing::DoubleMultiply) },
        PREMULTIPLY => plain(Compositing::PremultipliedAndFaded),
        VERTEX_LIT_BLENDED | MOBILE_VERTEX_LIT_BLENDED => Shading { is_lit: true, ..plain(Compositing::Alpha) },
        _ => return None,
    })
}

/// The shaders of sprites, the user interface and text, which take the particle's colour.
fn flat(shader_id: i64, material: &Properties) -> Option<Shading> {
    let tint = material.color("_Color").unwrap_or(DVec4::ONE);
    let tinted = Shading { tint, ..Shading::new(material.texture("_MainTex"), Compositing::Alpha) };
    // A sprite's shader has no tiling.
    let untiled = material.texture("_MainTex").map(|slot| TextureSlot::plain(slot.texture));
    Some(match shader_id {
        SPRITES_DEFAULT => Shading { texture: untiled, ..tinted },
        SPRITES_DIFFUSE => Shading { texture: untiled, is_lit: true, ..tinted },
        UI_DEFAULT | UI_UNLIT_TRANSPARENT => tinted,
        GUI_TEXT => Shading { color_mode: ColorMode::Replace, tests_depth: false, ..tinted },
        _ => return None,
    })
}

/// The shaders of models, which do not take the particle's colour.
fn solid(shader_id: i64, material: &Properties) -> Option<Shading> {
    let unlit = Shading {
        color_mode: ColorMode::Ignored,
        culling: Culling::ShowFronts,
        ..Shading::new(material.texture("_MainTex"), Compositing::Opaque)
    };
    let tint = material.color("_Color").unwrap_or(DVec4::ONE);
    let cutoff = Some(material.number("_Cutoff").unwrap_or(0.5));
    Some(match shader_id {
        UNLIT_TEXTURE => unlit,
        UNLIT_COLOR => Shading { texture: None, tint, ..unlit },
        UNLIT_TRANSPARENT => Shading { compositing: Compositing::Alpha, ..unlit },
        UNLIT_CUTOUT => Shading { cutoff, ..unlit },
        // Legacy Shaders: Diffuse and its kin, then those under Transparent, and those under Transparent/Cutout.
        1..=9 => Shading { tint, is_lit: true, ..unlit },
        30..=36 => Shading { tint, is_lit: true, compositing: Compositing::Alpha, ..unlit },
        50..=54 => Shading { tint, is_lit: true, cutoff, ..unlit },
        // Mobile: VertexLit, Diffuse and their kin.
        10701..=10707 => Shading { is_lit: true, ..unlit },
        _ => return None,
    })
}
