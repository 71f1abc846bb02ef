//! Finds the nearest shading to a custom shader's.
//!
//! # How it works
//! Shaders name their properties much alike, so the main texture and the tint are found by name. The blend is the first
//! of these that is there: what the shader's file says, the material's own blend factors, or a word in the material's
//! name. A shader from a package has no file in the project.
//!
//! What is drawn wrongly should at least not be a box. So a guess never ignores a quad's alpha, and the shading is marked
//! as having an outline that the texture may not give.

use glam::{DVec3, DVec4};

use super::properties::{Properties, TextureSlot};
use super::shader_source::ShaderSource;
use super::shading::{ColorMode, ColorSpace, Compositing, Shading};
use super::standard;
use crate::import::context::ImportContext;

/// A larger shader is treated as one that is not in the project.
const SOURCE_BYTES_MAX: usize = 8 << 20;

/// The usual names of the main texture, the likeliest first.
const TEXTURE_NAMES: [&str; 8] = [
    "_BaseMap",
    "_MainTex",
    "_BaseColorMap",
    "_UnlitColorMap",
    "_MainTexture",
    "_BaseTexture",
    "_ParticleTexture",
    "_Texture",
];
/// A texture with one of these in its name is no picture of the particle.
const DATA_TEXTURE_WORDS: [&str; 16] = [
    "normal",
    "bump",
    "noise",
    "flow",
    "distort",
    "dissolve",
    "ramp",
    "gradient",
    "lut",
    "metal",
    "gloss",
    "spec",
    "occlusion",
    "detail",
    "cube",
    "lightmap",
];
/// The usual names of the tint, the likeliest first.
const TINT_NAMES: [&str; 6] = ["_TintColor", "_BaseColor", "_UnlitColor", "_MainColor", "_Color", "_Tint"];
/// The usual names of the two blend factors.
const FACTOR_NAMES: [[&str; 2]; 3] =
    [["_BlendSrc", "_BlendDst"], ["_SrcBlend", "_DstBlend"], ["_BUILTIN_SrcBlend", "_BUILTIN_DstBlend"]];
/// A material or a shader with one of these in its name bends what is behind it.
const DISTORTION_WORDS: [&str; 4] = ["distort", "refract", "haze", "heat"];

pub(super) fn shading(material: &mut Properties, space: ColorSpace, context: &ImportContext<'_>) -> Shading {
    let path = material.shader.as_ref().and_then(|shader| shader.path(context).ok());
    let source = path.as_deref().and_then(|path| read_source(path, material, context));
    if let Some(source) = &source {
        material.retain_declared(|name| source.declares(name));
    }

    let mut shading = Shading::new(main_texture(material), compositing(material, source.as_ref()));
    shading.tint = tint(material, source.as_ref(), space);
    shading.emission = standard::keyed_emission(material, space);
    shading.cutoff = standard::cutoff(material);
    shading.has_unknown_outline = true;
    match &source {
        Some(source) => follow_source(&mut shading, source, material),
        // What is opaque is nearly always a lit model.
        None => shading.is_lit = shading.compositing == Compositing::Opaque && material.number("_Metallic").is_some(),
    }
    // Black is likelier to be a colour that the shader does not use so, than to be meant to add nothing.
    if shading.compositing == Compositing::Add && shading.tint.truncate() == DVec3::ZERO {
        shading.tint = DVec4::ONE;
    }

    let names = format!("{} {}", material.name, path.as_deref().unwrap_or_default()).to_lowercase();
    let may_read_behind = source.as_ref().map_or(shading.texture.is_none(), |source| source.reads_behind);
    if may_read_behind && DISTORTION_WORDS.iter().any(|word| names.contains(word)) {
        shading = Shading::new(None, Compositing::Distort);
    }
    let shader =
        path.map_or("a custom shader that is not in the project".into(), |path| format!("the custom shader {path}"));
    shading.losses.push(format!("has {shader}, so only its main texture, colour and blend are taken"));
    shading
}

fn read_source(path: &str, material: &Properties, context: &ImportContext<'_>) -> Option<ShaderSource> {
    let (_, extension) = path.rsplit_once('.')?;
    let file = context.files.read_original(path).ok().filter(|file| file.len() <= SOURCE_BYTES_MAX)?;
    let text = String::from_utf8_lossy(&file);
    match extension.to_lowercase().as_str() {
        "shader" => Some(ShaderSource::of_shader_lab(&text, material)),
        "shadergraph" => Some(ShaderSource::of_graph(&text)),
        _ => None,
    }
}

fn follow_source(shading: &mut Shading, source: &ShaderSource, material: &Properties) {
    shading.is_lit = source.is_lit;
    shading.culling = source.culling;
    shading.tests_depth = source.tests_depth;
    if !source.takes_color {
        shading.color_mode = ColorMode::Ignored;
    }
    if source.compositing == Some(Compositing::Opaque) && source.clips {
        shading.cutoff = Some(material.number("_Cutoff").unwrap_or(0.5));
    }
}

fn main_texture(material: &Properties) -> Option<TextureSlot> {
    let is_picture = |name: &str| !DATA_TEXTURE_WORDS.iter().any(|word| name.to_lowercase().contains(word));
    let pictures = || material.textures.iter().filter(|(name, _)| is_picture(name));
    let is_main =
        |name: &str| ["main", "base", "albedo", "diffuse"].iter().any(|word| name.to_lowercase().contains(word));
    let other = pictures().find(|(name, _)| is_main(name)).or(pictures().next()).map(|(_, slot)| slot.clone());
    TEXTURE_NAMES.iter().find_map(|name| material.texture(name)).or(other)
}

fn tint(material: &Properties, source: Option<&ShaderSource>, space: ColorSpace) -> DVec4 {
    let named = TINT_NAMES.iter().find_map(|&name| Some((name, material.color(name)?)));
    // Shader Graph makes up a name such as `Color_5F3A` for a property that was given none.
    let unnamed = material.colors.iter().find(|(name, _)| name.starts_with("Color_"));
    let Some((name, mut color)) = named.or(unnamed.map(|(name, &color)| (name.as_str(), color))) else {
        return DVec4::ONE;
    };
    // A new colour of a graph has no alpha, and keeps none if the graph does not use it.
    if color.w == 0.0 {
        color.w = 1.0;
    }
    // Without the shader's file, the legacy shaders' other property tells of a copy of one.
    let is_doubled = source.map_or(material.number("_InvFade").is_some(), |source| source.doubles_tint);
    if name == "_TintColor" && is_doubled { space.doubled_tint(color) } else { space.tint(color) }
}

fn compositing(material: &Properties, source: Option<&ShaderSource>) -> Compositing {
    let of_factors = FACTOR_NAMES.iter().find_map(|[source, destination]| {
        Some(Compositing::of_factors(material.choice(source)?, material.choice(destination)?))
    });
    let of_material = standard::high_definition_compositing(material).or(of_factors);
    let is_named_additive = material.name.to_lowercase().contains("add");
    match source.and_then(|source| source.compositing).or(of_material) {
        // Such a shader nearly always multiplies its colour by alpha itself.
        Some(Compositing::Premultiplied) => Compositing::Alpha,
        // Every material starts as an opaque Standard one, and keeps those factors.
        Some(Compositing::Opaque) | None if source.is_none() && is_named_additive => Compositing::Add,
        Some(compositing) => compositing,
        None => Compositing::Alpha,
    }
}
