//! Reads the files, folders and packs that make a library, and reads them again when they change.
//!
//! # How it works
//! The loader keeps the last good content of each path that it was given. A library is the starter effects with those
//! contents laid over them in order, so a later path's effect replaces an earlier one of the same name:
//!
//! ```text
//! --effects base.emberpack --effects fx
//!
//! starter effects    campfire   torch
//! base.emberpack                torch    portal
//! fx/                                    portal      a broken save keeps the last good fx/portal.toml
//! ```

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use emberline_effects::pack::{Pack, is_pack};
use emberline_effects::{Effect, EffectError, Library, Units, is_foreign, scaled_effect_files};

use super::vetting::{check_streamable, log_notes, print_notes};
use crate::process::output::printable;

/// A function that says what the import of one file could not carry over.
type NoteReporter = fn(&Path, &[String]);

/// Effects by the paths of their files.
type EffectFiles = BTreeMap<PathBuf, Effect>;

/// One path of the command line, with the last good content that was read from it.
struct Input {
    path: PathBuf,
    content: Content,
}

enum Content {
    Files(EffectFiles),
    Pack(Pack),
}

impl Input {
    fn files(&self) -> Option<&EffectFiles> {
        match &self.content {
            Content::Files(files) => Some(files),
            Content::Pack(_) => None,
        }
    }

    fn pack(&self) -> Option<&Pack> {
        match &self.content {
            Content::Files(_) => None,
            Content::Pack(pack) => Some(pack),
        }
    }

    /// Whether the path is to be read as a pack now. A path that is missing for a moment is still what it was.
    fn is_pack_now(&self) -> bool {
        if self.path.exists() { !self.path.is_dir() && is_pack(&self.path) } else { self.pack().is_some() }
    }
}

/// Holds the effects of some files, folders and packs, and makes libraries of them.
pub struct LibraryLoader {
    /// The paths in the order of the command line. Later ones win.
    inputs: Vec<Input>,
    /// The scale of other tools' files.
    units: Units,
    report_notes: NoteReporter,
    /// The faults of the files that the first reading left out.
    left_out: Vec<EffectError>,
}

impl LibraryLoader {
    /// Reads every path. It prints each file's fault, and fails after all are read if any had one.
    pub fn read(paths: &[PathBuf], units: Units) -> Result<Self> {
        Self::read_leaving_out(paths, units, print_notes, |_| false)
    }

    /// Reads as [`Self::read`] does, but leaves out, with a warning, another tool's file that was only found in a folder.
    ///
    /// A game's folder holds whatever its artists ever saved, and one such file must not keep a daemon from starting.
    pub fn read_to_serve(paths: &[PathBuf], units: Units) -> Result<Self> {
        let was_only_found = |file: &Path| is_foreign(file) && !paths.iter().any(|named| named == file);
        Self::read_leaving_out(paths, units, log_notes, was_only_found)
    }

    /// Reads as [`Self::read`] does, but leaves out, with a warning, every file that cannot be used.
    #[cfg(feature = "viewer")]
    pub(super) fn read_what_is_usable(paths: &[PathBuf], units: Units) -> Result<Self> {
        Self::read_leaving_out(paths, units, print_notes, |_| true)
    }

    fn read_leaving_out(
        paths: &[PathBuf],
        units: Units,
        report_notes: NoteReporter,
        may_leave_out: impl Fn(&Path) -> bool,
    ) -> Result<Self> {
        let unread = |path: &PathBuf| Input { path: path.clone(), content: Content::Files(EffectFiles::new()) };
        let mut loader = Self { inputs: paths.iter().map(unread).collect(), units, report_notes, left_out: Vec::new() };
        let mut faults = 0;
        for fault in loader.refresh() {
            if may_leave_out(&fault.file) {
                tracing::warn!("{}; it is left out", printable(&fault));
                loader.left_out.push(fault);
            } else {
                eprintln!("{fault}");
                faults += 1;
            }
        }
        let files = faults + loader.loose_effects().count() + loader.packs().count();
        ensure!(faults == 0, "{faults} of {files} effect files cannot be used");
        Ok(loader)
    }

