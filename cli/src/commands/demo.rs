//! `emberline demo`

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use emberline_daemon::{Config, Recording};
use emberline_effects::Library;
use emberline_recording::Destination;
use emberline_sdk::Client;
use emberline_viewer::{Error, Orbit, Settings};
use tokio::runtime::Runtime;

use crate::viewing::{Drawing, Local, Running, Screen, Show};

/// What a demo that finds no display does instead.
const FALLBACK_TIME: Duration = Duration::from_secs(5);
const FALLBACK_SCREENSHOT: &str = "emberline-demo.png";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    drawing: Drawing,
    /// Record it to this file, which is replaced if it exists
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

pub fn run(Arguments { mut running, mut drawing, record }: Arguments) -> Result<()> {
    let screen = match Screen::open(running.headless) {
        Err(Error::Window(cause)) => {
            tracing::info!("{cause}, so the demo runs without a window and saves a screenshot");
            running.seconds.get_or_insert(FALLBACK_TIME);
            drawing.screenshot.get_or_insert(FALLBACK_SCREENSHOT.into());
            Screen::open(true)?
        }
        opened => opened?,
    };
    let (target, distance, pitch) = emberline_demo::CAMERA;
    let orbit = Some(Orbit { target, distance, pitch, ..Orbit::default() });
    let runtime = Runtime::new()?;
    let recording = record.map(Destination::File).map(Recording::new);
    let local = runtime.block_on(Local::start(Config { recording, ..Config::new(Arc::new(Library::starter())) }))?;
    local.show(
        &runtime,
        Show {
            screen,
            title: "Emberline demo",
            settings: Settings { orbit, ..Settings::default() },
            linking: None,
            drawing: &drawing,
            running: &running,
        },
        |client, _| play(client),
    )
}

async fn play(client: Client) -> Result<()> {
    let period = Duration::from_secs(1) / emberline_demo::UPDATES_PER_SECOND as u32;
    let mut updates = tokio::time::interval(period);
    for update in 0.. {
        updates.tick().await;
        client.set_game_time(update as f64 * period.as_secs_f64())?;
        for event in emberline_demo::events(update) {
            client.send(event)?;
        }
        if let Some(refusal) = client.take_refusals().first() {
            bail!("the daemon refused one of the demo's events: {refusal}");
        }
    }
    Ok(())
}
