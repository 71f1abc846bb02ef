//! `emberline token`: mints an access token.

use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use emberline_daemon::{Grant, Role};

use super::keys::KeyFileFlags;
use crate::process::output;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum RoleName {
    /// Send events
    Emit,
    /// Watch stages and recordings
    View,
    /// Use the dashboard, its API and the metrics
    Operate,
}

impl From<RoleName> for Role {
    fn from(name: RoleName) -> Self {
        match name {
            RoleName::Emit => Self::Emit,
            RoleName::View => Self::View,
            RoleName::Operate => Self::Operate,
        }
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    /// What the token's holder may do; may be repeated
    #[arg(long = "role", value_name = "ROLE", required = true, value_delimiter = ',', ignore_case = true)]
    roles: Vec<RoleName>,
    /// The stage or recording that the token is for; end it with * for all whose names start so
    #[arg(long, value_name = "NAME", default_value = emberline_transport::DEFAULT_STAGE)]
    stage: String,
    /// The layers that the token covers [default: all with the role emit, and else only 0]
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = clap::value_parser!(u8).range(..64))]
    layers: Vec<u8>,
    /// The only name that a game server may send under
    #[arg(long, value_name = "NAME")]
    sender: Option<String>,
    /// How long the token lasts, as 90s, 12h or 30d
    #[arg(long, value_name = "TIME", default_value = "12h", value_parser = humantime::parse_duration)]
    expires_in: Duration,
    #[command(flatten)]
    key_file: KeyFileFlags,
}

pub fn run(Arguments { roles, stage, mut layers, sender, expires_in, key_file }: Arguments) -> Result<()> {
    emberline_transport::check_name("stage", &stage).map_err(anyhow::Error::msg)?;
    ensure!(!stage.trim_end_matches('*').contains('*'), "a * may only end the stage's name");
    if layers.is_empty() && roles.contains(&RoleName::Emit) {
        layers = Grant::everything().layers;
    }
    let now = SystemTime::UNIX_EPOCH.elapsed()?;
    let grant = Grant {
        roles: roles.into_iter().map(Role::from).collect(),
        stage,
        layers,
        sender,
        expires: now.saturating_add(expires_in).as_secs(),
    };
    let token = key_file.open()?.keys.mint(&grant)?;
    output::line(token)
}
