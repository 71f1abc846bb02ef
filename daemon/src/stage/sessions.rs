//! How far each game server's numbered events have been taken, so that a reconnect neither loses nor repeats one.

use std::collections::HashMap;

use emberline_proto::Tick;

/// Past this many, the session that has been silent longest is forgotten.
const SESSIONS_MAX: usize = 4096;

#[derive(Default)]
pub(super) struct Sessions(HashMap<u64, Progress>);

struct Progress {
    taken: u64,
    heard: Tick,
}

impl Sessions {
    /// The last event taken; 0 for none.
    pub(super) fn taken(&self, session: u64) -> u64 {
        self.0.get(&session).map_or(0, |progress| progress.taken)
    }

    pub(super) fn record(&mut self, session: u64, taken: u64, tick: Tick) {
        self.0.insert(session, Progress { taken, heard: tick });
        if self.0.len() > SESSIONS_MAX {
            let others = self.0.iter().filter(|(other, _)| **other != session);
            let oldest = others.min_by_key(|(_, progress)| progress.heard).map(|(oldest, _)| *oldest);
            self.0.retain(|session, _| Some(*session) != oldest);
        }
    }
}
