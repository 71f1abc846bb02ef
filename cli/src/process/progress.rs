//! The progress of long work, on standard error: a bar on a terminal, and otherwise a line now and then.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// The time between two lines of progress where there is no terminal.
const LINE_PERIOD: Duration = Duration::from_secs(2);
const BAR_TEMPLATE: &str = "{msg} {wide_bar} {percent}%, {eta} left";

/// Shows how far some work has come. Its bar is cleared when it is dropped.
pub struct Progress {
    /// What is being done, as `baking`.
    work: &'static str,
    /// The number of steps in the whole work, which is at least 1.
    length: u64,
    bar: ProgressBar,
    /// When the last line was printed, or else when the work began.
    last_line: Instant,
}

impl Progress {
    pub fn new(work: &'static str, length: u64) -> Self {
        let length = length.max(1);
        let style = ProgressStyle::with_template(BAR_TEMPLATE).expect("the template is valid");
        let bar = ProgressBar::new(length).with_style(style).with_message(work).with_finish(ProgressFinish::AndClear);
        Self { work, length, bar, last_line: Instant::now() }
    }

    /// Says how many of the steps are done.
    pub fn set(&mut self, done: u64) {
        self.bar.set_position(done);
        if self.bar.is_hidden() && self.last_line.elapsed() >= LINE_PERIOD {
            eprintln!("{}: {}%", self.work, self.bar.position() * 100 / self.length);
            self.last_line = Instant::now();
        }
    }
}
