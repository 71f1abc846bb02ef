//! A real daemon that plays a scene.

use emberline_daemon::{Config, Daemon, Limits, StageStatus};
use emberline_sdk::{Client, Options};

use crate::Error;
use crate::scene::{Script, WARM_UP_TICKS};

/// The process's. It is only known on Linux.
pub(crate) fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.trim().strip_suffix(" kB")?;
    kilobytes.parse::<u64>().ok().map(|kilobytes| kilobytes * 1024)
}

/// It simulates on one thread, and has warmed up.
pub(crate) async fn start(script: &Script) -> Result<Daemon, Error> {
    // On a slow machine, a limit on tick time would shed some of the scene.
    let limits = Limits { address_connections_max: usize::MAX, tick_percent_max: 0, ..Limits::default() };
    let daemon = Daemon::start(Config { threads: 1, limits, ..Config::new(script.library.clone()) })?;
    let game = Client::connect(&daemon.url().to_string(), Options::named("scene")).await?;
    script.events(0).into_iter().try_for_each(|event| game.send(event).map(drop))?;
    game.flush().await?.first().map_or(Ok(()), |refusal| Err(refusal.to_string()))?;
    game.close().await;
    tokio::time::sleep(std::time::Duration::from_secs(WARM_UP_TICKS / 60)).await;
    Ok(daemon)
}

pub(crate) fn stage(daemon: &Daemon) -> Result<StageStatus, Error> {
    Ok(daemon.monitor().status().stages.pop().ok_or("the stage has closed")?)
}
