//! Game servers, a daemon and viewers together, in virtual time, under loss, delay, thin links, stalls and restarts.
//!
//! The SDK's queue, the live stage, the sim cache, the outboxes and the decoder are the real ones. A link stands for QUIC: it keeps
//! order, and a loss delays all that follows. `EMBERLINE_SEEDS=0..10000` chooses the seeds.

mod daemon;
mod game;
mod link;
mod viewer;

use std::collections::BTreeSet;
use std::ops::Range;

use self::daemon::Daemon;
use self::game::Game;
use self::link::{Moment, Random};
use self::viewer::Viewer;

/// A run starts with this many ticks in which things go wrong.
const FAULTY_TICKS: u64 = 900;
/// This many calm ticks follow, at the end of which all must agree.
const CALM_TICKS: u64 = 600;
/// Each thread stops after this many failed seeds.
const FAILURES_MAX: usize = 3;

fn simulate(seed: u64) {
    let random = &mut Random(seed);
    let mut games: Vec<_> = (1..=1 + random.below(3)).map(|number| Game::new(number, random)).collect();
    let mut viewers: Vec<_> = (0..=random.below(3)).map(|_| Viewer::new(random)).collect();
    // One of these caches holds nothing, and one a few variants, so that they are evicted in mid-play.
    let cache_bytes_max = [0, 30_000, usize::MAX][random.below(3) as usize];
    let mut daemon = Some(Daemon::start(cache_bytes_max));
    let mut down_until = 0;
    // These are the pings that the daemons which have crashed had played.
    let mut heard = BTreeSet::new();

    for tick in 0..FAULTY_TICKS + CALM_TICKS {
        let now = Moment { tick, has_faults: tick < FAULTY_TICKS };
        if now.has_faults && random.one_in(600) {
            if let Some(crashed) = daemon.take() {
                heard.extend(crashed.heard);
            }
            for game in &mut games {
                game.lose_connection();
            }
            for viewer in &mut viewers {
                viewer.lose_connection();
            }
            down_until = tick + random.below(400);
        }
        if daemon.is_none() && (tick >= down_until || !now.has_faults) {
            daemon = Some(Daemon::start(cache_bytes_max));
        }
        for game in &mut games {
            game.step(now, daemon.as_ref(), &heard, random);
        }
        if let Some(daemon) = &mut daemon {
            for viewer in &mut viewers {
                viewer.step(now, daemon, random);
            }
            daemon.tick();
        }
    }

    let daemon = daemon.unwrap();
    heard.extend(&daemon.heard);
    for game in &games {
        game.check_settled(&daemon, &heard);
    }
    for viewer in &viewers {
        viewer.check_settled(&daemon);
    }
}

fn seeds() -> Range<u64> {
    let text = std::env::var("EMBERLINE_SEEDS").unwrap_or("0..24".into());
    let (first, end) = text.split_once("..").expect("write FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn every_seed_keeps_the_invariants_at_each_step_and_settles() {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let failures_of_thread = |thread_index| {
        let own_seeds = seeds().skip(thread_index).step_by(threads);
        let failing = own_seeds.filter(|&seed| std::panic::catch_unwind(|| simulate(seed)).is_err());
        failing.take(FAILURES_MAX).collect::<Vec<_>>()
    };
    let failed: Vec<_> = std::thread::scope(|scope| {
        let running: Vec<_> = (0..threads).map(|index| scope.spawn(move || failures_of_thread(index))).collect();
        running.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(!seeds().is_empty());
    assert!(failed.is_empty(), "these seeds failed: {failed:?}; run one as EMBERLINE_SEEDS=N..N+1");
}
