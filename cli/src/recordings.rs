//! What the commands on recordings share: opening one, naming moments in it, and keeping outputs off inputs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use emberline_effects::suggestion;
use emberline_proto::{Tick, TickRate, clock, v1};
use emberline_recording::Recording;
use tempfile::NamedTempFile;

pub fn open(path: &Path) -> Result<Recording> {
    Recording::open(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Opens one that must hold something, and says if it was cut.
pub fn open_playable(path: &Path) -> Result<Recording> {
    let recording = open(path)?;
    if recording.is_cut() {
        tracing::warn!("{} was cut before its end, or is still being written; using what it holds", path.display());
    }
    recording.span().with_context(|| format!("cannot use {}", path.display()))?;
    Ok(recording)
}

/// `90`, `1:30`, `1:02:03.5` or `90s`.
pub fn seconds(text: &str) -> Option<f64> {
    let parts: Vec<f64> =
        text.trim().trim_end_matches('s').split(':').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let sound = parts.len() <= 3 && parts.iter().all(|part| part.is_finite() && part.is_sign_positive());
    sound.then(|| parts.iter().fold(0.0, |sum, part| sum * 60.0 + part))
}

/// What it takes to name a moment of a recording, or of a stage's past.
pub struct Calendar<'a> {
    pub rate: TickRate,
    /// The first tick, which times count from, and the last.
    pub span: (Tick, Tick),
    pub markers: &'a [v1::TimedMarker],
}

impl Calendar<'_> {
    fn seconds_at(&self, tick: u64) -> f64 {
        tick.saturating_sub(self.span.0.0) as f64 * self.rate.tick_seconds()
    }

    fn tick_at(&self, seconds: f64) -> Tick {
        Tick(((seconds * f64::from(self.rate.per_second())).round() as u64).saturating_add(self.span.0.0))
    }

    /// The moment of each marker with this label, shifted by some seconds.
    fn moments_of(&self, label: &str, shift_seconds: f64) -> impl Iterator<Item = Tick> {
        let label = label.trim().to_lowercase();
        let markers = self.markers.iter().filter(move |marker| marker.label.to_lowercase() == label);
        markers.map(move |marker| self.tick_at(self.seconds_at(marker.tick) + shift_seconds))
    }

    /// The tick that a time names, or the first from the tick `after` on that a marker's label names, with any offset.
    fn moment(&self, text: &str, after: Tick) -> Result<Tick> {
        if let Some(seconds) = seconds(text) {
            return Ok(self.tick_at(seconds));
        }
        // The offset counts, so that `--from goal+1 --to goal+3` is about one goal.
        let first = |label: &str, shift_seconds| self.moments_of(label, shift_seconds).find(|&tick| tick >= after);
        let shifted = || {
            let (label, offset) = text.split_at(text.rfind(['+', '-'])?);
            first(label, seconds(&offset[1..])? * if offset.starts_with('-') { -1.0 } else { 1.0 })
        };
        first(text, 0.0).or_else(shifted).ok_or_else(|| {
            let later = self.markers.iter().filter(|marker| marker.tick >= after.0);
            let labels: std::collections::BTreeSet<_> =
                later.map(|marker| marker.label.escape_debug().to_string()).collect();
            anyhow!(
                "{text:?} is no time, such as 90 or 1:30.5, and no marker; of those, {}",
                suggestion(text, labels.iter().map(String::as_str))
            )
        })
    }

    /// The tick that `--from` names.
    pub fn start(&self, from: &str) -> Result<Tick> {
        let (from, last) = (self.moment(from, self.span.0)?, self.span.1);
        ensure!(from <= last, "--from is past the recording's end, at {}", clock(self.seconds_at(last.0)));
        Ok(from)
    }
}

/// A part of a recording.
#[derive(clap::Args)]
pub struct Part {
    /// Where to start: a time such as 90 or 1:30.5, or a marker such as goal or goal-3 [default: the start]
    #[arg(long, value_name = "WHEN")]
    pub from: Option<String>,
    /// Where to end, likewise; a marker is the first after --from [default: the end]
    #[arg(long, value_name = "WHEN")]
    pub to: Option<String>,
}

impl Part {
    pub fn ticks(&self, recording: &Recording) -> Result<(Tick, Tick)> {
        let (first, last) = recording.span()?;
        let calendar =
            Calendar { rate: recording.description().rate, span: (first, last), markers: recording.markers() };
        let from = self.from.as_ref().map_or(Ok(first), |text| calendar.start(text))?;
        // With one label for both, a bare one means its next occurrence, and one with an offset means the same.
        let after = if self.to == self.from { from.next() } else { from };
        let to = self.to.as_ref().map_or(Ok(last), |text| calendar.moment(text, after))?;
        ensure!(from <= to, "--to is before --from");
        Ok((from, to.min(last)))
    }
}

/// Where a tool writes.
#[derive(clap::Args)]
pub struct Output {
    /// Where to write [default: beside the input, under a new name]
    #[arg(long, short, value_name = "PATH")]
    pub out: Option<PathBuf>,
    /// Replace what is there, unless it is the input
    #[arg(long)]
    force: bool,
}

impl Output {
    /// The path to write, which by default is the input's with another ending.
    pub fn path(&self, input: &Path, ending: &str) -> Result<PathBuf> {
        let beside =
            || input.with_file_name(format!("{}{ending}", input.file_stem().unwrap_or_default().to_string_lossy()));
        let path = self.out.clone().unwrap_or_else(beside);
        ensure!(
            !same_file::is_same_file(input, &path).unwrap_or(false),
            "{} is the input, which no tool overwrites",
            path.display()
        );
        let occupied = match std::fs::read_dir(&path) {
            Ok(mut entries) => entries.next().is_some(),
            Err(_) => path.metadata().is_ok_and(|found| found.len() > 0),
        };
        if occupied && !self.force {
            bail!("{} exists; give another --out, or --force to replace it", path.display());
        }
        Ok(path)
    }
}

/// Has `write` fill a temporary file with the same extension, which takes the name only once it is whole.
pub fn write_whole<T>(path: &Path, write: impl FnOnce(&NamedTempFile) -> Result<T>) -> Result<T> {
    let attempt = || {
        let suffix = format!(".{}", path.extension().unwrap_or_default().to_string_lossy());
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Made as any other file is, rather than private to its owner.
        let file = tempfile::Builder::new().suffix(&suffix).make_in(folder, |path| std::fs::File::create_new(path))?;
        let outcome = write(&file)?;
        file.persist(path)?;
        anyhow::Ok(outcome)
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}
