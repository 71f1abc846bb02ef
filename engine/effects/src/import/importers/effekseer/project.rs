//! What holds for a whole Effekseer file.

use super::container::SavedProject;
use super::dynamic::Inputs;
use crate::import::builders::Unit;
use crate::import::syntax::Element;

/// Files of a `Version` before this keep their textures and blends with each kind of drawing.
const SHARED_RENDERER_FILE_VERSION: f64 = 3.0;
/// From this version of the runtime, a birth takes its parent's place at the birth's own moment.
const BETWEEN_TICKS_RUNTIME_VERSION: u32 = 1700;

/// One file that is being converted. Each module of the importer adds the methods that convert its part of a node.
pub(super) struct Project<'a> {
    /// The file's outermost element.
    pub(super) tree: &'a Element,
    /// The version of the editor that saved the file, as a decimal. It is 0 for the oldest, which do not say.
    pub(super) editor_version: f64,
    /// Whether textures and blends are kept with each kind of drawing, and not in `RendererCommonValues`.
    pub(super) has_texture_per_kind: bool,
    /// Whether a birth takes its parent's place at its own moment, and not at the end of the frame.
    pub(super) inherits_between_ticks: bool,
    /// The unit that converts the file's lengths to metres.
    pub(super) length: Unit,
    /// The values that the inputs of its dynamic parameters were saved with.
    pub(super) inputs: Inputs,
}

impl<'a> Project<'a> {
    pub(super) fn new(SavedProject { tree, runtime_version }: &'a SavedProject, metres_per_unit: f64) -> Self {
        Self {
            tree,
            editor_version: parse_editor_version(&tree.get("ToolVersion").text),
            has_texture_per_kind: tree.number("Version", 0.0) < SHARED_RENDERER_FILE_VERSION,
            inherits_between_ticks: runtime_version.is_none_or(|version| version >= BETWEEN_TICKS_RUNTIME_VERSION),
            length: Unit::scaled(metres_per_unit),
            inputs: Inputs::read(tree),
        }
    }

    /// Returns whether the file was saved by an editor older than `version`.
    pub(super) fn is_older_than(&self, version: f64) -> bool {
        self.editor_version < version
    }
}

/// Parses the first two parts of a version: `1.70e` is 1.7, and `1.80.5` is 1.8.
fn parse_editor_version(text: &str) -> f64 {
    let numeric: String =
        text.chars().take_while(|&character| character.is_ascii_digit() || character == '.').collect();
    let major_and_minor: Vec<_> = numeric.split('.').take(2).collect();
    major_and_minor.join(".").parse().unwrap_or(0.0)
}
