//! `emberline demo`: runs a daemon, a scripted game, a viewer and the dashboard together.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use emberline_daemon::{Config, Recording};
use emberline_demo::{CAMERA, UPDATES_PER_SECOND};
use emberline_effects::Library;
use emberline_recording::{DEMO_KEEPER, Destination};
use emberline_sdk::{Client, Refusal};
use emberline_viewer::{Error, Gpu, Orbit, Settings};
use tokio::runtime::Runtime;

use crate::viewing::flags::{PictureFlags, RunFlags};
use crate::viewing::{LocalDaemon, Screen, ViewerSession};
use crate::{files, recordings};

/// How long a demo that finds no display runs for, unless `--seconds` says.
const FALLBACK_DURATION: Duration = Duration::from_secs(5);
/// Where a demo that finds no display saves its picture, unless `--screenshot` says.
const FALLBACK_SCREENSHOT: &str = "emberline-demo.png";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    picture: PictureFlags,
    /// Record the demo to this file, in place of an earlier demo's recording
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Let the recording replace any other file too
    #[arg(long, requires = "record")]
    force: bool,
}

pub fn run(Arguments { mut run, mut picture, record, force }: Arguments) -> Result<()> {
    if let Some(path) = &record
        && !force
    {
        check_replaceable(path)?;
    }
    let screen = match Screen::open(&run) {
        Err(Error::Window(cause)) => {
            tracing::info!("{cause}, so the demo runs without a window and saves a screenshot");
            run.seconds.get_or_insert(FALLBACK_DURATION);
            picture.screenshot.get_or_insert(FALLBACK_SCREENSHOT.into());
            Screen::Headless(Gpu::headless()?)
        }
        opened => opened?,
    };

    let runtime = Runtime::new()?;
    let recording = record.map(Destination::File).map(Recording::new);
    let config = Config { recording, ..Config::new(Arc::new(Library::starter())) };
    let local = runtime.block_on(LocalDaemon::start(config))?;
    // The scene is set before the viewer joins, so that even a short run shows it.
    send_update(&local.client, 0)?;
    check_none_refused(&runtime.block_on(local.client.flush())?)?;

    let orbit = Orbit { target: CAMERA.target, distance: CAMERA.distance, pitch: CAMERA.pitch, ..Orbit::default() };
    let session = ViewerSession {
        screen,
        title: "Emberline demo",
        settings: Settings { orbit: Some(orbit), ..Settings::default() },
        connection: None,
        picture: &picture,
        run: &run,
    };
    local.view(&runtime, session, |client, _| play(client))
}

/// Refuses a path that holds anything but an earlier demo's recording.
fn check_replaceable(path: &Path) -> Result<()> {
    let is_from_demo = || recordings::open(path).is_ok_and(|old| old.description().keeper == DEMO_KEEPER);
    if files::holds_data(path) && !is_from_demo() {
        bail!("{} exists, and no demo recorded it; give another name, or --force to replace it", path.display());
    }
    Ok(())
}

/// Plays every update after the first, in real time.
async fn play(client: Client) -> Result<()> {
    let mut timer = tokio::time::interval(update_period());
    for update in 1.. {
        timer.tick().await;
        send_update(&client, update)?;
        check_none_refused(&client.take_refusals())?;
    }
    Ok(())
}

fn update_period() -> Duration {
    Duration::from_secs(1) / UPDATES_PER_SECOND as u32
}

fn send_update(client: &Client, update: u64) -> Result<()> {
    client.set_game_time(update as f64 * update_period().as_secs_f64())?;
    for event in emberline_demo::events(update) {
        client.send(event)?;
    }
    Ok(())
}

fn check_none_refused(refusals: &[Refusal]) -> Result<()> {
    if let Some(refusal) = refusals.first() {
        bail!("the daemon refused one of the demo's events: {refusal}");
    }
    Ok(())
}
