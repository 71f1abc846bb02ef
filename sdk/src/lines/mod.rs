//! Events as lines of JSON, as `emberline send` plays them and `emberline recording export` writes them.
//!
//! A line is `{"at": SECONDS, "KIND": {KEYS}}`. This module handles all but the keys, which come from the JSON form
//! that each kind of event has in `events`.

#[cfg(test)]
mod edge_tests;
mod forms;
mod reader;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod typescript;
mod writer;

pub use reader::{EventLine, LineError};
pub use writer::LineWriter;
