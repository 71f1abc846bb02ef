//! A real daemon that plays a scene in real time.

use std::time::Duration;

use emberline_daemon::{Config, Daemon, Limits, StageStatus};
use emberline_sdk::{Client, Options};

use crate::error::Error;
use crate::scenes::{Script, TICKS_PER_SECOND, WARM_UP_TICKS};

/// Starts a daemon that simulates on one thread, sends it the script's first tick, and waits until it has warmed up.
pub(crate) async fn start(script: &Script) -> Result<Daemon, Error> {
    let limits = Limits {
        // Every viewer comes from the same address.
        address_connections_max: usize::MAX,
        // On a slow machine, a limit on tick time would shed some of the scene.
        tick_percent_max: 0,
        ..Limits::default()
    };
    let daemon =
        Daemon::start(Config { threads: 1, variants: script.variants, limits, ..Config::new(script.library.clone()) })?;

    let game = Client::connect(&daemon.url().to_string(), Options::named("scene")).await?;
    for event in script.events(0) {
        game.send(event)?;
    }
    if let Some(refusal) = game.flush().await?.first() {
        return Err(refusal.to_string().into());
    }
    game.close().await;

    tokio::time::sleep(Duration::from_secs(WARM_UP_TICKS / TICKS_PER_SECOND)).await;
    Ok(daemon)
}

/// The status of the daemon's one stage.
pub(crate) fn stage_status(daemon: &Daemon) -> Result<StageStatus, Error> {
    Ok(daemon.monitor().status().stages.pop().ok_or("the stage has closed")?)
}
