//! `emberline serve`: runs the daemon and its dashboard until a signal stops them.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use emberline_daemon::{Config, DELAYED_SUFFIX, Daemon};
use emberline_dashboard::{Dashboard, Site};
use emberline_effects::pack::confirm_pending;
use emberline_transport::Url;
use tokio::runtime::Runtime;

use crate::effects::Reloader;
use crate::process::output;
use crate::process::signal::{self, Stop};
use crate::recordings;
use crate::settings::{Flags, Settings, Tokens};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub(super) flags: Flags,
    /// Print JSON: for serve, one line with `url` and `http` when it is ready
    #[arg(long)]
    pub(super) json: bool,
}

pub fn run(Arguments { flags, json }: Arguments) -> Result<()> {
    let settings = Settings::load(&flags)?;
    // The usual soft limit of 1,024 is for programs that use `select`. Each recording and replay takes a file.
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        tracing::warn!("cannot raise the limit on open files: {error}");
    }
    confirm_pending_packs(&settings.effects);
    let reloader = Reloader::start(&settings.effects, settings.units())?;
    let config = settings.daemon_config(reloader.library().clone())?;
    Runtime::new()?.block_on(serve(config, &settings, reloader, json))
}

/// Puts in place each pack that `promote` left waiting for a newer Emberline, if this one can read it.
fn confirm_pending_packs(effect_paths: &[PathBuf]) {
    for path in effect_paths.iter().filter(|path| !path.is_dir()) {
        match confirm_pending(path) {
            Ok(true) => tracing::info!("the pack that was pending is now {}", path.display()),
            Ok(false) => {}
            Err(error) => tracing::warn!("{error}; it stays pending"),
        }
    }
}

async fn serve(config: Config, settings: &Settings, reloader: Reloader, json: bool) -> Result<()> {
    // Listening starts before the daemon does, so that an early signal also stops it in order.
    let stop_requested = signal::stop_requested()?;
    if let Some(keys) = &config.token_keys {
        tracing::info!(
            keys = %keys.display(),
            "peers need tokens; `emberline token` mints one, to add to the URL as &token=…"
        );
    }
    let replay_files: Vec<_> = settings.replay.iter().filter(|path| path.is_file()).cloned().collect();
    for file in &replay_files {
        recordings::open_playable(file)?;
    }

    let daemon = Daemon::start(config)?;
    let site = Site {
        hosts: settings.http_hosts.clone(),
        origins: settings.allow_origins.clone(),
        is_open_to_all: settings.tokens == Tokens::Off,
    };
    let dashboard = Dashboard::start_as(settings.http, daemon.monitor(), site)
        .await
        .with_context(|| format!("cannot listen on {} (HTTP)", settings.http))?;
    let addresses = Addresses {
        url: daemon.url().to_string(),
        http: dashboard.url(),
        view: dashboard.view_url(Url::DEFAULT_STAGE),
        delayed: (settings.delay_seconds > 0.0).then(|| delayed_url(&daemon).to_string()),
        replays: replay_files.iter().map(|file| daemon.replay_url(file).to_string()).collect(),
    };
    addresses.print(json)?;
    tracing::info!(effects = reloader.library().names().count(), "ready");

    let stop = tokio::select! {
        stop = stop_requested => stop,
        () = reloader.run(&daemon) => Stop::Orderly,
    };
    let drain_seconds = match stop {
        Stop::Orderly => settings.drain_seconds,
        Stop::AtOnce => 0,
    };
    drain_and_stop(daemon, drain_seconds).await
}

fn delayed_url(daemon: &Daemon) -> Url {
    Url { stage: format!("{}{DELAYED_SUFFIX}", Url::DEFAULT_STAGE), ..daemon.url() }
}

/// Serves on for a while, unready, and then stops.
async fn drain_and_stop(daemon: Daemon, drain_seconds: u16) -> Result<()> {
    daemon.drain();
    tracing::info!(drain_seconds, "stopping");
    // A second signal cuts the wait short.
    _ = tokio::time::timeout(Duration::from_secs(drain_seconds.into()), signal::stop_requested()?).await;
    daemon.stop().await;
    Ok(())
}

/// Where a daemon that is ready can be reached.
#[derive(serde::Serialize)]
struct Addresses {
    /// The URL of the default stage.
    url: String,
    /// The URL of the dashboard.
    http: String,
    /// The URL of the page that shows the default stage in a browser.
    view: String,
    /// The URL of the default stage's delayed twin, if there is a delay.
    delayed: Option<String>,
    /// The URL of each recording that was named as a file.
    replays: Vec<String>,
}

impl Addresses {
    fn print(&self, json: bool) -> Result<()> {
        if json {
            return output::line(serde_json::to_value(self)?);
        }
        let Self { url, http, view, delayed, replays } = self;
        output::line(format_args!("url        {url}\ndashboard  {http}\nbrowser    {view}"))?;
        if let Some(url) = delayed {
            output::line(format_args!("delayed    {url}"))?;
        }
        for url in replays {
            output::line(format_args!("replay     {url}"))?;
        }
        Ok(())
    }
}
