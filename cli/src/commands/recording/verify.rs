//! `emberline recording verify`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use emberline_daemon::{Audit, Difference};
use emberline_effects::Library;
use emberline_recording::{Damage, tools};

use crate::{output, progress, recordings};

#[derive(clap::Args)]
pub struct Arguments {
    /// A recording, or a stage's files in order
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The effects that the daemon had beside the starter ones; simulates with these even if their digest differs
    #[arg(long, value_name = "PATH")]
    effects: Vec<PathBuf>,
    #[command(flatten)]
    scale: crate::scale::Scale,
    /// Print one line of JSON for each file
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Report {
    file: String,
    ok: bool,
    ticks: u64,
    cut: bool,
    damage: Vec<Damage>,
    same_library: bool,
    same_simulation: bool,
    simulated_ticks: u64,
    /// The first tick before which the daemon reloaded its effects.
    reloaded_tick: Option<u64>,
    difference: Option<Difference>,
    #[serde(skip)]
    epoch: u64,
}

struct Verifier {
    library: Arc<Library>,
    /// The user named the library, so it is used whatever its digest.
    insisted: bool,
    /// With its stage's epoch.
    audit: Option<(u64, Audit)>,
}

pub fn run(Arguments { files, effects, scale, json }: Arguments) -> Result<()> {
    let library = Arc::new(crate::shelves::Shelves::read_to_serve(&effects, scale.units())?.library());
    let mut verifier = Verifier { library, insisted: !effects.is_empty(), audit: None };
    let mut reports = files.iter().map(|file| verifier.verify(file)).collect::<Result<Vec<_>>>()?;

    // A stage may reload in any of its files, and that bears on those before it too.
    let reloads: Vec<_> = reports.iter().filter_map(|report| Some((report.epoch, report.reloaded_tick?))).collect();
    let mut faults = Vec::new();
    for report in &mut reports {
        if let Some(&(_, tick)) = reloads.iter().find(|(epoch, _)| *epoch == report.epoch) {
            report.allow_for_reload(tick);
        }
        let fault = report.faults().next();
        report.ok = fault.is_none();
        faults.extend(fault.map(|fault| format!("{}: {fault}", report.file)));
        output::report(&*report, json)?;
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

impl Verifier {
    fn verify(&mut self, file: &Path) -> Result<Report> {
        let recording = recordings::open(file)?;
        let stage = recording.description();
        let same_library = stage.library == self.library.digest();
        let same_simulation = Audit::can_follow(stage);
        if self.audit.as_ref().is_none_or(|(epoch, audit)| *epoch != stage.epoch || audit.difference().is_some()) {
            let can_simulate = same_simulation && (same_library || self.insisted);
            self.audit = can_simulate.then(|| (stage.epoch, Audit::new(self.library.clone(), stage)));
        }
        let mut audit = self.audit.as_mut().map(|(_, audit)| audit);
        let (before, mut ticks) = (audit.as_ref().map_or(0, |audit| audit.ticks()), 0);
        let mut progress = progress::through("verifying", recording.span().unwrap_or_default());
        let mut reloaded_tick = None;
        let damage = tools::verify(&recording, |entry, state| {
            if entry.has_reload() {
                reloaded_tick.get_or_insert(entry.tick().0);
            }
            audit.iter_mut().for_each(|audit| audit.check(entry, state));
            progress(entry.tick());
            ticks += 1;
        })?;
        let (simulated_ticks, difference) =
            audit.map_or((0, None), |audit| (audit.ticks() - before, audit.difference().cloned()));
        Ok(Report {
            file: file.display().to_string(),
            ok: false,
            ticks,
            cut: recording.is_cut(),
            damage,
            same_library,
            same_simulation,
            simulated_ticks,
            reloaded_tick,
            difference,
            epoch: stage.epoch,
        })
    }
}

impl Report {
    /// The effects on disk are probably those that the stage reloaded, and it is no fault that its start differs.
    fn allow_for_reload(&mut self, tick: u64) {
        self.reloaded_tick = Some(tick);
        if !self.same_library && self.difference.take().is_some() {
            self.simulated_ticks = self.simulated_ticks.saturating_sub(1);
        }
    }

    fn faults(&self) -> impl Iterator<Item = String> + '_ {
        let cut = self.cut.then(|| "the file was cut before its end; `recording recover` finishes a copy".to_owned());
        let differs = self.difference.iter().map(|difference| format!("simulating again differs: {difference}"));
        self.damage.iter().map(Damage::to_string).chain(differs).chain(cut)
    }
}

impl std::fmt::Display for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { file, ticks, simulated_ticks, .. } = self;
        write!(f, "{file}: {}; {ticks} ticks decode", if self.ok { "ok" } else { "FAILED" })?;
        self.faults().try_for_each(|fault| write!(f, "\n  {fault}"))?;
        if !self.same_simulation {
            return write!(f, "\n  it cannot be simulated again: another version of the simulation made it");
        }
        if let (Some(tick), None) = (self.reloaded_tick, &self.difference) {
            write!(
                f,
                "\n  its effects were reloaded at tick {tick}; simulating again gives the same {simulated_ticks} ticks"
            )?;
            return match self.same_library {
                true => Ok(()),
                false => {
                    write!(f, "\n  to simulate up to the reload, give the effects that it started with as --effects")
                }
            };
        }
        match (simulated_ticks, self.same_library, &self.difference) {
            (_, false, Some(_)) => write!(f, "\n  the library is not the one that it was recorded with"),
            (_, true, Some(_)) => Ok(()),
            (0, false, _) => {
                write!(f, "\n  not simulated again: it was recorded with another library; give that with --effects")
            }
            (0, true, _) => write!(
                f,
                "\n  not simulated again: that needs the stage from its first tick; name its earlier files first"
            ),
            _ if simulated_ticks + 1 < *ticks => write!(
                f,
                "\n  simulating again gives the same {simulated_ticks} ticks, up to the first that is missing"
            ),
            _ => write!(f, "\n  simulating again gives the same {simulated_ticks} ticks"),
        }
    }
}
