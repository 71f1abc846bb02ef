//! The file that `serve --config` reads. Flags win over it.

use std::net::SocketAddr;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use anyhow::Result;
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
        paths.for_each(|relative| *relative = folder.join(&relative));
        Ok(file)
    }
}
