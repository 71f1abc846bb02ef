//! Recordings of real stages, written and read with no daemon.

mod faults;
mod files;
mod kept;
mod recorded_game;
mod recorder;
mod seeking;
mod variants;
