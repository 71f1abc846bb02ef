//! What a stage shows and what it holds back, for people who look for a missing effect.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::visuals::Visuals;
use crate::particles::{Activity, EmitterInstance};
use crate::scene::{FoundInstance, Instances, Withheld};

/// The number of one family's sources, and why some of them do not show.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct FamilyCount {
    /// The number of all the family's sources.
    pub live: u64,
    /// The number of sources that can show.
    pub drawn: u64,
    /// The number of the other sources, by the reason that they cannot.
    pub hidden: BTreeMap<String, u64>,
}

/// Counts sources by borrowed names, so that a large stage allocates only for each family and reason.
#[derive(Default)]
struct Tally<'a> {
    /// By family, and then by the reason for not showing.
    counts: BTreeMap<(&'a str, Option<&'static str>), u64>,
}

impl<'a> Tally<'a> {
    fn add(&mut self, family: &'a str, withheld: Option<Withheld>, is_empty: bool) {
        let reason = match withheld {
            Some(Withheld::OwnerHidden) => Some("owner-hidden"),
            Some(Withheld::Shed) => Some("shed"),
            Some(Withheld::Asleep) => Some("asleep"),
            None => is_empty.then_some("empty"),
        };
        *self.counts.entry((family, reason)).or_default() += 1;
    }

    fn into_families(self) -> BTreeMap<String, FamilyCount> {
        let mut families = BTreeMap::<String, FamilyCount>::new();
        for ((family, reason), count) in self.counts {
            let family = families.entry(family.into()).or_default();
            family.live += count;
            match reason {
                Some(reason) => *family.hidden.entry(reason.into()).or_default() += count,
                None => family.drawn += count,
            }
        }
        families
    }
}

/// Returns why no view gets an emitter's sources, if none does.
fn why_withheld(emitter: &EmitterInstance, instances: &Instances) -> Option<Withheld> {
    if emitter.activity == Activity::Running {
        return None;
    }
    let shed = emitter.is_shed().then_some(Withheld::Shed);
    Withheld::of(&instances[emitter.instance]).or(shed)
}

pub(super) fn count_families(instances: &Instances, visuals: &Visuals) -> BTreeMap<String, FamilyCount> {
    let mut tally = Tally::default();
    for emitter in visuals.particles.emitters() {
        for source in emitter.sources() {
            tally.add(&source.look().family, why_withheld(emitter, instances), source.live() == 0);
        }
    }
    for (_, source) in visuals.plays.sources() {
        tally.add(&source.look().family, None, false);
    }
    // A shed emitter has no sources, so it counts as one of each that it would have.
    for look in visuals.particles.shed_looks() {
        tally.add(&look.family, Some(Withheld::Shed), true);
    }
    for owned in visuals.drawables.owned_sources() {
        let withheld = if owned.is_shown { None } else { Withheld::of(&instances[owned.instance]) };
        let is_empty = !owned.is_shown || owned.source.bounds().is_none();
        tally.add(&owned.source.look().family, withheld, is_empty);
    }
    for source in visuals.drawables.shared_sources() {
        tally.add(&source.look().family, None, source.bounds().is_none());
    }
    tally.into_families()
}

/// Finds the newest `limit` instances that `matches`, which takes an effect's name and an id, and the last to have
/// ended.
pub(super) fn search(
    instances: &Instances,
    visuals: &Visuals,
    matches: impl Fn(&str, u64) -> bool,
    limit: usize,
) -> Vec<FoundInstance> {
    let matching = instances.live().filter(|(_, instance)| matches(instance.effect.name(), instance.owner_id));
    let mut found: Vec<_> = matching.map(|(index, _)| index).collect();
    found.sort_unstable_by_key(|&index| Reverse(instances[index].serial));
    found.truncate(limit);
    let mut results: Vec<_> = found.iter().map(|&index| FoundInstance::of(&instances[index])).collect();

    let mut result_of: HashMap<_, _> = found.into_iter().zip(&mut results).collect();
    for emitter in visuals.particles.emitters() {
        let Some(result) = result_of.get_mut(&emitter.instance) else { continue };
        match why_withheld(emitter, instances) {
            Some(withheld) => result.withheld = Some(withheld),
            None => result.sources.extend(emitter.sources().map(|source| source.header().id)),
        }
    }
    for (index, source) in visuals.plays.sources() {
        if let Some(result) = result_of.get_mut(&index) {
            result.sources.push(source.header().id);
        }
    }
    for owned in visuals.drawables.owned_sources().filter(|owned| owned.is_shown) {
        if let Some(result) = result_of.get_mut(&owned.instance) {
            result.sources.push(owned.source.header().id);
        }
    }

    if let Some(ended) = instances.ended.find_latest(matches) {
        results.push(ended);
    }
    results
}
