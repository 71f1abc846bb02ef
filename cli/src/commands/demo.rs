//! `emberline demo`

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use emberline_daemon::{Config, Recording};
use emberline_effects::Library;
use emberline_recording::{DEMO_KEEPER, Destination};
use emberline_sdk::{Client, Refusal};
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
    /// Record it to this file, in place of an earlier demo's recording
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Let the recording replace any other file too
    #[arg(long, requires = "record")]
    force: bool,
}

/// Refuses a path that holds anything but an earlier demo's recording. A pipe and an empty file hold nothing.
fn check_replaceable(path: &Path) -> Result<()> {
    let holds_data = path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0);
    let is_demo = || crate::recordings::open(path).is_ok_and(|old| old.description().keeper == DEMO_KEEPER);
    if holds_data && !is_demo() {
        bail!("{} exists, and no demo recorded it; give another name, or --force to replace it", path.display());
    }
    Ok(())
}

pub fn run(Arguments { mut running, mut drawing, record, force }: Arguments) -> Result<()> {
    if let Some(path) = &record
        && !force
    {
        check_replaceable(path)?;
    }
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
    // The scene is set before the viewer joins, so that even a short run shows it.
    send_update(&local.client, 0)?;
    check(&runtime.block_on(local.client.flush())?)?;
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

fn period() -> Duration {
    Duration::from_secs(1) / emberline_demo::UPDATES_PER_SECOND as u32
}

fn send_update(client: &Client, update: u64) -> Result<()> {
    client.set_game_time(update as f64 * period().as_secs_f64())?;
    for event in emberline_demo::events(update) {
        client.send(event)?;
    }
    Ok(())
}

fn check(refusals: &[Refusal]) -> Result<()> {
    refusals.first().map_or(Ok(()), |refusal| bail!("the daemon refused one of the demo's events: {refusal}"))
}

/// Plays every update after the first.
async fn play(client: Client) -> Result<()> {
    let mut updates = tokio::time::interval(period());
    for update in 1.. {
        updates.tick().await;
        send_update(&client, update)?;
        check(&client.take_refusals())?;
    }
    Ok(())
}
