//! Finds the sources that one view may see.
//!
//! # How it works
//! A *whole* cull tests every source that the spatial index finds near the camera. While the view's settings stay as
//! they are, the sources that are asleep need no new test, so a *partial* cull tests only:
//!
//! - the sources that are awake, and those that have woken only to go;
//! - those that were awake at the tick before, and may since have gone or fallen asleep;
//! - those that passed the filter then, but had to wait.
//!
//! Each frame takes whichever has fewer to test.

use emberline_proto::Tick;

use super::candidate::{Candidate, Decision, Importance, VisibleSource, Whereabouts};
use super::filter::ViewFilter;
use super::snapshot::Snapshot;
use super::spatial_index::SpatialIndex;
use crate::source::SourceId;

/// What the latest cull depended on, beside the sources.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Circumstances {
    tick: Tick,
    filter: ViewFilter,
    is_indoors: bool,
}

/// The outcome of one view's latest cull.
#[derive(Debug, Default)]
pub(super) struct Cull {
    latest: Option<Circumstances>,
    /// The sources that the filter had to test, in order of id.
    candidates: Vec<Candidate>,
    /// The number of candidates of the latest whole cull.
    whole_count: usize,
    /// The candidates that passed the filter, in the same order.
    pub(super) visible: Vec<VisibleSource>,
    /// The listed sources that are to leave, in order of id.
    pub(super) leaving: Vec<SourceId>,
}

impl Cull {
    /// Has the next cull be a whole one.
    pub(super) fn invalidate(&mut self) {
        self.latest = None;
    }

    /// The number of sources that the latest cull had to test.
    pub(super) fn examined(&self) -> usize {
        self.candidates.len()
    }

    /// Culls a snapshot for a view whose list is `listed`. With `ranks_all`, listed sources get their importance too.
    pub(super) fn run(
        &mut self,
        snapshot: &Snapshot<'_>,
        filter: &ViewFilter,
        index: &SpatialIndex,
        listed: &[SourceId],
        ranks_all: bool,
    ) {
        let is_indoors = filter.is_indoors(snapshot.interiors);
        let now = Circumstances { tick: snapshot.tick, filter: *filter, is_indoors };
        let follows_on =
            self.latest.replace(now).is_some_and(|latest| Circumstances { tick: latest.tick.next(), ..latest } == now);
        let is_partial = follows_on && snapshot.sleeper_count() > 0 && snapshot.sources.len() <= self.whole_count;
        if is_partial {
            self.find_changed(snapshot);
        } else {
            self.find_all(snapshot, filter, index);
        }

        self.visible.clear();
        self.leaving.clear();
        // The list and the candidates are both in order of id, so each search goes on from the last.
        let mut unpassed = listed;
        for &Candidate { id, whereabouts } in &self.candidates {
            let passed_count = count_below(unpassed, id);
            if !is_partial {
                self.leaving.extend(&unpassed[..passed_count]);
            }
            let was_listed = unpassed.get(passed_count) == Some(&id);
            unpassed = &unpassed[passed_count + usize::from(was_listed)..];

            let (summary, awake_index) = match whereabouts {
                Whereabouts::Awake(index) => (Some(&snapshot.sources[index as usize].summary), Some(index)),
                Whereabouts::Indexed(key) => (Some(index.summary(key)), None),
                Whereabouts::Unlisted => (snapshot.sleeper(id), None),
            };
            match summary.filter(|summary| filter.judge(summary, was_listed, is_indoors).is_ok()) {
                Some(summary) => {
                    let is_ranked = ranks_all || !was_listed;
                    let importance =
                        if is_ranked { Importance::of(summary, filter, was_listed) } else { Importance::default() };
                    self.visible.push(VisibleSource {
                        id,
                        awake_index,
                        was_listed,
                        importance,
                        decision: Decision::Send,
                    });
                }
                None if was_listed => self.leaving.push(id),
                None => {}
            }
        }
        if !is_partial {
            self.leaving.extend(unpassed);
        }
    }

    /// Makes the candidates all the sources that the filter might pass.
    fn find_all(&mut self, snapshot: &Snapshot<'_>, filter: &ViewFilter, index: &SpatialIndex) {
        self.candidates.clear();
        match (filter.watcher(), filter.frustum()) {
            (None, _) => {}
            (Some(watcher), Some(frustum)) => index.find_candidates(frustum, watcher.range_scale, &mut self.candidates),
            (Some(_), None) => {
                self.candidates.extend(awake_candidates(snapshot));
                self.candidates.extend(snapshot.sleepers().map(|(id, _)| unlisted(id)));
            }
        }
        self.candidates.sort_unstable_by_key(|candidate| candidate.id);
        self.whole_count = self.candidates.len();
    }

    /// Makes the candidates the sources that may have changed since the latest cull, or that have waited.
    fn find_changed(&mut self, snapshot: &Snapshot<'_>) {
        let was_awake = |candidate: &Candidate| matches!(candidate.whereabouts, Whereabouts::Awake(_));
        let waited = self.visible.iter().filter(|source| source.decision != Decision::Send).map(|source| source.id);
        let awake_before =
            self.candidates.iter().filter(|candidate| was_awake(candidate)).map(|candidate| candidate.id);
        let others: Vec<_> = awake_before.chain(waited).chain(snapshot.woken().iter().copied()).collect();

        self.candidates.clear();
        self.candidates.extend(awake_candidates(snapshot));
        self.candidates.extend(others.into_iter().map(unlisted));
        // The sort is stable, so a source that is awake is kept as that.
        self.candidates.sort_by_key(|candidate| candidate.id);
        self.candidates.dedup_by_key(|candidate| candidate.id);
    }
}

fn awake_candidates<'a>(snapshot: &'a Snapshot<'_>) -> impl Iterator<Item = Candidate> + 'a {
    snapshot
        .sources
        .iter()
        .zip(0..)
        .map(|(published, index)| Candidate { id: published.id, whereabouts: Whereabouts::Awake(index) })
}

fn unlisted(id: SourceId) -> Candidate {
    Candidate { id, whereabouts: Whereabouts::Unlisted }
}

/// The number of `sorted` ids below `id`. It is most often none, which takes no search.
#[inline]
pub(super) fn count_below(sorted: &[SourceId], id: SourceId) -> usize {
    if sorted.first().is_none_or(|&first| first >= id) { 0 } else { sorted.partition_point(|&other| other < id) }
}
