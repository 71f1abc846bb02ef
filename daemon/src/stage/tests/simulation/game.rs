//! A game server that does things at random, and knows what should come of them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use emberline_proto::v1;
use emberline_sdk::{Error, Queue};
use futures_util::FutureExt;
use tokio::sync::oneshot;

use super::daemon::Daemon;
use super::link::{Link, Moment, Random};
use crate::stage::command::{Command, GameConnection};

/// Every game uses the same few ids. Its position along Z tells its instances from the others'.
const IDS: u64 = 6;
/// The SDK's queue holds 16 MiB of events, and a little beside them.
const MEMORY_BYTES_MAX: usize = 17 << 20;

/// One connection, with the daemon's end of it.
struct Connection {
    daemons_end: Arc<GameConnection>,
    pending_welcome: oneshot::Receiver<v1::Welcome>,
    welcomes: Link<v1::Welcome>,
    event_batches: Link<v1::EventBatch>,
    pending_acknowledgements: VecDeque<oneshot::Receiver<v1::Acknowledgement>>,
    acknowledgements: Link<v1::Acknowledgement>,
}

impl Connection {
    /// Does what the daemon's task for the connection does.
    fn serve(&mut self, now: Moment, daemon: &Daemon, random: &mut Random) {
        if let Ok(welcome) = self.pending_welcome.try_recv() {
            self.welcomes.send(v1::Welcome { epoch: daemon.handle.epoch, ..welcome }, now, random);
        }
        while let Some(mut pending) = self.pending_acknowledgements.pop_front()
            && let Ok(acknowledgement) = pending.try_recv()
        {
            self.acknowledgements.send(acknowledgement, now, random);
        }
        while let Some(event_batch) = self.event_batches.receive(now) {
            let submitting = tokio::task::unconstrained(daemon.handle.submit(&self.daemons_end, event_batch));
            if let Some(pending) = submitting.now_or_never().expect("the inbox has room") {
                self.pending_acknowledgements.push_back(pending);
            }
        }
    }
}

/// An endless effect that should be playing.
#[derive(Clone, Copy)]
struct Lamp {
    /// The lamp's position along X, from its owner's if it has one.
    x: f64,
    owner: Option<u64>,
}

/// A lamp, as a viewer would be shown it.
#[derive(Debug, PartialEq)]
struct ShownLamp {
    id: u64,
    x: f64,
    layer: u32,
}

#[derive(Default)]
pub(super) struct Game {
    /// The game's number, from 1, which is also its name, its session and its position along Z.
    number: u64,
    linger_ticks: Option<u64>,
    queue: Queue,
    connection: Option<Connection>,
    /// A connection that the game has given up, whose events still reach the daemon.
    abandoned: Option<Connection>,
    away_until: u64,
    /// The lamps that should be playing, by id.
    lamps: BTreeMap<u64, Lamp>,
    fog: Option<f32>,
    /// The number of each ping, by the sequence number of its event.
    pings: BTreeMap<u64, u64>,
    /// The sequence numbers of the events that the daemon must refuse.
    faulty: BTreeSet<u64>,
    /// The sequence numbers of the events that the daemon has refused.
    refused: BTreeSet<u64>,
}

impl Game {
    pub(super) fn new(number: u64, random: &mut Random) -> Self {
        Self { number, linger_ticks: random.one_in(2).then_some(60), ..Self::default() }
    }

    pub(super) fn lose_connection(&mut self) {
        self.connection = None;
        self.abandoned = None;
        self.queue.disconnect(Error::Connection("lost".into()));
    }

    /// Returns the event's sequence number.
    fn send(&mut self, event: impl Into<v1::Event>) -> u64 {
        self.queue.push(event.into()).unwrap()
    }

    /// What is attached to a lamp goes with it.
    fn forget_lamp(&mut self, id: u64) {
        self.lamps.retain(|&lamp_id, lamp| lamp_id != id && lamp.owner != Some(id));
    }

