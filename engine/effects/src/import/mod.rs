//! Other tools' effects, as ordinary Emberline ones.
//!
//! # How it works
//! Each importer writes TOML, and gathers the files that it names. An imported effect is always read from that text, so
//! it plays the same whether or not it was ever saved.

mod designer;
mod effekseer;
mod files;
mod libgdx;
mod table;
mod xml;

use std::collections::BTreeMap;
use std::path::Path;

use self::files::Files;
use self::table::Table;
use crate::EffectError;
use crate::asset_folder::AssetFolder;
use crate::text::read_bounded;

/// Of a file, and of what it inflates to.
const FILE_BYTES_MAX: usize = 16 << 20;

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
    /// Each loss, and its nodes.
    notes: Vec<(String, Vec<String>)>,
}

impl Work<'_> {
    fn note(&mut self, loss: impl Into<String>) {
        let loss = loss.into();
        let at = self.notes.iter().position(|(known, _)| *known == loss).unwrap_or_else(|| {
            self.notes.push((loss, Vec::new()));
            self.notes.len() - 1
        });
        if self.notes[at].1.last() != Some(&self.node) && !self.node.is_empty() {
            self.notes[at].1.push(self.node.clone());
        }
    }
}

/// Returns the emitters. The error is for people.
type Importer = fn(&[u8], &mut Work<'_>) -> Result<Vec<Table>, String>;

pub(crate) const EXTENSIONS: [&str; 5] = ["efkproj", "efkefc", "p", "plist", "pex"];

fn importer_of(path: &Path) -> Option<(Importer, &'static str)> {
    Some(match &*path.extension()?.to_str()?.to_lowercase() {
        "efkproj" | "efkefc" => (effekseer::import, "Effekseer"),
        "p" => (libgdx::import, "libGDX"),
        "plist" => (designer::cocos, "Cocos"),
        "pex" => (designer::starling, "Starling"),
        _ => return None,
    })
}

/// Whether a path is that of another tool's effect, by its extension.
pub fn is_foreign(path: &Path) -> bool {
    importer_of(path).is_some()
}

/// Cocos keeps its sprite sheets in property lists too, beside its effects.
pub(crate) fn is_sprite_sheet(path: &Path) -> bool {
    let holds = |file: &[u8], key: &[u8]| file.windows(key.len()).any(|window| window == key);
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("plist"))
        && read_bounded(path, FILE_BYTES_MAX)
            .is_ok_and(|file| holds(&file, b"frames") && !holds(&file, b"maxParticles"))
}

/// Converts one file, whose textures and models must lie within the folder `root`.
pub fn import(path: &Path, root: &Path, units: Units) -> Result<Imported, EffectError> {
    let fail = |cause: String| EffectError::of_file(path, cause);
    let (importer, tool) =
        importer_of(path).ok_or_else(|| fail(format!("only these are imported: .{}", EXTENSIONS.join(", ."))))?;
    let folder = AssetFolder::of(path, root);
    let mut work = Work { units, files: Files::new(folder), node: String::new(), notes: Vec::new() };
    let emitters = importer(&read_bounded(path, FILE_BYTES_MAX).map_err(fail)?, &mut work).map_err(fail)?;
    let mut root = Table::new().with("version", 1.0).with("description", format!("Imported from {tool}."));
    if emitters.is_empty() {
        work.node.clear();
        work.note("it draws nothing");
        root.set("scripts", Table::new().with("nothing", vec![Table::new().with("at", 0.0)]));
    }
    let describe = |(loss, nodes): (String, Vec<String>)| {
        if nodes.is_empty() { loss } else { format!("{loss} ({})", nodes.join(", ")) }
    };
    let notes: Vec<_> = work.notes.into_iter().map(describe).collect();
    Ok(Imported { toml: table::document(&notes, &root, &emitters), files: work.files.into_gathered(), notes })
}

/// A number as any of these tools writes it, with a point or a comma. One that is not finite is none.
fn number(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}
