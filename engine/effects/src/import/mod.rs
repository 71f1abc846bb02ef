//! Other tools' effects, as ordinary Emberline ones.
//!
//! # How it works
//! Each importer builds the format's own emitters, and gathers the files that they name. They are written as TOML, and an
//! imported effect is always read from that text, so it plays the same whether or not it was ever saved.

mod channels;
mod designer;
mod effekseer;
mod element;
mod files;
mod libgdx;
mod property_list;
pub(crate) mod tool;
mod unit;
mod world_units;
mod xml;

use std::collections::BTreeMap;
use std::path::Path;

use self::element::Element;
use self::files::Files;
use self::tool::Tool;
use crate::EffectError;
use crate::asset_folder::AssetFolder;
use crate::format::{EffectFile, Emitter, Entry};
use crate::text::read_bounded;

/// Effekseer's XML takes about 4 KiB a node, so this is four times what the largest effect needs.
const FILE_BYTES_MAX: usize = 64 << 20;
/// Of what a file's compressed data inflates to.
const INFLATED_BYTES_MAX: usize = 16 << 20;
const NOTES_MAX: usize = 200;
/// A note names this many of its nodes, and counts the rest.
const NODES_NAMED_MAX: usize = 12;

/// The size of other tools' units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Units {
    /// Of Effekseer's. The default is 1.
    pub metres_per_unit: f64,
    /// Of the 2D formats. The default is 100.
    pub pixels_per_metre: f64,
}

impl Default for Units {
    fn default() -> Self {
        Self { metres_per_unit: 1.0, pixels_per_metre: 100.0 }
    }
}

/// An effect of another tool, converted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Imported {
    /// An effect file.
    pub toml: String,
    /// The textures and models that it names, by their paths from it. Equal paths have equal content, among all imports.
    pub files: BTreeMap<String, Vec<u8>>,
    /// What could not be carried over, each once, with its nodes.
    pub notes: Vec<String>,
}

/// What an importer works with.
struct Work<'a> {
    units: Units,
    files: Files<'a>,
    /// The node in hand, for people.
    node: String,
    losses: Vec<Loss>,
    has_more_losses: bool,
}

/// Something that could not be carried over.
struct Loss {
    what: String,
    /// The nodes that have it; none if it is the whole file's.
    nodes: Vec<String>,
}

impl Loss {
    fn note(&self) -> String {
        let Self { what, nodes } = self;
        match nodes.split_at_checked(NODES_NAMED_MAX) {
            Some((named, rest @ [_, ..])) => format!("{what} ({}, and {} more)", named.join(", "), rest.len()),
            _ if nodes.is_empty() => what.clone(),
            _ => format!("{what} ({})", nodes.join(", ")),
        }
    }
}

impl Work<'_> {
    /// Records a loss of the node in hand.
    fn note(&mut self, what: impl Into<String>) {
        let what = what.into();
        let known = self.losses.iter().position(|loss| loss.what == what);
        if known.is_none() && self.losses.len() == NOTES_MAX {
            self.has_more_losses = true;
            return;
        }
        let index = known.unwrap_or(self.losses.len());
        if known.is_none() {
            self.losses.push(Loss { what, nodes: Vec::new() });
        }
        let nodes = &mut self.losses[index].nodes;
        if !self.node.is_empty() && nodes.last() != Some(&self.node) {
            nodes.push(self.node.clone());
        }
    }

    /// Names each key of `element` that the importer did not understand; see [`Element::ignored`].
    fn note_ignored(&mut self, element: &Element, is_inert: impl Fn(&str) -> bool) {
        for path in element.ignored(is_inert) {
            self.note(format!("the key {path:?} is ignored"));
        }
    }

    fn note_if(&mut self, applies: bool, what: &str) {
        if applies {
            self.note(what);
        }
    }
}

/// Returns the emitters. The error is for people.
type Importer = fn(&[u8], &mut Work<'_>) -> Result<Vec<Emitter>, String>;

/// Whether a file is another tool's effect: by its extension, or else by how it starts.
pub fn is_foreign(path: &Path) -> bool {
    Tool::of(path).is_some()
}

/// Converts one file, whose textures and models must lie within the folder `root`.
pub fn import(path: &Path, root: &Path, units: Units) -> Result<Imported, EffectError> {
    let fail = |cause: String| EffectError::of_file(path, cause);
    let tool = Tool::of(path).ok_or_else(|| {
        fail(format!("it is no libGDX effect, and has none of the extensions {}", tool::extensions()))
    })?;
    let folder = AssetFolder::of(path, root);
    let mut work =
        Work { units, files: Files::new(folder), node: String::new(), losses: Vec::new(), has_more_losses: false };
    let content = read_bounded(path, FILE_BYTES_MAX).map_err(fail)?;
    let emitters = tool.importer()(&content, &mut work).map_err(fail)?;
    work.node.clear();
    if tool != Tool::Effekseer {
        world_units::note(&emitters, &mut work);
    }

    let mut file =
        EffectFile { description: format!("Imported from {}.", tool.name()), emitters, ..EffectFile::default() };
    if file.emitters.is_empty() {
        work.note("it draws nothing");
        // An effect must hold something.
        file.scripts.insert("nothing".into(), vec![Entry::default()]);
    }
    let mut notes: Vec<_> = work.losses.iter().map(Loss::note).collect();
    if work.has_more_losses {
        notes.push(format!("there are more losses than these {NOTES_MAX}"));
    }
    Ok(Imported { toml: file.to_toml(&notes), files: work.files.into_gathered(), notes })
}

/// An emitter's name, short and on one line.
fn emitter_name(original: &str) -> String {
    const CHARACTERS_MAX: usize = 60;
    original.chars().take(CHARACTERS_MAX).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// The `number` that keeps an emitter's index path that of its original, once earlier siblings have been left out.
fn emitter_number(original_index: usize, index: usize) -> Option<u32> {
    (original_index != index).then_some(original_index as u32)
}

/// A number as any of these tools writes it, with a point or a comma. One that is not finite is none.
fn number(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}
