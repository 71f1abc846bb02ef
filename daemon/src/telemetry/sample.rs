//! One second of a stage, as the dashboard's charts show it.

use emberline_counters::CounterSet;
use serde::Serialize;

/// One second of a stage's ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, CounterSet)]
pub struct Sample {
    /// The number of the stage's samples before this one.
    #[counter]
    pub index: u64,
    /// The mean time of a tick in this second.
    #[gauge]
    pub tick_seconds: f32,
    /// The time of the longest tick in this second.
    #[gauge]
    pub tick_seconds_max: f32,
    /// The number of live particles at the end of this second.
    #[gauge]
    pub particles: usize,
    /// The number of open views at the end of this second.
    #[gauge]
    pub views: usize,
    /// The size of the frames that were queued for all views in this second.
    #[gauge]
    pub frame_bytes: u64,
    /// The size of the keyframes among this second's frames.
    #[gauge]
    pub keyframe_bytes: u64,
    /// The number of draws that tripwires dropped in this second.
    #[gauge]
    pub tripwires: u64,
}
