//! Reads events from the lines of a file or of standard input.

use std::io::{self, BufRead, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use emberline_sdk::{Event, EventLine};

/// The longest line has room for the largest terrain, with its colours, in long decimals.
const LINE_BYTES_MAX: usize = 16 << 20;
const FILE_BYTES_MAX: usize = 256 << 20;
/// What messages call standard input, in place of a file's name.
pub(super) const STDIN_LABEL: &str = "<stdin>";

/// An event, with where it was written and when it is due.
pub struct NumberedEvent {
    /// The number of the event's line, from 1.
    pub line_number: usize,
    /// The time from the start of the file. A line without a time has the previous line's.
    pub time: Duration,
    pub event: Event,
}

/// Reads a file whole, so that one with a bad line sends nothing, and its lines may be in any order of time.
pub fn read_event_file(path: &Path) -> Result<Vec<NumberedEvent>> {
    let text = emberline_effects::read_text(path, FILE_BYTES_MAX)?;
    let lines = text.lines().map(|line| Ok(line.into()));
    let mut events = parse_lines(path.display().to_string(), lines).collect::<Result<Vec<_>>>()?;
    // The sort is stable, so events of the same time keep the order of their lines.
    events.sort_by_key(|event| event.time);
    Ok(events)
}

/// Reads standard input line by line. A bad line gives an error, and the lines after it are still read.
pub(super) fn read_stdin_events() -> impl Iterator<Item = Result<NumberedEvent>> {
    parse_lines(STDIN_LABEL.into(), std::iter::from_fn(|| read_stdin_line().transpose()))
}

/// Parses lines, passing over those that hold no event. An error starts with `label` and the line's number.
fn parse_lines(
    label: String,
    lines: impl Iterator<Item = Result<String>>,
) -> impl Iterator<Item = Result<NumberedEvent>> {
    let mut time = Duration::ZERO;
    lines.zip(1..).filter_map(move |(text, line_number)| {
        let parsed = text.and_then(|text| parse_line(&text)).with_context(|| format!("{label}:{line_number}"));
        match parsed {
            Ok(None) => None,
            Ok(Some(line)) => {
                time = line.at.unwrap_or(time);
                Some(Ok(NumberedEvent { line_number, time, event: line.event }))
            }
            Err(error) => Some(Err(error)),
        }
    })
}

fn parse_line(text: &str) -> Result<Option<EventLine>> {
    ensure!(text.len() <= LINE_BYTES_MAX, "the line is over the limit of {LINE_BYTES_MAX} bytes");
    Ok(EventLine::parse(text)?)
}

/// The next line, or `None` at the end. Of a line that is too long, it keeps only enough to show that it is.
fn read_stdin_line() -> Result<Option<String>> {
    let mut stdin = io::stdin().lock();
    let mut line = Vec::new();
    let length = stdin.by_ref().take(LINE_BYTES_MAX as u64 + 4).read_until(b'\n', &mut line)?;
    if length == 0 {
        return Ok(None);
    }
    if length > LINE_BYTES_MAX {
        // The rest of the line must not be taken for the next one.
        if !line.ends_with(b"\n") {
            stdin.skip_until(b'\n')?;
        }
        return Ok(Some(String::from_utf8_lossy(&line).into()));
    }
    let text = String::from_utf8(line).map_err(|_| anyhow!("the line is not UTF-8 text"))?;
    Ok(Some(text))
}
