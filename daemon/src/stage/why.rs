//! Why a viewer does or does not see an effect. It reads the decisions that the tick has just made, and makes none again.

use std::collections::BTreeMap;
use std::sync::Arc;

use emberline_codec::{Snapshot, Unseen};
use emberline_proto::AssetHash;
use emberline_sim::{Sighting, Withheld};
use serde::{Deserialize, Serialize};

use crate::EventRow;
use crate::outbox::Outbox;
use crate::views::{Decisions, Views};

/// The newest instances that one answer counts.
pub(super) const INSTANCES_MAX: usize = 256;

/// An operator's question.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    /// The effect's name.
    pub effect: Option<String>,
    /// The game's id for an instance, or for its owner.
    pub id: Option<u64>,
    /// Without one, the answer goes as far as the stage's own decisions.
    pub viewer: Option<u64>,
    /// The viewer's first, by default.
    pub view: Option<u32>,
}

/// What has become of an effect. The later ones are nearer to its being seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// The stage remembers no such spawn.
    NotSpawned,
    /// The stage refused its spawn.
    Refused,
    /// It ran out, or was stopped.
    Ended,
    /// It plays, but has nothing to draw now.
    Empty,
    /// It or its owner is hidden, or has no place.
    OwnerHidden,
    /// The viewer has no camera, or is not at the stage's present.
    NotWatching,
    /// The view lacks its layer.
    WrongLayer,
    /// The camera is beyond its range.
    OutOfRange,
    /// A roof or fog hides it.
    Covered,
    /// The camera faces elsewhere.
    OutsideFrustum,
    /// The stage's budget of particles, or the viewer's link, has no room for it.
    Shed,
    /// Its keyframe is on its way.
    Waiting,
    /// The viewer lacks its texture or model.
    AssetNotResident,
    /// The stage offers it, and no viewer was named.
    Playing,
    /// The viewer has it, and all that it needs.
    Drawn,
}

/// The answer for the latest spawn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Answer {
    /// For programs.
    pub cause: Cause,
    /// For people.
    pub message: String,
    /// The tick that it holds for.
    pub tick: u64,
    /// The newest playing instances, by cause.
    pub instances: BTreeMap<Cause, usize>,
}

/// The viewer that a question is about.
#[derive(Debug)]
pub(crate) enum Subject {
    NoView,
    Rewound,
    View { outbox: Arc<Outbox>, missing: Vec<AssetHash> },
}

type Finding = (Cause, String);

/// All that a stage knows once it has served a tick.
pub(super) struct Evidence<'a> {
    pub(super) snapshot: &'a Snapshot<'a>,
    pub(super) views: &'a Views,
    /// Newest first, and any that has ended last.
    pub(super) sightings: Vec<Sighting>,
    /// The latest that the question covers.
    pub(super) refusal: Option<EventRow>,
}

impl Question {
    pub(super) fn covers(&self, effect: &str, id: u64) -> bool {
        self.effect.as_ref().is_none_or(|wanted| wanted == effect) && self.id.is_none_or(|wanted| wanted == id)
    }

    /// For a stage with no simulation, whose sources are all that it knows.
    pub(super) fn sightings_in(&self, snapshot: &Snapshot<'_>) -> Vec<Sighting> {
        let mut found: Vec<Sighting> = Vec::new();
        for source in snapshot.sources.iter().rev().map(|published| published.source) {
            let (header, name) = (source.header(), &source.look().name);
            let is_named = |effect: &&String| {
                name.strip_prefix(*effect).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            };
            let effect = self.effect.as_ref().filter(is_named).unwrap_or(name);
            if !self.covers(effect, header.owner) {
                continue;
            }
            match found.iter().position(|known| known.id == header.owner) {
                Some(at) => found[at].sources.push(header.id),
                None if found.len() == INSTANCES_MAX => break,
                None => found.push(Sighting {
                    effect: effect.clone(),
                    id: header.owner,
                    born: Default::default(),
                    ended: None,
                    is_stopped: false,
                    withheld: None,
                    audience: header.audience,
                    position: source.pose().anchor(),
                    sources: vec![header.id],
                }),
            }
        }
        found
    }
}

fn describe(unseen: Unseen, sighting: &Sighting, decisions: &Decisions<'_>) -> Finding {
    let watcher = decisions.view_filter.watcher().unwrap_or_default();
    let distance = watcher.eye.map_or(0.0, |eye| sighting.position.distance(eye.into()));
    match unseen {
        Unseen::Empty => empty(),
        Unseen::NoCamera => (Cause::NotWatching, "is sent to no view without a camera, and this one has none".into()),
        Unseen::Layer => (
            Cause::WrongLayer,
            format!(
                "is on layer {}, which this view does not ask for or its token does not cover",
                sighting.audience.layer
            ),
        ),
        Unseen::Range => {
            let range = f64::from(sighting.audience.range) * watcher.range_scale;
            (Cause::OutOfRange, format!("is {distance:.0} m from the camera, and shows within {range:.0} m"))
        }
        Unseen::Covered => (Cause::Covered, "is hidden by the view's fog, or by the roof over its camera".into()),
        Unseen::Frustum => {
            (Cause::OutsideFrustum, format!("is {distance:.0} m away, outside the camera's field of view"))
        }
        Unseen::Shed => (Cause::Shed, "does not fit this viewer's link; a higher priority would keep it".into()),
        Unseen::Waiting => (Cause::Waiting, "is in sight, and its keyframe waits for room on the link".into()),
    }
}

