//! Finds the nearest material to a `ShaderMaterial`.
//!
//! # How it works
//! A shader's parameters are saved with their names, and artists name them much alike. So the names choose the texture,
//! the colour, the ramp and the frames, and the words of the code choose the blend and the billboard.
//!
//! What is lost is how the shader shapes its alpha, and a quad without that would be a box. So a texture with no alpha
//! takes it from its brightness, one that still fills its edge is faded to a disc, and a glow stands in for none at all.

use glam::{DVec3, DVec4};

use super::coating::{ADD, Coating, MIX, MULTIPLY, PREMULTIPLIED, SUBTRACT};
use super::look::Billboard;
use super::shader_code::ShaderCode;
use super::texels::Texels;
use super::texture;
use crate::format::{Blend, Color, ColorRamp, Curve};
use crate::import::builders::color_spaces::to_gamma;
use crate::import::context::ImportContext;
use crate::import::gathered_files::Picture;
use crate::import::importers::godot::gradient::Gradient;
use crate::import::importers::godot::scene::FILE_KEY;
use crate::import::importers::godot::variant::Variants;
use crate::import::mesh::Culling;
use crate::import::syntax::Element;
use crate::import::texture::make_black_clear;

/// A texture whose name has one of these words is the one that shows. The earlier words are the surer.
const MAIN_WORDS: [&str; 9] = ["albedo", "main", "diffuse", "base", "sprite", "particle", "shape", "pattern", "mask"];
/// A texture whose name has one of these words holds something other than the particle's picture.
#[rustfmt::skip]
const DATA_WORDS: [&str; 14] = [
    "normal", "rough", "metal", "depth", "screen", "flow", "distort", "displace", "height", "curve", "ramp", "lut",
    "palette", "occlusion",
];
/// A texture whose name has one of these words shows only if there is no better.
const LAST_RESORT_WORDS: [&str; 4] = ["noise", "dissolve", "gradient", "emission"];
/// A colour whose name has one of these words tints the particle. The earlier words are the surer.
const TINT_WORDS: [&str; 7] = ["albedo", "tint", "main_col", "base_col", "modulate", "color", "colour"];
/// A gradient whose name has one of these words colours a grey texture.
const RAMP_WORDS: [&str; 5] = ["gradient", "ramp", "color", "palette", "lut"];
/// A ramp is kept as this many straight pieces.
const RAMP_PIECES: u8 = 16;
/// The built-in texture that stands in for a shader which bends what is behind it.
const HAZE: &str = "haze";

const BLEND_WORDS: [(&str, i32); 4] =
    [("blend_add", ADD), ("blend_sub", SUBTRACT), ("blend_mul", MULTIPLY), ("blend_premul_alpha", PREMULTIPLIED)];

/// Reads the material of a mesh. Without its code, a quad is taken to be an unlit particle billboard.
pub(super) fn read_3d(material: &Element, is_quad: bool, context: &mut ImportContext<'_>) -> Coating {
    let shader = Shader::read(material, context);
    let mut coating = shader.coating(shader.main_texture(), is_quad, context);
    let look = &mut coating.look;
    look.color_is_linear = true;
    let Some(code) = &shader.code else {
        look.billboard = if is_quad { Billboard::Particles } else { Billboard::Off };
        return coating;
    };
    look.takes_color = code.has("COLOR");
    look.draw.unlit = code.has("unshaded") || code.has("EMISSION");
    look.draw.depth_test = code.has("depth_test_disabled").then_some(false);
    if code.has("MODELVIEW_MATRIX") && (code.has("INV_VIEW_MATRIX") || code.has("MAIN_CAM_INV_VIEW_MATRIX")) {
        look.billboard = if code.has("INSTANCE_CUSTOM") { Billboard::Particles } else { Billboard::Camera };
    }
    if !is_quad && look.draw.blend == Blend::Alpha && !code.has("ALPHA") && !code.has("discard") {
        look.draw.blend = Blend::Opaque;
    }
    if !code.has("cull_disabled") {
        coating.culling = if code.has("cull_front") { Culling::ShowBacks } else { Culling::ShowFronts };
    }
    coating
}

/// Reads the material of a 2D node, whose own texture comes before any of the shader's.
pub(super) fn read_2d(material: &Element, own_texture: &Element, context: &mut ImportContext<'_>) -> Coating {
    let shader = Shader::read(material, context);
    let texture = if own_texture.text.is_empty() { shader.main_texture() } else { Some(own_texture) };
    shader.coating(texture, true, context)
}

/// One of a material's `shader_parameter`s.
struct Parameter<'a> {
    /// The name in lower case.
    name: String,
    value: &'a Element,
}

impl Parameter<'_> {
    /// Returns the place of the first of these words that the name has.
    fn rank(&self, words: &[&str]) -> Option<usize> {
        words.iter().position(|word| self.name.contains(word))
    }

    /// Returns whether it is a gradient that runs straight, and is named as one that colours.
    fn is_ramp(&self) -> bool {
        let is_straight = self.value.text.starts_with("GradientTexture") && self.value.choice("fill", 0) == 0;
        is_straight && self.rank(&RAMP_WORDS).is_some()
    }
}

struct Shader<'a> {
    code: Option<ShaderCode>,
    parameters: Vec<Parameter<'a>>,
}

