//! What a stage knows of its game servers across their connections, so that a reconnect neither loses nor repeats an event.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};

use emberline_proto::{Tick, v1};
use emberline_sim::Sender;

/// Past this many, the session that has been gone longest is forgotten.
const SESSIONS_MAX: usize = 4096;
const REFUSALS_KEPT: usize = 64;

/// One connection of a game server. It is connected for as long as anything holds this.
#[derive(Debug)]
pub(crate) struct Visit {
    pub(crate) sender: Sender,
    pub(crate) session: u64,
    /// Its instances stop this long after the last of its name has gone.
    pub(crate) linger_ticks: Option<u64>,
    pub(crate) forbidden_layers: u64,
}

/// By name too, so that a token for one name cannot disturb another's numbering.
#[derive(Default)]
pub(super) struct Sessions(BTreeMap<(Sender, u64), Progress>);

#[derive(Default)]
pub(super) struct Progress {
    /// The last event taken; 0 for none.
    pub(super) taken: u64,
    /// The latest. An earlier connection's batches may still be on their way, and are ignored.
    visit: Weak<Visit>,
    seen: Tick,
    linger_ticks: Option<u64>,
    cleared: bool,
    refusals: VecDeque<v1::Refusal>,
}

impl Progress {
    pub(super) fn record(&mut self, acknowledgement: &v1::Acknowledgement) {
        let latest = &acknowledgement.refusals[acknowledgement.refusals.len().saturating_sub(REFUSALS_KEPT)..];
        (self.taken, self.cleared) = (acknowledgement.sequence, false);
        self.refusals.extend(latest.iter().cloned());
        self.refusals.drain(..self.refusals.len().saturating_sub(REFUSALS_KEPT));
    }
}

impl Sessions {
    /// Makes a visit its session's one connection, and says where it goes on.
    pub(super) fn resume(&mut self, visit: &Arc<Visit>, tick: Tick) -> v1::Welcome {
        let key = (visit.sender.clone(), visit.session);
        if self.0.len() >= SESSIONS_MAX && !self.0.contains_key(&key) {
            let gone = self.0.iter().filter(|(_, progress)| progress.visit.strong_count() == 0);
            let oldest = gone.min_by_key(|(_, progress)| progress.seen).map(|(oldest, _)| oldest.clone());
            oldest.and_then(|oldest| self.0.remove(&oldest));
        }
        // The newest of a name says whether that name's instances outlive it.
        self.0
            .range_mut((key.0.clone(), 0)..=(key.0.clone(), u64::MAX))
            .for_each(|(_, other)| other.linger_ticks = None);
        let progress = self.0.entry(key).or_default();
        (progress.visit, progress.seen, progress.linger_ticks) = (Arc::downgrade(visit), tick, visit.linger_ticks);
        v1::Welcome {
            acknowledged: progress.taken,
            cleared: progress.cleared,
            refusals: progress.refusals.clone().into(),
            ..v1::Welcome::default()
        }
    }

    /// `None` if a later connection has taken the session.
    pub(super) fn of(&mut self, visit: &Arc<Visit>) -> Option<&mut Progress> {
        self.0
            .get_mut(&(visit.sender.clone(), visit.session))
            .filter(|progress| progress.visit.as_ptr() == Arc::as_ptr(visit))
    }

    /// The names whose instances are now to stop.
    pub(super) fn expire(&mut self, now: Tick) -> Vec<Sender> {
        let mut names = BTreeMap::<Sender, (Tick, Option<u64>)>::new();
        for ((sender, _), progress) in &mut self.0 {
            progress.seen = if progress.visit.strong_count() > 0 { now } else { progress.seen };
            let (seen, linger) = names.entry(sender.clone()).or_default();
            (*seen, *linger) = (progress.seen.max(*seen), progress.linger_ticks.or(*linger));
        }
        names.retain(|_, (seen, linger)| linger.is_some_and(|ticks| now.0 - seen.0 > ticks));
        for (_, progress) in self.0.iter_mut().filter(|((sender, _), _)| names.contains_key(sender)) {
            (progress.linger_ticks, progress.cleared) = (None, true);
        }
        names.into_keys().collect()
    }
}
