//! An operator's question about an effect, and the form of its answer.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use emberline_codec::Snapshot;
use emberline_proto::AssetHash;
use emberline_sim::FoundInstance;
use serde::{Deserialize, Serialize};

use crate::fanout::Outbox;
use crate::telemetry::EventRow;

/// One answer counts this many of the newest instances.
pub(crate) const INSTANCES_MAX: usize = 256;

/// An operator's question.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    /// The name of the effect that is asked about.
    pub effect: Option<String>,
    /// The game's id for an instance, or for its owner.
    pub id: Option<u64>,
    /// The id of a viewer. Without one, the answer goes only as far as the stage's own decisions.
    pub viewer: Option<u64>,
    /// The number of one of the viewer's views. By default it is the viewer's first.
    pub view: Option<u32>,
}

/// What has become of an effect. The later causes are nearer to its being seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// The stage remembers no such spawn.
    NotSpawned,
    /// The stage refused the spawn.
    Refused,
    /// The instance ran out, or was stopped.
    Ended,
    /// The instance plays, but has nothing to draw now.
    Empty,
    /// The instance or its owner is hidden, or has no position.
    OwnerHidden,
    /// The viewer has no camera, or is not at the stage's present.
    NotWatching,
    /// The view lacks the instance's layer.
    WrongLayer,
    /// The camera is beyond the instance's range.
    OutOfRange,
    /// A roof or fog hides the instance.
    Covered,
    /// The camera faces elsewhere.
    OutsideFrustum,
    /// The stage's budget of particles, or the viewer's link, has no room for the instance.
    Shed,
    /// The instance's keyframe is on its way.
    Waiting,
    /// The viewer lacks the instance's texture or model.
    AssetNotResident,
    /// The stage offers the instance, and no viewer was named.
    Playing,
    /// The viewer has the instance, and all that it needs to draw it.
    Drawn,
}

/// The answer for the latest spawn that a question covers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Answer {
    /// What has become of that spawn, for programs.
    pub cause: Cause,
    /// What has become of that spawn, in words for people.
    pub message: String,
    /// The tick that the answer holds for.
    pub tick: u64,
    /// The newest playing instances that the question covers, counted by cause.
    pub instances: BTreeMap<Cause, usize>,
}

/// The view that a question is about.
#[derive(Debug)]
pub(crate) enum Subject {
    /// The viewer has no such view open.
    NoView,
    /// The view shows the stage's past.
    Rewound,
    /// The view shows the stage's present.
    View { outbox: Arc<Outbox>, missing_assets: Vec<AssetHash> },
}

impl Question {
    fn covers(&self, effect: &str, id: u64) -> bool {
        self.effect.as_ref().is_none_or(|wanted| wanted == effect) && self.id.is_none_or(|wanted| wanted == id)
    }

    /// The latest refused spawn that the question covers, among refusals that are newest first.
    pub(crate) fn latest_refusal(&self, refusals: &VecDeque<EventRow>) -> Option<EventRow> {
        refusals.iter().find(|row| row.kind == "spawn" && self.covers(&row.effect, row.id)).cloned()
    }

    /// The instances that the question covers, newest first, for a stage with no simulation. Such a stage knows only
    /// its sources, so those of one owner count as one instance.
    pub(crate) fn instances_in(&self, snapshot: &Snapshot<'_>) -> Vec<FoundInstance> {
        let mut found_instances: Vec<FoundInstance> = Vec::new();
        for published in snapshot.sources.iter().rev() {
            let header = published.source.header();
            let effect = self.effect_of_source(published.source.name());
            let is_preload = published.source.play().is_some_and(|play| play.preload().is_some());
            if is_preload || !self.covers(effect, header.owner) {
                continue;
            }
            if let Some(found) = found_instances.iter_mut().find(|found| found.id == header.owner) {
                found.sources.push(header.id);
                continue;
            }
            if found_instances.len() == INSTANCES_MAX {
                break;
            }
            found_instances.push(FoundInstance {
                effect: effect.into(),
                id: header.owner,
                born: Default::default(),
                ended: None,
                is_stopped: false,
                withheld: None,
                audience: header.audience,
                position: published.source.pose().anchor(),
                sources: vec![header.id],
            });
        }
        found_instances
    }

    /// The effect that is asked about, if the source's name is that or goes on from it with a `/`; otherwise the
    /// source's own name.
    fn effect_of_source<'a>(&'a self, source_name: &'a str) -> &'a str {
        let Some(effect) = self.effect.as_deref() else { return source_name };
        let is_its_source =
            source_name.strip_prefix(effect).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        if is_its_source { effect } else { source_name }
    }
}
