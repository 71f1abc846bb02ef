//! The shaders whose blend is a setting of the material: the Standard ones, and those of URP and HDRP.

use glam::{DVec3, DVec4};

use super::properties::Properties;
use super::shading::{ColorMode, ColorSpace, Compositing, Emission, Shading, culling_of};
use crate::import::importers::unity::reference::Reference;
use crate::import::mesh::Culling;

/// The number of `BlendOp.ReverseSubtract`.
const REVERSE_SUBTRACT: i32 = 2;

#[derive(Clone, Copy, PartialEq)]
enum Pipeline {
    BuiltIn,
    Universal,
    HighDefinition,
}

/// One of these shaders.
#[derive(Clone, Copy)]
pub(super) struct StandardShader {
    pipeline: Pipeline,
    /// Whether it is made for particles, and so takes their colour.
    is_for_particles: bool,
    is_lit: bool,
}

impl StandardShader {
    /// Recognises a shader by its id among Unity's resources, or by its GUID in its package.
    pub(super) fn recognize(shader: &Reference) -> Option<Self> {
        let for_models = |pipeline| Self { pipeline, is_for_particles: false, is_lit: true };
        let for_particles = |pipeline| Self { pipeline, is_for_particles: true, is_lit: true };
        let unlit = |shader| Self { is_lit: false, ..shader };
        if shader.is_built_in() {
            return match shader.file_id {
                // Standard, with its specular and its roughness setup.
                45..=47 => Some(for_models(Pipeline::BuiltIn)),
                // Particles/Standard Surface, and Particles/Standard Unlit.
                210 => Some(for_particles(Pipeline::BuiltIn)),
                211 => Some(unlit(for_particles(Pipeline::BuiltIn))),
                _ => None,
            };
        }
        Some(match shader.guid.as_deref()? {
            // URP: Particles/Unlit; Particles/Lit and Particles/Simple Lit; Unlit; Lit, Simple Lit and Complex Lit.
            "0406db5a14f94604a8c57ccfbc9f3b46" => unlit(for_particles(Pipeline::Universal)),
            "b7839dad95683814aa64166edc107ae2" | "8516d7a69675844a7a0b7095af7c46af" => {
                for_particles(Pipeline::Universal)
            }
            "650dd9526735d5b46b79224bc6e94025" => unlit(for_models(Pipeline::Universal)),
            "933532a4fcc9baf4fa0491de14d08ed7"
            | "8d2bb70cbf9db8d4da26e15b26e74248"
            | "ee7e4c9a5f6364b688a332c67fc32cca" => for_models(Pipeline::Universal),
            // HDRP: Unlit, and Lit. Its shaders for particles are Shader Graphs among its samples.
            "c4edd00ff2db5b24391a4fcb1762e459" => unlit(for_models(Pipeline::HighDefinition)),
            "6e4ae4064600d784cac1e41a9e6f2e59" => for_models(Pipeline::HighDefinition),
            _ => return None,
        })
    }

    pub(super) fn shading(self, material: &Properties, space: ColorSpace) -> Shading {
        let [texture, color] = match self.pipeline {
            Pipeline::BuiltIn => ["_MainTex", "_Color"],
            Pipeline::Universal => ["_BaseMap", "_BaseColor"],
            Pipeline::HighDefinition if self.is_lit => ["_BaseColorMap", "_BaseColor"],
            Pipeline::HighDefinition => ["_UnlitColorMap", "_UnlitColor"],
        };
        let mut shading = Shading {
            tint: space.tint(material.color(color).unwrap_or(DVec4::ONE)),
            color_mode: ColorMode::Ignored,
            emission: self.emission(material, space),
            cutoff: cutoff(material),
            is_lit: self.is_lit,
            culling: self.culling(material),
            ..Shading::new(material.texture(texture), self.compositing(material))
        };
        if self.is_for_particles {
            add_particle_options(&mut shading, material);
        }
        if self.is_lit && material.has_keyword("_NORMALMAP") && shading.distortion_map.is_none() {
            shading.losses.push("is lit without its normal map".into());
        }
        shading
    }

