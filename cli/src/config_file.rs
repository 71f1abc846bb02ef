//! The file that `serve --config` reads. Flags win over it.

use std::net::SocketAddr;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use emberline_daemon::Limits;
use emberline_proto::TickRate;
use serde::Deserialize;

const VERSION: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConfigFile {
    /// Checked before the rest is read.
    version: u32,
    pub listen: Option<SocketAddr>,
    pub http: Option<SocketAddr>,
    pub http_hosts: Vec<String>,
    pub tokens: Tokens,
    pub token_keys: Option<PathBuf>,
    pub certificate: Option<PathBuf>,
    pub certificate_key: Option<PathBuf>,
    pub effects: Vec<PathBuf>,
    pub state_dir: Option<PathBuf>,
    #[serde(deserialize_with = "tick_rate")]
    pub tick_rate: TickRate,
    pub seed: u64,
    pub threads: u8,
    pub limits: Limits,
    pub replay: Vec<PathBuf>,
    #[serde(deserialize_with = "delay")]
    pub delay_seconds: f64,
    pub recording: Recordings,
}

/// When a daemon asks for tokens.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Tokens {
    /// If either address is beyond loopback
    #[default]
    Auto,
    /// Always, as behind a proxy
    Required,
    /// Never: anyone who can reach it may do anything
    Off,
}

impl Tokens {
    /// Whether a daemon on these addresses asks for them.
    pub fn are_needed(self, addresses: &[SocketAddr]) -> bool {
        let is_exposed = addresses.iter().any(|address| !address.ip().to_canonical().is_loopback());
        if is_exposed && self == Self::Off {
            tracing::warn!("tokens are off: anyone who can reach the daemon may send events, watch and operate it");
        }
        self == Self::Required || (self == Self::Auto && is_exposed)
    }
}

/// The one given, or else the user's.
pub fn state_dir(given: Option<PathBuf>) -> Result<PathBuf> {
    let users = || Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("emberline"));
    given.or_else(users).context("this user has no state folder; give one with --state-dir")
}

/// The table `[recording]`.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recordings {
    pub dir: Option<PathBuf>,
    pub automatic: bool,
    pub file_bytes_max: NonZeroU64,
    pub file_seconds_max: NonZeroU64,
    pub total_bytes_max: Option<NonZeroU64>,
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
            rewind_seconds: 600,
        }
    }
}

pub fn checked_delay(seconds: f64) -> Result<f64, &'static str> {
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

impl ConfigFile {
    /// Its paths are taken from its own folder.
    pub fn read(path: &Path) -> Result<Self> {
        let mut file: Self = emberline_effects::read_toml(path, VERSION)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let paths =
            file.effects.iter_mut().chain(&mut file.state_dir).chain(&mut file.replay).chain(&mut file.recording.dir);
        paths
            .chain(&mut file.token_keys)
            .chain(&mut file.certificate)
            .chain(&mut file.certificate_key)
            .for_each(|relative| *relative = folder.join(&relative));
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
                [Tokens::default(), Tokens::Required, Tokens::Off].map(|tokens| tokens.are_needed(&addresses)),
                [is_exposed, true, false]
            );
        }
    }
}
