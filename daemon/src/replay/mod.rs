//! Plays a recording, or a stage's recent past, to one viewer.
//!
//! # How it works
//! The viewer keeps the clock. It says which tick to seek to and how far to play, and the [`Player`] sends the ticks
//! up to there as fast as the viewer takes them. So pausing and changing speed need nothing of the daemon.

mod controls;
mod cursor;
pub(crate) mod files;
mod player;

pub(crate) use self::controls::PlaybackControls;
pub(crate) use self::cursor::ReplayCursor;
pub(crate) use self::player::Player;