fn empty() -> Finding {
    (Cause::Empty, "plays, but has nothing of its own to draw now; see its emitters' gates".into())
}

impl Evidence<'_> {
    pub(super) fn answer(&self, subject: Option<&Subject>) -> Answer {
        let findings: Vec<_> = self.sightings.iter().map(|sighting| (sighting, self.find(sighting, subject))).collect();
        let mut instances = BTreeMap::new();
        for (_, (cause, _)) in findings.iter().filter(|(sighting, _)| sighting.ended.is_none()) {
            *instances.entry(*cause).or_default() += 1;
        }
        // One that plays says more than a later one that has simply ended.
        let (cause, message) = match (findings.first(), &self.refusal) {
            (latest, Some(row)) if latest.is_none_or(|(sighting, _)| sighting.born.0 <= row.tick) => {
                let why = row.refusal.as_deref().unwrap_or_default();
                (
                    Cause::Refused,
                    format!(
                        "The spawn of {:?} by {:?} was refused at tick {}: {why}",
                        row.effect, row.sender, row.tick
                    ),
                )
            }
            (Some((Sighting { effect, id: 0, .. }, (cause, why))), _) => (*cause, format!("{effect:?} {why}.")),
            (Some((Sighting { effect, id, .. }, (cause, why))), _) => (*cause, format!("{effect:?} (id {id}) {why}.")),
            (None, _) => (
                Cause::NotSpawned,
                "The stage knows of no such instance. Check the name, and the game server's own log.".into(),
            ),
        };
        Answer { cause, message, tick: self.snapshot.tick.0, instances }
    }

    fn find(&self, sighting: &Sighting, subject: Option<&Subject>) -> Finding {
        let id = |published: &emberline_codec::Published<'_>| published.source.header().id;
        let places =
            sighting.sources.iter().filter_map(|source| self.snapshot.sources.binary_search_by_key(source, id).ok());
        let places: Vec<_> = places.filter(|&at| self.snapshot.sources[at].source.bounds().is_some()).collect();
        let how = if sighting.is_stopped { "was stopped, and ended" } else { "ran its course, and ended" };
        match (sighting.ended, sighting.withheld, subject) {
            (Some(tick), ..) => (Cause::Ended, format!("{how} at tick {tick}")),
            (_, Some(Withheld::OwnerHidden), _) => {
                (Cause::OwnerHidden, "is hidden with its owner, or its owner has no position yet".into())
            }
            (_, Some(Withheld::Shed), _) => {
                (Cause::Shed, "is shed, since the stage is over particles_max; a higher priority would keep it".into())
            }
            (_, Some(Withheld::Asleep), None) => {
                (Cause::OutOfRange, "sleeps, since no viewer of its layer is in range".into())
            }
            (_, None, _) if places.is_empty() => empty(),
            (.., None) => (Cause::Playing, "is playing. Name a viewer to see whether it gets it".into()),
            (.., Some(Subject::NoView)) => (Cause::NotWatching, "plays, but this viewer has no such view open".into()),
            (.., Some(Subject::Rewound)) => (Cause::NotWatching, "plays, but this viewer has rewound".into()),
            (.., Some(Subject::View { outbox, missing })) => match self.views.decisions(outbox) {
                None => (Cause::Waiting, "plays, but this view is starting again after falling behind".into()),
                Some(decisions) => self.find_in_view(sighting, &places, &decisions, missing),
            },
        }
    }

    fn find_in_view(
        &self,
        sighting: &Sighting,
        places: &[usize],
        decisions: &Decisions<'_>,
        missing: &[AssetHash],
    ) -> Finding {
        let of_source = |&place: &usize| {
            let look = self.snapshot.sources[place].source.look();
            match (
                decisions.encoder.verdict(self.snapshot, place, decisions.view_filter),
                look.textures().find(|hash| missing.contains(hash)),
            ) {
                (Err(unseen), _) => describe(unseen, sighting, decisions),
                (_, Some(hash)) => (
                    Cause::AssetNotResident,
                    format!("is sent, but the viewer has not loaded asset {hash} for {:?}; see its notices", look.name),
                ),
                _ => (Cause::Drawn, "is sent to this viewer, which has all that it needs to draw it".into()),
            }
        };
        let findings: Vec<_> = places.iter().map(of_source).collect();
        // A part that is lost on its way says more than another that arrives, but one that is only out of sight does not.
        let lost = findings.iter().find(|(cause, _)| matches!(cause, Cause::Shed | Cause::AssetNotResident));
        lost.or(findings.iter().max()).cloned().unwrap_or_else(|| {
            let watcher = decisions.view_filter.watcher().ok_or(Unseen::NoCamera);
            let unseen = watcher.and_then(|watcher| sighting.audience.judge(&watcher, sighting.position)).err();
            describe(unseen.unwrap_or(Unseen::Waiting), sighting, decisions)
        })
    }
}
