//! A daemon's settings. Each source wins over the one before: the defaults, a TOML file, the environment, flags.

mod environment;
mod flags;

use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use emberline_daemon::{Advertised, Config, Keys, Limits, Recording, RelayRole, RelaySettings};
use emberline_effects::{Library, Units};
use emberline_proto::TickRate;
use emberline_recording::{Destination, Folder};
use serde::{Deserialize, Serialize};

pub use self::flags::Flags;
use crate::logging::LogFormat;

const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Checked before the rest is read.
    version: u32,
    #[serde(deserialize_with = "address")]
    pub listen: SocketAddr,
    pub advertise: Option<Advertised>,
    #[serde(deserialize_with = "address")]
    pub http: SocketAddr,
    pub http_hosts: Vec<String>,
    pub tokens: Tokens,
    pub token_keys: Option<PathBuf>,
    pub certificate: Option<PathBuf>,
    pub certificate_key: Option<PathBuf>,
    pub effects: Vec<PathBuf>,
    #[serde(deserialize_with = "crate::scale::deserialize_ratio")]
    metres_per_unit: f64,
    #[serde(deserialize_with = "crate::scale::deserialize_ratio")]
    pixels_per_metre: f64,
    pub state_dir: Option<PathBuf>,
    #[serde(deserialize_with = "tick_rate", serialize_with = "per_second")]
    pub tick_rate: TickRate,
    pub seed: u64,
    pub threads: u8,

    pub replay: Vec<PathBuf>,
    #[serde(deserialize_with = "delay")]
    pub delay_seconds: f64,
    pub drain_seconds: u16,
    pub log_format: LogFormat,
    pub recording: Recordings,
    pub relay: RelaySettings,
    pub limits: Limits,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: VERSION,
            listen: (Ipv4Addr::LOCALHOST, 4700).into(),
            advertise: None,
            http: (Ipv4Addr::LOCALHOST, 4701).into(),
            http_hosts: Vec::new(),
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
            threads: 0,
            replay: Vec::new(),
            delay_seconds: 0.0,
            drain_seconds: 0,
            log_format: LogFormat::default(),
            recording: Recordings::default(),
            relay: RelaySettings::default(),
            limits: Limits::default(),
        }
    }
}

/// When a daemon asks for tokens.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Tokens {
    /// If either address is beyond loopback, or either port is given a host name
    #[default]
    Auto,
    /// Always
    Required,
    /// Never: anyone who can reach it may do anything
    Off,
}

impl Tokens {
    /// Whether a daemon on these addresses, and reached by these names, asks for them.
    pub fn are_needed(self, addresses: &[SocketAddr], hosts: &[String]) -> bool {
        // A daemon on loopback has a name only if a proxy leads to it.
        let is_exposed =
            !hosts.is_empty() || addresses.iter().any(|address| !address.ip().to_canonical().is_loopback());
        if is_exposed && self == Self::Off {
            tracing::warn!("tokens are off: anyone who can reach the daemon may send events, watch and operate it");
        }
        self == Self::Required || (self == Self::Auto && is_exposed)
    }
}

/// The one given, or else the user's.
fn state_dir(given: Option<PathBuf>) -> Result<PathBuf> {
    let users = || Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("emberline"));
    given.or_else(users).context("this user has no state folder; give one with --state-dir")
}

/// The table `[recording]`.
#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recordings {
    pub dir: Option<PathBuf>,
    pub automatic: bool,
    pub file_bytes_max: NonZeroU64,
    pub file_seconds_max: NonZeroU64,
    pub total_bytes_max: Option<NonZeroU64>,
    pub free_bytes_min: u64,
    pub rewind_seconds: u32,
}

impl Default for Recordings {
    fn default() -> Self {
        let [file_bytes_max, file_seconds_max] =
            [2 << 30, 4 * 3600].map(|limit| NonZeroU64::new(limit).expect("it is not 0"));
        Self {
            dir: None,
            automatic: true,
            file_bytes_max,
            file_seconds_max,
            total_bytes_max: None,
            free_bytes_min: 512 << 20,
            rewind_seconds: 600,
        }
    }
}

impl Recordings {
    fn resolve(&self, state_dir: &Path) -> Result<Option<Recording>> {
        let Some(path) = self.dir.clone() else { return Ok(None) };
        let folder = Folder {
            path,
            keeper: emberline_daemon::keeper(state_dir)
                .with_context(|| format!("cannot use the state folder {}", state_dir.display()))?,
            file_bytes_max: self.file_bytes_max.get(),
            file_seconds_max: self.file_seconds_max.get(),
            total_bytes_max: self.total_bytes_max.map(Into::into),
            free_bytes_min: self.free_bytes_min,
        };
        Ok(Some(Recording {
            destination: Destination::Folder(folder),
            automatic: self.automatic,
            rewind_seconds: self.rewind_seconds,
        }))
    }
}

