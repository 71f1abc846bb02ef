//! Reading the effects of a large game's project, beside those of a small one.

mod projects;

use std::fmt;
use std::path::Path;
use std::time::Instant;

use emberline_effects::effect_files;

use self::projects::{EFFECTS, Engine};
use crate::error::Error;
use crate::measuring::{median, microseconds_since};

const SMALL_PROJECT_FILES: usize = 2000;
const LARGE_PROJECT_FILES: usize = 20_000;
/// Each project is read this many times.
const READINGS: usize = 11;

/// Medians, in milliseconds. Each pair is for a project of 2,000 other files, and then for one of 20,000.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// The time to find and import the effects of a Unity project.
    pub unity_ms: [f64; 2],
    /// The time to find and import the effects of a Godot project.
    pub godot_ms: [f64; 2],
}

/// Runs the benchmark. The two projects of an engine alternate, with their files in the system's cache.
pub fn run() -> Result<Report, Error> {
    Ok(Report { unity_ms: time_engine(Engine::Unity)?, godot_ms: time_engine(Engine::Godot)? })
}

fn time_engine(engine: Engine) -> Result<[f64; 2], Error> {
    let small_project = engine.write_project(SMALL_PROJECT_FILES)?;
    let large_project = engine.write_project(LARGE_PROJECT_FILES)?;
    let mut small = Vec::new();
    let mut large = Vec::new();
    for _ in 0..READINGS {
        small.push(time_reading(small_project.path())?);
        large.push(time_reading(large_project.path())?);
    }
    Ok([small, large].map(median))
}

/// Returns the milliseconds that it takes to read a project as `serve` does.
fn time_reading(project: &Path) -> Result<f64, Error> {
    let start = Instant::now();
    let effects = effect_files(project).into_iter().collect::<Result<Vec<_>, _>>()?;
    let milliseconds = microseconds_since(start) / 1000.0;

    // An effect whose material was not found by its id has a note.
    let whole_effects = effects.iter().filter(|(_, effect)| effect.notes().is_empty()).count();
    if effects.len() != EFFECTS || whole_effects != EFFECTS {
        return Err(format!("of {EFFECTS} effects, {} were found, and {whole_effects} whole", effects.len()).into());
    }
    Ok(milliseconds)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "projects of {EFFECTS} effects among 2,000 and 20,000 other files")?;
        for (label, [small, large]) in [("Unity", self.unity_ms), ("Godot", self.godot_ms)] {
            write!(f, "\n{label:8}{small:7.1} ms{large:7.1} ms, {:.2} times as long", large / small)?;
        }
        Ok(())
    }
}
