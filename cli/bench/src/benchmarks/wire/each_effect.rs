//! Bits on the wire for each effect of a folder, played alone from its spawn.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use emberline_effects::{Effect, Library, effect_files};
use emberline_proto::v1::Spawn;
use emberline_sim::{Accuracy, Engine, Loopback, Options, Sender, Stage};
use rayon::prelude::*;

use super::baseline::Baseline;
use super::breakdown::Breakdown;
use super::{bits_per_particle_tick, check_error_bound};
use crate::error::Error;
use crate::measuring::median;
use crate::scenes::TICKS_PER_SECOND;

/// Each effect plays for 4 s.
const TICKS: u64 = 4 * TICKS_PER_SECOND;

/// The measurements of one effect.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct EffectReport {
    /// The effect's name.
    pub effect: String,
    /// The number of live particles, summed over the effect's ticks.
    pub particle_ticks: u64,
    /// The bits of whole frames, with the effect's looks and first keyframes, for each particle and tick.
    pub bits_per_particle_tick: f64,
    /// The stream's bits for each particle and tick, by what they carry.
    pub bits_by_attribute: Breakdown,
    /// The bits of quantised instances that are delta-coded and compressed, for each particle and tick.
    pub baseline_bits_per_particle_tick: f64,
    /// The worst error of any position on any axis.
    pub max_error_m: f64,
}

/// The measurements of a whole folder, and of each effect in it that has particles.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// All effects' bits over all their particle-ticks, so that a large effect counts for more than a small one.
    pub bits_per_particle_tick: f64,
    /// All effects' bits over all their particle-ticks, by what they carry.
    pub bits_by_attribute: Breakdown,
    /// The baseline's bits for all effects over all their particle-ticks.
    pub baseline_bits_per_particle_tick: f64,
    /// The median of the effects' own bits for each particle and tick.
    pub median_bits_per_particle_tick: f64,
    /// The median of the baseline's bits for each particle and tick, over the effects.
    pub median_baseline_bits_per_particle_tick: f64,
    /// The fraction of the effects that take fewer bits than the baseline takes for them.
    pub share_under_baseline: f64,
    /// The worst error of any position on any axis, in any effect.
    pub max_error_m: f64,
    /// Each effect's measurements, with the fewest bits first. There is at least one.
    pub effects: Vec<EffectReport>,
}

impl Report {
    fn of(mut effects: Vec<EffectReport>) -> Self {
        effects.sort_by(|left, right| left.bits_per_particle_tick.total_cmp(&right.bits_per_particle_tick));
        let particle_ticks = effects.iter().map(|effect| effect.particle_ticks).sum::<u64>() as f64;
        let weighted_mean_of = |measurement: fn(&EffectReport) -> f64| {
            let bits: f64 = effects.iter().map(|effect| measurement(effect) * effect.particle_ticks as f64).sum();
            bits / particle_ticks
        };
        let median_of = |measurement: fn(&EffectReport) -> f64| median(effects.iter().map(measurement));
        let under_baseline =
            effects.iter().filter(|effect| effect.bits_per_particle_tick < effect.baseline_bits_per_particle_tick);
        let mut bits_by_attribute = Breakdown::default();
        for effect in &effects {
            bits_by_attribute.add_weighted(&effect.bits_by_attribute, effect.particle_ticks as f64 / particle_ticks);
        }
        Self {
            bits_per_particle_tick: weighted_mean_of(|effect| effect.bits_per_particle_tick),
            bits_by_attribute,
            baseline_bits_per_particle_tick: weighted_mean_of(|effect| effect.baseline_bits_per_particle_tick),
            median_bits_per_particle_tick: median_of(|effect| effect.bits_per_particle_tick),
            median_baseline_bits_per_particle_tick: median_of(|effect| effect.baseline_bits_per_particle_tick),
            share_under_baseline: under_baseline.count() as f64 / effects.len() as f64,
            max_error_m: effects.iter().map(|effect| effect.max_error_m).fold(0.0, f64::max),
            effects,
        }
    }
}

