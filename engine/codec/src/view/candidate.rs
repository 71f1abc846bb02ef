//! A source that a view's frame has to decide about, and what is decided.

use super::filter::ViewFilter;
use super::snapshot::{Snapshot, SourceSnapshot, Summary};
use crate::source::SourceId;

/// A listed source ranks as if it were this many times its size on screen.
const LISTED_SIZE_GAIN: f64 = 2.0;

/// Where a source's summary is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Whereabouts {
    /// The source is awake, at this index in the snapshot.
    Awake(u32),
    /// The source is asleep, and the spatial index has its summary under this key.
    Indexed(u32),
    /// The source is asleep or gone, which a look-up will tell.
    Unlisted,
}

/// A source that a view's filter has to test.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub(super) id: SourceId,
    pub(super) whereabouts: Whereabouts,
}

/// What a frame does with a source that passes the view's filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Decision {
    /// The source enters the list, or stays in it.
    Send,
    /// The link has no room for the source's blocks.
    Shed,
    /// The source would enter, but the frame has no room for its keyframe.
    Defer,
}

/// What sources are ranked by.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Importance {
    /// The source's priority, which counts first.
    priority: i32,
    /// The source's radius over its distance from the eye, with its gain if it is listed.
    size: f64,
}

impl Importance {
    pub(super) fn of(summary: &Summary, filter: &ViewFilter, is_listed: bool) -> Self {
        let priority = summary.audience.priority;
        let Some(bounds) = summary.bounds else { return Self { priority, size: 0.0 } };
        let distance = match filter.frustum() {
            // The bounds of a sky object are relative to the eye, so a distance to them would mean nothing.
            Some(frustum) if summary.audience.sky.is_none() => frustum.eye().distance(bounds.centre).max(1.0),
            _ => 1.0,
        };
        let gain = if is_listed { LISTED_SIZE_GAIN } else { 1.0 };
        Self { priority, size: bounds.half_size.length() / distance * gain }
    }
}

/// A source that passes a view's filter.
#[derive(Clone, Copy, Debug)]
pub(super) struct VisibleSource {
    pub(super) id: SourceId,
    /// The source's index in the snapshot, if it is awake.
    pub(super) awake_index: Option<u32>,
    /// Whether the source was in the view's list before this frame.
    pub(super) was_listed: bool,
    /// The source's rank. It is worked out only if something may have to make room.
    pub(super) importance: Importance,
    /// What this frame does with the source.
    pub(super) decision: Decision,
}

impl VisibleSource {
    /// The source in the snapshot that it was found in, if it is awake.
    #[inline]
    pub(super) fn awake<'a, 'source>(&self, snapshot: &'a Snapshot<'source>) -> Option<&'a SourceSnapshot<'source>> {
        self.awake_index.map(|index| &snapshot.sources[index as usize])
    }
}

/// The indices in `visible` of the sources that `is_included` accepts, the most important first.
pub(super) fn by_importance(visible: &[VisibleSource], is_included: impl Fn(&VisibleSource) -> bool) -> Vec<usize> {
    let mut ranking: Vec<_> = (0..visible.len()).filter(|&index| is_included(&visible[index])).collect();
    // The sort is stable, so equals stay in order of id.
    ranking.sort_by(|&left, &right| {
        let left = visible[left].importance;
        let right = visible[right].importance;
        right.priority.cmp(&left.priority).then(right.size.total_cmp(&left.size))
    });
    ranking
}
