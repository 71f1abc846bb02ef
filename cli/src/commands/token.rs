//! `emberline token` and `emberline keys`

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use emberline_daemon::{Grant, Keys, Role};

use crate::output;
use crate::settings::Settings;

/// Where the daemon's keys are.
#[derive(clap::Args)]
struct Place {
    /// The daemon's configuration file
    #[arg(long, value_name = "FILE", global = true, env = "EMBERLINE_CONFIG")]
    config: Option<PathBuf>,
    /// The daemon's state folder [default: `emberline` in the user's state folder]
    #[arg(long, value_name = "DIR", global = true)]
    state_dir: Option<PathBuf>,
}

impl Place {
    fn open(self) -> Result<(PathBuf, Keys)> {
        let mut settings = Settings::load_without_flags(self.config.as_deref())?;
        settings.state_dir = self.state_dir.or(settings.state_dir);
        let path = settings.token_keys_file()?;
        let keys =
            Keys::read_or_create(&path).with_context(|| format!("cannot use the token keys in {}", path.display()))?;
        Ok((path, keys))
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum RoleName {
    /// Send events
    Emit,
    /// Watch stages and recordings
    View,
    /// Use the dashboard, its API and the metrics
    Operate,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// What its holder may do; may be repeated
    #[arg(long = "role", value_name = "ROLE", required = true, value_delimiter = ',', ignore_case = true)]
    roles: Vec<RoleName>,
    /// The stage or recording that it is for; end it with * for all whose names start so
    #[arg(long, value_name = "NAME", default_value = emberline_transport::DEFAULT_STAGE)]
    stage: String,
    /// The layers that it covers [default: all with the role emit, and else only 0]
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = clap::value_parser!(u8).range(..64))]
    layers: Vec<u8>,
    /// The only name that a game server may send under
    #[arg(long, value_name = "NAME")]
    sender: Option<String>,
    /// How long it lasts, as 90s, 12h or 30d
    #[arg(long, value_name = "TIME", default_value = "12h", value_parser = humantime::parse_duration)]
    expires_in: Duration,
    #[command(flatten)]
    place: Place,
}

pub fn run(Arguments { roles, stage, layers, sender, expires_in, place }: Arguments) -> Result<()> {
    emberline_transport::check_name("stage", &stage).map_err(anyhow::Error::msg)?;
    ensure!(!stage.trim_end_matches('*').contains('*'), "a * may only end the stage's name");
    let layers = if layers.is_empty() && roles.contains(&RoleName::Emit) { Grant::everything().layers } else { layers };
    let role = |name| match name {
        RoleName::Emit => Role::Emit,
        RoleName::View => Role::View,
        RoleName::Operate => Role::Operate,
    };
    let expires = SystemTime::UNIX_EPOCH.elapsed()?.saturating_add(expires_in).as_secs();
    output::line(place.open()?.1.mint(&Grant {
        roles: roles.into_iter().map(role).collect(),
        stage,
        layers,
        sender,
        expires,
    })?)
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print their ids, oldest first
    List,
    /// Add a key, which signs new tokens; the older ones' tokens stay valid
    Rotate,
    /// Remove a key, which ends its tokens and their connections
    Retire {
        /// As `list` prints it
        id: String,
    },
}

#[derive(clap::Args)]
pub struct KeyArguments {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    place: Place,
}

pub fn keys(KeyArguments { action, place }: KeyArguments) -> Result<()> {
    let (path, mut keys) = place.open()?;
    let id = match action {
        Action::List => return keys.ids().try_for_each(output::line),
        Action::Rotate => keys.rotate()?,
        Action::Retire { id } => keys.retire(&id).map(|()| id).map_err(anyhow::Error::msg)?,
    };
    keys.write(&path).with_context(|| format!("cannot write {}", path.display()))?;
    output::line(id)
}
