//! `emberline serve`

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use emberline_daemon::{Config, DELAYED_SUFFIX, Daemon, Keys, Recording};
use emberline_dashboard::Dashboard;
use emberline_recording::{Destination, Folder};
use emberline_transport::Url;

use crate::config_file::{ConfigFile, Recordings, Tokens, checked_delay, state_dir};
use crate::saves::Saves;
use crate::shelves::Shelves;
use crate::{output, reloading, signal};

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
    /// A name that the dashboard is reached by, beside addresses and localhost; may be repeated
    #[arg(long = "http-host", value_name = "NAME")]
    http_hosts: Vec<String>,
    /// When to ask for tokens, which `emberline token` mints [default: auto]
    #[arg(long, value_name = "WHEN", ignore_case = true)]
    tokens: Option<Tokens>,
    /// A PEM certificate chain, in place of the self-signed one; it is reloaded when it changes
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
    /// Its PEM key [default: in the same file]
    #[arg(long, value_name = "FILE")]
    certificate_key: Option<PathBuf>,
    /// An effect file, a folder of them or a pack, which is reloaded when it changes; may be repeated, and later ones win
    #[arg(long, value_name = "PATH")]
    effects: Vec<PathBuf>,
    /// Where the certificate and the token keys are kept [default: `emberline` in the user's state folder]
    #[arg(long, value_name = "DIR")]
    state_dir: Option<PathBuf>,
    /// Record each stage to files in this folder
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// Record a stage only once a game server or an operator asks
    #[arg(long)]
    record_on_demand: bool,
    /// Serve a recording, or a folder's, each as a stage with its file's name; may be repeated
    #[arg(long, value_name = "PATH")]
    replay: Vec<PathBuf>,
    /// Also serve each stage this much later, to spectators, as STAGE.delayed
    #[arg(long, value_name = "SECONDS", value_parser = delay)]
    delay: Option<f64>,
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

fn delay(text: &str) -> Result<f64, &'static str> {
    checked_delay(crate::recordings::seconds(text).unwrap_or(f64::NAN))
}

fn recording(settings: Recordings, state_dir: &std::path::Path) -> Result<Option<Recording>> {
    let Recordings { dir, automatic, file_bytes_max, file_seconds_max, total_bytes_max, rewind_seconds } = settings;
    let Some(path) = dir else {
        anyhow::ensure!(automatic, "recording on demand needs a folder; give one with --record");
        return Ok(None);
    };
    let folder = Folder {
        path,
        keeper: emberline_daemon::keeper(state_dir)
            .with_context(|| format!("cannot use the state folder {}", state_dir.display()))?,
        file_bytes_max: file_bytes_max.get(),
        file_seconds_max: file_seconds_max.get(),
        total_bytes_max: total_bytes_max.map(Into::into),
    };
    Ok(Some(Recording { destination: Destination::Folder(folder), automatic, rewind_seconds }))
}

pub fn run(arguments: Arguments) -> Result<()> {
    let file = arguments.config.as_deref().map_or_else(|| Ok(ConfigFile::default()), ConfigFile::read)?;

    let paths = if arguments.effects.is_empty() { file.effects } else { arguments.effects };
    for path in paths.iter().filter(|path| !path.is_dir()) {
        match emberline_effects::pack::confirm_pending(path) {
            Ok(true) => tracing::info!("the pack that was pending is now {}", path.display()),
            Ok(false) => {}
            Err(error) => tracing::warn!("{error}; it stays pending"),
        }
    }
    let (saves, shelves) = (reloading::watch(&paths), Shelves::read(&paths)?);
    let library = shelves.library();
    shelves.warn_of_gaps(&library);
    let state_dir = state_dir(arguments.state_dir.or(file.state_dir))?;
    let listen = arguments.listen.or(file.listen).unwrap_or((Ipv4Addr::LOCALHOST, LISTEN_PORT).into());
    let http = arguments.http.or(file.http).unwrap_or((Ipv4Addr::LOCALHOST, HTTP_PORT).into());
    let needs_tokens = arguments.tokens.unwrap_or(file.tokens).are_needed(&[listen, http]);
    let (chain, key) = (arguments.certificate.or(file.certificate), arguments.certificate_key.or(file.certificate_key));
    anyhow::ensure!(
        chain.is_some() || key.is_none(),
        "a certificate's key needs its certificate; give it with --certificate"
    );
    let (dir, automatic) =
        (arguments.record.or(file.recording.dir), file.recording.automatic && !arguments.record_on_demand);
    let config = Config {
        recording: recording(Recordings { dir, automatic, ..file.recording }, &state_dir)?,
        replays: if arguments.replay.is_empty() { file.replay } else { arguments.replay },
        delay_seconds: arguments.delay.unwrap_or(file.delay_seconds),
        listen,
        certificate: chain.map(|chain| [chain.clone(), key.unwrap_or(chain)]),
        token_keys: needs_tokens.then(|| file.token_keys.unwrap_or_else(|| state_dir.join(Keys::FILE_NAME))),
        state_dir: Some(state_dir),
        library: Arc::new(library),
        rate: file.tick_rate,
        seed: file.seed,
        threads: file.threads.into(),
        limits: file.limits,
    };
    let hosts = if arguments.http_hosts.is_empty() { file.http_hosts } else { arguments.http_hosts };
    tokio::runtime::Runtime::new()?.block_on(serve(config, http, &hosts, arguments.json, saves, shelves))
}

async fn serve(
    config: Config,
    http: SocketAddr,
    hosts: &[String],
    json: bool,
    saves: Saves,
    shelves: Shelves,
) -> Result<()> {
    let stop = signal::stop_requested()?;
    if let Some(keys) = &config.token_keys {
        tracing::info!(keys = %keys.display(), "peers need tokens; `emberline token` mints one, to add to the URL as &token=…");
    }
    let (effects, digest) = (config.library.names().count(), config.library.digest());
    let (files, delays) =
        (config.replays.iter().filter(|path| path.is_file()).cloned().collect::<Vec<_>>(), config.delay_seconds > 0.0);
    files.iter().try_for_each(|file| crate::recordings::open_playable(file).map(drop))?;
    let daemon = Daemon::start(config)?;
    let delayed =
        delays.then(|| Url { stage: format!("{}{DELAYED_SUFFIX}", Url::DEFAULT_STAGE), ..daemon.url() }.to_string());
    let replays: Vec<_> = files.iter().map(|file| daemon.replay_url(file).to_string()).collect();
    let dashboard = Dashboard::start_as(http, daemon.monitor(), hosts)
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
    tracing::info!(effects, "ready");
    tokio::select! {
        () = stop => {}
        () = reloading::follow(saves, shelves, digest, &daemon) => {}
    }
    tracing::info!("stopping");
    daemon.stop().await;
    Ok(())
}
