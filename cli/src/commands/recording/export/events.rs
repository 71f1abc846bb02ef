//! Exports a recording's events as the JSON lines that `send` plays.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use emberline_proto::Tick;
use emberline_recording::{Cursor, Recording};
use emberline_sdk::LineWriter;

use crate::files::write_whole;
use crate::process::output;
use crate::recordings::TickSpan;

/// The first tick of every stage.
const FIRST_TICK: Tick = Tick(1);

pub(super) fn export(recording: &Recording, ticks: TickSpan, out: &Path) -> Result<()> {
    if ticks.first > FIRST_TICK {
        tracing::warn!("the stage began before this part, so events that name earlier instances will be refused");
    }
    let count = write_whole(out, |file| write_lines(recording, ticks, BufWriter::new(file)))?;
    output::line(format_args!("wrote {count} events to {}", out.display()))
}

/// Writes the events of these ticks, with times that count from the first, and returns how many there were.
fn write_lines(recording: &Recording, ticks: TickSpan, mut file: impl Write) -> Result<u64> {
    let mut cursor = Cursor::default();
    let mut line_writer = LineWriter::default();
    let mut count = 0;
    let mut show_progress = ticks.progress("exporting");
    cursor.seek_before(recording, ticks.first)?;
    while let Some(entry) = cursor.advance(recording)?
        && entry.tick() <= ticks.last
    {
        // The seek may have stopped before the part's first tick.
        if entry.tick() >= ticks.first {
            let seconds = recording.seconds_at(entry.tick()) - recording.seconds_at(ticks.first);
            for event_batch in &entry.events {
                for event in &event_batch.events {
                    if let Some(line) = line_writer.line(seconds, &event_batch.sender, event) {
                        writeln!(file, "{line}")?;
                        count += 1;
                    }
                }
            }
        }
        show_progress(entry.tick());
    }
    for damage in cursor.take_damage() {
        tracing::warn!("{damage}; the events up to the next keyframe are left out");
    }
    file.flush()?;
    Ok(count)
}
