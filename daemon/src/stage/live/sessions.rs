//! What a stage knows of its game servers across their connections, so that a reconnect neither loses nor repeats an
//! event.
//!
//! # How it works
//! A game server numbers the events of its session. Say that it has sent 1 to 10, and has heard of 6, when its
//! connection breaks. The stage has taken 8, so its welcome to the next connection says 8, with the latest refusals.
//! The game server sends 9 and 10 again, and whatever still arrives on the old connection is ignored.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::RangeInclusive;
use std::sync::{Arc, Weak};

use emberline_proto::v1::feedback::Kind;
use emberline_proto::{Tick, v1};
use emberline_sim::{Feedback, Sender};

use super::feedback::FeedbackLog;
use crate::stage::command::GameConnection;

/// Past this many sessions, the one that has been gone longest is forgotten.
const SESSIONS_MAX: usize = 4096;
/// A welcome repeats this many of a session's latest refusals, whose acknowledgements may have been lost.
const REFUSALS_KEPT: usize = 64;

/// A session that has been gone for this many ticks is told nothing more, so that those of the past cost no time.
const FEEDBACK_TICKS_MAX: u64 = 3600;

/// The name is part of the key, so that a token for one name cannot disturb another's numbering.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct SessionKey {
    sender: Sender,
    session: u64,
}

impl SessionKey {
    fn of(connection: &GameConnection) -> Self {
        Self { sender: connection.sender.clone(), session: connection.session }
    }

    fn all_of(sender: &Sender) -> RangeInclusive<Self> {
        Self { sender: sender.clone(), session: 0 }..=Self { sender: sender.clone(), session: u64::MAX }
    }
}

/// One run of a game server, over any number of connections.
#[derive(Default)]
pub(super) struct Session {
    /// The number of the last event that was taken, or 0 for none.
    last_sequence: u64,
    /// The latest connection. An earlier one's events may still be on their way, and are ignored.
    connection: Weak<GameConnection>,
    /// The last tick at which the session was seen to be connected.
    last_seen: Tick,
    linger_ticks: Option<u64>,
    /// Whether its sender's instances were stopped for its absence, and it has sent nothing since.
    was_cleared: bool,
    refusals: VecDeque<v1::Refusal>,
    /// Its feedback, if it takes any and has not been gone for long.
    feedback: Option<FeedbackLog>,
}

impl Session {
    pub(super) fn last_sequence(&self) -> u64 {
        self.last_sequence
    }

    /// Remembers an acknowledgement, in case its connection loses it.
    pub(super) fn record(&mut self, acknowledgement: &v1::Acknowledgement) {
        self.last_sequence = acknowledgement.sequence;
        self.was_cleared = false;
        let first_kept = acknowledgement.refusals.len().saturating_sub(REFUSALS_KEPT);
        self.refusals.extend(acknowledgement.refusals[first_kept..].iter().cloned());
        self.refusals.drain(..self.refusals.len().saturating_sub(REFUSALS_KEPT));
    }

    fn is_connected(&self) -> bool {
        self.connection.strong_count() > 0
    }
}

/// What all the sessions of one name say about when its instances stop.
#[derive(Default)]
struct Presence {
    last_seen: Tick,
    linger_ticks: Option<u64>,
}

/// All the sessions of one stage.
#[derive(Default)]
pub(super) struct Sessions(BTreeMap<SessionKey, Session>);

impl Sessions {
    /// Makes a connection the one of its session, and says where that session goes on.
    pub(super) fn resume(&mut self, connection: &Arc<GameConnection>, now: Tick) -> v1::Welcome {
        let key = SessionKey::of(connection);
        if self.0.len() >= SESSIONS_MAX && !self.0.contains_key(&key) {
            self.forget_longest_gone();
        }
        // The newest connection of a name says whether that name's instances outlive it.
        for other in self.of_sender(&connection.sender) {
            other.linger_ticks = None;
        }
        let session = self.0.entry(key).or_default();
        session.connection = Arc::downgrade(connection);
        session.last_seen = now;
        session.linger_ticks = connection.linger_ticks;
        session.feedback = connection.feedback.is_some().then(|| session.feedback.take().unwrap_or_default());
        v1::Welcome {
            acknowledged: session.last_sequence,
            cleared: session.was_cleared,
            refusals: session.refusals.clone().into(),
            feedback: session.feedback.as_ref().map(FeedbackLog::latest),
            ..v1::Welcome::default()
        }
    }

    /// A connection's session, or `None` if a later connection has taken it.
    pub(super) fn of(&mut self, connection: &Arc<GameConnection>) -> Option<&mut Session> {
        let session = self.0.get_mut(&SessionKey::of(connection))?;
        (session.connection.as_ptr() == Arc::as_ptr(connection)).then_some(session)
    }

    /// Sends a tick's feedback: each answer to the session that `askers` has in its place, and all else to each session
    /// of its name. Returns how many items a connection had no room for.
    pub(super) fn deliver(&mut self, feedback: Feedback, askers: &[Arc<GameConnection>], tick: Tick) -> u64 {
        let mut told = BTreeSet::new();
        let mut tell = |key: &SessionKey, session: &mut Session, kind: Kind| {
            if let Some(log) = &mut session.feedback {
                log.add(v1::Feedback { tick: tick.0, kind: Some(kind) });
                told.insert(key.clone());
            }
        };
        for (answer, asker) in feedback.answers.into_iter().zip(askers) {
            let key = SessionKey::of(asker);
            if let Some(session) = self.0.get_mut(&key) {
                tell(&key, session, Kind::Sight(answer));
            }
        }
        for (sender, kind) in feedback.items {
            for (key, session) in self.0.range_mut(SessionKey::all_of(&sender)) {
                tell(key, session, kind.clone());
            }
        }

        let flush = |session: &mut Session| {
            let connection = session.connection.upgrade();
            Some(
                session
                    .feedback
                    .as_mut()?
                    .flush(connection.as_ref().and_then(|connection| connection.feedback.as_ref())),
            )
        };
        told.iter().filter_map(|key| flush(self.0.get_mut(key)?)).sum()
    }

    /// Returns the names whose instances are now to stop. Each absence is returned once.
    pub(super) fn expire(&mut self, now: Tick) -> Vec<Sender> {
        let mut presences = BTreeMap::<Sender, Presence>::new();
        for (key, session) in &mut self.0 {
            if session.is_connected() {
                session.last_seen = now;
            } else if now.0 - session.last_seen.0 > FEEDBACK_TICKS_MAX {
                session.feedback = None;
            }
            let presence = presences.entry(key.sender.clone()).or_default();
            presence.last_seen = presence.last_seen.max(session.last_seen);
            presence.linger_ticks = session.linger_ticks.or(presence.linger_ticks);
        }
        presences.retain(|_, presence| presence.linger_ticks.is_some_and(|ticks| now.0 - presence.last_seen.0 > ticks));

        let expired: Vec<_> = presences.into_keys().collect();
        for sender in &expired {
            for session in self.of_sender(sender) {
                session.linger_ticks = None;
                session.was_cleared = true;
            }
        }
        expired
    }

    fn of_sender(&mut self, sender: &Sender) -> impl Iterator<Item = &mut Session> {
        self.0.range_mut(SessionKey::all_of(sender)).map(|(_, session)| session)
    }

    fn forget_longest_gone(&mut self) {
        let gone = self.0.iter().filter(|(_, session)| !session.is_connected());
        let longest_gone = gone.min_by_key(|(_, session)| session.last_seen).map(|(key, _)| key.clone());
        if let Some(key) = longest_gone {
            self.0.remove(&key);
        }
    }
}
