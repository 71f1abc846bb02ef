//! The numbers, textures and gradients of a graph. Those that are parameters may be set by each node of an effect.

use serde_json::Value as Json;

use super::file::Node;
use super::value::Value;
use super::{Conversion, Converted};
use crate::format::Sampler;
use crate::import::gathered_files::Picture;
use crate::import::importers::effekseer::material::draft::{has_mipmaps, wrap};
use crate::import::syntax::Element;

// A parameter's settings are its name, its priority and its default. A node that is no parameter has only a value.
const NAME: usize = 0;
const PRIORITY: usize = 1;
const DEFAULT: usize = 2;

/// The place of the sampler among the settings of a node that samples a texture.
const SAMPLER: usize = 1;

fn is_parameter(node: &Node) -> bool {
    node.kind.contains("Parameter")
}

/// The place of a node's own value among its settings.
fn value_place(node: &Node) -> usize {
    if is_parameter(node) { DEFAULT } else { 0 }
}

/// One key of a gradient's colour or of its alpha.
struct Marker {
    position: f64,
    value: Vec<f64>,
}

/// The names of a marker's numbers, and of the list that holds it, in a graph's file and in an effect's.
struct MarkerKeys {
    in_graph: (&'static str, &'static [&'static str]),
    in_effect: (&'static str, &'static [&'static str]),
}

const COLOR_MARKERS: MarkerKeys =
    MarkerKeys { in_graph: ("Colors", &["R", "G", "B"]), in_effect: ("ColorMarkers", &["ColorR", "ColorG", "ColorB"]) };
const ALPHA_MARKERS: MarkerKeys =
    MarkerKeys { in_graph: ("Alphas", &["Alpha"]), in_effect: ("AlphaMarkers", &["Alpha"]) };

impl Marker {
    fn read(keys: &[&str], number: impl Fn(&str) -> Option<f64>) -> Self {
        let intensity = number("Intensity").unwrap_or(1.0);
        let value = keys.iter().map(|key| number(key).unwrap_or(1.0) * intensity).collect();
        Self { position: number("Position").unwrap_or(0.0), value }
    }
}

impl<'a> Conversion<'a, '_> {
    /// Returns what the effect's node sets a parameter to, if it does. Its keys are "NAME efk_uniform_ID TYPE".
    fn setting_of(&self, parameter: &Node) -> Option<&'a Element> {
        let entries = || self.renderer.get("MaterialFile").children.iter().flat_map(|list| &list.children);
        let has_word =
            |entry: &Element, is_wanted: &dyn Fn(&str) -> bool| entry.get("Key").text.split(' ').any(is_wanted);
        let id_suffix = format!("_{}", parameter.id);
        let by_id =
            entries().find(|entry| has_word(entry, &|word| word.starts_with("efk_") && word.ends_with(&id_suffix)));
        // The editor falls back to the name, for a parameter that has been made afresh since the effect was saved.
        let by_name =
            || entries().find(|entry| entry.get("Key").text.split(" efk_").next() == Some(parameter.text(NAME)));
        by_id.or_else(by_name).filter(|_| is_parameter(parameter)).map(|entry| entry.get("Value"))
    }

    /// Converts a constant or a parameter of one to four numbers, as the last character of its kind says.
    pub(super) fn numbers(&mut self, node: &Node) -> Value {
        let width = node.kind.chars().last().and_then(|digit| digit.to_digit(10)).unwrap_or(1) as usize;
        let setting = self.setting_of(node);
        let number = |component: usize| {
            let default = node.number(value_place(node), component).unwrap_or(0.0);
            match setting {
                Some(setting) if width == 1 => setting.own_number().unwrap_or(default),
                Some(setting) => setting.number(["X", "Y", "Z", "W"][component], default),
                None => default,
            }
        };
        let numbers: Vec<_> = (0..width).map(number).collect();
        // A graph does not say whether it is meant to bloom, but a colour that is past white is.
        self.draft.material.glows |= width >= 3 && numbers[..3].iter().any(|&number| number > 1.0);
        Value::constant(&numbers)
    }

    pub(super) fn custom_data(&mut self, node: &Node) -> Converted {
        let mut parts = Vec::new();
        for component in node.mask() {
            // Several nodes may read one number, which is drawn only once.
            let name = format!("{}_{component}", node.kind.to_lowercase().replace("data", ""));
            if !self.draft.material.nodes.contains_key(&name) {
                let channel = self.project.custom_data(self.renderer.get(&node.kind), component, self.context);
                let formula = self.draft.follow(channel, 0.0, &mut self.context.notes);
                self.draft.define(&name, formula);
            }
            parts.push(name);
        }
        match &parts[..] {
            [] => Err("its custom data has no component".into()),
            [only] => Ok(Value::new(only, 1)),
            _ => Ok(Value::new(format!("vec({})", parts.join(", ")), parts.len())),
        }
    }

    /// The path of a node's texture, from the effect's folder. It is empty if there is none.
    fn texture_path(&self, holder: &Node) -> String {
        match (self.setting_of(holder), holder.text(value_place(holder))) {
            (Some(setting), _) => setting.text.clone(),
            (None, "") => String::new(),
            (None, path) => format!("{}{path}", self.folder),
        }
    }

    /// The graph's textures that an effect can set, in the order that the editor lists them in.
    pub(super) fn listed_pictures(&mut self) -> Vec<Picture> {
        let mut holders: Vec<_> = self.file.nodes.iter().filter(|node| node.kind == "TextureObjectParameter").collect();
        holders.sort_by_key(|holder| (holder.choice(PRIORITY), holder.text(NAME)));
        let paths: Vec<_> = holders.into_iter().map(|holder| self.texture_path(holder)).collect();
        let picture =
            |path: &String| if path.is_empty() { Picture::built_in("solid") } else { self.context.picture(path) };
        paths.iter().map(picture).collect()
    }

    pub(super) fn sample_texture(&mut self, node: &Node) -> Converted {
        let holder = self.file.feeding(node, "Texture").map_or(node, |(holder, _)| holder);
        let path = self.texture_path(holder);
        if path.is_empty() {
            return Ok(Value::constant(&[1.0; 4]));
        }
        let uv = self.input_or(node, "UV", "uv", 2)?;
        let picture = self.context.picture(&path);
        let sampler = Sampler { wrap: wrap(node.choice(SAMPLER)), mipmaps: has_mipmaps(&path), ..Sampler::default() };

        let textures = &self.draft.material.textures;
        let known = textures.iter().find(|(_, texture)| texture.file == picture.name && texture.sampler == sampler);
        let name = known.map_or_else(|| format!("texture{}", textures.len() + 1), |(name, _)| name.clone());
        self.draft.add_texture(&name, &picture, sampler);
        Ok(Value::new(format!("sample({name}, {uv})"), 4))
    }

    pub(super) fn sample_gradient(&mut self, node: &Node) -> Converted {
        let holder = self.file.feeding(node, "Gradient").map_or(node, |(holder, _)| holder);
        let at = self.input_or(node, "Alpha", "0", 1)?;
        let [color, alpha] = [COLOR_MARKERS, ALPHA_MARKERS].map(|keys| {
            let mut markers = self.markers(holder, &keys);
            markers.sort_by(|left, right| left.position.total_cmp(&right.position));
            let spell = |marker: &Marker| {
                format!("{}, {}", Value::constant(&[marker.position]), Value::constant(&marker.value))
            };
            match &markers[..] {
                [] => Value::constant(&vec![1.0; keys.in_graph.1.len()]).text,
                _ => format!("ramp({at}, {})", markers.iter().map(spell).collect::<Vec<_>>().join(", ")),
            }
        });
        Ok(Value::new(format!("vec({color}, {alpha})"), 4))
    }

    fn markers(&self, holder: &Node, keys: &MarkerKeys) -> Vec<Marker> {
        if let Some(setting) = self.setting_of(holder) {
            let (list, numbers) = keys.in_effect;
            let read = |marker: &Element| Marker::read(numbers, |key| marker.get(key).own_number());
            return setting.get(list).children.iter().map(read).collect();
        }
        let (list, numbers) = keys.in_graph;
        let markers = holder.settings.get(value_place(holder)).and_then(|gradient| gradient.get(list)?.as_array());
        let read = |marker: &Json| Marker::read(numbers, |key| marker.get(key)?.as_f64());
        markers.into_iter().flatten().map(read).collect()
    }
}
