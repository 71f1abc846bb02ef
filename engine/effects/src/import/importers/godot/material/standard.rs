//! Reads a `StandardMaterial3D` or an `ORMMaterial3D`, after the shader that Godot writes for it.

use glam::{DVec2, DVec3, DVec4};

use super::coating::{Coating, MIX, PREMULTIPLIED};
use super::look::Billboard;
use super::texture;
use crate::format::{Blend, Filter, Fog, MaterialTexture, Wrap};
use crate::import::builders::color_spaces::to_linear;
use crate::import::builders::{bounded, rounded};
use crate::import::context::ImportContext;
use crate::import::importers::godot::variant::Variants;
use crate::import::mesh::Culling;
use crate::import::notes::Notes;
use crate::import::syntax::Element;

// The values of `transparency` that need more than blending.
const NO_TRANSPARENCY: i32 = 0;
const ALPHA_SCISSOR: i32 = 2;

const UNSHADED: i32 = 0;
const SHADED: i32 = 1;

// The values of `depth_draw_mode`, other than the default.
const ALWAYS_DRAW_DEPTH: i32 = 1;
const NEVER_DRAW_DEPTH: i32 = 2;

/// The default `texture_filter`. The even ones keep pixels sharp.
const LINEAR_WITH_MIPMAPS: i32 = 3;
/// With this `emission_operator`, the emission's colour multiplies its texture. Otherwise the two add.
const MULTIPLY_EMISSION: i32 = 1;
/// The formulas take light to be a gamma-encoded colour to this power.
const GAMMA: f64 = 2.2;

/// Each of these flags turns on something that only shows under light, and is left out.
const LIGHTING_FEATURES: [(&str, &str); 7] = [
    ("normal_enabled", "normal map"),
    ("rim_enabled", "rim light"),
    ("clearcoat_enabled", "clearcoat"),
    ("anisotropy_enabled", "anisotropy"),
    ("ao_enabled", "ambient occlusion"),
    ("subsurf_scatter_enabled", "subsurface scattering"),
    ("backlight_enabled", "backlight"),
];
/// Each of these flags turns on something else that is left out.
const OTHER_FEATURES: [(&str, &str); 7] = [
    ("heightmap_enabled", "height map"),
    ("refraction_enabled", "refraction"),
    ("detail_enabled", "detail texture"),
    ("uv1_triplanar", "triplanar mapping"),
    ("fixed_size", "fixed size on the screen"),
    ("shadow_to_opacity", "shadow to opacity"),
    ("albedo_texture_msdf", "distance field"),
];
/// A key that starts with one of these belongs to a feature that has been read or noted, or tunes Godot's own lights.
#[rustfmt::skip]
const SETTLED_PREFIXES: [&str; 32] = [
    "albedo_texture_force_srgb", "alpha_", "anisotropy", "ao_", "backlight", "bent_normal", "clearcoat", "detail_",
    "diffuse_mode", "disable_ambient_light", "disable_receive_shadows", "disable_specular", "distance_fade_",
    "emission", "grow_amount", "heightmap_", "metallic", "msdf_", "normal_", "orm_texture", "particles_anim_",
    "point_size", "proximity_fade_", "refraction_", "rim", "roughness", "specular_mode", "subsurf_", "uv1_triplanar",
    "uv1_world_triplanar", "uv2_", "billboard_keep_scale",
];

/// Reads a material. A mesh that has none gets the defaults: opaque, white and lit.
pub(super) fn read(material: &Element, context: &mut ImportContext<'_>) -> Coating {
    let mut coating = Coating::plain(texture::gather_3d(material.get("albedo_texture"), context));
    let look = &mut coating.look;
    look.tint = material.color("albedo_color", DVec4::ONE);
    look.takes_color = material.flag("vertex_color_use_as_albedo", false);
    look.color_is_linear = !material.flag("vertex_color_is_srgb", false);
    look.draw.unlit = material.choice("shading_mode", SHADED) == UNSHADED;
    read_billboard(material, &mut coating);
    read_mapping(material, &mut coating);
    read_depth(material, &mut coating);

    // An unshaded material shows its albedo alone.
    let emission = if coating.look.draw.unlit { None } else { read_emission(material, &mut coating, context) };
    read_blend(material, emission, &mut coating);

    note_losses(material, coating.look.draw.unlit, &mut context.notes);
    for key in &material.children {
        if SETTLED_PREFIXES.iter().any(|prefix| key.name.starts_with(prefix)) {
            key.mark_all_read();
        }
    }
    coating
}

fn read_billboard(material: &Element, coating: &mut Coating) {
    let billboard = match material.choice("billboard_mode", 0) {
        1 => Billboard::Camera,
        2 => Billboard::Upright,
        3 => Billboard::Particles,
        _ => Billboard::Off,
    };
    coating.look.billboard = billboard;
    coating.look.takes_scale = billboard == Billboard::Off || material.flag("billboard_keep_scale", false);
    if billboard == Billboard::Particles {
        let [columns, rows] = ["particles_anim_h_frames", "particles_anim_v_frames"].map(|key| material.choice(key, 1));
        coating.set_sheet(columns, rows, material.flag("particles_anim_loop", false));
    }
}

