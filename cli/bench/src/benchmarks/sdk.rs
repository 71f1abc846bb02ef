//! The cost of an SDK call to a game's thread, with the daemon up and with it down.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use emberline_daemon::{Config, Daemon};
use emberline_effects::{Effect, Library};
use emberline_sdk::{Handle, Move, Options, Owner, Spawn};

use crate::error::Error;
use crate::measuring::median;
use crate::scenes::TICKS_PER_SECOND;

const MOVES_PER_TICK: u64 = 500;
const SPAWNS_PER_TICK: u32 = 20;
/// The game runs for 5 s with the daemon up, and as long with it down.
const TICKS: u64 = 5 * TICKS_PER_SECOND;
/// This many events are enough to fill the queue, so that each further one must make room.
const FLOOD_EVENTS: usize = 200_000;
/// The number of moves that the baseline sends.
const CHANNEL_SENDS: u64 = 10_000;
const FLUSH_TIMEOUT: Duration = Duration::from_secs(10);

/// The times of single calls in nanoseconds, each with the reading of the clock.
#[derive(Clone, Debug, serde::Serialize)]
pub struct CallTimes {
    /// The median time to send a move.
    pub move_ns: f64,
    /// The median time to send a spawn.
    pub spawn_ns: f64,
    /// The 99th percentile of moves and spawns together.
    pub p99_ns: f64,
    /// The longest of all moves and spawns.
    pub worst_ns: f64,
}

/// The times of a game that moves 500 instances and spawns 20 in each tick.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// The times while the game is connected.
    pub up: CallTimes,
    /// The times with no daemon, and a full queue.
    pub down: CallTimes,
    /// The baseline: the median time to send the same moves into the standard library's channel.
    pub channel_ns: f64,
}

/// Runs the benchmark. It fails if the daemon refuses an event, or if the queue was not full while it was down.
pub fn run() -> Result<Report, Error> {
    let mut library = Library::default();
    library.insert(Effect::from_toml("puff", "version = 1\n[[emitter]]\nemit.burst = 1")?);
    let runtime = tokio::runtime::Runtime::new()?;
    let daemon = runtime.block_on(async { Daemon::start(Config::new(Arc::new(library))) })?;
    let handle = Handle::start(&daemon.url().to_string(), Options::named("bench"))?;
    for id in 1..=MOVES_PER_TICK {
        handle.send(Owner::new(id))?;
    }
    handle.flush(FLUSH_TIMEOUT)?;
    let up = play_game(&handle)?;
    handle.flush(FLUSH_TIMEOUT)?;

    runtime.block_on(daemon.stop());
    for _ in 0..FLOOD_EVENTS {
        handle.send(Spawn::new("puff"))?;
    }
    let down = play_game(&handle)?;

    let status = handle.status();
    if status.refused > 0 || status.dropped == 0 {
        return Err(format!("the run went wrong: {status:?}").into());
    }
    Ok(Report { up, down, channel_ns: time_plain_channel()? })
}

/// The nanoseconds that a call takes, or its error.
fn time_call<T, E>(call: impl FnOnce() -> Result<T, E>) -> Result<f64, E> {
    let start = Instant::now();
    call()?;
    Ok(start.elapsed().as_nanos() as f64)
}

fn play_game(handle: &Handle) -> Result<CallTimes, Error> {
    let mut moves = Vec::new();
    let mut spawns = Vec::new();
    for tick in 0..TICKS {
        for id in 1..=MOVES_PER_TICK {
            moves.push(time_call(|| handle.send(Move::new(id).position([tick as f64, 0.0, id as f64])))?);
        }
        for index in 0..SPAWNS_PER_TICK {
            spawns.push(time_call(|| handle.send(Spawn::new("puff").position([index.into(), 0.0, 0.0])))?);
        }
        std::thread::sleep(Duration::from_secs(1) / TICKS_PER_SECOND as u32);
    }
    let mut all = [&moves[..], &spawns].concat();
    all.sort_by(f64::total_cmp);
    Ok(CallTimes {
        move_ns: median(moves),
        spawn_ns: median(spawns),
        p99_ns: all[all.len() * 99 / 100],
        worst_ns: all[all.len() - 1],
    })
}

fn time_plain_channel() -> Result<f64, Error> {
    let (sender, _receiver) = std::sync::mpsc::channel();
    let mut times = Vec::new();
    for id in 0..CHANNEL_SENDS {
        times.push(time_call(|| sender.send(Move::new(id).position([0.0; 3])).map_err(|_| "the channel has closed"))?);
    }
    Ok(median(times))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (state, CallTimes { move_ns, spawn_ns, p99_ns, worst_ns }) in [("up", &self.up), ("down", &self.down)] {
            write!(f, "daemon {state:4}  move {move_ns:.0} ns, spawn {spawn_ns:.0} ns, ")?;
            writeln!(f, "p99 {p99_ns:.0} ns, worst {:.0} µs", worst_ns / 1000.0)?;
        }
        write!(f, "a channel    move {:.0} ns", self.channel_ns)
    }
}
