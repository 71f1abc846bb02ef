//! A game server that does things at random, and knows what should come of them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use emberline_proto::v1;
use emberline_sdk::{Error, Queue};
use futures_util::FutureExt;
use tokio::sync::oneshot;

use super::Daemon;
use super::link::{Dice, Link};
use crate::stage::{Command, Visit};

/// Every game uses the same few ids. Its places along Z tell its instances from the others'.
const IDS: u64 = 6;
const MEMORY_BYTES_MAX: usize = 17 << 20;

/// One connection, with the daemon's end of it.
struct Connection {
    visit: Arc<Visit>,
    resuming: Option<oneshot::Receiver<v1::Welcome>>,
    welcomes: Link<v1::Welcome>,
    batches: Link<v1::EventBatch>,
    applying: VecDeque<oneshot::Receiver<v1::Acknowledgement>>,
    acknowledgements: Link<v1::Acknowledgement>,
}

impl Connection {
    /// Does what the daemon's task for it does.
    fn serve(&mut self, now: u64, is_stormy: bool, daemon: &Daemon, dice: &mut Dice) {
        if let Some(welcome) = self.resuming.as_mut().and_then(|reply| reply.try_recv().ok()) {
            self.welcomes.send(v1::Welcome { epoch: daemon.handle.epoch, ..welcome }, now, is_stormy, dice);
        }
        while let Some(Ok(acknowledgement)) = self.applying.pop_front().map(|mut reply| reply.try_recv()) {
            self.acknowledgements.send(acknowledgement, now, is_stormy, dice);
        }
        while let Some(batch) = self.batches.receive(now) {
            self.applying.extend(
                tokio::task::unconstrained(daemon.handle.submit(&self.visit, batch))
                    .now_or_never()
                    .expect("the inbox has room"),
            );
        }
    }
}

pub(super) struct Game {
    nth: u64,
    linger_ticks: Option<u64>,
    queue: Queue,
    connection: Option<Connection>,
    /// One that the game has given up, whose batches still reach the daemon.
    abandoned: Option<Connection>,
    away_until: u64,
    /// What should be playing: each lamp's X, and its owner if it has one.
    lamps: BTreeMap<u64, (f64, Option<u64>)>,
    fog: Option<f32>,
    /// Each ping, by the number of its event.
    pings: BTreeMap<u64, u64>,
    /// The numbers of events that the daemon must refuse.
    faulty: BTreeSet<u64>,
    refused: BTreeSet<u64>,
}

impl Game {
    pub(super) fn new(nth: u64, dice: &mut Dice) -> Self {
        let (queue, connection, abandoned, lamps, pings, faulty, refused) = Default::default();
        let linger_ticks = dice.one_in(2).then_some(60);
        Self {
            nth,
            linger_ticks,
            queue,
            connection,
            abandoned,
            away_until: 0,
            lamps,
            fog: None,
            pings,
            faulty,
            refused,
        }
    }

    pub(super) fn lose_connection(&mut self) {
        (self.connection, self.abandoned) = (None, None);
        self.queue.disconnect(Error::Connection("lost".into()));
    }

    fn send(&mut self, event: impl Into<v1::Event>) -> u64 {
        self.queue.push(event.into()).unwrap()
    }

    /// What is attached to a lamp goes with it.
    fn end(&mut self, id: u64) {
        self.lamps.retain(|lamp, (_, owner)| *lamp != id && *owner != Some(id));
    }

    fn act(&mut self, now: u64, dice: &mut Dice) {
        let (id, x) = (1 + dice.below(IDS), dice.below(100) as f64);
        let (place, known) = ([x, 1.0, self.nth as f64], self.lamps.get(&id).copied());
        match (dice.below(16), known) {
            (0 | 1, _) => {
                self.send(v1::Spawn {
                    layer: Some(id as u32 % 2),
                    priority: Some(id as i32),
                    ..v1::Spawn::new(id, "lamp", place)
                });
                self.end(id);
                self.lamps.insert(id, (x, None));
            }
            (2, Some((_, None))) => {
                self.send(v1::Spawn {
                    attach: Some(v1::Socket::new(id, "")),
                    ..v1::Spawn::new(IDS + id, "lamp", [x, 0.0, 0.0])
                });
                self.lamps.insert(IDS + id, (x, Some(id)));
            }
            (3, Some(_)) => {
                self.send(if dice.one_in(2) { v1::Event::from(v1::Stop { id }) } else { v1::Kill { id }.into() });
                self.end(id);
            }
            (4..=9, Some(_)) => {
                self.send(v1::Move::to(id, place));
                self.lamps.insert(id, (x, None));
            }
            (10, _) => _ = self.send(v1::Spawn::new(100 + now, "puff", place)),
            (11, _) if dice.one_in(4) => {
                let number = self.send(v1::Spawn::new(0, "lamp", [f64::NAN; 3]));
                self.faulty.insert(number);
            }
            (12, _) if self.nth == 1 => {
                self.fog = Some(x as f32);
                self.send(v1::Fog { end: 1.0 + x as f32, ..Default::default() });
            }
            _ => {
                let ping = self.nth * 1_000_000 + self.pings.len() as u64;
                let number = self.send(v1::Spawn::new(0, "ping", [ping as f64, 0.0, 0.0]));
                self.pings.insert(number, ping);
            }
        }
    }

