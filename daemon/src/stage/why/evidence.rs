//! Answers a question from what a stage knows once it has served a tick.

use std::borrow::Cow;
use std::collections::BTreeMap;

use emberline_codec::{CullReason, Snapshot, Source};
use emberline_proto::AssetHash;
use emberline_sim::{FoundInstance, Withheld};

use super::question::{Answer, Cause, Subject};
use crate::fanout::{Decisions, Views};
use crate::telemetry::EventRow;

/// What has become of one instance, or of one of its sources. A greater finding is nearer to being seen.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Finding {
    cause: Cause,
    /// The rest of a sentence that starts with the effect's name.
    predicate: String,
}

impl Finding {
    fn new(cause: Cause, predicate: impl Into<String>) -> Self {
        Self { cause, predicate: predicate.into() }
    }

    fn empty() -> Self {
        Self::new(Cause::Empty, "plays, but has nothing of its own to draw now; see its emitters' gates")
    }

    /// Puts a decision of a view's cull into words.
    fn unseen(unseen: CullReason, found: &FoundInstance, decisions: &Decisions<'_>) -> Self {
        let watcher = decisions.view_filter.watcher().unwrap_or_default();
        let distance = watcher.eye.map_or(0.0, |eye| found.position.distance(eye.into()));
        match unseen {
            CullReason::Empty => Self::empty(),
            CullReason::NoCamera => {
                Self::new(Cause::NotWatching, "is sent to no view without a camera, and this one has none")
            }
            CullReason::Layer => {
                let layer = found.audience.layer;
                let predicate =
                    format!("is on layer {layer}, which this view does not ask for or its token does not cover");
                Self::new(Cause::WrongLayer, predicate)
            }
            CullReason::Range => {
                let range = f64::from(found.audience.range) * watcher.range_scale;
                Self::new(
                    Cause::OutOfRange,
                    format!("is {distance:.0} m from the camera, and shows within {range:.0} m"),
                )
            }
            CullReason::Covered => {
                Self::new(Cause::Covered, "is hidden by the view's fog, or by the roof over its camera")
            }
            CullReason::Frustum => {
                Self::new(Cause::OutsideFrustum, format!("is {distance:.0} m away, outside the camera's field of view"))
            }
            CullReason::Shed => {
                Self::new(Cause::Shed, "does not fit this viewer's link; a higher priority would keep it")
            }
            CullReason::Waiting => Self::new(Cause::Waiting, "is in view, and its keyframe waits for room on the link"),
        }
    }

    /// What has become of a source that a view is sent.
    fn sent(source: &Source, missing_assets: &[AssetHash]) -> Self {
        for look in source.looks() {
            if let Some(hash) = look.textures().find(|hash| missing_assets.contains(hash)) {
                let predicate =
                    format!("is sent, but the viewer has not loaded asset {hash} for {:?}; see its notices", look.name);
                return Self::new(Cause::AssetNotResident, predicate);
            }
        }
        Self::new(Cause::Drawn, "is sent to this viewer, which has all that it needs to draw it")
    }

    fn sentence(&self, found: &FoundInstance) -> String {
        match found.id {
            0 => format!("{:?} {}.", found.effect, self.predicate),
            id => format!("{:?} (id {id}) {}.", found.effect, self.predicate),
        }
    }
}

/// All that a stage knows about a question, once it has served a tick.
pub(crate) struct Evidence<'a> {
    pub(crate) snapshot: &'a Snapshot<'a>,
    pub(crate) views: &'a Views,
    /// The instances that the question covers, newest first. One that has ended comes last, since one that plays says
    /// more.
    pub(crate) found_instances: Vec<FoundInstance>,
    /// The latest refused spawn that the question covers.
    pub(crate) refusal: Option<EventRow>,
}

