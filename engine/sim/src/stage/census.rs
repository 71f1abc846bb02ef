//! What a stage shows and what it holds back, for people who look for a missing effect.

use std::collections::{BTreeMap, HashMap};

use super::visuals::Visuals;
use crate::particles::{Activity, EmitterInstance};
use crate::scene::{Instance, Instances, Sighting, Withheld};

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

fn emitter_withheld(emitter: &EmitterInstance, instance: &Instance) -> Option<Withheld> {
    let reason = Withheld::of(instance).or(emitter.is_shed().then_some(Withheld::Shed));
    reason.filter(|_| emitter.activity != Activity::Running)
}

pub(super) fn count(instances: &Instances, visuals: &Visuals) -> BTreeMap<String, FamilyCount> {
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
    for emitter in visuals.particles.emitters() {
        for source in emitter.sources() {
            count(&*source.look().family, emitter_withheld(emitter, &instances[emitter.instance]), source.live() == 0);
        }
    }
    // A shed emitter has no sources, so it counts as one of each that it would have.
    for look in visuals.particles.shed_looks() {
        count(&look.family, Some(Withheld::Shed), true);
    }
    for (at, drawable) in visuals.drawables.owned() {
        if let Some((drawing, is_shown)) = drawable.source() {
            let withheld = Withheld::of(&instances[at]).filter(|_| !is_shown);
            count(&drawing.source.look().family, withheld, !is_shown || drawing.source.bounds().is_none());
        }
    }
    for source in visuals.drawables.shared_sources() {
        count(&source.look().family, None, source.bounds().is_none());
    }

    let mut families = BTreeMap::<String, FamilyCount>::new();
    for ((family, reason), count) in counts {
        let family = families.entry(family.into()).or_default();
        family.live += count;
        match reason {
            Some(reason) => *family.hidden.entry(reason.into()).or_default() += count,
            None => family.drawn += count,
        }
    }
    families
}

/// `matches` takes an effect's name and an id.
pub(super) fn search(
    instances: &Instances,
    visuals: &Visuals,
    matches: impl Fn(&str, u64) -> bool,
    limit: usize,
) -> Vec<Sighting> {
    let mut found: Vec<_> =
        instances.playing().filter(|(_, instance)| matches(instance.effect.name(), instance.owner_id)).collect();
    found.sort_unstable_by_key(|(_, instance)| std::cmp::Reverse(instance.serial));
    found.truncate(limit);
    let places: HashMap<_, _> = found.iter().enumerate().map(|(nth, (at, _))| (*at, nth)).collect();
    let mut sightings: Vec<_> = found.iter().map(|(_, instance)| Sighting::of(instance)).collect();
    for emitter in visuals.particles.emitters() {
        let Some(&nth) = places.get(&emitter.instance) else { continue };
        match emitter_withheld(emitter, &instances[emitter.instance]) {
            Some(withheld) => sightings[nth].withheld = Some(withheld),
            None => sightings[nth].sources.extend(emitter.sources().map(|source| source.header().id)),
        }
    }
    for (at, drawable) in visuals.drawables.owned() {
        if let (Some(&nth), Some(drawing)) = (places.get(&at), drawable.drawing()) {
            sightings[nth].sources.push(drawing.source.header().id);
        }
    }
    sightings.extend(instances.departed.latest(matches));
    sightings
}
