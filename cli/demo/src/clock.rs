//! The game's clock, which counts updates.

/// How often the game sends events. Like most game servers, it sends its moves less often than that.
pub const UPDATES_PER_SECOND: u64 = 60;

/// The length of so many updates in seconds, which is also the time of the update with that number.
pub(crate) fn seconds(updates: u64) -> f64 {
    updates as f64 / UPDATES_PER_SECOND as f64
}