/// Reads how the material lies on its mesh.
fn read_mapping(material: &Element, coating: &mut Coating) {
    coating.culling = match material.choice("cull_mode", 0) {
        1 => Culling::ShowBacks,
        2 => Culling::DoubleSided,
        _ => Culling::ShowFronts,
    };
    coating.uv_scale = material.vector2("uv1_scale", DVec2::ONE);
    coating.uv_offset = material.vector2("uv1_offset", DVec2::ZERO);
    coating.point_pixels = material.flag("use_point_size", false).then(|| material.number("point_size", 1.0));
    coating.growth = if material.flag("grow", false) { material.number("grow_amount", 0.0) } else { 0.0 };
    coating.bends = material.flag("use_particle_trails", false);

    let sampler = &mut coating.look.draw.material.sampler;
    if material.choice("texture_filter", LINEAR_WITH_MIPMAPS) % 2 == 0 && coating.picture.is_some() {
        sampler.filter = Filter::Nearest;
    }
    let is_mapped = coating.uv_scale != DVec2::ONE || coating.uv_offset != DVec2::ZERO;
    if !material.flag("texture_repeat", true) && is_mapped {
        sampler.wrap = Some(Wrap::Clamp);
    }
}

fn read_depth(material: &Element, coating: &mut Coating) {
    let draw = &mut coating.look.draw;
    draw.depth_test = material.flag("no_depth_test", false).then_some(false);
    draw.depth_write = match material.choice("depth_draw_mode", 0) {
        ALWAYS_DRAW_DEPTH => Some(true),
        NEVER_DRAW_DEPTH => Some(false),
        _ => None,
    };
    draw.fog = material.flag("disable_fog", false).then_some(Fog::Off);
    if material.flag("proximity_fade_enabled", false) {
        draw.soft = bounded(material.number("proximity_fade_distance", 1.0).max(0.0));
    }
}

/// Returns the formula of the linear light that the material gives off, if it gives any.
fn read_emission(material: &Element, coating: &mut Coating, context: &mut ImportContext<'_>) -> Option<String> {
    let energy = material.number("emission_energy_multiplier", 1.0);
    if !material.flag("emission_enabled", false) || energy <= 0.0 {
        return None;
    }
    let light = to_linear(material.color("emission", DVec4::W).truncate().max(DVec3::ZERO)) * energy;
    let [red, green, blue] = light.to_array().map(rounded);
    let color = format!("vec({red}, {green}, {blue})");
    let multiplies = material.choice("emission_operator", 0) == MULTIPLY_EMISSION;
    let shader = &mut coating.look.draw.material;

    // A missing texture is black.
    let Some(picture) = texture::gather_3d(material.get("emission_texture"), context) else {
        let emits = !multiplies && light != DVec3::ZERO;
        shader.glows = emits && light.max_element() > 1.0;
        return emits.then_some(color);
    };
    shader.glows = energy > 1.0 || light.max_element() > 1.0;
    shader.textures.insert("emission".into(), MaterialTexture { file: picture.name, ..MaterialTexture::default() });
    let texel = format!("pow(sample(emission, uv).rgb, {GAMMA})");
    Some(if multiplies { format!("{color} * {texel}") } else { format!("{color} + {texel} * {}", rounded(energy)) })
}

fn read_blend(material: &Element, emission: Option<String>, coating: &mut Coating) {
    let mode = material.choice("blend_mode", MIX);
    let transparency = material.choice("transparency", NO_TRANSPARENCY);
    // Godot's shader sets alpha only for these. Without them even an additive material ignores it.
    let has_alpha = transparency != NO_TRANSPARENCY
        || ["proximity_fade_enabled", "shadow_to_opacity", "refraction_enabled"]
            .iter()
            .any(|key| material.flag(key, false))
        || material.choice("distance_fade_mode", 0) == 1;
    coating.set_blend(mode);

    let draw = &mut coating.look.draw;
    if transparency == ALPHA_SCISSOR {
        let threshold = rounded(material.number("alpha_scissor_threshold", 0.5).clamp(0.001, 0.999));
        draw.material.keep = Some(format!("base.a - {threshold}"));
    }
    if mode == MIX && (!has_alpha || transparency == ALPHA_SCISSOR) {
        draw.blend = Blend::Opaque;
    }
    let ignores_alpha = !has_alpha && draw.blend != Blend::Opaque;
    if emission.is_none() && (!ignores_alpha || mode == PREMULTIPLIED) {
        return;
    }
    let alpha = if ignores_alpha { "1" } else { "base.a" };
    let rgb = emission.map_or("base.rgb".into(), |light| format!("pow(pow(base.rgb, {GAMMA}) + {light}, 1 / {GAMMA})"));
    draw.material.nodes.clear();
    draw.material.color = Some(if draw.blend == Blend::Add {
        // A picture cuts a colour off at white before it blends it, which would turn strong but faint light grey.
        format!("vec({rgb} * saturate({alpha}), 1)")
    } else {
        format!("vec({rgb}, {alpha})")
    });
}

fn note_losses(material: &Element, is_unlit: bool, notes: &mut Notes) {
    let lighting = LIGHTING_FEATURES.iter().filter(|_| !is_unlit);
    let is_on = |(key, _): &&(&str, &str)| material.flag(key, false);
    for (_, feature) in lighting.chain(&OTHER_FEATURES).filter(is_on) {
        notes.add(format!("its material's {feature} is left out"));
    }
    notes.add_if(!is_unlit && material.number("metallic", 0.0) > 0.0, "its material is not drawn as metallic");
    notes.add_if(material.choice("distance_fade_mode", 0) != 0, "its material's distance fade is left out");
}
