//! The bandwidth scheduler, which chooses the sources that fit a thin link.
//!
//! # How it works
//! A block depends on all before it, so a view cannot skip some of a source's blocks. It gets a source whole, or the
//! source is *shed*. The scheduler keeps a running mean of each visible source's bytes a tick. It goes through the
//! sources by priority and then by size on screen, and keeps each that still fits. With a budget of 1,000 bytes a tick:
//!
//! ```text
//! source   listed   cost   total with it   limit   outcome
//! A        yes       600             600   1,000   stays
//! B        no        300             900     850   stays out
//! C        yes       350             950   1,000   stays
//! D        yes        80           1,030   1,000   is shed, for at least 2 s
//! E        yes       0.2                           stays, since it costs next to nothing
//! ```
//!
//! Each return costs a keyframe, so three rules keep a source from going in and out. One that is not listed must fit in
//! 85% of the budget, as B fails to. One that is listed ranks as if it were twice its size. And one that was shed stays
//! out for a cooldown.

use std::collections::HashMap;

use emberline_proto::TickRate;

use super::filter::ViewFilter;
use super::snapshot::{Snapshot, SourceSnapshot};
use crate::source::SourceId;

/// A source that is not listed enters only if all then fits in this share of the budget.
const ENTERING_SHARE: f32 = 0.85;
/// A listed source ranks as if it were this many times its size on screen.
const LISTED_SIZE_GAIN: f64 = 2.0;
/// A source that was shed stays out for this long.
const COOLDOWN_SECONDS: u64 = 2;
/// A source that costs less than this a tick is never shed, since its keyframe would cost more.
const NEGLIGIBLE_BYTES_PER_TICK: f32 = 0.5;
/// A source's cost is its mean over about this many ticks.
const MEAN_TICKS_MAX: f32 = 90.0;
/// Before a source's cost has been measured, each of its particles is guessed to take this many bytes a tick.
const GUESSED_BYTES_PER_PARTICLE: f32 = 0.3;
/// In the mean, that guess counts for this many ticks.
const GUESS_TICKS: f32 = 4.0;
/// The bytes that a frame spends on each block's length and gap.
const BLOCK_FRAMING_BYTES: usize = 3;

/// What a view's link has room for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BandwidthBudget {
    /// The bytes of keyframes that the next frame may hold. Unless it is 0, one source enters whatever its size.
    pub keyframe_bytes: usize,
    /// The bytes of blocks that a tick may take on average, or `None` for no limit.
    pub block_bytes: Option<f32>,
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

/// A source that passes a view's filter.
#[derive(Clone, Copy, Debug)]
pub(super) struct VisibleSource {
    /// The source's index in the snapshot.
    pub(super) source_index: u32,
    /// Whether the source was in the view's list before this frame.
    pub(super) was_listed: bool,
    /// What this frame does with the source.
    pub(super) decision: Decision,
}

impl VisibleSource {
    /// The source in the snapshot that it was found in.
    #[inline]
    pub(super) fn published<'a, 'source>(&self, snapshot: &'a Snapshot<'source>) -> &'a SourceSnapshot<'source> {
        &snapshot.sources[self.source_index as usize]
    }
}

/// What the scheduler remembers about one visible source.
#[derive(Debug)]
struct Estimate {
    /// The running mean of the bytes that the source's blocks take in a tick.
    bytes_per_tick: f32,
    /// The number of ticks that the mean is over, up to [`MEAN_TICKS_MAX`].
    mean_ticks: f32,
    /// The latest tick at which the source was visible.
    last_seen_tick: u64,
    /// The first tick at which the source may enter again after it was shed.
    cooldown_end_tick: u64,
}

impl Estimate {
    /// The guess for a source that has just become visible.
    fn guess(published: &SourceSnapshot<'_>, tick: u64) -> Self {
        Self {
            bytes_per_tick: published.source.live() as f32 * GUESSED_BYTES_PER_PARTICLE,
            mean_ticks: GUESS_TICKS,
            last_seen_tick: tick,
            cooldown_end_tick: 0,
        }
    }

