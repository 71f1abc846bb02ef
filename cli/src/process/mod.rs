//! How the process talks to whoever runs it: its output, its log, its progress and its signals.

pub mod logging;
pub mod output;
pub mod progress;
pub mod signal;
