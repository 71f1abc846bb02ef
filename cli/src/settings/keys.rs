//! Every setting, with its default. A field's name is its key in the file, and gives the name of its variable.

use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroU64;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use emberline_daemon::{Advertised, Config, Keys, Limits, RelayRole, RelaySettings};
use emberline_dashboard::Origin;
use emberline_effects::Units;
use emberline_proto::{TickRate, limits};
use serde::{Deserialize, Serialize};

use super::values::{self, Tokens};
use crate::effects::scale;
use crate::process::logging::LogFormat;

/// The newest version of the settings file that this release reads.
pub(super) const FILE_VERSION: u32 = 1;

/// All of a daemon's settings. `docs/configuration.md` lists them.
#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The version of the file's format, which is checked before the rest of the file is read.
    version: u32,
    /// The UDP address for game servers and viewers.
    #[serde(deserialize_with = "values::deserialize_address")]
    pub listen: SocketAddr,
    /// Whether native clients that cannot use UDP are taken on the TCP port of `listen`'s number, by WebSocket.
    pub listen_tcp: bool,
    /// The host and port by which peers reach `listen`, if they do not reach it directly.
    pub advertise: Option<Advertised>,
    /// The TCP address of the dashboard.
    #[serde(deserialize_with = "values::deserialize_address")]
    pub http: SocketAddr,
    /// The names that the dashboard is reached by, beside addresses and `localhost`.
    pub http_hosts: Vec<String>,
    /// A PEM certificate chain with which the HTTP port serves TLS.
    pub http_certificate: Option<PathBuf>,
    /// That certificate's PEM key, if it is not in the certificate's own file.
    pub http_certificate_key: Option<PathBuf>,
    /// The other sites whose pages may connect.
    pub allow_origins: Vec<Origin>,
    /// When the daemon asks peers for tokens.
    pub tokens: Tokens,
    /// The file of the keys that sign tokens, if it is not the one in the state folder.
    pub token_keys: Option<PathBuf>,
    /// A PEM certificate chain to use in place of the self-signed certificate.
    pub certificate: Option<PathBuf>,
    /// The certificate's PEM key, if it is not in the certificate's own file.
    pub certificate_key: Option<PathBuf>,
    /// The effect files, folders and packs to serve beside the starter effects. Later ones win.
    pub effects: Vec<PathBuf>,
    /// The size of a 3D tool's unit in metres.
    #[serde(deserialize_with = "scale::deserialize_ratio")]
    metres_per_unit: f64,
    /// The scale of libGDX, Cocos and Starling files.
    #[serde(deserialize_with = "scale::deserialize_ratio")]
    pixels_per_metre: f64,
    /// The folder that keeps the certificate and the token keys, if it is not the user's state folder.
    pub state_dir: Option<PathBuf>,
    /// How many times a second each stage ticks.
    #[serde(deserialize_with = "values::deserialize_tick_rate", serialize_with = "values::serialize_tick_rate")]
    pub tick_rate: TickRate,
    /// The seed of the stages' random numbers.
    pub seed: u64,
    /// How many variants of each effect its spawns take in turn; 0 simulates every instance afresh.
    pub variants: u32,
    /// The number of threads that busy stages divide their work among; 0 is one for each core.
    pub threads: u8,
    /// The recordings to serve as stages, and folders of them.
    pub replay: Vec<PathBuf>,
    /// How much later each stage is also served to spectators; 0 serves no delayed stage.
    #[serde(deserialize_with = "values::deserialize_delay")]
    pub delay_seconds: f64,
    /// How long the daemon goes on serving, unready, after it has been asked to stop.
    pub drain_seconds: u16,
    /// How the log is written to standard error.
    pub log_format: LogFormat,
    /// The table `[recording]`.
    pub recording: RecordingSettings,
    /// The table `[relay]`.
    pub relay: RelaySettings,
    /// The table `[limits]`.
    pub limits: Limits,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: FILE_VERSION,
            listen: (Ipv4Addr::LOCALHOST, 4700).into(),
            listen_tcp: true,
            advertise: None,
            http: (Ipv4Addr::LOCALHOST, 4701).into(),
            http_hosts: Vec::new(),
            http_certificate: None,
            http_certificate_key: None,
            allow_origins: Vec::new(),
            tokens: Tokens::default(),
            token_keys: None,
            certificate: None,
            certificate_key: None,
            effects: Vec::new(),
            metres_per_unit: Units::default().metres_per_unit,
            pixels_per_metre: Units::default().pixels_per_metre,
            state_dir: None,
            tick_rate: TickRate::default(),
            seed: 0,
            variants: Config::VARIANTS_DEFAULT,
            threads: 0,
            replay: Vec::new(),
            delay_seconds: 0.0,
            drain_seconds: 0,
            log_format: LogFormat::default(),
            recording: RecordingSettings::default(),
            relay: RelaySettings::default(),
            limits: Limits::default(),
        }
    }
}

