//! `emberline serve`

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use emberline_daemon::{Config, Daemon};
use emberline_dashboard::Dashboard;

use crate::config_file::ConfigFile;
use crate::{effects, output, signal};

const LISTEN_PORT: u16 = 4700;
const HTTP_PORT: u16 = 4701;

#[derive(clap::Args)]
pub struct Arguments {
    /// A TOML file of these settings, the tick rate and limits (see docs/operating.md); flags win over it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The UDP address for game servers and viewers; port 0 picks a free one [default: 127.0.0.1:4700]
    #[arg(long, value_name = "ADDR", value_parser = address)]
    listen: Option<SocketAddr>,
    /// The TCP address of the dashboard; port 0 picks a free one [default: 127.0.0.1:4701]
    #[arg(long, value_name = "ADDR", value_parser = address)]
    http: Option<SocketAddr>,
    /// An effect file or a folder of them, beside the starter effects; may be repeated, and later ones win
    #[arg(long, value_name = "PATH")]
    effects: Vec<PathBuf>,
    /// Where the certificate is kept [default: `emberline` in the user's state folder]
    #[arg(long, value_name = "DIR")]
    state_dir: Option<PathBuf>,
    /// When ready, print one line of JSON with `url` and `http`
    #[arg(long)]
    json: bool,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    text.to_lowercase()
        .replace("localhost", "127.0.0.1")
        .parse()
        .map_err(|_| "write an address and a port, as 127.0.0.1:4700 or [::1]:4700")
}

pub fn run(arguments: Arguments) -> Result<()> {
    let file = arguments.config.as_deref().map_or_else(|| Ok(ConfigFile::default()), ConfigFile::read)?;

    let paths = if arguments.effects.is_empty() { file.effects } else { arguments.effects };
    let library = effects::library_with(effects::read_all(&paths)?);
    let user_folder = || Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("emberline"));
    let state_dir = arguments.state_dir.or(file.state_dir).or_else(user_folder);
    let config = Config {
        listen: arguments.listen.or(file.listen).unwrap_or((Ipv4Addr::LOCALHOST, LISTEN_PORT).into()),
        state_dir: Some(state_dir.context("this user has no state folder; give one with --state-dir")?),
        library: Arc::new(library),
        rate: file.tick_rate,
        seed: file.seed,
        threads: file.threads.into(),
        limits: file.limits,
    };
    let http = arguments.http.or(file.http).unwrap_or((Ipv4Addr::LOCALHOST, HTTP_PORT).into());
    tokio::runtime::Runtime::new()?.block_on(serve(config, http, arguments.json))
}

async fn serve(config: Config, http: SocketAddr, json: bool) -> Result<()> {
    let stop = signal::stop_requested()?;
    for address in [config.listen, http].into_iter().filter(|address| !address.ip().is_loopback()) {
        tracing::warn!(%address, "anyone who can reach this address may use it: the daemon checks no tokens");
    }
    let effects = config.library.names().count();
    let daemon = Daemon::start(config)?;
    let dashboard =
        Dashboard::start(http, daemon.monitor()).await.with_context(|| format!("cannot listen on {http} (HTTP)"))?;
    let (url, http) = (daemon.url().to_string(), dashboard.url());
    match json {
        true => output::line(serde_json::json!({ "url": url, "http": http }))?,
        false => output::line(format_args!("url        {url}\ndashboard  {http}"))?,
    }
    tracing::info!(effects, "ready");
    stop.await;
    tracing::info!("stopping");
    daemon.stop().await;
    Ok(())
}
