//! A recording's summary, as text for people. Names and labels come from the file, so they are printed escaped.

use std::fmt::{self, Formatter};

use emberline_proto::clock;

use super::info::{Info, SourceTotals};

/// The number of rows in the table of sources. The JSON has all.
const SOURCES_SHOWN: usize = 20;

impl fmt::Display for Info {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write_overview(out, self)?;
        write_timeline(out, self)?;
        write_sources(out, &self.sources)
    }
}

fn write_overview(out: &mut Formatter<'_>, info: &Info) -> fmt::Result {
    let Info { version, stage, started, tick_rate, seed, first_tick, last_tick, bytes, events, tripwires, .. } = info;
    writeln!(out, "stage      {stage:?}, from {started}")?;
    writeln!(out, "length     {}: ticks {first_tick} to {last_tick}, at {tick_rate} a second", clock(info.seconds))?;
    writeln!(out, "size       {bytes} bytes, of which {} in {} assets", info.asset_bytes, info.assets)?;
    writeln!(out, "holds      {events} events, {tripwires} tripwire violations")?;
    // From here on each line starts with its line break, so that the text ends with none.
    write!(out, "made with  format {version}, seed {seed}, library {}", info.library.escape_debug())?;
    if info.cut {
        let advice = "the file was cut before its end, or is still being written; `recording recover` finishes a copy";
        write!(out, "\ncut        {advice}")?;
    }
    Ok(())
}

fn write_timeline(out: &mut Formatter<'_>, info: &Info) -> fmt::Result {
    for gap in &info.gaps {
        let lost_seconds = gap.lost_seconds.unwrap_or(0.0);
        write!(out, "\ngap        {lost_seconds:.2} s at {}: {}", clock(gap.seconds), gap.label.escape_debug())?;
    }
    for damage in &info.damage {
        write!(out, "\ndamage     {damage}")?;
    }
    for marker in &info.markers {
        write!(out, "\nmarker     {} {:?}", clock(marker.seconds), marker.label)?;
    }
    Ok(())
}

fn write_sources(out: &mut Formatter<'_>, sources: &[SourceTotals]) -> fmt::Result {
    let (shown, rest) = sources.split_at(sources.len().min(SOURCES_SHOWN));
    write!(out, "\n\n{:>12}  {:>7}  source", "bytes", "count")?;
    for SourceTotals { name, count, bytes } in shown {
        write!(out, "\n{bytes:12}  {count:7}  {}", name.escape_debug())?;
    }
    if !rest.is_empty() {
        let rest_bytes: u64 = rest.iter().map(|totals| totals.bytes).sum();
        write!(out, "\n{rest_bytes:12}  {:>7}  {} more; --json lists all", "", rest.len())?;
    }
    Ok(())
}
