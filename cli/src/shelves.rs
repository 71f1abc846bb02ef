//! Reads the files, folders and packs that make a library, and reads them again when they change.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use emberline_effects::pack::{Pack, is_pack};
use emberline_effects::{Effect, EffectError, Library, Units, is_foreign, scaled_effect_files};

use crate::effects::{print_notes, streamable};

/// Says what one file could not carry over.
type NoteReporter = fn(&Path, &[String]);

/// What one path of the command line last gave that was good.
enum Shelf {
    Files(BTreeMap<PathBuf, Effect>),
    Pack(Pack),
}

pub struct Shelves {
    /// Later ones win.
    shelves: Vec<(PathBuf, Shelf)>,
    units: Units,
    report_notes: NoteReporter,
    /// The faults of the files that it started without.
    left_out: Vec<EffectError>,
}

impl Shelves {
    /// Prints each file's fault, and fails after all are read if any had one.
    pub fn read(paths: &[PathBuf], units: Units) -> Result<Self> {
        Self::read_without(paths, units, print_notes, |_| false)
    }

    /// The same, but another tool's file that was only found in a folder is left out, with a warning. A game's folder
    /// holds whatever its artists ever saved, and one such file must not keep a daemon from starting.
    pub fn read_to_serve(paths: &[PathBuf], units: Units) -> Result<Self> {
        let was_only_found = |file: &Path| is_foreign(file) && !paths.iter().any(|named| named == file);
        Self::read_without(paths, units, log_notes, was_only_found)
    }

    fn read_without(
        paths: &[PathBuf],
        units: Units,
        report_notes: NoteReporter,
        may_leave_out: impl Fn(&Path) -> bool,
    ) -> Result<Self> {
        let empty = paths.iter().map(|path| (path.clone(), Shelf::Files(BTreeMap::new())));
        let mut shelves = Self { shelves: empty.collect(), units, report_notes, left_out: Vec::new() };
        let mut faults = 0;
        for fault in shelves.refresh() {
            if may_leave_out(&fault.file) {
                tracing::warn!("{}; it is left out", fault.to_string().replace(char::is_control, " "));
                shelves.left_out.push(fault);
            } else {
                eprintln!("{fault}");
                faults += 1;
            }
        }
        let files = faults + shelves.effects().count() + shelves.packs().count();
        ensure!(faults == 0, "{faults} of {files} effect files cannot be used");
        Ok(shelves)
    }

    pub fn left_out(&self) -> &[EffectError] {
        &self.left_out
    }

    /// Reads everything again, and returns the faults. What has one keeps its last good version.
    pub fn refresh(&mut self) -> Vec<EffectError> {
        let mut faults = Vec::new();
        for at in 0..self.shelves.len() {
            let (before, [(path, shelf), ..]) = self.shelves.split_at_mut(at) else { break };
            // A path that is missing for a moment is still what it was.
            let holds_pack = if path.exists() { !path.is_dir() && is_pack(path) } else { shelf.pack().is_some() };
            if holds_pack {
                match Pack::open_over(path, before.last().and_then(|(_, shelf)| shelf.pack())) {
                    Ok(pack) => *shelf = Shelf::Pack(pack),
                    Err(fault) => faults.push(fault),
                }
                continue;
            }
            let mut known = match shelf {
                Shelf::Files(known) => known.clone(),
                Shelf::Pack(_) => BTreeMap::new(),
            };
            refresh_files(path, self.units, self.report_notes, &mut known, &mut faults);
            // What gives nothing may be a pack that is being copied, whose first bytes have yet to come.
            if shelf.pack().is_none() || !known.is_empty() {
                *shelf = Shelf::Files(known);
            }
        }
        faults
    }

    /// Those that are not in packs.
    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.shelves
            .iter()
            .filter_map(|(_, shelf)| if let Shelf::Files(known) = shelf { Some(known.values()) } else { None })
            .flatten()
    }

    /// An overlay stands for its base too.
    fn is_covered(&self, at: usize) -> bool {
        self.shelves.get(at + 1).and_then(|(_, next)| next.pack()).is_some_and(Pack::is_overlaid)
    }

    pub fn packs(&self) -> impl Iterator<Item = (&Path, &Pack)> {
        let uncovered = self.shelves.iter().enumerate().filter(|(at, _)| !self.is_covered(*at));
        uncovered.filter_map(|(_, (path, shelf))| Some((path.as_path(), shelf.pack()?)))
    }

    /// The starter effects with these, which may replace some.
    pub fn library(&self) -> Library {
        let mut library = Library::starter();
        for (at, (_, shelf)) in self.shelves.iter().enumerate() {
            match shelf {
                Shelf::Files(known) => known.values().for_each(|effect| library.insert(effect.clone())),
                Shelf::Pack(_) if self.is_covered(at) => {}
                Shelf::Pack(pack) => library.mount(pack.clone()),
            }
        }
        library
    }

    /// Warns of what a script names and the library lacks.
    pub fn warn_of_gaps(&self, library: &Library) {
        for effect in self.effects().filter_map(|effect| library.get(effect.name())) {
            effect.file().lints().iter().for_each(|doubt| tracing::warn!("in {:?}, {doubt}", effect.name()));
            for missing in library.missing_from(effect) {
                tracing::warn!("a script of {:?} will skip a hook: {missing}", effect.name());
            }
        }
    }
}

impl Shelf {
    fn pack(&self) -> Option<&Pack> {
        if let Self::Pack(pack) = self { Some(pack) } else { None }
    }
}

/// A daemon's notes go through its log, which may be JSON.
fn log_notes(file: &Path, notes: &[String]) {
    for note in notes {
        tracing::warn!("{}", format!("{}: note: {note}", file.display()).replace(char::is_control, " "));
    }
}

fn refresh_files(
    path: &Path,
    units: Units,
    report_notes: NoteReporter,
    known: &mut BTreeMap<PathBuf, Effect>,
    faults: &mut Vec<EffectError>,
) {
    let mut before = std::mem::take(known);
    for read in scaled_effect_files(path, units) {
        match read.and_then(|(file, effect)| Ok((streamable(&file, effect)?, file))) {
            Ok((effect, file)) => {
                if before.get(&file).is_none_or(|old| old.notes() != effect.notes()) {
                    report_notes(&file, effect.notes());
                }
                known.insert(file, effect);
            }
            Err(fault) => {
                known.extend(before.extract_if(.., |file, _| file.starts_with(&fault.file)));
                faults.push(fault);
            }
        }
    }
}
