//! The flags of `serve` and `config`.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::Result;

use super::{Settings, Tokens, checked_delay};
use crate::logging::LogFormat;
use crate::scale::Scale;

#[derive(clap::Args)]
pub struct Flags {
    /// A TOML file of these settings and more; EMBERLINE_* variables win over it, and flags over both
    #[arg(long, value_name = "FILE", env = "EMBERLINE_CONFIG")]
    config: Option<PathBuf>,
    /// The UDP address for game servers and viewers; port 0 picks a free one [default: 127.0.0.1:4700]
    #[arg(long, value_name = "ADDR", value_parser = address)]
    listen: Option<SocketAddr>,
    /// The host, the port or both by which peers reach that address, as fx.example.com:443 or :4710; a host turns tokens on
    #[arg(long, value_name = "ADDR")]
    advertise: Option<emberline_daemon::Advertised>,
    /// The TCP address of the dashboard; port 0 picks a free one [default: 127.0.0.1:4701]
    #[arg(long, value_name = "ADDR", value_parser = address)]
    http: Option<SocketAddr>,
    /// A name that the dashboard is reached by, beside addresses and localhost, which turns tokens on; may be repeated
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
    #[command(flatten)]
    scale: Scale,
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
    /// Publish stages to NATS, or serve those that others publish
    #[arg(long, value_name = "ROLE", ignore_case = true, value_parser = ["origin", "edge", "off"])]
    relay: Option<String>,
    /// A NATS server for the relay; may be repeated [default: nats://127.0.0.1:4222]
    #[arg(long, value_name = "URL")]
    nats: Vec<String>,
    /// How logs are written to standard error [default: text]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    log_format: Option<LogFormat>,
}

pub(super) fn address(text: &str) -> Result<SocketAddr, &'static str> {
    text.to_lowercase()
        .replace("localhost", "127.0.0.1")
        .parse()
        .map_err(|_| "write an address and a port, as 127.0.0.1:4700 or [::1]:4700")
}

fn delay(text: &str) -> Result<f64, &'static str> {
    checked_delay(crate::recordings::seconds(text).unwrap_or(f64::NAN))
}

impl Flags {
    /// The file, the environment and the flags together. It starts the log, whose format is among them.
    pub fn settings(self) -> Result<Settings> {
        fn listed<T>(given: Vec<T>, otherwise: Vec<T>) -> Vec<T> {
            if given.is_empty() { otherwise } else { given }
        }
        let (mut base, lints) = Settings::read(self.config.as_deref())?;
        let units = self.scale.over(base.units());
        base.recording.dir = self.record.or(base.recording.dir);
        base.recording.automatic &= !self.record_on_demand;
        base.relay.servers = listed(self.nats, base.relay.servers);
        base.relay.role =
            self.relay.map_or(Ok(base.relay.role), |role| serde_json::from_value(role.to_lowercase().into()))?;
        let mut settings = Settings {
            listen: self.listen.unwrap_or(base.listen),
            advertise: self.advertise.or(base.advertise),
            http: self.http.unwrap_or(base.http),
            http_hosts: listed(self.http_hosts, base.http_hosts),
            tokens: self.tokens.unwrap_or(base.tokens),
            certificate: self.certificate.or(base.certificate),
            certificate_key: self.certificate_key.or(base.certificate_key),
            effects: listed(self.effects, base.effects),
            metres_per_unit: units.metres_per_unit,
            pixels_per_metre: units.pixels_per_metre,
            state_dir: Some(super::state_dir(self.state_dir.or(base.state_dir))?),
            replay: listed(self.replay, base.replay),
            delay_seconds: self.delay.unwrap_or(base.delay_seconds),
            log_format: self.log_format.unwrap_or(base.log_format),
            ..base
        };
        settings.expand_home();
        crate::logging::start(settings.log_format);
        lints.iter().for_each(|doubt| tracing::warn!("{doubt}"));
        settings.check().map(|()| settings)
    }
}