/// Runs the benchmark. It fails if any effect's decoded stream breaks the error bound.
pub fn run(path: &Path) -> Result<Report, Error> {
    let files = effect_files(path).into_iter().collect::<Result<Vec<_>, _>>()?;
    // Effects differ a thousandfold in cost, so a thread takes one at a time.
    let files = files.into_par_iter().with_max_len(1);
    let outcomes: Vec<_> =
        files.map(|(file, effect)| measure(effect).map_err(|error| format!("{}: {error}", file.display()))).collect();

    let mut effects = Vec::new();
    let mut faults = Vec::new();
    for outcome in outcomes {
        match outcome {
            Ok(effect) if effect.particle_ticks == 0 => {}
            Ok(effect) => effects.push(effect),
            Err(fault) => faults.push(fault),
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

fn measure(effect: Effect) -> Result<EffectReport, Error> {
    let name = effect.name().to_owned();
    let mut library = Library::default();
    library.insert(effect);
    let library = Arc::new(library);
    let mut stream = Loopback::new(stage_playing(&library, &name, Options::default().engine)?);
    let mut reference = stage_playing(&library, &name, Engine::Reference)?;

    let mut baseline = Baseline::default();
    let mut accuracy = Accuracy::default();
    let mut stream_bytes = 0;
    let mut baseline_bytes = 0;
    for _ in 0..TICKS {
        stream_bytes += stream.step()?.len();
        reference.step();
        accuracy.measure(stream.replica(), &reference)?;
        // The baseline is not charged for compressing a tick that has no particles.
        if reference.exact().next().is_some() {
            baseline_bytes += baseline.encode(reference.exact())?;
        }
    }
    let removed = reference.counters().out_of_reach;
    if removed > 0 {
        return Err(format!("{removed} particles were removed for passing what the stream can carry").into());
    }
    check_error_bound(&accuracy)?;

    let mut bits_by_attribute = Breakdown::default();
    bits_by_attribute.add_weighted(&Breakdown::of(&stream.stage, stream_bytes), 1.0 / accuracy.particle_ticks as f64);
    Ok(EffectReport {
        effect: name,
        particle_ticks: accuracy.particle_ticks,
        bits_per_particle_tick: bits_per_particle_tick(stream_bytes, &accuracy),
        bits_by_attribute,
        baseline_bits_per_particle_tick: bits_per_particle_tick(baseline_bytes, &accuracy),
        max_error_m: accuracy.position_metres,
    })
}

/// A stage on which the effect has been spawned at the origin.
fn stage_playing(library: &Arc<Library>, effect: &str, engine: Engine) -> Result<Stage, Error> {
    let options = Options { engine, bytes_max: usize::MAX, counts_bits: true, ..Options::default() };
    let mut stage = Stage::new(library.clone(), options);
    stage.apply(&Sender::default(), &Spawn::new(1, effect, [0.0; 3]).into())?;
    Ok(stage)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(worst) = self.effects.last() else { return Ok(()) };
        writeln!(f, "{} effects; bits a particle-tick, and the baseline's", self.effects.len())?;
        let mut write_row = |label: &str, ours: f64, baseline: f64| writeln!(f, "{label:8}{ours:8.2}{baseline:8.2}");
        write_row("median", self.median_bits_per_particle_tick, self.median_baseline_bits_per_particle_tick)?;
        write_row("pooled", self.bits_per_particle_tick, self.baseline_bits_per_particle_tick)?;
        write_row("worst", worst.bits_per_particle_tick, worst.baseline_bits_per_particle_tick)?;
        write!(f, "the pooled bits are\n{}", self.bits_by_attribute)?;
        writeln!(f, "{:.1}% of the effects are under the baseline", self.share_under_baseline * 100.0)?;
        write!(f, "the worst is {:?}; worst position error {:.2} mm", worst.effect, self.max_error_m * 1000.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn effect(particle_ticks: u64, bits_per_particle_tick: f64, baseline_bits_per_particle_tick: f64) -> EffectReport {
        EffectReport { particle_ticks, bits_per_particle_tick, baseline_bits_per_particle_tick, ..Default::default() }
    }

    #[test]
    fn the_mean_weighs_an_effect_by_its_particle_ticks_and_the_median_and_the_share_do_not() {
        let report = Report::of(vec![effect(800, 1.0, 5.0), effect(100, 30.0, 20.0), effect(100, 12.0, 40.0)]);
        assert_eq!(report.bits_per_particle_tick, 5.0);
        assert_eq!(report.baseline_bits_per_particle_tick, 10.0);
        assert_eq!(report.median_bits_per_particle_tick, 12.0);
        assert_eq!(report.median_baseline_bits_per_particle_tick, 20.0);
        assert_eq!(report.share_under_baseline, 2.0 / 3.0);
    }
}