impl Evidence<'_> {
    pub(crate) fn answer(&self, subject: Option<&Subject>) -> Answer {
        let findings: Vec<_> = self.found_instances.iter().map(|found| self.find(found, subject)).collect();
        let mut instances = BTreeMap::new();
        for (found, finding) in self.found_instances.iter().zip(&findings) {
            if found.ended.is_none() {
                *instances.entry(finding.cause).or_default() += 1;
            }
        }
        let answer = |cause, message| Answer { cause, message, tick: self.snapshot.tick.0, instances };

        let latest = self.found_instances.first();
        if let Some(row) = &self.refusal
            && latest.is_none_or(|found| found.born.0 <= row.tick)
        {
            let EventRow { effect, sender, tick, .. } = row;
            let why = row.refusal.as_deref().unwrap_or_default();
            return answer(
                Cause::Refused,
                format!("The spawn of {effect:?} by {sender:?} was refused at tick {tick}: {why}"),
            );
        }
        match latest.zip(findings.first()) {
            Some((found, finding)) => answer(finding.cause, finding.sentence(found)),
            None => answer(
                Cause::NotSpawned,
                "The stage knows of no such instance. Check the name, and the game server's own log.".into(),
            ),
        }
    }

    /// What the stage has decided about an instance and, if it offers it, what the view has.
    fn find(&self, found: &FoundInstance, subject: Option<&Subject>) -> Finding {
        if let Some(tick) = found.ended {
            let how = if found.is_stopped { "was stopped, and ended" } else { "ran its course, and ended" };
            return Finding::new(Cause::Ended, format!("{how} at tick {tick}"));
        }
        let sources = self.drawing_sources(found);
        match found.withheld {
            Some(Withheld::OwnerHidden) => {
                Finding::new(Cause::OwnerHidden, "is hidden with its owner, or its owner has no position yet")
            }
            Some(Withheld::Shed) => Finding::new(
                Cause::Shed,
                "is shed, since the stage is over its budget; a higher priority would keep it",
            ),
            // With a viewer, the view's own cull says more exactly why.
            Some(Withheld::Asleep) if subject.is_none() => {
                Finding::new(Cause::OutOfRange, "sleeps, since no viewer of its layer is in range")
            }
            None if sources.is_empty() => Finding::empty(),
            _ => self.find_for_subject(found, &sources, subject),
        }
    }

    /// Those of an instance's sources that have something to draw.
    fn drawing_sources(&self, found: &FoundInstance) -> Vec<Cow<'_, Source>> {
        let sources = found.sources.iter().filter_map(|&id| self.snapshot.source(id));
        sources.filter(|source| source.bounds().is_some()).collect()
    }

    fn find_for_subject(
        &self,
        found: &FoundInstance,
        sources: &[Cow<'_, Source>],
        subject: Option<&Subject>,
    ) -> Finding {
        match subject {
            None => Finding::new(Cause::Playing, "is playing. Name a viewer to see whether it gets it"),
            Some(Subject::NoView) => Finding::new(Cause::NotWatching, "plays, but this viewer has no such view open"),
            Some(Subject::Rewound) => Finding::new(Cause::NotWatching, "plays, but this viewer has rewound"),
            Some(Subject::View { outbox, missing_assets }) => match self.views.decisions(outbox) {
                Some(decisions) => self.find_in_view(found, sources, &decisions, missing_assets),
                None => Finding::new(Cause::Waiting, "plays, but this view is starting again after falling behind"),
            },
        }
    }

    fn find_in_view(
        &self,
        found: &FoundInstance,
        sources: &[Cow<'_, Source>],
        decisions: &Decisions<'_>,
        missing_assets: &[AssetHash],
    ) -> Finding {
        let of_source = |source: &Cow<'_, Source>| match decisions.encoder.verdict(
            self.snapshot,
            source.header().id,
            decisions.view_filter,
        ) {
            Ok(()) => Finding::sent(source, missing_assets),
            Err(unseen) => Finding::unseen(unseen, found, decisions),
        };
        let findings: Vec<_> = sources.iter().map(of_source).collect();

        // A part that is lost on its way says more than another that arrives, but one that is only culled does not.
        let lost = findings.iter().find(|finding| matches!(finding.cause, Cause::Shed | Cause::AssetNotResident));
        if let Some(finding) = lost.or(findings.iter().max()) {
            return finding.clone();
        }

        // The instance sleeps, so the cull has seen no source of it. Judge its own layer and position instead.
        let unseen = match decisions.view_filter.watcher() {
            Some(watcher) => found.audience.judge(&watcher, found.position).err().unwrap_or(CullReason::Waiting),
            None => CullReason::NoCamera,
        };
        Finding::unseen(unseen, found, decisions)
    }
}
