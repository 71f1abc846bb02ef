//! Chooses the sources that fit a thin link: by priority, and then by size on screen.

use std::collections::HashMap;

use emberline_proto::TickRate;

use crate::{Published, Snapshot, SourceId, ViewFilter};

/// A source enters only if all then fits this share of the allowance, and a listed one counts as this much larger.
const ENTERING_SHARE: f32 = 0.85;
const LISTED_GAIN: f64 = 2.0;
/// A source that was shed stays out this long.
const REST_SECONDS: u64 = 2;
/// A source's cost is its mean over about this many ticks, and starts from a guess.
const MEMORY_TICKS: f32 = 90.0;
const GUESSED_BYTES_PER_PARTICLE: f32 = 0.3;
/// A block's length and gap.
const BLOCK_FRAMING_BYTES: usize = 3;
/// What costs less than this a tick is never shed, since its keyframe would cost more.
const FREE_BYTES: f32 = 0.5;

/// What a view's link has room for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Allowance {
    /// In this frame. Unless it is 0, one source enters whatever its size.
    pub keyframe_bytes: usize,
    /// The blocks of a tick, on average; `None` for all that there are.
    pub block_bytes: Option<f32>,
}

/// A source that a view's sight admits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wanted {
    /// In the snapshot.
    pub(crate) place: u32,
    pub(crate) was_listed: bool,
    pub(crate) is_chosen: bool,
    pub(crate) is_shed: bool,
}

#[derive(Debug)]
struct Cost {
    bytes_per_tick: f32,
    weight: f32,
    seen: u64,
    rests_until: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Ration {
    /// Only while there is a limit. Only looked up, so its order reaches no output.
    costs: HashMap<SourceId, Cost>,
}

/// The places in `wanted` of those that pass `filter`, the most important first.
pub(crate) fn ranked(
    wanted: &[Wanted],
    snapshot: &Snapshot<'_>,
    view_filter: &ViewFilter,
    filter: impl Fn(&Wanted) -> bool,
) -> Vec<usize> {
    let size = |published: &Published<'_>| {
        let Some(bounds) = published.bounds else { return 0.0 };
        let eye = view_filter
            .frustum()
            .filter(|_| published.source.header().audience.sky.is_none())
            .map(|frustum| frustum.eye());
        bounds.half_size.length() / eye.map_or(1.0, |eye| eye.distance(bounds.centre).max(1.0))
    };
    let key = |(at, wanted): (usize, &Wanted)| {
        let published = &snapshot.sources[wanted.place as usize];
        (
            published.source.header().audience.priority,
            size(published) * if wanted.was_listed { LISTED_GAIN } else { 1.0 },
            at,
        )
    };
    let mut keys: Vec<_> = wanted.iter().enumerate().filter(|(_, wanted)| filter(wanted)).map(key).collect();
    keys.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    keys.into_iter().map(|(.., at)| at).collect()
}

impl Ration {
    /// Passes over those that do not fit, and returns how many.
    pub(crate) fn shed(
        &mut self,
        wanted: &mut [Wanted],
        snapshot: &Snapshot<'_>,
        view_filter: &ViewFilter,
        allowed: f32,
        rate: TickRate,
    ) -> usize {
        let (now, mut spent) = (snapshot.tick.0, 0.0);
        for at in ranked(wanted, snapshot, view_filter, |_| true) {
            let Wanted { place, was_listed, is_chosen, is_shed } = &mut wanted[at];
            let Published { source, block, .. } = &snapshot.sources[*place as usize];
            let guess = || Cost {
                bytes_per_tick: source.live() as f32 * GUESSED_BYTES_PER_PARTICLE,
                weight: 4.0,
                seen: now,
                rests_until: 0,
            };
            let cost = self.costs.entry(source.header().id).or_insert_with(guess);
            let bytes = block.as_ref().map_or(0, |block| block.len() + BLOCK_FRAMING_BYTES);
            (cost.weight, cost.seen) = ((cost.weight + 1.0).min(MEMORY_TICKS), now);
            cost.bytes_per_tick += (bytes as f32 - cost.bytes_per_tick) / cost.weight;
            let fits = cost.bytes_per_tick < FREE_BYTES
                || spent + cost.bytes_per_tick <= allowed * if *was_listed { 1.0 } else { ENTERING_SHARE };
            // One that rests keeps its share, so that lesser ones do not enter only to be shed for it.
            spent += if fits { cost.bytes_per_tick } else { 0.0 };
            if *was_listed && !fits {
                cost.rests_until = now + REST_SECONDS * u64::from(rate.per_second());
            }
            *is_chosen = fits && now >= cost.rests_until;
            *is_shed = !*is_chosen;
        }
        self.costs.retain(|_, cost| cost.seen == now);
        wanted.iter().filter(|wanted| !wanted.is_chosen).count()
    }
}
