//! The events that would bring an empty stage to a game server's present state.
//!
//! # How it works
//! Each event sets some *aspects* of one subject. It is kept until later events have set them all again, so a subject
//! holds a few events however many it has had. Only the daemon knows when an effect ends by itself, so it is asked.

use std::collections::BTreeMap;
use std::time::Duration;

use emberline_proto::v1::{self, event::Kind};

use crate::lateness::mark_if_late;
use crate::queue::cost;

/// Past this, no new subject is kept.
const LEDGER_BYTES_MAX: usize = 64 << 20;
/// The daemon allows no longer chain of attachments.
const CHAIN_LINKS_MAX: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    World,
    Feature(u64),
    Instance(u64),
}

#[derive(Debug, PartialEq, Eq)]
enum Aspect {
    /// That it exists, which nothing sets again.
    Origin,
    Field(&'static str),
    Parameter(String),
    Part(String),
}

/// What an event does to its subject.
#[derive(PartialEq)]
enum Act {
    Replace,
    /// It changes the subject, or makes it if need be.
    Describe,
    Change,
    End,
}

#[derive(Debug)]
struct Kept {
    event: v1::Event,
    aspects: Vec<Aspect>,
    at: Duration,
}

#[derive(Debug, Default)]
struct Record {
    /// Tells it from earlier subjects of its id.
    serial: u64,
    layer: u32,
    /// The id and serial of what it is attached to.
    owner: Option<(u64, u64)>,
    kept: Vec<Kept>,
}

#[derive(Debug, Default)]
pub(crate) struct Ledger {
    records: BTreeMap<Subject, Record>,
    serials: u64,
    pub(crate) bytes: usize,
    /// Subjects and aspects that there was no room for.
    pub(crate) forgotten: u64,
    /// The last instance that was asked about.
    inquired: u64,
}

fn fields<const N: usize>(given: [(&'static str, bool); N]) -> Vec<Aspect> {
    given.into_iter().filter(|field| field.1).map(|(name, _)| Aspect::Field(name)).collect()
}

/// `None` for what leaves no lasting state.
fn classify(kind: &Kind) -> Option<(Subject, Act, Vec<Aspect>)> {
    use Subject::{Feature, Instance, World};
    let world = |name| (World, Act::Describe, fields([(name, true)]));
    let feature = |id| (Feature(id), Act::Replace, Vec::new());
    let linked =
        |id| (Instance(id), Act::Change, fields(["link", "position", "rotation", "velocity"].map(|name| (name, true))));
    let classified = match kind {
        Kind::Spawn(e) => (Instance(e.id), Act::Replace, Vec::new()),
        Kind::SkyObject(e) => (Instance(e.id), Act::Replace, Vec::new()),
        Kind::Stop(v1::Stop { id }) | Kind::Kill(v1::Kill { id }) => (Instance(*id), Act::End, Vec::new()),
        Kind::Move(e) => (
            Instance(e.id),
            Act::Change,
            fields([("position", e.position.is_some()), ("rotation", e.rotation.is_some()), ("velocity", true)]),
        ),
        Kind::SetParameter(e) => (Instance(e.id), Act::Change, vec![Aspect::Parameter(e.name.to_lowercase())]),
        Kind::Attach(e) => linked(e.id),
        Kind::Detach(e) => linked(e.id),
        Kind::Aim(e) => (Instance(e.id), Act::Change, fields([("targets", true)])),
        Kind::Animate(e) => (Instance(e.id), Act::Change, fields([("clip", true)])),
        Kind::Batch(e) => {
            (Instance(e.id), Act::Describe, fields([("batch", true), ("position", e.position.is_some())]))
        }
        Kind::Model(e) => (
            Instance(e.id),
            Act::Describe,
            fields([
                ("model", true),
                ("clip", true),
                ("position", e.position.is_some()),
                ("rotation", e.rotation.is_some()),
            ]),
        ),
        Kind::Owner(e) => {
            let mut aspects = fields([
                ("position", e.position.is_some()),
                ("rotation", e.rotation.is_some()),
                ("box", e.low.is_some()),
                ("reach", e.reach.is_some()),
                ("important", e.important.is_some()),
                ("hidden", e.hidden.is_some()),
                ("ready", e.ready.is_some()),
                ("hosted", e.hosted.is_some()),
            ]);
            aspects.extend(e.parts.iter().map(|part| Aspect::Part(part.name.to_lowercase())));
            (Instance(e.id), Act::Describe, aspects)
        }
        Kind::Terrain(e) => feature(e.id),
        Kind::Water(e) => feature(e.id),
        Kind::Collider(e) => feature(e.id),
        Kind::Interior(e) => feature(e.id),
        Kind::Remove(e) => (Feature(e.id), Act::End, Vec::new()),
        Kind::Wind(_) => world("wind"),
        Kind::Ground(_) => world("ground"),
        Kind::SetLight(_) => world("light"),
        Kind::Fog(_) => world("fog"),
        Kind::Weather(_) => world("weather"),
        Kind::TimeOfDay(_) => world("time"),
        Kind::Record(_) => world("record"),
        Kind::Rules(e) => {
            (World, Act::Describe, fields([("sleep", e.sleep_out_of_view.is_some()), ("sky", e.sky_scripts.is_some())]))
        }
        Kind::Play(_)
        | Kind::Trigger(_)
        | Kind::Footfall(_)
        | Kind::Marker(_)
        | Kind::CloseStage(_)
        | Kind::Watchers(_)
        | Kind::Budget(_)
        | Kind::Clear(_) => return None,
    };
    Some(classified).filter(|(subject, ..)| *subject != Instance(0))
}

impl Record {
    fn bytes(&self) -> usize {
        size_of::<Self>() + self.kept.iter().map(|kept| cost(&kept.event) + size_of_val(&*kept.aspects)).sum::<usize>()
    }

    fn is_spawned(&self) -> bool {
        self.kept.first().is_some_and(|first| matches!(first.event.kind, Some(Kind::Spawn(_))))
    }

    /// Its events, as they are to be sent `now`. Without `is_linked` they attach it to nothing.
    fn events(&self, now: Duration, is_linked: bool) -> impl Iterator<Item = v1::Event> {
        let is_relinked = self.kept.iter().any(|kept| matches!(kept.event.kind, Some(Kind::Attach(_))));
        self.kept.iter().filter_map(move |kept| {
            let mut event = kept.event.clone();
            mark_if_late(&mut event, now.saturating_sub(kept.at));
            match event.kind.as_mut()? {
                Kind::Attach(_) if !is_linked => return None,
                Kind::Spawn(spawn) if spawn.attach.is_some() && (is_relinked || !is_linked) => {
                    (spawn.attach, spawn.layer) = (None, Some(self.layer))
                }
                Kind::Move(moved) => moved.teleport = true,
                Kind::TimeOfDay(time) if time.day_seconds > 0.0 => {
                    time.fraction =
                        (time.fraction + now.saturating_sub(kept.at).as_secs_f64() / time.day_seconds).fract();
                }
                _ => {}
            }
            Some(event)
        })
    }
}

impl Ledger {
    /// Takes in an event that was sent `at` that time. Returns whether it is of a kind that lasts.
    pub(crate) fn fold(&mut self, event: v1::Event, at: Duration) -> bool {
        if let Some(Kind::Clear(clear)) = event.kind {
            self.records.retain(|subject, _| {
                *subject == Subject::World || (matches!(subject, Subject::Feature(_)) && !clear.features)
            });
            self.bytes = self.records.values().map(Record::bytes).sum();
            return true;
        }
        let Some((subject, act, mut aspects)) = event.kind.as_ref().and_then(classify) else { return false };
        let known = self.take(subject).filter(|_| matches!(act, Act::Describe | Act::Change));
        let (is_new, held) = (known.is_none(), known.as_ref().map_or(0, Record::bytes));
        if is_new && matches!(act, Act::Change | Act::End) {
            return true;
        }
        self.serials += 1;
        let mut record = known.unwrap_or(Record { serial: self.serials, ..Record::default() });
        let (socket, layer) = match &event.kind {
            Some(Kind::Spawn(e)) => (Some(e.attach.as_ref()), e.layer),
            Some(Kind::Attach(e)) => (Some(e.to.as_ref()), None),
            Some(Kind::Detach(_)) => (Some(None), None),
            Some(Kind::Owner(e)) => (None, e.layer),
            Some(Kind::Batch(e)) => (None, e.layer),
            Some(Kind::Model(e)) => (None, e.layer),
            _ => (None, None),
        };
        let owner = socket.flatten().and_then(|socket| self.records.get(&Subject::Instance(socket.owner)));
        if let Some(socket) = socket {
            record.owner = socket.map(|socket| (socket.owner, owner.map_or(0, |owner| owner.serial)));
        }
        if is_new && subject != Subject::World {
            record.layer = layer.or(owner.map(|owner| owner.layer)).unwrap_or(0);
            aspects.push(Aspect::Origin);
        }
        record.kept.retain_mut(|kept| {
            kept.aspects.retain(|aspect| !aspects.contains(aspect));
            !kept.aspects.is_empty()
        });
        record.kept.extend((!aspects.is_empty()).then_some(Kept { event, aspects, at }));
        if record.bytes() > held && self.bytes + record.bytes() > LEDGER_BYTES_MAX {
            self.forgotten += 1;
            record.kept.pop();
        }
        if !record.kept.is_empty() {
            self.bytes += record.bytes();
            self.records.insert(subject, record);
        }
        true
    }

    fn take(&mut self, subject: Subject) -> Option<Record> {
        self.records.remove(&subject).inspect(|record| self.bytes -= record.bytes())
    }

    /// The next instances to ask the daemon about, in turn.
    pub(crate) fn inquiries(&mut self, count: usize) -> Vec<u64> {
        let later = self.records.range(Subject::Instance(self.inquired.saturating_add(1))..).take(count);
        let ids: Vec<_> = later
            .filter_map(|(subject, _)| if let Subject::Instance(id) = subject { Some(*id) } else { None })
            .collect();
        self.inquired = ids.last().copied().filter(|_| ids.len() == count).unwrap_or(0);
        ids
    }

    /// Takes the daemon's answer. What plays on though its owner has gone is free from now on.
    pub(crate) fn hear(&mut self, asked: &[u64], ended: &[u64]) {
        ended.iter().for_each(|&id| _ = self.take(Subject::Instance(id)));
        for subject in asked.iter().map(|&id| Subject::Instance(id)) {
            if self.records.get(&subject).is_some_and(|record| self.owner_of(record).is_none()) {
                self.records.entry(subject).and_modify(|record| record.owner = None);
            }
        }
    }

    fn owner_of(&self, record: &Record) -> Option<&Record> {
        let (id, serial) = record.owner?;
        self.records.get(&Subject::Instance(id)).filter(|owner| owner.serial == serial)
    }

    /// The links above a record; `None` if it went with one of its owners, as an effect does and a bare owner does not.
    fn depth(&self, record: &Record, links_left: usize) -> Option<usize> {
        match self.owner_of(record).and_then(|owner| self.depth(owner, links_left.checked_sub(1)?)) {
            Some(above) => Some(above + 1),
            None => (record.owner.is_none() || !record.is_spawned()).then_some(0),
        }
    }

    /// The world first, and each owner before what is attached to it.
    pub(crate) fn restoration(&self, now: Duration) -> Vec<v1::Event> {
        let mut records: Vec<_> =
            self.records.values().filter_map(|record| Some((self.depth(record, CHAIN_LINKS_MAX)?, record))).collect();
        records.sort_by_key(|(depth, _)| *depth);
        records.into_iter().flat_map(|(depth, record)| record.events(now, depth > 0)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn restored(events: impl IntoIterator<Item = v1::Event>) -> Vec<v1::Event> {
        let mut ledger = Ledger::default();
        events.into_iter().for_each(|event| _ = ledger.fold(event, Duration::ZERO));
        ledger.restoration(Duration::from_secs(25))
    }

    #[test]
    fn only_the_latest_of_each_aspect_is_kept_and_the_days_clock_runs_on() {
        let (spawn, time) =
            (v1::Spawn::new(1, "fire", [0.0; 3]), |fraction| v1::TimeOfDay { fraction, day_seconds: 100.0 }.into());
        let moves = (0..1000).map(|x| v1::Move::to(1, [x.into(); 3]).into());
        let last = v1::Move { teleport: true, ..v1::Move::to(1, [999.0; 3]) };
        assert_eq!(
            restored([spawn.clone().into(), time(0.1), time(0.5)].into_iter().chain(moves)),
            [time(0.75), v1::Spawn { late_seconds: 25.0, ..spawn }.into(), last.into()]
        );
    }

    #[test]
    fn owners_come_first_their_effects_go_with_them_and_a_detached_one_keeps_its_layer() {
        let owner = v1::Event::from(v1::Owner { layer: Some(5), ..v1::Owner::at(9, [0.0; 3]) });
        let bare = v1::Spawn { late_seconds: 25.0, ..v1::Spawn::new(1, "aura", [0.0; 3]) };
        let both = [owner, v1::Spawn { attach: Some(v1::Socket::new(9, "")), ..bare.clone() }.into()];
        let (kill, detach) = (v1::Event::from(v1::Kill { id: 9 }), v1::Event::from(v1::Detach { id: 1 }));
        assert_eq!(restored(both.clone()), both);
        assert_eq!(restored(both.clone().into_iter().chain([kill.clone()])), []);
        assert_eq!(
            restored(both.into_iter().chain([detach.clone(), kill])),
            [v1::Spawn { layer: Some(5), ..bare }.into(), detach]
        );
    }

    #[test]
    fn it_stays_within_its_limit_and_counts_what_it_forgets() {
        let mut ledger = Ledger::default();
        (1..=100).for_each(|id| {
            _ = ledger
                .fold(v1::Batch { id, positions: vec![0.0; 250_000], ..Default::default() }.into(), Duration::ZERO)
        });
        assert!(ledger.bytes <= LEDGER_BYTES_MAX && ledger.forgotten == 33, "{} {}", ledger.bytes, ledger.forgotten);
    }
}
