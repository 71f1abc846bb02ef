//! What a stage shows and what it holds back, for people who look for a missing effect.

use std::collections::{BTreeMap, HashMap};

use emberline_codec::{Audience, SourceId};
use emberline_proto::Tick;
use glam::DVec3;

use crate::Stage;
use crate::owners::{Instance, Life};
use crate::rig::{Activity, Rig};

/// Why a stage offers a drawable to no view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Withheld {
    /// Its instance, or an owner of that, is hidden or has no place.
    OwnerHidden,
    /// The stage is over its budget of particles.
    Shed,
    /// The stage sleeps out of view, and nobody is in range.
    Asleep,
}

/// One family's sources.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct FamilyCount {
    /// All.
    pub live: u64,
    /// Those that can show.
    pub drawn: u64,
    /// The others, by reason.
    pub hidden: BTreeMap<String, u64>,
}

/// An instance that a search found.
#[derive(Clone, Debug, PartialEq)]
pub struct Sighting {
    /// Its effect's name.
    pub effect: String,
    /// The game's id for it, or else for its owner; 0 for none.
    pub id: u64,
    /// When it started.
    pub born: Tick,
    /// When it was stopped for good or ran out, if it has.
    pub ended: Option<Tick>,
    /// Whether an event stopped it.
    pub is_stopped: bool,
    /// Why some of it is offered to no view.
    pub withheld: Option<Withheld>,
    /// Who may see it.
    pub audience: Audience,
    /// In the world.
    pub position: DVec3,
    /// Those that views may get.
    pub sources: Vec<SourceId>,
}

impl Sighting {
    pub(crate) fn of(instance: &Instance) -> Self {
        Self {
            effect: instance.effect.name().into(),
            id: instance.owner_id,
            born: instance.born,
            ended: None,
            is_stopped: instance.life > Life::Playing,
            withheld: withheld(instance),
            audience: instance.audience(),
            position: instance.position,
            sources: Vec::new(),
        }
    }
}

fn withheld(instance: &Instance) -> Option<Withheld> {
    instance.shown.hidden.then_some(Withheld::OwnerHidden).or((!instance.in_view).then_some(Withheld::Asleep))
}

fn rig_withheld(rig: &Rig, instance: &Instance) -> Option<Withheld> {
    withheld(instance).or(rig.is_shed.then_some(Withheld::Shed)).filter(|_| rig.activity != Activity::Running)
}

impl Stage {
    /// Counts its sources by family.
    pub fn census(&self) -> BTreeMap<String, FamilyCount> {
        let mut counts = BTreeMap::<(&str, Option<&str>), u64>::new();
        let mut count = |family, withheld, is_empty: bool| {
            let reason = match withheld {
                Some(Withheld::OwnerHidden) => Some("owner-hidden"),
                Some(Withheld::Shed) => Some("shed"),
                Some(Withheld::Asleep) => Some("asleep"),
                None => is_empty.then_some("empty"),
            };
            *counts.entry((family, reason)).or_default() += 1;
        };
        for (_, rig) in self.rigs() {
            for source in rig.sources() {
                count(&*source.look().family, rig_withheld(rig, &self.instances[rig.instance]), source.live() == 0);
            }
        }
        for (at, family) in &self.drawables {
            if let Some((drawing, is_shown)) = family.source() {
                let withheld = withheld(&self.instances[*at]).filter(|_| !is_shown);
                count(&drawing.source.look().family, withheld, !is_shown || drawing.source.bounds().is_none());
            }
        }
        self.shared_sources().for_each(|source| count(&source.look().family, None, source.bounds().is_none()));
        let mut families = BTreeMap::<String, FamilyCount>::new();
        for ((family, reason), count) in counts {
            let family = families.entry(family.into()).or_default();
            family.live += count;
            *reason.map_or(&mut family.drawn, |reason| family.hidden.entry(reason.into()).or_default()) += count;
        }
        families
    }

    /// The newest `limit` instances of an effect, with an id, or both; and after them the last such that has ended.
    pub fn search(&self, effect: Option<&str>, id: Option<u64>, limit: usize) -> Vec<Sighting> {
        let matches = |name: &str, owner| effect.is_none_or(|effect| effect == name) && id.is_none_or(|id| id == owner);
        let mut found: Vec<_> = self
            .instances
            .playing()
            .filter(|(_, instance)| matches(instance.effect.name(), instance.owner_id))
            .collect();
        found.sort_unstable_by_key(|(_, instance)| std::cmp::Reverse(instance.serial));
        found.truncate(limit);
        let places: HashMap<_, _> = found.iter().enumerate().map(|(nth, (at, _))| (*at, nth)).collect();
        let mut sightings: Vec<_> = found.iter().map(|(_, instance)| Sighting::of(instance)).collect();
        for (rig, &nth) in self.rigs().filter_map(|(_, rig)| Some((rig, places.get(&rig.instance)?))) {
            match rig_withheld(rig, found[nth].1) {
                Some(withheld) => sightings[nth].withheld = Some(withheld),
                None => sightings[nth].sources.extend(rig.sources().map(|source| source.header().id)),
            }
        }
        for (family, &nth) in self.drawables.iter().filter_map(|(at, family)| Some((family, places.get(at)?))) {
            sightings[nth].sources.extend(family.drawing().map(|drawing| drawing.source.header().id));
        }
        sightings.extend(self.instances.departed.latest(matches));
        sightings
    }
}