    /// Adds this tick's block, or the lack of one, to the mean.
    fn observe(&mut self, published: &SourceSnapshot<'_>, tick: u64) {
        let bytes = published.block.as_ref().map_or(0, |block| block.len() + BLOCK_FRAMING_BYTES);
        self.last_seen_tick = tick;
        self.mean_ticks = (self.mean_ticks + 1.0).min(MEAN_TICKS_MAX);
        self.bytes_per_tick += (bytes as f32 - self.bytes_per_tick) / self.mean_ticks;
    }
}

/// Keeps one view's blocks within a budget of bytes a tick.
#[derive(Debug, Default)]
pub(super) struct BandwidthScheduler {
    /// The cost of each visible source. The map is only looked up, so its order reaches no output.
    estimates: HashMap<SourceId, Estimate>,
}

impl BandwidthScheduler {
    /// Decides to send or to shed each of the `visible` sources, and returns the number that are shed.
    pub(super) fn schedule(
        &mut self,
        visible: &mut [VisibleSource],
        snapshot: &Snapshot<'_>,
        filter: &ViewFilter,
        budget_bytes: f32,
        rate: TickRate,
    ) -> usize {
        let tick = snapshot.tick.0;
        let mut reserved_bytes = 0.0;
        for index in by_importance(visible, snapshot, filter, |_| true) {
            let source = &mut visible[index];
            let published = source.published(snapshot);
            let estimate = self.estimates.entry(published.id()).or_insert_with(|| Estimate::guess(published, tick));
            estimate.observe(published, tick);

            let limit_bytes = if source.was_listed { budget_bytes } else { budget_bytes * ENTERING_SHARE };
            let is_negligible = estimate.bytes_per_tick < NEGLIGIBLE_BYTES_PER_TICK;
            let fits = is_negligible || reserved_bytes + estimate.bytes_per_tick <= limit_bytes;
            if fits {
                // A source in its cooldown keeps its share, so that lesser ones do not enter only to be shed for it.
                reserved_bytes += estimate.bytes_per_tick;
            } else if source.was_listed {
                estimate.cooldown_end_tick = tick + COOLDOWN_SECONDS * u64::from(rate.per_second());
            }
            let is_cooling_down = tick < estimate.cooldown_end_tick;
            source.decision = if fits && !is_cooling_down { Decision::Send } else { Decision::Shed };
        }
        self.estimates.retain(|_, estimate| estimate.last_seen_tick == tick);
        visible.iter().filter(|source| source.decision == Decision::Shed).count()
    }
}

/// What sources are ranked by.
struct Importance {
    /// The source's priority, which counts first.
    priority: i32,
    /// The source's size on screen, with its gain if it is listed.
    size: f64,
    /// The source's index among those that are visible.
    visible_index: usize,
}

/// The indices in `visible` of the sources that `is_included` accepts, the most important first.
pub(super) fn by_importance(
    visible: &[VisibleSource],
    snapshot: &Snapshot<'_>,
    filter: &ViewFilter,
    is_included: impl Fn(&VisibleSource) -> bool,
) -> Vec<usize> {
    let mut ranking = Vec::new();
    for (visible_index, source) in visible.iter().enumerate() {
        if is_included(source) {
            let published = source.published(snapshot);
            let gain = if source.was_listed { LISTED_SIZE_GAIN } else { 1.0 };
            let size = size_on_screen(published, filter) * gain;
            ranking.push(Importance { priority: published.audience().priority, size, visible_index });
        }
    }
    // The sort is stable, so equals stay in order of id.
    ranking.sort_by(|left, right| right.priority.cmp(&left.priority).then(right.size.total_cmp(&left.size)));
    ranking.into_iter().map(|importance| importance.visible_index).collect()
}

/// A source's radius over its distance from the eye, which counts as at least a metre.
fn size_on_screen(published: &SourceSnapshot<'_>, filter: &ViewFilter) -> f64 {
    let Some(bounds) = published.bounds else { return 0.0 };
    let distance = match filter.frustum() {
        // The bounds of a sky object are relative to the eye, so a distance to them would mean nothing.
        Some(frustum) if published.audience().sky.is_none() => frustum.eye().distance(bounds.centre).max(1.0),
        _ => 1.0,
    };
    bounds.half_size.length() / distance
}
