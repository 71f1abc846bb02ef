//! The cost of an SDK call to a game's thread, with the daemon up and with it down.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use emberline_daemon::{Config, Daemon};
use emberline_effects::{Effect, Library};
use emberline_sdk::{Handle, Move, Options, Spawn};

use crate::Error;
use crate::statistics::median;

const MOVERS: u64 = 500;
const TICKS: u64 = 300;
/// Enough to fill the queue, so that each further event must make room.
const FLOOD: usize = 200_000;

/// The times of single calls in nanoseconds, each with the reading of the clock.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Calls {
    /// The median.
    pub move_ns: f64,
    /// The median.
    pub spawn_ns: f64,
    /// Of both.
    pub p99_ns: f64,
    /// Of both.
    pub worst_ns: f64,
}

/// A game that moves 500 instances and spawns 20 in each tick.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// Connected.
    pub up: Calls,
    /// With no daemon, and a full queue.
    pub down: Calls,
    /// The baseline: the median of sending the same moves into the standard library's channel.
    pub channel_ns: f64,
}

fn timed<T>(call: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (call(), start.elapsed().as_nanos() as f64)
}

fn play(handle: &Handle) -> Result<Calls, Error> {
    let (mut moves, mut spawns) = (Vec::new(), Vec::new());
    for tick in 0..TICKS {
        for id in 1..=MOVERS {
            let (sent, time) = timed(|| handle.send(Move::new(id).position([tick as f64, 0.0, id as f64])));
            moves.push(sent.map(|_| time)?);
        }
        for nth in 0..20 {
            let (sent, time) = timed(|| handle.send(Spawn::new("puff").position([nth.into(), 0.0, 0.0])));
            spawns.push(sent.map(|_| time)?);
        }
        std::thread::sleep(Duration::from_secs(1) / 60);
    }
    let mut all = [&moves[..], &spawns].concat();
    all.sort_by(f64::total_cmp);
    Ok(Calls {
        move_ns: median(moves),
        spawn_ns: median(spawns),
        p99_ns: all[all.len() * 99 / 100],
        worst_ns: all[all.len() - 1],
    })
}

/// Runs the benchmark. It fails if the daemon refuses an event, or if the queue was not full while it was down.
pub fn run() -> Result<Report, Error> {
    let (mut library, runtime) = (Library::default(), tokio::runtime::Runtime::new()?);
    library.insert(Effect::from_toml("puff", "version = 1\n[[emitter]]\nemit.burst = 1")?);
    let daemon = runtime.block_on(async { Daemon::start(Config::new(Arc::new(library))) })?;
    let handle = Handle::start(&daemon.url().to_string(), Options::named("bench"))?;
    (1..=MOVERS).try_for_each(|id| handle.send(emberline_sdk::Owner::new(id)).map(drop))?;
    handle.flush(Duration::from_secs(10))?;
    let up = play(&handle)?;
    handle.flush(Duration::from_secs(10))?;
    runtime.block_on(daemon.stop());
    (0..FLOOD).try_for_each(|_| handle.send(Spawn::new("puff")).map(drop))?;
    let (down, status) = (play(&handle)?, handle.status());
    if status.refused > 0 || status.dropped == 0 {
        return Err(format!("the run went wrong: {status:?}").into());
    }
    let (sender, _receiver) = std::sync::mpsc::channel();
    let channel_ns =
        median((0..MOVERS * 20).map(|id| timed(|| sender.send(Move::new(id).position([0.0; 3])).is_ok()).1));
    Ok(Report { up, down, channel_ns })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (state, Calls { move_ns, spawn_ns, p99_ns, worst_ns }) in [("up", &self.up), ("down", &self.down)] {
            writeln!(
                f,
                "daemon {state:4}  move {move_ns:.0} ns, spawn {spawn_ns:.0} ns, p99 {p99_ns:.0} ns, worst {:.0} µs",
                worst_ns / 1000.0
            )?;
        }
        write!(f, "a channel    move {:.0} ns", self.channel_ns)
    }
}