    fn compositing(self, material: &Properties) -> Compositing {
        if self.pipeline == Pipeline::HighDefinition {
            return high_definition_compositing(material).unwrap_or(Compositing::Opaque);
        }
        let factor = |name, default| material.choice(name).unwrap_or(default);
        let is_standard_unlit = self.pipeline == Pipeline::BuiltIn && !self.is_lit;
        match Compositing::of_factors(factor("_SrcBlend", 1), factor("_DstBlend", 0)) {
            Compositing::Add if factor("_BlendOp", 0) == REVERSE_SUBTRACT => Compositing::Subtract,
            // With this keyword, all but one of the shaders multiply the colour by alpha themselves.
            Compositing::Premultiplied if material.has_keyword("_ALPHAPREMULTIPLY_ON") && !is_standard_unlit => {
                Compositing::Alpha
            }
            other => other,
        }
    }

    fn emission(self, material: &Properties, space: ColorSpace) -> Option<Emission> {
        match self.pipeline {
            Pipeline::HighDefinition => emission(material, ["_EmissiveColor", "_EmissiveColorMap"], space),
            _ if self.is_lit || self.is_for_particles => keyed_emission(material, space),
            _ => None,
        }
    }

    fn culling(self, material: &Properties) -> Culling {
        let cull_mode = match self.pipeline {
            Pipeline::BuiltIn if !self.is_for_particles => None,
            Pipeline::HighDefinition => material.choice("_CullMode"),
            _ => material.choice("_Cull"),
        };
        cull_mode.map_or(Culling::ShowFronts, culling_of)
    }
}

/// Returns the blend of a material of HDRP, whose Shader Graphs have the same two settings.
pub(super) fn high_definition_compositing(material: &Properties) -> Option<Compositing> {
    Some(match (material.choice("_SurfaceType")?, material.choice("_BlendMode")?) {
        (0, _) => Compositing::Opaque,
        (_, 1) => Compositing::Add,
        (_, 4) => Compositing::Premultiplied,
        _ => Compositing::Alpha,
    })
}

pub(super) fn cutoff(material: &Properties) -> Option<f64> {
    let threshold = material.number("_AlphaCutoff").or(material.number("_Cutoff"));
    material.has_keyword("_ALPHATEST_ON").then_some(threshold.unwrap_or(0.5))
}

/// Returns the emission that the keyword `_EMISSION` switches on.
pub(super) fn keyed_emission(material: &Properties, space: ColorSpace) -> Option<Emission> {
    emission(material, ["_EmissionColor", "_EmissionMap"], space).filter(|_| material.has_keyword("_EMISSION"))
}

fn emission(material: &Properties, [color, map]: [&str; 2], space: ColorSpace) -> Option<Emission> {
    let color = material.color(color)?.truncate();
    let map = material.texture(map).map(|slot| slot.texture);
    (color != DVec3::ZERO).then(|| Emission { color: space.encoded(color), map })
}

fn add_particle_options(shading: &mut Shading, material: &Properties) {
    shading.color_mode = color_mode(material);
    shading.blends_cells = material.has_keyword("_REQUIRE_UV2") || material.has_keyword("_FLIPBOOKBLENDING_ON");
    // The editor offers the rest only for what is transparent.
    if shading.compositing == Compositing::Opaque {
        return;
    }
    if material.is_on("_SoftParticlesEnabled") {
        shading.soft_distance = material.number("_SoftParticlesFarFadeDistance").unwrap_or(1.0);
    }
    if material.is_on("_CameraFadingEnabled") {
        shading.losses.push("does not fade near the camera".into());
    }
    if material.is_on("_DistortionEnabled")
        && let Some(normal_map) = material.texture("_BumpMap")
    {
        shading.compositing = Compositing::Distort;
        shading.distortion_map = Some(normal_map.texture);
        shading.losses.push("only distorts, at a strength of its own, and shows no colour".into());
    }
}

/// Reads "Color Mode". The shaders go by its keywords, and three of the modes share one.
fn color_mode(material: &Properties) -> ColorMode {
    if material.has_keyword("_COLOROVERLAY_ON") {
        return ColorMode::Overlay;
    }
    if material.has_keyword("_COLORCOLOR_ON") {
        return ColorMode::Hue;
    }
    match material.choice("_ColorMode").filter(|_| material.has_keyword("_COLORADDSUBDIFF_ON")) {
        Some(1) => ColorMode::Add,
        Some(2) => ColorMode::Subtract,
        Some(5) => ColorMode::Difference,
        _ => ColorMode::Multiply,
    }
}
