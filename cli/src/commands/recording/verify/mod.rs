//! `emberline recording verify`: decodes all of a recording, and simulates its events again to compare.
//!
//! Simulating again has to start at a stage's first tick. So when a stage's files are named in order, one [`Audit`] goes
//! on from each into the next. A stage is recognised by its epoch.

mod report;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use emberline_daemon::Audit;
use emberline_effects::Library;
use emberline_recording::{Description, tools};

use self::report::Report;
use crate::effects::{LibraryLoader, ScaleFlags};
use crate::process::output;
use crate::recordings::{self, TickSpan};

#[derive(clap::Args)]
pub struct Arguments {
    /// A recording, or a stage's files in order
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The effects that the daemon had beside the starter ones; it simulates with these even if their digest differs
    #[arg(long, value_name = "PATH")]
    effects: Vec<PathBuf>,
    #[command(flatten)]
    scale: ScaleFlags,
    /// Print one line of JSON for each file
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { files, effects, scale, json }: Arguments) -> Result<()> {
    let library = Arc::new(LibraryLoader::read_to_serve(&effects, scale.units())?.library());
    let mut verifier = Verifier { library, is_library_named: !effects.is_empty(), audit: None, audited_epoch: 0 };
    let mut reports = Vec::new();
    for file in &files {
        reports.push(verifier.verify(file)?);
    }
    allow_for_reloads(&mut reports);

    let mut faults = Vec::new();
    for report in &mut reports {
        let first_fault = report.faults().into_iter().next();
        report.ok = first_fault.is_none();
        if let Some(fault) = first_fault {
            faults.push(format!("{}: {fault}", report.file));
        }
        output::report(&*report, json)?;
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

/// A stage may reload its effects in any of its files, and that bears on those before it too.
fn allow_for_reloads(reports: &mut [Report]) {
    let mut first_reload_by_epoch = BTreeMap::new();
    for report in reports.iter() {
        if let Some(tick) = report.reloaded_tick {
            first_reload_by_epoch.entry(report.epoch).or_insert(tick);
        }
    }
    for report in reports {
        if let Some(&tick) = first_reload_by_epoch.get(&report.epoch) {
            report.allow_for_reload(tick);
        }
    }
}

/// Verifies files one after another.
struct Verifier {
    /// The effects to simulate with.
    library: Arc<Library>,
    /// Whether the user named the library, which is then used whatever its digest.
    is_library_named: bool,
    /// The simulation of the last file's stage, if that could be simulated.
    audit: Option<Audit>,
    /// The epoch of the stage that `audit` follows.
    audited_epoch: u64,
}

impl Verifier {
    fn verify(&mut self, file: &Path) -> Result<Report> {
        let recording = recordings::open(file)?;
        let stage = recording.description();
        self.prepare_audit(stage);
        let simulated_before = self.simulated_ticks();

        let mut ticks = 0;
        let mut reloaded_tick = None;
        let mut show_progress = TickSpan::of(&recording).unwrap_or_default().progress("verifying");
        let damage = tools::verify(&recording, |entry, state| {
            if entry.has_reload() {
                reloaded_tick.get_or_insert(entry.tick().0);
            }
            if let Some(audit) = &mut self.audit {
                audit.check(entry, state);
            }
            show_progress(entry.tick());
            ticks += 1;
        })?;
        Ok(Report {
            file: file.display().to_string(),
            ok: false,
            ticks,
            cut: recording.is_cut(),
            damage,
            same_library: self.has_library_of(stage),
            same_simulation: Audit::can_follow(stage),
            simulated_ticks: self.simulated_ticks() - simulated_before,
            reloaded_tick,
            difference: self.audit.as_ref().and_then(|audit| audit.difference().cloned()),
            epoch: stage.epoch,
        })
    }

    /// Keeps the audit if it has followed this stage faithfully so far, and otherwise starts one if it can.
    fn prepare_audit(&mut self, stage: &Description) {
        let is_faithful = self.audit.as_ref().is_some_and(|audit| audit.difference().is_none());
        if is_faithful && self.audited_epoch == stage.epoch {
            return;
        }
        let can_simulate = Audit::can_follow(stage) && (self.has_library_of(stage) || self.is_library_named);
        self.audit = can_simulate.then(|| Audit::new(self.library.clone(), stage));
        self.audited_epoch = stage.epoch;
    }

    fn has_library_of(&self, stage: &Description) -> bool {
        stage.library == self.library.digest()
    }

    /// The number of ticks that the audit has simulated, in this file and those before it.
    fn simulated_ticks(&self) -> u64 {
        self.audit.as_ref().map_or(0, |audit| audit.ticks())
    }
}