    /// Overfills the queue during an outage, with events that leave nothing behind.
    fn flood(&mut self) {
        (0..7).for_each(|_| _ = self.send(v1::Play { id: 999_999, script: "x".repeat(2_900_000) }));
    }

    pub(super) fn step(
        &mut self,
        now: u64,
        is_stormy: bool,
        daemon: Option<&Daemon>,
        heard: &BTreeSet<u64>,
        dice: &mut Dice,
    ) {
        self.queue.now = Duration::from_secs(now) / 60;
        if is_stormy {
            (0..dice.below(5) / 3 * (1 + dice.below(3))).for_each(|_| self.act(now, dice));
            if self.connection.is_some() && dice.one_in(150) {
                let abandoned = self.connection.take();
                self.lose_connection();
                (self.abandoned, self.away_until) = (abandoned, now + if dice.one_in(2) { 0 } else { dice.below(450) });
                if self.away_until > now + 330 {
                    self.flood();
                }
            }
        }
        assert!(self.queue.status().bytes <= MEMORY_BYTES_MAX);
        let Some(daemon) = daemon else { return };
        self.abandoned.take_if(|_| dice.one_in(30));
        self.abandoned.iter_mut().for_each(|abandoned| abandoned.serve(now, is_stormy, daemon, dice));
        if self.connection.is_none() && now >= self.away_until {
            self.connect(daemon, dice);
        }
        let Some(connection) = &mut self.connection else { return };
        connection.serve(now, is_stormy, daemon, dice);
        connection.welcomes.receive(now).inspect(|welcome| self.queue.resume(welcome));
        while let Some(acknowledgement) = connection.acknowledgements.receive(now) {
            self.queue.acknowledge(acknowledgement);
        }
        while let Some(batch) = self.queue.status().connected.then(|| self.queue.next_batch()).flatten() {
            connection.batches.send(batch, now, is_stormy, dice);
        }
        for refusal in self.queue.take_refusals() {
            assert!(self.faulty.contains(&refusal.sequence), "a sound event was refused: {refusal:?}");
            assert!(self.refused.insert(refusal.sequence), "{refusal:?} came twice");
        }
        if let emberline_sdk::Status { queued: 0, dropped: 0, .. } = self.queue.status() {
            let is_lost = |ping: &&u64| !heard.contains(ping) && !daemon.heard.contains(ping);
            assert_eq!(self.pings.values().rev().take(8).find(is_lost), None, "an acknowledged ping was lost");
        }
    }

    fn connect(&mut self, daemon: &Daemon, dice: &mut Dice) {
        let sender = self.nth.to_string().as_str().into();
        let visit = Arc::new(Visit { sender, session: self.nth, linger_ticks: self.linger_ticks, forbidden_layers: 0 });
        let (reply, resuming) = oneshot::channel();
        assert!(daemon.handle.inbox.try_send(Command::Resume { visit: visit.clone(), reply }).is_ok());
        let (welcomes, batches, acknowledgements) = (Link::new(dice), Link::new(dice), Link::new(dice));
        self.connection = Some(Connection {
            visit,
            resuming: Some(resuming),
            welcomes,
            batches,
            applying: VecDeque::new(),
            acknowledgements,
        });
    }

    /// The stage holds exactly this game's lamps, where it put them, and no event is unaccounted for.
    pub(super) fn check_settled(&self, daemon: &Daemon, heard: &BTreeSet<u64>) {
        let (snapshot, status) = (daemon.core.stage.snapshot(), self.queue.status());
        let sources = snapshot
            .sources
            .iter()
            .map(|published| (published.source.header(), published.source.placement(0.0).anchor));
        let mut shown: Vec<_> = sources
            .filter(|(_, anchor)| anchor.z == self.nth as f64)
            .map(|(header, anchor)| (header.owner, anchor.x, header.audience.layer))
            .collect();
        shown.sort_by_key(|lamp| lamp.0);
        let wanted: Vec<_> = self
            .lamps
            .iter()
            .map(|(&id, &(x, owner))| (id, x + owner.map_or(0.0, |owner| self.lamps[&owner].0), id as u32 % 2))
            .collect();
        assert_eq!((shown, status.queued), (wanted, 0));
        self.fog.inspect(|fog| assert_eq!(snapshot.environment.fog.map(|fog| fog.end), Some(1.0 + fog)));
        let missing = self.pings.values().filter(|ping| !heard.contains(ping)).count()
            + self.faulty.difference(&self.refused).count();
        assert!(missing as u64 <= status.dropped, "{missing} events went missing, and {} were counted", status.dropped);
        assert!(status.bytes < 20_000, "ended instances are still remembered: {status:?}");
    }
}
