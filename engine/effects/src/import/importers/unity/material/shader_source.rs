//! Finds what can be told of a custom shader without compiling it, from a `.shader` file or a Shader Graph.

use std::collections::BTreeSet;

use super::properties::Properties;
use super::shading::{BLEND_FACTORS, Compositing, culling_of};
use crate::import::mesh::Culling;

/// The names of Unity's `CullMode`, in the order of their numbers.
const CULL_MODES: [&str; 3] = ["Off", "Front", "Back"];
/// A Shader Graph that is lit has one of these.
const LIT_GRAPH_TARGETS: [&str; 5] =
    ["UniversalLitSubTarget", "BuiltInLitSubTarget", "HDLitSubTarget", "PBRMasterNode", "HDLitMasterNode"];

/// What a shader's file says.
pub(super) struct ShaderSource {
    /// The blend, or `None` if that is up to the material.
    pub(super) compositing: Option<Compositing>,
    /// Whether it leaves out pixels by their alpha.
    pub(super) clips: bool,
    pub(super) is_lit: bool,
    pub(super) culling: Culling,
    pub(super) tests_depth: bool,
    /// Whether it may read the particle's colour.
    pub(super) takes_color: bool,
    /// Whether it doubles `_TintColor`, as the legacy shaders that many are copied from do.
    pub(super) doubles_tint: bool,
    /// Whether it reads the picture behind it.
    pub(super) reads_behind: bool,
    words: BTreeSet<String>,
}

impl ShaderSource {
    /// Reads a file in ShaderLab. A state such as `Blend [_Src] [_Dst]` takes its values from the material.
    pub(super) fn of_shader_lab(text: &str, material: &Properties) -> Self {
        let lines: Vec<_> = text.lines().map(|line| line.split("//").next().unwrap_or(line)).collect();
        let words: Vec<_> = lines.iter().flat_map(|line| words_in(line)).collect();
        let has = |word: &str| words.iter().any(|own| own.eq_ignore_ascii_case(word));
        let value_of = |word: &str, names: &[&str]| {
            let position = names.iter().position(|name| name.eq_ignore_ascii_case(word));
            position.map(|number| number as i32).or_else(|| material.choice(word))
        };
        let after = |command: &'static str| {
            words.windows(3).filter(move |run| run[0].eq_ignore_ascii_case(command)).map(|run| [run[1], run[2]])
        };

        let factors = after("Blend").find_map(|[source, destination]| {
            Some([value_of(source, &BLEND_FACTORS)?, value_of(destination, &BLEND_FACTORS)?])
        });
        let surface_options = lines.iter().find(|line| line.contains("#pragma surface"));
        let compositing = match factors.map(|[source, destination]| Compositing::of_factors(source, destination)) {
            Some(Compositing::Add) if has("RevSub") => Compositing::Subtract,
            Some(compositing) => compositing,
            None if surface_options.is_some_and(|line| words_in(line).any(|word| word == "alpha")) => {
                Compositing::Alpha
            }
            None => Compositing::Opaque,
        };
        let is_doubling = |line: &&str| line.contains("_TintColor") && line.contains('*') && has_two(line);
        Self {
            compositing: Some(compositing),
            clips: has("clip") || has("discard") || has("alphatest"),
            is_lit: surface_options.is_some_and(|line| !line.contains("Unlit") && !line.contains("NoLight")),
            culling: culling_of(after("Cull").find_map(|[mode, _]| value_of(mode, &CULL_MODES)).unwrap_or(2)),
            tests_depth: !after("ZTest").any(|[test, _]| test == "Always" || test == "Off"),
            takes_color: true,
            doubles_tint: lines.iter().any(is_doubling),
            reads_behind: has("GrabPass") || has("_CameraOpaqueTexture"),
            words: words.iter().copied().map(String::from).collect(),
        }
    }

    /// Reads a Shader Graph. That is JSON, whose older form holds more JSON within its strings, so it is searched as text.
    pub(super) fn of_graph(text: &str) -> Self {
        let words: Vec<_> = words_in(text).collect();
        let has = |word: &str| words.contains(&word);
        let setting = |key: &str| words.windows(2).find(|pair| pair[0] == key).map(|pair| pair[1]);
        let is_for_sprites = words.iter().any(|word| word.starts_with("UniversalSprite") || word.starts_with("Sprite"));

        let compositing = match (setting("m_SurfaceType"), setting("m_AlphaMode")) {
            _ if setting("m_AllowMaterialOverride") == Some("true") => None,
            (_, Some("2")) if is_for_sprites => Some(Compositing::Add),
            _ if is_for_sprites => Some(Compositing::Alpha),
            (Some("0"), Some(_)) => Some(Compositing::Opaque),
            (_, Some("2")) => Some(Compositing::Add),
            (_, Some("3")) => Some(Compositing::Multiply),
            (_, Some(_)) => Some(Compositing::Alpha),
            (_, None) => None,
        };
        let shows_both_sides = setting("m_RenderFace") == Some("0") || setting("m_TwoSided") == Some("true");
        Self {
            compositing,
            clips: setting("m_AlphaClip") == Some("true"),
            is_lit: LIT_GRAPH_TARGETS.into_iter().any(has),
            culling: if shows_both_sides || compositing.is_none() { Culling::DoubleSided } else { Culling::ShowFronts },
            tests_depth: true,
            takes_color: is_for_sprites || has("VertexColorNode") || has("SubGraphNode"),
            doubles_tint: false,
            reads_behind: has("SceneColorNode") || has("HDSceneColorNode"),
            words: words.iter().copied().map(String::from).collect(),
        }
    }

    /// Returns whether the shader names a property.
    pub(super) fn declares(&self, property: &str) -> bool {
        self.words.contains(property)
    }
}

fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_').filter(|word| !word.is_empty())
}

/// Returns whether a line holds the number 2, as in `2.0f`.
fn has_two(line: &str) -> bool {
    words_in(line).any(|word| word == "2")
}
