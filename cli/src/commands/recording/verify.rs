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
    difference: Option<Difference>,
}

struct Verifier {
    library: Arc<Library>,
    /// The user named the library, so it is used whatever its digest.
    insisted: bool,
    /// With its stage's epoch.
    audit: Option<(u64, Audit)>,
}

pub fn run(Arguments { files, effects, json }: Arguments) -> Result<()> {
    let library = Arc::new(crate::shelves::Shelves::read(&effects)?.library());
    let (mut verifier, mut faults) = (Verifier { library, insisted: !effects.is_empty(), audit: None }, Vec::new());
    for file in &files {
        let report = verifier.verify(file)?;
        output::report(&report, json)?;
        faults.extend(report.faults().next().map(|fault| format!("{}: {fault}", report.file)));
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
        let damage = tools::verify(&recording, |entry, state| {
            audit.iter_mut().for_each(|audit| audit.check(entry, state));
            progress(entry.tick());
            ticks += 1;
        })?;
        let (simulated_ticks, difference) =
            audit.map_or((0, None), |audit| (audit.ticks() - before, audit.difference().cloned()));
        let mut report = Report {
            file: file.display().to_string(),
            ok: false,
            ticks,
            cut: recording.is_cut(),
            damage,
            same_library,
            same_simulation,
            simulated_ticks,
            difference,
        };
        let ok = report.faults().next().is_none();
        report.ok = ok;
        Ok(report)
    }
}

impl Report {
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
