//! The ceilings of a renderer's caches, and the meter of the loading that a frame may do.

use std::time::Duration;

use web_time::Instant;

use super::Usage;

const MIB: u64 = 1 << 20;

/// The ceilings of a renderer's caches, fixed for its life. A zero takes the default. Only what nothing in the view
/// uses is evicted to meet them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Budgets {
    /// All bytes, and the entries that are unowned. A model that does not fit is not drawn.
    pub gpu_meshes: Usage,
    /// Decoded models.
    pub cpu_meshes: Usage,
    /// Nothing more is requested or queued while it is full.
    pub staging: Usage,
    /// Decoded textures.
    pub decoded_textures: Usage,
    /// All texture arrays. A texture that does not fit is a single one.
    pub array_bytes: u64,
    /// Their layers that are unowned.
    pub unowned_array_bytes: u64,
    /// Single textures that are unowned.
    pub single_textures: Usage,
    /// The bytes of clips and joints, and the decoded models that have clips.
    pub animations: Usage,
    /// Sorting's lists are kept from frame to frame up to this size.
    pub sorting_bytes: u64,
    /// The largest picture that post-processing's targets are reserved for.
    pub canvas: [u32; 2],
    /// The loading that one frame may do.
    pub pace: Pace,
}

/// The loading that one frame may do. What does not fit resumes in the next. A zero takes the default.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pace {
    /// Spent on it.
    pub time: Duration,
    /// The same, until the view has first been whole.
    pub waiting_time: Duration,
    /// Finished loads that are admitted.
    pub loads: u64,
    /// Their decoded size. One load is admitted however large it is.
    pub adopted_bytes: u64,
    /// Placements of models that are registered.
    pub entity_operations: u64,
    /// Sent to the GPU, in whole rows of texels.
    pub upload_bytes: u64,
    /// Evicted assets whose GPU memory is freed.
    pub retirements: u64,
    /// Of the upload, the share that is kept for what the view needs now; up to 1.
    pub destination_share: f64,
}

impl Default for Budgets {
    fn default() -> Self {
        let of = |mebibytes: u64, entries| Usage { bytes: mebibytes * MIB, entries };
        Self {
            gpu_meshes: of(1024, 50),
            cpu_meshes: of(128, 100),
            staging: of(128, 256),
            decoded_textures: of(64, 1024),
            array_bytes: 128 * MIB,
            unowned_array_bytes: 64 * MIB,
            single_textures: of(32, 256),
            animations: of(64, 512),
            sorting_bytes: 16 * MIB,
            canvas: [3840, 2160],
            pace: Pace {
                time: Duration::from_millis(2),
                waiting_time: Duration::from_millis(8),
                loads: 64,
                adopted_bytes: 8 * MIB,
                entity_operations: 4096,
                upload_bytes: 8 * MIB,
                retirements: 64,
                destination_share: 0.75,
            },
        }
    }
}

fn or<T: Default + PartialEq>(given: T, default: T) -> T {
    if given == T::default() { default } else { given }
}

impl Budgets {
    pub(crate) fn checked(self) -> Self {
        let (usual, pace) = (Self::default(), self.pace);
        let both = |given: Usage, usual: Usage| Usage {
            bytes: or(given.bytes, usual.bytes),
            entries: or(given.entries, usual.entries),
        };
        let share = Some(pace.destination_share).filter(|&share| share > 0.0 && share <= 1.0);
        Self {
            gpu_meshes: both(self.gpu_meshes, usual.gpu_meshes),
            cpu_meshes: both(self.cpu_meshes, usual.cpu_meshes),
            staging: both(self.staging, usual.staging),
            decoded_textures: both(self.decoded_textures, usual.decoded_textures),
            array_bytes: or(self.array_bytes, usual.array_bytes),
            unowned_array_bytes: or(self.unowned_array_bytes, usual.unowned_array_bytes),
            single_textures: both(self.single_textures, usual.single_textures),
            animations: both(self.animations, usual.animations),
            sorting_bytes: or(self.sorting_bytes, usual.sorting_bytes),
            canvas: [0, 1].map(|side| or(self.canvas[side], usual.canvas[side])),
            pace: Pace {
                time: or(pace.time, usual.pace.time),
                waiting_time: or(pace.waiting_time, usual.pace.waiting_time),
                loads: or(pace.loads, usual.pace.loads),
                adopted_bytes: or(pace.adopted_bytes, usual.pace.adopted_bytes),
                entity_operations: or(pace.entity_operations, usual.pace.entity_operations),
                upload_bytes: or(pace.upload_bytes, usual.pace.upload_bytes),
                retirements: or(pace.retirements, usual.pace.retirements),
                destination_share: share.unwrap_or(usual.pace.destination_share),
            },
        }
    }
}