/// The settings that say whether, where and how much a daemon records.
#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct RecordingSettings {
    /// The folder that stages are recorded to. Without one, nothing is recorded.
    pub dir: Option<PathBuf>,
    /// Whether every stage is recorded, and not only those that a game server or an operator asks for.
    pub automatic: bool,
    /// The size at which a stage's recording goes on in a new file.
    pub file_bytes_max: NonZeroU64,
    /// The length at which a stage's recording goes on in a new file.
    pub file_seconds_max: NonZeroU64,
    /// The most that the daemon's recordings may take together.
    pub total_bytes_max: Option<NonZeroU64>,
    /// Recording stops while the disk has less free space than this.
    pub free_bytes_min: u64,
    /// How far back a viewer may rewind a stage that is being recorded.
    pub rewind_seconds: u32,
}

impl Default for RecordingSettings {
    fn default() -> Self {
        Self {
            dir: None,
            automatic: true,
            file_bytes_max: NonZeroU64::new(2 << 30).expect("it is not 0"),
            file_seconds_max: NonZeroU64::new(4 * 3600).expect("it is not 0"),
            total_bytes_max: None,
            free_bytes_min: 512 << 20,
            rewind_seconds: 600,
        }
    }
}

impl Settings {
    /// The scale of other tools' files among the effects.
    pub fn units(&self) -> Units {
        Units { metres_per_unit: self.metres_per_unit, pixels_per_metre: self.pixels_per_metre }
    }

    /// The state folder that was given, or else the user's.
    pub(super) fn state_folder(&self) -> Result<PathBuf> {
        if let Some(given) = &self.state_dir {
            return Ok(given.clone());
        }
        let users_folder = dirs::state_dir().or_else(dirs::data_local_dir);
        let users_folder = users_folder.context("this user has no state folder; give one with --state-dir")?;
        Ok(users_folder.join("emberline"))
    }

    /// The file of the keys that sign tokens: the one that was given, or else the one in the state folder.
    pub fn token_keys_file(&self) -> Result<PathBuf> {
        match &self.token_keys {
            Some(given) => Ok(given.clone()),
            None => Ok(self.state_folder()?.join(Keys::FILE_NAME)),
        }
    }

    /// Every setting that names a file or a folder.
    pub(super) fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let listed = self.effects.iter_mut().chain(&mut self.replay);
        let optional = [
            &mut self.state_dir,
            &mut self.recording.dir,
            &mut self.token_keys,
            &mut self.certificate,
            &mut self.certificate_key,
            &mut self.http_certificate,
            &mut self.http_certificate_key,
        ];
        listed.chain(optional.into_iter().flatten()).chain(self.relay.paths())
    }

    /// Fails if a setting is past its limit, or some contradict one another.
    pub(super) fn check(&self) -> Result<()> {
        ensure!(
            self.variants <= limits::VARIANTS_MAX,
            "variants is {}; it may be at most {}",
            self.variants,
            limits::VARIANTS_MAX
        );
        ensure!(
            self.certificate.is_some() || self.certificate_key.is_none(),
            "a certificate's key needs its certificate; give it with --certificate"
        );
        ensure!(
            self.http_certificate.is_some() || self.http_certificate_key.is_none(),
            "the HTTP port's key needs its certificate; give it with --http-certificate"
        );
        ensure!(
            self.recording.dir.is_some() || self.recording.automatic,
            "recording on demand needs a folder; give one with --record"
        );
        if self.relay.role == RelayRole::Edge {
            let records = self.recording.dir.is_some() && self.recording.automatic;
            ensure!(
                !records && self.delay_seconds == 0.0,
                "an edge neither records nor delays; set those on the origin"
            );
        }
        self.relay.check().map_err(|cause| anyhow!("cannot use the relay: {cause}"))
    }
}
