//! Bits on the wire for each effect of a folder, played alone, beside the baseline of [`crate::wire`].

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use emberline_effects::{Effect, Library, effect_files};
use emberline_proto::v1::Spawn;
use emberline_sim::{Accuracy, Engine, Loopback, Options, Sender, Stage};

use crate::Error;
use crate::baseline::Baseline;
use crate::statistics::median;

const TICKS: u32 = 240;

/// One effect's figures.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Row {
    /// Its name.
    pub effect: String,
    /// The particles alive, summed over its ticks.
    pub particle_ticks: u64,
    /// Whole frames, with its looks and first keyframes.
    pub bits_per_particle_tick: f64,
    /// Quantised instances, delta-coded and compressed.
    pub baseline_bits_per_particle_tick: f64,
    /// The worst error of any position on any axis.
    pub max_error_m: f64,
}

/// Each effect that has particles, with the fewest bits first.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// At least one.
    pub effects: Vec<Row>,
}

/// Runs the benchmark. It fails if any effect's decoded stream breaks the error bound.
pub fn run(path: &Path) -> Result<Report, Error> {
    let (mut effects, mut faults) = (Vec::new(), Vec::new());
    for read in effect_files(path) {
        let (file, effect) = read?;
        match play(effect) {
            Ok(row) => effects.extend(Some(row).filter(|row| row.particle_ticks > 0)),
            Err(error) => faults.push(format!("{}: {error}", file.display())),
        }
    }
    effects.sort_by(|a, b| a.bits_per_particle_tick.total_cmp(&b.bits_per_particle_tick));
    match () {
        _ if !faults.is_empty() => Err(faults.join("\n").into()),
        _ if effects.is_empty() => Err("no effect there has particles".into()),
        _ => Ok(Report { effects }),
    }
}

fn play(effect: Effect) -> Result<Row, Error> {
    let (name, mut library) = (effect.name().to_owned(), Library::default());
    library.insert(effect);
    let library = Arc::new(library);
    let start = |engine| {
        let mut stage = Stage::new(library.clone(), Options { engine, ..Options::default() });
        stage.apply(&Sender::default(), &Spawn::new(1, &name, [0.0; 3]).into()).map(|()| stage)
    };
    let (mut stream, mut reference) = (Loopback::new(start(Options::default().engine)?), start(Engine::Reference)?);
    let (mut baseline, mut accuracy, mut bytes) = (Baseline::default(), Accuracy::default(), [0; 2]);
    for _ in 0..TICKS {
        bytes[0] += stream.step()?.len();
        reference.step();
        accuracy.measure(stream.replica(), &reference)?;
        if reference.exact().next().is_some() {
            bytes[1] += baseline.encode(reference.exact())?;
        }
    }
    if !accuracy.is_within_bounds() {
        return Err(format!("the decoded stream breaks the error bound: {accuracy:?}").into());
    }
    let [bits_per_particle_tick, baseline_bits_per_particle_tick] =
        bytes.map(|bytes| bytes as f64 * 8.0 / accuracy.particle_ticks as f64);
    let Accuracy { particle_ticks, position_metres: max_error_m, .. } = accuracy;
    Ok(Row { effect: name, particle_ticks, bits_per_particle_tick, baseline_bits_per_particle_tick, max_error_m })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(worst) = self.effects.last() else { return Ok(()) };
        let figures: [fn(&Row) -> f64; 2] =
            [|row| row.bits_per_particle_tick, |row| row.baseline_bits_per_particle_tick];
        let total = |figure: &dyn Fn(&Row) -> f64| {
            self.effects.iter().map(|row| figure(row) * row.particle_ticks as f64).sum::<f64>()
        };
        writeln!(f, "{} effects; bits a particle-tick, and the baseline's", self.effects.len())?;
        let rows = [
            ("median", figures.map(|figure| median(self.effects.iter().map(figure)))),
            ("pooled", figures.map(|figure| total(&figure) / total(&|_| 1.0))),
            ("worst", figures.map(|figure| figure(worst))),
        ];
        rows.iter().try_for_each(|(label, [ours, baseline])| writeln!(f, "{label:8}{ours:8.2}{baseline:8.2}"))?;
        let error = self.effects.iter().map(|row| row.max_error_m).fold(0.0, f64::max);
        write!(f, "the worst is {:?}; worst position error {:.2} mm", worst.effect, error * 1000.0)
    }
}
