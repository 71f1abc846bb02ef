//! The statistics, and what the probes find, as lines of text.

use std::time::Duration;

use web_time::Instant;

use crate::overlay::card::Line;
use crate::{Findings, Player, Summary};

/// They are read this often, so that a person can follow them and a still scene is drawn no more often for their sake.
const PERIOD: Duration = Duration::from_millis(500);
/// Draws of a trace that are shown.
const TRACE_LINES_MAX: usize = 24;

#[derive(Debug, Default)]
pub(super) struct Readings {
    statistics: bool,
    /// The last reading, which rates are measured from.
    taken: Option<(Instant, Summary)>,
    lines: Vec<Line>,
}

impl Readings {
    pub(super) fn toggle_statistics(&mut self) {
        self.statistics = !self.statistics;
        self.expire();
    }

    /// Has the next look take a new reading.
    pub(super) fn expire(&mut self) {
        self.taken = None;
    }

    pub(super) fn lines(&mut self, player: &mut Player) -> &[Line] {
        let probes = player.settings.probes;
        if !(self.statistics || probes.census || probes.trace) {
            return &[];
        }
        if self.taken.as_ref().is_none_or(|(then, _)| then.elapsed() >= PERIOD) {
            let now = player.summary();
            let (seconds, before) =
                self.taken.as_ref().map_or((1.0, &now), |(then, was)| (then.elapsed().as_secs_f64(), was));
            self.lines = if self.statistics { statistics(player, &now, before, seconds) } else { Vec::new() };
            self.lines.extend(findings(&now.findings));
            self.taken = Some((Instant::now(), now));
        }
        &self.lines
    }
}

fn statistics(player: &Player, now: &Summary, before: &Summary, seconds: f64) -> Vec<Line> {
    let rate = |count: fn(&Summary) -> u64| (count(now) - count(before)) as f64 / seconds;
    let (counters, eye) = (player.counters, player.camera().position);
    let rows = [
        ("pictures", format!("{:.0}/s drawn, {:.0}/s held", rate(|run| run.frames_drawn), rate(|run| run.frames_held))),
        ("stream", format!("{:.0} frames/s, {:.1} kbit/s", rate(|run| run.frames), rate(|run| run.bytes) / 125.0)),
        ("tick", now.tick.to_string()),
        ("particles", now.particles.to_string()),
        ("draws", format!("{} in {} calls", now.draws, now.draw_calls)),
        ("uploaded", format!("{:.1} kB in {} writes", counters.upload_bytes as f64 / 1e3, counters.uploads)),
        ("faults", format!("{} resyncs, {} reconnects, {} tripwires", now.resyncs, now.reconnects, now.tripwires)),
        ("camera", format!("{:.1}, {:.1}, {:.1}", eye.x, eye.y, eye.z)),
    ];
    let rows = rows.into_iter().map(|(name, value)| Line::plain(format!("{name:<10}{value}")));
    [Line::dim(player.gpu.name())].into_iter().chain(rows).collect()
}

fn findings(Findings { census, trace, .. }: &Findings) -> Vec<Line> {
    let mut lines = Vec::new();
    if let Some(census) = census {
        lines.push(Line::dim("census: drawn of live"));
        lines.extend(census.iter().map(|(family, count)| {
            let hidden: String = count.hidden.iter().map(|(reason, count)| format!(", {count} {reason}")).collect();
            Line::plain(format!("{family:<14}{} of {}{hidden}", count.drawn, count.live))
        }));
    }
    if let Some(trace) = trace {
        lines.push(Line::dim(format!("trace: {} draws in {} calls, the last on top", trace.recorded, trace.submitted)));
        let items = trace.items.iter().rev().take(TRACE_LINES_MAX);
        lines.extend(items.map(|item| Line::plain(format!("{:>9.2} {}", item.key, item.producer))));
    }
    lines
}