    /// The faults of the files that the first reading left out.
    pub fn left_out(&self) -> &[EffectError] {
        &self.left_out
    }

    /// Reads everything again, and returns the faults. A file that has one keeps its last good version.
    pub(super) fn refresh(&mut self) -> Vec<EffectError> {
        let mut faults = Vec::new();
        for index in 0..self.inputs.len() {
            let input = &self.inputs[index];
            if input.is_pack_now() {
                // An overlay's base is the pack just before it.
                let base = self.inputs[..index].last().and_then(Input::pack);
                match Pack::open_over(&input.path, base) {
                    Ok(pack) => self.inputs[index].content = Content::Pack(pack),
                    Err(fault) => faults.push(fault),
                }
            } else {
                let files = self.read_files(input, &mut faults);
                // What gives nothing may be a pack that is being copied, whose first bytes have yet to come.
                let may_still_be_pack = input.pack().is_some() && files.is_empty();
                if !may_still_be_pack {
                    self.inputs[index].content = Content::Files(files);
                }
            }
        }
        faults
    }

    /// Reads the effects of a file or a folder, and adds to `faults` those that cannot be used.
    fn read_files(&self, input: &Input, faults: &mut Vec<EffectError>) -> EffectFiles {
        let mut before = input.files().cloned().unwrap_or_default();
        let mut files = EffectFiles::new();
        for read in scaled_effect_files(&input.path, self.units) {
            let checked = read.and_then(|(file, effect)| {
                check_streamable(&file, &effect)?;
                Ok((file, effect))
            });
            match checked {
                Ok((file, effect)) => {
                    let are_notes_new = before.get(&file).is_none_or(|old| old.notes() != effect.notes());
                    if are_notes_new {
                        (self.report_notes)(&file, effect.notes());
                    }
                    files.insert(file, effect);
                }
                Err(fault) => {
                    // The fault may be a whole folder's, and then every file in it keeps its last good version.
                    files.extend(before.extract_if(.., |file, _| file.starts_with(&fault.file)));
                    faults.push(fault);
                }
            }
        }
        files
    }

    /// The effects that are in files of their own, and not in packs.
    pub fn loose_effects(&self) -> impl Iterator<Item = &Effect> {
        self.inputs.iter().filter_map(Input::files).flat_map(EffectFiles::values)
    }

    /// Each pack with its path, leaving out those that an overlay stands for.
    pub fn packs(&self) -> impl Iterator<Item = (&Path, &Pack)> {
        self.inputs_in_use().filter_map(|input| Some((input.path.as_path(), input.pack()?)))
    }

    /// All inputs but the bases of overlays, since an overlay stands for its base too.
    fn inputs_in_use(&self) -> impl Iterator<Item = &Input> {
        self.inputs.iter().enumerate().filter_map(|(index, input)| {
            let next_pack = self.inputs.get(index + 1).and_then(Input::pack);
            let is_base = input.pack().is_some() && next_pack.is_some_and(Pack::is_overlaid);
            if is_base { None } else { Some(input) }
        })
    }

    /// The starter effects together with the loaded ones, which may replace some.
    pub fn library(&self) -> Library {
        let mut library = Library::starter();
        for input in self.inputs_in_use() {
            match &input.content {
                Content::Files(files) => {
                    for effect in files.values() {
                        library.insert(effect.clone());
                    }
                }
                Content::Pack(pack) => library.mount(pack.clone()),
            }
        }
        library
    }

    /// Warns of each loose effect's lints, and of what its scripts name that `library` lacks.
    pub fn log_warnings(&self, library: &Library) {
        for effect in self.loose_effects().filter_map(|effect| library.get(effect.name())) {
            for lint in effect.file().lints() {
                tracing::warn!("in {:?}, {lint}", effect.name());
            }
            for missing in library.missing_from(effect) {
                tracing::warn!("a script of {:?} will skip a hook: {missing}", effect.name());
            }
        }
    }
}
