//! Opening a large pack, beside opening a small one.

use std::fmt;
use std::path::Path;
use std::time::Instant;

use emberline_effects::Library;
use emberline_effects::pack::{Baking, Pack, bake};

use crate::Error;
use crate::statistics::median;

const SIZES: [usize; 2] = [100, 10_000];
const TURNS: usize = 1001;

/// Medians, in microseconds, for packs of 100 and 10,000 effects.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// Opening it and adding it to a library.
    pub open_us: [f64; 2],
    /// That, and reading one effect.
    pub first_effect_us: [f64; 2],
}

/// Runs the benchmark. The two packs take turns, with their files in the system's cache.
pub fn run() -> Result<Report, Error> {
    let folder = tempfile::tempdir()?;
    let packs = SIZES.map(|size| folder.path().join(format!("{size}.emberpack")));
    for (size, pack) in SIZES.into_iter().zip(&packs) {
        for nth in 0..size {
            std::fs::write(
                folder.path().join(format!("{nth}.toml")),
                format!("version = 1\n[[emitter]]\nemit.rate = {nth}.5"),
            )?;
        }
        bake(folder.path(), pack, Baking::default()).map_err(|mut faults| faults.remove(0))?;
    }
    let times = (0..2 * TURNS).map(|turn| open(&packs[turn % 2], turn % SIZES[0])).collect::<Result<Vec<_>, _>>()?;
    let middle = |step: usize| [0, 1].map(|pack| median(times.iter().skip(pack).step_by(2).map(|times| times[step])));
    Ok(Report { open_us: middle(0), first_effect_us: middle(1) })
}

fn open(pack: &Path, effect: usize) -> Result<[f64; 2], Error> {
    let (start, mut library) = (Instant::now(), Library::default());
    library.mount(Pack::open(pack)?);
    let opened = start.elapsed();
    library.find(&effect.to_string())?;
    Ok([opened, start.elapsed()].map(|time| time.as_secs_f64() * 1e6))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "packs of 100 and 10,000 effects")?;
        [("opening", self.open_us), ("and reading one", self.first_effect_us)].iter().try_for_each(
            |(what, [small, large])| {
                write!(f, "\n{what:16}{small:7.1} µs{large:7.1} µs, {:.2} times as long", large / small)
            },
        )
    }
}
