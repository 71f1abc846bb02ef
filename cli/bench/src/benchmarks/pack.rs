//! Opening a large pack, beside opening a small one.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use emberline_effects::Library;
use emberline_effects::pack::{BakeOptions, Pack, bake};

use crate::error::Error;
use crate::measuring::{median, microseconds_since};

const SMALL_PACK_EFFECTS: usize = 100;
const LARGE_PACK_EFFECTS: usize = 10_000;
/// Each pack is opened this many times.
const OPENINGS: usize = 1001;

/// Medians, in microseconds. Each pair is for a pack of 100 effects, and then for one of 10,000.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// The time to open the pack and add it to a library.
    pub open_us: [f64; 2],
    /// The time to open the pack, add it to a library, and read one effect.
    pub first_effect_us: [f64; 2],
}

/// The times of one opening of a pack.
struct Opening {
    open_us: f64,
    first_effect_us: f64,
}

/// Runs the benchmark. The two packs alternate, with their files in the system's cache.
pub fn run() -> Result<Report, Error> {
    let folder = tempfile::tempdir()?;
    let small_pack = bake_pack(folder.path(), SMALL_PACK_EFFECTS)?;
    let large_pack = bake_pack(folder.path(), LARGE_PACK_EFFECTS)?;

    let mut small = Vec::new();
    let mut large = Vec::new();
    for round in 0..OPENINGS {
        // Each opening reads the effect after the last one's, among those that both packs have.
        small.push(time_opening(&small_pack, 2 * round % SMALL_PACK_EFFECTS)?);
        large.push(time_opening(&large_pack, (2 * round + 1) % SMALL_PACK_EFFECTS)?);
    }
    let medians = |time: fn(&Opening) -> f64| [&small, &large].map(|openings| median(openings.iter().map(time)));
    Ok(Report {
        open_us: medians(|opening| opening.open_us),
        first_effect_us: medians(|opening| opening.first_effect_us),
    })
}

/// Writes effects that are named by their numbers to `folder`, and bakes them. It returns the pack's path.
fn bake_pack(folder: &Path, effects: usize) -> Result<PathBuf, Error> {
    for number in 0..effects {
        let text = format!("version = 1\n[[emitter]]\nemit.rate = {number}.5");
        std::fs::write(folder.join(format!("{number}.toml")), text)?;
    }
    let pack = folder.join(format!("{effects}.emberpack"));
    bake(folder, &pack, BakeOptions::default()).map_err(|mut faults| faults.remove(0))?;
    Ok(pack)
}

fn time_opening(pack: &Path, effect_number: usize) -> Result<Opening, Error> {
    let start = Instant::now();
    let mut library = Library::default();
    library.mount(Pack::open(pack)?);
    let open_us = microseconds_since(start);
    library.find(&effect_number.to_string())?;
    Ok(Opening { open_us, first_effect_us: microseconds_since(start) })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "packs of 100 and 10,000 effects")?;
        for (label, [small, large]) in [("opening", self.open_us), ("and reading one", self.first_effect_us)] {
            write!(f, "\n{label:16}{small:7.1} µs{large:7.1} µs, {:.2} times as long", large / small)?;
        }
        Ok(())
    }
}
