//! Reads when a scene's `AnimationPlayer`s switch its particles on and off.

use std::collections::{BTreeMap, BTreeSet};

use super::resources::Inliner;
use super::tree::{NodeIndex, Tree};
use crate::import::importers::godot::variant::Variants;
use crate::import::syntax::Element;

/// The editor makes an animation of this name to hold the values at rest.
const RESET: &str = "RESET";
/// An animation with this `loop_mode` plays once.
const NO_LOOP: i32 = 0;
/// This method of a particle node starts it.
const RESTART: &str = "restart";

/// What the animations do to one node.
#[derive(Default)]
pub(super) struct Cues {
    /// The node first emits this many seconds after the scene starts.
    pub(super) start_seconds: Option<f64>,
    /// It is switched off again this many seconds after the scene starts.
    pub(super) stop_seconds: Option<f64>,
    /// Whether it is switched on more than once.
    pub(super) repeats: bool,
    /// Whether a key makes it visible.
    pub(super) is_shown: bool,
    /// The other properties that are animated.
    pub(super) other_properties: BTreeSet<String>,
}

/// Returns the cues of each node that is animated. Each player plays its autoplay animation, or else its only one.
pub(super) fn read_cues(tree: &Tree, inliner: &mut Inliner<'_, '_>) -> Result<BTreeMap<NodeIndex, Cues>, String> {
    let mut cues = BTreeMap::new();
    for (index, player) in tree.nodes.iter().enumerate().filter(|(_, node)| node.class == "AnimationPlayer") {
        let keys = player.plain_keys(&["autoplay", "root_node", "speed_scale"]);
        let root_path = keys.get("root_node");
        let Some(root) = tree.find(index, if root_path.exists() { &root_path.text } else { ".." }) else { continue };

        // Until Godot 4.6 the libraries are one dictionary, and since then each is a property.
        let mut libraries = Vec::new();
        for (key, property) in player.properties.iter().filter(|(key, _)| key.starts_with("libraries")) {
            let value = inliner.inline(&property.value, &property.document)?;
            match key.strip_prefix("libraries/") {
                Some(name) => libraries.push(Element::new(name, "", value.children)),
                None => libraries.extend(value.children),
            }
        }
        let speed = keys.number("speed_scale", 1.0);
        if let Some(animation) = played_animation(&libraries, &keys.get("autoplay").text).filter(|_| speed > 0.0) {
            for track in tracks(animation) {
                let path = track.text("path");
                let (node_path, property) = path.split_once(':').unwrap_or((path, ""));
                if let Some(node) = tree.find(root, if node_path.is_empty() { "." } else { node_path }) {
                    cues.entry(node).or_insert_with(Cues::default).add(&track, property, speed);
                }
            }
        }
    }
    Ok(cues)
}

fn played_animation<'a>(libraries: &'a [Element], autoplay: &str) -> Option<&'a Element> {
    let (library_name, name) = autoplay.split_once('/').unwrap_or(("", autoplay));
    let animations = |library: &'a Element| library.get("_data").children.iter();
    if !name.is_empty() && name != RESET {
        let library = libraries.iter().find(|library| library.name == library_name)?;
        return animations(library).find(|animation| animation.name == name);
    }
    let mut others = libraries.iter().flat_map(animations).filter(|animation| animation.name != RESET);
    others.next().filter(|_| others.next().is_none())
}

/// One track of an animation.
struct Track<'a> {
    /// The properties `tracks/N/…`, by the last part of their names.
    fields: BTreeMap<&'a str, &'a Element>,
    loops: bool,
}

fn tracks(animation: &Element) -> impl Iterator<Item = Track<'_>> {
    let loops = animation.choice("loop_mode", NO_LOOP) != NO_LOOP;
    let mut tracks = BTreeMap::new();
    for property in &animation.children {
        if let Some((number, field)) = property.name.strip_prefix("tracks/").and_then(|rest| rest.split_once('/')) {
            tracks.entry(number).or_insert(Track { fields: BTreeMap::new(), loops }).fields.insert(field, property);
        }
    }
    tracks.into_values().filter(|track| track.text("enabled") != "false")
}

impl Track<'_> {
    fn text(&self, field: &str) -> &str {
        self.fields.get(field).map_or("", |value| &value.text)
    }

    /// Returns the time and the value of each key.
    fn keys(&self) -> Vec<(f64, &Element)> {
        let Some(keys) = self.fields.get("keys") else { return Vec::new() };
        keys.numbers("times").into_iter().zip(&keys.get("values").children).collect()
    }
}

impl Cues {
    fn add(&mut self, track: &Track<'_>, property: &str, speed: f64) {
        let is_true = |value: &Element| value.text == "true";
        match (track.text("type"), property) {
            ("value", "emitting") => {
                for (time, value) in track.keys() {
                    if is_true(value) {
                        self.switch_on(time / speed, track.loops);
                    } else if self.start_seconds.is_some() {
                        self.stop_seconds.get_or_insert(time / speed);
                    }
                }
            }
            ("value", "visible") => self.is_shown |= track.keys().into_iter().any(|(_, value)| is_true(value)),
            ("method", _) => {
                for (time, _) in track.keys().into_iter().filter(|(_, call)| call.get("method").text == RESTART) {
                    self.switch_on(time / speed, track.loops);
                }
            }
            ("value" | "bezier", _) => self.other_properties.extend([format!("{property:.60}")]),
            ("position_3d" | "rotation_3d" | "scale_3d", "") => self.other_properties.extend(["transform".into()]),
            _ => {}
        }
    }

    fn switch_on(&mut self, seconds: f64, loops: bool) {
        self.repeats |= loops || self.stop_seconds.is_some();
        self.start_seconds.get_or_insert(seconds);
    }
}