    /// Sends one event, chosen at random.
    fn act(&mut self, now: Moment, random: &mut Random) {
        let id = 1 + random.below(IDS);
        let x = random.below(100) as f64;
        let position = [x, 1.0, self.number as f64];
        let known = self.lamps.get(&id).copied();
        match random.below(16) {
            0 | 1 => {
                let spawn = v1::Spawn::new(id, "lamp", position);
                self.send(v1::Spawn { layer: Some(id as u32 % 2), priority: Some(id as i32), ..spawn });
                self.forget_lamp(id);
                self.lamps.insert(id, Lamp { x, owner: None });
            }
            2 if known.is_some_and(|lamp| lamp.owner.is_none()) => {
                let spawn = v1::Spawn::new(IDS + id, "lamp", [x, 0.0, 0.0]);
                self.send(v1::Spawn { attach: Some(v1::Socket::new(id, "")), ..spawn });
                self.lamps.insert(IDS + id, Lamp { x, owner: Some(id) });
            }
            3 if known.is_some() => {
                self.send(if random.one_in(2) { v1::Event::from(v1::Stop { id }) } else { v1::Kill { id }.into() });
                self.forget_lamp(id);
            }
            4..=9 if known.is_some() => {
                self.send(v1::Move::to(id, position));
                self.lamps.insert(id, Lamp { x, owner: None });
            }
            10 => _ = self.send(v1::Spawn::new(100 + now.tick, "puff", position)),
            11 if random.one_in(4) => {
                let sequence = self.send(v1::Spawn::new(0, "lamp", [f64::NAN; 3]));
                self.faulty.insert(sequence);
            }
            13 if random.one_in(20) => {
                let effects = ["lamp", "puff"].into_iter().take(random.below(3) as usize).map(Into::into).collect();
                self.send(v1::Preload { effects, ..Default::default() });
            }
            // The fog is the whole stage's, so only one game sets it.
            12 if self.number == 1 => {
                self.fog = Some(x as f32);
                self.send(v1::Fog { end: 1.0 + x as f32, ..Default::default() });
            }
            _ => {
                let ping = self.number * 1_000_000 + self.pings.len() as u64;
                let sequence = self.send(v1::Spawn::new(0, "ping", [ping as f64, 0.0, 0.0]));
                self.pings.insert(sequence, ping);
            }
        }
    }

    /// Gives up the connection, and stays away for a while.
    fn abandon_connection(&mut self, now: Moment, random: &mut Random) {
        let abandoned = self.connection.take();
        self.lose_connection();
        self.abandoned = abandoned;
        let away_ticks = if random.one_in(2) { 0 } else { random.below(450) };
        self.away_until = now.tick + away_ticks;
        // A long outage overfills the queue, with events that leave nothing behind.
        if away_ticks > 330 {
            for _ in 0..7 {
                self.send(v1::Play { id: 999_999, script: "x".repeat(2_900_000) });
            }
        }
    }

    /// `heard` holds the pings that earlier daemons played.
    pub(super) fn step(&mut self, now: Moment, daemon: Option<&Daemon>, heard: &BTreeSet<u64>, random: &mut Random) {
        self.queue.now = Duration::from_secs(now.tick) / 60;
        if now.has_faults {
            // Two ticks in five have from one to three events.
            let events = random.below(5) / 3 * (1 + random.below(3));
            for _ in 0..events {
                self.act(now, random);
            }
            if self.connection.is_some() && random.one_in(150) {
                self.abandon_connection(now, random);
            }
        }
        assert!(self.queue.status().bytes <= MEMORY_BYTES_MAX);

        let Some(daemon) = daemon else { return };
        if self.abandoned.is_some() && random.one_in(30) {
            self.abandoned = None;
        }
        if let Some(abandoned) = &mut self.abandoned {
            abandoned.serve(now, daemon, random);
        }
        if self.connection.is_none() && now.tick >= self.away_until {
            self.connect(daemon, random);
        }
        if let Some(connection) = &mut self.connection {
            connection.serve(now, daemon, random);
            exchange_messages(&mut self.queue, connection, now, random);
            self.check_answers(daemon, heard);
        }
    }

