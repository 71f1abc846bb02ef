//! What `recording verify` says about one file.

use std::fmt;

use emberline_daemon::Difference;
use emberline_recording::Damage;

/// The outcome for one file. The fields' names are the keys that `--json` prints.
#[derive(serde::Serialize)]
pub(super) struct Report {
    /// The file's path.
    pub(super) file: String,
    /// Whether the file has no fault. It is set once all files have been read.
    pub(super) ok: bool,
    /// The number of ticks that decode.
    pub(super) ticks: u64,
    /// Whether the file was cut before its end.
    pub(super) cut: bool,
    /// The parts of the file that cannot be read.
    pub(super) damage: Vec<Damage>,
    /// Whether the library at hand is the one that the stage was recorded with.
    pub(super) same_library: bool,
    /// Whether this version of the simulation made the recording.
    pub(super) same_simulation: bool,
    /// The number of the file's ticks that were simulated again.
    pub(super) simulated_ticks: u64,
    /// The first tick before which the daemon reloaded its effects.
    pub(super) reloaded_tick: Option<u64>,
    /// Where simulating again first differs from the recording.
    pub(super) difference: Option<Difference>,
    /// The epoch of the file's stage.
    #[serde(skip)]
    pub(super) epoch: u64,
}

impl Report {
    /// Notes that the stage reloaded its effects at `tick`.
    ///
    /// The effects on disk are then probably the reloaded ones, and it is no fault that the stage's start differs.
    pub(super) fn allow_for_reload(&mut self, tick: u64) {
        self.reloaded_tick = Some(tick);
        if !self.same_library && self.difference.is_some() {
            self.difference = None;
            // The tick that differed was counted as simulated.
            self.simulated_ticks = self.simulated_ticks.saturating_sub(1);
        }
    }

    /// A message for each thing that is wrong with the file.
    pub(super) fn faults(&self) -> Vec<String> {
        let mut faults: Vec<_> = self.damage.iter().map(Damage::to_string).collect();
        if let Some(difference) = &self.difference {
            faults.push(format!("simulating again differs: {difference}"));
        }
        if self.cut {
            faults.push("the file was cut before its end; `recording recover` finishes a copy".into());
        }
        faults
    }

    /// The lines that say how far the file was simulated again, and why no further.
    fn simulation_notes(&self) -> Vec<String> {
        if !self.same_simulation {
            return vec!["it cannot be simulated again: another version of the simulation made it".into()];
        }
        if self.difference.is_some() {
            let likely_cause = "the library is not the one that it was recorded with";
            return if self.same_library { Vec::new() } else { vec![likely_cause.into()] };
        }

        let agreement = format!("simulating again gives the same {} ticks", self.simulated_ticks);
        if let Some(tick) = self.reloaded_tick {
            let mut notes = vec![format!("its effects were reloaded at tick {tick}; {agreement}")];
            if !self.same_library {
                notes.push("to simulate up to the reload, give the effects that it started with as --effects".into());
            }
            return notes;
        }
        let note = match self.simulated_ticks {
            0 if self.same_library => {
                "not simulated again: that needs the stage from its first tick; name its earlier files first".into()
            }
            0 => "not simulated again: it was recorded with another library; give that with --effects".into(),
            simulated if simulated + 1 < self.ticks => format!("{agreement}, up to the first that is missing"),
            _ => agreement,
        };
        vec![note]
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.ok { "ok" } else { "FAILED" };
        write!(f, "{}: {verdict}; {} ticks decode", self.file, self.ticks)?;
        for line in self.faults().into_iter().chain(self.simulation_notes()) {
            write!(f, "\n  {line}")?;
        }
        Ok(())
    }
}
