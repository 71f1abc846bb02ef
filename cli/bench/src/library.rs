//! Bits on the wire for each effect of a folder, played alone, beside the baseline of [`crate::wire`].

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use emberline_effects::{Effect, Library, effect_files};
use emberline_proto::v1::Spawn;
use emberline_sim::{Accuracy, Engine, Loopback, Options, Sender, Stage};
use rayon::prelude::*;

use crate::Error;
use crate::baseline::Baseline;
use crate::breakdown::Breakdown;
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
    /// The same by what they carry.
    pub bits_by_attribute: Breakdown,
    /// Quantised instances, delta-coded and compressed.
    pub baseline_bits_per_particle_tick: f64,
    /// The worst error of any position on any axis.
    pub max_error_m: f64,
}

/// The figures of a whole folder, and of each effect in it that has particles.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// All effects' bits over all their particle-ticks, so that a large effect counts for more than a small one.
    pub bits_per_particle_tick: f64,
    /// The same by what they carry.
    pub bits_by_attribute: Breakdown,
    /// The baseline's bits, pooled in the same way.
    pub baseline_bits_per_particle_tick: f64,
    /// The middle one of the effects' own figures.
    pub median_bits_per_particle_tick: f64,
    /// The middle one of the baseline's figures.
    pub median_baseline_bits_per_particle_tick: f64,
    /// The fraction of the effects that take fewer bits than the baseline takes for them.
    pub share_under_baseline: f64,
    /// The worst error of any position on any axis, in any effect.
    pub max_error_m: f64,
    /// Each effect's figures, with the fewest bits first. There is at least one.
    pub effects: Vec<Row>,
}

impl Report {
    fn of(mut effects: Vec<Row>) -> Self {
        effects.sort_by(|a, b| a.bits_per_particle_tick.total_cmp(&b.bits_per_particle_tick));
        let particle_ticks: u64 = effects.iter().map(|row| row.particle_ticks).sum();
        let pooled = |figure: fn(&Row) -> f64| {
            let bits: f64 = effects.iter().map(|row| figure(row) * row.particle_ticks as f64).sum();
            bits / particle_ticks as f64
        };
        let middle = |figure: fn(&Row) -> f64| median(effects.iter().map(figure));
        let under_baseline =
            effects.iter().filter(|row| row.bits_per_particle_tick < row.baseline_bits_per_particle_tick).count();
        let weight = |row: &Row| row.particle_ticks as f64 / particle_ticks as f64;
        Self {
            bits_per_particle_tick: pooled(|row| row.bits_per_particle_tick),
            bits_by_attribute: Breakdown::weighted(effects.iter().map(|row| (&row.bits_by_attribute, weight(row)))),
            baseline_bits_per_particle_tick: pooled(|row| row.baseline_bits_per_particle_tick),
            median_bits_per_particle_tick: middle(|row| row.bits_per_particle_tick),
            median_baseline_bits_per_particle_tick: middle(|row| row.baseline_bits_per_particle_tick),
            share_under_baseline: under_baseline as f64 / effects.len() as f64,
            max_error_m: effects.iter().map(|row| row.max_error_m).fold(0.0, f64::max),
            effects,
        }
    }
}

/// Runs the benchmark. It fails if any effect's decoded stream breaks the error bound.
pub fn run(path: &Path) -> Result<Report, Error> {
    let files = effect_files(path).into_iter().collect::<Result<Vec<_>, _>>()?;
    // Effects differ a thousandfold in cost, so a thread takes one at a time.
    let files = files.into_par_iter().with_max_len(1);
    let played: Vec<_> = files.map(|(file, effect)| (file, play(effect))).collect();

    let mut effects = Vec::new();
    let mut faults = Vec::new();
    for (file, outcome) in played {
        match outcome {
            Ok(row) if row.particle_ticks == 0 => {}
            Ok(row) => effects.push(row),
            Err(error) => faults.push(format!("{}: {error}", file.display())),
        }
    }
    if !faults.is_empty() {
        return Err(faults.join("\n").into());
    }
    if effects.is_empty() {
        return Err("no effect there has particles".into());
    }
    Ok(Report::of(effects))
}

fn play(effect: Effect) -> Result<Row, Error> {
    let (name, mut library) = (effect.name().to_owned(), Library::default());
    library.insert(effect);
    let library = Arc::new(library);
    let start = |engine| {
        let mut stage = Stage::new(
            library.clone(),
            Options { engine, bytes_max: usize::MAX, counts_bits: true, ..Options::default() },
        );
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
    let removed = reference.counters().out_of_reach;
    if removed > 0 {
        return Err(format!("{removed} particles were removed for passing what the stream can carry").into());
    }
    if !accuracy.is_within_bounds() {
        return Err(format!("the decoded stream breaks the error bound: {accuracy:?}").into());
    }
    let [bits_per_particle_tick, baseline_bits_per_particle_tick] =
        bytes.map(|bytes| bytes as f64 * 8.0 / accuracy.particle_ticks as f64);
    let Accuracy { particle_ticks, position_metres: max_error_m, .. } = accuracy;
    let bits_by_attribute =
        Breakdown::weighted([(&Breakdown::of(&stream.stage, bytes[0]), 1.0 / particle_ticks as f64)]);
    Ok(Row {
        effect: name,
        particle_ticks,
        bits_per_particle_tick,
        bits_by_attribute,
        baseline_bits_per_particle_tick,
        max_error_m,
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(worst) = self.effects.last() else { return Ok(()) };
        writeln!(f, "{} effects; bits a particle-tick, and the baseline's", self.effects.len())?;
        let rows = [
            ("median", self.median_bits_per_particle_tick, self.median_baseline_bits_per_particle_tick),
            ("pooled", self.bits_per_particle_tick, self.baseline_bits_per_particle_tick),
            ("worst", worst.bits_per_particle_tick, worst.baseline_bits_per_particle_tick),
        ];
        for (label, ours, baseline) in rows {
            writeln!(f, "{label:8}{ours:8.2}{baseline:8.2}")?;
        }
        write!(f, "the pooled bits are\n{}", self.bits_by_attribute)?;
        writeln!(f, "{:.1}% of the effects are under the baseline", self.share_under_baseline * 100.0)?;
        write!(f, "the worst is {:?}; worst position error {:.2} mm", worst.effect, self.max_error_m * 1000.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(particle_ticks: u64, bits_per_particle_tick: f64, baseline_bits_per_particle_tick: f64) -> Row {
        let effect = String::new();
        let bits_by_attribute = Breakdown::default();
        Row {
            effect,
            particle_ticks,
            bits_per_particle_tick,
            bits_by_attribute,
            baseline_bits_per_particle_tick,
            max_error_m: 0.0,
        }
    }

    #[test]
    fn pooling_weighs_an_effect_by_its_particle_ticks_and_the_median_and_the_share_do_not() {
        let report = Report::of(vec![row(800, 1.0, 5.0), row(100, 30.0, 20.0), row(100, 12.0, 40.0)]);
        assert_eq!([report.bits_per_particle_tick, report.baseline_bits_per_particle_tick], [5.0, 10.0]);
        assert_eq!([report.median_bits_per_particle_tick, report.median_baseline_bits_per_particle_tick], [12.0, 20.0]);
        assert_eq!(report.share_under_baseline, 2.0 / 3.0);
    }
}