    fn check_answers(&mut self, daemon: &Daemon, heard: &BTreeSet<u64>) {
        for refusal in self.queue.take_refusals() {
            assert!(self.faulty.contains(&refusal.sequence), "a sound event was refused: {refusal:?}");
            assert!(self.refused.insert(refusal.sequence), "{refusal:?} came twice");
        }
        if let emberline_sdk::Status { queued: 0, dropped: 0, .. } = self.queue.status() {
            let is_lost = |ping: &&u64| !heard.contains(ping) && !daemon.heard.contains(ping);
            assert_eq!(self.pings.values().rev().take(8).find(is_lost), None, "an acknowledged ping was lost");
        }
    }

    fn connect(&mut self, daemon: &Daemon, random: &mut Random) {
        let daemons_end = Arc::new(GameConnection {
            sender: self.number.to_string().as_str().into(),
            session: self.number,
            linger_ticks: self.linger_ticks,
            forbidden_layers: 0,
            feedback: None,
        });
        let (reply, pending_welcome) = oneshot::channel();
        assert!(daemon.handle.inbox.try_send(Command::Resume { connection: daemons_end.clone(), reply }).is_ok());
        self.connection = Some(Connection {
            daemons_end,
            pending_welcome,
            welcomes: Link::new(random),
            event_batches: Link::new(random),
            pending_acknowledgements: VecDeque::new(),
            acknowledgements: Link::new(random),
        });
    }

    /// Checks that the stage holds exactly this game's lamps, where it put them, and that no event is unaccounted for.
    pub(super) fn check_settled(&self, daemon: &Daemon, heard: &BTreeSet<u64>) {
        let status = self.queue.status();
        assert_eq!(self.shown_lamps(daemon), self.wanted_lamps());
        assert_eq!(status.queued, 0);
        if let Some(fog) = self.fog {
            let snapshot = daemon.stage.simulation().snapshot();
            assert_eq!(snapshot.environment.fog.map(|fog| fog.end), Some(1.0 + fog));
        }
        let missing_pings = self.pings.values().filter(|ping| !heard.contains(ping)).count();
        let missing = missing_pings + self.faulty.difference(&self.refused).count();
        assert!(missing as u64 <= status.dropped, "{missing} events went missing, and {} were counted", status.dropped);
        assert!(status.bytes < 20_000, "ended instances are still remembered: {status:?}");
    }

    fn shown_lamps(&self, daemon: &Daemon) -> Vec<ShownLamp> {
        let mut shown = Vec::new();
        for source in daemon.stage.simulation().snapshot().all_sources() {
            let header = source.header();
            let anchor = source.placement(0.0).anchor;
            if anchor.z == self.number as f64 {
                shown.push(ShownLamp { id: header.owner, x: anchor.x, layer: header.audience.layer });
            }
        }
        // A lamp that is on its way back into the cache has a play, and a live source that is running out.
        shown.sort_by_key(|lamp| lamp.id);
        shown.dedup();
        shown
    }

    fn wanted_lamps(&self) -> Vec<ShownLamp> {
        let lamps = self.lamps.iter().map(|(&id, lamp)| {
            let owners_x = lamp.owner.map_or(0.0, |owner| self.lamps[&owner].x);
            ShownLamp { id, x: lamp.x + owners_x, layer: id as u32 % 2 }
        });
        lamps.collect()
    }
}

/// Does what the SDK's own task does.
fn exchange_messages(queue: &mut Queue, connection: &mut Connection, now: Moment, random: &mut Random) {
    if let Some(welcome) = connection.welcomes.receive(now) {
        queue.resume(&welcome);
    }
    while let Some(acknowledgement) = connection.acknowledgements.receive(now) {
        queue.acknowledge(acknowledgement);
    }
    while queue.status().connected
        && let Some(event_batch) = queue.next_event_batch()
    {
        connection.event_batches.send(event_batch, now, random);
    }
}
