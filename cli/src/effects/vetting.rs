//! What is said about an effect once it has been read: whether it can be streamed, and what its import left out.

use std::path::Path;

use emberline_effects::{Effect, EffectError};

use crate::process::output::printable;

/// Fails, naming `file`, if the simulation cannot stream the effect.
pub fn check_streamable(file: &Path, effect: &Effect) -> Result<(), EffectError> {
    emberline_sim::check(effect).map_err(|error| EffectError {
        file: file.into(),
        line: None,
        cause: error.to_string(),
    })
}

/// Prints what an import could not carry over.
pub fn print_notes(file: &Path, notes: &[String]) {
    // They are printed at once, since `pack` calls this from several threads.
    let lines: String = notes.iter().map(|note| note_line(file, note) + "\n").collect();
    eprint!("{lines}");
}

/// Logs what an import could not carry over. A daemon's notes go through its log, which may be JSON.
pub(super) fn log_notes(file: &Path, notes: &[String]) {
    for note in notes {
        tracing::warn!("{}", note_line(file, note));
    }
}

fn note_line(file: &Path, note: &str) -> String {
    printable(format_args!("{}: note: {note}", file.display()))
}
