//! Finds the tick that a user names.
//!
//! # How it works
//! A moment is a time from the first tick, a marker's label, or a label with an offset. At 60 ticks a second, in a
//! recording that starts at tick 1 and has a marker `goal` at tick 601:
//!
//! | text | tick |
//! | --- | --- |
//! | `1:30` | 5401 |
//! | `goal` | 601 |
//! | `goal-3` | 421, unless a marker is labelled `goal-3` |

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use emberline_effects::suggestion;
use emberline_proto::{Tick, TickRate, clock, v1};

use super::span::TickSpan;
use crate::parsing;

/// What it takes to name a moment of a recording, or of a stage's past.
pub struct Timeline<'a> {
    pub rate: TickRate,
    /// The ticks that can be played. Times count from the first.
    pub span: TickSpan,
    /// The markers, in order of time.
    pub markers: &'a [v1::TimedMarker],
}

impl Timeline<'_> {
    /// The tick that `--from` names.
    pub fn start(&self, from: &str) -> Result<Tick> {
        let start = self.moment(from, self.span.first)?;
        let last = self.span.last;
        ensure!(start <= last, "--from is past the recording's end, at {}", clock(self.seconds_at(last.0)));
        Ok(start)
    }

    /// The tick that a time names, or the first from `earliest` on that a marker's label names, with any offset.
    pub(super) fn moment(&self, text: &str, earliest: Tick) -> Result<Tick> {
        if let Some(seconds) = parsing::seconds(text) {
            return Ok(self.tick_at(seconds));
        }
        // The whole text is tried first, since a label may itself end in what looks like an offset.
        if let Some(tick) = self.marked_moment(text, 0.0, earliest) {
            return Ok(tick);
        }
        if let Some(OffsetLabel { label, offset_seconds }) = OffsetLabel::parse(text)
            && let Some(tick) = self.marked_moment(label, offset_seconds, earliest)
        {
            return Ok(tick);
        }

        let later_markers = self.markers.iter().filter(|marker| marker.tick >= earliest.0);
        let labels: BTreeSet<_> = later_markers.map(|marker| marker.label.escape_debug().to_string()).collect();
        let hint = suggestion(text, labels.iter().map(String::as_str));
        bail!("{text:?} is no time, such as 90 or 1:30.5, and no marker; of those, {hint}")
    }

    /// The first moment from `earliest` on that is `offset_seconds` after a marker with this label.
    fn marked_moment(&self, label: &str, offset_seconds: f64, earliest: Tick) -> Option<Tick> {
        let label = label.trim().to_lowercase();
        let labelled = self.markers.iter().filter(|marker| marker.label.to_lowercase() == label);
        // The offset is added before comparing, so that `--from goal+1 --to goal+3` is about one goal.
        let mut moments = labelled.map(|marker| self.tick_at(self.seconds_at(marker.tick) + offset_seconds));
        moments.find(|&tick| tick >= earliest)
    }

    fn seconds_at(&self, tick: u64) -> f64 {
        tick.saturating_sub(self.span.first.0) as f64 * self.rate.tick_seconds()
    }

    fn tick_at(&self, seconds: f64) -> Tick {
        // The cast turns a negative time into 0, so an offset that reaches before the start names the start.
        let ticks_from_first = (seconds * f64::from(self.rate.per_second())).round() as u64;
        Tick(ticks_from_first.saturating_add(self.span.first.0))
    }
}

/// A marker's label with a time before or after it, as `goal-3` or `goal+0:01`.
struct OffsetLabel<'a> {
    label: &'a str,
    offset_seconds: f64,
}

impl<'a> OffsetLabel<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (label, offset) = text.split_at(text.rfind(['+', '-'])?);
        let (sign, time) = offset.split_at(1);
        let seconds = parsing::seconds(time)?;
        Some(Self { label, offset_seconds: if sign == "-" { -seconds } else { seconds } })
    }
}
