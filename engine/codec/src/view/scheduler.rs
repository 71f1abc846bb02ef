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

use super::candidate::{Decision, VisibleSource, by_importance};
use super::snapshot::{Snapshot, SourceSnapshot};
use super::variant_sender::VariantSender;
use crate::source::SourceId;

/// A source that is not listed enters only if all then fits in this share of the budget.
const ENTERING_SHARE: f32 = 0.85;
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
    /// The bytes of keyframes that the next frame may hold. Unless it is 0, one keyframe or page goes whatever its size.
    pub keyframe_bytes: usize,
    /// The bytes of blocks that a tick may take on average, or `None` for no limit.
    pub block_bytes: Option<f32>,
    /// The bytes that the next frame may spend on preloading. Unless it is 0, one page goes whatever its size.
    pub spare_bytes: usize,
}

impl BandwidthBudget {
    /// The budget of a link that takes anything.
    pub const UNLIMITED: Self = Self { keyframe_bytes: usize::MAX, block_bytes: None, spare_bytes: usize::MAX };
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

    /// Adds this tick's block, or the lack of one, to the mean, with its share of the pages of a first play.
    fn observe(&mut self, published: &SourceSnapshot<'_>, page_bytes: usize, tick: u64) {
        let bytes = published.block.as_ref().map_or(0, |block| block.len() + BLOCK_FRAMING_BYTES) + page_bytes;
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
    /// Decides to send or to shed each of the `visible` sources.
    pub(super) fn schedule(
        &mut self,
        visible: &mut [VisibleSource],
        snapshot: &Snapshot<'_>,
        variants: &VariantSender,
        budget_bytes: f32,
        rate: TickRate,
    ) {
        let tick = snapshot.tick.0;
        let mut reserved_bytes = 0.0;
        for index in by_importance(visible, |_| true) {
            let source = &mut visible[index];
            // A source that is asleep has no blocks.
            let Some(published) = source.awake(snapshot) else { continue };
            let estimate = self.estimates.entry(published.id).or_insert_with(|| Estimate::guess(published, tick));
            estimate.observe(published, variants.bytes_per_tick(published.source), tick);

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
    }
}
