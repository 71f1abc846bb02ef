//! The statistics, and what the probes find, as lines of text.

use std::time::Duration;

use web_time::Instant;

use crate::render::Findings;
use crate::ui::overlay::card::Line;
use crate::ui::player::{Player, Summary};

/// Readings are this far apart, so that a person can follow them and a still scene is drawn no more often for their sake.
const READING_PERIOD: Duration = Duration::from_millis(500);
/// The most draws of a trace that are shown.
const TRACE_LINES_MAX: usize = 24;
const BYTES_PER_KILOBIT: f64 = 125.0;
const BYTES_PER_KILOBYTE: f64 = 1000.0;

#[derive(Debug)]
struct Reading {
    time: Instant,
    summary: Summary,
}

/// The card that shows the statistics, the census and the trace.
#[derive(Debug, Default)]
pub(super) struct StatisticsCard {
    /// Whether the statistics are on. The probes have switches of their own.
    is_on: bool,
    /// The last reading, which rates are measured from.
    last_reading: Option<Reading>,
    lines: Vec<Line>,
}

impl StatisticsCard {
    pub(super) fn toggle(&mut self) {
        self.is_on = !self.is_on;
        self.expire();
    }

    /// Has the next call of [`Self::lines`] take a new reading.
    pub(super) fn expire(&mut self) {
        self.last_reading = None;
    }

    /// The card's lines, from a new reading if one is due.
    pub(super) fn lines(&mut self, player: &mut Player) -> &[Line] {
        let probes = player.settings.probes;
        if !(self.is_on || probes.census || probes.trace) {
            return &[];
        }
        if self.last_reading.as_ref().is_none_or(|reading| reading.time.elapsed() >= READING_PERIOD) {
            let summary = player.summary();
            self.lines.clear();
            if self.is_on {
                self.lines = statistics_lines(player, &summary, self.last_reading.as_ref());
            }
            self.lines.extend(findings_lines(&summary.findings));
            self.last_reading = Some(Reading { time: Instant::now(), summary });
        }
        &self.lines
    }
}

/// Without a reading `before`, every rate is zero.
fn statistics_lines(player: &Player, now: &Summary, before: Option<&Reading>) -> Vec<Line> {
    let seconds = before.map_or(1.0, |before| before.time.elapsed().as_secs_f64());
    let before = before.map_or(now, |before| &before.summary);
    let drawn_rate = (now.frames_drawn - before.frames_drawn) as f64 / seconds;
    let held_rate = (now.frames_held - before.frames_held) as f64 / seconds;
    let frame_rate = (now.frames - before.frames) as f64 / seconds;
    let kilobit_rate = (now.bytes - before.bytes) as f64 / seconds / BYTES_PER_KILOBIT;
    let upload_kilobytes = player.counters.upload_bytes as f64 / BYTES_PER_KILOBYTE;
    let eye = player.camera().position;

    let row = |name: &str, value: String| Line::plain(format!("{name:<10}{value}"));
    vec![
        Line::dim(player.gpu.name()),
        row("pictures", format!("{drawn_rate:.0}/s drawn, {held_rate:.0}/s held")),
        row("stream", format!("{frame_rate:.0} frames/s, {kilobit_rate:.1} kbit/s")),
        row("tick", now.tick.to_string()),
        row("particles", now.particles.to_string()),
        row("draws", format!("{} in {} calls", now.draws, now.draw_calls)),
        row("uploaded", format!("{upload_kilobytes:.1} kB in {} writes", player.counters.uploads)),
        row("faults", format!("{} resyncs, {} reconnects, {} tripwires", now.resyncs, now.reconnects, now.tripwires)),
        row("camera", format!("{:.1}, {:.1}, {:.1}", eye.x, eye.y, eye.z)),
    ]
}

fn findings_lines(findings: &Findings) -> Vec<Line> {
    let mut lines = Vec::new();
    if let Some(census) = &findings.census {
        lines.push(Line::dim("census: drawn of live"));
        for (family, count) in census {
            let hidden: String = count.hidden.iter().map(|(reason, sources)| format!(", {sources} {reason}")).collect();
            lines.push(Line::plain(format!("{family:<14}{} of {}{hidden}", count.drawn, count.live)));
        }
    }
    if let Some(trace) = &findings.trace {
        lines.push(Line::dim(format!("trace: {} draws in {} calls, the last on top", trace.recorded, trace.submitted)));
        for item in trace.items.iter().rev().take(TRACE_LINES_MAX) {
            lines.push(Line::plain(format!("{:>9.2} {}", item.key, item.producer)));
        }
    }
    lines
}
