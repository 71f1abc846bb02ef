//! Progress of long work, on standard error: a bar on a terminal, and otherwise a line now and then.

use std::time::{Duration, Instant};

use emberline_proto::Tick;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const LINE_PERIOD: Duration = Duration::from_secs(2);

/// Returns what to call with each tick that the work reaches.
pub fn through(work: &'static str, (first, last): (Tick, Tick)) -> impl FnMut(Tick) {
    let mut reach = counting(work, last.0.saturating_sub(first.0));
    move |tick| reach(tick.0.saturating_sub(first.0))
}

/// Returns what to call with how much of `length` is done.
pub fn counting(work: &'static str, length: u64) -> impl FnMut(u64) {
    let length = length.max(1);
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left").expect("the template is valid");
    let (bar, mut said) = (
        ProgressBar::new(length).with_style(style).with_message(work).with_finish(ProgressFinish::AndClear),
        Instant::now(),
    );
    move |done| {
        bar.set_position(done);
        if bar.is_hidden() && said.elapsed() >= LINE_PERIOD {
            eprintln!("{work}: {}%", bar.position() * 100 / length);
            said = Instant::now();
        }
    }
}