/// What a renderer did for its last frame, beyond the lane's own counters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Work {
    /// Finished loads that were admitted.
    pub loads: u64,
    /// Their decoded size.
    pub adopted_bytes: u64,
    /// Placements of models that were registered.
    pub entity_operations: u64,
    /// Of assets, sent to the GPU.
    pub upload_bytes: u64,
    /// Evicted assets whose GPU memory was freed.
    pub retirements: u64,
    /// Sources that were visited.
    pub visits: u64,
    /// Rows of the scene table that were rewritten.
    pub rows_written: u64,
    /// Render passes.
    pub passes: u64,
    /// Pipelines that the frame waited for.
    pub pipelines_built: u64,
    /// Whether the post chain ran.
    pub post_processed: bool,
}

/// Counts one frame's work against a pace, if there is one.
#[derive(Debug, Default)]
pub(crate) struct Allowance {
    pub(crate) work: Work,
    limit: Option<(Pace, Instant)>,
}

impl Allowance {
    pub(crate) fn new(pace: Option<Pace>, waiting: bool) -> Self {
        let limit = pace.map(|pace| {
            (
                pace,
                Instant::now() + (if waiting { pace.waiting_time } else { pace.time }).min(Duration::from_secs(3600)),
            )
        });
        Self { work: Work::default(), limit }
    }

    /// Whether there is room for `more` of what has reached `done`. The first step of each kind is always allowed,
    /// so that loading cannot starve.
    pub(crate) fn allows(&self, done: u64, more: u64, most: fn(&Pace) -> u64) -> bool {
        done == 0 || self.limit.is_none_or(|(pace, deadline)| done + more <= most(&pace) && Instant::now() < deadline)
    }

    /// The bytes that may still be uploaded; for what nothing in the view uses, within the share that is not reserved.
    pub(crate) fn upload_room(&self, background_bytes: Option<u64>) -> u64 {
        let Some((pace, deadline)) = self.limit else { return u64::MAX };
        let unreserved = (pace.upload_bytes as f64 * (1.0 - pace.destination_share)).ceil().max(1.0) as u64;
        let room = pace.upload_bytes.saturating_sub(self.work.upload_bytes);
        let late = self.work.upload_bytes > 0 && Instant::now() >= deadline;
        if late { 0 } else { background_bytes.map_or(room, |spent| room.min(unreserved.saturating_sub(spent))) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_that_is_not_positive_takes_the_default_and_the_rest_stay() {
        let mut given = Budgets { array_bytes: 0, staging: Usage { bytes: 7, entries: 0 }, ..Budgets::default() };
        (given.pace.destination_share, given.pace.time) = (f64::NAN, Duration::ZERO);
        assert_eq!(given.checked(), Budgets { staging: Usage { bytes: 7, entries: 256 }, ..Budgets::default() });
    }

    #[test]
    fn a_frame_that_is_out_of_time_takes_only_a_first_step_and_a_waiting_view_has_longer() {
        let pace = Pace { time: Duration::ZERO, waiting_time: Duration::MAX, ..Budgets::default().pace };
        let [late, waiting] = [false, true].map(|waiting| Allowance::new(Some(pace), waiting));
        assert!(late.allows(0, 1, |pace| pace.loads) && !late.allows(1, 1, |pace| pace.loads));
        assert!(waiting.allows(63, 1, |pace| pace.loads) && !waiting.allows(64, 1, |pace| pace.loads));
        assert_eq!([None, Some(0)].map(|background| waiting.upload_room(background)), [8 * MIB, 2 * MIB]);
    }
}
