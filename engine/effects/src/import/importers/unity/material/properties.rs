//! Reads a `.mat` file.
//!
//! A material keeps the properties of every shader that it has ever had, so that a property is there does not mean that
//! it is used.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use glam::{DVec2, DVec4};

use crate::import::context::ImportContext;
use crate::import::importers::unity::reference::Reference;
use crate::import::syntax::{Element, yaml};
use crate::text::has_extension;

const MATERIAL_CLASS_ID: u32 = 21;
/// The longest chain of material variants.
const VARIANTS_MAX: usize = 16;
/// The largest number. It keeps all that is computed from a material finite.
const MAGNITUDE_MAX: f64 = 1e6;

/// A texture as a material holds it.
#[derive(Clone)]
pub(super) struct TextureSlot {
    pub(super) texture: Reference,
    /// The texture is read at `uv × tiling + offset`, from its bottom left.
    pub(super) tiling: DVec2,
    pub(super) offset: DVec2,
}

impl TextureSlot {
    pub(super) fn plain(texture: Reference) -> Self {
        Self { texture, tiling: DVec2::ONE, offset: DVec2::ZERO }
    }

    /// Changes the tiling to suit the texture once that is turned a quarter anticlockwise, so that its U is V, and its V
    /// is 1 − U.
    pub(super) fn turn(&mut self) {
        self.offset = DVec2::new(1.0 - self.tiling.y - self.offset.y, self.offset.x);
        self.tiling = DVec2::new(self.tiling.y, self.tiling.x);
    }
}

/// What a material gives its shader.
#[derive(Default)]
pub(super) struct Properties {
    pub(super) name: String,
    pub(super) shader: Option<Reference>,
    /// The material's place in the order of drawing, if it is not its shader's.
    pub(super) render_queue: Option<i32>,
    keywords: BTreeSet<String>,
    /// The slots that hold a texture.
    pub(super) textures: BTreeMap<String, TextureSlot>,
    numbers: BTreeMap<String, f64>,
    pub(super) colors: BTreeMap<String, DVec4>,
}

impl Properties {
    /// Reads a material, with what it takes from its parents if it is a variant.
    pub(super) fn read(reference: &Reference, context: &ImportContext<'_>) -> Result<Self, String> {
        let mut lineage = vec![read_keys(reference, context)?];
        while let Some(parent) = lineage.last().and_then(|keys| Reference::of(keys.get("m_Parent"))) {
            if lineage.len() == VARIANTS_MAX {
                return Err(format!("its parents form a cycle, or pass the limit of {VARIANTS_MAX}"));
            }
            lineage.push(read_keys(&parent, context)?);
        }
        let mut properties = Self::default();
        for keys in lineage.iter().rev() {
            properties.overlay(keys);
        }
        Ok(properties)
    }

    fn overlay(&mut self, keys: &Element) {
        self.name = keys.get("m_Name").text.clone();
        self.shader = Reference::of(keys.get("m_Shader")).or(self.shader.take());
        self.render_queue = Some(keys.choice("m_CustomRenderQueue", -1)).filter(|&queue| queue >= 0);

        // Keywords are one text up to Unity 2021.1, and a list since.
        let listed = keys.get("m_ValidKeywords").children.iter().map(|keyword| keyword.text.as_str());
        self.keywords = keys.get("m_ShaderKeywords").text.split_whitespace().chain(listed).map(String::from).collect();

        let saved = keys.get("m_SavedProperties");
        for (name, slot) in entries(saved.get("m_TexEnvs")) {
            self.textures.remove(name);
            if let Some(texture) = Reference::of(slot.get("m_Texture")) {
                let tiling = DVec2::from_array(numbers(slot.get("m_Scale"), ["x", "y"], 1.0));
                let offset = DVec2::from_array(numbers(slot.get("m_Offset"), ["x", "y"], 0.0));
                self.textures.insert(name.into(), TextureSlot { texture, tiling, offset });
            }
        }
        for (name, value) in entries(saved.get("m_Floats")).chain(entries(saved.get("m_Ints"))) {
            self.numbers.extend(value.own_number().map(|number| (name.into(), bounded(number))));
        }
        for (name, color) in entries(saved.get("m_Colors")) {
            let channels = DVec4::from_array(numbers(color, ["r", "g", "b", "a"], 1.0));
            self.colors.insert(name.into(), channels.max(DVec4::ZERO));
        }
    }

    pub(super) fn has_keyword(&self, keyword: &str) -> bool {
        self.keywords.contains(keyword)
    }

    pub(super) fn number(&self, name: &str) -> Option<f64> {
        self.numbers.get(name).copied()
    }

    /// Returns a number that selects one of several alternatives.
    pub(super) fn choice(&self, name: &str) -> Option<i32> {
        self.number(name).map(|number| number as i32)
    }

    pub(super) fn is_on(&self, name: &str) -> bool {
        self.number(name).is_some_and(|number| number != 0.0)
    }

    pub(super) fn color(&self, name: &str) -> Option<DVec4> {
        self.colors.get(name).copied()
    }

    pub(super) fn texture(&self, name: &str) -> Option<TextureSlot> {
        self.textures.get(name).cloned()
    }

    /// Forgets the textures and colours that the shader does not have.
    pub(super) fn retain_declared(&mut self, is_declared: impl Fn(&str) -> bool) {
        self.textures.retain(|name, _| is_declared(name));
        self.colors.retain(|name, _| is_declared(name));
    }
}

fn read_keys(reference: &Reference, context: &ImportContext<'_>) -> Result<Element, String> {
    let path = reference.path(context)?;
    if !has_extension(Path::new(&path), &["mat", "asset"]) {
        return Err(format!("it is made from {path} by Unity, and has no .mat file"));
    }
    let keys = context.files.read_original(&path).and_then(|file| {
        let text = yaml::decode(&file)?;
        let documents = yaml::documents(&text)?;
        let materials = || documents.iter().filter(|document| document.class_id == MATERIAL_CLASS_ID);
        let named = materials().find(|document| document.file_id == reference.file_id);
        named.or(materials().next()).ok_or("it holds no material")?.parse()
    });
    keys.map_err(|cause| format!("{path}: {cause}"))
}

/// Returns each name and value of a list of properties. An entry is `{_Cutoff: 0.5}`, and before Unity 2017 it is
/// `{first: {name: _Cutoff}, second: 0.5}`.
fn entries(list: &Element) -> impl Iterator<Item = (&str, &Element)> {
    list.children.iter().filter_map(|entry| match entry.children.as_slice() {
        [value] => Some((value.name.as_str(), value)),
        [first, second] => Some((first.get("name").or(first).text.as_str(), second)),
        _ => None,
    })
}

fn numbers<const COUNT: usize>(group: &Element, keys: [&str; COUNT], default: f64) -> [f64; COUNT] {
    keys.map(|key| bounded(group.number(key, default)))
}

fn bounded(number: f64) -> f64 {
    number.clamp(-MAGNITUDE_MAX, MAGNITUDE_MAX)
}
