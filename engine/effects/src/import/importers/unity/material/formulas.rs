//! Spells a shading as a material's formulas, where it is more than a texture times a colour.

use glam::{DVec2, DVec4};

use super::shading::{ColorMode, ColorSpace, Compositing, ENCODING_EXPONENT, Shading};
use crate::format::{Material, MaterialTexture};
use crate::import::builders::rounded;
use crate::material::numbers;

/// A tint feeds the bloom only past this. The legacy shaders reach it with plain white, in projects that have no bloom.
const PLAIN_TINT_MAX: f64 = 2.0;
/// This falls from 1 at a quad's centre to 0 at the middle of each side.
const ROUND_FADE: &str = "smoothstep(0.5, 0.15, length(local_uv - 0.5))";

/// What the formulas need besides the shading.
pub(super) struct Extras<'a> {
    /// The name of the gathered emission map.
    pub(super) emission_map: Option<&'a str>,
    /// Whether a quad fades towards its edges, for want of an outline.
    pub(super) is_rounded: bool,
}

/// Returns whether a shading is its texture times a colour within white, which a drawable shows with no formula.
pub(super) fn is_plain(shading: &Shading) -> bool {
    use Compositing::{DoubleMultiply, Premultiplied, PremultipliedAndFaded};
    shading.tint.max_element() <= 1.0
        && shading.color_mode == ColorMode::Multiply
        && shading.emission.is_none()
        && shading.cutoff.is_none()
        && !is_tiled(shading)
        && !matches!(shading.compositing, Premultiplied | PremultipliedAndFaded | DoubleMultiply)
}

pub(super) fn is_tiled(shading: &Shading) -> bool {
    shading.texture.as_ref().is_some_and(|slot| slot.tiling != DVec2::ONE || slot.offset != DVec2::ZERO)
}

/// Writes the formulas of a shading, in the steps of Unity's Standard particle shaders.
pub(super) fn write(shading: &Shading, extras: &Extras<'_>, material: &mut Material) {
    let mut texel = read("own", shading);
    if shading.color_mode == ColorMode::Replace {
        texel = format!("vec(1, 1, 1, {texel}.a)");
    }
    if shading.tint != DVec4::ONE {
        texel += &format!(" * {}", spelt(&shading.tint.to_array()));
    }
    let mut alpha = "texel.a".to_owned();
    if shading.color_mode != ColorMode::Ignored {
        alpha += " * color.a";
    }
    if extras.is_rounded {
        alpha += &format!(" * {ROUND_FADE}");
    }
    let mut shaded = format!("{} * light", colored(shading.color_mode));
    if let Some(emission) = &shading.emission {
        shaded += &format!(" + {}", spelt(&emission.color.to_array()));
        if let Some(file) = extras.emission_map {
            shaded += &format!(" * {}.rgb", read("emission", shading));
            material
                .textures
                .insert("emission".into(), MaterialTexture { file: file.into(), sampler: material.sampler });
        }
    }
    material.nodes.insert("texel".into(), texel);
    material.nodes.insert("opacity".into(), format!("saturate({alpha})"));
    material.nodes.insert("shaded".into(), shaded);

    let is_emitting = shading.emission.as_ref().is_some_and(|emission| emission.color.max_element() > 1.0);
    material.glows = is_emitting || shading.tint.truncate().max_element() > PLAIN_TINT_MAX;
    // Unity keeps a pixel whose alpha equals the cutoff.
    material.keep = shading.cutoff.map(|cutoff| format!("opacity - {}", spelt(&[cutoff - 0.0001])));
    material.color = Some(composited(shading, material));
}

fn spelt(values: &[f64]) -> String {
    numbers(&values.iter().map(|&value| rounded(value)).collect::<Vec<_>>())
}

/// Spells the reading of a texture, at the main texture's tiling.
fn read(texture: &str, shading: &Shading) -> String {
    let mut placing = String::new();
    if let Some(slot) = shading.texture.as_ref().filter(|_| is_tiled(shading)) {
        // Unity's V runs up from the bottom: 1 − ((1 − v) × tiling + offset) is v × tiling + (1 − tiling − offset).
        let offset = [slot.offset.x, 1.0 - slot.tiling.y - slot.offset.y];
        placing = format!(" * {} + {}", spelt(&slot.tiling.to_array()), spelt(&offset));
    }
    let at = |uv: &str| format!("sample({texture}, {uv}{placing})");
    if shading.blends_cells { format!("mix({}, {}, cell_blend)", at("uv"), at("next_uv")) } else { at("uv") }
}

/// Spells the texel's colour combined with the particle's.
fn colored(mode: ColorMode) -> &'static str {
    match mode {
        ColorMode::Ignored => "texel.rgb",
        ColorMode::Multiply | ColorMode::Replace => "texel.rgb * color.rgb",
        ColorMode::Add => "(texel.rgb + color.rgb)",
        ColorMode::Subtract => "max(texel.rgb - color.rgb, 0)",
        ColorMode::Difference => "abs(texel.rgb - color.rgb)",
        ColorMode::Overlay => {
            "mix(1 - 2 * (1 - texel.rgb) * (1 - color.rgb), 2 * texel.rgb * color.rgb, step(texel.rgb, 0.5))"
        }
        ColorMode::Hue => "to_rgb(vec(to_hsv(color.rgb).xy, to_hsv(texel.rgb).z))",
    }
}

/// Spells the pixel that gives a compositing under the nearest blend.
fn composited(shading: &Shading, material: &mut Material) -> String {
    match shading.compositing {
        Compositing::Premultiplied | Compositing::PremultipliedAndFaded => {
            // The alpha blend adds just as much light once the colour is divided by alpha. Where that would pass white,
            // alpha is raised, which hides a little more of what is behind.
            let fade = if shading.compositing == Compositing::Premultiplied { "" } else { " * color.a" };
            material.nodes.insert("pixel".into(), format!("vec(shaded, opacity){fade}"));
            let cover = "clamp(max(max(pixel.r, pixel.g), max(pixel.b, pixel.a)), 0.001, 1)";
            material.nodes.insert("cover".into(), cover.into());
            "vec(pixel.rgb / cover, cover)".into()
        }
        Compositing::DoubleMultiply => "vec(mix(0.5, shaded, opacity), 1)".into(),
        // A picture cuts a colour off at white before it blends it, which would turn strong but faint light grey.
        Compositing::Add if material.glows => match shading.color_space {
            ColorSpace::Gamma => "vec(shaded * opacity, 1)".into(),
            // An HDR colour was encoded, so the alpha that an artist balanced it with must be too.
            ColorSpace::Linear => format!("vec(shaded * pow(opacity, {}), 1)", spelt(&[ENCODING_EXPONENT])),
        },
        _ => "vec(shaded, opacity)".into(),
    }
}
