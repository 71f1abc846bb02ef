//! Counts one frame's work, and says when its loading must stop.

use std::time::Duration;

use web_time::Instant;

use super::budgets::Pace;

/// A pace's time counts as at most this, so that adding it to an instant cannot overflow.
const TIME_MAX: Duration = Duration::from_secs(3600);

/// What a renderer did for its last frame, beyond the lane's own counters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Work {
    /// The number of finished loads that were admitted.
    pub loads: u64,
    /// The decoded size of the loads that were admitted.
    pub adopted_bytes: u64,
    /// The number of placements of models that were registered.
    pub entity_operations: u64,
    /// The bytes of assets that were sent to the GPU.
    pub upload_bytes: u64,
    /// The number of evicted assets whose GPU memory was freed.
    pub retirements: u64,
    /// The number of sources that were visited.
    pub visits: u64,
    /// The number of rows of the scene table that were rewritten.
    pub rows_written: u64,
    /// The number of render passes.
    pub passes: u64,
    /// The number of pipelines that the frame waited for.
    pub pipelines_built: u64,
    /// Whether the post chain ran.
    pub post_processed: bool,
}

#[derive(Clone, Copy, Debug)]
struct Limit {
    pace: Pace,
    deadline: Instant,
}

/// Counts one frame's work against a pace. The default has no pace, and allows everything.
#[derive(Debug, Default)]
pub(crate) struct WorkMeter {
    pub(crate) work: Work,
    limit: Option<Limit>,
    /// The part of the upload that went to assets that nothing in the view uses.
    background_bytes: u64,
}

impl WorkMeter {
    /// The meter of a frame that starts now. `is_waiting` says that the view has not yet been whole.
    pub(crate) fn paced(pace: Pace, is_waiting: bool) -> Self {
        let time = if is_waiting { pace.waiting_time } else { pace.time };
        let deadline = Instant::now() + time.min(TIME_MAX);
        Self { limit: Some(Limit { pace, deadline }), ..Self::default() }
    }

    /// Whether a finished load of this decoded size may be admitted.
    pub(super) fn allows_load(&self, bytes: u64) -> bool {
        self.allows(self.work.loads, 1, |pace| pace.loads)
            && self.allows(self.work.adopted_bytes, bytes, |pace| pace.adopted_bytes)
    }

    /// Whether one more evicted asset's memory may be freed.
    pub(super) fn allows_retirement(&self) -> bool {
        self.allows(self.work.retirements, 1, |pace| pace.retirements)
    }

    /// Whether one more placement of a model may be registered.
    pub(crate) fn allows_registration(&self) -> bool {
        self.allows(self.work.entity_operations, 1, |pace| pace.entity_operations)
    }

    /// Whether there is room for `more` of a kind of work that has reached `done`.
    fn allows(&self, done: u64, more: u64, ceiling_of: fn(&Pace) -> u64) -> bool {
        let Some(Limit { pace, deadline }) = self.limit else { return true };
        // The first step of each kind is always allowed, so that loading cannot starve.
        done == 0 || (done + more <= ceiling_of(&pace) && Instant::now() < deadline)
    }

    /// Starts a round of uploads, in which background ones have their whole share.
    pub(super) fn begin_uploads(&mut self) {
        self.background_bytes = 0;
    }

    /// The bytes that may still be uploaded at this priority.
    pub(super) fn upload_room(&self, priority: Priority) -> u64 {
        let Some(Limit { pace, deadline }) = self.limit else { return u64::MAX };
        // A frame that is out of time still makes its first write, so that loading cannot starve.
        if self.work.upload_bytes > 0 && Instant::now() >= deadline {
            return 0;
        }
        let room = pace.upload_bytes.saturating_sub(self.work.upload_bytes);
        match priority {
            Priority::Needed => room,
            Priority::Background => {
                let unreserved = (pace.upload_bytes as f64 * (1.0 - pace.destination_share)).ceil().max(1.0) as u64;
                room.min(unreserved.saturating_sub(self.background_bytes))
            }
        }
    }

    pub(super) fn count_upload(&mut self, bytes: u64, priority: Priority) {
        self.work.upload_bytes += bytes;
        if priority == Priority::Background {
            self.background_bytes += bytes;
        }
    }
}

/// How urgent an upload is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Priority {
    /// Something in the view uses the asset.
    Needed,
    /// Nothing in the view uses the asset any more, so it gets only the share of the upload that is not reserved.
    Background,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::residency::budgets::{Budgets, MIB};

    #[test]
    fn a_frame_that_is_out_of_time_takes_only_a_first_step_and_a_waiting_view_has_longer() {
        let pace = Pace { time: Duration::ZERO, waiting_time: Duration::MAX, ..Budgets::default().pace };

        let late = WorkMeter::paced(pace, false);
        assert!(late.allows(0, 1, |pace| pace.loads));
        assert!(!late.allows(1, 1, |pace| pace.loads));

        let waiting = WorkMeter::paced(pace, true);
        assert!(waiting.allows(63, 1, |pace| pace.loads));
        assert!(!waiting.allows(64, 1, |pace| pace.loads));
        assert_eq!(waiting.upload_room(Priority::Needed), 8 * MIB);
        assert_eq!(waiting.upload_room(Priority::Background), 2 * MIB);
    }
}