fn checked_delay(seconds: f64) -> Result<f64, &'static str> {
    (0.0..=3600.0).contains(&seconds).then_some(seconds).ok_or("it must be from 0 to 3600 seconds")
}

fn delay<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    checked_delay(f64::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

fn tick_rate<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<TickRate, D::Error> {
    let (low, high) = TickRate::RANGE.into_inner();
    TickRate::new(u32::deserialize(deserializer)?)
        .ok_or_else(|| serde::de::Error::custom(format!("it must be from {low} to {high}")))
}

fn per_second<S: serde::Serializer>(rate: &TickRate, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u32(rate.per_second())
}

fn address<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<SocketAddr, D::Error> {
    flags::address(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

impl Settings {
    /// Those of a file, if there is one, and of the environment; and doubts about the environment's other variables.
    pub fn read(file: Option<&Path>) -> Result<(Self, Vec<String>)> {
        let file = file.map_or_else(|| Ok(Self::default()), Self::read_file)?;
        let variables =
            std::env::vars_os().map(|pair| <[_; 2]>::from(pair).map(|text| text.to_string_lossy().into_owned()));
        let (mut settings, lints) = environment::apply(file, variables)?;
        settings.expand_home();
        Ok((settings, lints))
    }

    /// The scale of other tools' files among the effects.
    pub fn units(&self) -> Units {
        Units { metres_per_unit: self.metres_per_unit, pixels_per_metre: self.pixels_per_metre }
    }

    /// Finds those that contradict one another.
    fn check(&self) -> Result<()> {
        ensure!(
            self.certificate.is_some() || self.certificate_key.is_none(),
            "a certificate's key needs its certificate; give it with --certificate"
        );
        ensure!(
            self.recording.dir.is_some() || self.recording.automatic,
            "recording on demand needs a folder; give one with --record"
        );
        ensure!(
            self.relay.role != RelayRole::Edge
                || ((self.recording.dir.is_none() || !self.recording.automatic) && self.delay_seconds == 0.0),
            "an edge neither records nor delays; set those on the origin"
        );
        self.relay.check().map_err(|cause| anyhow::anyhow!("cannot use the relay: {cause}"))
    }

    pub fn token_keys(&self) -> Result<PathBuf> {
        self.token_keys.clone().map_or_else(|| Ok(state_dir(self.state_dir.clone())?.join(Keys::FILE_NAME)), Ok)
    }

    pub fn daemon(&self, library: Arc<Library>) -> Result<Config> {
        let state_dir = state_dir(self.state_dir.clone())?;
        let advertised = self.advertise.clone().unwrap_or_default();
        let mut public_hosts = self.http_hosts.clone();
        public_hosts.extend(advertised.host.clone().filter(|_| advertised.is_beyond_loopback()));
        Ok(Config {
            recording: self.recording.resolve(&state_dir)?,
            replays: self.replay.clone(),
            delay_seconds: self.delay_seconds,
            listen: self.listen,
            advertised,
            certificate: self
                .certificate
                .clone()
                .map(|chain| [chain.clone(), self.certificate_key.clone().unwrap_or(chain)]),
            token_keys: self
                .tokens
                .are_needed(&[self.listen, self.http], &public_hosts)
                .then(|| self.token_keys())
                .transpose()?,
            state_dir: Some(state_dir),
            library,
            rate: self.tick_rate,
            seed: self.seed,
            threads: self.threads.into(),
            limits: self.limits,
            relay: self.relay.clone(),
        })
    }

    fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let lists = self.effects.iter_mut().chain(&mut self.replay);
        let single = [
            &mut self.state_dir,
            &mut self.recording.dir,
            &mut self.token_keys,
            &mut self.certificate,
            &mut self.certificate_key,
        ];
        lists.chain(single.into_iter().flatten()).chain(self.relay.paths())
    }

    /// No shell has seen a file or a unit's variables, and none expands the `~` of `--record=~/matches`.
    fn expand_home(&mut self) {
        let Some(home) = dirs::home_dir() else { return };
        for path in self.paths() {
            if let Ok(within) = path.strip_prefix("~") {
                *path = home.join(within);
            }
        }
    }

    /// Its paths are taken from its own folder.
    fn read_file(path: &Path) -> Result<Self> {
        let mut file: Self = emberline_effects::read_toml(path, VERSION)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        file.expand_home();
        for path in file.paths() {
            *path = folder.join(&path);
        }
        Ok(file)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_address_beyond_loopback_needs_tokens_unless_they_are_off() {
        for (address, is_exposed) in
            [("127.0.0.1:1", false), ("[::1]:1", false), ("0.0.0.0:1", true), ("[::]:1", true), ("192.0.2.1:1", true)]
        {
            let addresses = ["127.0.0.1:1", address].map(|address| address.parse().unwrap());
            assert_eq!(
                [Tokens::default(), Tokens::Required, Tokens::Off].map(|tokens| tokens.are_needed(&addresses, &[])),
                [is_exposed, true, false]
            );
        }
    }
}
