//! `emberline serve` and `emberline config`

use std::time::Duration;

use anyhow::{Context, Result};
use emberline_daemon::{Config, DELAYED_SUFFIX, Daemon};
use emberline_dashboard::{Dashboard, Site};
use emberline_transport::Url;

use crate::settings::{Flags, Settings, Tokens};
use crate::shelves::Shelves;
use crate::signal::Stop;
use crate::watcher::Watcher;
use crate::{output, reloading, signal};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    flags: Flags,
    /// Print JSON: for serve, one line with `url` and `http` when it is ready
    #[arg(long)]
    json: bool,
}

/// It reads the effects too, and writes nothing.
pub fn show_settings(Arguments { flags, json }: Arguments) -> Result<()> {
    let settings = Settings::load(&flags)?;
    Shelves::read_to_serve(&settings.effects, settings.units())?;
    // The daemon makes its folder of recordings, so a replay of that need not exist yet.
    let made = settings.recording.dir.as_ref().and_then(|folder| std::path::absolute(folder).ok());
    let replays = settings.replay.iter().filter(|path| std::path::absolute(path).ok() != made);
    for path in replays.chain(&settings.certificate).chain(&settings.certificate_key) {
        path.metadata().with_context(|| format!("cannot use {}", path.display()))?;
    }
    output::line(if json { serde_json::to_string(&settings)? } else { toml::to_string(&settings)?.trim_end().into() })
}

pub fn run(Arguments { flags, json }: Arguments) -> Result<()> {
    let settings = Settings::load(&flags)?;
    // The usual soft limit of 1,024 is for programs that use `select`. Each recording and replay takes a file.
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        tracing::warn!("cannot raise the limit on open files: {error}");
    }
    let paths = &settings.effects;
    for path in paths.iter().filter(|path| !path.is_dir()) {
        match emberline_effects::pack::confirm_pending(path) {
            Ok(true) => tracing::info!("the pack that was pending is now {}", path.display()),
            Ok(false) => {}
            Err(error) => tracing::warn!("{error}; it stays pending"),
        }
    }
    let watcher = reloading::watch(paths)?;
    let shelves = Shelves::read_to_serve(paths, settings.units())?;
    let library = shelves.library();
    shelves.warn_of_gaps(&library);
    let config = settings.daemon_config(library.into())?;
    tokio::runtime::Runtime::new()?.block_on(serve(config, &settings, json, watcher, shelves))
}

async fn serve(config: Config, settings: &Settings, json: bool, watcher: Watcher, shelves: Shelves) -> Result<()> {
    let http = settings.http;
    let site = Site { hosts: settings.http_hosts.clone(), is_open_to_all: settings.tokens == Tokens::Off };
    let stop = signal::stop_requested()?;
    if let Some(keys) = &config.token_keys {
        tracing::info!(keys = %keys.display(), "peers need tokens; `emberline token` mints one, to add to the URL as &token=…");
    }
    let library = config.library.clone();
    let (files, delays) =
        (config.replays.iter().filter(|path| path.is_file()).cloned().collect::<Vec<_>>(), config.delay_seconds > 0.0);
    files.iter().try_for_each(|file| crate::recordings::open_playable(file).map(drop))?;
    let daemon = Daemon::start(config)?;
    let delayed =
        delays.then(|| Url { stage: format!("{}{DELAYED_SUFFIX}", Url::DEFAULT_STAGE), ..daemon.url() }.to_string());
    let replays: Vec<_> = files.iter().map(|file| daemon.replay_url(file).to_string()).collect();
    let dashboard = Dashboard::start_as(http, daemon.monitor(), site)
        .await
        .with_context(|| format!("cannot listen on {http} (HTTP)"))?;
    let (url, http, view) = (daemon.url().to_string(), dashboard.url(), dashboard.view_url(Url::DEFAULT_STAGE));
    match json {
        true => output::line(
            serde_json::json!({ "url": url, "http": http, "view": view, "delayed": delayed, "replays": replays }),
        )?,
        false => {
            output::line(format_args!("url        {url}\ndashboard  {http}\nbrowser    {view}"))?;
            delayed.iter().try_for_each(|url| output::line(format_args!("delayed    {url}")))?;
            replays.iter().try_for_each(|url| output::line(format_args!("replay     {url}")))?;
        }
    }
    tracing::info!(effects = library.names().count(), "ready");
    let stop = tokio::select! {
        stop = stop => stop,
        () = reloading::follow(watcher, shelves, library, &daemon) => Stop::Orderly,
    };
    let drain_seconds = match stop {
        Stop::Orderly => settings.drain_seconds,
        Stop::AtOnce => 0,
    };
    daemon.drain();
    tracing::info!(drain_seconds, "stopping");
    // A second signal cuts the wait short.
    _ = tokio::time::timeout(Duration::from_secs(drain_seconds.into()), signal::stop_requested()?).await;
    daemon.stop().await;
    Ok(())
}
