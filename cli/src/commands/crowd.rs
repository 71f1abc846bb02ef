//! `emberline crowd`: watches a stage with many viewers that decode every frame and draw none.

use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::value_parser;
use emberline_transport::Url;

use crate::process::output;

/// The largest crowd, which is a little under a daemon's default limit of 4,096 connections.
pub(super) const VIEWERS_MAX: i64 = 4000;

#[derive(clap::Args)]
pub struct Arguments {
    /// The stage to watch
    url: Url,
    /// The number of viewers, each with a connection of its own
    #[arg(long, default_value_t = 200, value_parser = value_parser!(u16).range(1..=VIEWERS_MAX))]
    viewers: u16,
    /// How long to watch, after 2 s of settling
    #[arg(long, default_value_t = 10, value_parser = value_parser!(u32).range(1..=3600))]
    seconds: u32,
    /// Send events to this URL, of the same stage or its origin, and time them; they replace the stage's fog
    #[arg(long, value_name = "URL")]
    probe: Option<Url>,
    /// Print the measurements as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { url, viewers, seconds, probe, json }: Arguments) -> Result<()> {
    let duration = Duration::from_secs(seconds.into());
    // `bench fanout` runs this command, and waits for this line of its log.
    let on_connected = || tracing::info!(viewers, "connected");
    let outcome = emberline_bench::crowd::run(&url, viewers.into(), duration, probe, on_connected);
    output::report(&outcome.map_err(|error| anyhow!("{error}"))?, json)
}