impl<'a> Shader<'a> {
    fn read(material: &'a Element, context: &mut ImportContext<'_>) -> Self {
        let code = ShaderCode::read(material.get("shader"), context);
        let path = &material.get("shader").get(FILE_KEY).text;
        let name = if path.is_empty() { String::new() } else { format!(" {path:?}") };
        context.notes.add(match (material.text.as_str(), &code) {
            ("ShaderMaterial", Some(_)) => format!("its shader{name} is replaced by the nearest material"),
            ("ShaderMaterial", None) => {
                format!("its shader{name} cannot be read, so the nearest material is guessed from its parameters")
            }
            (class, _) => format!("its {class:.60} is replaced by a plain one"),
        });
        material.mark_all_read();
        let parameter = |value: &'a Element| {
            Some(Parameter { name: value.name.strip_prefix("shader_parameter/")?.to_lowercase(), value })
        };
        Self { code, parameters: material.children.iter().filter_map(parameter).collect() }
    }

    fn has_word(&self, word: &str) -> bool {
        self.code.as_ref().is_some_and(|code| code.has(word))
    }

    fn number_ending_with(&self, endings: &[&str]) -> Option<f64> {
        let is_wanted = |parameter: &&Parameter<'_>| endings.iter().any(|ending| parameter.name.ends_with(ending));
        self.parameters.iter().filter(is_wanted).find_map(|parameter| parameter.value.numbers("").first().copied())
    }

    fn main_texture(&self) -> Option<&'a Element> {
        let is_picture = |parameter: &&Parameter<'_>| {
            let class = &parameter.value.text;
            let is_strip = class.ends_with("1D") || class.starts_with("Curve") || parameter.is_ramp();
            class.contains("Texture") && !class.ends_with("3D") && !is_strip && parameter.rank(&DATA_WORDS).is_none()
        };
        let order = |parameter: &&Parameter<'_>| {
            (parameter.rank(&LAST_RESORT_WORDS).is_some(), parameter.rank(&MAIN_WORDS).unwrap_or(MAIN_WORDS.len()))
        };
        self.parameters.iter().filter(is_picture).min_by_key(order).map(|parameter| parameter.value)
    }

    fn ramp(&self) -> Option<ColorRamp> {
        let parameter = self.parameters.iter().find(|parameter| parameter.is_ramp())?;
        let gradient = Gradient::read(parameter.value.get("gradient"));
        let color = |piece| {
            let rgb = gradient.sample(f64::from(piece) / f64::from(RAMP_PIECES)).truncate();
            Color(rgb.clamp(DVec3::ZERO, DVec3::ONE).as_vec3().to_array())
        };
        Some(ColorRamp { colors: Curve::spread_evenly((0..=RAMP_PIECES).map(color).collect()), ignore_alpha: false })
    }

    fn tint(&self) -> DVec4 {
        let colors = self.parameters.iter().filter(|parameter| matches!(parameter.value.numbers("").len(), 3 | 4));
        let ranked =
            colors.filter_map(|parameter| Some((parameter.rank(&TINT_WORDS)?, parameter.value.color("", DVec4::ONE))));
        // A colour that would hide the particles must play some other part.
        let visible = ranked.filter(|(_, color)| color.w > 0.0 && color.truncate().max_element() > 0.0);
        let color = visible.min_by_key(|&(rank, _)| rank).map_or(DVec4::ONE, |(_, color)| color);
        let energy = self.number_ending_with(&["emission_energy", "emission_strength", "emission_intensity"]);
        (color.truncate() * to_gamma(DVec3::splat(energy.unwrap_or(1.0).max(1.0)))).extend(color.w.min(1.0))
    }

    fn coating(&self, texture: Option<&Element>, is_quad: bool, context: &mut ImportContext<'_>) -> Coating {
        let mut coating = Coating::plain(None);
        if self.has_word("hint_screen_texture") {
            coating.look.draw.blend = Blend::Distort;
            // A 2D particle takes its size from its texture.
            let size = texture.and_then(|texture| texture::texels(texture, context).ok()).map(|texels| texels.size);
            let haze = Picture::built_in(HAZE);
            coating.picture = Some(Picture { size: size.map_or(haze.size, Into::into), ..haze });
            return coating;
        }
        coating.set_blend(BLEND_WORDS.iter().find(|(word, _)| self.has_word(word)).map_or(MIX, |&(_, mode)| mode));
        coating.look.tint = self.tint();

        let texels = texture.map(|texture| texture::texels(texture, context));
        match texels.map(|texels| self.cover(texels?, is_quad, &mut coating, context)) {
            Some(Ok(picture)) => coating.picture = Some(picture),
            failure => {
                if let Some(Err(cause)) = failure {
                    context.notes.add(format!("its shader's texture is left out: {cause}"));
                }
                coating.picture = is_quad.then(|| Picture::built_in("glow"));
                coating.look.draw.material.ramp = self.ramp();
            }
        }
        coating
    }

    /// Gathers the texture with an alpha that leaves no box, and gives the coating its frames and its ramp.
    fn cover(
        &self,
        mut texels: Texels,
        is_quad: bool,
        coating: &mut Coating,
        context: &mut ImportContext<'_>,
    ) -> Result<Picture, String> {
        let frames = |endings| self.number_ending_with(endings).unwrap_or(1.0) as i32;
        let loops =
            self.parameters.iter().any(|parameter| parameter.name.ends_with("loop") && parameter.value.text == "true");
        let is_grey = texels.is_grey();
        let is_solid_model = !is_quad && self.code.is_some() && !self.has_word("ALPHA");
        let fills_its_edge = texels.fills_its_edge();
        if texels.is_opaque() && !is_solid_model && coating.look.draw.blend != Blend::Multiply {
            make_black_clear(&mut texels.image);
        }
        coating.set_sheet(frames(&["h_frames", "hframes"]), frames(&["v_frames", "vframes"]), loops);
        if is_quad && fills_its_edge {
            texels.fade_to_discs(coating.look.draw.grid.unwrap_or([1, 1]));
        }
        coating.look.draw.material.ramp = self.ramp().filter(|_| is_grey);
        texels.gather(context)
    }
}
